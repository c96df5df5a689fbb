//! One run of a solution on some cases, within the time that a check has.

use super::candidate::{Candidate, succeeded};
use super::inputs::Solved;
use super::process::{Ending, Finished};
use super::write;
use crate::error::Result;
use crate::limits::Budget;
use crate::rules::Rules;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A solution that has not finished by then has hung.
pub const RUN_LIMIT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Wrong,
    Crash,
    Timeout,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Wrong => "wrong",
            Verdict::Crash => "crash",
            Verdict::Timeout => "timeout",
        }
    }
}

#[derive(Clone)]
pub struct Failure {
    pub verdict: Verdict,
    pub cases: Vec<Solved>,
    pub input: String,
    pub run: Finished,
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

pub struct Trials {
    rules: Arc<Rules>,
    candidate: Candidate,
    /// No run goes on beyond it.
    pub deadline: Option<Instant>,
    /// Of the runs that came to an end. The quickest is about what it takes the solution to start.
    pub quickest: Option<Duration>,
    pub slowest: Duration,
    /// How long the last run took, or went on for until the deadline.
    pub last: Duration,
}

impl Trials {
    pub fn new(rules: &Arc<Rules>, candidate: Candidate) -> Self {
        let none = Duration::ZERO;
        Self { rules: rules.clone(), candidate, deadline: None, quickest: None, slowest: none, last: none }
    }

    /// `limit`, or less if the deadline comes sooner.
    pub fn allowed(&self, limit: Duration) -> Duration {
        self.deadline.map_or(limit, |deadline| limit.min(deadline.saturating_duration_since(Instant::now())))
    }

    /// How the solution fails on `cases`, if it does. A run that the deadline cuts short shows nothing, and is the
    /// error that time has run out.
    pub fn attempt(&mut self, cases: &[Solved], limit: Duration) -> Result<Option<Failure>> {
        let input = write::write(&self.rules, &cases.iter().map(|solved| &solved.case).collect::<Vec<_>>());
        let expected = expected(cases);
        let (allowed, started) = (self.allowed(limit), Instant::now());
        let run = self.candidate.run(&[], &input, allowed, (1 << 22) + 16 * expected.len())?;
        self.last = started.elapsed();
        if let Ending::Exited(_) = run.ending {
            self.quickest = Some(self.quickest.map_or(self.last, |quickest| quickest.min(self.last)));
            self.slowest = self.slowest.max(self.last);
        }
        let verdict = match run.ending {
            Ending::Hung if allowed < limit => return Err(Budget::out_of_time()),
            Ending::Hung | Ending::Flooded => Verdict::Timeout,
            _ if !succeeded(&run) => Verdict::Crash,
            _ if words(&run.output).eq(words(&expected)) => return Ok(None),
            _ => Verdict::Wrong,
        };
        Ok(Some(Failure { verdict, cases: cases.to_vec(), input, run }))
    }
}
