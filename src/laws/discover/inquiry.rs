//! The search for a law about one subject: its learners, and the tests that stand between a guess and the user.

use super::boxes::Boxes;
use super::candidate::Candidate;
use super::digits;
use super::learn::{Layout, Learner, Reach};
use super::text::Body;
use super::vocabulary::Breadth;
use super::{Effort, Found, Quest, Tested};
use crate::error::Result;
use crate::interval::Interval;
use crate::laws::examples::{Example, Examples, Subject};
use crate::laws::prove::Verdict;
use crate::limits::Budget;
use crate::machine::sample::{Case, Narrowing};
use crate::solve::{Event, Trace};
use std::collections::HashSet;

/// Examples, and the steps that they may take: those to learn from at first; fresh ones before a proof is tried; and
/// fresh ones before a law without a proof is shown.
const FIRST_EXAMPLES: (usize, u64) = (1500, 12_000_000);
const FRESH_EXAMPLES: (usize, u64) = (1500, 30_000_000);
const LAST_EXAMPLES: (usize, u64) = (6000, 150_000_000);
const GIVEN_WORK: u64 = 20_000_000;
/// With fewer fresh examples than this, a law has not been tested.
const LEAST_FRESH: usize = 50;
/// How often a learner may try again after fresh examples have refuted its law.
const RETRIES: usize = 4;
/// A constant up to this may be a letter's code.
const LARGEST_CODE: u64 = 127;

/// Makes a quick try at a proof.
pub type Prove<'p> = &'p mut dyn FnMut(&Candidate) -> Result<Verdict>;

/// What has become of a guess.
enum Fate {
    Kept(Box<Found>),
    /// It is wrong at the examples in these places.
    Wrong(Vec<usize>),
    Refused,
}

/// Tests guesses about one subject.
struct Examiner {
    examples: Examples,
    /// The cases that the law is wanted for.
    given: Vec<Case>,
    /// The texts of those that have been through it.
    seen: HashSet<String>,
    budget: Budget,
}

impl Examiner {
    fn new(subject: &Subject, quest: &Quest, budget: &Budget) -> Result<Self> {
        let mut examples = Examples::new(subject, budget);
        examples.grow(FIRST_EXAMPLES.0, FIRST_EXAMPLES.1)?;
        let given = quest.cases_of(subject, budget)?;
        examples.add_given(&given, GIVEN_WORK)?;
        Ok(Self { examples, given, seen: HashSet::new(), budget: budget.clone() })
    }

    /// The mistakes at new examples, and at those from `start` on.
    fn test(&mut self, candidate: &Candidate, start: usize, (count, work): (usize, u64)) -> Result<Vec<usize>> {
        self.examples.grow(count, work)?;
        candidate.mistakes(&self.examples, start..self.examples.all.len(), &self.budget)
    }

    /// `known` is how many of the examples it has been held against.
    fn examine(&mut self, body: &Body, known: usize, prove: Prove) -> Result<Fate> {
        let Some(candidate) = Candidate::new(&self.examples.subject, body) else { return Ok(Fate::Refused) };
        if !self.seen.insert(candidate.text.clone()) {
            return Ok(Fate::Refused);
        }
        let wrong = self.test(&candidate, known, FRESH_EXAMPLES)?;
        if !wrong.is_empty() {
            return Ok(Fate::Wrong(wrong));
        }
        if !candidate.holds_at_edges(&self.budget)? {
            return Ok(Fate::Refused);
        }
        let verdict = prove(&candidate)?;
        if let Verdict::Refuted(_) = verdict {
            return Ok(Fate::Refused);
        }
        if !verdict.is_unknown() {
            return Ok(Fate::Kept(Found { candidate, verdict, tested: Tested::default() }.into()));
        }
        let start = self.examples.all.len();
        if let Some(case) = candidate.refutation(&self.given, &self.budget)? {
            self.examples.add_given(&[case], GIVEN_WORK)?;
            let wrong = candidate.mistakes(&self.examples, start..self.examples.all.len(), &self.budget)?;
            return Ok(if wrong.is_empty() { Fate::Refused } else { Fate::Wrong(wrong) });
        }
        let wrong = self.test(&candidate, start, LAST_EXAMPLES)?;
        if !wrong.is_empty() {
            return Ok(Fate::Wrong(wrong));
        }
        let is_tested = self.examples.all.len() - known >= LEAST_FRESH || self.examples.is_exhaustive();
        Ok(match candidate.steps_beyond(&mut self.examples, &self.given, &self.budget)? {
            Some(steps) if is_tested => {
                let tested = Tested { positions: self.examples.all.len(), extent: self.examples.extent, steps };
                Fate::Kept(Found { candidate, verdict, tested }.into())
            }
            _ => Fate::Refused,
        })
    }
}

/// The subjects that a law learnt within ranges may turn out to hold for, the widest first.
fn wider_subjects(subject: &Subject) -> Vec<Subject> {
    if subject.narrowings.iter().all(|narrowing| narrowing.range.is_none() && narrowing.len.is_none()) {
        return Vec::new();
    }
    let widened = |widen: fn(Interval) -> Option<Interval>| {
        let wider = |own: &Narrowing| Narrowing {
            fixed: own.fixed.clone(),
            range: own.range.and_then(widen),
            len: own.len.and_then(widen),
        };
        Subject { narrowings: subject.narrowings.iter().map(wider).collect(), ..subject.clone() }
    };
    vec![widened(|_| None), widened(|range| Some(Interval::WORD.at_least(range.low)))]
}

pub struct Inquiry {
    examiner: Examiner,
    learner: Learner,
    pub boxes: Option<Boxes>,
    trace: Trace,
}

impl Inquiry {
    pub fn new(subject: &Subject, quest: &Quest, trace: &Trace, budget: &Budget) -> Result<Self> {
        let examiner = Examiner::new(subject, quest, budget)?;
        let learner = Learner::new(&examiner.examples, &quest.hints, trace, budget)?;
        Ok(Self { examiner, learner, boxes: Boxes::new(subject, budget), trace: trace.clone() })
    }

    pub fn examples(&self) -> usize {
        self.examiner.examples.all.len()
    }

    /// No step of the rules can test a law at the start, so the examples must go beyond every constant of the rules.
    fn is_blind(&mut self) -> Result<bool> {
        let examples = &self.examiner.examples;
        let largest = examples.all.iter().map(Example::size).max().unwrap_or(0);
        Ok(examples.subject.is_at_start() && self.learner.largest_constant(examples)? > LARGEST_CODE.max(largest / 2))
    }

    fn consider(&mut self, body: &Body, quest: &Quest, prove: Prove) -> Result<Fate> {
        for subject in wider_subjects(&self.examiner.examples.subject) {
            let mut examiner = Examiner::new(&subject, quest, &self.examiner.budget)?;
            if let kept @ Fate::Kept(_) = examiner.examine(body, 0, prove)? {
                return Ok(kept);
            }
        }
        self.examiner.examine(body, self.examples(), prove)
    }

    /// Runs the general learner until it has a law, or has used up `effort`.
    pub fn learn(
        &mut self,
        effort: Effort,
        breadth: Breadth,
        quest: &Quest,
        prove: Prove,
        best: &mut Option<Found>,
    ) -> Result<()> {
        if self.examples() == 0 || self.is_blind()? {
            return Ok(());
        }
        let subject = &self.examiner.examples.subject;
        self.trace.tell(&Event::Learning { law: super::text::heading(subject), terms: effort.terms() });
        let mut layouts = vec![(Layout::whole(), effort.terms())];
        if breadth == Breadth::All && effort > Effort::Little {
            let alternatives = Layout::alternatives(&self.examiner.examples);
            layouts.extend(alternatives.into_iter().map(|layout| (layout, effort.terms() / 4)));
        }
        for (layout, terms) in layouts {
            for _ in 0..RETRIES {
                let Some(body) = self.learner.learn(
                    &mut self.examiner.examples,
                    &layout,
                    Reach { terms, breadth, cost: effort.cost() },
                )?
                else {
                    break;
                };
                match self.consider(&body, quest, prove)? {
                    Fate::Kept(found) => {
                        super::keep_better(best, *found);
                        return Ok(());
                    }
                    Fate::Wrong(wrong) => self.learner.note_mistakes(wrong, &self.examiner.examples),
                    Fate::Refused => break,
                }
            }
        }
        Ok(())
    }

    /// Looks for an automaton in the last table. It is no law to read, so it is kept only with a proof.
    pub fn read_digits(&self, prove: Prove, best: &mut Option<Found>) -> Result<()> {
        let Some((cases, values)) = self.boxes.as_ref().map(Boxes::table) else { return Ok(()) };
        let subject = &self.examiner.examples.subject;
        for moore in digits::guesses(subject, cases, values) {
            let Some(candidate) = Candidate::new(subject, &digits::body(&moore, subject)) else { continue };
            let candidate = Candidate { automaton: Some(moore), ..candidate };
            self.trace.tell(&Event::Candidate { law: candidate.text.clone(), positions: values.len() });
            if let verdict @ Verdict::Proved(..) = prove(&candidate)? {
                *best = Some(Found { candidate, verdict, tested: Tested::default() });
                break;
            }
        }
        Ok(())
    }

    /// Runs the learner for boxes on the tables that `effort` allows, until it has a law.
    pub fn cover_boxes(&mut self, effort: Effort, prove: Prove, best: &mut Option<Found>) -> Result<()> {
        let Some(boxes) = &mut self.boxes else { return Ok(()) };
        let budget = self.examiner.budget.clone();
        let (tables, mut work) = effort.tables();
        while boxes.can_advance(tables) {
            let start = budget.spent();
            let Some(body) = budget.within(work, || boxes.advance(&self.trace))? else { break };
            work = work.saturating_sub(budget.spent() - start);
            if let Some(body) = body
                && let Fate::Kept(found) = self.examiner.examine(&body, 0, prove)?
            {
                super::keep_better(best, *found);
                break;
            }
        }
        Ok(())
    }
}
