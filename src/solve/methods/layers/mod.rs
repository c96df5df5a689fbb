//! Ply by ply, for games in which a position is always the same number of moves from the start, as when each move adds
//! a piece. `passes` gives values; `census` only counts outcomes, and is faster at that.

mod census;
mod passes;

use crate::machine::Part;
use crate::solve::halt::{Attempt, Halt};
use crate::solve::solver::{Bid, Interest, Method, Question, Scope, Solver};
use crate::solve::store::Packing;
use crate::solve::trace::Event;
use crate::solve::value::{Counts, Goal};
use passes::Layers;

/// Each run starts from nothing. Where questions keep coming from outside the layers, search shares more between them.
const MOST_RUNS: usize = 2;

pub struct PlyByPly;

impl Method for PlyByPly {
    fn name(&self) -> &'static str {
        "layers"
    }

    fn interest(&self, solver: &Solver, question: Question) -> Option<Interest> {
        let tuning = &solver.settings.tuning;
        let goal = question.goal;
        let runs = || solver.histories[goal].runs.get(self.name()).copied().unwrap_or(0);
        let head_start = match question.scope {
            _ if solver.instance.rules.splits => return None,
            Scope::Reachable(_) if !solver.has_laws_for(Goal::Outcome) => tuning.before_counting,
            Scope::Position { .. } if goal == Goal::Outcome && !tuning.layers_for_outcomes => return None,
            Scope::Position { .. } if !solver.has_laws_for(goal) && runs() < MOST_RUNS => tuning.before_layers,
            _ => return None,
        };
        Some(Interest { head_start, wants_box: false })
    }

    fn bid<'q>(&self, solver: &mut Solver, question: Question<'q>) -> Attempt<Bid<'q>> {
        let goal = question.goal;
        let work: crate::solve::solver::Work = match question.scope {
            Scope::Position { part, .. } => {
                let packing = packing(solver, part)?;
                Box::new(move |solver| solve(solver, part, goal, &packing).map(|()| None))
            }
            Scope::Reachable(root) => {
                let packing = packing(solver, root)?;
                Box::new(move |solver| count(solver, root, goal, &packing).map(Some))
            }
            Scope::Box { .. } => return Err(Halt::declined("a box has no one start")),
        };
        Ok(Bid { head_start: 0, work })
    }
}

/// How the positions that search has met pack into a word.
fn packing(solver: &Solver, root: &Part) -> Attempt<Packing> {
    let packing = match solver.searches.values().flatten().max_by_key(|search| search.store.len()) {
        Some(search) => search.store.packing().cloned(),
        None => Packing::new(root, &solver.instance.domains),
    };
    packing.ok_or_else(|| Halt::declined("the positions do not fit in a word"))
}

fn solve(solver: &mut Solver, root: &Part, goal: Goal, packing: &Packing) -> Attempt<()> {
    solver.known.remove::<Layers>(goal);
    let layers = Layers::solve(&solver.instance, root, goal, packing, false, &solver.budget)?;
    solver.settings.trace.tell(&Event::ran("ply by ply", goal));
    solver.known.add(layers);
    Ok(())
}

fn count(solver: &Solver, root: &Part, goal: Goal, packing: &Packing) -> Attempt<Counts> {
    let trace = &solver.settings.trace;
    if goal == Goal::Outcome {
        match census::count(&solver.instance, root, packing, &solver.budget).map_err(Halt::unless_out_of_room) {
            Err(Halt::Declined(why)) => trace.tell(&Event::Declined { method: "census", reason: why.0 }),
            counted => return counted.inspect(|_| trace.tell(&Event::ran("a census", goal))),
        }
    }
    let layers = Layers::solve(&solver.instance, root, goal, packing, true, &solver.budget)?;
    trace.tell(&Event::ran("ply by ply", goal));
    Ok(layers.counts)
}
