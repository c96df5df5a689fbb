//! Reads an input by the game's `input:` layout.

use crate::error::{Cause, Error, Result, brief};
use crate::index::ToIndex;
use crate::limits::{Budget, Claim, MAX_LIST};
use crate::machine::sample::Case;
use crate::machine::{Program, Setup, Value, parse_value};
use crate::rules::{Cases, Domain, Field, Line};
use crate::syntax::plain;
use std::borrow::Cow;
use std::sync::Arc;

/// A batch ends once its cases take this many bytes. A small input is thus read whole, and any mistake in it is
/// reported, before the first case is solved.
const BATCH_BYTES: usize = 4 << 20;

/// A case, with the line that each of its variables starts on.
pub struct ReadCase {
    pub values: Case,
    pub lines: Vec<usize>,
}

impl ReadCase {
    /// Says where in the input an error arose, if this is the case with that `number`.
    pub fn locate(&self, error: Error, number: usize) -> Error {
        let line = match error.cause() {
            Cause::Stopped => return error,
            Cause::Variable(variable) => self.lines[variable],
            _ => self.lines.iter().copied().max().unwrap_or(1),
        };
        error.prefixed(place(line, number))
    }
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

    /// Takes the next line, if it is blank.
    fn pass_blank_line(&mut self) {
        let mut next = *self;
        next.begin_line();
        if !next.started && next.at_line_end() {
            *self = Self { started: true, ..next };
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

/// Reads the cases of an input, a batch at a time.
pub struct Reader<'t> {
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
    /// The values of the lines that are read once.
    head: Case,
    is_finished: bool,
    /// For the last batch.
    claim: Claim,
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
                self.budget.claim().set(len.max(0).to_index().saturating_mul(size_of::<Value>()))?;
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
        let rules = &self.program.rules;
        let variable = &self.program.rules.variables[index];
        let globals = variable.domain.globals();
        let is_sum = rules.layout.sums.contains(&index);
        let is_unread = |&param: &usize| self.values[param].is_none() && rules.layout.reads(param);
        let domain = match &self.fixed_domains[index] {
            Some(known) => known.clone(),
            // Its bounds are checked once the whole case has been read.
            None if !globals.is_empty() && !variable.ty.on_heap() => Domain::Int { low: None, high: None },
            None => {
                let needed = rules.params_needed_for(globals.clone(), |param| rules.layout.reads(param));
                if let Some(&later) = needed.iter().find(|param| is_unread(param)) {
                    return Err(self.error(
                        &variable.name,
                        format!("its type needs `{}`, which the layout reads later", rules.variables[later].name),
                    ));
                }
                let mut known: Case = vec![None; self.values.len()];
                for &param in &needed {
                    known[param].clone_from(&self.values[param]);
                }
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
                let before = self.cursor;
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
                // A list of length 0, or each of its empty rows, stands on a blank line. That must not be taken for
                // a list that follows and has no given length.
                if self.cursor.rest.len() == before.rest.len() && self.cursor.started == before.started {
                    let rows = line.variables().into_iter().filter_map(|variable| self.values[variable].as_ref());
                    for _ in 0..rows.map(Value::len).fold(1, usize::max) {
                        self.cursor.pass_blank_line();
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
fn place(line: usize, case: usize) -> String {
    if case == 0 { format!("line {line}") } else { format!("line {line}, case {case}") }
}

/// `text` with plain spaces and minus signs, as [`Reader::new`] needs it.
pub fn cleaned(text: &str) -> Cow<'_, str> {
    if text.is_ascii() && !text.contains('\u{1a}') { text.into() } else { text.chars().filter_map(plain).collect() }
}

impl<'t> Reader<'t> {
    /// Reads the lines that come before the cases.
    pub fn new(program: &'t Arc<Program>, text: &'t str, budget: &'t Budget) -> Result<Self> {
        let count = program.rules.variables.len();
        let mut reader = Self {
            program,
            budget,
            cursor: Cursor { rest: text, line: 1, started: false },
            values: vec![None; count],
            lines: vec![1; count],
            lens: vec![None; count],
            count: 1,
            case: 0,
            fixed_domains: vec![None; count],
            head: Vec::new(),
            is_finished: false,
            claim: budget.claim(),
        };
        for line in &program.rules.layout.head {
            reader.line(line)?;
        }
        reader.head = std::mem::take(&mut reader.values);
        Ok(reader)
    }

    fn require_nothing_left(&mut self) -> Result<()> {
        let Some(extra) = self.cursor.word() else { return Ok(()) };
        let rules = &self.program.rules;
        let last = rules.layout.lines().flat_map(Line::variables).last();
        let last = last.map_or("cases", |variable| &rules.variables[variable].name);
        let place = place(self.cursor.line, self.case);
        Err(Error::input(format!("{place}: `{}` is left over after the last field, `{last}`", brief(extra))))
    }

    fn next_case(&mut self) -> Result<Option<ReadCase>> {
        let layout = &self.program.rules.layout;
        let mut ahead = self.cursor;
        match &layout.cases {
            Cases::Until(_) if ahead.is_done() => return Ok(None),
            // What follows the closing words is not part of the input.
            Cases::Until(words) if !words.is_empty() && words.iter().all(|word| ahead.word() == Some(word)) => {
                return Ok(None);
            }
            Cases::One | Cases::Counted if self.case as i64 == self.count => {
                return self.require_nothing_left().map(|()| None);
            }
            _ => {}
        }
        let before = self.cursor.rest.len();
        self.values = self.head.clone();
        self.case += 1;
        for line in &layout.body {
            self.line(line)?;
        }
        // Cases that take no text would never end.
        if matches!(layout.cases, Cases::Until(_)) && self.cursor.rest.len() == before && self.case > 1 {
            self.case -= 1;
            return self.require_nothing_left().map(|()| None);
        }
        self.budget.spend(1)?;
        Ok(Some(ReadCase { values: std::mem::take(&mut self.values), lines: self.lines.clone() }))
    }

    /// The next cases; none at the end of the input.
    pub fn next_batch(&mut self) -> Result<Vec<ReadCase>> {
        let mut cases = Vec::new();
        let mut bytes = 0;
        while !self.is_finished && bytes < BATCH_BYTES {
            let Some(case) = self.next_case()? else {
                self.is_finished = true;
                break;
            };
            bytes += 128 + case.values.iter().map(|value| value.as_ref().map_or(40, Value::bytes)).sum::<usize>();
            self.claim.set(bytes)?;
            cases.push(case);
        }
        Ok(cases)
    }
}

/// All the cases of an input.
pub fn read(program: &Arc<Program>, text: &str, budget: &Budget) -> Result<Vec<ReadCase>> {
    let text = cleaned(text);
    let mut reader = Reader::new(program, &text, budget)?;
    let mut cases = Vec::new();
    while !reader.is_finished {
        cases.append(&mut reader.next_batch()?);
    }
    Ok(cases)
}

/// The cases at the head of an input: all of them, unless it is large.
pub fn first_cases(program: &Arc<Program>, input: &str, budget: &Budget) -> Result<Vec<Case>> {
    let input = cleaned(input);
    Ok(Reader::new(program, &input, budget)?.next_batch()?.into_iter().map(|case| case.values).collect())
}
