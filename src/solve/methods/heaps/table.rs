//! What every kind of move reads of the heaps below it.

use super::halves::Halves;
use super::rare::SparseSpace;
use crate::index::ToIndex;
use crate::symbolic::Tape;

/// The heaps so far.
pub struct Table {
    /// By heap; 0 for one that does not exist.
    pub values: Vec<u32>,
    pub halves: Halves,
    /// A power of two above every value.
    pub bound: usize,
    pub space: Option<SparseSpace>,
}

pub fn passes(guard: &Option<Tape>, size: usize) -> bool {
    guard.as_ref().is_none_or(|guard| guard.at(&[size as i64])[0] != 0)
}

#[inline(always)]
pub fn sum_of(heaps: &[i64], values: &[u32]) -> u32 {
    heaps.iter().fold(0, |sum, &heap| sum ^ values[heap.to_index()])
}
