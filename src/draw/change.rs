//! Small changes to a case. They mostly keep a guarantee that it meets, and what is rare about it.

use super::cells::{assembled, cells};
use super::narrowing::nearest;
use super::{Narrowing, Sampler, grids, int_range};
use crate::interval::Interval;
use crate::machine::{Case, Value};
use crate::rules::Domain;
use fastrand::Rng;

/// The most cells that are repeated at once, unless a step is given.
const LONGEST_REPEAT: usize = 4;

/// One change.
struct Change<'c> {
    sampler: &'c Sampler,
    narrowing: &'c Narrowing,
    /// How much a number or a length is to change by, if that is known.
    step: Option<i64>,
    rng: &'c mut Rng,
}

impl Change<'_> {
    fn number(&mut self, number: i64, range: Interval) -> i64 {
        let size = match self.step {
            Some(step) => step,
            None if self.rng.u8(..3) == 0 => self.rng.i64(1..=3) * self.rng.i64(1..=10),
            None => [1, 1, 1, 2, 2, 3][self.rng.usize(..6)],
        };
        let step = if self.rng.bool() { size } else { -size };
        nearest(i128::from(number) + i128::from(step), range).unwrap_or(number)
    }

    fn replace(&mut self, cells: &mut [Value], at: usize, domain: &Domain) {
        match (grids::pieces(domain, self.narrowing), domain.element(0)) {
            (Some(mut pieces), _) => cells[at] = pieces.swap_remove(self.rng.usize(..pieces.len())),
            (_, Some(element)) => self.apply(&mut cells[at], element),
            _ => cells[at] = cells[self.rng.usize(..cells.len())].clone(),
        }
    }

    fn row(&mut self, value: &Value, domain: &Domain) -> Value {
        let mut cells = cells(value);
        let len = cells.len();
        if len == 0 {
            return value.clone();
        }
        let [at, other] = [(); 2].map(|()| self.rng.usize(..len));
        let step = self.step.and_then(|step| usize::try_from(step).ok()).filter(|&step| step <= 2 * len);
        match self.rng.u8(..if domain.len().is_some() { 6 } else { 11 }) {
            0 => cells.swap(at, other),
            1 => cells[at] = cells[other].clone(),
            2 => self.sampler.plant_word(&mut cells, domain, self.narrowing, domain.len().is_some(), self.rng),
            3..=5 => self.replace(&mut cells, at, domain),
            6 | 7 => _ = cells.drain(at..len.min(at + step.unwrap_or(1))),
            8 => cells.insert(at, cells[other].clone()),
            9 => _ = cells.splice(at..at, vec![cells[at].clone(); step.unwrap_or(1)]),
            _ => {
                let end = len.min(at + self.rng.usize(1..=LONGEST_REPEAT));
                cells.splice(at..at, cells[at..end].to_vec());
            }
        }
        assembled(cells, domain)
    }

    /// The result may lie outside its type.
    fn apply(&mut self, value: &mut Value, domain: &Domain) {
        match (&mut *value, domain) {
            (Value::Bool(truth), _) => *truth = !*truth,
            (Value::Int(number), _) => *number = self.number(*number, int_range(domain, self.narrowing)),
            (Value::List(fields), Domain::Tuple(domains)) => {
                let at = self.rng.usize(..fields.len());
                self.apply(&mut fields[at], &domains[at]);
            }
            (Value::List(rows), Domain::List { element, .. })
                if grids::pieces(element, self.narrowing).is_some() && self.rng.bool() =>
            {
                grids::change(rows, element, self.rng);
            }
            _ => *value = self.row(value, domain),
        }
    }
}

impl Sampler {
    /// Brings a value back among those that are drawn for its type, which may have changed with a param: by cutting
    /// numbers down, and by dropping or repeating cells.
    fn fit(
        &self,
        value: &mut Value,
        domain: &Domain,
        narrowing: &Narrowing,
        len: Option<Interval>,
        rng: &mut Rng,
    ) -> Option<()> {
        match (&mut *value, domain) {
            (Value::Int(number), _) => *number = nearest(*number, int_range(domain, narrowing))?,
            (Value::Text(text), Domain::Text { alphabet, .. })
                if !text.chars().all(|letter| self.may_have(alphabet.as_ref(), letter)) =>
            {
                return None;
            }
            _ => {}
        }
        if matches!(domain, Domain::List { .. } | Domain::Text { .. }) {
            let wanted = usize::try_from(nearest(value.len() as i64, self.lengths(domain, len))?).ok()?;
            if wanted != value.len() {
                let mut cells = cells(value);
                cells.truncate(wanted);
                while cells.len() < wanted {
                    cells.push(rng.choice(&cells)?.clone());
                }
                *value = assembled(cells, domain);
            }
        }
        if let Value::List(items) = value {
            for (at, item) in items.iter_mut().enumerate() {
                self.fit(item, domain.element(at)?, narrowing, None, rng)?;
            }
        }
        Some(())
    }

    fn with_changes(&self, case: &Case, count: u8, step: Option<i64>, rng: &mut Rng) -> Option<Case> {
        let free = Vec::from_iter(self.variables.iter().filter(|&&own| self.narrowings[own].fixed.is_none()));
        let targets: Vec<usize> = (0..count).map(|_| rng.choice(&free).map(|own| **own)).collect::<Option<_>>()?;
        let changed = self.draw_by(|variable, domain, len| {
            let mut value = case[variable].clone()?;
            for _ in targets.iter().filter(|&&target| target == variable) {
                // Each list that it measures grows with it.
                let step = step.or(self.is_length[variable].then_some(1));
                Change { sampler: self, narrowing: &self.narrowings[variable], step, rng }.apply(&mut value, domain);
            }
            self.fit(&mut value, domain, &self.narrowings[variable], len, rng)?;
            Some(value)
        });
        self.kept_within(changed?)
    }

    /// `case`, with what has left its type brought back.
    pub(super) fn fitted(&self, case: &Case, rng: &mut Rng) -> Option<Case> {
        self.with_changes(case, 0, None, rng)
    }

    /// `case` with a few small changes.
    pub fn changed(&self, case: &Case, rng: &mut Rng) -> Option<Case> {
        let count = if rng.bool() { 1 } else { rng.u8(2..=4) };
        self.with_changes(case, count, None, rng)
    }

    /// `case` with one change, which is by `step` if it is to a number or a length.
    pub fn changed_by(&self, case: &Case, step: i64, rng: &mut Rng) -> Option<Case> {
        self.with_changes(case, 1, Some(step), rng)
    }
}
