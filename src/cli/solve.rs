//! `zug solve`.

use super::discover::OnDemand;
use super::session::{Session, with_checkpoint};
use super::terminal::{self, Status};
use super::values::Target;
use crate::api::wording::{heading, verdict};
use crate::error::{Result, commas, counted};
use crate::{Detail, Event, Need, ValueKind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shown {
    Outcome,
    Grundy,
    Plies,
    Score,
}

impl Shown {
    fn kind(self) -> ValueKind {
        match self {
            Shown::Outcome => ValueKind::Outcome,
            Shown::Grundy => ValueKind::Grundy,
            Shown::Plies => ValueKind::Plies,
            Shown::Score => ValueKind::Score,
        }
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    /// Work out only this value, and a move that keeps it [default: the winner first, and then all the others]
    #[arg(long, value_enum)]
    value: Option<Shown>,
    /// List every move with its value
    #[arg(long)]
    moves: bool,
    /// Play the best line to its end
    #[arg(long)]
    line: bool,
    /// In a game on one heap, save the Grundy values to this file as they come, and resume from it
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<std::path::PathBuf>,
    #[command(flatten)]
    laws: OnDemand,
}

/// Shows the winner as soon as that is known.
fn listener(session: &Session, is_json: bool, is_shown: Arc<AtomicBool>) -> impl Fn(&Event) + Send + Sync + use<> {
    let usual = session.listener();
    move |event| match event {
        Event::Winner { .. } if is_json => terminal::note(&format!("{event}; `--value outcome` would stop here")),
        Event::Winner { position, board, outcome, winner } => {
            let said = terminal::say(&format!(
                "{}\n{}.",
                heading(position, board.as_deref()),
                verdict(*outcome, winner.as_deref())
            ));
            is_shown.store(said.is_ok(), Relaxed);
        }
        _ => usual(event),
    }
}

pub fn solve(arguments: &Arguments, session: &Session) -> Result<Status> {
    let equipped = arguments.laws.equip(session.position(&arguments.target)?, Need::Solve, session)?;
    let is_winner_shown = Arc::new(AtomicBool::new(false));
    let position = equipped.position.clone().on_event(listener(session, arguments.json, is_winner_shown.clone()));
    let only = arguments.value.map(Shown::kind);
    let detail = Detail {
        moves: arguments.moves,
        line: arguments.line,
        end: !arguments.json && only.is_none(),
        only,
        winner_first: true,
    };
    let report = with_checkpoint(position, arguments.checkpoint.as_deref(), |position| position.explain(detail))?;
    let explanation = &report.value;
    if arguments.json {
        terminal::print_json(explanation)?;
    } else {
        terminal::say(&explanation.in_words(is_winner_shown.load(Relaxed)))?;
    }
    if let Some(limit) = &explanation.limit {
        terminal::note(&format!("the winner is sure, but the answer is not whole: {limit}"));
    }
    if let Some(moves) = explanation.moves.as_ref().filter(|moves| !moves.is_complete) {
        terminal::note(&format!("only the first {} moves are listed", commas(moves.moves.len())));
    }
    if let Some(why) = explanation.unknown {
        terminal::note(&format!("no move is given: {why}"));
    }
    if arguments.json && explanation.over.is_some() {
        terminal::note("no move is given: the game is over");
    }
    if let Some(line) = explanation.line.as_ref().filter(|line| line.end.is_none()) {
        terminal::note(&format!("the line is cut after {}", counted(line.moves.len(), "move")));
    }
    equipped.note_unproved(&report.unproved);
    Ok(Status::Answered)
}
