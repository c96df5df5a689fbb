//! Finds a law from solved tables: learns one from a table, holds it against a larger one, and tries to prove it.

mod atoms;
mod cover;
mod data;
mod formula;

use super::edges;
use super::prove::{Verdict, Z3, prove};
use super::test::{Tester, usable};
use crate::error::{Cause, ErrorKind, Result, counted};
use crate::limits::Budget;
use crate::machine::Program;
use crate::machine::sample::Case;
use crate::rules::{LawKind, Rules};
use crate::solve::oracle::claim;
use crate::solve::{Event, Goal, Settings, Solvers, Trace};
use atoms::Vocabulary;
use data::{Data, Lattice, Origin, Source, directions};
use std::sync::Arc;

/// The positions of each table. A law that is learnt from one must hold on the next.
const TABLES: [usize; 6] = [500, 2500, 10_000, 32_000, 90_000, 250_000];
/// The steps of search that one table may take.
const TABLE_WORK: u64 = 1_500_000_000;

pub struct Found {
    /// The declaration, ready to append to the rules.
    pub law: String,
    /// The rules with it appended.
    pub program: Arc<Program>,
    /// Never `Refuted`.
    pub verdict: Verdict,
    /// On how many positions it was checked, many of them larger than any that it was learnt from.
    pub checked: usize,
}

pub struct Discoverer<'d> {
    source: Source,
    kind: LawKind,
    z3: Option<&'d mut Z3>,
    pub trace: Trace,
    /// What has been tried, for the note that says no law was found.
    pub tried: String,
    /// Whether larger tables were wanted, but did not fit in memory.
    pub lacked_memory: bool,
    /// The best so far, which outlives running out of time.
    pub found: Option<Found>,
}

impl<'d> Discoverer<'d> {
    pub fn new(program: &Arc<Program>, fixed: &Case, kind: LawKind, z3: Option<&'d mut Z3>, budget: &Budget) -> Self {
        Self {
            source: Source::new(program, fixed, Goal::of_law(kind), budget),
            kind,
            z3,
            trace: Trace::default(),
            tried: "not even a small table could be solved".into(),
            lacked_memory: false,
            found: None,
        }
    }

    fn declaration(&self, lines: Vec<String>, vocabulary: &Vocabulary) -> String {
        let rules = &self.source.program.rules;
        let lines = formula::name_repeats(lines, vocabulary, |name| {
            !rules.canonical.split_whitespace().any(|word| word == name)
        });
        let by = if rules.impartial { String::new() } else { format!(" by {}", rules.players[0]) };
        let given: Vec<String> = rules
            .variables
            .iter()
            .zip(&self.source.fixed)
            .filter_map(|(variable, value)| Some(format!("{} == {}", variable.name, value.as_ref()?)))
            .collect();
        let guard = if given.is_empty() { String::new() } else { format!(" if {}", given.join(" and ")) };
        format!(
            "law {}{by}{guard}:\n{}",
            self.kind.name(),
            lines.iter().map(|line| format!("    {line}\n")).collect::<String>()
        )
    }

    /// The rules with `law` appended, if it agrees with `data` as the machine runs it.
    fn validated(&self, law: &str, data: &Data) -> Result<Option<Arc<Program>>> {
        let source = &self.source.program.rules.source;
        let Ok(rules) = Rules::parse(&source.name, &format!("{}\n{law}", source.text)) else { return Ok(None) };
        let index = rules.laws.len() - 1;
        let program = Program::new(rules);
        let mut solvers = Solvers::new(&program, &Settings::lawless(&self.source.budget));
        let mut claimed = |case: &Case| match Source::place(&mut solvers, case)? {
            Some((solver, position)) => claim(&mut solver.machine, index, position.part(0)),
            None => Ok(None),
        };
        for (case, &value) in data.cases.iter().zip(&data.values).rev() {
            if usable(claimed(case))?.flatten() != Some(value) {
                return Ok(None);
            }
        }
        Ok(Some(program))
    }

    /// Whether the search is over.
    fn consider(&mut self, law: String, larger: &Data) -> Result<bool> {
        self.trace.tell(&Event::Candidate { law: law.clone(), positions: larger.values.len() });
        let Some(program) =
            self.validated(&law, larger)?.filter(|_| self.found.as_ref().is_none_or(|found| found.law != law))
        else {
            return Ok(false);
        };
        let index = program.rules.laws.len() - 1;
        let Source { budget, fixed, .. } = &self.source;
        let mut tester = Tester::new(&program, budget);
        tester.test(fixed, 6_000_000, 100_000)?;
        if tester.refutations[index].is_some() || edges::contradiction(&program, &[index], fixed, budget)?.is_some() {
            return Ok(false);
        }
        let tested = Found {
            law,
            program: program.clone(),
            verdict: Verdict::Unknown("time ran out".into()),
            checked: larger.values.len(),
        };
        let earlier = self.found.replace(tested);
        let verdict = match &mut self.z3 {
            Some(z3) => prove(&program, &[index], fixed, false, z3, budget)?.remove(0),
            None => Verdict::Unknown("Z3 is not installed".into()),
        };
        let is_proved = matches!(verdict, Verdict::Proved(..));
        match (verdict, &mut self.found) {
            (Verdict::Refuted(_), _) | (_, None) => self.found = earlier,
            (verdict, Some(found)) => found.verdict = verdict,
        }
        Ok(is_proved)
    }

    pub fn discover(&mut self) -> Result<()> {
        let rules = self.source.program.rules.clone();
        let budget = self.source.budget.clone();
        let is_box = self.source.variables.iter().all(|&variable| !rules.variables[variable].ty.on_heap());
        let mut data = self.source.grow(TABLES[0])?;
        for size in &TABLES[1..] {
            let larger = match budget.within(TABLE_WORK, || self.source.grow(*size)) {
                Ok(Some(larger)) => larger,
                Err(error)
                    if error.cause() == Cause::Stopped
                        || error.kind() != ErrorKind::Limit && error.cause() != Cause::Overflow =>
                {
                    return Err(error);
                }
                stopped => {
                    self.lacked_memory = stopped.is_err_and(|error| error.cause() == Cause::Memory);
                    break;
                }
            };
            // An unproved law stands only if it holds on this table too.
            if let Some(found) = &self.found
                && self.validated(&found.law, &larger)?.is_none()
            {
                self.found = None;
            }
            if self.found.is_some() || data.values.is_empty() {
                break;
            }
            let mut base = self.source.features(&data);
            let lattice = Lattice::new(&base, &data);
            let invariants: Vec<Vec<i64>> = directions(base.len())
                .into_iter()
                .filter(|direction| is_box && lattice.is_invariant(direction))
                .collect();
            if base.len() > 3 && !invariants.is_empty() {
                data = lattice.representatives(&invariants);
                base = self.source.features(&data);
            }
            let is_param: Vec<bool> = base.iter().map(|feature| feature.origin == Origin::Param).collect();
            self.tried = format!(
                "sums, remainders, xor, powers of two, primes and the golden ratio, on {}",
                counted(data.values.len(), "position")
            );
            let attempts = [(2, false), (2, true), (if base.len() > 3 { 6 } else { 4 }, false)];
            for (norm, exotic) in attempts.into_iter().filter(|attempt| !attempt.1 || !is_box || base.len() <= 3) {
                let vocabulary = Vocabulary::new(base.clone(), &is_param, &data, &invariants, is_box, exotic);
                let mut lines =
                    (self.kind == LawKind::Grundy).then(|| formula::closed_form(&vocabulary, &data)).flatten();
                if lines.is_none() {
                    lines = formula::by_cases(
                        &vocabulary.atoms(if is_box { norm } else { norm.min(3) }),
                        &data,
                        self.kind,
                        &budget,
                    )?;
                }
                if lines.map_or(Ok(false), |lines| self.consider(self.declaration(lines, &vocabulary), &larger))? {
                    return Ok(());
                } else if self.found.is_some() {
                    break;
                }
            }
            data = larger;
        }
        Ok(())
    }
}
