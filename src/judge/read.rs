//! Reads an input by the game's `input:` layout.

use crate::error::{Error, Result, brief};
use crate::limits::{Budget, MAX_LIST};
use crate::machine::sample::Case;
use crate::machine::{Program, Setup, Value, parse_value};
use crate::rules::{Cases, Domain, Field, Line};
use crate::syntax::plain;
use std::sync::Arc;

/// A case, with the line that each of its variables starts on.
pub struct ReadCase {
    pub values: Case,
    pub lines: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Cursor<'t> {
    rest: &'t str,
    line: usize,
    /// Whether something has been read from this line.
    started: bool,
}

impl<'t> Cursor<'t> {
    fn skip(&mut self, across_lines: bool) {
        let blank =
            self.rest.bytes().take_while(|&byte| byte.is_ascii_whitespace() && (across_lines || byte != b'\n')).count();
        let breaks = self.rest[..blank].bytes().filter(|&byte| byte == b'\n').count();
        *self = Self { rest: &self.rest[blank..], line: self.line + breaks, started: self.started && breaks == 0 };
    }

    fn at_line_end(&mut self) -> bool {
        self.skip(false);
        self.rest.is_empty() || self.rest.starts_with('\n')
    }

    /// Moves to the start of the next line, if this one has been read to its end.
    fn begin_line(&mut self) {
        if self.started && self.at_line_end() {
            *self = Self { rest: self.rest.get(1..).unwrap_or(""), line: self.line + 1, started: false };
        }
    }

    fn word(&mut self) -> Option<&'t str> {
        let line = self.line;
        self.skip(true);
        let (word, rest) = self.rest.split_at(self.rest.bytes().take_while(|byte| !byte.is_ascii_whitespace()).count());
        *self = Self { rest, line: if word.is_empty() { line } else { self.line }, started: true };
        (!word.is_empty()).then_some(word)
    }

    fn is_done(mut self) -> bool {
        self.word().is_none()
    }
}

struct Reader<'t> {
    program: &'t Arc<Program>,
    budget: &'t Budget,
    cursor: Cursor<'t>,
    values: Case,
    lines: Vec<usize>,
    lens: Vec<Option<i64>>,
    count: i64,
    /// Counts from 1; 0 before the cases.
    case: usize,
    /// The types that read no param, once they are known.
    fixed_domains: Vec<Option<Domain>>,
}

impl Reader<'_> {
    fn error(&self, field: &str, why: impl std::fmt::Display) -> Error {
        Error::input(format!("{}, `{field}`: {why}", place(self.cursor.line, self.case)))
    }

    fn word(&mut self, field: &str, domain: &Domain) -> Result<Value> {
        let word = self.cursor.word().ok_or_else(|| self.error(field, "the input ends too soon"))?;
        let mut value = match domain {
            Domain::Text { .. } => Ok(word.into()),
            Domain::Bool => parse_value(word, &domain.ty()),
            _ => word.parse().map(Value::Int).map_err(|error| match error.kind() {
                std::num::IntErrorKind::PosOverflow | std::num::IntErrorKind::NegOverflow => {
                    format!("{} does not fit in 64 bits", brief(word))
                }
                _ => format!("`{}` is not a whole number", brief(word)),
            }),
        }
        .map_err(|why| self.error(field, why))?;
        value.admit(domain).map_err(|why| self.error(field, why))?;
        Ok(value)
    }

    fn count(&mut self, field: &str) -> Result<i64> {
        Ok(self.word(field, &Domain::Int { low: Some(0), high: Some(MAX_LIST) })?.number().unwrap_or(0))
    }

    /// `starts_line` says whether nothing stands before it on its line of the layout.
    fn value(&mut self, field: &str, domain: &Domain, len: Option<i64>, starts_line: bool) -> Result<Value> {
        if let Some((said, own)) = len.zip(domain.len()).filter(|(said, own)| said != *own) {
            return Err(self.error(field, format!("its length is given as {said}, but its type needs {own}")));
        }
        match (domain, len.or(domain.len().copied())) {
            (Domain::Text { .. }, Some(0)) => Ok("".into()),
            (Domain::Text { alphabet, .. }, len) => self.word(field, &Domain::Text { alphabet: alphabet.clone(), len }),
            (Domain::List { element, .. }, Some(len)) => {
                self.budget.claim().set((len.max(0) as usize).saturating_mul(size_of::<Value>()))?;
                (0..len).map(|_| self.value(field, element, None, true)).collect::<Result<_>>().map(Value::List)
            }
            (Domain::List { element, .. }, None) => {
                if starts_line {
                    self.cursor.begin_line();
                }
                let mut items = Vec::new();
                while !self.cursor.at_line_end() {
                    let before = self.cursor.rest.len();
                    items.push(self.value(field, element, None, false)?);
                    if self.cursor.rest.len() == before {
                        return Err(self.error(field, "its elements are empty, so their number must be given"));
                    }
                }
                self.cursor.started = true;
                Ok(Value::List(items))
            }
            _ => self.word(field, domain),
        }
    }

    /// The type of a variable, as far as the params read so far tell it.
    fn domain(&mut self, index: usize) -> Result<Domain> {
        let (rules, variable) = (&self.program.rules, &self.program.rules.variables[index]);
        let (globals, is_sum) = (variable.domain.globals(), rules.layout.sums.contains(&index));
        let is_unread = |&param: &usize| self.values[param].is_none() && rules.layout.reads(param);
        let domain = match &self.fixed_domains[index] {
            Some(known) => known.clone(),
            // Its bounds are checked once the whole case has been read.
            None if !globals.is_empty() && !variable.ty.on_heap() => Domain::Int { low: None, high: None },
            None => {
                if let Some(&later) = rules.params_behind(globals.clone()).iter().find(|param| is_unread(param)) {
                    return Err(self.error(
                        &variable.name,
                        format!("its type needs `{}`, which the layout reads later", rules.variables[later].name),
                    ));
                }
                let known: Case = (0..self.values.len())
                    .map(|at| self.values[at].clone().filter(|_| rules.params_behind(globals.clone()).contains(&at)))
                    .collect();
                let domain = Setup::with(self.program, self.budget, &known).and_then(|mut setup| setup.domain(index));
                domain.map_err(|error| error.prefixed(place(self.cursor.line, self.case)))?
            }
        };
        self.fixed_domains[index] = globals.is_empty().then(|| domain.clone());
        Ok(if is_sum { domain.summed() } else { domain })
    }

    fn line(&mut self, line: &Line) -> Result<()> {
        let program = self.program;
        let name = |variable: usize| &*program.rules.variables[variable].name;
        match line {
            Line::Fields(fields) => {
                for (at, field) in fields.iter().enumerate() {
                    match *field {
                        Field::Cases => self.count = self.count("cases")?,
                        Field::Len(variable) => {
                            self.lens[variable] = Some(self.count(&format!("len({})", name(variable)))?)
                        }
                        Field::Value(variable) => {
                            let domain = self.domain(variable)?;
                            self.values[variable] =
                                Some(self.value(name(variable), &domain, self.lens[variable], at == 0)?);
                            self.lines[variable] = self.cursor.line;
                        }
                    }
                }
            }
            Line::Each(variables) => {
                let domains: Vec<Domain> =
                    variables.iter().map(|&variable| self.domain(variable)).collect::<Result<_>>()?;
                let lens: Vec<i64> = variables
                    .iter()
                    .zip(&domains)
                    .flat_map(|(&variable, domain)| self.lens[variable].into_iter().chain(domain.len().copied()))
                    .collect();
                let len = lens.first().filter(|&first| lens.iter().all(|len| len == first));
                let len = *len.ok_or_else(|| {
                    self.error(name(variables[0]), "the lists of `each` need one length, from a type or from `len()`")
                })?;
                let mut columns = vec![Vec::new(); variables.len()];
                for at in (0..len).flat_map(|_| 0..variables.len()) {
                    if let Domain::List { element, .. } = &domains[at] {
                        columns[at].push(self.value(name(variables[at]), element, None, at == 0)?);
                    }
                }
                for (&variable, column) in variables.iter().zip(columns) {
                    (self.values[variable], self.lines[variable]) = (Some(Value::List(column)), self.cursor.line);
                }
            }
        }
        Ok(())
    }
}

/// As `line 3, case 2`.
pub fn place(line: usize, case: usize) -> String {
    if case == 0 { format!("line {line}") } else { format!("line {line}, case {case}") }
}

pub fn read(program: &Arc<Program>, text: &str, budget: &Budget) -> Result<Vec<ReadCase>> {
    let (layout, count) = (&program.rules.layout, program.rules.variables.len());
    let text: std::borrow::Cow<str> = if text.is_ascii() && !text.contains('\u{1a}') {
        text.into()
    } else {
        text.chars().filter_map(plain).collect()
    };
    let cursor = Cursor { rest: &text, line: 1, started: false };
    let mut reader = Reader {
        program,
        budget,
        cursor,
        values: vec![None; count],
        lines: vec![1; count],
        lens: vec![None; count],
        count: 1,
        case: 0,
        fixed_domains: vec![None; count],
    };
    layout.head.iter().try_for_each(|line| reader.line(line))?;
    let (head, mut cases, mut claim) = (reader.values.clone(), Vec::new(), budget.claim());
    let shared: usize = head.iter().flatten().map(Value::len).sum();
    loop {
        let mut ahead = reader.cursor;
        match &layout.cases {
            Cases::Until(_) if ahead.is_done() => break,
            // What follows the closing words is not part of the input.
            Cases::Until(words) if !words.is_empty() && words.iter().all(|word| ahead.word() == Some(word)) => {
                return Ok(cases);
            }
            Cases::One | Cases::Counted if cases.len() as i64 == reader.count => break,
            _ => {}
        }
        let before = reader.cursor.rest.len();
        (reader.values, reader.case) = (head.clone(), cases.len() + 1);
        layout.body.iter().try_for_each(|line| reader.line(line))?;
        if matches!(layout.cases, Cases::Until(_)) && reader.cursor.rest.len() == before && !cases.is_empty() {
            break;
        }
        claim.add(size_of::<Value>() * (2 * count + shared + (before - reader.cursor.rest.len()) / 2))?;
        budget.spend(1)?;
        cases.push(ReadCase { values: std::mem::take(&mut reader.values), lines: reader.lines.clone() });
    }
    match reader.cursor.word() {
        None => Ok(cases),
        Some(extra) => {
            let last = layout
                .lines()
                .flat_map(Line::variables)
                .last()
                .map_or("cases", |variable| &program.rules.variables[variable].name);
            Err(Error::input(format!(
                "{}: `{}` is left over after the last field, `{last}`",
                place(reader.cursor.line, cases.len()),
                brief(extra)
            )))
        }
    }
}
