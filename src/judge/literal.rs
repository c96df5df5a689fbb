//! The fields of an input as LeetCode shows them: `nums = [1, 2], s = "ab"`.

use crate::error::brief;
use crate::limits::MAX_NESTING;
use crate::machine::{Value, parse_integer};
use crate::rules::Domain;

/// Whether an input that cannot be read as words may be meant as literals.
pub fn may_be_in(text: &str) -> bool {
    text.contains(['[', '(', '"', '\'', '=', ','])
}

fn eat(rest: &mut &str, token: &str) -> bool {
    let after = rest.trim_start().strip_prefix(token);
    *rest = after.unwrap_or(rest);
    after.is_some()
}

fn word<'t>(rest: &mut &'t str) -> &'t str {
    let text = rest.trim_start();
    let word;
    (word, *rest) =
        text.split_at(text.find(|c: char| c.is_whitespace() || ",=[]()\"'".contains(c)).unwrap_or(text.len()));
    word
}

fn quoted(rest: &mut &str, quote: char) -> Result<Value, String> {
    let mut text = String::new();
    let mut chars = rest.chars();
    loop {
        match chars.next() {
            Some(c) if c == quote => break,
            Some('\\') => match chars.next() {
                Some(c @ ('\\' | '"' | '\'' | '/')) => text.push(c),
                _ => return Err("only a quote or a backslash may follow a backslash".into()),
            },
            Some('\n') | None => return Err("a quote is never closed".into()),
            Some(c) => text.push(c),
        }
    }
    *rest = chars.as_str();
    Ok(Value::Text(text))
}

fn value(rest: &mut &str, depth: usize) -> Result<Value, String> {
    if let Some(quote) = ['"', '\''].into_iter().find(|quote| eat(rest, &quote.to_string())) {
        return quoted(rest, quote);
    }
    let Some((_, close)) = [("[", "]"), ("(", ")")].into_iter().find(|(open, _)| eat(rest, open)) else {
        return match word(rest) {
            "" if rest.is_empty() => Err("the input ends too soon".into()),
            "" => Err(format!("expected a value, found `{}`", rest.chars().next().unwrap_or(' '))),
            "true" | "True" => Ok(true.into()),
            "false" | "False" => Ok(false.into()),
            number => parse_integer(number).map(Value::Int),
        };
    };
    if depth > MAX_NESTING {
        return Err(format!("it is nested more than {MAX_NESTING} deep"));
    }
    let mut items = Vec::new();
    while !eat(rest, close) {
        items.push(value(rest, depth + 1)?);
        if !eat(rest, ",") && !rest.trim_start().starts_with(close) {
            let found = brief(rest.split_whitespace().next().unwrap_or("the end"));
            return Err(format!("expected `,` or `{close}`, found `{found}`"));
        }
    }
    Ok(Value::List(items))
}

/// Takes one field off the front of `rest`, with its name if it has one, and the comma after it.
pub fn field<'t>(rest: &mut &'t str) -> Result<(Option<&'t str>, Value), String> {
    eat(rest, "Input:");
    let mut ahead = *rest;
    let name = Some(word(&mut ahead)).filter(|_| eat(&mut ahead, "="));
    if name.is_some() {
        *rest = ahead;
    }
    let value = value(rest, 0)?;
    eat(rest, ",");
    Ok((name, value))
}

/// Makes text of each list of single characters where the type has text, as in `[["a", "b"]]`.
pub fn join_characters(value: &mut Value, domain: &Domain) {
    let Value::List(items) = value else { return };
    if let Domain::Text { .. } = domain {
        if items.iter().all(|item| matches!(item, Value::Text(_)) && item.len() == 1) {
            *value = Value::Text(items.iter().map(Value::bare).collect());
        }
        return;
    }
    for (at, item) in items.iter_mut().enumerate() {
        domain.element(at).into_iter().for_each(|element| join_characters(item, element));
    }
}
