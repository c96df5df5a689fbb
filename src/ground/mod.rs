//! Ground rules: with the params fixed, a state of fixed size is a row of cells with a few values each, and the moves
//! and the endings are decision diagrams over those cells.
//!
//! The rules are run on cells whose values are unknown, and the run forks wherever one matters. Runs that come to the
//! same state share their future, so the diagrams are about as large as the rules are when their loops are unrolled.

mod assemble;
mod cells;
mod code;
mod datum;
mod diagram;
mod explore;
mod operate;
mod ordered;

pub use cells::{Cells, Values};
pub use datum::members;
pub use diagram::{Case, Cube, Diagram, Effect, Leaf, Node, NodeId};
pub use ordered::Ordered;

use crate::error::Error;
use crate::limits::{Budget, Stop};
use crate::machine::{Instance, Part, Player};
use crate::symbolic::Declined;
use explore::Explorer;

/// How often the run starts again because a move wrote a value that a cell of an open type was not known to have.
const MOST_WIDENINGS: usize = 8;

/// Why there are no ground rules.
pub enum Refusal {
    Declined(Declined),
    Failed(Error),
}

impl From<&str> for Refusal {
    fn from(why: &str) -> Self {
        Refusal::Declined(why.into())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Refusal::Failed(error)
    }
}

impl Stop for Refusal {
    fn is_end_of_allowance(&self) -> bool {
        matches!(self, Refusal::Failed(error) if error.is_end_of_allowance())
    }
}

/// The rules for one player to move.
pub struct Turn {
    /// One for each try at a move. Its leaves are [`Leaf::Nothing`] where the move is illegal.
    pub actions: Vec<NodeId>,
    /// The end of the game if the player has a move, and if the player has none.
    pub ending: NodeId,
    pub stuck_ending: NodeId,
}

pub struct Ground {
    pub cells: Cells,
    pub diagram: Diagram,
    /// By player. An impartial game has one.
    pub turns: Vec<Turn>,
}

impl Ground {
    /// The rules for positions whose lists are as long as those of `root`.
    pub fn new(instance: &Instance, root: &Part, budget: &Budget) -> Result<Self, Refusal> {
        if instance.rules.splits {
            return Err("a move splits the position".into());
        }
        let mut cells = Cells::new(instance, root)?;
        let players = &Player::BOTH[..if instance.rules.impartial { 1 } else { 2 }];
        for _ in 0..MOST_WIDENINGS {
            let mut explorer = Explorer::new(instance, &cells, budget)?;
            let actions = players.iter().map(|&player| explorer.actions(player)).collect::<Result<Vec<_>, _>>()?;
            if !explorer.unforeseen.is_empty() {
                let unforeseen = explorer.unforeseen;
                cells.widen(&unforeseen)?;
                continue;
            }
            let mut turns = Vec::new();
            for (&player, actions) in players.iter().zip(actions) {
                let [ending, stuck_ending] = explorer.endings(player)?;
                turns.push(Turn { actions, ending, stuck_ending });
            }
            let diagram = explorer.diagram;
            return Ok(Self { cells, diagram, turns });
        }
        Err("a cell takes ever more values".into())
    }
}
