//! Random values that meet the guarantees which chance seldom does: grids with one of each piece, trees and connected
//! graphs; and small changes to a value, which mostly keep a guarantee that it meets.

use crate::index::ToIndex;
use crate::interval::Interval;
use crate::machine::Value;
use crate::machine::sample::{Narrowing, int_range};
use crate::rules::Domain;
use fastrand::Rng;
use std::collections::HashSet;

/// A type of numbers with more values is no set of pieces.
const MOST_PIECES: u128 = 8;
/// A type of nodes with more values says nothing about the size of the graph.
const MOST_NODES: u128 = 1 << 20;

fn cells(value: &Value) -> Vec<Value> {
    match value {
        Value::Text(text) => text.chars().map(|c| Value::Text(c.into())).collect(),
        _ => value.items().to_vec(),
    }
}

fn assembled(cells: Vec<Value>, domain: &Domain) -> Value {
    match domain {
        Domain::Text { .. } => Value::Text(cells.iter().map(Value::bare).collect()),
        _ => Value::List(cells),
    }
}

/// What a cell of a row of this type can hold, if that is a few things. Punctuation comes first, as it is mostly ground.
fn pieces(row: &Domain, narrowing: &Narrowing) -> Option<Vec<Value>> {
    match row {
        Domain::Text { alphabet: Some(letters), .. } => {
            let mut letters = letters.clone();
            letters.sort_by_key(|letter| (letter.is_alphanumeric(), *letter != '.'));
            Some(letters.into_iter().map(|letter| Value::Text(letter.into())).collect())
        }
        Domain::List { element, .. } if **element == Domain::Bool => Some(vec![false.into(), true.into()]),
        Domain::List { element, .. } if element.numbers().is_some() => {
            let range = int_range(element, narrowing);
            (range.len() <= MOST_PIECES)
                .then(|| (range.low..=range.high).map(|number| Value::Int(number as i64)).collect())
        }
        _ => None,
    }
    .filter(|pieces: &Vec<Value>| !pieces.is_empty())
}

/// `count` cells of one or two kinds of ground, with each other piece in as many of them, mostly one.
fn scattered(mut pieces: Vec<Value>, count: usize, rng: &mut Rng) -> Vec<Value> {
    if rng.u8(..3) == 0 {
        rng.shuffle(&mut pieces);
    }
    let rare = pieces.split_off(pieces.len().min(rng.usize(1..=2)));
    let density = rng.u8(..128);
    let mut cells: Vec<Value> =
        (0..count).map(|_| pieces[if rng.u8(..) < density { pieces.len() - 1 } else { 0 }].clone()).collect();
    let copies = if rng.u8(..4) == 0 { rng.usize(2..=4) } else { 1 };
    let placed = rare.iter().flat_map(|piece| std::iter::repeat_n(piece, copies));
    cells.iter_mut().zip(placed).for_each(|(cell, piece)| cell.clone_from(piece));
    rng.shuffle(&mut cells);
    cells
}

/// A tree on `nodes` nodes and further edges, `count` in all if so many differ. Each edge ascends.
fn graph(nodes: usize, count: usize, rng: &mut Rng) -> Vec<(usize, usize)> {
    let shape = rng.u8(..6);
    let mut parent = |node: usize| match shape {
        0 => node - 1,
        1 => rng.usize(node.saturating_sub(3)..node),
        2 => 0,
        3 => (node - 1) / 2,
        _ => rng.usize(..node),
    };
    let mut edges: Vec<(usize, usize)> = (1..nodes).map(|node| (parent(node), node)).collect();
    let mut seen: HashSet<(usize, usize)> = edges.iter().copied().collect();
    for _ in 0..8 * count {
        let ends = [rng.usize(..nodes), rng.usize(..nodes)];
        let edge = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        if edges.len() < count && edge.0 != edge.1 && seen.insert(edge) {
            edges.push(edge);
        }
    }
    edges
}

/// The range of the nodes, if `edge` is two of them and perhaps a weight.
fn node_range(edge: &Domain, narrowing: &Narrowing) -> Option<Interval> {
    let len = if let Domain::Tuple(fields) = edge { fields.len() as i64 } else { *edge.len()? };
    let node = edge.element(0).filter(|&node| matches!(node, Domain::Int { .. }) && edge.element(1) == Some(node))?;
    let range = if let Domain::Int { high: None, .. } = node {
        int_range(node, narrowing).join(Interval::point(i64::MAX))
    } else {
        int_range(node, narrowing)
    };
    ((2..=3).contains(&len) && !range.is_empty()).then_some(range.at_least(range.nearest_to_zero()))
}

fn as_graph(edges: &mut Vec<Value>, nodes: Interval, has_fixed_len: bool, rng: &mut Rng) {
    let Some(blank) = edges.first().cloned() else { return };
    let most = nodes.len().min(MOST_NODES).to_index();
    let size = if has_fixed_len || nodes.len() > MOST_NODES { most.min(edges.len() + 1) } else { most };
    let count = if has_fixed_len || rng.bool() { edges.len() } else { 0 };
    let mut names: Vec<i64> = (nodes.low as i64..).take(size).collect();
    let is_shuffled = rng.bool();
    if is_shuffled {
        rng.shuffle(&mut names);
    }
    let pairs = graph(size, count, rng);
    edges.resize(pairs.len(), blank);
    for (edge, (from, to)) in edges.iter_mut().zip(pairs) {
        if let Value::List(fields) = edge {
            fields[0] = names[from].into();
            fields[1] = names[to].into();
        }
    }
    if is_shuffled {
        rng.shuffle(edges);
    }
}

/// Makes a random `value` a board or a graph, if its type allows.
pub fn restyle(value: &mut Value, domain: &Domain, narrowing: &Narrowing, rng: &mut Rng) {
    if let Some(pieces) = pieces(domain, narrowing) {
        *value = assembled(scattered(pieces, value.len(), rng), domain);
        return;
    }
    let (Value::List(rows), Domain::List { element: row, len, .. }) = (value, domain) else { return };
    match (node_range(row, narrowing), pieces(row, narrowing)) {
        (Some(nodes), pieces) if pieces.is_none() || rng.u8(..4) > 0 => as_graph(rows, nodes, len.is_some(), rng),
        (_, Some(pieces)) => {
            let width = rows.first().map_or(0, Value::len).max(1);
            let cells = scattered(pieces, width * rows.len(), rng);
            *rows = cells.chunks(width).map(|cells| assembled(cells.to_vec(), row)).collect();
        }
        _ => {
            let width = rows.iter().map(Value::len).min().unwrap_or(0);
            if matches!(**row, Domain::List { .. } | Domain::Text { .. }) {
                rows.iter_mut().for_each(|own| *own = assembled(cells(own)[..width].to_vec(), row));
            }
        }
    }
}

/// The commonest cell of a grid.
fn ground(grid: &[Vec<Value>]) -> Option<Value> {
    let all = || grid.iter().flatten();
    all().take(64).max_by_key(|&cell| all().filter(|&other| other == cell).count()).cloned()
}

/// Adds or removes a row or a column, or exchanges two cells.
fn change_grid(rows: &mut Vec<Value>, row: &Domain, rng: &mut Rng) -> Option<()> {
    let mut grid: Vec<Vec<Value>> = rows.iter().map(cells).collect();
    let width = grid.first()?.len();
    let ground = ground(&grid).filter(|_| grid.iter().all(|own| own.len() == width))?;
    let [(r, c), (y, x)] = [(); 2].map(|()| (rng.usize(..grid.len()), rng.usize(..width)));
    match rng.u8(..8) {
        0 => grid.insert(r, vec![ground; width]),
        1 => grid.iter_mut().for_each(|own| own.insert(c, ground.clone())),
        2 => _ = grid.remove(r),
        3 => grid.iter_mut().for_each(|own| _ = own.remove(c)),
        _ => {
            let taken = grid[r][c].clone();
            grid[r][c] = std::mem::replace(&mut grid[y][x], taken);
        }
    }
    *rows = grid.into_iter().map(|cells| assembled(cells, row)).collect();
    Some(())
}

/// Changes `value` a little. The result may lie outside its type.
pub fn mutate(value: &mut Value, domain: &Domain, narrowing: &Narrowing, rng: &mut Rng) {
    match (&mut *value, domain) {
        (Value::Bool(truth), _) => *truth = !*truth,
        (Value::Int(number), _) => {
            let range = int_range(domain, narrowing);
            let step = rng.i64(-3..=3) * if rng.bool() { 1 } else { rng.i64(1..=10) };
            *number = (i128::from(*number) + i128::from(step)).min(range.high).max(range.low) as i64;
        }
        (Value::List(fields), Domain::Tuple(domains)) => {
            let at = rng.usize(..fields.len());
            mutate(&mut fields[at], &domains[at], narrowing, rng);
        }
        (Value::List(rows), Domain::List { element, .. }) if pieces(element, narrowing).is_some() && rng.bool() => {
            change_grid(rows, element, rng);
        }
        _ => {
            let mut cells = cells(value);
            let Some((at, other)) = rng.choice(0..cells.len()).zip(rng.choice(0..cells.len())) else { return };
            match (rng.u8(..if domain.len().is_some() { 4 } else { 7 }), pieces(domain, narrowing), domain.element(0)) {
                (0, ..) => cells.swap(at, other),
                (4, ..) => _ = cells.remove(at),
                (5 | 6, ..) => cells.insert(at, cells[other].clone()),
                (_, Some(pieces), _) => cells[at] = pieces[rng.usize(..pieces.len())].clone(),
                (_, _, Some(element)) => mutate(&mut cells[at], element, narrowing, rng),
                _ => cells[at] = cells[other].clone(),
            }
            *value = assembled(cells, domain);
        }
    }
}
