//! Retrograde analysis of all that is unsolved below a position, for games with cycles. Positions are decided
//! backwards from the ends, nearest first; what is never decided is a draw. Time: O(moves + positions log positions).

use super::goal::Goal;
use super::search::{Graph, Search};
use super::store::{Id, UNSOLVED};
use crate::error::Result;
use crate::rules::DRAW;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// While it runs, a position's value is this plus its number among the unsolved.
const NUMBERED: i64 = UNSOLVED + 1;

fn number(value: i64) -> Option<u32> {
    u32::try_from(value.wrapping_sub(NUMBERED)).ok()
}

struct Node {
    id: Id,
    /// Its moves to positions that are not decided.
    undecided: u32,
    /// The best that its other moves offer.
    best: i64,
    decided: bool,
}

pub fn solve(search: &mut Search, graph: &mut impl Graph, root: Id) -> Result<()> {
    let mut nodes = Vec::new();
    let solved = analyse(search, graph, root, &mut nodes);
    match solved {
        Ok(()) => nodes.iter().for_each(|node| search.store.set(node.id, if node.decided { node.best } else { DRAW })),
        Err(_) => search.store.unsolve(nodes.iter().map(|node| node.id)),
    }
    solved
}

fn analyse(search: &mut Search, graph: &mut impl Graph, root: Id, nodes: &mut Vec<Node>) -> Result<()> {
    let (goal, mut claim, mut words) = (search.goal, search.budget.claim(), Vec::new());
    // Each edge is `child << 1 | again`, in the order of the parents.
    let (mut edges, mut done) = (Vec::<u32>::new(), 0);
    claim.push(nodes, Node { id: root, undecided: 0, best: i64::MIN, decided: false })?;
    search.store.set(root, NUMBERED);
    while done < nodes.len() {
        search.store.position(nodes[done].id, &mut words);
        let (known, start) = (graph.open(&words, goal)?, edges.len());
        let mut best = known.unwrap_or(i64::MIN);
        for successor in graph.successors().take_while(|_| known.is_none()) {
            let id = search.store.intern(successor.words)?;
            if search.store.value(id) == UNSOLVED {
                claim.push(nodes, Node { id, undecided: 0, best: i64::MIN, decided: false })?;
                search.store.set(id, NUMBERED + nodes.len() as i64 - 1);
            }
            let value = search.store.value(id);
            match number(value) {
                Some(child) => claim.push(&mut edges, child << 1 | u32::from(successor.again))?,
                None => best = best.max(goal.seen_from_parent(value, successor.again)),
            }
        }
        (nodes[done].best, nodes[done].undecided, done) = (best, (edges.len() - start) as u32, done + 1);
        search.account(edges.len() - start)?;
    }

    let mut ends = claim.filled(0usize, nodes.len() + 1)?;
    edges.iter().for_each(|&edge| ends[(edge >> 1) as usize + 1] += 1);
    (0..nodes.len()).for_each(|child| ends[child + 1] += ends[child]);
    let (mut parents, mut forward) = (super::store::Slab::<u32>::zeroed(edges.len(), &search.budget)?, edges.iter());
    let parents = &mut parents[..];
    for (parent, node) in nodes.iter().enumerate() {
        for &edge in forward.by_ref().take(node.undecided as usize) {
            let end = &mut ends[(edge >> 1) as usize];
            (parents[*end], *end) = ((parent as u32) << 1 | edge & 1, *end + 1);
        }
    }

    claim.add(nodes.len() * 16)?;
    let is_ready = |node: &Node| node.best > DRAW || node.undecided == 0 && node.best < DRAW;
    let distance = |node: &Node| Reverse(if goal == Goal::Plies { Goal::plies(node.best) } else { None });
    let mut ready: BinaryHeap<_> =
        (0u32..).zip(&*nodes).filter(|pair| is_ready(pair.1)).map(|(at, node)| (distance(node), at)).collect();
    while let Some((_, child)) = ready.pop() {
        let child = child as usize;
        if std::mem::replace(&mut nodes[child].decided, true) {
            continue;
        }
        let (value, own) = (nodes[child].best, &parents[if child == 0 { 0 } else { ends[child - 1] }..ends[child]]);
        for &edge in own {
            let (parent, offer) = (&mut nodes[(edge >> 1) as usize], goal.seen_from_parent(value, edge & 1 == 1));
            let was_winning = parent.best > DRAW;
            if !parent.decided && (!was_winning || offer > parent.best) {
                (parent.best, parent.undecided) = (parent.best.max(offer), parent.undecided - 1);
                ready.extend(is_ready(parent).then(|| (distance(parent), edge >> 1)));
            }
        }
        search.budget.spend(1 + own.len() as u64)?;
    }
    Ok(())
}
