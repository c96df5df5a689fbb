//! The spots of a state that has no `show`. Each variable is some strips: heaps of sticks, or rows of cells. A move is
//! read by matching the strips before it with those after it, which it may have sorted, dropped or broken up.

use super::geometry::is_hexagonal;
use super::touch::Touch;
use super::{MOST_SPOTS, Panel, Picture, Readings, Spot};
use crate::index::ToIndex;
use crate::machine::{Instance, LegalMove, Part, Position, Value};
use crate::query::words::board_width;
use crate::render::board::{cells, has_bit_boards};
use crate::rules::Domain;

const MOST_STICKS: i64 = 100;
const MOST_READINGS: usize = 64;
const STICK: &str = "|";

type Strip = Vec<String>;

/// How a variable is drawn.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// Numbers that moves only take from or break up.
    Heaps,
    /// A list of rows.
    Rows,
    /// One list or text, in rows of this width if it is a board.
    Cells(Option<usize>),
    Hidden,
}

fn total(value: &Value) -> i128 {
    value.leaves().into_iter().map(i128::from).sum()
}

fn is_bag(domain: &Domain) -> bool {
    matches!(domain, Domain::List { bag: true, .. })
}

fn shape_of(instance: &Instance, domain: &Domain, grows: bool) -> Shape {
    let is_count = |domain: &Domain| matches!(domain, Domain::Int { low: Some(0..=1), .. }) && !grows;
    let width = domain.len().and_then(|len| board_width(instance, len.to_index()));
    match domain {
        Domain::Int { .. } if is_count(domain) && !has_bit_boards(&instance.rules) => Shape::Heaps,
        Domain::List { distinct: true, .. } => Shape::Hidden,
        Domain::List { element, .. } if matches!(**element, Domain::Int { low: Some(0), high: Some(1) }) => {
            Shape::Cells(width)
        }
        Domain::List { element, .. } if is_count(element) => Shape::Heaps,
        Domain::List { element, .. } if element.numbers().is_none() => Shape::Rows,
        Domain::List { bag: false, .. } | Domain::Text { .. } => Shape::Cells(width),
        _ => Shape::Hidden,
    }
}

/// `None` if it is too large to draw.
fn strips(value: &Value, shape: Shape) -> Option<Vec<Strip>> {
    if value.leaves().len() > MOST_SPOTS {
        return None;
    }
    let heap = |size: i64| (size <= MOST_STICKS).then(|| vec![STICK.to_string(); size.to_index()]);
    match shape {
        Shape::Heaps => value.leaves().into_iter().map(heap).collect(),
        Shape::Rows => Some(value.items().iter().map(cells).collect()),
        Shape::Cells(Some(width)) => Some(cells(value).chunks(width).map(<[String]>::to_vec).collect()),
        Shape::Cells(None) => Some(vec![cells(value)]),
        Shape::Hidden => Some(Vec::new()),
    }
}

/// One variable of one part, as it is in the picture.
struct Drawn {
    variable: usize,
    shape: Shape,
    is_ordered: bool,
    strips: Vec<Strip>,
    /// The first spot of each strip.
    firsts: Vec<usize>,
}

impl Drawn {
    /// Records that the strip at `at` becomes `pieces`.
    fn replace(&self, touch: &mut Touch, at: usize, pieces: &[&Strip]) {
        let strip = &self.strips[at];
        let first = self.firsts[at];
        let end = first + strip.len();
        let kept: usize = pieces.iter().map(|piece| piece.len()).sum();
        match pieces {
            _ if kept > strip.len() => {}
            [] => touch.remove_end(first..end),
            [next] if kept == strip.len() => {
                (first..).zip(strip.iter().zip(*next)).for_each(|(spot, (from, to))| touch.rewrite(spot, from, to));
            }
            [next] if strip.starts_with(next) => touch.remove_end(first + kept..end),
            [next] if strip.ends_with(next) => touch.remove(first..end - kept),
            [next] => {
                let head = strip.iter().zip(*next).take_while(|(old, new)| old == new).count();
                let tail = strip.iter().rev().zip(next[head..].iter().rev()).take_while(|(old, new)| old == new);
                touch.remove(first + head..end - tail.count());
            }
            [head, ..] if kept < strip.len() => touch.remove(first + head.len()..end - (kept - head.len())),
            [head, ..] if head.len() < strip.len() => touch.cut(first + head.len()),
            _ => {}
        }
    }

    /// The strips that `next` lacks, apart from empty ones; and those that are new in it.
    fn difference<'n>(&self, next: &'n [Strip]) -> (Vec<&Strip>, Vec<&'n Strip>) {
        let mut new: Vec<&Strip> = next.iter().collect();
        let mut gone = Vec::new();
        for strip in &self.strips {
            match new.iter().rposition(|&other| other == strip) {
                Some(at) => _ = new.remove(at),
                None if strip.is_empty() => {}
                None => gone.push(strip),
            }
        }
        (gone, new)
    }

    /// Each way to find `gone` among the strips.
    fn places_of(&self, gone: &[&Strip]) -> Vec<Vec<usize>> {
        let mut ways: Vec<Vec<usize>> = vec![Vec::new()];
        for &strip in gone {
            let mut longer = Vec::new();
            for way in &ways {
                let last_equal = way.iter().rfind(|&&at| self.strips[at] == *strip);
                let from = last_equal.map_or(0, |at| at + 1);
                let places = (from..self.strips.len()).filter(|&at| self.strips[at] == *strip);
                longer.extend(places.map(|at| [&way[..], &[at]].concat()));
            }
            longer.truncate(MOST_READINGS);
            ways = longer;
        }
        ways
    }

    /// Whether the strips other than those at `places` are in `next`, in their order.
    fn keeps_order(&self, places: &[usize], next: &[Strip]) -> bool {
        let mut rest = next.iter();
        let mut kept = self.strips.iter().enumerate().filter(|(at, strip)| !places.contains(at) && !strip.is_empty());
        kept.all(|(_, strip)| rest.any(|other| other == strip))
    }

    fn readings(&self, next: &[Strip]) -> Readings {
        let mut touch = Touch::default();
        if self.strips.len() == 1 {
            self.replace(&mut touch, 0, &Vec::from_iter(next));
            return vec![touch];
        }
        let (gone, new) = self.difference(next);
        let moved = self.strips.iter().zip(next).filter(|(old, new)| old != new).count();
        let was_sorted = !self.is_ordered || self.shape == Shape::Heaps && (1..moved).contains(&gone.len());
        if next.len() == self.strips.len() && !was_sorted {
            next.iter().enumerate().for_each(|(at, strip)| self.replace(&mut touch, at, &[strip]));
            return vec![touch];
        }
        let mut ways = self.places_of(&gone);
        if self.is_ordered && ways.iter().any(|places| self.keeps_order(places, next)) {
            ways.retain(|places| self.keeps_order(places, next));
        }
        let read = |places: &Vec<usize>| {
            let mut touch = Touch::default();
            for (index, &at) in places.iter().enumerate() {
                let pieces = match places.len() {
                    1 => &new[..],
                    count if count == new.len() => &new[index..=index],
                    _ => &[],
                };
                self.replace(&mut touch, at, pieces);
            }
            touch
        };
        ways.iter().map(read).collect()
    }
}

/// How each state variable is drawn throughout a game.
pub struct Layout {
    shapes: Vec<Shape>,
    /// How far each row is to the right of the one above.
    slant: f64,
}

impl Layout {
    /// `opening` has the first positions of the game, with their moves.
    pub fn new(instance: &Instance, opening: &[(Position, Vec<(usize, LegalMove)>)]) -> Self {
        let grows = |variable: usize| {
            let amount = |part: &Part| total(&instance.values(part)[variable]);
            opening.iter().any(|(position, moves)| {
                let left = |played: &LegalMove| played.leaves().map(amount).sum::<i128>();
                moves.iter().any(|(part, played)| left(played) > amount(position.part(*part)))
            })
        };
        // Where one bounded number wanders, the others are likely to be coordinates too.
        let is_bounded = |at: usize| matches!(instance.domains[at], Domain::Int { high: Some(_), .. });
        let has_coordinates = (0..instance.domains.len()).any(|at| is_bounded(at) && grows(at));
        let shape = |(at, domain)| match has_coordinates && is_bounded(at) {
            true => Shape::Hidden,
            false => shape_of(instance, domain, grows(at)),
        };
        let shapes = instance.domains.iter().enumerate().map(shape);
        Self { shapes: shapes.collect(), slant: if is_hexagonal(&instance.rules) { 0.5 } else { 0.0 } }
    }

    fn draw(&self, picture: &mut Picture, name: &str, shape: Shape, strips: &[Strip]) -> Vec<usize> {
        let is_heap = shape == Shape::Heaps;
        let mut firsts = Vec::new();
        for (index, strip) in strips.iter().enumerate() {
            if is_heap || index == 0 {
                picture.panels.push(Panel { name: name.into(), is_heap });
            }
            let row = if is_heap { 0 } else { index };
            firsts.push(picture.spots.len());
            for (column, text) in strip.iter().enumerate() {
                let x = column as f64 + self.slant * row as f64;
                picture.spots.push(Spot::new(picture.panels.len() - 1, row, x, text.clone()));
            }
        }
        firsts
    }

    /// Adds the panels of `part`; `None` if it is too large.
    pub fn add(
        &self,
        picture: &mut Picture,
        instance: &Instance,
        part: &Part,
        moves: &[&LegalMove],
    ) -> Option<Vec<Readings>> {
        let mut variables = Vec::new();
        for (variable, (declared, value)) in instance.rules.state_variables().zip(instance.values(part)).enumerate() {
            let shape = self.shapes[variable];
            let strips = strips(&value, shape)?;
            let firsts = self.draw(picture, &declared.name, shape, &strips);
            if picture.spots.len() > MOST_SPOTS {
                return None;
            }
            variables.push(Drawn { variable, shape, is_ordered: !is_bag(&instance.domains[variable]), strips, firsts });
        }
        Some(moves.iter().map(|played| readings(instance, &variables, played).unwrap_or_default()).collect())
    }
}

fn readings(instance: &Instance, variables: &[Drawn], played: &LegalMove) -> Option<Readings> {
    let leaves: Vec<Vec<Value>> = played.leaves().map(|leaf| instance.values(leaf)).collect();
    let mut all = vec![Touch::default()];
    for drawn in variables {
        let mut next = Vec::new();
        for leaf in &leaves {
            next.extend(strips(&leaf[drawn.variable], drawn.shape)?);
        }
        let own = drawn.readings(&next);
        all = all.iter().flat_map(|touch| own.iter().map(|more| touch.with(more))).take(MOST_READINGS).collect();
    }
    Some(all)
}
