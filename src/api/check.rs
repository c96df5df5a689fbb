//! The game as a judge's problem: answering its input, and checking a solution.

use super::position::Position;
use super::report::Report;
use super::solve::{Detail, Explanation, explanation, line};
use crate::draw::Narrowing;
use crate::error::{Error, Remedy, Result, commas, counted};
use crate::host::{Run, Solution};
use crate::judge::check::{Checker, Findings};
use crate::judge::inputs::Inputs;
use crate::judge::run::Runner;
use crate::judge::trial::{Failure, RUN_LIMIT, Trials, Verdict};
use crate::solve::Solvers;
use serde::Serialize;
use std::time::Duration;

/// The characters of a wrong output that go into [`Check::actual`].
const MAX_ACTUAL: usize = 1 << 16;
/// The moves and the steps that showing why an answer is right may take.
const WHY_MOVES: usize = 40;
const WHY_WORK: u64 = 500_000_000;
/// A pass on fewer cases is thin, unless they are all that there are.
const ENOUGH_CASES: u64 = 1000;

/// How [`Position::check`] is to go about it.
#[non_exhaustive]
pub struct CheckOptions<'g> {
    /// Prints an input for each seed, in place of those that zug would make.
    pub generator: Option<&'g mut dyn Solution>,
    /// Of the random inputs; 1 by default.
    pub seed: u64,
    /// Whether to work out [`Counterexample::why`]; it is by default.
    pub explains: bool,
    /// The time for one run of the solution; 5 s by default.
    pub limit: Duration,
}

impl Default for CheckOptions<'_> {
    fn default() -> Self {
        Self { generator: None, seed: 1, explains: true, limit: RUN_LIMIT }
    }
}

/// More about the input on which a solution fails.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// What the solution did on it.
    pub run: Run,
    /// How many cases it has. With several, no one of them fails alone.
    pub cases: usize,
    /// Whether all that might be smaller was tried before time ran out.
    pub is_minimal: bool,
    /// For a wrong answer, best play from the position that the case asks about; or, where the answer is a legal move,
    /// from the position after that.
    pub why: Option<Explanation>,
}

/// How a solution has fared.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// Whether it fails, and how.
    pub verdict: Verdict,
    /// The smallest input that was found to make it fail.
    pub input: Option<String>,
    /// The right output for that.
    pub expected: Option<String>,
    /// The start of its own.
    pub actual: Option<String>,
    /// Where there may be several right answers, what is wrong with its own.
    pub reason: Option<String>,
    /// For a crash, what it printed to standard error.
    pub errors: Option<String>,
    /// If the verdict is `Ok` but rests on little, why.
    pub thin: Option<String>,
    /// How many cases were compared.
    pub cases: u64,
    /// How many inputs search could not answer.
    pub skipped: u64,
    /// Why it could not answer the first of those.
    #[serde(skip)]
    pub skip_reason: Option<Error>,
    /// How often the solution was run on new cases.
    #[serde(skip)]
    pub runs: u64,
    /// Every input below this size was tried; `None` if all were. The size adds up how far each number and length is
    /// from its least.
    #[serde(skip)]
    pub exhaustive_below: Option<u64>,
    /// Whether so few random inputs met the `require` lines that mostly the tiniest were tried.
    #[serde(skip)]
    pub lacked_inputs: bool,
    /// What was done to suit the solution, each in words that follow "the solution was run".
    #[serde(skip)]
    pub concessions: Vec<String>,
    /// The most plies of best play in a sample of the inputs, unless they are sums, which have no plies.
    #[serde(skip)]
    pub longest_line: Option<i64>,
    /// The right answers with how often each came, the most frequent first.
    #[serde(skip)]
    pub answers: Vec<(String, u64)>,
    /// Unless the verdict is `Ok`.
    #[serde(skip)]
    pub counterexample: Option<Counterexample>,
    #[serde(skip)]
    pub(super) limit: Duration,
}

/// The play that shows the solution's answer to be wrong.
fn why(runner: &mut Runner, failure: &Failure) -> Option<Explanation> {
    let reached = failure.fault.as_ref().map(|fault| fault.reached.as_ref());
    if failure.run.output.trim().is_empty() || matches!(reached, Some(None)) {
        return None;
    }
    runner.answer(&failure.cases[failure.culprit].case).ok()?;
    let explained = runner.with_last_solver(|solver, position| {
        let position = reached.flatten().unwrap_or(position);
        solver.budget.clone().within(WHY_WORK, || -> Result<Explanation> {
            let analysis = solver.analyse(position)?;
            let line = Some(line(solver, position, &analysis, WHY_MOVES)?);
            Ok(Explanation { line, ..explanation(solver, position, &analysis, Detail::default())? })
        })
    });
    explained?.ok()?
}

fn lacked_inputs(findings: &Findings) -> bool {
    let Findings { inputs, failure, exhaustive_below, .. } = findings;
    failure.is_none() && exhaustive_below.is_some() && inputs.drawn > 1000 && inputs.kept < 100.min(inputs.drawn / 200)
}

/// Why a pass shows little, if it does.
fn thinness(findings: &Findings) -> Option<String> {
    let Findings { cases, runs, running, elapsed, inputs, answers, .. } = findings;
    let only = format!("only {} tried", counted(*cases, "case"));
    Some(match findings.exhaustive_below {
        _ if findings.failure.is_some() => return None,
        _ if inputs.skipped > *cases => format!("most inputs, {}, were skipped", commas(inputs.skipped)),
        None => return None,
        _ if lacked_inputs(findings) => {
            "few random inputs meet the `require` lines, so mostly the tiniest were tried".into()
        }
        _ if *cases < ENOUGH_CASES && *running > *elapsed / 2 => {
            format!("{only}, since a run of the solution takes {} ms", running.as_millis() / u128::from(*runs).max(1))
        }
        _ if *cases < ENOUGH_CASES => format!("{only}, since the time went into finding inputs and their answers"),
        _ if answers.len() == 1 => "every input had the same answer".into(),
        _ => return None,
    })
}

impl Check {
    fn new(findings: Findings, why: Option<Explanation>, limit: Duration) -> Result<Self> {
        let thin = thinness(&findings);
        let lacked_inputs = lacked_inputs(&findings);
        let Findings { cases, runs, inputs, exhaustive_below, answers, concessions, failure: minimised, .. } = findings;
        if cases == 0 && minimised.is_none() {
            let error = match inputs.skip_reason {
                Some(reason) => reason.prefixed("no input could be checked"),
                None => Error::input("no valid input was found, so nothing was checked"),
            };
            return Err(error.remedy_is(Remedy::Generator));
        }
        let mut answers = Vec::from_iter(answers);
        answers.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let failure = minimised.as_ref().map(|minimised| &minimised.failure);
        Ok(Self {
            verdict: failure.map_or(Verdict::Ok, |failure| failure.verdict),
            input: failure.map(|failure| failure.input.clone()),
            expected: failure.map(|failure| failure.expected.clone()),
            reason: failure.and_then(|failure| Some(failure.fault.as_ref()?.reason.clone())),
            errors: failure.filter(|own| own.verdict == Verdict::Crash).map(|own| own.run.errors.clone()),
            thin,
            concessions,
            longest_line: inputs.longest_line,
            actual: failure.map(|failure| failure.run.output.chars().take(MAX_ACTUAL).collect()),
            cases,
            skipped: inputs.skipped,
            skip_reason: inputs.skip_reason,
            runs,
            exhaustive_below,
            lacked_inputs,
            answers,
            limit,
            counterexample: minimised.map(|minimised| Counterexample {
                cases: minimised.failure.cases.len(),
                run: minimised.failure.run,
                is_minimal: minimised.is_complete,
                why,
            }),
        })
    }
}

fn is_narrowed(narrowing: &Narrowing) -> bool {
    narrowing.fixed.is_some() || narrowing.range.is_some() || narrowing.len.is_some()
}

impl Position {
    /// For a question about inputs, which alone can have values and ranges.
    pub(super) fn input_narrowings(&self) -> Result<Vec<Narrowing>> {
        let narrowings = self.narrowings()?;
        let is_unread = |&variable: &usize| !self.rules().layout.reads(variable) && is_narrowed(&narrowings[variable]);
        if let Some(unread) = (0..narrowings.len()).find(is_unread) {
            let name = &self.rules().variables[unread].name;
            return Err(Error::input(format!("`{name}` is not part of the input, so it takes no value")));
        }
        Ok(narrowings)
    }

    /// What the game's `output` prints for a judge's `input`, which gives all the values.
    pub fn run(&self, input: &str) -> Result<Report<String>, Error> {
        if let Some(given) = self.narrowings()?.iter().position(is_narrowed) {
            let name = &self.rules().variables[given].name;
            return Err(Error::input(format!("the input gives all the values, so `{name}` takes none")));
        }
        self.game.ask(&self.control, |engine| {
            let mut runner = Runner::new(Solvers::new(&engine.program, &engine.solvers.settings));
            runner.swap_solvers(&mut engine.solvers);
            let printed = runner.answer_all(input);
            runner.swap_solvers(&mut engine.solvers);
            Ok(engine.report(printed?))
        })
    }

    /// Holds `solution` against search, never against a law, on the inputs that the values and the ranges allow. It
    /// goes on until the time limit, or without one for ten seconds, unless it runs out of inputs or finds a failure.
    pub fn check(&self, solution: &mut dyn Solution, options: CheckOptions) -> Result<Check, Error> {
        let narrowings = self.input_narrowings()?;
        let CheckOptions { generator, seed, explains, limit } = options;
        self.game.ask_afresh(&self.clone().without_laws().control, |engine| {
            let inputs = Inputs::new(&engine.program, &engine.solvers.settings, narrowings, seed);
            let trials = Trials::new(self.rules(), &engine.budget, solution, self.game.host.clock()?, limit);
            let generator = generator.map(|generator| -> &mut dyn Solution { generator });
            let mut checker = Checker::new(inputs, trials, generator, seed);
            let mut findings = checker.check(engine.time_left())?;
            if self.rules().starts_as_sum() {
                findings.inputs.longest_line = None;
            }
            let why = match &findings.failure {
                Some(minimised) if explains && minimised.failure.verdict == Verdict::Wrong => {
                    why(&mut checker.inputs.runner, &minimised.failure)
                }
                _ => None,
            };
            Check::new(findings, why, limit)
        })
    }
}
