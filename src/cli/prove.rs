//! `zug prove`.

use super::session::Session;
use super::terminal::{self, Status};
use super::values::Target;
use crate::error::Result;
use crate::{LawReport, LawVerdict};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Print the verdicts as JSON
    #[arg(long)]
    json: bool,
}

pub fn prove(arguments: &Arguments, session: &Session) -> Result<Status> {
    let proofs = session.position(&arguments.target)?.prove()?;
    if proofs.laws.is_empty() {
        terminal::note("the game has no law; `zug discover` looks for one");
    }
    if arguments.json {
        terminal::print_json(&proofs)?;
    } else {
        proofs.laws.iter().try_for_each(|law| terminal::say(&law.text(true)))?;
    }
    let is_proved = |law: &LawReport| matches!(law.verdict, LawVerdict::Proved { .. });
    Ok(Status::of(!proofs.laws.is_empty() && proofs.laws.iter().all(is_proved)))
}
