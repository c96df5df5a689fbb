//! The period of a game on one heap.

use super::checkpoint;
use super::position::Position;
use super::report::ValueKind;
use crate::error::{Error, Result};
use crate::machine::Setup;
use crate::query::period::Period;
use crate::rules::Type;

impl Position {
    /// Looks for a period among the heaps up to `max`, by default a million, without laws. `kind` is the outcome or
    /// the Grundy value, which is the default where it is defined.
    pub fn period(&self, kind: Option<ValueKind>, max: Option<i64>) -> Result<Period, Error> {
        let rules = self.rules();
        if rules.state.len() != 1 || rules.variables[rules.state[0]].ty != Type::Int {
            return Err(Error::input("a period needs a game whose state is one integer"));
        }
        if !matches!(kind, None | Some(ValueKind::Outcome | ValueKind::Grundy)) {
            return Err(Error::input("a period is of outcomes or of Grundy values"));
        }
        let values = self.values()?;
        if values[rules.state[0]].is_some() {
            return Err(Error::input("a period is of all heaps, so the heap takes no value"));
        }
        let turn = self.player()?;
        // What has been seen, as against certified, would otherwise depend on what earlier questions have left.
        self.game.ask_afresh(&self.clone().without_laws().control, |engine| {
            let instance = Setup::with(&engine.program, &engine.budget, &values)?.finish(&[])?;
            let lent = engine.solvers.lend(&instance)?;
            checkpoint::keeping(self.checkpoint.as_ref(), &self.game.host, engine.solvers.keep(lent), |solver| {
                solver.period(kind.map(ValueKind::goal).transpose()?, turn, max)
            })
        })
    }
}
