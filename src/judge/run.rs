//! The game as a judge's reference solution: cases in, what `output` prints out.

use super::read::{self, Reader};
use crate::error::{Error, ErrorKind, Result};
use crate::machine::sample::Case;
use crate::machine::{Host, Machine, Position, Program, Setup, Value, misfit};
use crate::rules::ir::Query;
use crate::solve::oracle::LawsUsed;
use crate::solve::{Goal, Settings, Solver};
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Answers the solver calls of all the cases with one set of params.
pub struct Answerer {
    pub solver: Solver,
    position: Position,
    /// The first position asked about in the present case.
    pub first: Option<Position>,
}

impl Host for Answerer {
    fn ask(&mut self, query: &Query, state: &mut [Value], turn: i64) -> Result<Value> {
        let Self { solver, position, first } = self;
        solver.instance.fill(state, turn, position)?;
        position.parts().try_for_each(|part| solver.machine.require_exists(part))?;
        first.get_or_insert_with(|| position.clone());
        let mut value = |goal: Goal| solver.require_defined(goal).and_then(|()| solver.position_value(position, goal));
        Ok(match query {
            Query::Outcome => value(Goal::Outcome)?.into(),
            Query::Winner => match value(Goal::Outcome)? {
                0 => "Draw".into(),
                outcome => solver.instance.rules.players[(turn ^ i64::from(outcome < 0)) as usize].as_str().into(),
            },
            Query::Plies => Goal::plies(value(Goal::Plies)?).unwrap_or(-1).into(),
            Query::Grundy => value(Goal::Grundy)?.into(),
            Query::Score => value(Goal::Score)?.into(),
            Query::WinningMoves | Query::WinningChoices(_) => {
                let (rules, mut count, mut chosen) = (solver.instance.rules.clone(), 0i64, Vec::new());
                solver.winning_moves(position, false, &mut |_, played| {
                    count += 1;
                    chosen.extend(
                        played
                            .named_choices(&rules)
                            .filter(|choice| matches!(query, Query::WinningChoices(name) if **name == *choice.0))
                            .map(|choice| choice.1.clone()),
                    );
                    ControlFlow::Continue(())
                })?;
                if *query == Query::WinningMoves { count.into() } else { Value::List(chosen) }
            }
        })
    }
}

pub type Shared = Arc<Mutex<Answerer>>;

pub fn locked(answerer: &Shared) -> MutexGuard<'_, Answerer> {
    answerer.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Runner {
    program: Arc<Program>,
    settings: Settings,
    /// The params that the rules read; cases that agree on them share a solver.
    game_params: Vec<usize>,
    answerers: HashMap<Case, Shared>,
    /// The machine of the last case, with all its params, and the start values that they give.
    last: Option<(Case, Machine, Vec<Option<Value>>)>,
    pub laws_used: LawsUsed,
}

impl Runner {
    pub fn new(program: &Arc<Program>, settings: &Settings) -> Self {
        Self {
            program: program.clone(),
            settings: settings.clone(),
            game_params: program.rules.params_behind(program.rules.game_globals()),
            answerers: HashMap::new(),
            last: None,
            laws_used: LawsUsed::none(&program.rules),
        }
    }

    /// The machine for a case and its state, if the case is within the types and keeps the input's guarantees.
    pub fn admit(&mut self, case: &Case) -> Result<(&mut Machine, Vec<Option<Value>>)> {
        let (rules, budget) = (&self.program.rules, &self.settings.budget);
        let is_param = |variable: usize| rules.variables[variable].global.is_some();
        let kept = self
            .last
            .take()
            .filter(|last| (0..case.len()).all(|variable| !is_param(variable) || last.0[variable] == case[variable]));
        let fresh = || {
            let params: Case =
                (0..case.len()).map(|variable| case[variable].clone().filter(|_| is_param(variable))).collect();
            let mut setup = Setup::with(&self.program, budget, &params)?;
            let starts = rules
                .state
                .iter()
                .map(|&variable| if rules.layout.reads(variable) { Ok(None) } else { setup.default(variable) })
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
        let (program, budget) = (self.program.clone(), self.settings.budget.clone());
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
                printed += &self.answer(&case.values).map_err(|error| case.locate(error, number))?.0;
            }
            claim.set(input.len() + printed.len())?;
        }
    }

    /// What `output` prints for a case, and who answered its calls.
    pub fn answer(&mut self, case: &Case) -> Result<(String, Shared)> {
        let (machine, state) = self.admit(case)?;
        let (instance, budget) = (machine.instance.clone(), self.settings.budget.clone());
        // The instance has the defaults worked out, which may differ between cases that give the same values.
        let key: Case = self.game_params.iter().map(|&variable| instance.params[variable].clone()).collect();
        if !self.answerers.contains_key(&key)
            && (self.answerers.len() >= 1024 || budget.memory_used() > budget.memory_left() / 8)
        {
            self.answerers.clear();
        }
        let answerer = match self.answerers.entry(key) {
            std::collections::hash_map::Entry::Occupied(known) => known.get().clone(),
            std::collections::hash_map::Entry::Vacant(new) => new
                .insert(Arc::new(Mutex::new(Answerer {
                    solver: Solver::new(&instance, &self.settings)?,
                    position: Position::default(),
                    first: None,
                })))
                .clone(),
        };
        locked(&answerer).first = None;
        let printed = self.last.as_mut().map_or(Ok(String::new()), |last| last.1.output(&state, answerer.clone()));
        if printed.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit) {
            self.answerers.clear();
        }
        self.laws_used.include(&locked(&answerer).solver.oracle);
        Ok((printed?, answerer))
    }
}
