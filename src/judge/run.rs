//! The game as a judge's reference solution: cases in, what `output` prints out.

use super::answerer::{Answerer, goal_of_moves, move_in_words};
use super::read::{self, Reader};
use super::write;
use crate::error::{Cause, Error, ErrorKind, Result, brief};
use crate::limits::Budget;
use crate::machine::sample::Case;
use crate::machine::{LegalMove, Machine, Player, Position, Program, Setup, Value, admit_state};
use crate::rules::Judging;
use crate::rules::ir::FunctionId;
use crate::solve::oracle::LawsUsed;
use crate::solve::{Outcome, Solver, Solvers, Worth};
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Why an answer is wrong, where there may be several right ones.
#[derive(Clone)]
pub struct Fault {
    pub reason: String,
    /// Where the answer is a legal move, the position after it.
    pub reached: Option<Position>,
}

impl From<String> for Fault {
    fn from(reason: String) -> Self {
        Self { reason, reached: None }
    }
}

/// What a move with this value does.
fn result(worth: Worth) -> String {
    match (worth.score(), worth.outcome()) {
        (Some(score), _) => format!("scores {score}"),
        (None, Outcome::Win) => "wins".into(),
        (None, Outcome::Lose) => "loses".into(),
        (None, _) => "draws".into(),
    }
}

/// Takes the words of a move off `answer`. Of the legal moves that they could name, one must keep the value.
fn judge_move(
    solver: &mut Solver,
    position: &Position,
    names: &[String],
    answer: &mut VecDeque<String>,
) -> Result<Option<Fault>> {
    let rules = solver.instance.rules.clone();
    let goal = goal_of_moves(&rules);
    let worth = solver.worth(position, goal)?;
    // By the number of words, and then by whether it is right.
    let mut best: Option<((usize, bool), usize, LegalMove)> = None;
    for (index, part) in position.parts().enumerate() {
        _ = solver.each_move(part, None, &mut |solver, played| {
            let text = move_in_words(&rules, names, index, &played);
            let count = text.split_whitespace().count();
            if count <= answer.len()
                && text.split_whitespace().zip(&*answer).all(|(own, given)| own.eq_ignore_ascii_case(given))
            {
                let rank = (count, solver.offer_in(position, index, &played, goal)? == worth);
                if best.as_ref().is_none_or(|best| rank > best.0) {
                    best = Some((rank, index, played));
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
    }
    let Some(((count, is_right), index, played)) = best else {
        let given: Vec<&str> = answer.iter().take(names.len()).map(String::as_str).collect();
        return Ok(Some(format!("`{}` is no legal move, as `{}`", brief(&given.join(" ")), names.join(" ")).into()));
    };
    answer.drain(..count);
    if is_right {
        return Ok(None);
    }
    let offered = result(solver.offer_in(position, index, &played, goal)?);
    let reason = format!("{} is legal, but it {offered}, where the best move {}", played.label(&rules), result(worth));
    Ok(Some(Fault { reason, reached: Some(position.after(index, &played)) }))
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
            answerer: Arc::new(Mutex::new(Answerer::new(solvers))),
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

    /// Makes [`Self::laws_used`] speak of what follows alone.
    pub fn forget_laws(&mut self) {
        let mut answerer = self.answerer();
        answerer.put_back();
        answerer.solvers.begin_question();
    }

    /// Shows `look` the solver of the last case, and the first position that its `output` asked about.
    pub fn with_last_solver<T>(&self, look: impl FnOnce(&mut Solver, &Position) -> T) -> Option<T> {
        let Answerer { current, first, .. } = &mut *self.answerer();
        Some(look(&mut current.as_mut()?.solver, first.as_ref()?))
    }

    /// The machine for the params of a case, and the start values that they give.
    fn set_up(&self, case: &Case) -> Result<(Case, Machine, Vec<Option<Value>>)> {
        let rules = &self.program.rules;
        let layout = &rules.layout;
        let params = rules.params_among(case);
        let mut setup = Setup::with(&self.program, &self.budget, &params)?;
        let is_wanted = |at: usize| {
            !layout.replaces_params || layout.functions().any(|function| rules.functions[function].reads(at))
        };
        let mut starts = Vec::new();
        for (at, &variable) in rules.state.iter().enumerate() {
            starts.push(if layout.reads(variable) || !is_wanted(at) { None } else { setup.input_default(variable)? });
        }
        let is_derived = |at: &usize| !layout.reads(rules.state[*at]) && is_wanted(*at);
        let derived =
            (0..starts.len()).filter(is_derived).filter_map(|at| rules.variables[rules.state[at]].derived.as_ref());
        let functions: Vec<FunctionId> = layout.functions().chain(derived.map(|derived| derived.function)).collect();
        let instance =
            if layout.replaces_params { setup.finish_without_game(&functions)? } else { setup.finish(&functions)? };
        Ok((params, Machine::new(&instance, &self.budget)?, starts))
    }

    /// The machine for a case and its state, if the case is within the types and keeps the input's guarantees.
    pub fn admit(&mut self, case: &Case) -> Result<(&mut Machine, Vec<Option<Value>>)> {
        let rules = &self.program.rules;
        let is_same =
            |params: &Case| (0..case.len()).all(|at| rules.variables[at].global.is_none() || params[at] == case[at]);
        let last = match self.last.take() {
            Some(last) if is_same(&last.0) => last,
            _ => self.set_up(case)?,
        };
        let (_, machine, starts) = self.last.insert(last);
        let mut state = Vec::new();
        for (at, &variable) in rules.state.iter().enumerate() {
            let mut value = case[variable].as_ref().or(starts[at].as_ref()).cloned();
            let is_unused =
                || rules.layout.replaces_params && !rules.layout.functions().any(|own| rules.functions[own].reads(at));
            if value.is_none() && !is_unused() {
                value = machine.derived(at, &state)?;
            }
            if let (Some(value), Some(domain)) = (&mut value, machine.instance.domains.get(at)) {
                admit_state(rules, variable, value, domain)?;
            }
            state.push(value);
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
        let (mut reader, mut batch) = Reader::open(&program, &input, &budget)?;
        let mut printed = String::new();
        let mut number = 0;
        let mut group = None;
        while !batch.is_empty() {
            for case in batch {
                number += 1;
                if std::mem::replace(&mut group, case.group) != case.group {
                    write::end_line(&mut printed);
                }
                printed += &self.answer(&case.values).map_err(|error| case.locate(error, number))?;
            }
            claim.set(input.len() + printed.len())?;
            batch = reader.next_batch()?;
        }
        if group.is_some() {
            write::end_line(&mut printed);
        }
        Ok(printed)
    }

    /// Takes a solution's answer to `case` off the front of `answer`, and says what is wrong with it. It is for layouts
    /// that allow several answers.
    pub fn judge(&mut self, case: &Case, answer: &mut VecDeque<String>) -> Result<Option<Fault>> {
        let rules = self.program.rules.clone();
        let shared = self.answerer.clone();
        let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        let (machine, state) = self.admit(case)?;
        lock().begin_case(&machine.instance)?;
        match &rules.layout.judging {
            Judging::Words => Ok(None),
            Judging::Move(names) => {
                let position = machine.instance.position(state, Player::First)?;
                lock().first = Some(position.clone());
                self.with_last_solver(|solver, _| judge_move(solver, &position, names, answer)).unwrap_or(Ok(None))
            }
            Judging::Accept(accept) => {
                lock().answer = std::mem::take(answer);
                let is_accepted = machine.call_with_host(*accept, &state, shared.clone());
                *answer = std::mem::take(&mut lock().answer);
                match is_accepted {
                    Ok(0) => Ok(Some(String::from("`accept` returns False").into())),
                    Ok(_) => Ok(None),
                    // A word is missing or malformed, or names no position.
                    Err(error) if error.kind() == ErrorKind::Input => Ok(Some(error.message().to_string().into())),
                    Err(error) => Err(error),
                }
            }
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
