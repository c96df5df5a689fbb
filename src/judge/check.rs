//! Tests a solution against search: on every input in order of size and on random larger ones, by turns.

use super::candidate::{Candidate, succeeded};
use super::process::{Ending, Finished};
use super::run::{Runner, locked};
use super::{read, shrink, write};
use crate::error::{Error, Result, brief};
use crate::machine::sample::{Case, Narrowing, Odometer, Sampler};
use crate::machine::{Program, Value};
use crate::rules::{Cases, Line};
use crate::solve::Settings;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub const PATIENCE: Duration = Duration::from_secs(5);
const SHRINKING: Duration = Duration::from_secs(12);
/// The steps of search that one input gets before it is skipped.
const CASE_WORK: u64 = 12_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Wrong,
    Crash,
    Timeout,
}

#[derive(Clone)]
pub struct Solved {
    pub case: Case,
    pub expected: String,
}

pub struct Failure {
    pub verdict: Verdict,
    pub cases: Vec<Solved>,
    pub input: String,
    pub run: Finished,
}

#[derive(Default)]
pub struct Report {
    pub cases: u64,
    pub runs: u64,
    pub skipped: u64,
    /// Why the first skipped input was.
    pub skip_reason: Option<Error>,
    /// Every input below this size has been tried; `None` if all have.
    pub exhaustive_below: Option<u64>,
    /// Random inputs that were drawn, and those among them that were valid and new.
    pub drawn: u64,
    pub kept: u64,
    pub answers: BTreeMap<String, u64>,
    pub failure: Option<Failure>,
}

pub struct Checker {
    pub runner: Runner,
    sampler: Sampler,
    candidate: Candidate,
    generator: Option<Candidate>,
    rng: fastrand::Rng,
    odometer: Odometer,
    seen: HashSet<Case>,
    /// Cases with rare answers, to draw others near.
    rare: Vec<Case>,
    /// How far from the simplest random values go. It follows what search can afford.
    reach: f64,
    report: Report,
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split_whitespace().map(str::to_lowercase)
}

impl Failure {
    pub fn expected(&self) -> String {
        self.cases.iter().map(|solved| &*solved.expected).collect()
    }

    /// The case in which the output first goes wrong.
    pub fn culprit(&self) -> usize {
        let mut actual = words(&self.run.output);
        self.cases
            .iter()
            .position(|solved| !words(&solved.expected).all(|word| actual.next() == Some(word)))
            .unwrap_or(self.cases.len() - 1)
    }
}

impl Checker {
    pub fn new(
        program: &Arc<Program>,
        settings: &Settings,
        narrowings: Vec<Narrowing>,
        candidate: Candidate,
        generator: Option<Candidate>,
        seed: u64,
    ) -> Self {
        let sampler = Sampler { narrowings, ..Sampler::of_input(program, &settings.budget) };
        let (runner, (odometer, seen, rare, report)) = (Runner::new(program, settings), Default::default());
        Self {
            runner,
            sampler,
            candidate,
            generator,
            rng: fastrand::Rng::with_seed(seed),
            odometer,
            seen,
            rare,
            reach: 6.0,
            report,
        }
    }

    fn input(&self, cases: &[Solved]) -> String {
        write::write(&self.sampler.program.rules, &cases.iter().map(|solved| &solved.case).collect::<Vec<_>>())
    }

    /// The answer to a valid case; an error where search gives none.
    fn solve(&mut self, case: Case) -> Option<Result<Solved>> {
        let (budget, program) = (self.sampler.budget.clone(), self.sampler.program.clone());
        let is_valid = |runner: &mut Runner| {
            let (machine, state) = runner.admit(&case)?;
            let position = machine.instance.position(state, 0).ok();
            position.iter().flat_map(|position| position.parts()).try_for_each(|part| machine.require_exists(part))
        };
        budget.within(CASE_WORK, || is_valid(&mut self.runner)).ok()??;
        // An input must read back as it was meant, which one that starts with the closing words does not.
        let read_back = read::read(&program, &write::write(&program.rules, &[&case]), &budget).ok()?;
        let is_same = |read: &Case| read.iter().zip(&case).all(|(read, own)| read.is_none() || read == own);
        matches!(&read_back[..], [only] if is_same(&only.values)).then_some(())?;
        let answer = budget.within(CASE_WORK, || self.runner.answer(&case).map(|answer| answer.0));
        Some(
            answer
                .and_then(|expected| expected.ok_or_else(|| Error::limit("it is too large to search")))
                .map(|expected| Solved { case, expected }),
        )
    }

    /// As `solve`, for a case that has not been tried, and with skipped ones counted.
    fn solve_new(&mut self, case: Case) -> Option<Result<Solved, ()>> {
        if self.seen.len() > 2_000_000 || self.seen.insert(case.clone()) {
            return Some(self.solve(case)?.map_err(|error| {
                self.report.skipped += 1;
                self.report.skip_reason.get_or_insert(error);
            }));
        }
        None
    }

    /// A case like one with a rare answer, with one value drawn again or nudged.
    fn neighbour(&mut self) -> Option<Case> {
        let mut case = self.rng.choice(&self.rare)?.clone();
        let variable = *self.rng.choice(&self.sampler.variables)?;
        let narrowing = &self.sampler.narrowings[variable];
        let mut value = case[variable].as_mut().filter(|_| narrowing.fixed.is_none())?;
        while let Value::List(items) = value {
            let at = self.rng.choice(0..items.len())?;
            value = &mut items[at];
        }
        let Value::Int(number) = value else { return None };
        *number = number.checked_add(self.rng.i64(-3..=3) * if self.rng.bool() { 1 } else { self.rng.i64(1..=10) })?;
        narrowing.range.map_or(number.abs() <= 1000, |range| range.contains(*number)).then_some(case)
    }

    fn random_case(&mut self) -> Option<Solved> {
        let case = if self.rng.u8(..4) == 0 { self.neighbour() } else { None };
        let case = case.or_else(|| self.sampler.random(&mut self.rng, self.reach as u64));
        let (before, solved) = (self.sampler.budget.spent(), case.and_then(|case| self.solve_new(case)));
        let is_costly = self.sampler.budget.spent() - before > CASE_WORK / 20;
        self.reach = (self.reach * if is_costly { 0.8 } else { 1.01 }).clamp(3.0, 1e18);
        (self.report.drawn, self.report.kept) = (self.report.drawn + 1, self.report.kept + u64::from(solved.is_some()));
        solved?.ok()
    }

    fn generated(&mut self, seed: u64) -> Result<Vec<Solved>> {
        let Some(generator) = &self.generator else { return Ok(Vec::new()) };
        let run = generator.run(&[seed.to_string().into()], "", PATIENCE, 1 << 26)?;
        let blame = |error: Error| error.prefixed(format!("the generator, with the seed {seed}"));
        if !succeeded(&run) {
            return Err(blame(Error::input("it failed or hung").note(brief(run.errors.trim()))));
        }
        let mut solved = Vec::new();
        for read in read::read(&self.sampler.program, &run.output, &self.sampler.budget).map_err(blame)? {
            self.runner.admit(&read.values).map_err(blame)?;
            self.seen.remove(&read.values);
            solved.extend(self.solve_new(read.values).and_then(Result::ok));
        }
        Ok(solved)
    }

    /// Up to `most` new cases, or those that `time` suffices for.
    fn batch(&mut self, in_order: bool, most: usize, time: Duration) -> Vec<Solved> {
        let (start, mut batch) = (Instant::now(), Vec::new());
        // Where each case costs a run, a few more are solved than are tried, so that rare answers can go first.
        let drawn = if in_order || most > 1 { most } else { 6 };
        while batch.len() < drawn && start.elapsed() < time && !(in_order && self.odometer.exhausted) {
            let ordered = in_order.then(|| self.sampler.next_in_order(&mut self.odometer)).flatten();
            batch.extend(if in_order {
                ordered.and_then(|case| self.solve_new(case)?.ok())
            } else {
                self.random_case()
            });
        }
        if !in_order {
            let frequency =
                |solved: &Solved| self.report.answers.get(&brief(solved.expected.trim())).copied().unwrap_or(0);
            batch.sort_by_key(frequency);
            self.rare.extend(
                batch
                    .iter()
                    .filter(|solved| frequency(solved) * 4 < self.report.cases)
                    .take(1 + most / 8)
                    .map(|solved| solved.case.clone()),
            );
            self.rare.drain(..self.rare.len().saturating_sub(256));
            batch.drain(most.min(batch.len())..).for_each(|spare| _ = self.seen.remove(&spare.case));
        }
        batch
    }

    fn attempt(&mut self, cases: &[Solved], patience: Duration) -> Result<Option<Failure>> {
        let (input, expected) = (self.input(cases), cases.iter().map(|solved| &*solved.expected).collect::<String>());
        let run = self.candidate.run(&[], &input, patience, (1 << 22) + 16 * expected.len())?;
        let verdict = match run.ending {
            Ending::Hung | Ending::Flooded => Verdict::Timeout,
            _ if !succeeded(&run) => Verdict::Crash,
            _ if words(&run.output).eq(words(&expected)) => return Ok(None),
            _ => Verdict::Wrong,
        };
        Ok(Some(Failure { verdict, cases: cases.to_vec(), input, run }))
    }

    /// The failure with as few and as small cases as can be found. `None` if the solution was only slow over many.
    fn shrink(&mut self, mut failure: Failure) -> Result<Option<Failure>> {
        let (start, hung) = (Instant::now(), failure.run.ending == Ending::Hung);
        // While shrinking, a hang is taken to be one sooner; the result is confirmed with the full patience.
        let (patience, original) = (if hung { PATIENCE / 10 } else { PATIENCE }, failure.cases.clone());
        let culprit = failure.culprit();
        for cases in [&original[culprit..=culprit], &original[..=culprit]]
            .into_iter()
            .filter(|cases| cases.len() < original.len())
        {
            if let Some(smaller) = self.attempt(cases, patience)? {
                failure = smaller;
                break;
            }
        }
        let mut run = failure.cases.len().div_ceil(2);
        while failure.cases.len() > 1 && start.elapsed() < SHRINKING {
            let (cases, mut found) = (failure.cases.clone(), false);
            for at in (0..cases.len()).step_by(run).rev().filter(|_| run < cases.len() && start.elapsed() < SHRINKING) {
                if let Some(smaller) =
                    self.attempt(&[&cases[..at], &cases[cases.len().min(at + run)..]].concat(), patience)?
                {
                    (failure, found) = (smaller, true);
                    break;
                }
            }
            if !found && run == 1 {
                break;
            }
            run = if found { run.min(failure.cases.len().div_ceil(2)) } else { run.div_ceil(2) };
        }
        let mut tried = HashSet::new();
        'smaller: while start.elapsed() < SHRINKING {
            for at in 0..failure.cases.len().min(4) {
                for case in shrink::smaller(&failure.cases[at].case) {
                    let mut cases = failure.cases.clone();
                    let is_allowed = self.is_within_ranges(&case)
                        && (cases.len() == 1 || self.head(&case) == self.head(&cases[at].case));
                    if start.elapsed() < SHRINKING
                        && is_allowed
                        && tried.insert((at, case.clone()))
                        && let Some(Ok(solved)) = self.solve(case)
                    {
                        cases[at] = solved;
                        if let Some(smaller) = self.attempt(&cases, patience)? {
                            failure = smaller;
                            continue 'smaller;
                        }
                    }
                }
            }
            break;
        }
        if !hung || original.len() == 1 && failure.cases[0].case == original[0].case {
            return Ok(Some(failure));
        }
        let confirmed = self.attempt(&failure.cases, PATIENCE)?;
        if confirmed.is_none() && original.len() == 1 { self.attempt(&original, PATIENCE) } else { Ok(confirmed) }
    }

    fn is_within_ranges(&self, case: &Case) -> bool {
        fn within(value: &Value, range: crate::interval::Interval) -> bool {
            value.number().is_none_or(|number| range.contains(number))
                && value.items().iter().all(|item| within(item, range))
        }
        let fits = |value: &Value, narrowing: &Narrowing| {
            narrowing.fixed.as_ref().is_none_or(|fixed| fixed == value)
                && narrowing.range.is_none_or(|range| within(value, range))
                && narrowing.len.is_none_or(|len| len.contains(value.len() as i64))
        };
        case.iter()
            .zip(&self.sampler.narrowings)
            .all(|(value, narrowing)| value.as_ref().is_none_or(|value| fits(value, narrowing)))
    }

    /// What the cases of one run must agree on.
    fn head(&self, case: &Case) -> String {
        let layout = &self.sampler.program.rules.layout;
        let fields =
            layout.head.iter().flat_map(|line| if let Line::Fields(fields) = line { &fields[..] } else { &[] });
        let lens = fields.filter_map(|field| {
            if let crate::rules::Field::Len(variable) = field { case[*variable].as_ref().map(Value::len) } else { None }
        });
        format!(
            "{:?} {:?}",
            layout.head.iter().flat_map(Line::variables).map(|variable| &case[variable]).collect::<Vec<_>>(),
            lens.collect::<Vec<_>>()
        )
    }

    pub fn check(&mut self, time: Duration, seed: u64) -> Result<Report> {
        let layout = &self.sampler.program.rules.layout;
        let (packs, start) = (layout.cases != Cases::One, Instant::now());
        let (mut most, mut ceiling, mut spent) = (1, if packs { 2000 } else { 1 }, [Duration::ZERO; 2]);
        self.report.exhaustive_below = Some(0);
        for round in 0u64.. {
            let (began, in_order) = (Instant::now(), self.generator.is_none() && (round < 3 || spent[0] <= spent[1]));
            let left = time.saturating_sub(start.elapsed());
            if left.is_zero() && (self.report.cases > 0 || start.elapsed() > time + PATIENCE / 2)
                || self.odometer.exhausted
            {
                break;
            }
            let batch = if self.generator.is_some() {
                self.generated(seed.wrapping_add(round))?
            } else {
                self.batch(in_order, most, (time / 20).min(Duration::from_millis(200)))
            };
            let mut runs: Vec<Vec<Solved>> = Vec::new();
            for solved in batch {
                match runs.iter().position(|run| packs && self.head(&run[0].case) == self.head(&solved.case)) {
                    Some(at) => runs[at].push(solved),
                    None => runs.push(vec![solved]),
                }
            }
            let mut complete = true;
            for cases in &runs {
                complete &= start.elapsed() < time || self.report.cases == 0;
                let (ran, failure) = (Instant::now(), if complete { self.attempt(cases, PATIENCE)? } else { break });
                let compared = failure.as_ref().map_or(cases.len(), |failure| failure.culprit() + 1);
                if ran.elapsed() > PATIENCE / 10 {
                    ceiling = cases.len().div_ceil(2);
                }
                (self.report.runs, self.report.cases) = (self.report.runs + 1, self.report.cases + compared as u64);
                for solved in &cases[..compared] {
                    let answer = brief(solved.expected.trim());
                    if self.report.answers.len() < 10_000 || self.report.answers.contains_key(&answer) {
                        *self.report.answers.entry(answer).or_default() += 1;
                    }
                }
                if let Some(failure) = failure {
                    self.report.failure = self.shrink(failure)?;
                    if self.report.failure.is_some() {
                        return Ok(std::mem::take(&mut self.report));
                    }
                    (complete, self.report.cases) = (false, self.report.cases - compared as u64);
                }
            }
            if in_order && complete {
                self.report.exhaustive_below = (!self.odometer.exhausted).then_some(self.odometer.size);
            }
            most = (most * if runs.len() > 4 { 1 } else { 4 }).min(ceiling);
            spent[usize::from(!in_order)] += began.elapsed();
        }
        Ok(std::mem::take(&mut self.report))
    }

    /// The solver of a case, and the first position that its `output` asks about.
    pub fn witness(&mut self, case: &Case) -> Option<(super::run::Shared, crate::machine::Position)> {
        let (_, answerer) = self.runner.answer(case).ok()?;
        let first = locked(&answerer).first.clone()?;
        Some((answerer, first))
    }
}
