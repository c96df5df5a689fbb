//! The last column of a table.

use crate::error::Result;
use crate::machine::{Part, Player, Position};
use crate::partizan::{FormId, Forms, Notation, Side};
use crate::rules::Rules;
use crate::solve::{Goal, Outcome, Solver, Worth};

/// What a table gives for each position.
#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    Worth(Goal),
    Canonical,
    Temperature,
}

impl Column {
    pub fn name(self) -> &'static str {
        match self {
            Column::Worth(goal) => goal.name(),
            Column::Canonical => "canonical",
            Column::Temperature => "temperature",
        }
    }

    /// The kind of worth that its entries have.
    pub fn goal(self) -> Goal {
        match self {
            Column::Worth(goal) => goal,
            Column::Canonical | Column::Temperature => Goal::Outcome,
        }
    }

    pub(super) fn require_defined(self, solver: &Solver) -> Result<()> {
        match self {
            Column::Worth(goal) => solver.require_defined(goal),
            Column::Canonical | Column::Temperature => solver.instance.rules.require_value("a value"),
        }
    }

    /// The goal that the solver will be asked about for each position, if there is one.
    pub(super) fn asked(self, rules: &Rules) -> Option<Goal> {
        match self {
            Column::Worth(goal) => Some(goal),
            Column::Canonical | Column::Temperature => rules.impartial.then_some(Goal::Grundy),
        }
    }

    fn of_form(self, forms: &mut Forms, id: FormId, turn: Player) -> Result<Cell> {
        let is_won = forms.compare(id, FormId::ZERO)?.is_won_by_starter(Side::of(turn));
        let notation = match self {
            Column::Temperature => Notation::of(&forms.thermograph(id)?.temperature),
            _ => forms.notation(id)?,
        };
        Ok(Cell { worth: Worth::Outcome(if is_won { Outcome::Win } else { Outcome::Lose }), notation: Some(notation) })
    }

    pub(super) fn of_part(self, solver: &mut Solver, part: &Part) -> Result<Cell> {
        if let Column::Worth(goal) = self {
            return Ok(Cell { worth: goal.worth(solver.value(part, goal)?), notation: None });
        }
        let id = solver.form(part)?;
        self.of_form(solver.forms()?, id, part.turn())
    }

    pub(super) fn of_position(self, solver: &mut Solver, position: &Position) -> Result<Cell> {
        if let Column::Worth(goal) = self {
            return Ok(Cell { worth: solver.worth(position, goal)?, notation: None });
        }
        let id = solver.form_of_sum(position.parts())?;
        self.of_form(solver.forms()?, id, position.turn)
    }
}

pub struct Cell {
    pub worth: Worth,
    /// A canonical form or a temperature.
    pub notation: Option<Notation>,
}
