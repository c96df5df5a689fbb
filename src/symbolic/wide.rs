//! Runs a function in 128 bits, so that a law may square a number of 64.

use super::{Point, Sym, Symbolic, Term};
use crate::interval::Interval;
use crate::limits::Budget;
use crate::machine::{Instance, Value};
use crate::rules::ir::FunctionId;

/// Each number becomes a variable, since constants would be folded in fewer bits.
fn symbols(symbolic: &mut Symbolic, value: &Value, given: &mut Vec<(Term, i128)>) -> Sym {
    match value {
        Value::Int(number) => {
            let variable = symbolic.terms.variable(Interval::WORD);
            given.push((variable, (*number).into()));
            Sym::Word(variable)
        }
        Value::List(items) => Sym::list(items.iter().map(|item| symbols(symbolic, item, given)).collect()),
        Value::Bool(_) | Value::Text(_) => symbolic.of_value(value),
    }
}

/// `None` where the function has a loop whose length depends on the numbers, stops with an error, or needs more bits.
pub fn call_wide(
    instance: &Instance,
    function: FunctionId,
    state: &[Value],
    turn: i64,
    budget: &Budget,
) -> Option<i64> {
    let mut symbolic = Symbolic::new(&instance.rules, budget).ok()?;
    let mut given = Vec::new();
    for (variable, value) in instance.rules.variables.iter().zip(&instance.params) {
        if let (Some(global), Some(value)) = (variable.global, value) {
            symbolic.globals[global] = Some(symbols(&mut symbolic, value, &mut given));
        }
    }
    let mut arguments: Vec<Sym> = state.iter().map(|value| symbols(&mut symbolic, value, &mut given)).collect();
    arguments.push(Sym::Word(symbolic.terms.constant(turn)));
    let result = symbolic.run(function, arguments, Term::TRUE).ok()?;
    let point = Point::new(&symbolic.terms, &given);
    if symbolic.faults.iter().any(|fault| point.holds(fault.0) != Some(false)) {
        return None;
    }
    point.value(result)?.try_into().ok()
}
