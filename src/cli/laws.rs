//! `zug prove` and `zug discover`.

use super::period::Kind;
use super::session::Session;
use super::terminal::{self, Status};
use super::values::Target;
use crate::error::{Result, counted};
use crate::render::{bold, coloured};
use crate::{Language, LawReport, LawVerdict, Outcome, Remark};

#[derive(clap::Args)]
pub struct ProveArguments {
    #[command(flatten)]
    target: Target,
    /// Print the verdicts as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Emitted {
    Zug,
    Python,
    Cpp,
    Rust,
}

#[derive(clap::Args)]
pub struct DiscoverArguments {
    #[command(flatten)]
    target: Target,
    /// The value to find a law for [default: outcome; grundy where the game or its input has sums]
    #[arg(long)]
    value: Option<Kind>,
    /// Print the law, or a whole solution for the game's input and output
    #[arg(long, default_value = "zug")]
    emit: Emitted,
    /// Print the law as JSON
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

pub fn prove(arguments: &ProveArguments, session: &Session) -> Result<Status> {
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

fn remark_in_words(remark: &Remark) -> String {
    match remark {
        Remark::OutOfTime => "time ran out before a law was found; give it more with `--time`".into(),
        Remark::OutOfMemory => "memory ran out before a law was found; give it more with `--memory`".into(),
        Remark::NotFound { tried } => format!("no law was found; tried: {tried}"),
        Remark::Unproved { positions, reason } => format!(
            "tested, not proved: it agrees with search on {}, most of which it was not learnt from; {reason}",
            counted(positions, "position")
        ),
    }
}

pub fn discover(arguments: &DiscoverArguments, session: &Session) -> Result<Status> {
    let position = session.position(&arguments.target)?;
    let kind = arguments.value.map(Kind::of_value);
    let discovery = match arguments.emit {
        Emitted::Zug => position.discover(kind)?,
        Emitted::Python => position.emit(Language::Python, kind)?,
        Emitted::Cpp => position.emit(Language::Cpp, kind)?,
        Emitted::Rust => position.emit(Language::Rust, kind)?,
    };
    if let Some(remark) = &discovery.remark {
        terminal::note(&remark_in_words(remark));
    }
    if let Some(scope) = discovery.scope {
        terminal::note(&format!("proved for {}", scope.name()));
    }
    terminal::note_unproved(&discovery.unproved);
    if arguments.json {
        terminal::print_json(&discovery)?;
    } else if let Some(text) = discovery.program.as_ref().or(discovery.law.as_ref()) {
        terminal::print(text)?;
    }
    Ok(Status::of(discovery.certainty.is_some()))
}
