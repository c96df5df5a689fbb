//! The `VALUES` and `RANGES` of a command line.

use super::files;
use crate::api::variable_named;
use crate::error::{Error, Result, counted};
use crate::machine::{parse_integer, parse_value};
use crate::rules::{Rules, Type, Variable};
use crate::{Game, Position, Value};
use std::ops::RangeInclusive;

#[derive(clap::Args)]
pub struct Target {
    /// A .zug file, a built-in game (see `zug list`) or an octal code such as 0.77
    pub game: String,
    /// NAME=VALUE, bare values in declared order, turn=PLAYER; where ranges are taken, NAME=LO..HI and NAME.len=LO..HI
    #[arg(allow_negative_numbers = true)]
    pub values: Vec<String>,
}

fn range(text: &str) -> Result<RangeInclusive<i64>, String> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    if low.is_empty() || high.is_empty() {
        return Err(format!("the range `{text}` needs both its ends"));
    }
    let range = parse_integer(low)?..=parse_integer(high)?;
    if range.is_empty() { Err(format!("the range `{text}` is empty")) } else { Ok(range) }
}

fn holds_text(ty: &Type) -> bool {
    *ty == Type::Text || matches!(ty, Type::List(element) if holds_text(element))
}

fn value(text: &str, variable: &Variable) -> Result<Value, String> {
    let may_be_sum = variable.ty == Type::Int && variable.global.is_none();
    let is_list = text.contains([',', '['])
        || text.split_whitespace().nth(1).is_some() && parse_integer(text).is_err()
        || text.trim().contains('\n');
    let numbers: Vec<&str> = text.trim().split(',').collect();
    if may_be_sum
        && numbers.len() > 1
        && numbers[1..].iter().all(|group| group.len() == 3)
        && numbers[1..].iter().any(|group| group.starts_with('0'))
    {
        return Err(format!("`{text}` could be one number or a list; write it without commas, or in brackets"));
    }
    parse_value(text, &if may_be_sum && is_list { Type::list(Type::Int) } else { variable.ty.clone() })
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || "_.".contains(c))
}

fn wrong(variable: &Variable, why: String) -> Error {
    Error::input(why).prefixed(format!("`{}`", variable.name))
}

/// Gives `variable` a value, the value in a file, or a range.
fn set(position: Position, variable: &Variable, text: &str) -> Result<Position> {
    let wrong = |why| wrong(variable, why);
    if let Some(path) = text.strip_prefix('@').filter(|path| !path.is_empty()) {
        let text: String =
            files::read_text(Some(path.as_ref()), 1 << 30)?.chars().filter_map(crate::syntax::plain).collect();
        Ok(position.set(&variable.name, value(text.trim(), variable).map_err(wrong)?))
    } else if text.contains("..") && !holds_text(&variable.ty) {
        Ok(position.range(&variable.name, range(text).map_err(wrong)?))
    } else {
        Ok(position.set(&variable.name, value(text, variable).map_err(wrong)?))
    }
}

/// The list or the sum that has each of `words` as an element, if `variable` can be one.
fn gathered(variable: &Variable, words: &[&str]) -> Option<Result<Value>> {
    let element = match &variable.ty {
        Type::List(element) => element,
        Type::Int if variable.global.is_none() => &Type::Int,
        _ => return None,
    };
    let item = |&word: &&str| parse_value(if holds_text(element) { word } else { word.trim_end_matches(',') }, element);
    Some(words.iter().map(item).collect::<Result<_, _>>().map(Value::List).map_err(|why| wrong(variable, why)))
}

/// Gives the `bare` values to the variables that are `open`, in order.
fn set_in_order(mut position: Position, open: &[&Variable], bare: &[&str]) -> Result<Position> {
    if let ([only], [_, _, ..]) = (open, bare)
        && let Some(list) = gathered(only, bare)
    {
        return Ok(position.set(&only.name, list?));
    }
    for (variable, text) in open.iter().zip(bare) {
        position = set(position, variable, text)?;
    }
    if let Some(extra) = bare.get(open.len()) {
        let message = format!("`{extra}` is a value too many: the game takes {}", counted(open.len(), "more value"));
        return Err(Error::input(message).help("name a value as NAME=VALUE"));
    }
    Ok(position)
}

pub fn position(game: &Game, words: &[String]) -> Result<Position> {
    let rules: &Rules = game.rules();
    let mut position = game.position();
    let mut is_given = vec![false; rules.variables.len()];
    let mut bare = Vec::new();
    for word in words {
        let Some((name, text)) = word.split_once('=').filter(|(name, _)| is_name(name)) else {
            bare.push(&**word);
            continue;
        };
        position = if name == "turn" {
            position.turn(game.player(text)?)
        } else if let Some(name) = name.strip_suffix(".len") {
            position.lengths(name, range(text).map_err(Error::input)?)
        } else {
            let variable = variable_named(rules, name)?;
            if is_given[variable] {
                return Err(wrong(&rules.variables[variable], "it is given twice".into()));
            }
            is_given[variable] = true;
            set(position, &rules.variables[variable], text)?
        };
    }
    let variables = rules.variables.iter().zip(is_given);
    let open: Vec<&Variable> =
        variables.filter(|(own, given)| !own.has_default() && !given).map(|(own, _)| own).collect();
    set_in_order(position, &open, &bare)
}
