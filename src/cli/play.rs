//! `zug play`.

use super::session::Session;
use super::values::Target;
use super::{Status, terminal};
use crate::api::player_named;
use crate::error::{Error, ErrorKind, Result, counted, did_you_mean};
use crate::machine::{Move, Position, parse_value};
use crate::render::{board, bold, coloured, words};
use crate::solve::{Best, Solver};
use std::io::IsTerminal;

/// The most moves that are offered by number.
const OFFERED: usize = 24;
const HELP: &str =
    "Type a move's number, or its name and choices (`take 2`; in a sum, `take 2 from 1`); or `hint`, `undo`, `quit`.";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// The player that you are [default: the one to move]
    #[arg(long = "as", value_name = "PLAYER")]
    player: Option<String>,
}

/// The first legal moves, each with its part, and whether they are all.
fn offered(solver: &mut Solver, position: &Position) -> Result<(Vec<(usize, Move)>, bool)> {
    let (mut moves, mut complete) = (Vec::new(), true);
    for (index, part) in position.parts().enumerate() {
        let options = solver.machine.options(part, OFFERED + 1, 1 << 26, None)?;
        moves.extend(options.moves.into_iter().map(|played| (index, played)));
        complete &= options.complete && moves.len() <= OFFERED;
        if moves.len() > OFFERED {
            break;
        }
    }
    moves.truncate(OFFERED);
    Ok((moves, complete))
}

/// The move that `text` names: `take 2`, `take(k=2)`, `take 2 from 1`.
fn named_move(solver: &mut Solver, position: &Position, text: &str) -> Result<(usize, Move)> {
    let rules = solver.instance.rules.clone();
    let (text, part) = [" from ", " in ", " part "]
        .iter()
        .find_map(|word| text.split_once(word))
        .map_or((text, None), |(text, part)| (text, Some(part)));
    let part = match (
        part.map(|part| part.trim_start_matches(|c: char| !c.is_ascii_digit()).trim().parse::<usize>()),
        position.parts().len(),
    ) {
        (None, 1) => 0,
        (Some(Ok(part)), parts) if part < parts => part,
        (_, parts) => return Err(Error::input(format!("say which part, from 0 to {}: `{text} from 0`", parts - 1))),
    };
    let (name, rest) = text.split_at(text.find([' ', '(']).unwrap_or(text.len()));
    let unknown = || {
        Error::input(format!("there is no move `{name}`")).hint(
            did_you_mean(name, rules.moves.iter().map(|family| &*family.name).chain(["hint", "undo", "quit"]))
                .unwrap_or(HELP.into()),
        )
    };
    let family = rules.moves.iter().position(|family| family.name == name).ok_or_else(unknown)?;
    let (declared, rest) = (&rules.moves[family].choices, rest.trim());
    let rest = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(rest);
    let typed = crate::machine::pieces(rest, |c| c == ',' || c == ' ')
        .into_iter()
        .filter(|piece| !piece.is_empty())
        .collect::<Vec<_>>();
    if typed.len() != declared.len() {
        let names: Vec<&str> = declared.iter().map(|choice| &*choice.0).collect();
        return Err(Error::input(format!(
            "`{name}` takes {}: {name} {}",
            counted(declared.len(), "value"),
            names.join(" ")
        )));
    }
    let value = |(at, (own, ty)): (usize, &(String, _))| {
        parse_value(typed.iter().find_map(|piece| piece.strip_prefix(&format!("{own}="))).unwrap_or(typed[at]), ty)
    };
    let choices = declared.iter().enumerate().map(value).collect::<Result<Vec<_>, _>>().map_err(Error::input)?;
    if crate::solve::oracle::is_decided(&mut solver.machine, position.part(part))? {
        return Err(Error::input(format!("part {part} is over")));
    }
    let forbidden = |span| {
        let why = if rules.variables.iter().any(|variable| variable.span == span) {
            "it would leave this variable outside its type"
        } else {
            "this rule forbids it"
        };
        Error::input(format!("that move is not legal: {why}")).at(&rules.source, span)
    };
    solver.machine.attempt(position.part(part), family, &choices)?.map(|played| (part, played)).map_err(forbidden)
}

/// Reads lines with editing from a terminal, and plainly from a pipe.
fn prompter() -> impl FnMut(&str) -> Option<String> {
    let mut editor = std::io::stdin().is_terminal().then(|| rustyline::DefaultEditor::new().ok()).flatten();
    move |prompt| match &mut editor {
        Some(editor) => match editor.readline(prompt) {
            Err(rustyline::error::ReadlineError::Interrupted) => super::session::exit(super::session::INTERRUPTED),
            line => line.ok().inspect(|line| _ = editor.add_history_entry(line)),
        },
        None => std::io::stdin().lines().next()?.ok().inspect(|line| _ = terminal::say(&format!("{prompt}{line}"))),
    }
}

pub fn play(arguments: &Arguments, session: &Session) -> Result<Status> {
    let loaded = session.load(&arguments.target.game)?;
    let (mut solver, mut position) = arguments.target.position(&loaded)?;
    let (rules, instance) = (&loaded.rules, solver.instance.clone());
    let you = arguments.player.as_ref().map_or(Ok(position.turn), |name| player_named(rules, name))?;
    terminal::say(&format!("You are {}. {HELP}", bold(&rules.players[you as usize])))?;
    // `lead` is what you have gained, less what zug has.
    let (mut history, mut lead, mut prompt, mut show) = (Vec::new(), 0i128, prompter(), true);
    loop {
        let (mover, (moves, complete)) = (&rules.players[position.turn as usize], offered(&mut solver, &position)?);
        let (is_over, sign) = (moves.is_empty() && complete, if position.turn == you { 1 } else { -1 });
        if std::mem::take(&mut show) && (position.turn == you || is_over) {
            terminal::say(&format!("\n{}", board::show(&instance, &position)))?;
            let numbered = (1..).zip(&moves).map(|(number, (part, played))| {
                format!("{number:>2}) {}", words::label(rules, &position, *part, played))
            });
            terminal::say(&board::columns(
                numbered.chain((!complete).then(|| "    and more, by name".into())).collect(),
            ))?;
        }
        let (part, played) =
            if is_over {
                let analysis = solver.analyse(&position)?;
                let result =
                    analysis.score.map_or(sign * i128::from(analysis.outcome), |score| lead + sign * i128::from(score));
                let verdict = ["zug wins", "It is a draw", "You win"][(result.signum() + 1) as usize].to_string()
                    + &if rules.scored && result != 0 { format!(" by {}", result.abs()) } else { String::new() };
                let end = if let Best::Over(end) = analysis.best { end } else { None };
                terminal::say(&format!(
                    "The game is over: {}. {}.",
                    words::ending(rules, end, position.turn),
                    bold(&coloured(result.signum() as i64, &verdict))
                ))?;
                break;
            } else if position.turn != you {
                let (part, played) = match solver.analyse(&position)?.best {
                    Best::Move(part, played) => (part, played),
                    _ => {
                        return Err(Error::limit("zug cannot find a move here that it knows to be best")
                            .help("try smaller values"));
                    }
                };
                terminal::say(&format!("zug ({mover}) plays {}", words::played(&instance, &position, part, &played)))?;
                (part, played)
            } else {
                let Some(line) = session.stopwatch.paused(|| prompt(&format!("{mover}> "))) else { break };
                let chosen =
                    match line.trim().trim_start_matches('\u{feff}') {
                        "quit" | "q" | "exit" => break,
                        "" | "help" | "?" => terminal::say(HELP).map(|()| None),
                        "undo" => history
                            .pop()
                            .map(|before| ((position, lead), show) = (before, true))
                            .map(|()| None)
                            .ok_or_else(|| Error::input("there is nothing to undo")),
                        "hint" => solver.analyse(&position).and_then(|analysis| {
                            let best = if let Best::Move(part, played) = &analysis.best {
                                words::label(rules, &position, *part, played)
                            } else {
                                "not known".into()
                            };
                            let prospect = ["you lose against best play", "you can draw", "you can win"][(analysis
                                .score
                                .map_or(analysis.outcome.into(), |score| lead + i128::from(score))
                                .signum()
                                + 1)
                                as usize];
                            terminal::say(&format!(
                                "Hint ({}): {prospect}; the best move is {best}.",
                                analysis.certainty.name()
                            ))
                            .map(|()| None)
                        }),
                        text => match text.parse::<usize>() {
                            Ok(number) => moves.get(number.wrapping_sub(1)).cloned().map(Some).ok_or_else(|| {
                                Error::input(format!("the moves are numbered from 1 to {}", moves.len()))
                            }),
                            Err(_) => named_move(&mut solver, &position, text).map(Some),
                        },
                    };
                match chosen {
                    Ok(Some(chosen)) => {
                        history.push((position.clone(), lead));
                        chosen
                    }
                    Err(error) if error.kind() != ErrorKind::Input => return Err(error),
                    other => {
                        other.err().iter().try_for_each(|error| terminal::say(&error.render(true)))?;
                        continue;
                    }
                }
            };
        (position, lead, show) = (position.after(part, &played), lead + sign * i128::from(played.gain), true);
    }
    loaded.note_unproved(&solver.oracle.laws_used());
    Ok(Status::Answered)
}
