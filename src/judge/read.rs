//! Reads an input by the game's `input:` layout.

use super::literal;
use crate::error::{Cause, Error, ErrorKind, Result, brief};
use crate::index::ToIndex;
use crate::limits::{Budget, Claim, MAX_LIST};
use crate::machine::{Case, Program, Setup, Value, parse_value};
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
    /// The number of its group, where there are cases within cases.
    pub group: Option<usize>,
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

    /// Moves on to `rest`, which is further on in the same text.
    fn move_to(&mut self, rest: &'t str) {
        self.line += self.rest[..self.rest.len() - rest.len()].matches('\n').count();
        self.rest = rest;
    }

    fn is_done(mut self) -> bool {
        self.word().is_none()
    }
}

/// How far one level of `cases` has come.
#[derive(Clone, Default)]
struct Round {
    /// The values of the lines above it.
    values: Case,
    count: i64,
    done: i64,
    /// The bytes that were left when the last case began.
    left: Option<usize>,
}

/// Reads the cases of an input, a batch at a time.
pub struct Reader<'t> {
    program: &'t Arc<Program>,
    budget: &'t Budget,
    cursor: Cursor<'t>,
    values: Case,
    lines: Vec<usize>,
    lens: Vec<Option<i64>>,
    /// What the last `cases` field said.
    count: i64,
    is_literal: bool,
    /// Counts from 1; 0 before the cases.
    case: usize,
    /// The types that read no param, once they are known.
    fixed_domains: Vec<Option<Domain>>,
    outer: Round,
    /// That of the cases in the present group.
    inner: Option<Round>,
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
            (Domain::Tuple(fields), _) => {
                let items =
                    fields.iter().enumerate().map(|(at, own)| self.value(field, own, None, starts_line && at == 0));
                items.collect::<Result<_>>().map(Value::List)
            }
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

    fn literal(&mut self, field: &str, domain: &Domain) -> Result<Value> {
        self.cursor.skip(true);
        let mut rest = self.cursor.rest;
        let (name, mut value) = literal::field(&mut rest).map_err(|why| self.error(field, why))?;
        let rules = &self.program.rules;
        if let Some(name) = name
            && name != field
            && rules.variable(name).is_some_and(|other| rules.layout.reads(other))
        {
            return Err(self.error(field, format!("it comes next in the layout, but `{name}` stands here")));
        }
        literal::join_characters(&mut value, domain);
        value.clone().admit(domain).map_err(|why| self.error(field, why))?;
        self.cursor.move_to(rest);
        Ok(value)
    }

    fn line_of_literals(&mut self, line: &Line) -> Result<()> {
        let fields = match line {
            Line::Fields(fields) => fields.clone(),
            Line::Each(variables) => variables.iter().copied().map(Field::Value).collect(),
        };
        for field in fields {
            match field {
                Field::Cases => {
                    let count = self.literal("cases", &Domain::Int { low: Some(0), high: Some(MAX_LIST) })?;
                    self.count = count.number().unwrap_or(0);
                }
                Field::Len(_) => {}
                Field::Value(variable) => {
                    let domain = self.domain(variable)?;
                    self.values[variable] = Some(self.literal(&self.program.rules.variables[variable].name, &domain)?);
                    self.lines[variable] = self.cursor.line;
                }
            }
        }
        let len = |&variable: &usize| self.values[variable].as_ref().map(Value::len);
        match line {
            Line::Each(variables) if variables.iter().any(|own| len(own) != len(&variables[0])) => {
                Err(self.error(&self.program.rules.variables[variables[0]].name, "the lists of `each` need one length"))
            }
            _ => Ok(()),
        }
    }

    fn line(&mut self, line: &Line) -> Result<()> {
        if self.is_literal {
            return self.line_of_literals(line);
        }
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

/// `text` with plain spaces and minus signs, as [`Reader::open`] needs it.
pub fn cleaned(text: &str) -> Cow<'_, str> {
    if text.is_ascii() && !text.contains('\u{1a}') { text.into() } else { text.chars().filter_map(plain).collect() }
}

impl<'t> Reader<'t> {
    /// A reader and its first batch. The fields are words, or else, if the batch cannot be read so, literals.
    pub fn open(program: &'t Arc<Program>, text: &'t str, budget: &'t Budget) -> Result<(Self, Vec<ReadCase>)> {
        let open = |is_literal: bool| {
            let mut reader = Self::new(program, text, budget, is_literal)?;
            reader.next_batch().map(|batch| (reader, batch))
        };
        match open(false) {
            Err(error) if error.kind() == ErrorKind::Input && literal::may_be_in(text) => {
                // A lone comma is more likely a slip in plain words.
                open(true).map_err(|as_literals| if text.contains(['[', '"', '=']) { as_literals } else { error })
            }
            other => other,
        }
    }

    /// Reads the lines that come before the cases.
    fn new(program: &'t Arc<Program>, text: &'t str, budget: &'t Budget, is_literal: bool) -> Result<Self> {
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
            is_literal,
            outer: Round::default(),
            inner: None,
            is_finished: false,
            claim: budget.claim(),
        };
        for line in &program.rules.layout.head {
            reader.line(line)?;
        }
        reader.outer = reader.begin_round();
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

    fn begin_round(&mut self) -> Round {
        Round { values: std::mem::take(&mut self.values), count: self.count, done: 0, left: None }
    }

    /// Whether `round` has another case, which it then begins. Closing words are taken.
    fn goes_on(&mut self, round: &mut Round, cases: &Cases) -> bool {
        let mut ahead = self.cursor;
        let left = Some(self.cursor.rest.len());
        let goes_on = match cases {
            Cases::One | Cases::Counted => round.done < round.count,
            // Cases that take no text would never end.
            Cases::Until(_) if ahead.is_done() || round.left == left => false,
            Cases::Until(words) if !words.is_empty() && words.iter().all(|word| ahead.word() == Some(word)) => {
                self.cursor = ahead;
                false
            }
            Cases::Until(_) => true,
        };
        if goes_on {
            round.done += 1;
            round.left = left;
            self.values = round.values.clone();
        }
        goes_on
    }

    /// Whether there is another group, or without groups another case.
    fn outer_goes_on(&mut self) -> Result<bool> {
        let cases = &self.program.rules.layout.cases;
        let before = self.cursor.rest.len();
        let mut outer = std::mem::take(&mut self.outer);
        let goes_on = self.goes_on(&mut outer, cases);
        self.outer = outer;
        // What follows the closing words is not part of the input.
        if !goes_on && self.cursor.rest.len() == before {
            self.require_nothing_left()?;
        }
        Ok(goes_on)
    }

    /// Reads up to the next case, and says whether there is one.
    fn find_case(&mut self) -> Result<bool> {
        let Some(groups) = &self.program.rules.layout.groups else { return self.outer_goes_on() };
        loop {
            if let Some(mut inner) = self.inner.take()
                && self.goes_on(&mut inner, &groups.cases)
            {
                self.inner = Some(inner);
                return Ok(true);
            }
            if !self.outer_goes_on()? {
                return Ok(false);
            }
            groups.lines.iter().try_for_each(|line| self.line(line))?;
            self.inner = Some(self.begin_round());
            self.budget.spend(1)?;
        }
    }

    fn next_case(&mut self) -> Result<Option<ReadCase>> {
        if !self.find_case()? {
            return Ok(None);
        }
        self.case += 1;
        for line in &self.program.rules.layout.body {
            self.line(line)?;
        }
        self.budget.spend(1)?;
        let group = self.inner.as_ref().map(|_| self.outer.done.to_index());
        Ok(Some(ReadCase { values: std::mem::take(&mut self.values), lines: self.lines.clone(), group }))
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
    let (mut reader, mut cases) = Reader::open(program, &text, budget)?;
    while !reader.is_finished {
        cases.append(&mut reader.next_batch()?);
    }
    Ok(cases)
}

/// The cases at the head of an input: all of them, unless it is large.
pub fn first_cases(program: &Arc<Program>, input: &str, budget: &Budget) -> Result<Vec<Case>> {
    let input = cleaned(input);
    Ok(Reader::open(program, &input, budget)?.1.into_iter().map(|case| case.values).collect())
}
