//! `zug run`.

use super::session::Session;
use super::{Status, files, terminal};
use crate::error::Result;
use crate::judge::run::Runner;
use std::io::{IsTerminal, Write};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .zug file, a built-in game or an octal code
    game: String,
    /// The input [default: standard input]
    file: Option<std::path::PathBuf>,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<Status> {
    let loaded = session.load(&arguments.game)?;
    let (file, rules) = (arguments.file.as_deref().filter(|file| file.as_os_str() != "-"), &loaded.rules);
    let input = if rules.layout.lines().next().is_none() && file.is_none() && std::io::stdin().is_terminal() {
        String::new()
    } else {
        files::read_text(file, session.budget.memory_left() / 2)?
    };
    let mut runner = Runner::new(&loaded.program, &loaded.settings);
    let printed = runner.answer_all(&input)?;
    let mut out = terminal::stream();
    terminal::written(out.write_all(printed.as_bytes()).and_then(|()| out.flush()))?;
    loaded.note_unproved(&runner.laws_used);
    // Freeing large tables takes time that the system saves.
    std::mem::forget(runner);
    Ok(Status::Answered)
}
