//! The kinds of value that a position has, and how one follows from those of the moves.

use crate::error::{Cause, Error, Result};
use crate::rules::{DRAW, LOSE, LawKind, WIN};

/// What an answer rests on. The order is from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Certainty {
    /// A law that applies to no position small enough to search.
    Claimed,
    /// A law that agrees with search on small positions.
    Tested,
    /// A law that has been proved for these rules.
    Proved,
    /// Search, or a theorem whose conditions were checked.
    Exact,
}

impl Certainty {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        ["claimed", "tested", "proved", "exact"][self as usize]
    }
}

/// Each value is one number. Except for Grundy values, more is better for the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// 1, 0 or -1.
    Outcome,
    /// `HORIZON - plies` for a win, its negative for a loss, and 0 for a draw.
    Plies,
    Grundy,
    Score,
}

pub const HORIZON: i64 = 1 << 48;

impl Goal {
    pub fn name(self) -> &'static str {
        ["outcome", "plies", "grundy", "score"][self as usize]
    }

    pub fn of_law(kind: LawKind) -> Self {
        [Goal::Outcome, Goal::Grundy, Goal::Score][kind as usize]
    }

    /// The kind of law that gives it.
    pub fn law(self) -> Option<LawKind> {
        [Some(LawKind::Outcome), None, Some(LawKind::Grundy), Some(LawKind::Score)][self as usize]
    }

    /// The value where an ending gives the player to move `result`.
    #[inline(always)]
    pub fn ended(self, result: i64) -> i64 {
        match self {
            Goal::Outcome => result.signum(),
            Goal::Plies => result * HORIZON,
            Goal::Grundy => 0,
            Goal::Score => result,
        }
    }

    /// What a move is worth to the player who makes it, if it leads to `value` and gains nothing.
    #[inline(always)]
    pub fn seen_from_parent(self, value: i64, again: bool) -> i64 {
        let own = if again || self == Goal::Grundy { value } else { value.wrapping_neg() };
        if self == Goal::Plies { own.wrapping_sub(own.signum()) } else { own }
    }

    #[inline(always)]
    pub fn offer(self, value: i64, again: bool, gain: i64) -> Result<i64> {
        let own = self.seen_from_parent(value, again);
        if self != Goal::Score {
            return Ok(own);
        }
        // The lowest few numbers are kept for tables to mark positions with.
        let total =
            own.checked_add(gain).filter(|total| total.unsigned_abs() < i64::MAX as u64 - 2 && value != i64::MIN);
        total.ok_or_else(|| {
            Error::rules(format!("the score {own} + {gain} overflows"))
                .caused_by(Cause::Overflow)
                .help("integers have 64 bits")
        })
    }

    pub fn outcome(self, value: i64) -> i64 {
        match self {
            Goal::Grundy if value == 0 => LOSE,
            Goal::Grundy => WIN,
            _ => value.signum(),
        }
    }

    /// The plies in a value of [`Goal::Plies`].
    pub fn plies(value: i64) -> Option<i64> {
        (value != DRAW).then(|| HORIZON - value.abs())
    }

    /// The value of [`Goal::Plies`] for an outcome that is this far away.
    pub fn with_plies(outcome: i64, plies: i64) -> i64 {
        outcome * (HORIZON - plies)
    }
}

/// The least number that is not among `values`. `seen` is scratch space.
pub fn mex(values: impl ExactSizeIterator<Item = i64>, seen: &mut Vec<bool>) -> i64 {
    let len = values.len();
    seen.clear();
    seen.resize(len + 2, false);
    values.for_each(|value| seen[(value as usize).min(len + 1)] = true);
    seen.iter().position(|seen| !seen).unwrap_or(len) as i64
}

/// How many positions are won, lost and drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub win: u64,
    pub lose: u64,
    pub draw: u64,
}

impl Counts {
    #[inline(always)]
    pub fn tally(&mut self, outcome: i64) {
        self.win += u64::from(outcome > 0);
        self.lose += u64::from(outcome < 0);
        self.draw += u64::from(outcome == 0);
    }
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        *self = Self { win: self.win + other.win, lose: self.lose + other.lose, draw: self.draw + other.draw };
    }
}
