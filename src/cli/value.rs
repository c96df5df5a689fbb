//! `zug value`.

use super::files;
use super::session::Session;
use super::solve::heading;
use super::terminal::{self, Status};
use super::values::Target;
use crate::error::{Error, Result};
use crate::render::bold;
use crate::{Certainty, OutcomeClass, PartizanValue};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Print the value as JSON
    #[arg(long)]
    json: bool,
    /// Draw the thermograph to a .svg or .png file
    #[arg(short, long, value_name = "FILE")]
    output: Option<std::path::PathBuf>,
}

/// The lines below the value itself.
pub fn facts(value: &PartizanValue, [left, right]: [&str; 2]) -> Vec<String> {
    let mut lines = vec![match value.outcome_class {
        OutcomeClass::Left => format!("{left} wins, whoever starts (class L)."),
        OutcomeClass::Right => format!("{right} wins, whoever starts (class R)."),
        OutcomeClass::Next => "Whoever starts wins (class N).".into(),
        OutcomeClass::Previous => "Whoever starts loses (class P).".into(),
    }];
    lines.push(format!("Mean: {}. Temperature: {}.", value.mean, value.temperature));
    if value.left_stop != value.right_stop {
        lines.push(format!("Stops: {} if {left} starts, {} if {right} does.", value.left_stop, value.right_stop));
    }
    if let Some(weight) = value.atomic_weight.as_ref().filter(|_| value.outcome_class != OutcomeClass::Previous) {
        lines.push(format!("Atomic weight: {}", weight.text));
    }
    lines
}

pub fn certainty_line(certainty: Certainty) -> String {
    let rests_on = if certainty == Certainty::Exact { "" } else { ", by a law" };
    format!("Certainty: {}{rests_on}", certainty.name())
}

pub fn note_summary(value: &PartizanValue, is_json: bool) {
    if value.value.plain.is_none() {
        terminal::note("the value is too long to be written out");
    } else if value.value.is_summary && !is_json {
        terminal::note("the value is long, so this is a summary; `--json` prints it whole");
    }
}

pub fn value(arguments: &Arguments, session: &Session) -> Result<Status> {
    let position = session.position(&arguments.target)?;
    let is_png = match arguments.output.as_deref().map(files::extension).as_deref() {
        None | Some("svg") => false,
        Some("png") => true,
        Some(_) => return Err(Error::input("a thermograph is written to a .svg or a .png file")),
    };
    let report = position.value()?;
    let value = &report.value;
    if let Some(path) = &arguments.output {
        files::write_bytes(path, &if is_png { value.png()? } else { value.svg().into_bytes() })?;
    }
    if arguments.json {
        terminal::print_json(value)?;
    } else {
        let [left, right] = position.game().players();
        let mut lines = vec![heading(&value.position, value.board.as_deref())];
        let sides = if left == "Left" || position.game().rules().impartial {
            String::new()
        } else {
            format!(", with {left} as Left")
        };
        lines.push(format!("Value: {}{sides}", bold(&value.value.text)));
        lines.extend(facts(value, [left, right]));
        lines.push(certainty_line(value.certainty));
        terminal::say(&lines.join("\n"))?;
    }
    note_summary(value, arguments.json);
    terminal::note_unproved(&report.unproved);
    Ok(Status::Answered)
}
