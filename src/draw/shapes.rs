//! Cases in the shapes that tell laws apart: long with small values, short with large ones, full of ties, sparse.
//! A law that is learnt from uniform random lists is nearly always false on one of these.

use super::cells::{letters_of, mirror, thin_out};
use super::narrowing::nearest;
use super::patterns::Scale;
use super::{Narrowing, Sampler, grids, int_range, numbers};
use crate::machine::{Case, Value};
use crate::rules::Domain;
use fastrand::Rng;

/// A direction in which cases grow.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// Long lists of small values.
    Long,
    /// Lengths and values alike.
    Square,
    /// A handful of values, which grow.
    Handful,
    /// Up to three values, which grow fast.
    Short,
    /// Values that are far larger than the list is long.
    Spread,
    /// Long lists in [patterns](super::patterns).
    Patterned,
    /// Boards and graphs.
    Board,
}

impl Shape {
    /// The largest number and length at some `size`.
    fn limits(self, size: f64, rng: &mut Rng) -> (f64, f64) {
        match self {
            Shape::Long | Shape::Patterned => (rng.u8(1..=4).into(), size),
            Shape::Square | Shape::Board => (size, size),
            Shape::Handful => (size, rng.u8(4..=6).into()),
            Shape::Short => (size * size.sqrt(), rng.u8(2..=3).into()),
            Shape::Spread => (size * size, size),
        }
    }
}

/// Gives the items of a list or a text ties and runs, with no item that it did not have.
fn rearrange<T: Clone + Ord>(items: &mut [T], rng: &mut Rng) {
    let len = items.len();
    let Some(least) = items.iter().min().cloned() else { return };
    match rng.u8(..12) {
        0..3 => {
            let palette = items[..rng.usize(1..=3).min(len)].to_vec();
            items.iter_mut().for_each(|item| item.clone_from(&palette[rng.usize(..palette.len())]));
        }
        3 => {
            mirror(items);
            rng.shuffle(items);
        }
        4 => thin_out(items, &least, rng),
        5 => items[..rng.usize(..=len)].fill(least),
        _ => {}
    }
}

fn restyle_text(text: &mut String, alphabet: &[char], rng: &mut Rng) {
    let mut letters: Vec<char> = text.chars().collect();
    if rng.bool() {
        rearrange(&mut letters, rng);
    }
    if rng.u8(..6) == 0 {
        for at in 1..letters.len() {
            let others = Vec::from_iter(alphabet.iter().take(3).filter(|&&other| other != letters[at - 1]));
            if letters[at] == letters[at - 1]
                && let Some(&other) = rng.choice(others)
            {
                letters[at] = other;
            }
        }
    }
    let mut renamed = alphabet.to_vec();
    if rng.u8(..3) == 0 {
        rng.shuffle(&mut renamed);
    }
    let rename = |letter| alphabet.iter().position(|&own| own == letter).map_or(letter, |at| renamed[at]);
    *text = letters.into_iter().map(rename).collect();
}

fn restyle(value: &mut Value, domain: &Domain, narrowing: &Narrowing, rng: &mut Rng) {
    match (value, domain) {
        (Value::Int(number @ 10..), _) if rng.u8(..4) == 0 => {
            *number = nearest(numbers::special(*number, rng), int_range(domain, narrowing)).unwrap_or(*number);
        }
        (Value::Text(text), Domain::Text { alphabet, .. }) => restyle_text(text, &letters_of(alphabet.as_ref()), rng),
        // It may have the shape that a guarantee asks for.
        (Value::List(_), _) if rng.u8(..8) == 0 => {}
        (Value::List(items), Domain::List { element, .. }) => match **element {
            Domain::Int { .. } => {
                rearrange(items, rng);
                numbers::restyle(items, int_range(element, narrowing), rng);
            }
            Domain::Bool => rearrange(items, rng),
            _ if rng.u8(..4) == 0 => grids::clear(items, element, rng),
            _ => {}
        },
        _ => {}
    }
}

impl Sampler {
    /// Those that differ for its variables.
    pub fn shapes(&self) -> Vec<Shape> {
        if !self.has_lists() {
            return vec![Shape::Square, Shape::Short, Shape::Spread];
        }
        let mut shapes =
            vec![Shape::Long, Shape::Square, Shape::Handful, Shape::Short, Shape::Spread, Shape::Patterned];
        if self.variables.iter().any(|&variable| self.program.rules.variables[variable].ty.is_nested()) {
            shapes.push(Shape::Board);
        }
        shapes
    }

    /// A random case of up to `reach`.
    pub fn shaped(&self, shape: Shape, reach: f64, rng: &mut Rng) -> Option<Case> {
        let size = reach.powf(rng.f64().powf(0.3));
        let (numbers, lens) = shape.limits(size, rng);
        let is_skewed = rng.bool();
        let limits = |variable: usize, rng: &mut Rng| {
            let is_number = !self.program.rules.variables[variable].ty.on_heap();
            let numbers = match shape {
                _ if self.is_length[variable] => lens,
                // Beside a long list a number may well be a count or a place.
                Shape::Long if is_number && !self.sums.contains(&variable) => numbers.max(lens),
                _ => numbers,
            };
            let power = if is_skewed && !self.is_length[variable] && rng.bool() { rng.f64() } else { 1.0 };
            (numbers.powf(power).round() as u64, lens.round() as u64)
        };
        let mut case = match shape {
            Shape::Board => return self.board(rng, 2 * reach as u64, limits),
            Shape::Patterned => self.patterned(self.scale(size, reach, rng), rng)?,
            _ => self.draw_shaped(rng, limits, restyle)?,
        };
        if rng.u8(..4) == 0 {
            case = self.echoed(case.clone(), rng).unwrap_or(case);
        }
        self.kept_within(case)
    }

    /// About `size`, or else at one of the rules' numbers that is within `reach`.
    fn scale(&self, size: f64, reach: f64, rng: &mut Rng) -> Scale {
        let [len, most_len] = [size, reach].map(|own| usize::from(own.round() as u16).max(1));
        let landmark = reach as u64;
        match rng.choice(self.landmarks.counts(most_len)) {
            Some(count) if rng.bool() => Scale::around(count, most_len, landmark, rng),
            _ => Scale { len, count: len.div_ceil(rng.usize(1..=4)), landmark },
        }
    }

    /// A case with its lists as boards or graphs. A number may then be set to count the elements of one.
    pub fn board(&self, rng: &mut Rng, most_nodes: u64, reach: impl Fn(usize, &mut Rng) -> (u64, u64)) -> Option<Case> {
        let mut case = self.draw_shaped(rng, reach, |value, domain, narrowing, rng| {
            grids::as_board(value, domain, narrowing, most_nodes, rng);
        })?;
        let [counter, list] = [(); 2].map(|()| rng.choice(&self.variables).copied());
        let len = case[list?].as_ref().filter(|list| list.number().is_none()).map(Value::len);
        if let (Some(Value::Int(number)), Some(len), true) = (&mut case[counter?], len, rng.bool()) {
            *number = len as i64 + rng.i64(0..=1);
        }
        self.kept_within(case)
    }

    /// With one variable a copy of another of its type: as it is, backwards or shuffled.
    fn echoed(&self, mut case: Case, rng: &mut Rng) -> Option<Case> {
        let variables = &self.program.rules.variables;
        let target = *rng.choice(&self.variables)?;
        let is_alike = |other: &&usize| {
            let is_summed_alike = self.sums.contains(other) == self.sums.contains(&target);
            **other != target && variables[**other].ty == variables[target].ty && is_summed_alike
        };
        let source = *rng.choice(Vec::from_iter(self.variables.iter().filter(is_alike)))?;
        let mut copy = case[source].clone()?;
        match (&mut copy, rng.u8(..3)) {
            (Value::List(items), 0) => items.reverse(),
            (Value::List(items), 1) => rng.shuffle(items),
            (Value::Text(text), 0) => *text = text.chars().rev().collect(),
            _ => {}
        }
        case[target] = Some(copy);
        self.fitted(&case, rng)
    }
}
