//! The splits that have a rare heap as one part.

use std::ops::Range;

/// A rare heap and its value.
type Rare = (u32, u32);

/// The places in `rare`, which is sorted, of the heaps `from..=to`.
#[inline(always)]
pub fn rare_between(rare: &[Rare], from: usize, to: usize) -> Range<usize> {
    let below = |end: usize| match rare.last() {
        Some(last) if last.0 as usize >= end => rare.partition_point(|rare| (rare.0 as usize) < end),
        _ => rare.len(),
    };
    below(from)..below(to + 1)
}

/// The partners of a rare heap in four consecutive totals lie side by side, so one load fetches them all.
#[derive(Default)]
pub struct Batch {
    /// The first of the four totals.
    total: usize,
    places: Range<usize>,
    /// For each of those rare heaps, the low halves of the sums, that of the first total lowest.
    sums: Vec<u64>,
}

impl Batch {
    /// Appends `extra ^ value(x) ^ value(total - x)` for each rare heap `x` at `places`, the first of which is at
    /// least `from`. `values` are the low halves of those of all heaps below the one being split.
    #[inline(always)]
    #[expect(clippy::too_many_arguments)]
    pub fn sums(
        &mut self,
        rare: &[Rare],
        places: Range<usize>,
        values: &[u16],
        total: usize,
        from: usize,
        extra: u16,
        out: &mut Vec<u16>,
    ) {
        let is_inside = places.start <= self.places.start && self.places.end <= places.end;
        if !is_inside || !(self.total..self.total + 4).contains(&total) {
            // The first few heaps are left out: they may soon be out of range, and their partners are not yet known.
            let skipped = rare[places.clone()].iter().take_while(|rare| (rare.0 as usize) < from + 4).count();
            (self.total, self.places) = (total, places.start + skipped..places.end);
            let four = move |&(heap, value): &Rare| {
                let partners = &values[total - heap as usize..][..4];
                (0..4).fold(0, |word, at| word | u64::from(partners[at]) << (16 * at))
                    ^ (u64::from(value as u16) * 0x0001_0001_0001_0001)
            };
            self.sums.clear();
            self.sums.extend(rare[self.places.clone()].iter().map(four));
        }
        let (single, shift) =
            (|&(heap, value): &Rare| value as u16 ^ extra ^ values[total - heap as usize], 16 * (total - self.total));
        out.extend(rare[places.start..self.places.start].iter().map(single));
        let start = out.len();
        out.resize(start + self.sums.len(), 0);
        out[start..].iter_mut().zip(&self.sums).for_each(|(out, sums)| *out = (sums >> shift) as u16 ^ extra);
        out.extend(rare[self.places.end..places.end].iter().map(single));
    }
}
