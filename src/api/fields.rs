//! What a form needs to know to ask for the values of a game.

use super::position::Position;
use crate::error::{Error, Result};
use crate::machine::Setup;
use crate::rules::{Domain, Rules};
use serde::Serialize;

/// What may be given for a variable, once the params above it have their values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Extent {
    /// The variable's name.
    pub name: String,
    /// The least that it, or each number in it, may be.
    pub low: Option<i64>,
    /// The most.
    pub high: Option<i64>,
    /// Whether it is a list or a text whose length is not fixed.
    pub has_open_length: bool,
}

/// The names of the variables that the start value of `variable` is worked out from.
pub(super) fn sources(rules: &Rules, variable: &crate::rules::Variable) -> Vec<String> {
    let mut globals = Vec::from_iter(variable.default);
    let mut state = Vec::new();
    if let Some(derived) = &variable.derived {
        globals.extend(rules.globals_read_by([derived.function]));
        state.extend(derived.reads.iter().map(|&at| rules.state[at]));
    }
    rules.params_behind(globals).into_iter().chain(state).map(|at| rules.variables[at].name.clone()).collect()
}

fn extent(name: &str, domain: &Domain) -> Extent {
    match domain {
        &Domain::Int { low, high } => Extent { name: name.into(), low, high, has_open_length: false },
        Domain::List { element, len, .. } => Extent { has_open_length: len.is_none(), ..extent(name, element) },
        Domain::Text { len, .. } => Extent { name: name.into(), has_open_length: len.is_none(), ..Extent::default() },
        Domain::Bool | Domain::Tuple(_) => Extent { name: name.into(), ..Extent::default() },
    }
}

impl Position {
    /// The extent of each variable's type, with the params that are given. One that cannot be worked out from those is
    /// left out.
    pub fn extents(&self) -> Result<Vec<Extent>, Error> {
        let values = self.values()?;
        self.game.ask(&self.control, |engine| {
            let mut extents = Vec::new();
            for (at, variable) in self.rules().variables.iter().enumerate() {
                let setup = Setup::with(&engine.program, &engine.budget, &values[..at]);
                extents.extend(setup.and_then(|mut setup| setup.domain(at)).map(|own| extent(&variable.name, &own)));
            }
            Ok(extents)
        })
    }
}
