//! Confirms a counterexample on the real rules: the law at a position against the law after each move.

use crate::error::{Cause, ErrorKind, Result};
use crate::interval::Interval;
use crate::laws::test::{Refutation, show, usable};
use crate::limits::Budget;
use crate::machine::sample::Case;
use crate::machine::{Instance, Program, Setup};
use crate::rules::LawKind;
use crate::solve::oracle::{Progress, Trust, claim, is_decided};
use crate::solve::{Certainty, Goal, Settings, Solver};
use std::ops::ControlFlow;
use std::sync::Arc;

struct Credulous;

impl Trust for Credulous {
    fn vouch(&self, _: usize, _: &Arc<Instance>) -> Result<(Certainty, Progress)> {
        Ok((Certainty::Claimed, Progress::Unknown))
    }
}

pub fn solver_at(program: &Arc<Program>, case: &Case, turn: i64, settings: &Settings) -> Result<(Solver, Vec<i64>)> {
    let mut setup = Setup::with(program, &settings.budget, case)?;
    let (state, instance) = (setup.state(case)?, setup.finish(&[])?);
    let (part, mut solver) = (instance.position(state, turn)?.part(0).to_vec(), Solver::new(&instance, settings)?);
    solver.machine.require_exists(&part).map(|()| (solver, part))
}

/// How the law contradicts one step of the rules at `part`, if it does.
fn contradiction(solver: &mut Solver, law: usize, part: &[i64]) -> Result<Option<String>> {
    let rules = solver.instance.rules.clone();
    let (kind, goal) = (rules.laws[law].kind, Goal::of_law(rules.laws[law].kind));
    let claimed = match claim(&mut solver.machine, law, part) {
        _ if is_decided(&mut solver.machine, part)? => return Ok(None),
        Err(error) if error.kind() != ErrorKind::Limit && error.cause() != Cause::Overflow => {
            return Ok(Some(format!("the law stops with an error: {}", error.message())));
        }
        other => other?,
    };
    let Some(claimed) = claimed else { return Ok(None) };
    let says = format!("the law says {}", show(kind, claimed));
    if let Some(end) = solver.machine.options(part, 1, u64::MAX, None)?.end {
        return Ok((goal.ended(end.value) != claimed)
            .then(|| format!("{says}, but the game is over, with {}", show(kind, goal.ended(end.value)))));
    }
    let mut find = |wanted: Interval| {
        let mut found = None;
        solver
            .moves_worth(part, goal, wanted, None, &mut |played| {
                (found = Some(played.label(&rules)), ControlFlow::Break(())).1
            })
            .map(|_| found)
    };
    if kind != LawKind::Grundy {
        return Ok(match find(Interval::WORD.at_least(i128::from(claimed) + 1))? {
            Some(better) => Some(format!("{says}, but by the law itself {better} does better")),
            None => find(Interval::point(claimed))?
                .is_none()
                .then(|| format!("{says}, but by the law itself no move does that well")),
        });
    }
    if let Some(same) = find(Interval::point(claimed))? {
        return Ok(Some(format!("{says}, and the same after {same}")));
    }
    // A value that is missing is nearly always at one of the ends.
    for lower in (0..claimed).take(300).chain((0..claimed).rev().take(300)) {
        if find(Interval::point(lower))?.is_none() {
            return Ok(Some(format!("{says}, but by the law itself no move leads to {lower}")));
        }
    }
    Ok(None)
}

pub fn replay(
    program: &Arc<Program>,
    law: usize,
    case: &Case,
    turn: i64,
    budget: &Budget,
) -> Result<Option<Refutation>> {
    let settings = Settings { trust: Some(Arc::new(Credulous)), ..Settings::lawless(budget) };
    let Some((mut solver, position)) = usable(solver_at(program, case, turn, &settings))? else { return Ok(None) };
    let why = usable(budget.within(300_000_000, || contradiction(&mut solver, law, &position)))?.flatten().flatten();
    // Where another law had a say, that one may be the false one.
    let is_alone = solver.oracle.used.iter().enumerate().all(|(other, used)| other == law || used.is_none());
    Ok(why.filter(|_| is_alone).map(|why| Refutation { instance: solver.instance, position, why }))
}
