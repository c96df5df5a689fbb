//! Questions about a whole game: its period, its laws, and the judge's problem that it is.

use crate::reply::Worded;
use crate::{Failure, Reply};
use serde::{Deserialize, Serialize};
use std::time::Duration;
use zug::host::Solution;
use zug::{CheckOptions, Discovery, Language, Position, ValueKind};

pub fn period(position: &Position, value: Option<ValueKind>, max: Option<i64>) -> Result<Reply, Failure> {
    let period = position.period(value, max)?;
    Ok(Reply::of(&Worded { report: &period, text: period.text(false) }))
}

pub fn prove(position: &Position) -> Result<Reply, Failure> {
    let proofs = position.prove()?;
    Ok(Reply::of(&Vec::from_iter(proofs.laws.iter().map(|law| Worded { report: law, text: law.text(false) }))))
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Emitted {
    Python,
    Cpp,
    Rust,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Discovering {
    value: Option<ValueKind>,
    emit: Option<Emitted>,
    start: bool,
    hints: Vec<String>,
}

#[derive(Serialize)]
struct Discovered<'d> {
    #[serde(flatten)]
    discovery: &'d Discovery,
    remark: Option<String>,
}

pub fn discover(mut position: Position, discovering: &Discovering) -> Result<Reply, Failure> {
    for hint in &discovering.hints {
        position = position.hint(hint);
    }
    if discovering.start {
        position = position.at_start();
    }
    let discovery = match discovering.emit {
        None => position.discover(discovering.value)?,
        Some(Emitted::Python) => position.emit(Language::Python, discovering.value)?,
        Some(Emitted::Cpp) => position.emit(Language::Cpp, discovering.value)?,
        Some(Emitted::Rust) => position.emit(Language::Rust, discovering.value)?,
    };
    let remark = discovery.remark.as_ref().map(ToString::to_string);
    let mut reply = Reply::of(&Discovered { discovery: &discovery, remark });
    reply.notes.extend(discovery.unproved.iter().map(ToString::to_string));
    Ok(reply)
}

pub fn run(position: &Position, input: &str) -> Result<Reply, Failure> {
    let report = position.run(input)?;
    Ok(Reply::resting(&report.value, &report))
}

pub fn check(position: &Position, solution: &mut dyn Solution, seed: u64, limit: Duration) -> Result<Reply, Failure> {
    let mut options = CheckOptions::default();
    options.seed = seed;
    options.limit = limit;
    let check = position.check(solution, options)?;
    Ok(Reply::of(&Worded { report: &check, text: check.text(false) }))
}
