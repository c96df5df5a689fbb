//! The sparse-space method.
//!
//! A mask sorts heaps into *common* and *rare* by the parity of some bits of their value (and perhaps of their size).
//! Two common heaps always sum to a value of one parity. So a value of the other parity is an option only through a
//! rare heap, and there are few of those to try.

use super::halves::{Aligned, find};
use crate::index::ToIndex;
use std::ops::Range;
use wide::i16x8;

/// The totals that a [`Batch`] serves.
const TOTALS: usize = 8;

pub struct SparseSpace {
    /// Bit 0 stands for the parity of the heap, and the others for the bits of its value.
    mask: u32,
    /// Whether the common heaps are the odd ones under the mask.
    common: bool,
    /// In order.
    pub rare: Vec<u32>,
}

fn code(heap: usize, value: u32) -> u32 {
    value << 1 | heap as u32 & 1
}

impl SparseSpace {
    /// Picks the mask with the fewest rare heaps, from the Walsh-Hadamard transform of how often each value occurs.
    /// `bound` is a power of two above the values, and `takes` are what the splits take.
    pub fn find(values: &[u32], bound: usize, takes: &[usize]) -> Option<Self> {
        let mut balance = vec![0i64; 2 * bound];
        values.iter().enumerate().for_each(|(heap, &value)| balance[code(heap, value) as usize] += 1);
        for half in (0..balance.len().ilog2()).map(|bit| 1 << bit) {
            for block in balance.chunks_mut(2 * half) {
                let (low, high) = block.split_at_mut(half);
                low.iter_mut().zip(high).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
            }
        }
        // The mask is of use only if two common heaps cannot sum to the value of a common heap.
        let is_useful = |&mask: &usize| takes.iter().all(|take| (balance[mask] < 0) != (mask & take & 1 == 1));
        let mask = (2..balance.len()).filter(is_useful).max_by_key(|&mask| balance[mask].abs())?;
        let rare_heaps = (values.len() - balance[mask].unsigned_abs().to_index()) / 2;
        (rare_heaps < values.len() / 5).then(|| {
            let mut space = Self { mask: mask as u32, common: balance[mask] < 0, rare: Vec::new() };
            values.iter().enumerate().for_each(|(heap, &value)| space.push(heap, value));
            space
        })
    }

    #[inline(always)]
    pub fn push(&mut self, heap: usize, value: u32) {
        if self.is_odd(heap, value) != self.common {
            self.rare.push(heap as u32);
        }
    }

    /// If this holds of a total and a sum of values, then one part of every such split is rare.
    #[inline(always)]
    pub fn is_odd(&self, heap: usize, value: u32) -> bool {
        (code(heap, value) & self.mask).count_ones() & 1 == 1
    }
}

/// The splits of one total in which the part on one side is rare.
pub struct RareSplits<'a> {
    pub rare: &'a [u32],
    pub total: usize,
    /// The sizes of that part.
    pub sizes: Range<usize>,
    /// By heap: the halves of the values on that side, and on the other.
    pub own: &'a [u16],
    pub partners: &'a [u16],
}

impl RareSplits<'_> {
    /// How many rare heaps are below `end`.
    #[inline(always)]
    fn below(&self, end: usize) -> usize {
        match self.rare {
            [.., last] if (*last as usize) < end => self.rare.len(),
            // Ranges start either at the very bottom or far up.
            _ if end < 32 => self.rare.iter().take_while(|&&heap| (heap as usize) < end).count(),
            _ => self.rare.partition_point(|&heap| (heap as usize) < end),
        }
    }
}

/// The sums of [`RareSplits`]. The partners of a rare heap in consecutive totals lie side by side, so one load fetches
/// them all, and a transposition sorts them by total.
#[derive(Default)]
pub struct Batch {
    totals: Range<usize>,
    /// Which of the rare heaps it has.
    places: Range<usize>,
    /// A row for each total.
    rows: Aligned,
    /// The total that is ready, and the sums that its row lacks.
    ready: Option<usize>,
    others: Vec<u16>,
}

impl Batch {
    #[inline(always)]
    fn fill(&mut self, splits: &RareSplits, end: usize) {
        // The first few heaps are left out: they may soon be out of range, and their partners are not yet known.
        let start = splits.below(splits.sizes.start + TOTALS).min(end);
        let (groups, _) = splits.rare[start..end - (end - start) % 16].as_chunks::<8>();
        self.totals = splits.total..splits.total + TOTALS;
        self.places = start..start + 8 * groups.len();
        let mut rows = bytemuck::cast_slice_mut(self.rows.first_mut(TOTALS * self.places.len()))
            .chunks_exact_mut(groups.len().max(1));
        let mut rows: [&mut [i16x8]; TOTALS] = std::array::from_fn(|_| rows.next().unwrap_or_default());
        for (at, group) in groups.iter().enumerate() {
            let mut sums = [i16x8::ZERO; 8];
            for (sums, &heap) in sums.iter_mut().zip(group) {
                let partners = &splits.partners[splits.total - heap as usize..][..TOTALS];
                *sums = bytemuck::pod_read_unaligned::<i16x8>(bytemuck::cast_slice(partners))
                    ^ i16x8::splat(splits.own[heap as usize] as i16);
            }
            rows.iter_mut().zip(i16x8::transpose(sums)).for_each(|(row, sums)| row[at] = sums);
        }
    }

    /// Whether one of the splits has the sum `wanted`. Adds about the cycles that it took.
    #[inline(always)]
    pub fn has(&mut self, splits: &RareSplits, wanted: u16, cycles: &mut usize) -> bool {
        if self.ready != Some(splits.total) {
            let start = splits.below(splits.sizes.start);
            let end = splits.below(splits.sizes.end);
            if !self.totals.contains(&splits.total) || self.places.start < start || end < self.places.end {
                self.fill(splits, end);
            }
            let sum = |&heap: &u32| splits.own[heap as usize] ^ splits.partners[splits.total - heap as usize];
            self.others.clear();
            self.others.extend(splits.rare[start..self.places.start].iter().map(sum));
            self.others.extend(splits.rare[self.places.end..end].iter().map(sum));
            self.ready = Some(splits.total);
        }
        let len = self.places.len();
        let row = splits.total - self.totals.start;
        let found = find(&self.rows.first_mut(TOTALS * len)[row * len..][..len], wanted).map(|stretch| stretch.end);
        *cycles += 20 + found.unwrap_or(len) / 16;
        found.is_some() || self.others.contains(&wanted)
    }
}
