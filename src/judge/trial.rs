//! One run of a solution on some cases, within the time that a check has.

use super::inputs::Solved;
use super::write;
use crate::error::Result;
use crate::host::{Clock, Ending, Request, Run, Solution};
use crate::limits::Budget;
use crate::rules::Rules;
use std::sync::Arc;
use std::time::Duration;

/// A solution that has not finished by then has hung.
pub const RUN_LIMIT: Duration = Duration::from_secs(5);

/// What a check has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// The solution agrees with search on all that was tried.
    Ok,
    /// It prints something else.
    Wrong,
    /// It ends with a failure.
    Crash,
    /// It does not end.
    Timeout,
}

#[derive(Clone)]
pub struct Failure {
    pub verdict: Verdict,
    pub cases: Vec<Solved>,
    pub input: String,
    pub run: Run,
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split_whitespace().map(str::to_lowercase)
}

fn expected(cases: &[Solved]) -> String {
    cases.iter().map(|solved| &*solved.expected).collect()
}

impl Failure {
    pub fn expected(&self) -> String {
        expected(&self.cases)
    }

    /// The case in which the output first goes wrong.
    pub fn culprit(&self) -> usize {
        let mut actual = words(&self.run.output);
        let is_wrong = |solved: &Solved| !words(&solved.expected).all(|word| actual.next() == Some(word));
        self.cases.iter().position(is_wrong).unwrap_or(self.cases.len() - 1)
    }
}

pub struct Trials<'t> {
    rules: Arc<Rules>,
    solution: &'t mut dyn Solution,
    pub clock: Arc<dyn Clock>,
    /// No run goes on beyond it.
    pub deadline: Option<Duration>,
    /// Of the runs that came to an end. The quickest is about what it takes the solution to start.
    pub quickest: Option<Duration>,
    pub slowest: Duration,
    /// How long the last run took, or went on for until the deadline.
    pub last: Duration,
}

impl<'t> Trials<'t> {
    pub fn new(rules: &Arc<Rules>, solution: &'t mut dyn Solution, clock: Arc<dyn Clock>) -> Self {
        let none = Duration::ZERO;
        Self { rules: rules.clone(), solution, clock, deadline: None, quickest: None, slowest: none, last: none }
    }

    /// `limit`, or less if the deadline comes sooner.
    pub fn allowed(&self, limit: Duration) -> Duration {
        self.deadline.map_or(limit, |deadline| limit.min(deadline.saturating_sub(self.clock.now())))
    }

    /// How the solution fails on `cases`, if it does. A run that the deadline cuts short shows nothing, and is the
    /// error that time has run out.
    pub fn attempt(&mut self, cases: &[Solved], limit: Duration) -> Result<Option<Failure>> {
        let input = write::write(&self.rules, &cases.iter().map(|solved| &solved.case).collect::<Vec<_>>());
        let expected = expected(cases);
        let allowed = self.allowed(limit);
        let started = self.clock.now();
        let most_output = (1 << 22) + 16 * expected.len();
        let run = self.solution.run(Request { input: &input, seed: None, patience: allowed, most_output })?;
        self.last = self.clock.now() - started;
        if let Ending::Success | Ending::Failure(_) = run.ending {
            self.quickest = Some(self.quickest.map_or(self.last, |quickest| quickest.min(self.last)));
            self.slowest = self.slowest.max(self.last);
        }
        let verdict = match run.ending {
            Ending::Hung if allowed < limit => return Err(Budget::out_of_time()),
            Ending::Hung | Ending::Flooded => Verdict::Timeout,
            Ending::Failure(_) => Verdict::Crash,
            _ if words(&run.output).eq(words(&expected)) => return Ok(None),
            _ => Verdict::Wrong,
        };
        Ok(Some(Failure { verdict, cases: cases.to_vec(), input, run }))
    }
}
