//! A case like another, at another size: the user's own input as small as search needs it, or a valid case grown.
//! It is made of stretches of its model, so it keeps the letters, runs, ties and parities of that.

use super::cells::{assembled, window};
use super::narrowing::nearest;
use super::{Narrowing, Sampler, int_range};
use crate::interval::Interval;
use crate::machine::{Case, Value};
use crate::rules::Domain;
use fastrand::Rng;

struct Imitation<'i> {
    sampler: &'i Sampler,
    narrowing: &'i Narrowing,
    /// Numbers are taken modulo this, which is even.
    modulus: i128,
    rng: &'i mut Rng,
}

/// Puts the least numbers of `range` in place of the items, in the same order.
fn rank(items: &mut [Value], range: Interval) {
    let mut distinct = items.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    for item in items {
        let place = distinct.partition_point(|other| other < item);
        *item = Value::Int((range.nearest_to_zero() as i64).saturating_add(place as i64));
    }
}

impl Imitation<'_> {
    fn number(&self, number: i64, range: Interval) -> Option<i64> {
        let origin = i128::from(nearest(0, range)?);
        nearest(origin + (i128::from(number) - origin) % self.modulus, range)
    }

    /// One stretch of `model` if that is long enough, and else several.
    fn stretches(&mut self, model: &Value, len: usize) -> Option<Vec<Value>> {
        let own = model.len();
        if len <= own {
            return Some(window(model, self.rng.usize(..=own - len), len));
        }
        let mut cells = Vec::new();
        while cells.len() < len {
            let start = self.rng.choice(0..own)?;
            cells.extend(window(model, start, self.rng.usize(1..=len - cells.len())));
        }
        Some(cells)
    }

    /// `len` is for the outermost list. Those within it are no longer than that, or than they were.
    fn value(&mut self, model: &Value, domain: &Domain, len: usize, lens: Option<Interval>) -> Option<Value> {
        let mut cells = match (model, domain) {
            (Value::Int(number), _) => return self.number(*number, int_range(domain, self.narrowing)).map(Value::Int),
            (Value::Bool(_), _) => return Some(model.clone()),
            (Value::List(fields), Domain::Tuple(_)) => fields.clone(),
            _ => {
                let len = nearest(len as i64, self.sampler.lengths(domain, lens))?;
                self.stretches(model, len.try_into().ok()?)?
            }
        };
        if let Domain::List { element, .. } = domain
            && matches!(**element, Domain::Int { .. })
            && self.rng.bool()
        {
            rank(&mut cells, int_range(element, self.narrowing));
            return Some(Value::List(cells));
        }
        for (at, cell) in cells.iter_mut().enumerate() {
            if let Some(element) = domain.element(at) {
                *cell = self.value(cell, element, len.min(cell.len()), None)?;
            }
        }
        Some(assembled(cells, domain))
    }
}

impl Sampler {
    /// Its lengths and numbers are at most about `reach`.
    pub fn like(&self, model: &Case, reach: f64, rng: &mut Rng) -> Option<Case> {
        let len = reach.powf(rng.f64().powf(0.3)).round() as u16;
        let modulus = 2 * (reach.powf(rng.f64()) / 2.0).ceil() as i128;
        let case = self.draw_by(|variable, domain, lens| {
            let narrowing = &self.narrowings[variable];
            if self.is_length[variable] {
                return nearest(len, int_range(domain, narrowing)).map(Value::Int);
            }
            let model = model[variable].as_ref()?;
            Imitation { sampler: self, narrowing, modulus, rng }.value(model, domain, len.into(), lens)
        });
        self.kept_within(case?)
    }
}
