//! The cases that a solution is tested on, each with its answer by search: all in order of size, or random ones.

use super::run::Runner;
use super::{read, write};
use crate::error::{Cause, Error, Result};
use crate::limits::{Budget, Claim};
use crate::machine::sample::{self, Case, Narrowing, Odometer, Sampler};
use crate::machine::{Player, Program, Value};
use crate::solve::{Settings, Solvers};
use std::collections::HashSet;
use std::sync::Arc;

/// The steps of search that one input gets before it is skipped.
const CASE_WORK: u64 = 12_000_000;
/// How many cases with rare answers are kept, to draw others near.
const RARE_KEPT: usize = 256;

#[derive(Clone)]
pub struct Solved {
    pub case: Case,
    pub expected: String,
}

/// What has become of a case.
pub enum Tried {
    Solved(Solved),
    /// It breaks a type or a guarantee, or would not be read back as it is.
    Invalid,
    /// Search gives no answer.
    Unsolved(Error),
}

/// What has been drawn so far.
#[derive(Default)]
pub struct Yield {
    pub skipped: u64,
    /// Why the first skipped input was.
    pub skip_reason: Option<Error>,
    /// Random inputs that were drawn, and those among them that were valid and new.
    pub drawn: u64,
    pub kept: u64,
}

pub struct Inputs {
    pub runner: Runner,
    pub odometer: Odometer,
    pub counts: Yield,
    sampler: Sampler,
    rng: fastrand::Rng,
    /// The cases so far, while they take only a small part of the memory. Beyond that a case may come twice.
    seen: HashSet<Case>,
    seen_bytes: usize,
    claim: Claim,
    rare: Vec<Case>,
    /// How far from the simplest random values go. It follows what search can afford.
    reach: f64,
}

impl Inputs {
    pub fn new(program: &Arc<Program>, settings: &Settings, narrowings: Vec<Narrowing>, seed: u64) -> Self {
        Self {
            runner: Runner::new(Solvers::new(program, settings)),
            odometer: Odometer::default(),
            counts: Yield::default(),
            sampler: Sampler { narrowings, ..Sampler::of_input(program, &settings.budget) },
            rng: fastrand::Rng::with_seed(seed),
            seen: HashSet::new(),
            seen_bytes: 0,
            claim: settings.budget.claim(),
            rare: Vec::new(),
            reach: 6.0,
        }
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.sampler.program
    }

    pub fn budget(&self) -> &Budget {
        &self.sampler.budget
    }

    /// An error unless the case is within the types, keeps the guarantees, and can be written as an input.
    fn require_valid(&mut self, case: &Case) -> Result<()> {
        let (machine, state) = self.runner.admit(case)?;
        if let Ok(position) = machine.instance.position(state, Player::First) {
            position.parts().try_for_each(|part| machine.require_exists(part))?;
        }
        // An input must read back as it was meant, which one that starts with the closing words does not.
        let program = &self.sampler.program;
        let read_back = read::read(program, &write::write(&program.rules, &[case]), &self.sampler.budget)?;
        let is_same = |read: &Case| read.iter().zip(case).all(|(read, own)| read.is_none() || read == own);
        match &read_back[..] {
            [only] if is_same(&only.values) => Ok(()),
            _ => Err(Error::input("it is read as another input")),
        }
    }

    /// The only error is that time has run out.
    pub fn solve(&mut self, case: Case) -> Result<Tried> {
        let budget = self.sampler.budget.clone();
        budget.spend(0)?;
        match budget.within(CASE_WORK, || self.require_valid(&case)) {
            Ok(Some(())) => {}
            Err(error) if error.cause() == Cause::Stopped => return Err(error),
            _ => return Ok(Tried::Invalid),
        }
        match budget.within(CASE_WORK, || self.runner.answer(&case)) {
            Ok(Some(expected)) => Ok(Tried::Solved(Solved { case, expected })),
            Ok(None) => Ok(Tried::Unsolved(Error::limit("it is too large to search"))),
            Err(error) if error.cause() == Cause::Stopped => Err(error),
            Err(error) => Ok(Tried::Unsolved(error)),
        }
    }

    /// As [`Self::solve`], with a case that search cannot answer counted as skipped.
    pub fn solve_or_skip(&mut self, case: Case) -> Result<Option<Solved>> {
        match self.solve(case)? {
            Tried::Solved(solved) => return Ok(Some(solved)),
            Tried::Invalid => {}
            Tried::Unsolved(error) => {
                self.counts.skipped += 1;
                self.counts.skip_reason.get_or_insert(error);
            }
        }
        Ok(None)
    }

    fn solve_new(&mut self, case: Option<Case>) -> Result<Option<Solved>> {
        self.sampler.budget.spend(0)?;
        let Some(case) = case.filter(|case| !self.seen.contains(case)) else { return Ok(None) };
        let bytes =
            self.seen_bytes + 96 + case.iter().map(|value| value.as_ref().map_or(32, Value::bytes)).sum::<usize>();
        if bytes < self.sampler.budget.memory_limit() / 16 && self.claim.set(bytes).is_ok() {
            self.seen_bytes = bytes;
            self.seen.insert(case.clone());
        }
        self.solve_or_skip(case)
    }

    /// Lets a case that was drawn but not used come again.
    pub fn forget(&mut self, case: &Case) {
        self.seen.remove(case);
    }

    /// The case of this turn of the odometer, if it gives a new and valid one.
    pub fn next_in_order(&mut self) -> Result<Option<Solved>> {
        let case = self.sampler.next_in_order(&mut self.odometer);
        self.solve_new(case)
    }

    /// A case like one with a rare answer, with one number nudged.
    fn neighbour(&mut self) -> Option<Case> {
        let mut case = self.rng.choice(&self.rare)?.clone();
        let variable = *self.rng.choice(&self.sampler.variables)?;
        let narrowing = &self.sampler.narrowings[variable];
        if narrowing.fixed.is_some() {
            return None;
        }
        let mut value = case[variable].as_mut()?;
        while let Value::List(items) = value {
            let at = self.rng.choice(0..items.len())?;
            value = &mut items[at];
        }
        let Value::Int(number) = value else { return None };
        let step = self.rng.i64(-3..=3);
        let stretch = if self.rng.bool() { 1 } else { self.rng.i64(1..=10) };
        *number = number.checked_add(step * stretch)?;
        narrowing.range.map_or(number.unsigned_abs() <= 1000, |range| range.contains(*number)).then_some(case)
    }

    /// A random case, if this draw gives a new and valid one.
    pub fn random(&mut self) -> Result<Option<Solved>> {
        let near = if self.rng.u8(..4) == 0 { self.neighbour() } else { None };
        let case = near.or_else(|| self.sampler.random(&mut self.rng, self.reach as u64));
        let spent = self.sampler.budget.spent();
        let skipped = self.counts.skipped;
        let solved = self.solve_new(case)?;
        let is_costly = self.sampler.budget.spent() - spent > CASE_WORK / 20;
        self.reach = (self.reach * if is_costly { 0.8 } else { 1.01 }).clamp(3.0, 1e18);
        self.counts.drawn += 1;
        self.counts.kept += u64::from(solved.is_some() || self.counts.skipped > skipped);
        Ok(solved)
    }

    /// Has more cases drawn near these.
    pub fn favour(&mut self, rare: impl Iterator<Item = Case>) {
        self.rare.extend(rare);
        self.rare.drain(..self.rare.len().saturating_sub(RARE_KEPT));
    }

    /// Whether it keeps to the values and the ranges that the user gave.
    pub fn is_within_ranges(&self, case: &Case) -> bool {
        sample::is_within(case, &self.sampler.narrowings)
    }
}
