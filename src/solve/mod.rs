//! The values of positions. [`Solver`] is the way in; `plan` picks among the methods, which have a file each.

mod best;
mod census;
mod dense;
mod frontier;
mod goal;
mod heaps;
mod in_array;
mod invert;
mod layers;
mod misere;
mod moves;
mod one_heap;
pub mod oracle;
pub mod period;
mod plan;
#[cfg(test)]
pub mod reference;
mod retrograde;
mod search;
mod store;
pub mod survey;
mod sweep;
pub mod table;

pub use best::{Analysis, Basis, Best};
pub use goal::{Certainty, Counts, Goal};
pub use one_heap::Checkpoint;

use crate::error::{Cause, Error, Result};
use crate::limits::Budget;
use crate::machine::{Instance, Machine, Position, Successors};
use crate::shape::{Declined, Model};
use misere::MisereSums;
use oracle::{Oracle, Trust};
use search::{Graph, Search};
use std::borrow::BorrowMut;
use std::sync::Arc;

/// Which methods the planner may pick. Tests force each in turn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Method {
    /// Whichever is likely to be fastest.
    #[default]
    Fastest,
    Search,
    /// Sweeps and tables of heaps wherever they apply, however small the game.
    #[cfg(test)]
    Kernels,
    #[cfg(test)]
    Layers,
}

/// Is told which method runs, and why a faster one does not.
pub type Log = Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Clone, Default)]
pub struct Settings {
    pub budget: Budget,
    /// Without it, no law is used.
    pub trust: Option<Arc<dyn Trust>>,
    pub method: Method,
    pub log: Option<Log>,
}

impl Settings {
    pub fn lawless(budget: &Budget) -> Self {
        Self { budget: budget.clone(), ..Self::default() }
    }
}

/// What the methods that solve many positions at once have left behind. Arrays are by goal.
#[derive(Default)]
struct Known {
    swept: [Option<sweep::Swept>; 4],
    dense: [Option<dense::Dense>; 4],
    layers: [Option<layers::Layers>; 4],
    heap: one_heap::OneHeap,
}

impl Known {
    #[inline]
    fn value(&self, position: &[i64], goal: Goal) -> Option<i64> {
        let swept = self.swept[goal as usize].as_ref().and_then(|swept| swept.value(position));
        swept
            .or_else(|| self.heap.value(position, goal))
            .or_else(|| self.dense[goal as usize].as_ref()?.value(position))
            .or_else(|| self.layers[goal as usize].as_ref()?.value(position))
    }
}

/// The game as a search sees it. `M` is a machine, or a borrowed one.
struct Game<'s, M> {
    machine: M,
    oracle: Option<&'s mut Oracle>,
    known: &'s Known,
    budget: &'s Budget,
}

impl<'s, M: BorrowMut<Machine>> Graph for Game<'s, M> {
    type Helper = Game<'s, Machine>;

    /// Laws are vouched for and noted as they are used, which is for one thread to do.
    fn helper(&self, goal: Goal) -> Option<Result<Self::Helper>> {
        let (instance, known, budget) = (&self.machine.borrow().instance, self.known, self.budget);
        let is_lawless = self.oracle.as_ref().is_none_or(|oracle| !oracle.covers(instance, goal));
        is_lawless.then(|| {
            let mut machine = Machine::new(instance, budget)?;
            machine.expect_many();
            Ok(Game { machine, oracle: None, known, budget })
        })
    }

    #[inline]
    fn open(&mut self, position: &[i64], goal: Goal) -> Result<Option<i64>> {
        let machine = self.machine.borrow_mut();
        if let Some(value) = self.known.value(position, goal) {
            return Ok(Some(value));
        }
        if let Some(oracle) = self.oracle.as_mut().filter(|oracle| oracle.covers(&machine.instance, goal))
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

/// Solves one instance of a game, and remembers what it has solved.
pub struct Solver {
    pub instance: Arc<Instance>,
    pub machine: Machine,
    pub budget: Budget,
    pub oracle: Oracle,
    settings: Settings,
    known: Known,
    searches: [Option<Box<Search>>; 4],
    plans: [plan::History; 4],
    model: Option<Result<Arc<Model>, Declined>>,
    misere: Option<Box<(MisereSums, [Search; 2])>>,
    /// By goal and player to move.
    inverters: [[Option<Option<Arc<invert::Inverter>>>; 2]; 4],
}

/// Tells a method that does not apply from a real error.
fn attempted<T>(result: Result<T>) -> Result<Result<T, Declined>> {
    match result {
        Err(error) if error.cause() == Cause::Declined => Ok(Err(Declined(error.message().into()))),
        other => other.map(Ok),
    }
}

/// The places of the bits that are set, the lowest first.
#[inline(always)]
fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then_some(word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

impl Solver {
    pub fn new(instance: &Arc<Instance>, settings: &Settings) -> Result<Self> {
        Ok(Self {
            instance: instance.clone(),
            machine: Machine::new(instance, &settings.budget)?,
            budget: settings.budget.clone(),
            oracle: Oracle::new(instance, settings.trust.clone()),
            settings: settings.clone(),
            known: Known::default(),
            searches: Default::default(),
            plans: Default::default(),
            model: None,
            misere: None,
            inverters: Default::default(),
        })
    }

    fn log(&self, message: impl FnOnce() -> String) {
        if let Some(log) = &self.settings.log {
            log(&message());
        }
    }

    fn model(&mut self) -> Result<Arc<Model>, Declined> {
        self.model.get_or_insert_with(|| Model::new(&self.instance, &self.budget.fork()).map(Arc::new)).clone()
    }

    /// What every answer so far rests on.
    pub fn certainty(&self) -> Certainty {
        self.oracle.certainty()
    }

    /// Whether a cycle has been met, or a method has run that allows for them.
    pub fn met_cycle(&self) -> bool {
        self.searches.iter().flatten().any(|search| search.cyclic)
            || self.known.swept.iter().flatten().any(sweep::Swept::is_cyclic)
    }

    /// The positions that search has solved for `goal`, with their values.
    pub fn searched_positions(&self, goal: Goal) -> impl Iterator<Item = (Vec<i64>, i64)> {
        let store = self.searches[goal as usize].iter().map(|search| &search.store);
        let solved = store
            .flat_map(|store| (0..store.len() as u32).map(move |id| (store, id)))
            .filter(|(store, id)| store.value(*id) != store::UNSOLVED);
        solved.map(|(store, id)| {
            let mut words = Vec::new();
            store.position(id, &mut words);
            (words, store.value(id))
        })
    }

    /// An error unless the game has this kind of value.
    pub fn require_defined(&self, goal: Goal) -> Result<()> {
        let rules = &self.instance.rules;
        match goal {
            Goal::Grundy => rules.require_grundy("a Grundy value"),
            Goal::Plies if rules.scored => Err(Error::rules("a scored game has no plies")),
            Goal::Plies if rules.splits => {
                Err(Error::rules("a game with `split` is played as a sum, which has no plies"))
            }
            Goal::Score if !rules.scored => {
                Err(Error::rules("the game has no score: no `gain`, and no `score` ending"))
            }
            _ => Ok(()),
        }
    }

    /// The goal that search works with where outcomes are wanted.
    pub fn outcome_goal(&self) -> Goal {
        let rules = &self.instance.rules;
        if rules.scored {
            Goal::Score
        } else if rules.splits && !rules.misere {
            Goal::Grundy
        } else {
            Goal::Outcome
        }
    }

    /// The value of one part, which must exist, for a goal that is defined.
    pub fn value(&mut self, part: &[i64], goal: Goal) -> Result<i64> {
        if let Some(value) = self.oracle.value(&mut self.machine, part, goal)? {
            return Ok(value);
        }
        match (goal, self.outcome_goal()) {
            (Goal::Outcome, Goal::Outcome) if self.instance.rules.splits => self.misere_value([part].into_iter(), goal),
            (Goal::Outcome, own @ (Goal::Score | Goal::Grundy)) => {
                self.value(part, own).map(|value| own.outcome(value))
            }
            _ => self.searched(part, goal),
        }
    }

    /// The value of a position that may be a sum.
    pub fn position_value(&mut self, position: &Position, goal: Goal) -> Result<i64> {
        match position.single() {
            Some(part) => self.value(part, goal),
            None => self.sum_value(position.parts(), goal),
        }
    }

    fn sum_value<'p>(&mut self, mut parts: impl Iterator<Item = &'p [i64]>, goal: Goal) -> Result<i64> {
        if goal == Goal::Plies {
            return Err(Error::rules("a sum has no plies"));
        } else if self.instance.rules.misere {
            return self.misere_value(parts, goal);
        }
        let sum = parts.try_fold(0, |sum, part| self.value(part, Goal::Grundy).map(|value| sum ^ value))?;
        Ok(if goal == Goal::Grundy { sum } else { Goal::Grundy.outcome(sum) })
    }

    /// `goal` is the outcome, or the plies of the whole sum.
    fn misere_value<'p>(&mut self, parts: impl Iterator<Item = &'p [i64]>, goal: Goal) -> Result<i64> {
        let (graph, searches) = &mut **match &mut self.misere {
            Some(misere) => misere,
            empty => {
                let search = |goal: Goal| Search::new(goal, &[], &self.budget);
                empty.insert(Box::new((
                    MisereSums::new(&self.instance, &self.budget)?,
                    [search(Goal::Outcome)?, search(Goal::Plies)?],
                )))
            }
        };
        let sum = graph.sum(parts)?;
        searches[goal as usize].solve(graph, &sum)
    }
}
