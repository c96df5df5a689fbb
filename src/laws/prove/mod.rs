//! Proves laws for all sizes, with Z3. Nothing is called proved until the proof has passed its [`audit`], nor refuted
//! until the real rules have confirmed it.

mod audit;
mod obligations;
mod smt;
mod witness;
mod z3;

pub use smt::Remainders;
pub use z3::{Answer, Z3};

use super::proofs::{self, Proof};
use super::step::{MoveSet, StepTester, solver_at};
use super::test::{Refutation, Tester, usable};
use crate::error::Result;
use crate::limits::Budget;
use crate::machine::sample::Case;
use crate::machine::{Part, Program};
use crate::rules::LawKind;
use crate::solve::oracle::Progress;
use crate::solve::{Goal, Settings};
use crate::symbolic::{Symbolic, Term, Terms};
use obligations::{Assumptions, Encoding, Obstacle, Shown};
use std::sync::Arc;

/// The most positions outside the laws that are solved by search for one proof.
const MAX_FACTS: usize = 200;

#[derive(Clone)]
pub enum Verdict {
    Proved(Proof, Scope),
    Refuted(Refutation),
    Unknown(String),
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Whether small positions are searched for a counterexample first.
    pub by_search: bool,
    /// Whether laws may be learnt for the positions that moves lead to, and proved along with the others.
    pub with_lemmas: bool,
}

/// The numbers that a proof speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub enum Scope {
    /// All integers.
    #[serde(rename = "all sizes")]
    AllSizes,
    /// Those of 64 bits, since the proof needed bit-vectors.
    #[serde(rename = "all 64-bit values")]
    Words,
}

impl Scope {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Scope::AllSizes => "all sizes",
            Scope::Words => "all 64-bit values",
        }
    }
}

/// Asks loosely first, which is quick, and exactly if that gives a model that does not hold.
fn check_exactly(z3: &mut Z3, terms: &Terms, condition: Term, shown: &[Term]) -> Result<Answer> {
    let time = z3.question_time();
    if terms.below(&[condition], |_| false).into_iter().any(|term| smt::is_remainder_by_variable(terms, term))
        && let Answer::Unsat = z3.check(terms, &[condition], &[], Remainders::Loose, time)?
    {
        return Ok(Answer::Unsat);
    }
    z3.check(terms, &[condition], shown, Remainders::Exact, time)
}

struct Prover<'p> {
    program: &'p Arc<Program>,
    budget: &'p Budget,
    z3: &'p mut Z3,
    encoding: Encoding,
    assumptions: Assumptions,
}

impl Prover<'_> {
    /// Where a move leaves the laws, it tries a step of the rules, and then search.
    fn agrees(&mut self, law: usize) -> Shown {
        let rules = &self.program.rules;
        loop {
            let (case, turn) = match self.encoding.agrees(self.z3, law, &self.assumptions) {
                Err(Obstacle::Uncovered(..)) if !self.assumptions.step => {
                    self.assumptions.step = true;
                    continue;
                }
                Err(Obstacle::Uncovered(case, turn)) => (case, turn),
                other => return other,
            };
            let kind = if rules.scored { LawKind::Score } else { rules.laws[law].kind };
            let (mut solver, part) = solver_at(self.program, &case, turn, &Settings::lawless(self.budget))
                .map_err(|_| Obstacle::Unknown("a move leaves the laws".into()))?;
            let is_open =
                self.assumptions.facts.len() >= MAX_FACTS || self.encoding.free.len() > self.encoding.state_words();
            let value = if is_open {
                None
            } else {
                usable(self.budget.within(20_000_000, || solver.value(Part::of(&part), Goal::of_law(kind))))?.flatten()
            };
            let beyond = || {
                Obstacle::Unknown(format!(
                    "a move leads to {}, which no law covers",
                    solver.instance.describe_with_params(&part)
                ))
            };
            let state =
                solver.instance.values(&part).iter().map(|value| self.encoding.symbolic.of_value(value)).collect();
            self.assumptions.facts.push((kind, state, turn as usize, value.ok_or_else(beyond)?));
        }
    }

    /// Why the induction is sound, for all the assumed laws together.
    fn progress(&mut self) -> Shown<Progress> {
        if self.encoding.always_ends(self.z3)? {
            return Ok(Progress::Certain);
        }
        let rules = &self.program.rules;
        let words = self.encoding.state_words();
        let is_plain = !rules.scored
            && !rules.splits
            && !self.assumptions.step
            && self.assumptions.laws.iter().all(|&law| rules.laws[law].kind == LawKind::Outcome);
        let mut failure =
            Obstacle::Unknown("no rank was found that shows play to end, or the winner to make progress".into());
        for code in (0..3usize.pow(words.min(4) as u32)).rev().filter(|_| is_plain && words <= 4) {
            let weights: Vec<i64> = (0..words).map(|at| (code / 3usize.pow(at as u32) % 3) as i64 - 1).collect();
            match self
                .assumptions
                .laws
                .iter()
                .try_for_each(|&law| self.encoding.makes_progress(self.z3, law, &self.assumptions, &weights))
            {
                Ok(()) => return Ok(Progress::Rank(weights)),
                Err(error @ Obstacle::Error(_)) => return Err(error),
                Err(Obstacle::OutOfTime) => failure = Obstacle::OutOfTime,
                Err(_) => {}
            }
        }
        Err(failure)
    }
}

/// A verdict for each of `laws`, whose proofs may use one another but no other. With `by_search`, small positions are
/// searched for a counterexample first.
pub fn prove(
    program: &Arc<Program>,
    laws: &[usize],
    fixed: &Case,
    options: Options,
    z3: &mut Z3,
    budget: &Budget,
) -> Result<Vec<Verdict>> {
    if laws.iter().any(|&law| program.rules.laws[law].at_start) {
        return Ok(laws.iter().map(|_| Verdict::Unknown("TODO".into())).collect());
    }
    let mut tester = Tester::new(program, budget);
    let rules = &program.rules;
    if options.by_search {
        tester.fixed = fixed.clone();
        tester.test_small()?;
    }
    let mut verdicts: Vec<Option<Verdict>> =
        tester.refutations.into_iter().map(|refutation| refutation.map(Verdict::Refuted)).collect();
    let steps = StepTester::new(program, laws, MoveSet::All, budget);
    let verdict = |law: usize, obstacle: &Obstacle| {
        let line = rules.source.line(rules.laws[law].span);
        Ok(match obstacle {
            Obstacle::Error(error) => return Err(error.clone()),
            Obstacle::InLine(why) => Verdict::Unknown(why.clone()),
            Obstacle::OutOfTime => Verdict::Unknown(format!("for the law on line {line}, Z3 ran out of time")),
            Obstacle::Unknown(why) => Verdict::Unknown(format!("for the law on line {line}, {why}")),
            Obstacle::Uncovered(..) => Verdict::Unknown("a move leaves the laws".into()),
            Obstacle::At(case, turn, what) => match steps.contradiction(law, case, *turn)? {
                Some(found) if found.others.is_empty() => Verdict::Refuted(found.refutation),
                _ => Verdict::Unknown(format!("Z3 finds a position where {what}, but the rules could not confirm it")),
            },
        })
    };
    let open =
        |verdicts: &[Option<Verdict>]| laws.iter().copied().filter(|&law| verdicts[law].is_none()).collect::<Vec<_>>();
    z3.relied_on = Default::default();
    let mut shared = || {
        let mut prover = Prover {
            encoding: Encoding::new(Symbolic::new(rules, budget)?, fixed)?,
            program,
            budget,
            z3,
            assumptions: Assumptions::default(),
        };
        // A law that fails may have propped up others, so all are done again without it.
        while prover.assumptions.laws != open(&verdicts) {
            prover.assumptions.laws = open(&verdicts);
            for law in open(&verdicts) {
                verdicts[law] = prover.agrees(law).err().map(|obstacle| verdict(law, &obstacle)).transpose()?;
                if verdicts[law].is_some() {
                    break;
                }
            }
        }
        if prover.assumptions.laws.is_empty() {
            return Ok(Progress::Unknown);
        }
        prover.encoding.rules_are_defined(prover.z3)?;
        let progress = prover.progress()?;
        if prover.z3.relied_on.vectors {
            prover.encoding.stays_within_words(prover.z3)?;
        }
        audit::audit(program, &mut prover.encoding, &prover.assumptions.laws, fixed, prover.z3, budget)?;
        Ok(progress)
    };
    let shared: Shown<Progress> = shared();
    let scope = if z3.relied_on.vectors { Scope::Words } else { Scope::AllSizes };
    let settle = |&law: &usize| match (&verdicts[law], &shared) {
        (Some(own), _) => Ok(own.clone()),
        (None, Ok(progress)) => {
            Ok(Verdict::Proved(Proof { law, progress: progress.clone(), fixed: proofs::fixed(fixed) }, scope))
        }
        (None, Err(obstacle)) => verdict(law, obstacle),
    };
    laws.iter().map(settle).collect()
}
