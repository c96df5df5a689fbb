//! Finds a law: learns one from solved positions, tests it on fresh and larger ones, and tries to prove it.

mod boxes;
mod candidate;
mod inquiry;
mod learn;
mod quest;
mod text;
mod vocabulary;

pub use quest::{Quest, Wanted};
pub use vocabulary::roots::check_hints;

use super::examples::Extent;
use super::prove::{Verdict, Z3};
use crate::error::Result;
use crate::limits::Budget;
use crate::machine::Program;
use crate::solve::Trace;
use candidate::Candidate;
use inquiry::Inquiry;
use std::sync::Arc;
use std::time::Duration;

/// The time for a first try at a proof, which spares a law that it proves the longer tests.
const QUICK_PROOF: Duration = Duration::from_millis(2500);

/// How hard the learners try. Every subject gets a little before any gets more.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Effort {
    Little,
    Some,
    Much,
}

impl Effort {
    fn terms(self) -> u64 {
        match self {
            Effort::Little => 30_000,
            Effort::Some => 300_000,
            Effort::Much => 2_000_000,
        }
    }

    fn tables(self) -> usize {
        match self {
            Effort::Little => 3,
            Effort::Some => 4,
            Effort::Much => 6,
        }
    }

    fn lesser(self) -> Option<Self> {
        match self {
            Effort::Little => None,
            Effort::Some => Some(Effort::Little),
            Effort::Much => Some(Effort::Some),
        }
    }
}

/// How far a law has been tested.
#[derive(Clone, Copy, Default)]
pub struct Tested {
    /// Against search, and how large those were.
    pub positions: usize,
    pub extent: Extent,
    /// The larger positions at which it agrees with one step of the rules.
    pub steps: usize,
}

#[derive(Clone)]
pub struct Found {
    /// The declaration, ready to append to the rules.
    pub law: String,
    /// The rules with it appended.
    pub program: Arc<Program>,
    /// Never `Refuted`.
    pub verdict: Verdict,
    pub tested: Tested,
}

impl Found {
    fn is_proved(&self) -> bool {
        matches!(self.verdict, Verdict::Proved(..))
    }
}

/// A proved law is better than any other, and else the shorter is.
fn keep_better(best: &mut Option<Found>, found: Found) {
    if best.as_ref().is_none_or(|best| found.is_proved() || found.law.len() < best.law.len()) {
        *best = Some(found);
    }
}

pub struct Discoverer<'d> {
    quest: &'d Quest,
    z3: Option<&'d mut Z3>,
    budget: Budget,
    pub trace: Trace,
    /// By subject, once it has been begun.
    inquiries: Vec<Option<Inquiry>>,
    /// The best so far, which outlives running out of time.
    pub found: Option<Found>,
}

fn prove(
    z3: &mut Option<&mut Z3>,
    quest: &Quest,
    candidate: &Candidate,
    is_quick: bool,
    budget: &Budget,
) -> Result<Verdict> {
    let Some(z3) = z3 else { return Ok(Verdict::Unknown("Z3 is not installed".into())) };
    let Candidate { program, subject, .. } = candidate;
    // Where a law for all positions has been looked for in vain, it is no use to look for one as a lemma.
    let has_tried_lemmas = subject.is_at_start() && quest.subjects.iter().any(|other| !other.is_at_start());
    let options =
        super::prove::Options { by_search: false, with_lemmas: !is_quick && !quest.is_hurried && !has_tried_lemmas };
    let time = if is_quick || quest.is_hurried { QUICK_PROOF } else { Duration::MAX };
    if !is_quick && quest.is_hurried {
        return Ok(Verdict::Unknown("`zug prove` tries harder".into()));
    }
    let prove = |z3: &mut Z3| super::prove::prove(program, &[candidate.law()], &subject.fixed(), options, z3, budget);
    Ok(z3.within(time, prove)?.remove(0))
}

impl<'d> Discoverer<'d> {
    pub fn new(quest: &'d Quest, z3: Option<&'d mut Z3>, budget: &Budget) -> Self {
        let inquiries = quest.subjects.iter().map(|_| None).collect();
        Self { quest, z3, budget: budget.clone(), trace: Trace::default(), inquiries, found: None }
    }

    /// The most positions that any subject has been solved at.
    pub fn examples(&self) -> usize {
        self.inquiries.iter().flatten().map(Inquiry::examples).max().unwrap_or(0)
    }

    /// Whether larger tables were wanted, but did not fit in memory.
    pub fn lacked_memory(&self) -> bool {
        self.inquiries.iter().flatten().flat_map(|inquiry| &inquiry.boxes).any(|boxes| boxes.lacked_memory)
    }

    pub fn discover(&mut self) -> Result<()> {
        let quest = self.quest;
        for &(subject, effort) in &quest.schedule {
            let inquiry = match &mut self.inquiries[subject] {
                Some(inquiry) => inquiry,
                empty => empty.insert(Inquiry::new(&quest.subjects[subject], quest, &self.trace, &self.budget)?),
            };
            // Of a few numbers, the other learner may well find a law that can be proved.
            let seeks_proof = self.z3.is_some() && !quest.is_hurried && inquiry.boxes.is_some();
            let is_settled =
                |found: &Option<Found>| found.as_ref().is_some_and(|found| found.is_proved() || !seeks_proof);
            let mut prove =
                |candidate: &Candidate, is_quick| prove(&mut self.z3, quest, candidate, is_quick, &self.budget);
            inquiry.cover_boxes(effort, &mut prove, &mut self.found)?;
            if !is_settled(&self.found) {
                inquiry.learn(effort, quest, &mut prove, &mut self.found)?;
            }
            if self.found.is_some() {
                break;
            }
        }
        Ok(())
    }
}
