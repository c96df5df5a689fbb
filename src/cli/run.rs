//! `zug run`.

use super::session::Session;
use super::{Status, files, terminal};
use crate::error::{Cause, Error, Result};
use crate::judge::read::{self, ReadCase};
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
    let cases = if rules.layout.lines().next().is_none() && file.is_none() && std::io::stdin().is_terminal() {
        read::read(&loaded.program, "", &session.budget)?
    } else {
        read::read(&loaded.program, &files::read_text(file, session.budget.memory_left() / 4)?, &session.budget)?
    };
    let (mut runner, mut printed) = (Runner::new(&loaded.program, &loaded.settings), String::new());
    for (number, ReadCase { values, lines }) in (1..).zip(&cases) {
        let locate = |error: Error| {
            let line = match error.cause() {
                Cause::Variable(variable) => lines[variable],
                _ => lines.iter().copied().max().unwrap_or(1),
            };
            if error.cause() == Cause::Stopped { error } else { error.prefixed(read::place(line, number)) }
        };
        printed += &runner.answer(values).map_err(locate)?.0;
    }
    let mut out = terminal::stream();
    terminal::written(out.write_all(printed.as_bytes()).and_then(|()| out.flush()))?;
    loaded.note_unproved(&runner.laws_used);
    // Freeing large tables takes time that the system saves.
    std::mem::forget((runner, cases));
    Ok(Status::Answered)
}
