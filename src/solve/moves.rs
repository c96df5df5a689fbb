//! The moves of a part that have a wanted value.

use super::Solver;
use super::goal::Goal;
use super::invert::Inverter;
use crate::error::{Error, Result, commas};
use crate::interval::Interval;
use crate::machine::{Move, Position};
use crate::rules::WIN;
use std::ops::ControlFlow;
use std::sync::Arc;

/// The most moves of one part that are listed by name.
const MAX_LISTED: usize = 1 << 22;
/// The steps of the first try at listing moves, and of the last. Each try gets four times those of the one before.
const FIRST_LISTING: u64 = 1 << 20;
const LONGEST_LISTING: u64 = 1 << 32;

impl Solver {
    /// What a move is worth to its player; for Grundy values, the value that it leaves.
    pub fn offer(&mut self, played: &Move, goal: Goal) -> Result<i64> {
        let own = if goal == Goal::Outcome && self.instance.rules.scored { Goal::Score } else { goal };
        let value = match &played.parts[..] {
            [part] => self.value(part, own)?,
            parts => self.sum_value(parts.iter().map(Vec::as_slice), own)?,
        };
        own.offer(value, played.again, played.gain).map(|offer| if own == goal { offer } else { offer.signum() })
    }

    /// What a move in one part of a position is worth; for Grundy values, the value of all that it leaves.
    pub fn offer_in(&mut self, position: &Position, part: usize, played: &Move, goal: Goal) -> Result<i64> {
        if position.single().is_some() {
            return self.offer(played, goal);
        }
        Ok(goal.seen_from_parent(self.position_value(&position.after(part, played), goal)?, false))
    }

    fn inverter(&mut self, part: &[i64], goal: Goal) -> Option<Arc<Inverter>> {
        let needed = if self.instance.rules.scored { Goal::Score } else { goal };
        self.oracle.covers(&self.instance, needed).then_some(())?;
        let slot = &mut self.inverters[goal as usize][part[part.len() - 1] as usize];
        let inverter = slot
            .clone()
            .unwrap_or_else(|| Inverter::new(&self.instance, part, Some(goal), &self.budget.fork()).map(Arc::new));
        *slot = self.instance.rules.is_scalar().then(|| inverter.clone());
        inverter
    }

    /// Hands `visit`, in order, each move of a part whose offer is in `wanted`, until it breaks. With a `window`, moves
    /// that only repeat what earlier ones offer may be left out.
    pub fn moves_worth(
        &mut self,
        part: &[i64],
        goal: Goal,
        wanted: Interval,
        window: Option<i64>,
        visit: &mut dyn FnMut(Move) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        if let Some(inverter) = self.inverter(part, goal) {
            if super::oracle::is_decided(&mut self.machine, part)? {
                return Ok(ControlFlow::Continue(()));
            }
            let (instance, budget) = (self.instance.clone(), self.budget.clone());
            return inverter.candidates(&instance, part, wanted, &budget, &mut |family, choices| match self
                .machine
                .attempt(part, family, choices)?
            {
                Ok(played) if wanted.contains(self.offer(&played, goal)?) => Ok(visit(played)),
                _ => Ok(ControlFlow::Continue(())),
            });
        }
        self.each_move(part, window, &mut |solver, played| {
            Ok(if wanted.contains(solver.offer(&played, goal)?) { visit(played) } else { ControlFlow::Continue(()) })
        })
    }

    /// Hands `visit` each move of a part, in order, listing no more of them than it turns out to want.
    pub fn each_move(
        &mut self,
        part: &[i64],
        window: Option<i64>,
        visit: &mut dyn FnMut(&mut Self, Move) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        let (mut done, mut most, mut steps) = (0, 16, FIRST_LISTING);
        loop {
            let options = self.machine.options(part, most, steps, window)?;
            let listed = options.moves.len();
            for played in options.moves.into_iter().skip(done) {
                if visit(self, played)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            if options.complete {
                return Ok(ControlFlow::Continue(()));
            }
            if listed >= MAX_LISTED.min((1 << 27) / part.len()) || steps >= LONGEST_LISTING {
                let error = Error::limit(format!(
                    "a position has too many moves to try: the first {} did not suffice",
                    commas(listed)
                ));
                return Err(error.note(format!("at {}", self.instance.describe_with_params(part))));
            }
            done = listed;
            if listed == most {
                most *= 4;
                continue;
            }
            // The steps ran out before the moves did: a choice is long, and seldom legal.
            if steps == FIRST_LISTING
                && window.is_none()
                && let Some(inverter) = Inverter::new(&self.instance, part, None, &self.budget.fork())
            {
                return self.each_legal_move(part, &inverter, done, visit);
            }
            steps *= 4;
        }
    }

    /// As [`Self::each_move`] after the first `done`, skipping the ranges of choices in which no move can be legal.
    fn each_legal_move(
        &mut self,
        part: &[i64],
        inverter: &Inverter,
        mut done: usize,
        visit: &mut dyn FnMut(&mut Self, Move) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        let (instance, budget) = (self.instance.clone(), self.budget.clone());
        let mut tries = 0;
        inverter.candidates(&instance, part, Interval::WORD, &budget, &mut |family, choices| {
            tries += 1;
            if tries > MAX_LISTED {
                let error = Error::limit("a position has too many moves to try");
                return Err(error.note(format!("at {}", instance.describe_with_params(part))));
            }
            match self.machine.attempt(part, family, choices)? {
                Ok(played) if done == 0 => return visit(self, played),
                Ok(_) => done -= 1,
                Err(_) => {}
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    /// Hands `visit` each move after which the mover wins, with the index of its part, until it breaks.
    pub fn winning_moves(
        &mut self,
        position: &Position,
        only_first: bool,
        visit: &mut dyn FnMut(usize, Move) -> ControlFlow<()>,
    ) -> Result<()> {
        let is_sum = position.single().is_none();
        let by_grundy = !self.instance.rules.misere && (is_sum || self.instance.rules.splits);
        let total = if by_grundy && is_sum { self.position_value(position, Goal::Grundy)? } else { 0 };
        let mut fruitless = hashbrown::HashSet::new();
        for (index, part) in position.parts().enumerate().filter(|_| total != 0 || !by_grundy || !is_sum) {
            if fruitless.contains(part) {
                continue;
            }
            let (window, mut found) = (self.known.heap.window().filter(|_| only_first), false);
            let mut visit = |played: Move| {
                found = true;
                visit(index, played)
            };
            let flow = if by_grundy {
                let rest = if is_sum { total ^ self.value(part, Goal::Grundy)? } else { 0 };
                self.moves_worth(part, Goal::Grundy, Interval::point(rest), window, &mut visit)?
            } else if is_sum {
                self.each_move(part, None, &mut |solver, played| {
                    Ok(if solver.offer_in(position, index, &played, Goal::Outcome)? == WIN {
                        visit(played)
                    } else {
                        ControlFlow::Continue(())
                    })
                })?
            } else {
                self.moves_worth(part, Goal::Outcome, Interval::point(WIN), window, &mut visit)?
            };
            if flow.is_break() {
                break;
            }
            fruitless.extend((!found).then_some(part));
        }
        Ok(())
    }
}
