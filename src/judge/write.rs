//! Writes cases as an input, by the game's `input:` layout.

use crate::machine::Value;
use crate::machine::sample::Case;
use crate::rules::{Cases, Field, Layout, Line};

fn text(value: &Value, is_rows: bool) -> String {
    match value {
        Value::List(items) => {
            items.iter().map(|item| text(item, false)).collect::<Vec<_>>().join(if is_rows { "\n" } else { " " })
        }
        Value::Text(text) => text.clone(),
        number => number.number().unwrap_or(0).to_string(),
    }
}

/// `has_len` says whether the length of a variable is known to the reader.
fn lines(lines: &[Line], case: &Case, count: usize, has_len: &dyn Fn(usize) -> bool, out: &mut String) {
    let value = |variable: usize| case[variable].as_ref().unwrap_or(&Value::Int(0));
    for line in lines {
        match line {
            Line::Each(variables) => {
                for at in 0..value(variables[0]).len() {
                    *out += &(variables
                        .iter()
                        .map(|&variable| text(&value(variable).items()[at], false))
                        .collect::<Vec<_>>()
                        .join(" ")
                        + "\n");
                }
            }
            Line::Fields(fields) => {
                let field = |field: &Field| match *field {
                    Field::Cases => count.to_string(),
                    Field::Len(variable) => value(variable).len().to_string(),
                    Field::Value(variable) => text(
                        value(variable),
                        has_len(variable) && value(variable).items().iter().any(|item| item.number().is_none()),
                    ),
                };
                *out += &(fields.iter().map(field).collect::<Vec<_>>().join(" ") + "\n");
            }
        }
    }
}

/// The cases must agree on the lines that are read once.
pub fn write(rules: &crate::rules::Rules, cases: &[&Case]) -> String {
    let (layout, mut out): (&Layout, _) = (&rules.layout, String::new());
    let has_len = |variable: usize| layout.reads_len(variable) || rules.variables[variable].domain.len().is_some();
    cases.first().into_iter().for_each(|first| lines(&layout.head, first, cases.len(), &has_len, &mut out));
    cases.iter().for_each(|case| lines(&layout.body, case, cases.len(), &has_len, &mut out));
    if let Cases::Until(words) = &layout.cases
        && !words.is_empty()
    {
        out += &(words.join(" ") + "\n");
    }
    out
}
