//! The values that need no options to be added and compared: a number, some ups and a nimber.

use super::{Dyadic, Side};
use crate::error::{Error, Result, commas};
use std::cmp::Ordering;
use std::fmt;

/// The largest nimber whose options are listed, which a sum with a value that is no atom needs.
const MOST_LISTED: u64 = 1 << 20;

/// The derived order is the one in which atoms are printed. That of games is [`Atom::is_at_most`].
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom {
    pub number: Dyadic,
    /// Negative for downs.
    pub ups: i64,
    pub star: u64,
}

impl From<Dyadic> for Atom {
    fn from(number: Dyadic) -> Self {
        Self { number, ..Self::default() }
    }
}

impl Atom {
    pub fn nimber(star: u64) -> Self {
        Self { star, ..Self::default() }
    }

    pub fn is_number(&self) -> bool {
        self.ups == 0 && self.star == 0
    }

    /// Its number, with other ups and another nimber.
    pub fn with(&self, ups: i64, star: u64) -> Self {
        Self { number: self.number.clone(), ups, star }
    }

    pub fn negative(&self) -> Self {
        Self { number: -&self.number, ups: -self.ups, star: self.star }
    }

    pub fn plus(&self, other: &Self) -> Result<Self> {
        let ups = self.ups.checked_add(other.ups).filter(|&ups| ups != i64::MIN);
        let ups = ups.ok_or_else(|| Error::limit("a value has more ups or downs than 64 bits can count"))?;
        Ok(Self { number: &self.number + &other.number, ups, star: self.star ^ other.star })
    }

    pub fn is_at_most(&self, other: &Self) -> bool {
        match self.number.cmp(&other.number) {
            Ordering::Less => true,
            Ordering::Greater => false,
            Ordering::Equal => match other.ups.saturating_sub(self.ups) {
                ..0 => false,
                0 => self.star == other.star,
                // Up is confused with star, and greater than every other nimber.
                1 => self.star ^ other.star != 1,
                2.. => true,
            },
        }
    }

    /// Those of its canonical form.
    pub fn options(&self, side: Side) -> Result<Vec<Atom>> {
        let ups = self.ups * side.sign();
        Ok(match (ups, self.star) {
            (0, 0) if self.number.is_integer() && self.number.seen_by(side) <= Dyadic::default() => Vec::new(),
            (0, 0) => vec![(&self.number - &self.number.unit().seen_by(side)).into()],
            (0, ..=MOST_LISTED) => (0..self.star).map(|star| self.with(0, star)).collect(),
            (0, _) => {
                let most = commas(MOST_LISTED);
                return Err(Error::limit(format!("{self} has more than the {most} options that can be listed")));
            }
            (1, 1) => vec![self.with(0, 0), self.with(0, 1)],
            (1.., _) => vec![self.with(0, 0)],
            (..0, _) => vec![self.with(self.ups + side.sign(), self.star ^ 1)],
        })
    }

    /// The atom with ups or downs, if any, in whose canonical form the side that they favour has the `own` options.
    pub fn with_ups(favoured: Side, own: &[&Atom], others: &[&Atom]) -> Option<Self> {
        let &[reply] = others else { return None };
        let candidate = reply.with(reply.ups.checked_add(favoured.sign())?, reply.star ^ 1);
        if candidate.ups * favoured.sign() <= 0 {
            return None;
        }
        let expected = candidate.options(favoured).ok()?;
        (expected.len() == own.len() && own.iter().all(|&option| expected.contains(option))).then_some(candidate)
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_number() || !self.number.is_zero() {
            write!(f, "{}", self.number)?;
        }
        let arrow = if self.ups > 0 { "^" } else { "v" };
        for (sign, count) in [(arrow, self.ups.unsigned_abs()), ("*", self.star)] {
            match count {
                0 => {}
                1 => write!(f, "{sign}")?,
                _ => write!(f, "{sign}{count}")?,
            }
        }
        Ok(())
    }
}
