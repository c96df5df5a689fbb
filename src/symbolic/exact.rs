//! The values of terms at one point, in arithmetic that never wraps. It shares nothing with the ranges or with the
//! encoding for Z3, so both can be held against it.

use super::{Function, Kind, Term, Terms};
use crate::rules::ir::Op;
use num_integer::Integer;

/// By term: its value, unless that needs a quantifier or more than 128 bits.
#[derive(Clone)]
pub struct Point(Vec<Option<i128>>);

fn binary(op: Op, a: i128, b: i128) -> Option<i128> {
    match op {
        Op::Div | Op::Mod if b == 0 => Some(0),
        Op::Shl | Op::Shr if b < 0 => Some(0),
        Op::Mul => a.checked_mul(b),
        Op::Div => Some(Integer::div_floor(&a, &b)),
        Op::Mod => Some(a.mod_floor(&b)),
        Op::Shl if a == 0 => Some(0),
        Op::Shl => a.checked_mul(2i128.checked_pow(b.try_into().ok()?)?),
        Op::Shr => Some(a >> b.min(127)),
        Op::And => Some(a & b),
        Op::Or => Some(a | b),
        Op::Xor => Some(a ^ b),
        Op::Min => Some(a.min(b)),
        Op::Max => Some(a.max(b)),
        Op::Add | Op::Sub | Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => None,
    }
}

impl Point {
    /// Each variable that is not `given` has the value nearest to 0 in its range.
    pub fn new(terms: &Terms, given: &[(Term, i128)]) -> Self {
        let mut point = Self(vec![None; terms.len()]);
        for term in terms.iter() {
            if let Kind::Variable(_) = terms.kind(term) {
                point.0[term.index()] = Some(terms.range(term).nearest_to_zero());
            }
        }
        for &(variable, value) in given {
            point.set(variable, value);
        }
        point.update(terms, terms.iter());
        point
    }

    /// The terms that read the variable are stale until they are [updated](Self::update).
    pub fn set(&mut self, variable: Term, value: i128) {
        self.0[variable.index()] = Some(value);
    }

    /// Works out `stale` again. They must come oldest first.
    pub fn update(&mut self, terms: &Terms, stale: impl IntoIterator<Item = Term>) {
        for term in stale {
            // The least number has no negative, so it counts as too large.
            self.0[term.index()] = self.evaluate(terms, term).filter(|&value| value != i128::MIN);
        }
    }

    pub fn value(&self, term: Term) -> Option<i128> {
        self.0[term.index()]
    }

    pub fn holds(&self, condition: Term) -> Option<bool> {
        self.value(condition).map(|value| value != 0)
    }

    fn evaluate(&self, terms: &Terms, term: Term) -> Option<i128> {
        match terms.kind(term) {
            Kind::Variable(_) => self.value(term),
            Kind::Sum(constant, parts) => parts
                .iter()
                .try_fold(*constant, |sum, &(part, times)| sum.checked_add(self.value(part)?.checked_mul(times)?)),
            Kind::Binary(op, a, b) => binary(*op, self.value(*a)?, self.value(*b)?),
            Kind::Apply(Function::Isqrt, of) => Some(self.value(*of)?.max(0).isqrt()),
            Kind::Apply(function, of) => Some(function.apply(self.value(*of)?.try_into().ok()?).into()),
            Kind::Select(condition, a, b) => self.value(if self.holds(*condition)? { *a } else { *b }),
            Kind::NonNegative(of) => Some((self.value(*of)? >= 0).into()),
            Kind::Zero(of) | Kind::Not(of) => Some((self.value(*of)? == 0).into()),
            Kind::All(parts) if parts.iter().any(|&part| self.holds(part) == Some(false)) => Some(0),
            Kind::All(parts) => parts.iter().all(|&part| self.holds(part).is_some()).then_some(1),
            Kind::Exists(..) => None,
        }
    }
}
