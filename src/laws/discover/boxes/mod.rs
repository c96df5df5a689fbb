//! Learns a law for a game of a few numbers from whole tables: each is covered by conjunctions of comparisons, and the
//! result held against the next. This finds laws with many cases, and periods, that are beyond the general learner.

mod atoms;
mod cover;
mod data;
mod formula;

use super::candidate::Candidate;
use super::text::Body;
use crate::error::{Cause, ErrorKind, Result};
use crate::laws::examples::{Positions, Subject};
use crate::limits::Budget;
use crate::machine::Player;
use crate::machine::sample::Case;
use crate::rules::LawKind;
use crate::solve::{Event, Trace};
use atoms::Vocabulary;
use data::{Data, Lattice, Origin, Source, directions};

/// The positions of each table. A law that is learnt from one must hold on the next.
const TABLES: [usize; 6] = [500, 2500, 10_000, 32_000, 90_000, 250_000];
/// The steps of search that one table may take.
const TABLE_WORK: u64 = 1_500_000_000;

/// Is given a law that has held on a larger table, and says whether it has been kept.
pub type Consider<'c> = &'c mut dyn FnMut(&Body) -> Result<bool>;

pub struct Boxes {
    subject: Subject,
    source: Source,
    /// The last table, and how many there have been.
    data: Data,
    pub tables: usize,
    /// Whether larger tables were wanted, but did not fit in memory.
    pub lacked_memory: bool,
}

impl Boxes {
    /// `None` unless the subject is all the positions of a game whose variables are numbers.
    pub fn new(subject: &Subject, budget: &Budget) -> Option<Self> {
        let is_box = subject.variables().into_iter().all(|variable| !subject.rules().variables[variable].ty.on_heap());
        let is_whole = subject.narrowings.iter().all(|narrowing| narrowing.range.is_none());
        let suits =
            is_box && is_whole && subject.positions == Positions::All(Player::First) && subject.kind != LawKind::Score;
        suits.then(|| Self {
            subject: subject.clone(),
            source: Source::new(subject, budget),
            data: Data::default(),
            tables: 0,
            lacked_memory: false,
        })
    }

    /// `None` where there is no larger one, or it cannot be solved.
    fn next_table(&mut self) -> Result<Option<Data>> {
        let Some(&size) = TABLES.get(self.tables) else { return Ok(None) };
        self.tables += 1;
        match self.source.budget.clone().within(TABLE_WORK, || self.source.grow(size)) {
            Ok(Some(table)) if !table.values.is_empty() => return Ok(Some(table)),
            Err(error) if matches!(error.cause(), Cause::Stopped | Cause::Work) => return Err(error),
            Err(error) if error.kind() == ErrorKind::Limit => self.lacked_memory = error.cause() == Cause::Memory,
            _ => {}
        }
        self.tables = usize::MAX;
        Ok(None)
    }

    /// The last table.
    pub fn table(&self) -> (&[Case], &[i64]) {
        (&self.data.cases, &self.data.values)
    }

    /// Learns from the last table, and goes on to the next.
    pub fn advance(&mut self, trace: &Trace, consider: Consider) -> Result<()> {
        let Some(larger) = self.next_table()? else { return Ok(()) };
        let mut data = std::mem::replace(&mut self.data, larger);
        if data.values.is_empty() {
            return Ok(());
        }
        let mut base = self.source.features(&data);
        let lattice = Lattice::new(&base, &data);
        let mut invariants = directions(base.len());
        invariants.retain(|direction| lattice.is_invariant(direction));
        if base.len() > 3 && !invariants.is_empty() {
            data = lattice.representatives(&invariants);
            base = self.source.features(&data);
        }
        let is_param: Vec<bool> = base.iter().map(|feature| feature.origin == Origin::Param).collect();
        let attempts: &[(i64, bool)] =
            if base.len() > 3 { &[(2, false), (6, false)] } else { &[(2, false), (2, true), (4, false)] };
        for &(norm, exotic) in attempts {
            let vocabulary = Vocabulary::new(base.clone(), &is_param, &data, &invariants, exotic);
            let Some(body) = self.body(&vocabulary, norm, &data)? else { continue };
            let Some(candidate) = Candidate::new(&self.subject, &body) else { continue };
            trace.tell(&Event::Candidate { law: candidate.text.clone(), positions: self.data.values.len() });
            if candidate.agrees_with(&self.data.cases, &self.data.values, &self.source.budget)? && consider(&body)? {
                break;
            }
        }
        Ok(())
    }

    fn body(&self, vocabulary: &Vocabulary, norm: i64, data: &Data) -> Result<Option<Body>> {
        let kind = self.subject.kind;
        let mut lines = if kind == LawKind::Grundy { formula::closed_form(vocabulary, data) } else { None };
        if lines.is_none() {
            lines = formula::by_cases(&vocabulary.atoms(norm), data, kind, &self.source.budget)?;
        }
        let is_free = |name: &str| !self.subject.rules().canonical.split_whitespace().any(|word| word == name);
        Ok(lines.map(|lines| Body { helpers: String::new(), lines: formula::name_repeats(lines, vocabulary, is_free) }))
    }
}
