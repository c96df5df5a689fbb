//! Retrograde analysis (Ströhlein, 1970) of all that is unsolved below a position, for games with cycles. Positions are
//! decided backwards from the ends, a ply at a time; what is never decided is a draw. Each stage uses all threads.
//! Time: linear in the moves. Memory: 8 bytes a move.

use super::frontier::{Frontier, Listing, Opened};
use super::graph::Graph;
use crate::error::Result;
use crate::limits::{Budget, Claim};
use crate::rules::{DRAW, LOSE, WIN};
use crate::solve::store::{Id, Slab, Store, UNSOLVED, prefetch};
use crate::solve::value::Goal;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// While it runs, a position's value is this plus its number among the unsolved.
const NUMBERED: i64 = UNSOLVED + 1;
/// The moves, and the decided positions of one ply, that are worth sharing among threads.
const SHARED_MOVES: usize = 1 << 16;
const SHARED_POSITIONS: usize = 1 << 11;
/// Positions whose parents are fetched together.
const AHEAD: usize = 32;

/// A position's number, and in the lowest bit one fact about it.
#[derive(Clone, Copy)]
struct Marked(u32);

impl Marked {
    fn new(number: usize, mark: bool) -> Self {
        Self((number as u32) << 1 | u32::from(mark))
    }

    fn number(self) -> usize {
        (self.0 >> 1) as usize
    }

    fn mark(self) -> bool {
        self.0 & 1 == 1
    }
}

/// The unsolved positions, by number.
struct Unsolved {
    ids: Vec<Id>,
    /// How many of its moves lead to another of them.
    degrees: Vec<u32>,
    /// Where those lead, marked if the same player moves again.
    children: Vec<Marked>,
    /// How many of its moves may still save it; the solved ones count as one. 0 once it is decided.
    hopes: Vec<AtomicU32>,
    /// The ply at which an ending or a solved position makes itself felt, marked if it wins.
    offers: Vec<(i64, Marked)>,
    claim: Claim,
}

/// For a range of positions: those with a move to each, marked if the same player moves again.
struct Parents {
    starts: Slab<usize>,
    parents: Slab<u32>,
}

/// Whatever it returns, the values in the table stay right.
pub fn solve(store: &mut Store, goal: Goal, budget: &Budget, graph: &mut impl Graph, root: Id) -> Result<()> {
    let (ids, degrees, children, hopes, offers) = Default::default();
    let mut unsolved = Unsolved { ids, degrees, children, hopes, offers, claim: budget.claim() };
    let enrolled = unsolved.enrol(root, store);
    let solved = enrolled
        .and_then(|_| unsolved.explore(store, goal, budget, graph))
        .and_then(|()| unsolved.decide(store, goal, budget));
    solved.inspect_err(|_| store.unsolve(unsolved.ids))
}

fn number(value: i64) -> Option<usize> {
    u32::try_from(value.wrapping_sub(NUMBERED)).ok().map(|number| number as usize)
}

impl Unsolved {
    /// The value of `id`, after giving it a number if it has neither.
    #[inline(always)]
    fn enrol(&mut self, id: Id, store: &mut Store) -> Result<i64> {
        if store.value(id) == UNSOLVED {
            self.claim.push(&mut self.ids, id)?;
            store.set(id, NUMBERED + self.ids.len() as i64 - 1);
        }
        Ok(store.value(id))
    }

    fn explore(&mut self, store: &mut Store, goal: Goal, budget: &Budget, graph: &mut impl Graph) -> Result<()> {
        let mut frontier = Frontier::new(graph, goal, budget);
        while self.degrees.len() < self.ids.len() {
            for Listing { positions, lookups, again, .. } in frontier.open(store, &self.ids[self.degrees.len()..])? {
                self.claim.reserve(&mut self.children, again.len())?;
                for opened in &*positions {
                    let (mut best, moves) = match opened {
                        Opened::Valued(value) => (Some(*value), 0..0),
                        Opened::Moves(moves) => (None, moves.clone()),
                    };
                    let start = self.children.len();
                    for at in moves.clone() {
                        let mut value = lookups.values[at];
                        if value == UNSOLVED {
                            value = self.enrol(lookups.intern(at, store)?, store)?;
                        }
                        match number(value) {
                            Some(child) => self.children.push(Marked::new(child, again[at])),
                            None => best = best.max(Some(goal.seen_from_parent(value, again[at]))),
                        }
                    }
                    self.close(self.children.len() - start, best, goal)?;
                }
                budget.count_positions(positions.len() as u64);
                budget.spend((12 * positions.len() + 4 * again.len()) as u64)?;
            }
        }
        Ok(())
    }

    /// Records the next position. `best` is what an ending or its solved children offer.
    #[inline(always)]
    fn close(&mut self, degree: usize, best: Option<i64>, goal: Goal) -> Result<()> {
        if let Some(best) = best.filter(|&best| best != DRAW) {
            let ply = goal.worth(best).plies().unwrap_or(0);
            self.claim.push(&mut self.offers, (ply, Marked::new(self.degrees.len(), best > DRAW)))?;
        }
        self.claim.push(&mut self.hopes, AtomicU32::new(degree as u32 + u32::from(best.is_some())))?;
        self.claim.push(&mut self.degrees, degree as u32)
    }

    fn parents_of(&self, range: Range<usize>, budget: &Budget) -> Result<Parents> {
        let mut starts = Slab::<usize>::zeroed(range.len() + 1, budget)?;
        let ends = &mut starts[..];
        let place = |child: &Marked| child.number().wrapping_sub(range.start);
        self.children.iter().map(place).filter(|&at| at < range.len()).for_each(|at| ends[at] += 1);
        (0..range.len()).for_each(|at| ends[at + 1] += ends[at]);
        let mut parents = Slab::zeroed(ends[range.len()], budget)?;
        let slots = &mut parents[..];
        let mut children = &self.children[..];
        for (parent, &degree) in self.degrees.iter().enumerate() {
            let own = children.split_off(..degree as usize).unwrap_or_default();
            for child in own.iter().filter(|child| place(child) < range.len()) {
                ends[place(child)] -= 1;
                slots[ends[place(child)]] = Marked::new(parent, child.mark()).0;
            }
        }
        Ok(Parents { starts, parents })
    }

    /// Tells a position of a move that wins or loses, and returns whether that decides it.
    #[inline(always)]
    fn offer(&self, offer: Marked) -> bool {
        let left = |hopes: u32| hopes.checked_sub(1).map(|left| if offer.mark() { 0 } else { left });
        self.hopes[offer.number()].fetch_update(Relaxed, Relaxed, left).is_ok_and(|hopes| offer.mark() || hopes == 1)
    }

    /// Adds to `next` the positions that `decided` decide. Both are marked if won. Each of `parts` has `share` positions.
    fn spread(&self, decided: &[Marked], parts: &[Parents], share: usize, next: &mut Vec<Marked>) -> u64 {
        let mut offers = Vec::new();
        let mut steps = 0;
        for run in decided.chunks(AHEAD) {
            let places = run.iter().map(|child| (child, &parts[child.number() / share], child.number() % share));
            places.clone().for_each(|(_, part, at)| prefetch(&part.starts, at));
            places.clone().for_each(|(_, part, at)| prefetch(&part.parents, part.starts[at]));
            offers.clear();
            for (child, part, at) in places {
                let parents = part.parents[part.starts[at]..part.starts[at + 1]].iter().map(|&parent| Marked(parent));
                offers.extend(parents.map(|parent| Marked::new(parent.number(), parent.mark() == child.mark())));
            }
            offers.iter().for_each(|offer| prefetch(&self.hopes, offer.number()));
            next.extend(offers.iter().filter(|&&offer| self.offer(offer)));
            steps += run.len() + offers.len();
        }
        steps as u64
    }

    fn decide(&mut self, store: &mut Store, goal: Goal, budget: &Budget) -> Result<()> {
        let len = self.ids.len();
        let share = len.div_ceil(if self.children.len() < SHARED_MOVES { 1 } else { budget.threads() }).max(1);
        let ranges = (0..len).step_by(share).map(|start| start..len.min(start + share)).collect();
        let parts = budget.map(ranges, |range| self.parents_of(range, budget))?;
        (self.children, self.degrees) = Default::default();
        self.offers.sort_unstable_by_key(|offer| offer.0);
        let mut offers = &self.offers[..];
        let mut decided = Vec::new();
        let mut next = Vec::new();
        let mut ply = 0;
        while !decided.is_empty() || !offers.is_empty() {
            ply = if decided.is_empty() { offers[0].0 } else { ply + 1 };
            if decided.len() < SHARED_POSITIONS {
                budget.spend(self.spread(&decided, &parts, share, &mut next))?;
            } else {
                let found = budget.map(decided.chunks(SHARED_POSITIONS / 2).collect(), |run| {
                    let mut found = Vec::new();
                    budget.spend(self.spread(run, &parts, share, &mut found)).map(|()| found)
                })?;
                next.extend(found.iter().flatten());
            }
            let due = offers.split_off(..offers.partition_point(|offer| offer.0 <= ply)).unwrap_or_default();
            next.extend(due.iter().map(|offer| offer.1).filter(|&offer| self.offer(offer)));
            for position in &next {
                let outcome = if position.mark() { WIN } else { LOSE };
                let value = if goal == Goal::Plies { Goal::with_plies(outcome, ply) } else { outcome };
                store.set(self.ids[position.number()], value);
            }
            std::mem::swap(&mut decided, &mut next);
            next.clear();
        }
        let drawn = self.ids.iter().zip(&self.hopes).filter(|(_, hopes)| hopes.load(Relaxed) > 0);
        drawn.for_each(|(&id, _)| store.set(id, DRAW));
        Ok(())
    }
}
