//! `zug graph`.

use super::files;
use super::session::Session;
use super::terminal::{self, Status};
use super::values::Target;
use crate::error::{Error, Result};

/// The most positions in a picture, and in DOT.
const MOST_DRAWN: usize = 60;
const MOST_LISTED: usize = 500;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Write to a .svg or .dot file [default: DOT on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<std::path::PathBuf>,
}

pub fn graph(arguments: &Arguments, session: &Session) -> Result<Status> {
    let position = session.position(&arguments.target)?;
    let is_svg = match arguments.output.as_deref().map(files::extension).as_deref() {
        None | Some("dot" | "gv") => false,
        Some("svg") => true,
        Some(_) => return Err(Error::input("a graph is written to a .svg or a .dot file")),
    };
    let report = position.graph(if is_svg { MOST_DRAWN } else { MOST_LISTED })?;
    let text = if is_svg { report.value.svg() } else { report.value.dot() };
    match &arguments.output {
        Some(path) => files::write_bytes(path, text.as_bytes())?,
        None => terminal::print(&text)?,
    }
    if let Some(cut) = &report.value.cut {
        terminal::note(cut);
    }
    terminal::note_unproved(&report.unproved);
    Ok(Status::Answered)
}
