//! Writes cases as an input, by the game's `input:` layout.

use crate::machine::{Case, Value};
use crate::rules::{Cases, Domain, Field, Line, Rules};
use std::collections::BTreeMap;

/// How a list is laid out in lines. That is open where the reader knows its length.
#[derive(Clone, Copy, PartialEq)]
pub struct Spread {
    /// Whether each element has a line of its own.
    pub is_apart: bool,
    /// Whether there is a line for it when it is empty.
    pub has_blank_line: bool,
}

/// By variable, where it is not the usual one.
pub type Spreads = BTreeMap<usize, Spread>;

impl Spread {
    const ONE_LINE: Self = Self { is_apart: false, has_blank_line: true };
    const ROWS: Self = Self { is_apart: true, has_blank_line: false };

    /// The other three, those that judges use first.
    pub fn others(self) -> impl Iterator<Item = Self> {
        let turned = Self { has_blank_line: !self.has_blank_line, ..self };
        let apart = if self.is_apart { Self::ONE_LINE } else { Self::ROWS };
        [turned, apart, Self { has_blank_line: !apart.has_blank_line, ..apart }].into_iter()
    }
}

/// Whether the length of a variable is known to the reader.
pub fn has_len(rules: &Rules, variable: usize) -> bool {
    rules.layout.reads_len(variable) || rules.variables[variable].domain.len().is_some()
}

/// Whether it is, or holds, a list that is read to the end of its line.
fn is_open<N, T>(domain: &Domain<N, T>, has_len: bool) -> bool {
    match domain {
        Domain::List { element, .. } => !has_len || is_open(element, element.len().is_some()),
        Domain::Tuple(fields) => fields.iter().any(|field| is_open(field, field.len().is_some())),
        _ => false,
    }
}

/// As judges have it: a line for each row, edge or word of a list that stands alone, and else one line.
pub fn spread_of(rules: &Rules, variable: usize, spreads: &Spreads) -> Spread {
    if let Some(&spread) = spreads.get(&variable) {
        return spread;
    }
    let has_rows = matches!(
        &rules.variables[variable].domain,
        Domain::List { element, .. } if !matches!(**element, Domain::Int { .. } | Domain::Bool)
    );
    let is_its_line = |line: &Line| matches!(line, Line::Fields(fields) if fields[..] == [Field::Value(variable)]);
    if !has_rows || !has_len(rules, variable) || !rules.layout.lines().any(is_its_line) {
        return Spread::ONE_LINE;
    }
    // Without a blank line of its own, it would be read with that of an empty list after it.
    let mut others = (0..rules.variables.len()).filter(|&other| other != variable && rules.layout.reads(other));
    let has_blank_line = others.any(|other| is_open(&rules.variables[other].domain, has_len(rules, other)));
    Spread { has_blank_line, ..Spread::ROWS }
}

struct Writer<'w> {
    rules: &'w Rules,
    spreads: &'w Spreads,
    out: String,
}

fn value_in(case: &Case, variable: usize) -> &Value {
    case[variable].as_ref().unwrap_or(&Value::Int(0))
}

impl Writer<'_> {
    fn line(&mut self, words: &[String]) {
        self.out += &words.join(" ");
        self.out.push('\n');
    }

    /// `count` is the number of cases.
    fn fields(&mut self, fields: &[Field], case: &Case, count: usize) {
        let start = self.out.len();
        let mut words = Vec::new();
        let mut has_blank_line = false;
        for &field in fields {
            match field {
                Field::Cases => words.push(count.to_string()),
                Field::Len(variable) => words.push(value_in(case, variable).len().to_string()),
                Field::Value(variable) => {
                    let value = value_in(case, variable);
                    let spread = spread_of(self.rules, variable, self.spreads);
                    has_blank_line |= spread.has_blank_line;
                    if !spread.is_apart || !matches!(value, Value::List(_)) {
                        words.extend(Some(value.words()).filter(|text| !text.is_empty()));
                        continue;
                    }
                    if !words.is_empty() {
                        self.line(&std::mem::take(&mut words));
                    }
                    value.items().iter().for_each(|item| self.line(&[item.words()]));
                }
            }
        }
        if !words.is_empty() || has_blank_line && self.out.len() == start {
            self.line(&words);
        }
    }

    fn lines(&mut self, lines: &[Line], case: &Case, count: usize) {
        for line in lines {
            match line {
                Line::Fields(fields) => self.fields(fields, case, count),
                // Lists of different lengths make an input that is read otherwise, which the caller finds out.
                Line::Each(variables) => {
                    for at in 0..value_in(case, variables[0]).len() {
                        let items = variables.iter().filter_map(|&variable| value_in(case, variable).items().get(at));
                        self.line(&items.map(Value::words).collect::<Vec<_>>());
                    }
                }
            }
        }
    }

    fn close(&mut self, cases: &Cases) {
        if let Cases::Until(words) = cases
            && !words.is_empty()
        {
            self.line(words);
        }
    }
}

fn shared_lines(rules: &Rules, shared: &[Line], case: &Case) -> String {
    let mut writer = Writer { rules, spreads: &Spreads::new(), out: String::new() };
    writer.lines(shared, case, 0);
    writer.out
}

/// What the cases of one input must agree on: the lines that are read once, but for the number of cases.
pub fn head(rules: &Rules, case: &Case) -> String {
    shared_lines(rules, &rules.layout.head, case)
}

/// The same for the cases of one group.
pub fn group_head(rules: &Rules, case: &Case) -> String {
    shared_lines(rules, rules.layout.group_lines(), case)
}

/// The cases must agree on the lines that are read once. Neighbours that can share a group do.
pub fn write(rules: &Rules, cases: &[&Case]) -> String {
    write_spread(rules, cases, &Spreads::new())
}

pub fn write_spread(rules: &Rules, cases: &[&Case], spreads: &Spreads) -> String {
    let layout = &rules.layout;
    let mut writer = Writer { rules, spreads, out: String::new() };
    let groups: Vec<&[&Case]> =
        cases.chunk_by(|a, b| layout.groups.is_some() && group_head(rules, a) == group_head(rules, b)).collect();
    cases.first().into_iter().for_each(|first| writer.lines(&layout.head, first, groups.len()));
    for group in groups {
        writer.lines(layout.group_lines(), group[0], group.len());
        group.iter().for_each(|case| writer.lines(&layout.body, case, 1));
        layout.groups.iter().for_each(|groups| writer.close(&groups.cases));
    }
    writer.close(&layout.cases);
    writer.out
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
