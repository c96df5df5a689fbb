//! A solver for two-player games of perfect information.
//!
//! Parse a game, set its values, solve it, and read the answer:
//!
//! ```
//! use zug::{Certainty, Game, Outcome, Value};
//!
//! let game = Game::parse("ball.zug", "state n: 0..\nmove take(k in 1..3):\n    n -= k\n")?;
//! let answer = game.position().set("n", 9).solve()?;
//! assert_eq!((answer.outcome, answer.plies, answer.certainty), (Outcome::Win, Some(5), Certainty::Exact));
//! assert_eq!(answer.best.unwrap().choices, [("k".to_string(), Value::Int(1))]);
//! # Ok::<(), zug::Error>(())
//! ```
#![deny(unsafe_code)]
#![warn(missing_docs)]
// Much of the engine serves only commands, so without them it goes unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod api;
#[cfg(feature = "cli")]
mod cli;
mod error;
mod games;
mod interval;
#[cfg(feature = "cli")]
mod judge;
mod laws;
mod limits;
mod machine;
#[cfg(feature = "cli")]
mod render;
mod rules;
mod shape;
mod solve;
mod syntax;
#[cfg(test)]
mod tests;

pub use api::{Answer, Game, Move, Outcome, Position};
pub use error::{Error, ErrorKind};
pub use machine::Value;
pub use solve::Certainty;

/// The `zug` program. It is public only so that the binary can call it.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub fn main() -> std::process::ExitCode {
    cli::main()
}
