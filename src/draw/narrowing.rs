//! The values and ranges that the user gives, within the types.

use crate::interval::Interval;
use crate::machine::{Case, Value};
use crate::rules::Domain;

/// How far from zero an integer goes where nothing bounds it.
const OPEN_END: i128 = 1000;

/// What the user has said of one variable, beyond its type.
#[derive(Clone, Default)]
pub struct Narrowing {
    pub fixed: Option<Value>,
    pub range: Option<Interval>,
    pub len: Option<Interval>,
}

impl Narrowing {
    /// Nothing but the values in `fixed`.
    pub fn of(fixed: &Case) -> Vec<Self> {
        fixed.iter().map(|fixed| Self { fixed: fixed.clone(), ..Self::default() }).collect()
    }

    pub fn admits(&self, value: &Value) -> bool {
        fn is_within(value: &Value, range: Interval) -> bool {
            value.number().is_none_or(|number| range.contains(number))
                && value.items().iter().all(|item| is_within(item, range))
        }
        self.fixed.as_ref().is_none_or(|fixed| fixed == value)
            && self.range.is_none_or(|range| is_within(value, range))
            && self.len.is_none_or(|len| len.contains(value.len() as i64))
    }
}

/// Whether a case keeps to what has been said of each variable.
pub fn is_within(case: &Case, narrowings: &[Narrowing]) -> bool {
    case.iter().zip(narrowings).all(|(value, narrowing)| value.as_ref().is_none_or(|value| narrowing.admits(value)))
}

/// The numbers that are drawn for a type.
pub fn int_range(domain: &Domain, narrowing: &Narrowing) -> Interval {
    let &Domain::Int { low, high } = domain else { return Interval::TRUTH };
    let own = Interval::between(low, high);
    let open = Interval::new(low.map_or(-OPEN_END, Into::into), high.map_or(OPEN_END.max(own.low + 10), Into::into));
    own.meet(narrowing.range.unwrap_or(open))
}

/// The number of `range` that is nearest to `wanted`, if it has any.
pub fn nearest(wanted: impl Into<i128>, range: Interval) -> Option<i64> {
    if range.is_empty() {
        return None;
    }
    wanted.into().clamp(range.low, range.high).try_into().ok()
}
