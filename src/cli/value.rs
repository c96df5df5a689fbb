//! `zug value`.

use super::files;
use super::session::Session;
use super::terminal::{self, Status};
use super::values::Target;
use crate::PartizanValue;
use crate::error::{Error, Result};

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
        terminal::say(&value.text(true))?;
    }
    note_summary(value, arguments.json);
    terminal::note_unproved(&report.unproved);
    Ok(Status::Answered)
}
