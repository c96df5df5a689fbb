//! The values that the variables of a table take, and the walk over all their combinations.

use crate::draw::Narrowing;
use crate::error::{Error, Result};
use crate::index::ToIndex;
use crate::interval::Interval;
use crate::limits::Budget;
use crate::machine::{Case, Program, Setup, Value};
use crate::rules::Domain;
use std::rc::Rc;
use std::sync::Arc;

/// The most values of one element, and the most elements in all the values of one list.
const MAX_ELEMENTS: u128 = 1 << 22;
const MAX_LISTED: usize = 1 << 25;

/// The values that one variable takes.
pub enum Span {
    /// A param that nothing gives a value.
    Unset,
    One(Value),
    Numbers(Interval),
    Truths(Interval),
    Many(Vec<Value>),
}

fn numbers(domain: &Domain, narrowing: &Narrowing, name: &str) -> Result<Interval> {
    let own = domain.numbers().unwrap_or(Interval::TRUTH);
    let range = narrowing.range.map_or(own, |range| own.meet(range));
    if !range.within(Interval::WORD) {
        let error = Error::input(format!("`{name}` has endlessly many values"));
        return Err(error.hint(format!("give it a range, as in `{name}=0..20`")));
    }
    Ok(range)
}

fn too_many(name: &str) -> Error {
    Error::limit(format!("`{name}` has too many values to list")).help("narrow its range or its length")
}

/// Every value of a type, in order. `len` is for the outermost list; those in it that have no fixed length are at most
/// as long as that may be.
fn all_values(domain: &Domain, narrowing: &Narrowing, len: Option<Interval>, name: &str) -> Result<Vec<Value>> {
    let elements = match domain {
        Domain::Bool => return Ok(vec![false.into(), true.into()]),
        Domain::Int { .. } => {
            let range = numbers(domain, narrowing, name)?;
            if range.len() > MAX_ELEMENTS {
                return Err(too_many(name));
            }
            return Ok((range.low..=range.high).map(|n| Value::Int(n as i64)).collect());
        }
        Domain::List { element, .. } => {
            let inner = len.filter(|_| element.len().is_none()).map(|len| Interval::new(len.low.min(1), len.high));
            all_values(element, narrowing, inner, name)?
        }
        Domain::Tuple(fields) => return all_tuples(fields, narrowing, name),
        Domain::Text { alphabet, .. } => {
            let letters = alphabet.clone().unwrap_or_else(|| ('a'..='z').collect());
            letters.iter().map(|letter| Value::Text(letter.to_string())).collect()
        }
    };
    let lens = match (domain.len(), len) {
        (Some(&own), Some(len)) => len.meet(Interval::point(own)),
        (Some(&own), None) => Interval::point(own),
        (None, Some(len)) => len,
        (None, None) => {
            let error = Error::input(format!("`{name}` has no fixed length"));
            return Err(error.hint(format!("give it a value, or a range of lengths: `{name}.len=1..4`")));
        }
    };
    all_lists(domain, &elements, lens).ok_or_else(|| too_many(name))
}

fn all_tuples(fields: &[Domain], narrowing: &Narrowing, name: &str) -> Result<Vec<Value>> {
    let mut tuples = vec![Vec::new()];
    for field in fields {
        let values = all_values(field, narrowing, None, name)?;
        if tuples.len() as u128 * values.len() as u128 > MAX_ELEMENTS {
            return Err(too_many(name));
        }
        let longer = |tuple: &Vec<Value>| {
            values.iter().map(|value| [&tuple[..], std::slice::from_ref(value)].concat()).collect::<Vec<_>>()
        };
        tuples = tuples.iter().flat_map(longer).collect();
    }
    Ok(tuples.into_iter().map(Value::List).collect())
}

/// The shorter first; `None` if they are too many.
fn all_lists(domain: &Domain, elements: &[Value], lens: Interval) -> Option<Vec<Value>> {
    let value = |list: &Vec<usize>| {
        let items = list.iter().map(|&at| elements[at].clone());
        match domain {
            Domain::Text { .. } => Value::Text(items.map(|item| item.bare()).collect()),
            _ => Value::List(items.collect()),
        }
    };
    // A bag is kept sorted.
    let next_elements = |list: &Vec<usize>| match (domain, list.last()) {
        (Domain::List { distinct: true, .. }, Some(&last)) => last + 1..elements.len(),
        (Domain::List { bag: true, .. }, Some(&last)) => last..elements.len(),
        _ => 0..elements.len(),
    };
    let mut all = Vec::new();
    let mut lists = vec![Vec::new()];
    for len in 0..=lens.high {
        if len >= lens.low {
            all.extend(lists.iter().map(value));
        }
        if len == lens.high {
            break;
        }
        let longer = lists.iter().map(|list| next_elements(list).len()).fold(0, usize::saturating_add);
        if longer.saturating_add(all.len() + 1).saturating_mul(len.to_index() + 1) > MAX_LISTED {
            return None;
        }
        lists = lists.iter().flat_map(|list| next_elements(list).map(move |at| [&list[..], &[at]].concat())).collect();
    }
    Some(all)
}

pub type Visit<'v> = &'v mut dyn FnMut(&mut Case) -> Result<()>;

pub struct Spans {
    pub program: Arc<Program>,
    pub budget: Budget,
    /// By variable.
    pub narrowings: Vec<Narrowing>,
}

impl Spans {
    /// The range of each word of a list of numbers that has a fixed length, if a range is given for its elements.
    pub fn words_of_list(&self, variable: usize, domain: &Domain) -> Result<Option<Vec<Interval>>> {
        let narrowing = &self.narrowings[variable];
        let (Domain::List { element, len: Some(len), .. }, Some(_), None) = (domain, narrowing.range, narrowing.len)
        else {
            return Ok(None);
        };
        let each = numbers(element, narrowing, &self.program.rules.variables[variable].name)?;
        Ok(Some([vec![Interval::point(*len)], vec![each; len.to_index()]].concat()))
    }

    pub fn is_param(&self, variable: usize) -> bool {
        self.program.rules.variables[variable].global.is_some()
    }

    pub fn is_ranged(&self, variable: usize) -> bool {
        let Narrowing { fixed, range, len } = &self.narrowings[variable];
        let is_open_state = !self.is_param(variable) && !self.program.rules.variables[variable].has_default();
        fixed.is_none() && (range.is_some() || len.is_some() || is_open_state)
    }

    /// Whether its value follows from those of the state variables above it.
    pub fn is_derived(&self, variable: usize) -> bool {
        self.program.rules.variables[variable].derived.is_some()
            && self.narrowings[variable].fixed.is_none()
            && !self.is_ranged(variable)
    }

    pub fn variables(&self, keep: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.narrowings.len()).filter(|&variable| keep(variable)).collect()
    }

    /// With the values that `case` has for the variables before it.
    pub fn of(&self, variable: usize, case: &Case) -> Result<Span> {
        let narrowing = &self.narrowings[variable];
        let name = &self.program.rules.variables[variable].name;
        let mut setup = Setup::with(&self.program, &self.budget, &case[..variable])?;
        if let Some(value) = &narrowing.fixed {
            return Ok(Span::One(value.clone()));
        }
        if !self.is_ranged(variable) {
            let default = match self.is_derived(variable) {
                _ if self.is_param(variable) => None,
                true => setup.state(&case[..variable])?.pop().flatten(),
                false => setup.default(variable)?,
            };
            return Ok(default.map_or(Span::Unset, Span::One));
        }
        Ok(match setup.domain(variable)? {
            domain @ Domain::Int { .. } if narrowing.len.is_some() && !self.is_param(variable) => {
                Span::Many(all_values(&domain.summed(), narrowing, narrowing.len, name)?)
            }
            domain @ Domain::Int { .. } => Span::Numbers(numbers(&domain, narrowing, name)?),
            domain @ Domain::Bool => Span::Truths(numbers(&domain, narrowing, name)?),
            domain => Span::Many(all_values(&domain, narrowing, narrowing.len, name)?),
        })
    }

    /// Calls `visit` for each way to give `variables` their values in `case`, the last running fastest.
    pub fn for_each(&self, variables: &[usize], case: &Case, visit: Visit) -> Result<()> {
        self.walk(variables, &mut case.clone(), &mut vec![None; case.len()], visit)
    }

    /// `known` has the spans that the params so far have given.
    fn walk(&self, variables: &[usize], case: &mut Case, known: &mut [Option<Rc<Span>>], visit: Visit) -> Result<()> {
        let Some((&variable, rest)) = variables.split_first() else { return visit(case) };
        let span = match &mut known[variable] {
            _ if self.is_derived(variable) => Rc::new(self.of(variable, case)?),
            Some(span) => span.clone(),
            unknown => unknown.insert(Rc::new(self.of(variable, case)?)).clone(),
        };
        let mut with = |value: Option<Value>| {
            case[variable] = value;
            if self.is_param(variable) {
                known[variable + 1..].fill(None);
            }
            self.walk(rest, case, known, visit)
        };
        match &*span {
            Span::Unset => with(None),
            Span::One(value) => with(Some(value.clone())),
            Span::Numbers(range) => (range.low..=range.high).try_for_each(|n| with(Some(Value::Int(n as i64)))),
            Span::Truths(range) => (range.low..=range.high).try_for_each(|n| with(Some(Value::Bool(n == 1)))),
            Span::Many(values) => values.iter().try_for_each(|value| with(Some(value.clone()))),
        }
    }
}
