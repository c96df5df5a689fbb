//! When a box is solved in one array: for a table that no sweep takes, and for a search that has grown dearer.

use super::dense::{Dense, Route, guess_reach};
use super::goal::{Counts, Goal, HORIZON};
use super::plan::{size, without_room};
use super::{Method, Solver};
use crate::error::{Cause, ErrorKind, Result};
use crate::interval::Interval;
use crate::machine::array::Fold;
use crate::shape::{Declined, Model};

/// The steps of search before an array is thought of.
const BEFORE_ARRAY: u64 = 300_000;
/// The steps that finding a route may take.
const SAMPLING: u64 = 10_000_000;
/// The part of a walk's cost that search may spend first.
const SEARCH_SHARE: f64 = 0.4;
/// A shorter walk is over before it would be compiled.
const WORTH_COMPILING: f64 = 30_000.0;
/// A walk is given up after this many times its reckoned cost.
const PATIENCE: f64 = 100.0;

impl Solver {
    pub(super) fn may_use_array(&self, goal: Goal) -> bool {
        self.may_use_kernels()
            && (!self.instance.rules.splits || goal == Goal::Grundy)
            && !self.oracle.covers(&self.instance, goal)
    }

    /// Runs `attempt` on positions that play may never reach. Their errors, endless loops included, are therefore only
    /// a reason to leave the work to search.
    fn speculate<T>(
        &mut self,
        steps: u64,
        attempt: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Result<T, Declined>> {
        let result = match self.budget.clone().within(steps, || attempt(self)).map_err(without_room) {
            Ok(done) => done.ok_or_else(|| "it takes far longer than was reckoned".into()),
            Err(error) => Err(match error.cause() {
                Cause::Stopped | Cause::Work => return Err(error),
                Cause::Declined => Declined(error.message().into()),
                _ if error.kind() == ErrorKind::Limit => "the rules run into a limit".into(),
                _ => "the rules stop with an error".into(),
            }),
        };
        result.as_ref().err().iter().for_each(|why| self.log(|| format!("not in one array: {}", why.0)));
        Ok(result)
    }

    /// A route through `wanted`, or through all the box that play from there stays in.
    fn route(&mut self, wanted: &[Interval], is_table: bool, goal: Goal) -> Result<Option<Route>> {
        let reach = self.model().ok().and_then(|model| Model::clone(&model).reach(wanted).ok());
        let route = self.speculate(SAMPLING, |solver| {
            let (types, budget) = (solver.types(), solver.budget.clone());
            let ranges = match reach {
                Some((ranges, _)) => ranges,
                None => guess_reach(&mut solver.machine, wanted, &types, &budget)?,
            };
            if is_table && size(&ranges) > 64.0 * size(wanted) {
                return Err(Declined::from("play reaches far beyond the positions asked about").into());
            } else if size(&ranges) * Dense::bytes_per_cell(goal) as f64 > budget.memory_left() as f64 {
                return Err(Declined::from("the box is too large").into());
            }
            Route::new(&mut solver.machine, &ranges, if is_table { wanted } else { &ranges }, &budget)
        })?;
        Ok(route.ok())
    }

    fn follow(&mut self, route: Route, goal: Goal) -> Result<Option<Dense>> {
        let ranges: Vec<Interval> = route.walk.axes[..self.instance.domains.len()].iter().map(|a| a.range()).collect();
        let is_faultless = |model: &Model| {
            Model::clone(model).require_no_fault(&ranges).and_then(|()| model.require_fit(&ranges, &[])).is_ok()
        };
        let is_compiled = route.cost >= WORTH_COMPILING || self.settings.method != Method::Fastest;
        let fold = is_compiled.then(|| match goal {
            Goal::Outcome => Fold::Outcome { stops_at_win: self.model().is_ok_and(|model| is_faultless(&model)) },
            Goal::Plies => Fold::Plies { horizon: HORIZON },
            Goal::Grundy => Fold::Grundy,
            Goal::Score => Fold::Score,
        });
        self.known.dense[goal as usize] = None;
        let (steps, budget) = ((route.cost * PATIENCE) as u64, self.budget.clone());
        let dense = self.speculate(steps.saturating_add(SAMPLING), |solver| {
            Dense::solve(&mut solver.machine, route.walk, goal, fold, &budget)
        })?;
        dense.iter().for_each(|_| self.log(|| format!("position by position in one array, for the {}", goal.name())));
        Ok(dense.ok())
    }

    /// Solves the box `wanted`, if play stays in one that is not far larger.
    pub(super) fn table_in_array(&mut self, wanted: &[Interval], goal: Goal, counting: bool) -> Result<Option<Counts>> {
        let route = if self.may_use_array(goal) { self.route(wanted, true, goal)? } else { None };
        let Some(route) = route else { return Ok(None) };
        let dense = self.follow(route, goal)?;
        self.plans[goal as usize].no_array |= dense.is_none();
        if counting {
            return Ok(dense.map(|dense| dense.counts()));
        }
        self.known.dense[goal as usize] = dense;
        Ok(None)
    }

    /// The value of a part, by search or from an array of all that it may reach.
    pub(super) fn by_array(&mut self, part: &[i64], goal: Goal) -> Result<Option<i64>> {
        if let Some(value) = self.search_within(part, goal, BEFORE_ARRAY)? {
            return Ok(Some(value));
        }
        for wanted in self.boxes_for(part, goal) {
            if self.met_cycle() {
                break;
            }
            let Some(route) = self.route(&wanted, false, goal)? else { continue };
            if let Some(value) = self.search_within(part, goal, (route.cost * SEARCH_SHARE) as u64)? {
                return Ok(Some(value));
            }
            if let Some(dense) = self.follow(route, goal)? {
                self.known.dense[goal as usize] = Some(dense);
                self.plans[goal as usize].solved(&wanted);
                return Ok(self.known.value(part, goal));
            }
        }
        self.plans[goal as usize].no_array = true;
        Ok(None)
    }
}
