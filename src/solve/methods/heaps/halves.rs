//! The low halves of the heaps' values, laid out so that the splits of a heap are two runs side by side.

use std::ops::Range;
use wide::u16x16;

/// The values that a scan compares at once.
const STRETCH: usize = 128;

#[derive(Default)]
pub struct Halves {
    /// By heap.
    pub rising: Vec<u16>,
    /// The same, backwards from the end.
    falling: Vec<u16>,
}

impl Halves {
    /// Makes room for `len` heaps in all.
    pub fn reserve(&mut self, len: usize) {
        self.rising.reserve_exact(len - self.rising.len());
        self.falling = vec![0; len - self.rising.len()];
        self.falling.extend(self.rising.iter().rev());
    }

    #[inline(always)]
    pub fn push(&mut self, half: u16) {
        self.rising.push(half);
        let at = self.falling.len() - self.rising.len();
        self.falling[at] = half;
    }

    /// Those of `count` heaps, from `top` down.
    #[inline(always)]
    pub fn down_from(&self, top: usize, count: usize) -> &[u16] {
        &self.falling[self.falling.len() - 1 - top..][..count]
    }
}

/// Scratch space from which no vector load straddles two cache lines.
#[derive(Default)]
pub struct Aligned(Vec<u16x16>);

impl Aligned {
    /// It grows as needed.
    #[inline(always)]
    pub fn first_mut(&mut self, len: usize) -> &mut [u16] {
        if self.0.len() * 16 <= len {
            self.0.resize(len / 16 + 1, u16x16::ZERO);
        }
        &mut bytemuck::cast_slice_mut(&mut self.0)[..len]
    }
}

#[inline(always)]
fn has(halves: &[u16], wanted: u16) -> bool {
    halves.iter().fold(false, |found, &half| found | (half == wanted))
}

/// The first stretch of `halves` that has `wanted`.
#[inline(always)]
pub fn find(halves: &[u16], wanted: u16) -> Option<Range<usize>> {
    let (stretches, rest) = halves.as_chunks::<STRETCH>();
    for (at, stretch) in stretches.iter().enumerate() {
        if has(stretch, wanted) {
            return Some(at * STRETCH..(at + 1) * STRETCH);
        }
    }
    has(rest, wanted).then_some(halves.len() - rest.len()..halves.len())
}

/// Marks `a[at] ^ b[at] ^ extra` for each place. Sixteen are read before any is marked, since some
/// processors hold back a load until the addresses of all earlier stores are known.
#[inline(always)]
pub fn mark_sums(a: &[u16], b: &[u16], extra: u16, seen: &mut [u8; 1 << 16], stamp: u8) {
    let (a_runs, a_rest) = a.as_chunks::<16>();
    let (b_runs, b_rest) = b.as_chunks::<16>();
    a_rest.iter().zip(b_rest).for_each(|(a, b)| seen[usize::from(a ^ b ^ extra)] = stamp);
    for (a, b) in a_runs.iter().zip(b_runs) {
        let [a, b] = [a, b].map(|halves| bytemuck::cast::<_, [u64; 4]>(*halves));
        for (a, b) in a.into_iter().zip(b) {
            let sums = a ^ b ^ (u64::from(extra) * 0x0001_0001_0001_0001);
            (0..4).for_each(|at| seen[usize::from((sums >> (16 * at)) as u16)] = stamp);
        }
    }
}
