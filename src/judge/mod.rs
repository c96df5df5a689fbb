//! A game as a judge's problem: its input read and written, its output produced, and solutions checked against it.

pub mod check;
pub mod inputs;
pub mod minimise;
pub mod read;
pub mod run;
pub mod shrink;
pub mod trial;
pub mod write;
