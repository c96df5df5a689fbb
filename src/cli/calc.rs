//! `zug calc`.

use super::session::Session;
use super::terminal::{self, Status};
use super::value::note_summary;
use super::{files, values};
use crate::Game;
use crate::api::calc::{Calculation, Calculator, WinningMove};
use crate::api::wording::{certainty_line, facts};
use crate::error::Result;
use crate::partizan::Side;
use crate::render::bold;
use std::collections::HashMap;

const MAX_EXPRESSION: usize = 1 << 26;

#[derive(clap::Args)]
pub struct Arguments {
    /// A sum or a comparison of values and positions; @FILE reads it from a file [default: standard input]
    #[arg(allow_hyphen_values = true)]
    expression: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn move_line(side: Side, winning: Option<&WinningMove>) -> String {
    let Some(WinningMove { game, leaves, label, .. }) = winning else {
        return format!("{side:?} wins by starting, but there are too many moves to try.");
    };
    match label {
        Some(label) => format!("{side:?} starts with {label} in {game}, which leaves {} there.", leaves.text),
        None => format!("{side:?} starts by moving from {game} to {}.", leaves.text),
    }
}

fn in_words(calculation: &Calculation) -> Vec<String> {
    match calculation {
        Calculation::Sum { value, left_move, right_move } => {
            let mut lines = vec![bold(&value.value.text)];
            lines.extend(facts(value, ["Left", "Right"]));
            for (side, winning) in [(Side::Left, left_move), (Side::Right, right_move)] {
                if value.outcome_class.is_won_by_starter(side) {
                    lines.push(move_line(side, winning.as_deref()));
                }
            }
            lines.push(certainty_line(value.certainty));
            lines
        }
        Calculation::Comparison { holds, relation, certainty } => {
            let words = match *relation {
                ">" => "greater than",
                "<" => "less than",
                "==" => "equal to",
                _ => "confused with",
            };
            vec![bold(&holds.to_string()), format!("The first is {words} the second."), certainty_line(*certainty)]
        }
    }
}

pub fn calc(arguments: &Arguments, session: &Session) -> Result<Status> {
    let text = match arguments.expression.as_deref() {
        None | Some("-") => files::read_text(None, MAX_EXPRESSION)?,
        Some(text) => match text.strip_prefix('@') {
            Some(path) => files::read_text(Some(path.as_ref()), MAX_EXPRESSION)?,
            None => text.into(),
        },
    };
    let mut games: HashMap<String, Game> = HashMap::new();
    let mut locate = |name: &str, words: &[String]| {
        if !games.contains_key(name) {
            games.insert(name.into(), session.load(name)?);
        }
        Ok(session.limited(values::position(&games[name], words)?))
    };
    session.with_budget(|budget| {
        let mut calculator = Calculator::new(budget)?;
        let calculation = calculator.calculate(&text, &mut locate)?;
        if arguments.json {
            terminal::print_json(&calculation)?;
        } else {
            terminal::say(&in_words(&calculation).join("\n"))?;
        }
        if let Calculation::Sum { value, .. } = &calculation {
            note_summary(value, arguments.json);
        }
        terminal::note_unproved(&calculator.unproved);
        Ok(Status::Answered)
    })
}
