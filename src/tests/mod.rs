//! Tests that need the engine's insides: each fast path against the reference, on seeded random games.

mod arrays;
mod language;
mod machines;
mod methods;
#[cfg(feature = "cli")]
mod proofs;
mod random;
#[cfg(feature = "cli")]
#[path = "../../tests/cli/z3.rs"]
mod z3;

use crate::limits::{Budget, on_deep_stack};
use crate::machine::{Instance, Program, Setup};
use crate::rules::Rules;
use std::sync::Arc;

fn deep(test: impl FnOnce() + Send) {
    on_deep_stack(|| {
        test();
        Ok(())
    })
    .unwrap();
}

fn rules(text: &str) -> Arc<Rules> {
    Rules::parse("test.zug", text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The game on the interpreter, and as native code.
fn instances(text: &str) -> [Arc<Instance>; 2] {
    let programs = [Program::interpreted(rules(text)), Program::new(rules(text))];
    programs.map(|program| {
        Setup::new(&program, &Budget::default()).unwrap().finish(&[program.rules.layout.output]).unwrap()
    })
}
