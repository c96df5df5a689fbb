//! Writes cases as an input, by the game's `input:` layout.

use crate::machine::Value;
use crate::machine::sample::Case;
use crate::rules::{Cases, Field, Line, Rules};

fn rows(list: &Value) -> String {
    list.items().iter().map(Value::words).collect::<Vec<_>>().join("\n")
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
                    *out += &items.map(Value::words).collect::<Vec<_>>().join(" ");
                    out.push('\n');
                }
            }
            Line::Fields(fields) => {
                let field = |field: &Field| match *field {
                    Field::Cases => count.to_string(),
                    Field::Len(variable) => value(variable).len().to_string(),
                    Field::Value(variable)
                        if has_len(variable) && value(variable).items().iter().any(|item| item.number().is_none()) =>
                    {
                        rows(value(variable))
                    }
                    Field::Value(variable) => value(variable).words(),
                };
                *out += &(fields.iter().map(field).collect::<Vec<_>>().join(" ") + "\n");
            }
        }
    }
}

fn has_len(rules: &Rules, variable: usize) -> bool {
    rules.layout.reads_len(variable) || rules.variables[variable].domain.len().is_some()
}

fn shared_lines(rules: &Rules, shared: &[Line], case: &Case) -> String {
    let mut out = String::new();
    lines(shared, case, 0, &|variable| has_len(rules, variable), &mut out);
    out
}

/// What the cases of one input must agree on: the lines that are read once, but for the number of cases.
pub fn head(rules: &Rules, case: &Case) -> String {
    shared_lines(rules, &rules.layout.head, case)
}

/// The same for the cases of one group.
pub fn group_head(rules: &Rules, case: &Case) -> String {
    shared_lines(rules, rules.layout.group_lines(), case)
}

fn close(cases: &Cases, out: &mut String) {
    if let Cases::Until(words) = cases
        && !words.is_empty()
    {
        *out += &(words.join(" ") + "\n");
    }
}

/// The cases must agree on the lines that are read once. Neighbours that can share a group do.
pub fn write(rules: &Rules, cases: &[&Case]) -> String {
    let layout = &rules.layout;
    let has_len = |variable: usize| has_len(rules, variable);
    let mut out = String::new();
    let groups: Vec<&[&Case]> =
        cases.chunk_by(|a, b| layout.groups.is_some() && group_head(rules, a) == group_head(rules, b)).collect();
    cases.first().into_iter().for_each(|first| lines(&layout.head, first, groups.len(), &has_len, &mut out));
    for group in groups {
        lines(layout.group_lines(), group[0], group.len(), &has_len, &mut out);
        group.iter().for_each(|case| lines(&layout.body, case, 1, &has_len, &mut out));
        layout.groups.iter().for_each(|groups| close(&groups.cases, &mut out));
    }
    close(&layout.cases, &mut out);
    out
}

/// Ends the line that the output of a group has left unfinished.
pub fn end_line(printed: &mut String) {
    if !printed.is_empty() && !printed.ends_with('\n') {
        printed.push('\n');
    }
}

/// The values of a case in the order of the input, as a function takes them.
pub fn fields(rules: &Rules, case: &Case) -> Vec<Value> {
    rules.layout.lines().flat_map(Line::variables).filter_map(|variable| case[variable].clone()).collect()
}
