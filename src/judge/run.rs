//! The game as a judge's reference solution: cases in, what `output` prints out.

use super::read::{self, Reader};
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::limits::Budget;
use crate::machine::sample::Case;
use crate::machine::{Instance, Machine, Player, Position, Program, QueryHandler, Setup, Value, misfit};
use crate::rules::ir::Query;
use crate::solve::oracle::LawsUsed;
use crate::solve::{Goal, Lent, Solver, Solvers};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Answers the solver calls of `output`.
struct Answerer {
    solvers: Solvers,
    /// For the params of the present case.
    current: Option<Lent>,
    position: Position,
    /// The first position asked about in the present case.
    first: Option<Position>,
}

impl Answerer {
    fn put_back(&mut self) {
        if let Some(lent) = self.current.take() {
            self.solvers.keep(lent);
        }
    }

    fn begin_case(&mut self, instance: &Arc<Instance>) -> Result<()> {
        self.first = None;
        if self.current.as_ref().is_none_or(|lent| lent.params != self.solvers.params_of(instance)) {
            self.put_back();
            self.current = Some(self.solvers.lend(instance)?);
        }
        Ok(())
    }
}

/// The number of winning moves, or the values that they give one choice.
fn about_winning_moves(solver: &mut Solver, position: &Position, choice: Option<&str>) -> Result<Value> {
    let rules = solver.instance.rules.clone();
    let mut count = 0;
    let mut chosen = Vec::new();
    solver.winning_moves(position, false, &mut |_, played| {
        count += 1;
        let named = played.named_choices(&rules).filter(|(name, _)| Some(*name) == choice);
        chosen.extend(named.map(|(_, value)| value.clone()));
        ControlFlow::Continue(())
    })?;
    Ok(if choice.is_some() { Value::List(chosen) } else { Value::Int(count) })
}

impl QueryHandler for Answerer {
    fn ask(&mut self, query: &Query, state: &mut [Value], turn: Player) -> Result<Value> {
        let Self { current: Some(Lent { solver, .. }), position, first, .. } = self else {
            return Err(Error::rules("the solver cannot be called here"));
        };
        solver.instance.fill(state, turn, position)?;
        position.parts().try_for_each(|part| solver.machine.require_exists(part))?;
        first.get_or_insert_with(|| position.clone());
        let mut worth = |goal: Goal| {
            solver.require_defined(goal)?;
            solver.worth(position, goal)
        };
        Ok(match query {
            Query::Outcome => worth(Goal::Outcome)?.word().into(),
            Query::Winner => match worth(Goal::Outcome)?.outcome().winner(turn) {
                Some(winner) => winner.name(&solver.instance.rules).into(),
                None => "Draw".into(),
            },
            Query::Plies => worth(Goal::Plies)?.plies().unwrap_or(-1).into(),
            Query::Grundy => worth(Goal::Grundy)?.word().into(),
            Query::Score => worth(Goal::Score)?.word().into(),
            Query::WinningMoves => about_winning_moves(solver, position, None)?,
            Query::WinningChoices(name) => about_winning_moves(solver, position, Some(name))?,
        })
    }
}

pub struct Runner {
    program: Arc<Program>,
    budget: Budget,
    /// The machine holds it too, while it runs `output`.
    answerer: Arc<Mutex<Answerer>>,
    /// The machine of the last case, with all its params, and the start values that they give.
    last: Option<(Case, Machine, Vec<Option<Value>>)>,
}

impl Runner {
    pub fn new(solvers: Solvers) -> Self {
        Self {
            program: solvers.program.clone(),
            budget: solvers.settings.budget.clone(),
            answerer: Arc::new(Mutex::new(Answerer {
                solvers,
                current: None,
                position: Position::default(),
                first: None,
            })),
            last: None,
        }
    }

    fn answerer(&self) -> MutexGuard<'_, Answerer> {
        self.answerer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Trades its solvers for `others`.
    pub fn swap_solvers(&mut self, others: &mut Solvers) {
        let mut answerer = self.answerer();
        answerer.put_back();
        std::mem::swap(&mut answerer.solvers, others);
    }

    pub fn laws_used(&self) -> LawsUsed {
        let mut answerer = self.answerer();
        answerer.put_back();
        answerer.solvers.laws_used()
    }

    /// Shows `look` the solver of the last case, and the first position that its `output` asked about.
    pub fn with_last_solver<T>(&self, look: impl FnOnce(&mut Solver, &Position) -> T) -> Option<T> {
        let Answerer { current, first, .. } = &mut *self.answerer();
        Some(look(&mut current.as_mut()?.solver, first.as_ref()?))
    }

    /// The machine for a case and its state, if the case is within the types and keeps the input's guarantees.
    pub fn admit(&mut self, case: &Case) -> Result<(&mut Machine, Vec<Option<Value>>)> {
        let rules = &self.program.rules;
        let budget = &self.budget;
        let is_param = |variable: usize| rules.variables[variable].global.is_some();
        let kept = self
            .last
            .take()
            .filter(|last| (0..case.len()).all(|variable| !is_param(variable) || last.0[variable] == case[variable]));
        let fresh = || {
            let params = rules.params_among(case);
            let mut setup = Setup::with(&self.program, budget, &params)?;
            let starts = rules
                .state
                .iter()
                .map(|&variable| if rules.layout.reads(variable) { Ok(None) } else { setup.input_default(variable) })
                .collect::<Result<_>>()?;
            let instance = setup.finish(&[&rules.layout.requires[..], &[rules.layout.output]].concat())?;
            Ok::<_, Error>((params, Machine::new(&instance, budget)?, starts))
        };
        let (_, machine, starts) = self.last.insert(kept.map_or_else(fresh, Ok)?);
        let mut state: Vec<Option<Value>> = rules
            .state
            .iter()
            .zip(&*starts)
            .map(|(&variable, start)| case[variable].as_ref().or(start.as_ref()).cloned())
            .collect();
        for ((value, domain), &variable) in state.iter_mut().zip(&machine.instance.domains).zip(&rules.state) {
            let admitted = match value {
                Some(Value::List(parts)) if !rules.variables[variable].ty.on_heap() => {
                    parts.iter_mut().try_for_each(|part| part.admit(domain))
                }
                _ => value.iter_mut().try_for_each(|value| value.admit(domain)),
            };
            admitted.map_err(|why| misfit(rules, variable, why))?;
        }
        for &require in &rules.layout.requires {
            if machine.call_on_case(require, &state)? == 0 {
                return Err(
                    Error::input("the input breaks a guarantee").at(&rules.source, rules.functions[require].span)
                );
            }
        }
        Ok((machine, state))
    }

    /// What `output` prints for all the cases of an input. Only a batch of them is in memory at a time.
    pub fn answer_all(&mut self, input: &str) -> Result<String> {
        let program = self.program.clone();
        let budget = self.budget.clone();
        let mut claim = budget.claim();
        claim.set(input.len())?;
        let input = read::cleaned(input);
        let mut reader = Reader::new(&program, &input, &budget)?;
        let mut printed = String::new();
        let mut number = 0;
        loop {
            let batch = reader.next_batch()?;
            if batch.is_empty() {
                return Ok(printed);
            }
            for case in batch {
                number += 1;
                printed += &self.answer(&case.values).map_err(|error| case.locate(error, number))?;
            }
            claim.set(input.len() + printed.len())?;
        }
    }

    /// What `output` prints for a case.
    pub fn answer(&mut self, case: &Case) -> Result<String> {
        let had_others = !self.answerer().solvers.is_empty();
        match self.answer_once(case) {
            // The solvers of other cases have been dropped, which may have made room.
            Err(error) if error.cause() == Cause::Memory && had_others => self.answer_once(case),
            other => other,
        }
    }

    fn answer_once(&mut self, case: &Case) -> Result<String> {
        let answerer = self.answerer.clone();
        let (machine, state) = self.admit(case)?;
        answerer.lock().unwrap_or_else(PoisonError::into_inner).begin_case(&machine.instance)?;
        let printed = machine.output(&state, answerer);
        if printed.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit) {
            let mut answerer = self.answerer();
            answerer.put_back();
            answerer.solvers.clear();
        }
        printed
    }
}
