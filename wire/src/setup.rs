//! The position that a question is about, and its limits.

use crate::{Failure, Reply};
use serde::Deserialize;
use std::time::Duration;
use zug::{Move, Need, Position, Value};

/// Some thirty years, which any clock can add.
const MOST_SECONDS: f64 = 1e9;

/// What is said of one variable.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Given {
    Value(serde_json::Value),
    Range(i64, i64),
    Lengths(i64, i64),
    /// As on the command line.
    Typed(String),
}

#[derive(Deserialize)]
pub struct Played {
    name: String,
    choices: Vec<(String, serde_json::Value)>,
    part: usize,
}

impl Played {
    pub fn to_move(&self) -> Result<Move, Failure> {
        let choices = self.choices.iter().map(|(name, json)| Ok((name.clone(), value(name, json)?)));
        Ok(Move::new(&self.name, choices.collect::<Result<_, Failure>>()?, self.part))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    values: Vec<(String, Given)>,
    turn: Option<String>,
    moves: Vec<Played>,
    reachable: bool,
    without_laws: bool,
    /// Whether to look for a law where search cannot reach.
    discover: bool,
    time: Option<f64>,
    memory: Option<u64>,
    threads: Option<usize>,
}

fn value(name: &str, json: &serde_json::Value) -> Result<Value, Failure> {
    match json {
        serde_json::Value::Bool(truth) => Ok(Value::Bool(*truth)),
        serde_json::Value::String(text) => Ok(Value::Text(text.clone())),
        serde_json::Value::Array(items) => {
            items.iter().map(|item| value(name, item)).collect::<Result<_, _>>().map(Value::List)
        }
        other => match other.as_i64() {
            Some(number) => Ok(Value::Int(number)),
            None => Err(Failure::input(format!("`{name}`: {other} is not an integer of 64 bits"))),
        },
    }
}

pub fn duration(seconds: f64) -> Result<Duration, Failure> {
    Duration::try_from_secs_f64(seconds.min(MOST_SECONDS)).map_err(|_| Failure::input("a time cannot be negative"))
}

impl Setup {
    fn limited(&self, mut position: Position) -> Result<Position, Failure> {
        if let Some(seconds) = self.time {
            position = position.time_limit(duration(seconds)?);
        }
        if let Some(bytes) = self.memory {
            position = position.memory_limit(bytes.try_into().unwrap_or(usize::MAX));
        }
        if let Some(threads) = self.threads {
            position = position.threads(threads);
        }
        Ok(if self.without_laws { position.without_laws() } else { position })
    }

    pub fn apply(&self, start: Position) -> Result<Position, Failure> {
        let mut position = self.limited(start)?;
        for (name, given) in &self.values {
            position = match given {
                Given::Value(json) => position.set(name, value(name, json)?),
                Given::Range(low, high) => position.range(name, *low..=*high),
                Given::Lengths(low, high) => position.lengths(name, *low..=*high),
                Given::Typed(text) => position.set_text(name, text)?,
            };
        }
        if let Some(player) = &self.turn {
            position = position.turn(player);
        }
        for played in &self.moves {
            position = position.play(&played.to_move()?)?;
        }
        Ok(if self.reachable { position.reachable() } else { position })
    }

    /// Asks `question`, with a law if one is asked for, needed and found.
    pub fn by_any_law(
        &self,
        position: Position,
        need: Need,
        question: impl FnOnce(&Position) -> Result<Reply, Failure>,
    ) -> Result<Reply, Failure> {
        let discovery = if self.discover { position.discover_for(need)? } else { None };
        let Some(discovery) = discovery else { return question(&position) };
        let mut reply = question(&position.with_law(&discovery)?)?;
        reply.notes.extend(discovery.law.map(|law| format!("this law was found and used:\n{}", law.trim_end())));
        reply.notes.extend(discovery.remark.map(|remark| remark.to_string()));
        Ok(reply)
    }
}
