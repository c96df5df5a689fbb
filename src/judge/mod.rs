//! A game as a judge's problem: its input read and written, its output produced, and solutions checked against it.

mod candidate;
pub mod check;
pub mod process;
pub mod read;
pub mod run;
mod shrink;
pub mod write;

pub use candidate::Candidate;
