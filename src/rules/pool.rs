//! How lists and text lie in a heap of words, and the part of every heap that the rules fill.
//!
//! ```text
//!  capacity | length | element 0 | element 1 | ...
//!             ^ the address of the list
//! ```
//!
//! Text is a list of character codes. Address 0 reads as an empty list.

use crate::index::ToIndex;

/// Characters below this have a text of their own in the pool.
pub const SHARED_CHARACTERS: i64 = 128;

/// The address of the text that is just `code`.
pub fn character(code: i64) -> i64 {
    2 + 3 * code
}

pub fn new() -> Vec<i64> {
    [0].into_iter().chain((0..SHARED_CHARACTERS).flat_map(|code| [1, 1, code])).collect()
}

pub fn add(pool: &mut Vec<i64>, words: &[i64]) -> i64 {
    let len = words.len() as i64;
    pool.extend([len, len]);
    pool.extend(words);
    pool.len() as i64 - len - 1
}

#[inline]
pub fn words(heap: &[i64], address: i64) -> &[i64] {
    let address = address.to_index();
    &heap[address + 1..][..heap[address].to_index()]
}

pub fn text(heap: &[i64], address: i64) -> String {
    words(heap, address)
        .iter()
        .map(|&code| char::from_u32(code as u32).unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect()
}
