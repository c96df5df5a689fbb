//! What the solver does for a game on one heap: a table of Grundy values, and periods with a certificate.

use super::goal::Goal;
use super::heaps::Heaps;
use super::period::{Periodic, repeats};
use super::{Solver, attempted};
use crate::error::{Error, Result, commas};
use crate::interval::Interval;
use crate::shape::Declined;
use crate::shape::heap::HeapForm;

/// Keeps the Grundy values of a long run, so that it can go on later.
pub trait Checkpoint: Send + Sync {
    fn load(&self) -> Vec<u32>;
    /// Saves if it is time to, or if the run is `ending`.
    fn offer(&self, values: &[u32], ending: bool) -> Result<()>;
}

/// How far a period is looked for, where the heap asked about is beyond any table.
const PERIOD_SEARCH: i64 = 1 << 25;
const PERIOD_WORK: u64 = 1 << 33;
/// From this size on, a period is looked for before the heap is worked out.
pub const HUGE: i64 = 1 << 25;

#[derive(Default)]
pub struct OneHeap {
    form: Option<Result<HeapForm, Declined>>,
    table: Option<Heaps>,
    checkpoint: Option<std::sync::Arc<dyn Checkpoint>>,
    /// For outcomes, and for Grundy values.
    periodic: [Option<Periodic>; 2],
    /// The heaps that have been searched for a period.
    searched: [i64; 2],
}

impl OneHeap {
    #[inline]
    pub fn value(&self, position: &[i64], goal: Goal) -> Option<i64> {
        match (goal, &self.periodic) {
            (Goal::Outcome, [Some(outcomes), _]) => {
                Some(i64::from(outcomes.at(position[0]) >> (2 * position[1]) & 3) - 1)
            }
            (Goal::Outcome | Goal::Grundy, [_, values]) => {
                let value = values
                    .as_ref()
                    .map(|values| values.at(position[0]))
                    .or_else(|| self.table.as_ref()?.values().get(position[0] as usize).copied())?;
                Some(if goal == Goal::Grundy { value.into() } else { Goal::Grundy.outcome(value.into()) })
            }
            _ => None,
        }
    }

    /// How many choices at each end of a range show all that the moves of any heap can lead to.
    pub fn window(&self) -> Option<i64> {
        let form = self.form.as_ref()?.as_ref().ok()?;
        let periodic = self
            .periodic
            .iter()
            .flatten()
            .map(|periodic| periodic.repeat)
            .max_by_key(|repeat| repeat.start + repeat.period)?;
        Some(form.needed(form.certificate().ok()?, form.low + periodic.start as i64, periodic.period as i64))
    }
}

impl Solver {
    pub fn heap_form(&mut self) -> Result<HeapForm, Declined> {
        if self.known.heap.form.is_none() {
            let form = if self.instance.rules.misere && self.instance.rules.splits {
                Err("misère sums have no such theory".into())
            } else {
                self.model().and_then(|model| HeapForm::new(&model))
            };
            self.known.heap.form = Some(form);
        }
        self.known.heap.form.clone().unwrap_or_else(|| Err("".into()))
    }

    /// The Grundy values of the heaps below `len`.
    pub fn heap_table(&mut self, len: usize) -> Result<&[u32]> {
        let checkpoint = self.known.heap.checkpoint.clone();
        if self.known.heap.table.is_none() {
            let mut table = Heaps::new(self.heap_form()?, &self.budget)?;
            checkpoint.iter().try_for_each(|checkpoint| table.resume(&checkpoint.load()))?;
            self.known.heap.table = Some(table);
            self.log(|| "Grundy values heap by heap, by the sparse-space method".into());
        }
        let table = self.known.heap.table.as_mut().ok_or_else(|| Declined::from(""))?;
        table.reserve(len)?;
        while table.values().len() < len {
            let extended = table.extend(len.min(table.values().len() + 4096), &mut self.machine, &self.budget);
            checkpoint.iter().try_for_each(|checkpoint| checkpoint.offer(table.values(), extended.is_err()))?;
            extended?;
        }
        Ok(&table.values()[..len])
    }

    pub fn keep_checkpoint(&mut self, checkpoint: std::sync::Arc<dyn Checkpoint>) {
        self.known.heap.checkpoint = Some(checkpoint);
    }

    /// Saves the table of heaps, if there is a checkpoint and a table.
    pub fn save_checkpoint(&self) -> Result<bool> {
        let both = self.known.heap.checkpoint.as_ref().zip(self.known.heap.table.as_ref());
        both.map(|(checkpoint, table)| checkpoint.offer(table.values(), true)).transpose().map(|saved| saved.is_some())
    }

    /// The outcomes of the heaps `low..=high`, plus one, in two bits for each player to move; 3 for no position.
    fn outcome_codes(&mut self, low: i64, high: i64) -> Result<Vec<u32>> {
        self.prepare(&[Interval::new(low, high)], Goal::Outcome)?;
        let turns = if self.instance.rules.impartial { 1 } else { 2 };
        let code = |heap: i64| {
            (0..turns).try_fold(0, |code, turn| {
                let outcome =
                    if self.machine.exists(&[heap, turn])? { self.searched(&[heap, turn], Goal::Outcome)? } else { 2 };
                Ok(code | ((outcome + 1) as u32) << (2 * turn))
            })
        };
        (low..=high).map(code).collect()
    }

    /// The values for ever, if the heaps up to `max` certify a period. `goal` is the outcome or the Grundy value.
    pub fn certified(&mut self, goal: Goal, max: i64) -> Result<Option<Periodic>> {
        let (form, slot) = (self.heap_form()?, usize::from(goal == Goal::Grundy));
        let (certificate, max) =
            (form.certificate()?, max.min(self.model()?.types()[0].high.min(i64::MAX.into()) as i64));
        while self.known.heap.periodic[slot].is_none()
            && self.known.heap.searched[slot] < max
            && form.needed(certificate, form.low, 1) <= max
        {
            let searched = self.known.heap.searched[slot];
            let high = (searched + searched / if slot == 1 { 4 } else { 1 })
                .max(form.needed(certificate, form.low, 64))
                .min(max);
            let mut claim = self.budget.claim();
            claim.set((high - form.low) as usize * 6)?;
            let codes = if goal == Goal::Grundy { Vec::new() } else { self.outcome_codes(form.low, high)? };
            let values =
                if goal == Goal::Grundy { &self.heap_table(high as usize + 1)?[form.low as usize..] } else { &codes };
            let repeat = repeats(values)
                .find(|repeat| form.needed(certificate, form.low + repeat.start as i64, repeat.period as i64) <= high);
            self.known.heap.periodic[slot] = repeat.map(|repeat| Periodic::new(form.low, values, repeat));
            self.known.heap.searched[slot] = high;
            repeat.iter().for_each(|repeat| {
                self.log(|| {
                    format!("a certified period of {} from heap {}", repeat.period, form.low + repeat.start as i64)
                })
            });
        }
        Ok(self.known.heap.periodic[slot].clone())
    }

    /// Whether the value of a heap up to `heap` can now be looked up.
    pub(super) fn solve_heap(&mut self, heap: i64, goal: Goal) -> Result<bool> {
        let Ok(form) = self.heap_form() else { return Ok(false) };
        let is_certifiable = form.certificate().is_ok();
        if is_certifiable && (goal == Goal::Grundy || goal == Goal::Outcome && heap >= HUGE) {
            let beyond_tables = heap > 1 << 31;
            let max = if beyond_tables {
                PERIOD_SEARCH
            } else if goal == Goal::Grundy {
                heap
            } else {
                heap / 16
            };
            let search = |solver: &mut Self| attempted(solver.certified(goal, max));
            let found = if beyond_tables {
                self.budget.clone().within(PERIOD_WORK, || search(self))?
            } else {
                Some(search(self)?)
            };
            if matches!(found, Some(Ok(Some(_)))) {
                return Ok(true);
            } else if beyond_tables && self.instance.rules.splits {
                let searched = commas(self.known.heap.searched[1]);
                return Err(Error::limit(format!(
                    "the heap is too large to work out, and the heaps up to {searched} show no period"
                ))
                .help("`zug period --max N` looks further"));
            }
        }
        if goal != Goal::Grundy {
            return Ok(false);
        }
        let table = attempted(self.heap_table((heap as usize).saturating_add(1)).map(drop))?;
        Ok(table.inspect_err(|why| self.log(|| format!("no table of heaps: {}", why.0))).is_ok())
    }
}
