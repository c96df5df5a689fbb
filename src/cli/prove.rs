//! `zug prove`.

use super::session::Session;
use super::terminal::{self, Status};
use super::values::Target;
use crate::error::Result;
use crate::render::{bold, coloured};
use crate::{LawReport, LawVerdict, Outcome};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Print the verdicts as JSON
    #[arg(long)]
    json: bool,
}

fn in_words(law: &LawReport) -> String {
    let verdict = match &law.verdict {
        LawVerdict::Proved { scope } => format!("{} for {}", coloured(Outcome::Win, "proved"), scope.name()),
        LawVerdict::Refuted { place, reason, .. } => {
            format!("{} at {place}: {reason}", coloured(Outcome::Lose, "refuted"))
        }
        LawVerdict::Unknown { reason } => format!("unknown: {reason}"),
    };
    format!("{} {verdict}", bold(&format!("law {} (line {}):", law.kind, law.line)))
}

pub fn prove(arguments: &Arguments, session: &Session) -> Result<Status> {
    let proofs = session.position(&arguments.target)?.prove()?;
    if proofs.laws.is_empty() {
        terminal::note("the game has no law; `zug discover` looks for one");
    }
    if arguments.json {
        terminal::print_json(&proofs)?;
    } else {
        proofs.laws.iter().try_for_each(|law| terminal::say(&in_words(law)))?;
    }
    let is_proved = |law: &LawReport| matches!(law.verdict, LawVerdict::Proved { .. });
    Ok(Status::of(!proofs.laws.is_empty() && proofs.laws.iter().all(is_proved)))
}
