//! `zug solve`.

use super::session::Session;
use super::values::{Target, json};
use super::{Status, checkpoint, terminal};
use crate::api::Answer;
use crate::error::{Cause, Result, commas, counted};
use crate::machine::{Move, Position};
use crate::render::words::{self, Line};
use crate::render::{bold, coloured};
use crate::rules::Rules;
use crate::solve::{Analysis, Basis, Best, Certainty, Goal, Solver};
use serde_json::json;
use std::ops::ControlFlow;

const MAX_MOVES_SHOWN: usize = 10_000;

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
}

fn move_json(rules: &Rules, part: usize, played: &Move) -> serde_json::Value {
    let choices: serde_json::Map<_, _> =
        played.named_choices(rules).map(|(name, value)| (name.into(), json(value))).collect();
    json!({"name": rules.moves[played.family].name, "choices": choices, "part": part})
}

/// The first moves, each with its part and what it is worth.
fn valued_moves(solver: &mut Solver, position: &Position, basis: Basis) -> Result<Vec<(usize, Move, i64)>> {
    let mut moves = Vec::new();
    for (index, part) in position.parts().enumerate() {
        let flow = solver.with_laws(basis.laws, |solver| {
            solver.each_move(part, None, &mut |solver, played| {
                if moves.len() == MAX_MOVES_SHOWN {
                    return Ok(ControlFlow::Break(()));
                }
                let value = solver.offer_in(position, index, &played, basis.goal)?;
                moves.push((index, played, value));
                Ok(ControlFlow::Continue(()))
            })
        })?;
        if flow.is_break() {
            terminal::note(&format!("only the first {} moves are listed", commas(MAX_MOVES_SHOWN)));
            break;
        }
    }
    Ok(moves)
}

fn headline(solver: &Solver, position: &Position, analysis: &Analysis, answer: &Answer) -> String {
    let mover = &solver.instance.rules.players[position.turn as usize];
    let verdict =
        coloured(analysis.outcome, &answer.winner.as_ref().map_or("Draw".into(), |winner| format!("{winner} wins")));
    let detail = match (analysis.plies, analysis.score) {
        (Some(plies @ 1..), _) => format!(" in {}", words::plies(plies)),
        (_, Some(score)) => format!(": the score is {score} for {mover}"),
        _ => String::new(),
    };
    format!("{}{detail}.", bold(&verdict))
}

pub fn solve(arguments: &Arguments, session: &Session) -> Result<Status> {
    let loaded = session.load(&arguments.target.game)?;
    let (mut solver, position) = arguments.target.position(&loaded)?;
    let (rules, instance) = (&loaded.rules, solver.instance.clone());
    let mut analysis =
        checkpoint::with(arguments.checkpoint.as_deref(), &mut solver, |solver| solver.analyse(&position))?;
    let moves = if arguments.moves { valued_moves(&mut solver, &position, analysis.basis)? } else { Vec::new() };
    let most = if !arguments.line {
        500
    } else if analysis.basis.goal == Goal::Outcome {
        10_000
    } else {
        usize::MAX
    };
    let follow = |solver: &mut Solver| Line::follow(solver, &position, &analysis, most);
    let line = match (arguments.line, arguments.json) {
        (true, _) => Some(follow(&mut solver)?),
        (false, true) => None,
        // It is only a remark, so it gets little work, and no law that the answer has not used may weaken it.
        (false, false) if analysis.basis.laws => None,
        (false, false) => session
            .budget
            .within(3_000_000, || follow(&mut solver))
            .or_else(|error| if error.cause() == Cause::Stopped { Err(error) } else { Ok(None) })?,
    };
    analysis.certainty = solver.certainty();
    let answer = Answer::new(rules, &analysis, position.turn);
    if arguments.json {
        let best =
            if let Best::Move(part, played) = &analysis.best { Some(move_json(rules, *part, played)) } else { None };
        let mut object = json!({
            "outcome": words::outcome(analysis.outcome), "winner": answer.winner, "plies": answer.plies, "grundy": answer.grundy,
            "score": answer.score, "move": best, "certainty": answer.certainty.name(),
        });
        let valued = |(part, played, value): &(usize, Move, i64)| {
            let (mut object, goal) = (move_json(rules, *part, played), analysis.basis.goal);
            object["outcome"] = words::outcome(*value).into();
            object["plies"] = Goal::plies(*value).filter(|_| goal == Goal::Plies).into();
            object["score"] = (goal == Goal::Score).then_some(*value).into();
            object
        };
        if arguments.moves {
            object["moves"] = moves.iter().map(valued).collect();
        }
        if let Some(line) = &line {
            object["line"] = line.moves.iter().map(|(part, played)| move_json(rules, *part, played)).collect();
        }
        terminal::print_json(&object)?;
    } else {
        let mut text = vec![words::heading(&instance, &position), headline(&solver, &position, &analysis, &answer)];
        match &analysis.best {
            Best::Move(part, played) => {
                text.push(format!("Best move: {}", words::played(&instance, &position, *part, played)))
            }
            Best::Over(end) => text.push(format!("The game is over: {}.", words::ending(rules, *end, position.turn))),
            Best::Unknown(_) => {}
        }
        text.extend(
            line.as_ref()
                .filter(|line| !line.moves.is_empty() && !arguments.line)
                .and_then(|line| line.end(rules))
                .map(|end| format!("The best line {end}.")),
        );
        text.extend(analysis.grundy.map(|grundy| format!("Grundy value: {grundy}")));
        let rests_on = if analysis.certainty == Certainty::Exact { "" } else { ", by a law" };
        text.push(format!("Certainty: {}{rests_on}", analysis.certainty.name()));
        text.extend((!moves.is_empty()).then(|| format!("\n{}", bold("Moves"))));
        let worth = |value: i64| coloured(value, &format!("{:<18}", words::worth(value, analysis.basis.goal)));
        text.extend(moves.iter().map(|(part, played, value)| {
            format!("  {} {}", worth(*value), words::played(&instance, &position, *part, played))
        }));
        if let Some(line) = line.as_ref().filter(|line| arguments.line && !line.moves.is_empty()) {
            text.push(format!("\n{}\n{}", bold("Best line"), line.listing(&instance, &position)));
        }
        terminal::say(&text.join("\n"))?;
    }
    match &analysis.best {
        Best::Unknown(why) => terminal::note(&format!("no move is given: {why}")),
        Best::Over(_) if arguments.json => terminal::note("no move is given: the game is over"),
        _ => {}
    }
    if let Some(line) = line.filter(|line| arguments.line && line.end(rules).is_none()) {
        terminal::note(&format!("the line is cut after {}", counted(line.moves.len(), "move")));
    }
    loaded.note_unproved(&solver.oracle.laws_used());
    Ok(Status::Answered)
}
