//! Cuts a failure down to as few and as small cases as can be found: first by delta debugging on the list of cases
//! (Zeller and Hildebrandt, 2002), then greedily within each.

use super::inputs::{Inputs, Solved, Tried};
use super::trial::{Failure, RUN_LIMIT, Trials};
use super::{shrink, write};
use crate::error::{Cause, Result};
use crate::host::Ending;
use crate::limits::Budget;
use std::collections::HashSet;
use std::time::Duration;

/// The time that it gets where the check has no deadline.
const DEFAULT_TIME: Duration = Duration::from_secs(12);
/// Of a failure that needs many cases, only so many are made smaller.
const CASES_SHRUNK: usize = 4;

pub struct Minimised {
    pub failure: Failure,
    /// Whether all that might be smaller was tried before time ran out.
    pub is_complete: bool,
}

struct Minimiser<'m, 't> {
    trials: &'m mut Trials<'t>,
    inputs: &'m mut Inputs,
    /// The smallest so far.
    failure: Failure,
    /// For one run.
    limit: Duration,
    until: Duration,
}

impl Minimiser<'_, '_> {
    /// Whether the solution fails on `cases` too. They then become the failure.
    fn fails(&mut self, cases: &[Solved]) -> Result<bool> {
        if self.trials.clock.now() >= self.until {
            return Err(Budget::out_of_time());
        }
        let Some(smaller) = self.trials.attempt(cases, self.limit)? else { return Ok(false) };
        self.failure = smaller;
        Ok(true)
    }

    /// Whether a run of `len` cases could be left out.
    fn drop_cases(&mut self, len: usize) -> Result<bool> {
        let cases = self.failure.cases.clone();
        for at in (0..cases.len()).step_by(len).rev() {
            if self.fails(&[&cases[..at], &cases[cases.len().min(at + len)..]].concat())? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn fewer_cases(&mut self) -> Result<()> {
        let all = self.failure.cases.clone();
        let culprit = self.failure.culprit();
        for likely in [&all[culprit..=culprit], &all[..=culprit]] {
            if likely.len() < all.len() && self.fails(likely)? {
                break;
            }
        }
        let mut len = self.failure.cases.len().div_ceil(2);
        while self.failure.cases.len() > 1 {
            if self.drop_cases(len)? {
                len = len.min(self.failure.cases.len().div_ceil(2));
            } else if len > 1 {
                len = len.div_ceil(2);
            } else {
                break;
            }
        }
        Ok(())
    }

    /// Whether the case at `at` could be made smaller, by one that is not among those `tried`.
    fn smaller_case(&mut self, at: usize, tried: &mut HashSet<crate::machine::sample::Case>) -> Result<bool> {
        let rules = self.inputs.program().rules.clone();
        let mut cases = self.failure.cases.clone();
        let head = write::head(&rules, &cases[at].case);
        for case in shrink::smaller(&rules.layout, &cases[at].case) {
            let fits_the_others = cases.len() == 1 || write::head(&rules, &case) == head;
            if fits_the_others
                && self.inputs.is_within_ranges(&case)
                && tried.insert(case.clone())
                && let Tried::Solved(solved) = self.inputs.solve(case)?
            {
                cases[at] = solved;
                if self.fails(&cases)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn run(&mut self) -> Result<()> {
        self.fewer_cases()?;
        let mut tried = vec![HashSet::new(); self.failure.cases.len().min(CASES_SHRUNK)];
        let mut at = 0;
        while at < tried.len() {
            at = if self.smaller_case(at, &mut tried[at])? { 0 } else { at + 1 };
        }
        Ok(())
    }
}

/// `None` if the solution was only slow over many cases.
pub fn minimise(failure: Failure, trials: &mut Trials, inputs: &mut Inputs) -> Result<Option<Minimised>> {
    let original = failure.clone();
    let hung = failure.run.ending == Ending::Hung;
    // Meanwhile a hang is taken to be one sooner; what comes of that is confirmed with the full limit.
    let hasty = RUN_LIMIT.min(RUN_LIMIT / 10 + 2 * trials.quickest.unwrap_or_default());
    let until = trials.deadline.unwrap_or_else(|| trials.clock.now() + DEFAULT_TIME);
    let mut minimiser = Minimiser { trials, inputs, failure, limit: if hung { hasty } else { RUN_LIMIT }, until };
    let is_complete = match minimiser.run() {
        Ok(()) => true,
        Err(error) if error.cause() == Cause::Stopped => false,
        Err(error) => return Err(error),
    };
    let failure = minimiser.failure;
    if !hung || failure.run.ending != Ending::Hung || failure.input == original.input {
        return Ok(Some(Minimised { failure, is_complete }));
    }
    match trials.attempt(&failure.cases, RUN_LIMIT) {
        Ok(Some(failure)) => Ok(Some(Minimised { failure, is_complete })),
        Ok(None) if original.cases.len() > 1 => Ok(None),
        Err(error) if error.cause() != Cause::Stopped => Err(error),
        _ => Ok(Some(Minimised { failure: original, is_complete: false })),
    }
}
