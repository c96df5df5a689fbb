//! Tests that need the engine's insides: each fast path against the reference, on seeded random games.

mod arrays;
#[cfg(feature = "cli")]
mod emitted;
mod language;
#[cfg(feature = "cli")]
mod layouts;
mod machines;
mod methods;
#[cfg(feature = "cli")]
mod proofs;
mod random;
mod snippets;
#[cfg(feature = "cli")]
#[path = "../../tests/cli/z3.rs"]
mod z3_program;

use crate::limits::{Budget, on_deep_stack};
use crate::machine::{Instance, Program, Setup};
use crate::rules::Rules;
use std::sync::Arc;

/// Z3, with so much time that no verdict depends on the speed of the machine.
#[cfg(feature = "cli")]
pub fn z3() -> crate::laws::prove::Z3 {
    let mut z3 = crate::laws::prove::Z3::start_program(z3_program::z3().into(), &Budget::default()).unwrap();
    z3.allow(std::time::Duration::from_secs(3000));
    z3
}

pub fn deep(test: impl FnOnce() + Send) {
    on_deep_stack(|| {
        test();
        Ok(())
    })
    .unwrap();
}

/// The seeds of a random test. `ZUG_SEEDS=1000..2000` gives others, for a longer hunt.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    let Ok(given) = std::env::var("ZUG_SEEDS") else { return 0..count };
    let (from, to) = given.split_once("..").expect("ZUG_SEEDS is FROM..TO");
    from.parse().unwrap()..to.parse().unwrap()
}

pub fn rules(text: &str) -> Arc<Rules> {
    Rules::parse("test.zug", text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The game on the interpreter, and as native code.
fn instances(text: &str) -> [Arc<Instance>; 2] {
    let programs = [Program::interpreted(rules(text)), Program::new(rules(text))];
    programs.map(|program| {
        Setup::new(&program, &Budget::default()).unwrap().finish(&[program.rules.layout.output]).unwrap()
    })
}
