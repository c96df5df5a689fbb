//! Holds a law against tens of thousands of small positions.
//!
//! A law that has been fitted to a few thousand examples can be wrong at one small position in a few thousand, and
//! examples that grow as large as search allows leave most small positions out.

use super::{DRAWING_STEPS, Examples, Origin, SETTING_UP_STEPS};
use crate::draw::Odometer;
use crate::error::Result;
use crate::machine::Case;
use fastrand::Rng;
use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// The steps that one position may take.
const POSITION_WORK: u64 = 40_000;
/// How many of the latest cases with each outcome are kept, to draw others near.
const KEPT: usize = 128;
/// So many counterexamples are enough to learn from.
const MOST_WRONG: usize = 8;

/// Where the cases come from. Each gets a third of the work.
#[derive(Clone, Copy)]
enum Way {
    InOrder,
    Shaped,
    /// Near cases of each outcome alike, however rare it is.
    Near,
}

struct Screen {
    odometer: Odometer,
    rng: Rng,
    by_outcome: BTreeMap<i64, Vec<Case>>,
}

impl Screen {
    fn draw(&mut self, way: Way, examples: &Examples) -> Option<Case> {
        let rng = &mut self.rng;
        match way {
            Way::InOrder if !self.odometer.exhausted => examples.sampler.next_in_order(&mut self.odometer),
            Way::InOrder | Way::Shaped => {
                let stream = rng.choice(&examples.streams)?;
                let Origin::Shaped(shape) = stream.origin else { return None };
                let reach = 2.0 + stream.reach.powf(rng.f64());
                examples.sampler.shaped(shape, reach, rng)
            }
            Way::Near => {
                let cases = rng.choice(self.by_outcome.values())?;
                examples.sampler.changed(rng.choice(cases)?, rng)
            }
        }
    }

    fn keep(&mut self, case: Case, outcome: i64) {
        let cases = self.by_outcome.entry(outcome).or_default();
        if cases.len() == KEPT {
            cases.swap_remove(self.rng.usize(..KEPT));
        }
        cases.push(case);
    }
}

impl Examples {
    /// Solves new small cases for `work`, and adds as examples only those whose value `is_right` refuses. Returns how
    /// many it has solved.
    pub fn screen(&mut self, work: u64, mut is_right: impl FnMut(&Case, i64) -> Result<bool>) -> Result<usize> {
        let mut screen = Screen { odometer: self.odometer.clone(), rng: self.rng.fork(), by_outcome: BTreeMap::new() };
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let mut tried = HashSet::new();
        let mut solved = 0;
        let most_examples = self.all.len() + MOST_WRONG;
        for way in [Way::InOrder, Way::Shaped, Way::Near] {
            let until = self.budget.spent() + work / 3;
            while self.budget.spent() < until && self.all.len() < most_examples {
                self.budget.spend(DRAWING_STEPS / 2)?;
                let Some(case) = screen.draw(way, self) else { continue };
                if self.seen.contains(&case) || !tried.insert(hasher.hash_one(&case)) {
                    continue;
                }
                self.budget.spend(SETTING_UP_STEPS / 2)?;
                let Some(value) = self.value_of(case.clone(), POSITION_WORK)? else { continue };
                solved += 1;
                if is_right(&case, self.value_as(value, self.subject.kind))? {
                    screen.keep(case, self.goal().outcome(value));
                } else {
                    self.add(case, POSITION_WORK)?;
                }
            }
        }
        Ok(solved)
    }
}
