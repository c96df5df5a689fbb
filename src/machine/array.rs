//! A box of positions as one array, in which a place is a sum of offsets, and a walk through it.
//!
//! Rust and native code share this layout.

use crate::index::ToIndex;
use crate::interval::Interval;

/// A cell's byte is 0 until its position is solved, and then this plus the outcome.
pub const DRAWN: u8 = 3;
/// Lower bytes are of unsolved positions.
pub const SOLVED: u8 = DRAWN - 1;
/// With Grundy values, the byte is instead [`SOLVED`] plus the value, or this for any that is too large for that. Only
/// those are in the array of values, so that the others stay in the caches.
pub const LARGE: u8 = u8::MAX;
/// A cell holds its value xor this, which is no value, so that fresh memory reads as unsolved.
pub const FLIP: i64 = i64::MIN;

/// One word of a position.
#[derive(Clone, Copy)]
pub struct Axis {
    pub low: i64,
    pub len: usize,
    pub stride: usize,
}

/// One of the nested loops of a walk. It may run up or down.
#[derive(Clone, Copy)]
pub struct Leg {
    pub word: usize,
    pub first: i64,
    pub last: i64,
}

pub struct Walk {
    /// By word; the last is for the player to move.
    pub axes: Vec<Axis>,
    /// One for each word, the innermost first.
    pub legs: Vec<Leg>,
    /// The moves, by their index in the rules, whose one choice need only be tried up to its middle.
    pub mirrored_moves: Vec<usize>,
}

/// How native code gets the value of a position from those of its moves.
#[derive(Clone, Copy, PartialEq)]
pub enum Fold {
    /// The moves after a winning one may be skipped only if none of them could stop with an error.
    Outcome {
        stops_at_win: bool,
    },
    /// A win at once is worth `horizon`, and each ply brings a value one nearer to 0.
    Plies {
        horizon: i64,
    },
    Grundy,
    Score,
}

impl Axis {
    pub fn range(&self) -> Interval {
        Interval::new(self.low, i128::from(self.low) + self.len as i128 - 1)
    }
}

impl Leg {
    pub fn range(&self) -> Interval {
        Interval::new(self.first.min(self.last), self.first.max(self.last))
    }

    pub fn step(&self) -> i64 {
        if self.first <= self.last { 1 } else { -1 }
    }

    pub fn len(&self) -> usize {
        self.first.abs_diff(self.last).to_index() + 1
    }
}

impl Walk {
    /// The size of the array.
    pub fn cells(&self) -> usize {
        self.axes.iter().map(|axis| axis.len).product()
    }

    /// The number of positions that are walked.
    pub fn len(&self) -> usize {
        self.legs.iter().map(Leg::len).product()
    }

    #[inline(always)]
    pub fn place(&self, position: &[i64]) -> Option<usize> {
        let mut place = 0usize;
        let mut is_inside = true;
        for (axis, word) in self.axes.iter().zip(position) {
            let steps = word.wrapping_sub(axis.low).to_index();
            place = place.wrapping_add(steps.wrapping_mul(axis.stride));
            is_inside &= steps < axis.len;
        }
        is_inside.then_some(place)
    }

    pub fn position_at(&self, place: usize, position: &mut [i64]) {
        for (word, axis) in position.iter_mut().zip(&self.axes) {
            *word = axis.low + (place / axis.stride % axis.len) as i64;
        }
    }

    /// The position after `done` others.
    #[inline]
    pub fn position_after(&self, mut done: usize, position: &mut [i64]) {
        for leg in &self.legs {
            position[leg.word] = leg.first + leg.step() * (done % leg.len()) as i64;
            done /= leg.len();
        }
    }
}
