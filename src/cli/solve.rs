//! `zug solve`.

use super::discover::OnDemand;
use super::session::{Session, with_checkpoint};
use super::terminal::{self, Status};
use super::values::Target;
use crate::error::{Result, commas, counted};
use crate::query::words;
use crate::render::{bold, coloured};
use crate::{Certainty, Detail, Explanation, Line, Need};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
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

/// One move a line, and then the end.
pub fn listing(line: &Line) -> String {
    let mut text = String::new();
    for (number, ply) in (1u64..).zip(&line.moves) {
        text += &format!("{number:>4}. {}: {}\n", ply.player, ply.description);
    }
    match &line.end {
        Some(end) => text + &format!("  It {end}."),
        None => text + "  …",
    }
}

fn headline(explanation: &Explanation) -> String {
    let answer = &explanation.answer;
    let verdict = answer.winner.as_ref().map_or("Draw".into(), |winner| format!("{winner} wins"));
    let detail = match (answer.plies, answer.score) {
        (Some(plies @ 1..), _) => format!(" in {}", words::plies(plies)),
        (_, Some(score)) => format!(": the score is {score} for {}", explanation.player),
        _ => String::new(),
    };
    format!("{}{detail}.", bold(&coloured(answer.outcome, &verdict)))
}

fn in_words(explanation: &Explanation) -> String {
    let Explanation { answer, moves, line, position, best, over, end, .. } = explanation;
    let mut text = vec![position.clone(), headline(explanation)];
    if let Some(best) = best {
        text.push(format!("Best move: {}", best.description));
    }
    if let Some(why) = over {
        text.push(format!("The game is over: {why}."));
    }
    if let (Some(end), None) = (end, line) {
        text.push(format!("The best line {end}."));
    }
    if let Some(grundy) = answer.grundy {
        text.push(format!("Grundy value: {grundy}"));
    }
    let rests_on = if answer.certainty == Certainty::Exact { "" } else { ", by a law" };
    text.push(format!("Certainty: {}{rests_on}", answer.certainty.name()));
    if let Some(moves) = moves.as_ref().filter(|moves| !moves.moves.is_empty()) {
        text.push(format!("\n{}", bold("Moves")));
        for valued in &moves.moves {
            let worth = coloured(valued.outcome, &format!("{:<18}", valued.worth_in_words()));
            text.push(format!("  {worth} {}", valued.ply.description));
        }
    }
    if let Some(line) = line.as_ref().filter(|line| !line.moves.is_empty()) {
        text.push(format!("\n{}\n{}", bold("Best line"), listing(line)));
    }
    text.join("\n")
}

pub fn solve(arguments: &Arguments, session: &Session) -> Result<Status> {
    let equipped = arguments.laws.equip(session.position(&arguments.target)?, Need::Solve, session)?;
    let position = equipped.position.clone();
    let detail = Detail { moves: arguments.moves, line: arguments.line, end: !arguments.json };
    let report = with_checkpoint(position, arguments.checkpoint.as_deref(), |position| position.explain(detail))?;
    let explanation = &report.value;
    if arguments.json {
        terminal::print_json(explanation)?;
    } else {
        terminal::say(&in_words(explanation))?;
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
