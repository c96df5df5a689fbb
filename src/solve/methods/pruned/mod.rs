//! Pruned search, which finds the value of one position without those of most others, in a table of bounded size.
//! It is two methods: one on [ground rules](crate::ground), and one on the machine for whatever is left.

mod bits;
mod board;
mod boards;
mod driver;
mod engine;
mod nimbers;
mod search;
mod table;

use crate::error::{Cause, ErrorKind, Result};
use crate::ground::{Ground, Refusal};
use crate::machine::{LegalMove, Part};
use crate::solve::halt::{Attempt, Halt};
use crate::solve::known::Lookup;
use crate::solve::solver::{Bid, Interest, Method, Question, Scope, Solver};
use crate::solve::trace::Event;
use crate::solve::value::Goal;
use engine::Engine;
use enum_map::EnumMap;
use hashbrown::HashMap;
use std::sync::Arc;

/// What a solver keeps of pruned search.
#[derive(Default)]
pub struct Pruning {
    /// Whether the values of all positions are wanted, so that nothing is to be gained.
    pub is_off: bool,
    grounded: Option<Box<dyn Engine>>,
    plain: Option<Box<dyn Engine>>,
    /// Whether the plain engine has been quicker than search.
    has_plain_won: bool,
}

/// The values that it has been asked for.
#[derive(Default)]
struct Answers(EnumMap<Goal, HashMap<Vec<i64>, i64>>);

impl Lookup for Answers {
    fn goals(&self) -> &[Goal] {
        &[Goal::Outcome, Goal::Plies, Goal::Grundy, Goal::Score]
    }

    fn value(&self, position: &[i64], goal: Goal) -> Option<i64> {
        self.0[goal].get(position).copied()
    }
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Declined(why) => why.into(),
            Refusal::Failed(error) => error.into(),
        }
    }
}

/// Search goes only where play does, so it is the one to report an error in the rules, or a lack of memory.
fn left_to_search(halt: Halt) -> Halt {
    match halt {
        Halt::Failed(error)
            if error.kind() != ErrorKind::Limit || !matches!(error.cause(), Cause::Stopped | Cause::Work) =>
        {
            Halt::declined(error.message())
        }
        other => other,
    }
}

fn may_prune(solver: &Solver, question: Question) -> bool {
    matches!(question.scope, Scope::Position { .. })
        && !solver.pruning.is_off
        && !solver.instance.rules.splits
        && !solver.has_laws_for(question.goal)
        && !solver.met_cycle()
}

fn bid_on<'q>(question: Question<'q>, solve: fn(&mut Solver, &Part, Goal) -> Attempt<i64>) -> Attempt<Bid<'q>> {
    let Scope::Position { part, .. } = question.scope else { return Err(Halt::declined("it solves one position")) };
    let goal = question.goal;
    let work = move |solver: &mut Solver| {
        let value = match solver.machine.expand(part)? {
            Some(end) => goal.ended(end.value),
            None => solve(solver, part, goal).map_err(left_to_search)?,
        };
        let answers = &mut solver.known.growing::<Answers>().0[goal];
        // They only spare a question its second asking.
        if answers.len() >= 1 << 12 {
            answers.clear();
        }
        answers.insert(part.to_vec(), value);
        Ok(None)
    };
    Ok(Bid { head_start: 0, work: Box::new(work) })
}

/// Gives search its share of `steps`, unless it has run out of memory before.
fn searched(solver: &mut Solver, part: &Part, goal: Goal, steps: u64, has_room: &mut bool) -> Attempt<Option<i64>> {
    let steps = (steps as f64 * solver.settings.tuning.share_beside_pruning) as u64;
    if !*has_room || steps == 0 {
        return Ok(None);
    }
    let value = match solver.budget.clone().within(steps, || solver.search(part, goal)) {
        Err(error) if error.cause() == Cause::Memory => {
            solver.searches[goal] = None;
            *has_room = false;
            None
        }
        other => other?,
    };
    if value.is_none() && solver.met_cycle() {
        return Err(Halt::declined("there is a cycle"));
    }
    Ok(value)
}

pub struct OnGround;

impl Method for OnGround {
    fn name(&self) -> &'static str {
        "ground rules"
    }

    fn interest(&self, solver: &Solver, question: Question) -> Option<Interest> {
        let tuning = &solver.settings.tuning;
        let is_board = matches!(question.scope, Scope::Position { part, .. } if part.len() > tuning.least_cells);
        let head_start = if solver.pruning.grounded.is_some() { 0 } else { tuning.before_grounding };
        (is_board && may_prune(solver, question)).then_some(Interest { head_start, wants_box: false })
    }

    fn bid<'q>(&self, _solver: &mut Solver, question: Question<'q>) -> Attempt<Bid<'q>> {
        bid_on(question, solve_on_ground)
    }
}

/// What grounding will cost is not known, so it takes turns with search.
fn solve_on_ground(solver: &mut Solver, part: &Part, goal: Goal) -> Attempt<i64> {
    let settings = solver.settings.clone();
    let instance = solver.instance.clone();
    let mut steps = settings.tuning.first_grounding;
    let mut has_room = true;
    // A position of another shape than the last is not worth new ground rules if it is small.
    if solver.pruning.grounded.take_if(|engine| !engine.takes(part)).is_some()
        && let Some(value) = searched(solver, part, goal, steps, &mut has_room)?
    {
        return Ok(value);
    }
    loop {
        if let Some(engine) = &mut solver.pruning.grounded {
            let value = engine.value(part, goal)?;
            settings.trace.tell(&Event::ran("pruned search on ground rules", goal));
            return Ok(value);
        }
        solver.pruning.grounded = settings.budget.within(steps, || {
            let ground = Ground::new(&instance, part, &settings.budget)?;
            engine::grounded(&instance, Arc::new(ground), part, &settings)
        })?;
        if solver.pruning.grounded.is_some() {
            solver.searches[goal] = None;
        } else if steps >= settings.tuning.most_grounding {
            return Err(Halt::declined("the rules take too long to ground"));
        } else if let Some(value) = searched(solver, part, goal, steps / 4, &mut has_room)? {
            return Ok(value);
        }
        steps = steps.saturating_mul(16).min(settings.tuning.most_grounding);
    }
}

pub struct OnMachine;

impl Method for OnMachine {
    fn name(&self) -> &'static str {
        "pruned search"
    }

    fn interest(&self, solver: &Solver, question: Question) -> Option<Interest> {
        let head_start = if solver.pruning.has_plain_won { 0 } else { solver.settings.tuning.before_pruning };
        (question.goal != Goal::Grundy && may_prune(solver, question))
            .then_some(Interest { head_start, wants_box: false })
    }

    fn bid<'q>(&self, _solver: &mut Solver, question: Question<'q>) -> Attempt<Bid<'q>> {
        bid_on(question, solve_on_machine)
    }
}

/// Where most positions are met again and again, as in a table of dynamic programming, search is the quicker; and there
/// is no telling beforehand. So the two take turns until one has the answer, or search has no more room.
fn solve_on_machine(solver: &mut Solver, part: &Part, goal: Goal) -> Attempt<i64> {
    let settings = solver.settings.clone();
    let mut steps = settings.tuning.before_pruning.max(1);
    let mut has_room = true;
    loop {
        if !solver.pruning.has_plain_won
            && let Some(value) = searched(solver, part, goal, steps, &mut has_room)?
        {
            return Ok(value);
        }
        let engine = match &mut solver.pruning.plain {
            Some(engine) => engine,
            empty => empty.insert(engine::plain(&solver.instance, part, &settings)?),
        };
        let value = match has_room && !solver.pruning.has_plain_won {
            true => settings.budget.within(steps, || engine.value(part, goal))?,
            false => Some(engine.value(part, goal)?),
        };
        if let Some(value) = value {
            solver.pruning.has_plain_won = true;
            settings.trace.tell(&Event::ran("pruned search", goal));
            return Ok(value);
        }
        steps = steps.saturating_mul(2);
    }
}

impl Solver {
    fn engine(&mut self) -> Option<&mut Box<dyn Engine>> {
        let Pruning { grounded, plain, has_plain_won, is_off } = &mut self.pruning;
        let plain = if *has_plain_won { plain.as_mut() } else { None };
        if *is_off { None } else { grounded.as_mut().or(plain) }
    }

    /// Whether pruned search is in use, for which a bound is much cheaper than a value.
    pub fn is_pruning(&mut self) -> bool {
        self.engine().is_some()
    }

    /// Whether a move that leads to one position is worth at least `need` to its player, as far as pruned search can
    /// tell. `goal` is the game's own, and not the Grundy value.
    pub fn pruned_offer_reaches(&mut self, played: &LegalMove, goal: Goal, need: i64) -> Result<Option<bool>> {
        let next = Part::of(&played.parts[0]);
        let own = match goal {
            Goal::Plies => Some(need + need.signum()),
            _ => need.checked_sub(played.gain),
        };
        let Some(own) = own.filter(|own| own.unsigned_abs() < 1 << 62) else { return Ok(None) };
        if self.machine.expand(next)?.is_some() {
            return Ok(None);
        }
        let Some(engine) = self.engine() else { return Ok(None) };
        match engine.reaches(next, goal, if played.again { own } else { 1 - own }).map_err(left_to_search) {
            Ok(reaches) => Ok(Some(reaches == played.again)),
            Err(Halt::Failed(error)) => Err(error),
            Err(Halt::Declined(_) | Halt::OutOfWork) => Ok(None),
        }
    }
}
