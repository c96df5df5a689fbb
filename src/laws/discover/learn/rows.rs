//! Sets of the examples that a law is learnt from.

use std::ops::{BitAnd, BitOr, Not};

const WORDS: usize = 6;
/// How many examples are learnt from at once. The others only test.
pub const MOST_ROWS: usize = 64 * WORDS;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Rows([u64; WORDS]);

impl Rows {
    pub fn from_fn(count: usize, holds: impl Fn(usize) -> bool) -> Self {
        let mut rows = Self::default();
        for (word, start) in rows.0.iter_mut().zip((0..count).step_by(64)) {
            *word = (start..count.min(start + 64)).fold(0, |word, row| word | u64::from(holds(row)) << (row - start));
        }
        rows
    }

    #[inline(always)]
    pub fn insert(&mut self, row: usize) {
        self.0[row / 64] |= 1 << (row % 64);
    }

    #[inline(always)]
    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn has_first(self) -> bool {
        self.0[0] & 1 == 1
    }
}

impl BitAnd for Rows {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }
}

impl BitOr for Rows {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }
}

/// It has bits beyond the last row, so it is only for taking away.
impl Not for Rows {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
