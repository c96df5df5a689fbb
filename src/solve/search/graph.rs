//! What a search walks.

use crate::error::Result;
use crate::limits::Budget;
use crate::machine::{Machine, Successors};
use crate::solve::known::Known;
use crate::solve::oracle::Oracle;
use crate::solve::value::Goal;
use std::borrow::BorrowMut;

pub trait Graph {
    type Helper: Graph + Send;

    /// The same graph for another thread, if there can be one.
    fn helper(&self, goal: Goal) -> Option<Result<Self::Helper>>;
    /// The value of a position, if it needs no look at the moves. Otherwise they are in [`Self::successors`].
    fn open(&mut self, position: &[i64], goal: Goal) -> Result<Option<i64>>;
    fn successors(&self) -> Successors<'_>;
    fn describe(&self, position: &[i64]) -> String;
}

/// The game, cut off where a value is known or a law gives one. `M` is a machine, or a borrowed one.
pub struct GameGraph<'s, M> {
    pub machine: M,
    pub oracle: Option<&'s mut Oracle>,
    pub known: &'s Known,
    pub budget: &'s Budget,
}

impl<'s, M: BorrowMut<Machine>> Graph for GameGraph<'s, M> {
    type Helper = GameGraph<'s, Machine>;

    fn helper(&self, goal: Goal) -> Option<Result<Self::Helper>> {
        let instance = &self.machine.borrow().instance;
        // Laws are vouched for and noted as they are used, which is for one thread to do.
        if self.oracle.as_ref().is_some_and(|oracle| oracle.covers(instance, goal)) {
            return None;
        }
        Some(Machine::new(instance, self.budget).map(|mut machine| {
            machine.expect_many();
            GameGraph { machine, oracle: None, known: self.known, budget: self.budget }
        }))
    }

    #[inline]
    fn open(&mut self, position: &[i64], goal: Goal) -> Result<Option<i64>> {
        let machine = self.machine.borrow_mut();
        if let Some(value) = self.known.value(position, goal) {
            return Ok(Some(value));
        }
        if let Some(oracle) = &mut self.oracle
            && oracle.covers(&machine.instance, goal)
            && let Some(value) = oracle.value(machine, position, goal)?
        {
            return Ok(Some(value));
        }
        Ok(machine.expand(position)?.map(|end| goal.ended(end.value)))
    }

    #[inline]
    fn successors(&self) -> Successors<'_> {
        self.machine.borrow().successors()
    }

    fn describe(&self, position: &[i64]) -> String {
        self.machine.borrow().instance.describe(position)
    }
}
