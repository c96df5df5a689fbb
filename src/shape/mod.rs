//! What can be known of rules without playing them. They are executed once on symbols, and the terms that come out
//! are read as shifts, rays and splits, or handed to the prover.

pub mod bounds;
mod claims;
mod exact;
pub mod grid;
pub mod heap;
mod lists;
mod step;
mod symbolic;
mod tape;
mod term;
mod wraps;

pub use claims::Valued;
pub use exact::Point;
pub use step::{Model, Step};
pub use symbolic::{Choice, Family, Sym, Symbolic, Unsupported};
pub use tape::Tape;
pub use term::{Function, Kind, Term, Terms};

/// Why a method does not apply. `--verbose` shows it.
#[derive(Clone, Debug)]
pub struct Declined(pub String);

impl From<&str> for Declined {
    fn from(why: &str) -> Self {
        Self(why.into())
    }
}

impl From<Declined> for crate::Error {
    fn from(declined: Declined) -> Self {
        Self::limit(declined.0).caused_by(crate::error::Cause::Declined)
    }
}
