//! The whole answer for a position: its values and its best move.

use super::Solver;
use super::goal::{Certainty, Goal};
use super::one_heap::HUGE;
use super::oracle::Progress;
use crate::error::{Cause, ErrorKind, Result};
use crate::interval::Interval;
use crate::machine::{End, Move, Position};
use crate::rules::{LOSE, WIN};
use std::collections::HashMap;
use std::ops::ControlFlow;

/// The steps that search gets for a position that a law could answer, so that its plies are known.
const SMALL: u64 = 1_500_000;
/// The steps that finding a move gets where a law or a period has given the value.
const MOVE_SEARCH: u64 = 400_000_000;

/// Which value the best move is picked by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Basis {
    pub goal: Goal,
    pub laws: bool,
}

#[derive(Clone, Debug)]
pub enum Best {
    /// With the index of its part.
    Move(usize, Move),
    /// How the game has ended, unless it is a sum.
    Over(Option<End>),
    /// Why no move was found.
    Unknown(&'static str),
}

pub struct Analysis {
    pub outcome: i64,
    pub plies: Option<i64>,
    pub grundy: Option<i64>,
    pub score: Option<i64>,
    pub best: Best,
    pub basis: Basis,
    pub certainty: Certainty,
}

const TOO_MANY_MOVES: &str = "there are too many moves to try";

impl Solver {
    pub fn with_laws<T>(&mut self, laws: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.oracle.enabled, laws);
        let result = work(self);
        self.oracle.enabled = before;
        result
    }

    fn is_huge_heap(&self, part: &[i64]) -> bool {
        self.instance.rules.is_scalar() && matches!(part, &[heap, _] if heap >= HUGE)
    }

    pub fn analyse(&mut self, position: &Position) -> Result<Analysis> {
        position.parts().try_for_each(|part| self.machine.require_exists(part))?;
        if self.oracle.covers(&self.instance, Goal::Outcome) {
            let steps = if position.parts().any(|part| self.is_huge_heap(part)) { 0 } else { SMALL };
            let search = |solver: &mut Self| solver.budget.spend(1).and_then(|()| solver.analyse_by(position, false));
            match self.budget.clone().within(steps, || self.with_laws(false, search)) {
                Ok(Some(analysis)) => return Ok(analysis),
                Err(error) if error.cause() == Cause::Stopped => return Err(error),
                // What search has run into may lie beyond what the laws need.
                _ => self.position_value(position, Goal::Outcome).map(drop)?,
            }
            if self.certainty() != Certainty::Exact {
                self.log(|| "a law".into());
                return self.analyse_by(position, true);
            }
        }
        self.with_laws(false, |solver| solver.analyse_by(position, false))
    }

    fn analyse_by(&mut self, position: &Position, laws: bool) -> Result<Analysis> {
        let (rules, part) = (self.instance.rules.clone(), position.single());
        let is_periodic = part.is_some_and(|part| self.is_huge_heap(part))
            && self.heap_form().is_ok_and(|form| form.certificate().is_ok());
        let goal = match part {
            Some(part)
                if rules.scored
                    && (!laws
                        || self.oracle.value(&mut self.machine, part, Goal::Score)?.is_some()
                        || self.oracle.value(&mut self.machine, part, Goal::Outcome)?.is_none()) =>
            {
                Goal::Score
            }
            Some(_) if !laws && !rules.splits && !is_periodic => Goal::Plies,
            _ => Goal::Outcome,
        };
        let value = self.position_value(position, goal)?;
        let by_law = |solver: &mut Self, part: &[i64]| solver.oracle.value(&mut solver.machine, part, Goal::Grundy);
        let grundy = match part {
            _ if rules.no_grundy.is_some() => None,
            Some(part) if laws => by_law(self, part)?,
            _ => self
                .position_value(position, Goal::Grundy)
                .map(Some)
                .or_else(|error| if error.cause() == Cause::Cycle { Ok(None) } else { Err(error) })?,
        };
        let basis = Basis { goal, laws };
        let best = self.best_move(position, basis)?;
        let (plies, score) =
            (Goal::plies(value).filter(|_| goal == Goal::Plies), (goal == Goal::Score).then_some(value));
        Ok(Analysis { outcome: value.signum(), plies, grundy, score, best, basis, certainty: self.certainty() })
    }

    pub fn best_move(&mut self, position: &Position, basis: Basis) -> Result<Best> {
        self.with_laws(basis.laws, |solver| {
            let value = solver.position_value(position, basis.goal)?;
            let budget = solver.budget.clone();
            // Search has listed the moves already, so they can be listed again. A law or a period has not.
            let found = if basis.laws
                || position.parts().any(|part| solver.is_huge_heap(part)) && solver.known.heap.window().is_some()
            {
                budget.within(MOVE_SEARCH, || solver.find_best(position, basis.goal, value))
            } else {
                solver.find_best(position, basis.goal, value).map(Some)
            };
            match found {
                Err(error)
                    if error.kind() == ErrorKind::Limit && !matches!(error.cause(), Cause::Stopped | Cause::Work) =>
                {
                    Ok(Best::Unknown(TOO_MANY_MOVES))
                }
                other => Ok(other?.unwrap_or(Best::Unknown(TOO_MANY_MOVES))),
            }
        })
    }

    fn first_move(&mut self, position: &Position) -> Result<Best> {
        for (index, part) in position.parts().enumerate() {
            let mut first = None;
            _ = self.each_move(part, None, &mut |_, played| Ok((first = Some(played), ControlFlow::Break(())).1))?;
            if let Some(first) = first {
                return Ok(Best::Move(index, first));
            }
        }
        Ok(Best::Over(
            position
                .single()
                .map(|part| self.machine.options(part, 1, u64::MAX, None))
                .transpose()?
                .and_then(|options| options.end),
        ))
    }

    fn find_best(&mut self, position: &Position, goal: Goal, value: i64) -> Result<Best> {
        let rules = self.instance.rules.clone();
        let mut best = None;
        match position.single() {
            _ if goal == Goal::Outcome && value == LOSE => return self.first_move(position),
            _ if rules.misere && (rules.splits || position.single().is_none()) => {
                best = self.best_in_misere_sum(position, value)?
            }
            Some(part) if goal != Goal::Outcome || value != WIN => {
                let window = self.known.heap.window().filter(|_| goal == Goal::Outcome);
                _ = self.moves_worth(part, goal, Interval::point(value), window, &mut |played| {
                    (best = Some((0, played)), ControlFlow::Break(())).1
                })?;
            }
            Some(part) if !rules.scored && !rules.splits && self.progress() != Progress::Certain => {
                return self.progressing_move(position, part);
            }
            _ => self.winning_moves(position, true, &mut |index, played| {
                (best = Some((index, played)), ControlFlow::Break(())).1
            })?,
        }
        match best {
            Some((index, played)) => Ok(Best::Move(index, played)),
            None => self.over_or_false(position),
        }
    }

    /// No move has the value of the position: the game is over, unless a law is false.
    fn over_or_false(&mut self, position: &Position) -> Result<Best> {
        let first = self.first_move(position)?;
        let Best::Move(index, _) = first else { return Ok(first) };
        let error =
            crate::Error::new(ErrorKind::FalseLaw, "a law is false: no move has the value that it gives the position");
        Err(error.note(format!("at {}", self.instance.describe_with_params(position.part(index)))))
    }

    /// The first move that keeps the outcome; but where there are cycles, one that also brings the end nearer.
    fn best_in_misere_sum(&mut self, position: &Position, outcome: i64) -> Result<Option<(usize, Move)>> {
        let is_finite = self.model().is_ok_and(|model| (*model).clone().always_ends());
        let plies = if is_finite { outcome } else { self.misere_value(position.parts(), Goal::Plies)? };
        let (goal, wanted) = if !is_finite && self.misere.as_ref().is_some_and(|misere| misere.1[1].cyclic) {
            (Goal::Plies, plies)
        } else {
            (Goal::Outcome, outcome)
        };
        let mut best = None;
        for (index, part) in position.parts().enumerate() {
            let flow = self.each_move(part, None, &mut |solver, played| {
                let keeps = goal
                    .seen_from_parent(solver.misere_value(position.after(index, &played).parts(), goal)?, false)
                    == wanted;
                best = keeps.then_some((index, played));
                Ok(if keeps { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            })?;
            if flow.is_break() {
                break;
            }
        }
        Ok(best)
    }

    fn progress(&mut self) -> Progress {
        let by_laws: Vec<Progress> = self.oracle.used.iter().flatten().map(|used| used.1.clone()).collect();
        let agreed = by_laws.first().filter(|first| by_laws.iter().all(|other| other == *first)).cloned();
        match agreed {
            Some(Progress::Certain) if !self.met_cycle() => Progress::Certain,
            _ if self.known.heap.window().is_some()
                || self.model().is_ok_and(|model| (*model).clone().always_ends()) =>
            {
                Progress::Certain
            }
            Some(rank @ Progress::Rank(_)) => rank,
            _ => Progress::Unknown,
        }
    }

    /// A winning move that is known to bring the end nearer, in a game that may have cycles.
    fn progressing_move(&mut self, position: &Position, part: &[i64]) -> Result<Best> {
        let mut winners = Vec::new();
        self.winning_moves(position, false, &mut |_, played| (winners.push(played), ControlFlow::Continue(())).1)?;
        if winners.len() <= 1 {
            return winners.pop().map_or_else(|| self.over_or_false(position), |only| Ok(Best::Move(0, only)));
        }
        if let Progress::Rank(weights) = self.progress() {
            let rank = |part: &[i64]| {
                part.iter().zip(&weights).map(|(&word, &weight)| i128::from(word) * i128::from(weight)).sum::<i128>()
            };
            if let Some(at) = winners.iter().position(|played| rank(&played.parts[0]) < rank(part)) {
                return Ok(Best::Move(0, winners.swap_remove(at)));
            }
        }
        let mut too_near = HashMap::new();
        for plies in 0..2000 {
            for played in &winners {
                if self.ends_within(&played.parts[0], played.again, plies, &mut too_near)? {
                    return Ok(Best::Move(0, played.clone()));
                }
            }
        }
        Ok(Best::Unknown("the game has cycles, and no winning move is known to bring the end nearer"))
    }

    /// Whether the winner, who is to move if `winning`, can end the game within `plies`. `bounds` has for each position
    /// the most plies known not to suffice, and the fewest known to.
    fn ends_within(
        &mut self,
        part: &[i64],
        winning: bool,
        plies: i64,
        bounds: &mut HashMap<Vec<i64>, (i64, i64)>,
    ) -> Result<bool> {
        let (fails, holds) = bounds.get(part).copied().unwrap_or((-1, i64::MAX));
        if plies <= fails || plies >= holds {
            return Ok(plies >= holds);
        }
        self.budget.spend(200)?;
        let mut result = self.machine.expand(part)?.is_some();
        if !result && plies > 0 {
            let flow = self.each_move(part, None, &mut |solver, played| {
                let is_tried = !winning || solver.offer(&played, Goal::Outcome)? == WIN;
                let ends =
                    is_tried && solver.ends_within(&played.parts[0], winning == played.again, plies - 1, bounds)?;
                Ok(if ends == winning { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            })?;
            result = flow.is_break() == winning;
        }
        bounds.insert(part.to_vec(), if result { (fails, plies) } else { (plies, holds) });
        Ok(result)
    }
}
