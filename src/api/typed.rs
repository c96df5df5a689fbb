//! Values and ranges as people type them.

use super::position::{Position, variable_named};
use crate::error::{Error, Result};
use crate::machine::{Value, parse_integer, parse_value};
use crate::rules::{Type, Variable};
use std::ops::RangeInclusive;

fn range(text: &str) -> Result<RangeInclusive<i64>, String> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    if low.is_empty() || high.is_empty() {
        return Err(format!("the range `{text}` needs both its ends"));
    }
    let end = |text: &str| match parse_value(text, &Type::Bool) {
        Ok(Value::Bool(truth)) => Ok(truth.into()),
        _ => parse_integer(text),
    };
    let range = end(low)?..=end(high)?;
    if range.is_empty() { Err(format!("the range `{text}` is empty")) } else { Ok(range) }
}

pub fn holds_text(ty: &Type) -> bool {
    *ty == Type::Text || matches!(ty, Type::List(element) if holds_text(element))
}

pub fn value(text: &str, variable: &Variable) -> Result<Value, String> {
    let may_be_sum = variable.ty == Type::Int && variable.global.is_none();
    // `5 -3` is two numbers, and `5 - 3` one.
    let has_signed_word = text.split_whitespace().skip(1).any(|word| word.len() > 1 && word.starts_with(['-', '+']));
    let is_list = text.contains([',', '['])
        || has_signed_word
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

pub fn wrong(variable: &Variable, why: String) -> Error {
    Error::input(why).prefixed(format!("`{}`", variable.name))
}

impl Position {
    /// Gives a variable a value or a range that is written as on the command line: `1e18`, `3 4 5`, `0..20`. A `name`
    /// such as `a.len` takes a range of lengths.
    ///
    /// # Errors
    /// If there is no such variable, or the text is not of its type.
    pub fn set_text(self, name: &str, text: &str) -> Result<Self, Error> {
        if let Some(name) = name.strip_suffix(".len") {
            return Ok(self.lengths(name, range(text).map_err(Error::input)?));
        }
        let rules = self.rules().clone();
        let variable = &rules.variables[variable_named(&rules, name)?];
        if text.contains("..") && !holds_text(&variable.ty) {
            return Ok(self.range(name, range(text).map_err(|why| wrong(variable, why))?));
        }
        Ok(self.set(name, value(text, variable).map_err(|why| wrong(variable, why))?))
    }
}
