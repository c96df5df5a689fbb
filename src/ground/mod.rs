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
use crate::limits::Budget;
use crate::machine::{Instance, Part, Player};
use crate::symbolic::Declined;
use explore::Explorer;

/// How often the run starts again because a move wrote a value that a cell of an open type was not known to have.
const MOST_WIDENINGS: usize = 8;
const MOST_NODES_IN_CASES: usize = 20_000;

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

/// Is called often while rules are grounded, and may stop that.
pub type Pause<'p> = &'p mut dyn FnMut() -> Result<(), Refusal>;

/// The values that the moves may write, and that their cells were not thought to have.
fn unforeseen(diagram: &Diagram, cells: &Cells, actions: &[NodeId]) -> Vec<(usize, i64)> {
    let value_in = |leaf: &Leaf| if let Leaf::Unforeseen { cell, value } = *leaf { Some((cell, value)) } else { None };
    let mut found = Vec::new();
    for &action in actions {
        let leaf_at = |id| if let Node::Leaf(leaf) = &diagram[id] { value_in(leaf) } else { None };
        let all: Vec<_> = diagram.below(action).into_iter().filter_map(leaf_at).collect();
        // A diagram forgets what it has asked, so it has ways that no position takes.
        match (!all.is_empty()).then(|| diagram.cases(action, cells, MOST_NODES_IN_CASES)).flatten() {
            Some(cases) => found.extend(cases.iter().filter_map(|case| value_in(&case.leaf))),
            None => found.extend(all),
        }
    }
    found.retain(|&(cell, _)| cells.is_open(cell));
    found
}

impl Ground {
    /// The rules for positions whose lists are as long as those of `root`.
    pub fn new(instance: &Instance, root: &Part, budget: &Budget, pause: Pause) -> Result<Self, Refusal> {
        if instance.rules.splits {
            return Err("a move splits the position".into());
        }
        let mut cells = Cells::new(instance, root)?;
        let players = &Player::BOTH[..if instance.rules.impartial { 1 } else { 2 }];
        for _ in 0..MOST_WIDENINGS {
            let mut explorer = Explorer::new(instance, &cells, budget, pause)?;
            let actions = players.iter().map(|&player| explorer.actions(player)).collect::<Result<Vec<_>, _>>()?;
            let more = unforeseen(&explorer.diagram, &cells, &actions.concat());
            if !more.is_empty() {
                drop(explorer);
                cells.widen(&more)?;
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
