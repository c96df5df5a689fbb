//! The public interface: a [`Game`], the [`Position`] that takes every question, and the reports that come back.

#[cfg(feature = "cli")]
pub(crate) mod calc;
mod check;
mod checkpoint;
mod control;
mod describe;
mod discover;
mod engine;
mod fields;
mod findings;
mod game;
mod laws;
mod partizan;
mod period;
mod play;
mod position;
mod report;
mod solve;
mod suite;
mod table;
pub(crate) mod typed;
pub(crate) mod wording;

pub use check::{Check, CheckOptions, Counterexample};
pub use control::{Cancel, Progress};
pub use describe::{Part, State, Variable, VariableKind};
pub use discover::{Discovery, Need, Remark};
pub use fields::Extent;
pub use game::Game;
pub use laws::{LawReport, LawVerdict, Proofs};
pub use partizan::PartizanValue;
pub use play::{LegalMoves, Scene};
pub use position::Position;
pub use report::{Move, Ply, Report, UnprovedLaw, ValueKind};
pub use solve::{Answer, Detail, Explanation, Line, Moves, ValuedMove};
pub use suite::{Test, TestOptions, Tests};
pub use table::{Row, Table};

#[cfg(feature = "cli")]
pub(crate) use position::variable_named;
