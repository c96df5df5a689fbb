//! Boards: mostly ground, with one of each piece.

use super::cells::{assembled, cells, letter, thin_out};
use super::{Narrowing, graphs, int_range};
use crate::machine::Value;
use crate::rules::Domain;
use fastrand::Rng;

/// A type of numbers with more values is no set of pieces.
const MOST_PIECES: u128 = 8;

/// What a cell of a row of this type can hold, if that is a few things. Punctuation comes first, as it is mostly ground.
pub fn pieces(row: &Domain, narrowing: &Narrowing) -> Option<Vec<Value>> {
    match row {
        Domain::Text { alphabet: Some(letters), .. } => {
            let mut letters = letters.clone();
            letters.sort_by_key(|letter| (letter.is_alphanumeric(), *letter != '.'));
            Some(letters.into_iter().map(letter).collect())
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

/// Makes a random `value` a board or a graph, if its type allows. A type with more than `most_nodes` nodes says nothing
/// about the size of the graph.
pub fn as_board(value: &mut Value, domain: &Domain, narrowing: &Narrowing, most_nodes: u64, rng: &mut Rng) {
    if let Some(pieces) = pieces(domain, narrowing) {
        *value = assembled(scattered(pieces, value.len(), rng), domain);
        return;
    }
    let (Value::List(rows), Domain::List { element: row, len, .. }) = (value, domain) else { return };
    match (graphs::node_range(row, narrowing), pieces(row, narrowing)) {
        (Some(nodes), pieces) if pieces.is_none() || rng.u8(..4) > 0 => {
            graphs::as_edges(rows, nodes, len.is_some() || nodes.len() > most_nodes.into(), rng);
        }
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

/// Makes most cells of a grid the simplest value.
pub fn clear(rows: &mut [Value], row: &Domain, rng: &mut Rng) {
    let simplest = match row {
        Domain::Text { alphabet: Some(alphabet), .. } if let Some(&first) = alphabet.first() => letter(first),
        Domain::List { element, .. } if let Some(range) = element.numbers() => {
            Value::Int(range.nearest_to_zero() as i64)
        }
        _ => return,
    };
    for value in rows {
        let mut cells = cells(value);
        thin_out(&mut cells, &simplest, rng);
        *value = assembled(cells, row);
    }
}

/// The commonest cell of a grid.
fn ground(grid: &[Vec<Value>]) -> Option<Value> {
    let all = || grid.iter().flatten();
    all().take(64).max_by_key(|&cell| all().filter(|&other| other == cell).count()).cloned()
}

/// Adds or removes a row or a column, or exchanges two cells.
pub fn change(rows: &mut Vec<Value>, row: &Domain, rng: &mut Rng) {
    let mut grid: Vec<Vec<Value>> = rows.iter().map(cells).collect();
    let width = grid.first().map_or(0, Vec::len);
    let Some(ground) = ground(&grid).filter(|_| grid.iter().all(|own| own.len() == width)) else { return };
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
}
