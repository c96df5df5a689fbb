//! `zug graph`.

use super::session::Session;
use super::values::Target;
use super::{Status, files, terminal};
use crate::error::{Error, Result};
use crate::render::graph::Graph;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Write to a .svg or .dot file [default: DOT on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<std::path::PathBuf>,
}

pub fn graph(arguments: &Arguments, session: &Session) -> Result<Status> {
    let loaded = session.load(&arguments.target.game)?;
    let is_svg = match arguments.output.as_deref().map(files::extension).as_deref() {
        None | Some("dot" | "gv") => false,
        Some("svg") => true,
        Some(_) => return Err(Error::input("a graph is written to a .svg or a .dot file")),
    };
    let (mut solver, position) = arguments.target.position(&loaded)?;
    let graph = Graph::below(&mut solver, &position, if is_svg { 60 } else { 500 })?;
    let text = if is_svg { graph.drawing().svg() } else { graph.dot() };
    arguments
        .output
        .as_ref()
        .map_or_else(|| terminal::print(&text), |path| files::write_bytes(path, text.as_bytes()))?;
    graph.cut.iter().for_each(|cut| terminal::note(cut));
    loaded.note_unproved(&solver.oracle.laws_used());
    Ok(Status::Answered)
}
