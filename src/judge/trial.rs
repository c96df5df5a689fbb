//! One run of a solution on some cases, within the time that a check has.

use super::inputs::{CASE_WORK, Solved};
use super::run::{Fault, Runner};
use super::write;
use crate::error::{Cause, ErrorKind, Result, brief};
use crate::host::{Clock, Ending, Request, Run, Solution};
use crate::limits::Budget;
use crate::machine::Value;
use crate::rules::{Cases, Judging, Rules};
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

/// By default, a solution that has not finished by then has hung.
pub const RUN_LIMIT: Duration = Duration::from_secs(5);
/// The steps that judging one answer may take. It may name a position far larger than its input.
const JUDGING_WORK: u64 = 8 * CASE_WORK;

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
    pub expected: String,
    pub run: Run,
    /// The case in which the output first goes wrong.
    pub culprit: usize,
    pub fault: Option<Fault>,
}

/// What `output` prints for `cases` as one input.
pub fn expected(rules: &Rules, cases: &[Solved]) -> String {
    let mut printed = String::new();
    for group in cases.chunk_by(|a, b| write::group_head(rules, &a.case) == write::group_head(rules, &b.case)) {
        printed.extend(group.iter().map(|solved| &*solved.expected));
        if rules.layout.groups.is_some() {
            write::end_line(&mut printed);
        }
    }
    printed
}

/// The first of `cases` whose answer is not in `words`. Answers may share a word, so it goes by characters.
fn first_different(cases: &[Solved], words: &VecDeque<String>, split: impl Fn(&str) -> VecDeque<String>) -> usize {
    let mut actual = words.iter().flat_map(|word| word.chars()).flat_map(char::to_lowercase);
    let is_wrong = |solved: &Solved| {
        let own: String = split(&solved.expected).into_iter().collect();
        !own.chars().flat_map(char::to_lowercase).all(|c| actual.next() == Some(c))
    };
    cases.iter().position(is_wrong).unwrap_or(cases.len() - 1)
}

pub struct Trials<'t> {
    rules: Arc<Rules>,
    budget: Budget,
    solution: &'t mut dyn Solution,
    pub clock: Arc<dyn Clock>,
    /// For one run.
    pub limit: Duration,
    /// No run goes on beyond it.
    pub deadline: Option<Duration>,
    /// Until a warm run has failed where a fresh one has not.
    may_be_warm: bool,
    /// Of the runs that came to an end. The quickest is about what it takes the solution to start.
    pub quickest: Option<Duration>,
    pub slowest: Duration,
    /// How long the last run took, or went on for until the deadline.
    pub last: Duration,
    /// How many cases of the last run had an answer that was too large to judge, or came after one.
    pub unjudged: usize,
}

impl<'t> Trials<'t> {
    pub fn new(
        rules: &Arc<Rules>,
        budget: &Budget,
        solution: &'t mut dyn Solution,
        clock: Arc<dyn Clock>,
        limit: Duration,
    ) -> Self {
        Self {
            rules: rules.clone(),
            budget: budget.clone(),
            solution,
            clock,
            limit,
            deadline: None,
            may_be_warm: true,
            quickest: None,
            slowest: Duration::ZERO,
            last: Duration::ZERO,
            unjudged: 0,
        }
    }

    /// `limit`, or less if the deadline comes sooner.
    pub fn allowed(&self, limit: Duration) -> Duration {
        self.deadline.map_or(limit, |deadline| limit.min(deadline.saturating_sub(self.clock.now())))
    }

    /// Whether one run can have several cases.
    pub fn shares_runs(&self) -> bool {
        self.rules.layout.cases != Cases::One || self.solution.is_function()
    }

    /// `batch` as runs: cases share one if they agree on the lines that are read once.
    pub fn grouped(&self, batch: Vec<Solved>) -> Vec<Vec<Solved>> {
        if self.solution.is_function() {
            return if batch.is_empty() { Vec::new() } else { vec![batch] };
        }
        super::inputs::as_inputs(&self.rules, batch)
    }

    /// A function's value may be printed as a literal, where `output` prints words.
    fn words(&self, text: &str) -> VecDeque<String> {
        let is_function = self.solution.is_function();
        let words = text.split(|c: char| c.is_whitespace() || is_function && "[](),\"'".contains(c));
        words.filter(|word| !word.is_empty()).map(String::from).collect()
    }

    /// The first case with a wrong answer, and what is wrong where that takes more than a comparison.
    fn first_wrong(
        &mut self,
        cases: &[Solved],
        expected: &str,
        output: &str,
        runner: &mut Runner,
    ) -> Result<Option<(usize, Option<Fault>)>> {
        let mut answer = self.words(output);
        let is_same = answer
            .iter()
            .map(|word| word.to_lowercase())
            .eq(self.words(expected).iter().map(|word| word.to_lowercase()));
        match self.rules.layout.judging {
            Judging::Words | Judging::Move(_) if is_same => return Ok(None),
            Judging::Words => return Ok(Some((first_different(cases, &answer, |text| self.words(text)), None))),
            _ => {}
        }
        for (at, solved) in cases.iter().enumerate() {
            match self.budget.within(JUDGING_WORK, || runner.judge(&solved.case, &mut answer)) {
                Ok(Some(None)) => continue,
                Ok(Some(fault)) => return Ok(Some((at, fault))),
                Err(error) if error.cause() == Cause::Stopped => return Err(error),
                Err(error) if error.kind() != ErrorKind::Limit => {
                    let input = write::write(&self.rules, &[&solved.case]);
                    return Err(error.note(format!(
                        "in judging the output {:?} for the input {:?}",
                        brief(output),
                        brief(&input)
                    )));
                }
                Ok(None) | Err(_) => self.unjudged = cases.len() - at,
            }
            return Ok(None);
        }
        Ok(answer
            .front()
            .map(|extra| (cases.len() - 1, Some(format!("`{}` is left over after the answer", brief(extra)).into()))))
    }

    /// How the solution fails on `cases`, if it does. A run that the deadline cuts short shows nothing, and is the
    /// error that time has run out. A failure is always that of a fresh process.
    pub fn attempt(&mut self, cases: &[Solved], limit: Duration, runner: &mut Runner) -> Result<Option<Failure>> {
        if !self.may_be_warm || !self.solution.can_stay_warm() {
            return self.run(cases, limit, runner, false);
        }
        if self.run(cases, limit, runner, true)?.is_none() {
            return Ok(None);
        }
        let failure = self.run(cases, limit, runner, false)?;
        self.may_be_warm = failure.is_some();
        Ok(failure)
    }

    fn run(
        &mut self,
        cases: &[Solved],
        limit: Duration,
        runner: &mut Runner,
        may_be_warm: bool,
    ) -> Result<Option<Failure>> {
        let rules = &self.rules;
        let mut fields: Vec<Vec<Value>> = Vec::new();
        let (input, expected) = if self.solution.is_function() {
            fields.extend(cases.iter().map(|solved| write::fields(rules, &solved.case)));
            let inputs = cases.iter().map(|solved| write::write(rules, &[&solved.case]));
            (inputs.collect(), cases.iter().map(|solved| solved.expected.trim_end().to_string() + "\n").collect())
        } else {
            (write::write(rules, &cases.iter().map(|solved| &solved.case).collect::<Vec<_>>()), expected(rules, cases))
        };
        let patience = self.allowed(limit);
        let started = self.clock.now();
        let most_output = (1 << 22) + 16 * expected.len();
        let run = self.solution.run(Request {
            cases: &fields,
            may_be_warm,
            ..Request::new(&input, patience, most_output)
        })?;
        self.last = self.clock.now() - started;
        self.unjudged = 0;
        if let Ending::Success | Ending::Failure(_) = run.ending {
            self.quickest = Some(self.quickest.map_or(self.last, |quickest| quickest.min(self.last)));
            self.slowest = self.slowest.max(self.last);
        }
        let verdict = match run.ending {
            Ending::Hung if patience < limit => return Err(Budget::out_of_time()),
            Ending::Hung | Ending::Flooded => Verdict::Timeout,
            Ending::Failure(_) => Verdict::Crash,
            Ending::Success => Verdict::Wrong,
        };
        let (culprit, fault) = match verdict {
            Verdict::Wrong => match self.first_wrong(cases, &expected, &run.output, runner)? {
                Some(wrong) => wrong,
                None => return Ok(None),
            },
            _ => (first_different(cases, &self.words(&run.output), |text| self.words(text)), None),
        };
        Ok(Some(Failure { verdict, cases: cases.to_vec(), input, expected, run, culprit, fault }))
    }
}
