//! Pruned search, which finds the value of one position without those of most others, in a table of bounded size.
//! It is two methods: one on [ground rules](crate::ground), and one on the machine for whatever is left.

mod bits;
mod board;
mod boards;
mod driver;
mod engine;
mod forms;
mod nimbers;
mod search;
mod table;

pub use forms::{Valuer, valuer};

use crate::error::{Cause, ErrorKind, Result};
use crate::ground::{Ground, Refusal};
use crate::machine::{LegalMove, Part};
use crate::solve::halt::{Attempt, Halt};
use crate::solve::known::Lookup;
use crate::solve::solver::{Bid, Interest, Method, Question, Scope, Settings, Solver};
use crate::solve::trace::Event;
use crate::solve::value::Goal;
use engine::Engine;
use enum_map::EnumMap;
use hashbrown::HashMap;
use std::ops::ControlFlow;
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
    /// Whether a question has been answered sooner than the rules were grounded.
    has_outrun_grounding: bool,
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

/// Search, and pruned search on the machine, which take turns at one question. Where most positions are met again and
/// again, as in a table of dynamic programming, search is the quicker; and there is no telling beforehand.
struct Rivals<'q> {
    part: &'q Part,
    goal: Goal,
    /// Whether each is still in the running.
    has_search: bool,
    has_pruning: bool,
}

impl<'q> Rivals<'q> {
    fn new(part: &'q Part, goal: Goal) -> Self {
        Self { part, goal, has_search: true, has_pruning: goal != Goal::Grundy }
    }

    /// They share `steps`. The longer the race, the more go to pruned search, which will not run out of memory.
    fn take_turns(&mut self, solver: &mut Solver, steps: u64) -> Attempt<Option<i64>> {
        let lead = (steps as f64 / solver.settings.tuning.even_race).sqrt().clamp(0.2, 5.0);
        let for_pruning = if self.has_pruning { (steps as f64 * lead / (1.0 + lead)) as u64 } else { 0 };
        if let Some(value) = self.search(solver, steps - for_pruning)? {
            return Ok(Some(value));
        }
        if !self.has_pruning {
            return Ok(None);
        }
        let budget = solver.budget.clone();
        let pruned = budget.within(for_pruning, || self.prune(solver));
        if self.has_search && matches!(&pruned, Err(Halt::Failed(error)) if error.cause() == Cause::Memory) {
            // Search has taken it all, and would be the next to run out.
            solver.searches[self.goal] = None;
            self.has_search = false;
            return Ok(None);
        }
        match pruned.map_err(left_to_search) {
            Err(Halt::Declined(why)) => {
                solver.settings.trace.tell(&Event::Declined { method: OnMachine.name(), reason: why.0 });
                solver.pruning.plain = None;
                self.has_pruning = false;
                Ok(None)
            }
            other => other,
        }
    }

    fn search(&mut self, solver: &mut Solver, steps: u64) -> Attempt<Option<i64>> {
        if !self.has_search || !solver.settings.tuning.has_race {
            return Ok(None);
        }
        let value = match solver.budget.clone().within(steps, || solver.search(self.part, self.goal)) {
            Err(error) if error.cause() == Cause::Memory => {
                solver.searches[self.goal] = None;
                self.has_search = false;
                None
            }
            other => other?,
        };
        if value.is_none() && solver.met_cycle() {
            return Err(Halt::declined("there is a cycle"));
        }
        Ok(value)
    }

    fn prune(&self, solver: &mut Solver) -> Attempt<i64> {
        let engine = match &mut solver.pruning.plain {
            Some(engine) => engine,
            empty => empty.insert(engine::plain(&solver.instance, self.part, &solver.settings)?),
        };
        let value = engine.value(self.part, self.goal)?;
        solver.pruning.has_plain_won = true;
        solver.settings.trace.tell(&Event::ran("pruned search", self.goal));
        Ok(value)
    }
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
        (is_board && !solver.pruning.has_outrun_grounding && may_prune(solver, question))
            .then_some(Interest { head_start, wants_box: false })
    }

    fn bid<'q>(&self, _solver: &mut Solver, question: Question<'q>) -> Attempt<Bid<'q>> {
        bid_on(question, solve_on_ground)
    }
}

fn solve_on_ground(solver: &mut Solver, part: &Part, goal: Goal) -> Attempt<i64> {
    let mut rivals = Rivals::new(part, goal);
    // A position of another shape than the last is not worth new ground rules if it is small.
    if solver.pruning.grounded.take_if(|engine| !engine.takes(part)).is_some()
        && let Some(value) = rivals.search(solver, solver.settings.tuning.first_grounding)?
    {
        return Ok(value);
    }
    let engine = match solver.pruning.grounded.take() {
        Some(engine) => engine,
        None => match ground_beside(solver, rivals)? {
            ControlFlow::Continue(engine) => engine,
            ControlFlow::Break(value) => return Ok(value),
        },
    };
    let value = solver.pruning.grounded.insert(engine).value(part, goal)?;
    solver.settings.trace.tell(&Event::ran("pruned search on ground rules", goal));
    Ok(value)
}

/// What grounding will cost is not known, so its rivals get turns on the way, and may well find the value first.
fn ground_beside(solver: &mut Solver, mut rivals: Rivals) -> Attempt<ControlFlow<i64, Box<dyn Engine>>> {
    let (instance, settings) = (solver.instance.clone(), solver.settings.clone());
    let Settings { budget, tuning, .. } = &settings;
    let (part, goal) = (rivals.part, rivals.goal);
    let mut stint = tuning.first_grounding;
    // Rules that ground badly swell, and that takes far more time than their steps tell.
    let cost = || budget.spent().saturating_add(budget.memory_used() as u64 * tuning.steps_per_ground_byte);
    let mut due = cost().saturating_add(stint);
    let mut by_rivals = Ok(None);
    let mut pause = || {
        if cost() < due {
            return Ok(());
        }
        by_rivals = rivals.take_turns(solver, (stint as f64 * tuning.share_beside_grounding) as u64);
        stint = stint.saturating_mul(2);
        due = cost().saturating_add(stint);
        match by_rivals {
            Ok(None) if stint < tuning.most_grounding => Ok(()),
            _ => Err(Refusal::from("the rules take too long to ground")),
        }
    };
    let ground = Ground::new(&instance, part, budget, &mut pause);
    if let Some(value) = by_rivals? {
        solver.pruning.has_outrun_grounding = true;
        return Ok(ControlFlow::Break(value));
    }
    let ground = Arc::new(ground?);
    solver.searches[goal] = None;
    solver.pruning.plain = None;
    engine::grounded(&instance, ground, part, &settings).map(ControlFlow::Continue)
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

fn solve_on_machine(solver: &mut Solver, part: &Part, goal: Goal) -> Attempt<i64> {
    let mut rivals = Rivals::new(part, goal);
    let mut steps = solver.settings.tuning.before_pruning;
    while rivals.has_search && solver.settings.tuning.has_race && !solver.pruning.has_plain_won {
        steps = steps.saturating_mul(2).max(1);
        if let Some(value) = rivals.take_turns(solver, steps)? {
            return Ok(value);
        }
        if !rivals.has_pruning {
            return Err(Halt::declined("it has given up"));
        }
    }
    rivals.prune(solver)
}

impl Solver {
    fn engine(&mut self) -> Option<&mut Box<dyn Engine>> {
        let Pruning { grounded, plain, has_plain_won, is_off, .. } = &mut self.pruning;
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
