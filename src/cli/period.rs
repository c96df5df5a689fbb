//! `zug period`.

use super::session::{Session, parse_count, with_checkpoint};
use super::terminal::{self, Status};
use super::values::Target;
use crate::ValueKind;
use crate::error::Result;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    Outcome,
    Grundy,
}

impl Kind {
    fn of_value(self) -> ValueKind {
        match self {
            Kind::Outcome => ValueKind::Outcome,
            Kind::Grundy => ValueKind::Grundy,
        }
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// The value whose period is wanted [default: grundy, where that is defined]
    #[arg(long)]
    value: Option<Kind>,
    /// The largest heap to look at [default: 1000000]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max: Option<i64>,
    /// Save the Grundy values to this file as they come, and resume from it
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<std::path::PathBuf>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

pub fn period(arguments: &Arguments, session: &Session) -> Result<Status> {
    let position = session.position(&arguments.target)?;
    let report = with_checkpoint(position, arguments.checkpoint.as_deref(), |position| {
        position.period(arguments.value.map(Kind::of_value), arguments.max)
    })?;
    if arguments.json {
        terminal::print_json(&report)?;
    } else {
        terminal::say(&report.text(true))?;
    }
    Ok(Status::of(report.certainty.is_some()))
}
