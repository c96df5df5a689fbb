//! Partizan values on ground rules: a region at a time, and once for all the mirror images of a position.

use super::board::{Board, Choice};
use super::boards::{Conflicts, Exclusion, Masks, bits_needed};
use super::driver::out_of_reach;
use super::left_to_search;
use super::search::{DEEPEST, NODE_STEPS};
use crate::ground::{Ground, Refusal};
use crate::limits::Claim;
use crate::machine::{Instance, Part};
use crate::partizan::{FormId, Forms, Options, Side};
use crate::solve::halt::{Attempt, Halt};
use crate::solve::solver::Settings;
use crate::solve::trace::Event;
use hashbrown::HashMap;
use std::hash::Hash;
use std::sync::Arc;

/// The first stints that grounding may take.
const STINTS: u64 = 4;

/// A board whose nodes stand alone and all have keys, and on which either player may move next. Of the moves that it
/// leaves out, each is dominated by one that it lists.
pub trait TwoSided: Board<Key: Eq + Hash> {
    /// `node` with `side` to move, unless an ending keeps that side from moving.
    fn for_side(&mut self, node: &Self::Node, side: Side) -> Attempt<Option<Self::Node>>;
}

pub trait Valuer: Send {
    /// Whether it was made for such a position.
    fn takes(&mut self, part: &Part) -> bool;

    fn form(&mut self, forms: &mut Forms, part: &Part) -> Attempt<FormId>;
}

struct OnBoard<B: TwoSided> {
    board: B,
    known: HashMap<B::Key, FormId>,
    settings: Settings,
    claim: Claim,
}

impl<B: TwoSided> OnBoard<B> {
    fn of_regions(&mut self, forms: &mut Forms, mut rest: B::Node, depth: usize) -> Attempt<FormId> {
        let mut sum = FormId::ZERO;
        loop {
            let taken = self.board.take_region(&mut rest);
            let own = self.of_region(forms, taken.unwrap_or(rest), depth)?;
            sum = forms.add(sum, own)?;
            if taken.is_none() {
                return Ok(sum);
            }
        }
    }

    fn of_region(&mut self, forms: &mut Forms, node: B::Node, depth: usize) -> Attempt<FormId> {
        let (key, _) = self.board.key(&node).ok_or_else(out_of_reach)?;
        if let Some(&form) = self.known.get(&key) {
            return Ok(form);
        }
        if depth > DEEPEST {
            return Err(Halt::declined("play is very long, or goes round in a cycle"));
        }
        let mut options = Options::default();
        let mut choices: Vec<Choice> = Vec::new();
        for side in Side::BOTH {
            let Some(mut own) = self.board.for_side(&node, side)? else { continue };
            choices.clear();
            self.board.moves(&mut own, B::ORDERS.len() - 1, &mut choices)?;
            for choice in &choices {
                let next = self.board.play(&own, choice.id).node;
                options[side].push(self.of_regions(forms, next, depth + 1)?);
            }
            self.settings.budget.spend(NODE_STEPS + 10 * choices.len() as u64)?;
        }
        let form = forms.of_options(options)?;
        self.settings.budget.count_positions(1);
        if self.known.len() == self.known.capacity() {
            // While the table grows, the old one is there too.
            self.claim.set(3 * self.known.allocation_size())?;
        }
        self.known.insert(key, form);
        Ok(form)
    }
}

impl<B: TwoSided> Valuer for OnBoard<B> {
    fn takes(&mut self, part: &Part) -> bool {
        self.board.start(part).is_some()
    }

    fn form(&mut self, forms: &mut Forms, part: &Part) -> Attempt<FormId> {
        let root = self.board.start(part).ok_or_else(out_of_reach)?;
        self.of_regions(forms, root, 0)
    }
}

struct Builder<'b> {
    ground: Arc<Ground>,
    settings: &'b Settings,
}

impl Builder<'_> {
    fn on<B: TwoSided>(&self, board: B, shape: &'static str, symmetries: usize) -> Attempt<Box<dyn Valuer>> {
        let settings = self.settings.clone();
        settings.trace.tell(&Event::Grounded { cells: self.ground.cells.len(), shape, symmetries });
        Ok(Box::new(OnBoard { board, known: HashMap::new(), claim: settings.budget.claim(), settings }))
    }

    fn exclusion<const N: usize>(&self, conflicts: Conflicts) -> Attempt<Box<dyn Valuer>> {
        let board = Exclusion::<N>::new(&self.ground, conflicts);
        let symmetries = board.symmetries();
        self.on(board, "moves that rule each other out", symmetries)
    }

    fn masks<const N: usize>(&self) -> Attempt<Box<dyn Valuer>> {
        let board = Masks::<N>::new(&self.ground, false)?;
        let symmetries = board.symmetries();
        self.on(board, "masks", symmetries)
    }
}

/// For positions like `root`, of a game in which the players have different moves.
pub fn valuer(instance: &Instance, root: &Part, settings: &Settings) -> Attempt<Box<dyn Valuer>> {
    let budget = &settings.budget;
    let due = budget.spent().saturating_add(STINTS * settings.tuning.first_grounding);
    let mut pause =
        || if budget.spent() < due { Ok(()) } else { Err(Refusal::from("the rules take too long to ground")) };
    let ground = Ground::new(instance, root, budget, &mut pause).map_err(|refusal| left_to_search(refusal.into()))?;
    let builder = Builder { ground: Arc::new(ground), settings };
    if let Ok(conflicts) = Conflicts::read(&builder.ground) {
        return match conflicts.len() {
            ..=64 => builder.exclusion::<1>(conflicts),
            65..=128 => builder.exclusion::<2>(conflicts),
            _ => builder.exclusion::<8>(conflicts),
        };
    }
    match bits_needed(&builder.ground.cells) {
        ..=64 => builder.masks::<1>(),
        65..=128 => builder.masks::<2>(),
        129..=512 => builder.masks::<8>(),
        _ => Err(Halt::declined("the cells have too many values")),
    }
}
