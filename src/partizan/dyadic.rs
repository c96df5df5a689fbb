//! Fractions whose denominator is a power of two, of any size.

use super::Side;
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};
use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Bound, Neg, Sub};

/// `numerator / 2^exponent`, in lowest terms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dyadic {
    numerator: BigInt,
    exponent: u64,
}

impl Dyadic {
    pub fn new(numerator: BigInt, exponent: u64) -> Self {
        let common = numerator.trailing_zeros().map_or(exponent, |zeros| zeros.min(exponent));
        Self { numerator: numerator >> common, exponent: exponent - common }
    }

    pub fn is_zero(&self) -> bool {
        self.numerator.is_zero()
    }

    pub fn is_integer(&self) -> bool {
        self.exponent == 0
    }

    /// One over its denominator.
    pub fn unit(&self) -> Self {
        Self { numerator: 1.into(), exponent: self.exponent }
    }

    pub fn half(&self) -> Self {
        Self::new(self.numerator.clone(), self.exponent + 1)
    }

    pub fn times(&self, factor: i64) -> Self {
        Self::new(&self.numerator * factor, self.exponent)
    }

    /// What it is worth to `side`.
    pub fn seen_by(&self, side: Side) -> Self {
        self.times(side.sign())
    }

    pub fn floor(&self) -> Self {
        Self::new(self.numerator_at(0), 0)
    }

    pub fn bytes(&self) -> usize {
        usize::try_from(self.numerator.bits() / 8).unwrap_or(usize::MAX)
    }

    /// For a picture.
    pub fn approximately(&self) -> f64 {
        let kept = self.exponent.min(1000);
        self.numerator_at(kept).to_f64().unwrap_or(0.0) / 2f64.powi(kept as i32)
    }

    /// Its numerator over `2^exponent`, rounded down.
    fn numerator_at(&self, exponent: u64) -> BigInt {
        match exponent.checked_sub(self.exponent) {
            Some(more) => &self.numerator << more,
            None => &self.numerator >> (self.exponent - exponent),
        }
    }

    /// The least multiple of `2^-exponent` within a lower bound.
    fn first_from(low: &Dyadic, is_included: bool, exponent: u64) -> Self {
        if is_included && low.exponent <= exponent {
            return low.clone();
        }
        Self::new(low.numerator_at(exponent) + 1, exponent)
    }

    /// The number of an interval that is born first: the integer nearest to 0, or else the one with the least
    /// denominator. `None` if the interval is empty.
    pub fn simplest(low: Bound<&Dyadic>, high: Bound<&Dyadic>) -> Option<Self> {
        use Bound::{Excluded, Included, Unbounded};
        use std::ops::RangeBounds;
        let holds = |number: &Dyadic| RangeBounds::<Dyadic>::contains(&(low, high), number);
        if let (Included(from) | Excluded(from), Included(to) | Excluded(to)) = (low, high)
            && from >= to
        {
            return holds(from).then(|| from.clone());
        }
        if holds(&Self::default()) {
            return Some(Self::default());
        }
        let from = match low {
            Included(from) | Excluded(from) if !from.numerator.is_negative() => from,
            _ => return Self::simplest(high.map(Neg::neg).as_ref(), low.map(Neg::neg).as_ref()).map(|found| -&found),
        };
        let first = |exponent| Self::first_from(from, matches!(low, Included(_)), exponent);
        // A finer grid has all the points of a coarser one, so the coarsest that hits is found by bisection.
        let mut coarsest = 0;
        let mut finest = match high {
            Included(to) | Excluded(to) => from.exponent.max(to.exponent) + 1,
            Unbounded => 0,
        };
        while coarsest < finest {
            let middle = coarsest.midpoint(finest);
            if holds(&first(middle)) { finest = middle } else { coarsest = middle + 1 }
        }
        Some(first(finest))
    }
}

impl From<i64> for Dyadic {
    fn from(integer: i64) -> Self {
        Self { numerator: integer.into(), exponent: 0 }
    }
}

impl Ord for Dyadic {
    fn cmp(&self, other: &Self) -> Ordering {
        let exponent = self.exponent.max(other.exponent);
        if exponent < 64
            && let (Some(own), Some(others)) = (self.numerator.to_i64(), other.numerator.to_i64())
        {
            let own = i128::from(own) << (exponent - self.exponent);
            return own.cmp(&(i128::from(others) << (exponent - other.exponent)));
        }
        self.numerator_at(exponent).cmp(&other.numerator_at(exponent))
    }
}

impl PartialOrd for Dyadic {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Add for &Dyadic {
    type Output = Dyadic;

    fn add(self, other: Self) -> Dyadic {
        let exponent = self.exponent.max(other.exponent);
        Dyadic::new(self.numerator_at(exponent) + other.numerator_at(exponent), exponent)
    }
}

impl Neg for &Dyadic {
    type Output = Dyadic;

    fn neg(self) -> Dyadic {
        Dyadic { numerator: -&self.numerator, exponent: self.exponent }
    }
}

impl Sub for &Dyadic {
    type Output = Dyadic;

    fn sub(self, other: Self) -> Dyadic {
        self + &-other
    }
}

impl fmt::Display for Dyadic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.exponent {
            0 => write!(f, "{}", self.numerator),
            exponent => write!(f, "{}/{}", self.numerator, BigInt::from(1) << exponent),
        }
    }
}
