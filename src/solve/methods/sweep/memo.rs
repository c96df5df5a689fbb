//! What a thread remembers of the rows that it has settled.

/// The words in a key of the memo: for one player with one group, and at most.
pub const SHORT_KEY: usize = 4;
pub const LONG_KEY: usize = 16;
pub const MAX_SIDES: usize = 4;

/// Words that have been settled, under all that they depend on. One thread keeps it from block to block.
#[derive(Default)]
pub struct Memo {
    /// The sides and near shifts of the last block's groups, and a number that changes when they do.
    pub moves: Vec<(usize, usize, u64)>,
    pub edition: u64,
    /// The word of each side, and then the key.
    pub entries: Vec<[u64; MAX_SIDES + LONG_KEY]>,
}
