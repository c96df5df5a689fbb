//! Writes cases as an input, by the game's `input:` layout.

use crate::machine::Value;
use crate::machine::sample::Case;
use crate::rules::{Cases, Field, Layout, Line, Rules};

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
                // Lists of different lengths make an input that is read otherwise, which the caller finds out.
                for at in 0..value(variables[0]).len() {
                    let items = variables.iter().filter_map(|&variable| value(variable).items().get(at));
                    *out += &items.map(|item| text(item, false)).collect::<Vec<_>>().join(" ");
                    out.push('\n');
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

fn has_len(rules: &Rules, variable: usize) -> bool {
    rules.layout.reads_len(variable) || rules.variables[variable].domain.len().is_some()
}

/// What the cases of one input must agree on: the lines that are read once, but for the number of cases.
pub fn head(rules: &Rules, case: &Case) -> String {
    let mut out = String::new();
    lines(&rules.layout.head, case, 0, &|variable| has_len(rules, variable), &mut out);
    out
}

/// The cases must agree on the lines that are read once.
pub fn write(rules: &Rules, cases: &[&Case]) -> String {
    let (layout, mut out): (&Layout, _) = (&rules.layout, String::new());
    let has_len = |variable: usize| has_len(rules, variable);
    cases.first().into_iter().for_each(|first| lines(&layout.head, first, cases.len(), &has_len, &mut out));
    cases.iter().for_each(|case| lines(&layout.body, case, cases.len(), &has_len, &mut out));
    if let Cases::Until(words) = &layout.cases
        && !words.is_empty()
    {
        out += &(words.join(" ") + "\n");
    }
    out
}
