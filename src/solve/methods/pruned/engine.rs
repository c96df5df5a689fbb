//! A board with its searches, behind one interface; and the choice of the board.

use super::board::Board;
use super::boards::{Claims, Conflicts, Exclusion, Masks, Plain, Positional, bits_needed};
use super::driver::Driver;
use super::nimbers::Nimbers;
use super::search::Scale;
use crate::ground::Ground;
use crate::machine::{Instance, Part};
use crate::rules::{LOSE, WIN};
use crate::solve::halt::{Attempt, Halt};
use crate::solve::solver::Settings;
use crate::solve::trace::Event;
use crate::solve::value::Goal;
use std::sync::Arc;

/// Its positions are ones in which the game goes on.
pub trait Engine: Send {
    /// Whether it was made for such a position.
    fn takes(&mut self, part: &Part) -> bool;

    fn value(&mut self, part: &Part, goal: Goal) -> Attempt<i64>;

    /// Whether the value is at least `need`. It is not asked of Grundy values.
    fn reaches(&mut self, part: &Part, goal: Goal, need: i64) -> Attempt<bool>;
}

impl<B: Board> Engine for Driver<B> {
    fn takes(&mut self, part: &Part) -> bool {
        self.board().start(part).is_some()
    }

    fn value(&mut self, part: &Part, goal: Goal) -> Attempt<i64> {
        if goal == Goal::Grundy {
            return Err(Halt::declined("it finds no Grundy values on this board"));
        }
        Driver::value(self, part, goal)
    }

    fn reaches(&mut self, part: &Part, goal: Goal, need: i64) -> Attempt<bool> {
        Driver::reaches(self, part, goal, need)
    }
}

/// For a game that has Grundy values.
struct Impartial<B: Board> {
    driver: Driver<B>,
    nimbers: Nimbers<B>,
    /// Then outcomes too are best found by nimbers.
    has_regions: bool,
}

impl<B: Board> Engine for Impartial<B> {
    fn takes(&mut self, part: &Part) -> bool {
        self.driver.takes(part)
    }

    fn value(&mut self, part: &Part, goal: Goal) -> Attempt<i64> {
        match goal {
            Goal::Grundy => Ok(self.nimbers.value(part)?.into()),
            Goal::Outcome if self.has_regions => Ok(if self.nimbers.is_zero(part)? { LOSE } else { WIN }),
            _ => self.driver.value(part, goal),
        }
    }

    fn reaches(&mut self, part: &Part, goal: Goal, need: i64) -> Attempt<bool> {
        match goal {
            Goal::Outcome if self.has_regions => Ok(self.value(part, goal)? >= need),
            _ => self.driver.reaches(part, goal, need),
        }
    }
}

struct Builder<'b> {
    ground: Arc<Ground>,
    instance: &'b Instance,
    settings: &'b Settings,
}

fn scale(instance: &Instance) -> Scale {
    if instance.rules.scored { Scale::Score } else { Scale::Plies }
}

impl Builder<'_> {
    fn claims<const N: usize>(&self, game: &Positional) -> Attempt<Box<dyn Engine>> {
        let board = Claims::<N>::new(&self.ground, game);
        self.tell("cells to claim and lines to complete", board.symmetries());
        Ok(Box::new(Driver::new(board, Scale::Plies, self.settings)?))
    }

    fn exclusion<const N: usize>(&self, conflicts: Conflicts) -> Attempt<Box<dyn Engine>> {
        let board = Exclusion::<N>::new(&self.ground, conflicts);
        self.tell("moves that rule each other out", board.symmetries());
        self.on(board, true)
    }

    fn masks<const N: usize>(&self) -> Attempt<Box<dyn Engine>> {
        let board = Masks::<N>::new(&self.ground, self.instance.rules.scored)?;
        self.tell("masks", board.symmetries());
        self.on(board, false)
    }

    fn on<B: Board>(&self, board: B, has_regions: bool) -> Attempt<Box<dyn Engine>> {
        let driver = Driver::new(board.twin()?, scale(self.instance), self.settings)?;
        if self.instance.rules.no_grundy.is_some() {
            return Ok(Box::new(driver));
        }
        Ok(Box::new(Impartial { driver, nimbers: Nimbers::new(board, self.settings)?, has_regions }))
    }

    fn tell(&self, shape: &'static str, symmetries: usize) {
        self.settings.trace.tell(&Event::Grounded { cells: self.ground.cells.len(), shape, symmetries });
    }

    /// `None` where the rules lack the shape.
    fn read<T>(&self, shape: &'static str, read: Attempt<T>) -> Attempt<Option<T>> {
        match read {
            Err(Halt::Declined(why)) => {
                self.settings.trace.tell(&Event::Declined { method: shape, reason: why.0 });
                Ok(None)
            }
            other => other.map(Some),
        }
    }
}

/// The fastest engine that the ground rules allow, for positions like `root`.
pub fn grounded(
    instance: &Instance,
    ground: Arc<Ground>,
    root: &Part,
    settings: &Settings,
) -> Attempt<Box<dyn Engine>> {
    let builder = Builder { ground, instance, settings };
    let ground = &builder.ground;
    if !instance.rules.scored {
        if let Some(conflicts) = builder.read("graph of conflicts", Conflicts::read(ground))? {
            return match conflicts.len() {
                ..=64 => builder.exclusion::<1>(conflicts),
                65..=128 => builder.exclusion::<2>(conflicts),
                129..=192 => builder.exclusion::<3>(conflicts),
                _ => builder.exclusion::<8>(conflicts),
            };
        }
        if let Some(game) = builder.read("positional game", Positional::read(ground, &settings.budget))? {
            let mut engine = match ground.cells.len() {
                ..=64 => builder.claims::<1>(&game),
                65..=128 => builder.claims::<2>(&game),
                _ => builder.claims::<4>(&game),
            }?;
            if engine.takes(root) {
                return Ok(engine);
            }
        }
    }
    match bits_needed(&ground.cells) {
        ..=64 => builder.masks::<1>(),
        65..=128 => builder.masks::<2>(),
        129..=256 => builder.masks::<4>(),
        257..=512 => builder.masks::<8>(),
        _ => Err(Halt::declined("the cells have too many values")),
    }
}

pub fn plain(instance: &Arc<Instance>, root: &Part, settings: &Settings) -> Attempt<Box<dyn Engine>> {
    Ok(Box::new(Driver::new(Plain::new(instance, root, &settings.budget)?, scale(instance), settings)?))
}
