//! Cases in the shapes that tell laws apart: long with small values, short with large ones, full of ties, sparse.
//! A law that is learnt from uniform random lists is nearly always false on one of these.

use crate::machine::Value;
use crate::machine::sample::{Case, Sampler};
use crate::rules::ir::Node;
use crate::rules::{Domain, Rules};
use fastrand::Rng;

/// A direction in which cases grow.
#[derive(Clone, Copy, PartialEq)]
pub enum Aspect {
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
}

impl Aspect {
    pub const ALL: [Aspect; 5] = [Aspect::Long, Aspect::Square, Aspect::Handful, Aspect::Short, Aspect::Spread];

    /// The largest number and length at some `size`.
    fn limits(self, size: f64, rng: &mut Rng) -> (f64, f64) {
        match self {
            Aspect::Long => (rng.u8(1..=4).into(), size),
            Aspect::Square => (size, size),
            Aspect::Handful => (size, rng.u8(4..=6).into()),
            Aspect::Short => (size * size.sqrt(), rng.u8(2..=3).into()),
            Aspect::Spread => (size * size, size),
        }
    }
}

/// By variable: whether it is a param that gives some list its length.
pub fn length_params(rules: &Rules) -> Vec<bool> {
    let mut globals = Vec::new();
    for variable in &rules.variables {
        let mut domain = &variable.domain;
        loop {
            if let Some(Node::Global(global)) = domain.len().map(|len| &len.node) {
                globals.push(*global);
            }
            let Domain::List { element, .. } = domain else { break };
            domain = element;
        }
    }
    let params = rules.params_behind(globals);
    (0..rules.variables.len()).map(|at| params.contains(&at) && !rules.variables[at].ty.on_heap()).collect()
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
            (0..len / 2).for_each(|at| items[len - 1 - at] = items[at].clone());
            rng.shuffle(items);
        }
        4 => thin_out(items, &least, rng),
        5 => items[..rng.usize(..=len)].fill(least),
        _ => {}
    }
}

fn thin_out<T: Clone>(items: &mut [T], filler: &T, rng: &mut Rng) {
    for item in items {
        if rng.u8(..5) > 0 {
            item.clone_from(filler);
        }
    }
}

fn restyle_numbers(items: &mut [Value], element: &Domain, rng: &mut Rng) {
    let mut numbers: Vec<i64> = items.iter().filter_map(Value::number).collect();
    rearrange(&mut numbers, rng);
    // Guarantees often rule out the least value or two.
    let raised = [0, 0, 0, 1, 1, 1, 1, 2][rng.usize(..8)];
    let factor = if rng.u8(..10) == 0 { rng.i64(2..=4) } else { 1 };
    if rng.u8(..12) == 0 {
        numbers.iter_mut().filter(|number| **number >= 10).for_each(|number| *number = special(*number, rng));
    }
    numbers.iter_mut().for_each(|number| *number = number.saturating_add(raised).saturating_mul(factor));
    if rng.u8(..12) == 0 && !numbers.is_empty() {
        let at = rng.usize(..numbers.len());
        numbers[at] = rng.i64(-2..=2);
        numbers[at] = numbers.iter().fold(0, |sum, &number| sum.saturating_add(number));
    }
    let range = element.numbers().unwrap_or(crate::interval::Interval::WORD);
    for (item, number) in items.iter_mut().zip(numbers) {
        if range.contains(number) {
            *item = Value::Int(number);
        }
    }
}

fn restyle_text(text: &mut String, alphabet: Option<&Vec<char>>, rng: &mut Rng) {
    let alphabet = alphabet.cloned().unwrap_or_else(|| ('a'..='z').collect());
    let mut letters: Vec<char> = text.chars().collect();
    if rng.bool() {
        rearrange(&mut letters, rng);
    }
    if rng.u8(..6) == 0 && alphabet.len() > 1 {
        for at in 1..letters.len() {
            while letters[at] == letters[at - 1] {
                letters[at] = alphabet[rng.usize(..alphabet.len().min(3))];
            }
        }
    }
    let mut renamed = alphabet.clone();
    if rng.u8(..3) == 0 {
        rng.shuffle(&mut renamed);
    }
    let rename = |letter| alphabet.iter().position(|&own| own == letter).map_or(letter, |at| renamed[at]);
    *text = letters.into_iter().map(rename).collect();
}

/// Makes most cells of a grid the simplest value.
fn clear_grid(rows: &mut [Value], row: &Domain, rng: &mut Rng) {
    for value in rows {
        match (value, row) {
            (Value::Text(text), Domain::Text { alphabet: Some(alphabet), .. }) if !alphabet.is_empty() => {
                let mut letters: Vec<char> = text.chars().collect();
                thin_out(&mut letters, &alphabet[0], rng);
                *text = letters.into_iter().collect();
            }
            (Value::List(cells), Domain::List { element, .. }) if let Some(range) = element.numbers() => {
                thin_out(cells, &Value::Int(range.nearest_to_zero() as i64), rng);
            }
            _ => {}
        }
    }
}

/// A number no larger than about `number`, of a kind that laws make exceptions for and that chance seldom gives.
fn special(number: i64, rng: &mut Rng) -> i64 {
    let power = |base: i64| base.pow(number.ilog(base));
    let special = match rng.u8(..8) {
        0..3 => power(2),
        3 | 4 => {
            let zeros = rng.u32(..=number.ilog2());
            number >> zeros << zeros
        }
        5 => power([3, 3, 10][rng.usize(..3)]),
        6 => number.isqrt().pow(2),
        _ => {
            let fibonacci = std::iter::successors(Some((1, 2)), |&(a, b): &(i64, i64)| Some((b, a.checked_add(b)?)));
            fibonacci.map(|pair| pair.0).take_while(|&own| own <= number).last().unwrap_or(1)
        }
    };
    special + [-1, 0, 0, 0, 0, 1][rng.usize(..6)]
}

fn restyle(value: &mut Value, domain: &Domain, rng: &mut Rng) {
    match (value, domain) {
        (Value::Int(number @ 10..), _) if rng.u8(..4) == 0 => *number = special(*number, rng),
        (Value::Text(text), Domain::Text { alphabet, .. }) => restyle_text(text, alphabet.as_ref(), rng),
        (Value::List(items), Domain::List { element, .. }) => match **element {
            Domain::Int { .. } => restyle_numbers(items, element, rng),
            Domain::Bool => rearrange(items, rng),
            _ if rng.u8(..4) == 0 => clear_grid(items, element, rng),
            _ => {}
        },
        _ => {}
    }
}

/// A random case of up to `reach`. `is_length` is as from [`length_params`].
pub fn draw(sampler: &Sampler, is_length: &[bool], aspect: Aspect, reach: f64, rng: &mut Rng) -> Option<Case> {
    let size = reach.powf(rng.f64().powf(0.3));
    let (numbers, lens) = aspect.limits(size, rng);
    let is_skewed = rng.bool();
    let limits = |variable: usize, rng: &mut Rng| {
        let is_number = !sampler.program.rules.variables[variable].ty.on_heap();
        let numbers = match aspect {
            _ if is_length[variable] => lens,
            // Beside a long list a number may well be a count or a place.
            Aspect::Long if is_number && !sampler.sums.contains(&variable) => numbers.max(lens),
            _ => numbers,
        };
        let power = if is_skewed && !is_length[variable] && rng.bool() { rng.f64() } else { 1.0 };
        (numbers.powf(power).round() as u64, lens.round() as u64)
    };
    let mut case = sampler.draw_shaped(rng, limits, |value, domain, _, rng| restyle(value, domain, rng))?;
    if rng.u8(..4) == 0 {
        echo(&mut case, sampler, rng);
    }
    Some(case)
}

/// Makes one variable a copy of another of its type: as it is, backwards or shuffled.
fn echo(case: &mut Case, sampler: &Sampler, rng: &mut Rng) -> Option<()> {
    let variables = &sampler.program.rules.variables;
    let target = *rng.choice(&sampler.variables)?;
    let is_alike = |other: &&usize| **other != target && variables[**other].ty == variables[target].ty;
    let source = *rng.choice(Vec::from_iter(sampler.variables.iter().filter(is_alike)))?;
    let mut copy = case[source].clone()?;
    match (&mut copy, rng.u8(..3)) {
        (Value::List(items), 0) => items.reverse(),
        (Value::List(items), 1) => rng.shuffle(items),
        (Value::Text(text), 0) => *text = text.chars().rev().collect(),
        _ => {}
    }
    case[target] = Some(copy);
    Some(())
}

/// Changes one number or letter a little, or swaps two items.
pub fn nudge(value: &mut Value, rng: &mut Rng) {
    match value {
        Value::Int(number) => *number = number.saturating_add([-2, -1, -1, 1, 1, 2][rng.usize(..6)]),
        Value::Bool(truth) => *truth = !*truth,
        Value::Text(text) if !text.is_empty() => {
            let mut letters: Vec<char> = text.chars().collect();
            let at = rng.usize(..letters.len());
            letters[at] = letters[rng.usize(..letters.len())];
            *text = letters.into_iter().collect();
        }
        Value::List(items) if !items.is_empty() => {
            let at = rng.usize(..items.len());
            match rng.u8(..6) {
                0 => items.swap(at, 0),
                1 => items.push(items[at].clone()),
                _ => nudge(&mut items[at], rng),
            }
        }
        _ => {}
    }
}
