//! Sums and comparisons of written values and of positions of any games.

use super::partizan::PartizanValue;
use super::position::Position;
use super::report::{Move, Ply, UnprovedLaw};
use crate::error::{Cause, ErrorKind, Result};
use crate::interval::Interval;
use crate::limits::Budget;
use crate::machine::{self, LegalMove, Part};
use crate::partizan::read::{self, Formula, Term};
use crate::partizan::{Atom, FormId, Forms, Notation, OutcomeClass, Side};
use crate::solve::methods::heaps;
use crate::solve::{Certainty, Goal, Solver};
use hashbrown::HashMap;
use serde::Serialize;
use std::cell::RefCell;
use std::ops::ControlFlow;

/// A first move that wins a sum.
#[derive(Serialize)]
pub struct WinningMove {
    /// Which game of the sum it is made in, from 0; and that game as it was written.
    pub term: usize,
    pub game: String,
    /// Where the game is a position.
    #[serde(rename = "move")]
    pub played: Option<Move>,
    /// The value that it leaves of that game, with the game's sign.
    pub leaves: Notation,
    #[serde(skip)]
    pub label: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Calculation {
    Sum {
        #[serde(flatten)]
        value: Box<PartizanValue>,
        /// For each side that wins by starting, unless the moves are too many to try.
        left_move: Option<Box<WinningMove>>,
        right_move: Option<Box<WinningMove>>,
    },
    Comparison {
        holds: bool,
        /// The one of `>`, `<`, `==` and `<>` that is true.
        relation: &'static str,
        certainty: Certainty,
    },
}

pub struct Calculator {
    forms: Forms,
    positions: Vec<Position>,
    certainty: Certainty,
    pub unproved: Vec<UnprovedLaw>,
}

/// The sum without one of its games, and the side that is to win it by a move in that game.
struct Rest {
    id: FormId,
    starter: Side,
}

impl Rest {
    fn is_won_with(&self, forms: &mut Forms, option: FormId) -> Result<bool> {
        let opposite = forms.negative(self.id)?;
        forms.is_as_good(self.starter, option, opposite)
    }
}

/// The move in `part` that wins beside `rest`, with the value that it leaves there.
fn winning_in(solver: &mut Solver, part: &Part, forms: &mut Forms, rest: &Rest) -> Result<Option<(LegalMove, FormId)>> {
    let mut found = None;
    if let Some(atom) = forms.atom(rest.id).filter(|atom| **atom == Atom::nimber(atom.star))
        && let Ok(target) = i64::try_from(atom.star)
        && solver.instance.rules.impartial
    {
        // A law or a period finds it among more moves than can be listed.
        let window = heaps::window(solver);
        _ = solver.moves_worth(part, Goal::Grundy, Interval::point(target), window, &mut |played| {
            found = Some((played, rest.id));
            ControlFlow::Break(())
        })?;
        return Ok(found);
    }
    let mut imported = HashMap::new();
    _ = solver.each_move(part, None, &mut |solver, played| {
        let own = solver.form_of_sum(played.leaves())?;
        let option = forms.import(solver.forms()?, own, &mut imported)?;
        if !rest.is_won_with(forms, option)? {
            return Ok(ControlFlow::Continue(()));
        }
        found = Some((played, option));
        Ok(ControlFlow::Break(()))
    })?;
    Ok(found)
}

/// The same in a position, which may itself be a sum.
fn winning_at(
    solver: &mut Solver,
    position: &machine::Position,
    forms: &mut Forms,
    rest: &Rest,
) -> Result<Option<(Ply, FormId)>> {
    let turn = if solver.instance.rules.impartial { Default::default() } else { rest.starter.player() };
    let mut imported = HashMap::new();
    let whole = solver.form_of_sum(position.parts())?;
    let whole = forms.import(solver.forms()?, whole, &mut imported)?;
    for (index, part) in position.parts().enumerate() {
        let own = solver.form(part)?;
        let own = forms.import(solver.forms()?, own, &mut imported)?;
        let taken = forms.negative(own)?;
        let others = forms.add(whole, taken)?;
        let beside = Rest { id: forms.add(rest.id, others)?, starter: rest.starter };
        let words: Vec<i64> = part.with_turn(turn).collect();
        if let Some((played, option)) = winning_in(solver, Part::of(&words), forms, &beside)? {
            return Ok(Some((Ply::new(&solver.instance, position, index, &played), forms.add(others, option)?)));
        }
    }
    Ok(None)
}

impl Calculator {
    pub fn new(budget: &Budget) -> Result<Self> {
        Ok(Self {
            forms: Forms::new(budget)?,
            positions: Vec::new(),
            certainty: Certainty::Exact,
            unproved: Vec::new(),
        })
    }

    fn rest_on(&mut self, certainty: Certainty, unproved: Vec<UnprovedLaw>) {
        self.certainty = self.certainty.min(certainty);
        for law in unproved {
            if !self.unproved.contains(&law) {
                self.unproved.push(law);
            }
        }
    }

    fn read(&mut self, text: &str, locate: &mut dyn FnMut(&str, &[String]) -> Result<Position>) -> Result<Formula> {
        let mut reports = Vec::new();
        let formula = read::formula(text, &mut self.forms, &mut |forms, name, arguments| {
            let position = locate(name, arguments)?;
            position.rules().require_value("a value")?;
            let forms = RefCell::new(forms);
            let report = position.ask(|solver, position| {
                let own = solver.form_of_sum(position.parts())?;
                forms.borrow_mut().import(solver.forms()?, own, &mut HashMap::new())
            })?;
            self.positions.push(position);
            reports.push((report.certainty, report.unproved));
            Ok(report.value)
        })?;
        reports.into_iter().for_each(|(certainty, unproved)| self.rest_on(certainty, unproved));
        Ok(formula)
    }

    /// `rest` is turned round where the term is negated, and so is the value that the move leaves.
    fn winning_option(&mut self, term: &Term, rest: &Rest) -> Result<Option<(Option<Ply>, FormId)>> {
        if let Some(position) = term.position {
            let forms = RefCell::new(&mut self.forms);
            let report =
                self.positions[position].ask(|solver, at| winning_at(solver, at, &mut forms.borrow_mut(), rest))?;
            self.rest_on(report.certainty, report.unproved);
            return Ok(report.value.map(|(ply, option)| (Some(ply), option)));
        }
        // A nimber may have too many options to list, and the one that matters is plain.
        if let (Some(own), Some(others)) = (self.forms.atom(term.id), self.forms.atom(rest.id))
            && own.ups == 0
            && own.star > 0
        {
            let option = own.with(0, if others.star < own.star { others.star } else { 0 });
            let option = self.forms.of_atom(option)?;
            if rest.is_won_with(&mut self.forms, option)? {
                return Ok(Some((None, option)));
            }
        }
        for &option in self.forms.options(term.id, rest.starter)?.iter() {
            if rest.is_won_with(&mut self.forms, option)? {
                return Ok(Some((None, option)));
            }
        }
        Ok(None)
    }

    fn winning_move(&mut self, terms: &[Term], total: FormId, starter: Side) -> Result<Option<Box<WinningMove>>> {
        if !self.forms.compare(total, FormId::ZERO)?.is_won_by_starter(starter) {
            return Ok(None);
        }
        for (index, term) in terms.iter().enumerate() {
            let mut others = read::values(&mut self.forms, terms)?;
            others.remove(index);
            let mut rest = Rest { id: self.forms.sum(&others)?, starter };
            if term.is_negated {
                rest = Rest { id: self.forms.negative(rest.id)?, starter: starter.other() };
            }
            let found = match self.winning_option(term, &rest) {
                // Its moves are too many; another game may have one that wins.
                Err(error) if error.kind() == ErrorKind::Limit && error.cause() == Cause::Other => None,
                other => other?,
            };
            let Some((ply, option)) = found else { continue };
            let left = if term.is_negated { self.forms.negative(option)? } else { option };
            return Ok(Some(Box::new(WinningMove {
                term: index,
                game: format!("{}{}", if term.is_negated { "-" } else { "" }, term.text),
                label: ply.as_ref().map(|ply| ply.label.clone()),
                played: ply.map(|ply| ply.played),
                leaves: self.forms.notation(left)?,
            })));
        }
        Ok(None)
    }

    /// `locate` gives the position of a game with some arguments.
    pub fn calculate(
        &mut self,
        text: &str,
        locate: &mut dyn FnMut(&str, &[String]) -> Result<Position>,
    ) -> Result<Calculation> {
        match self.read(text, locate)? {
            Formula::Comparison(terms, classes) => {
                let parts = read::values(&mut self.forms, &terms)?;
                let class = self.forms.outcome_of_sum(&parts)?;
                let relation = match class {
                    OutcomeClass::Left => ">",
                    OutcomeClass::Right => "<",
                    OutcomeClass::Previous => "==",
                    OutcomeClass::Next => "<>",
                };
                Ok(Calculation::Comparison { holds: classes.contains(&class), relation, certainty: self.certainty })
            }
            Formula::Sum(terms) => {
                let parts = read::values(&mut self.forms, &terms)?;
                let total = self.forms.sum(&parts)?;
                let left_move = self.winning_move(&terms, total, Side::Left)?;
                let right_move = self.winning_move(&terms, total, Side::Right)?;
                let value = Box::new(PartizanValue::of(&mut self.forms, total, self.certainty)?);
                Ok(Calculation::Sum { value, left_move, right_move })
            }
        }
    }
}
