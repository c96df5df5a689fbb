//! Breadth-first exploration. Threads list the moves of a run of positions and look them up, without changing the
//! table; the caller then adds what is new in order, so positions get the same numbers with any number of threads.

use super::graph::Graph;
use crate::error::Result;
use crate::limits::{Budget, Claim};
use crate::solve::store::{Id, Lookups, Store, UNSOLVED};
use crate::solve::value::Goal;
use std::ops::Range;

/// The words of lookups that a thread aims to list at a time.
const RUN_SIZE: usize = 1 << 15;
/// Fewer positions than this are not worth waking threads for.
const LEAST_SHARE: usize = 8;

pub enum Opened {
    Valued(i64),
    /// Places in the listing's lookups.
    Moves(Range<usize>),
}

/// What one thread has found of a run of positions.
pub struct Listing {
    pub positions: Vec<Opened>,
    /// Where the moves lead; a split has a lookup for each part.
    pub lookups: Lookups,
    pub again: Vec<bool>,
    words: Vec<i64>,
    claim: Claim,
}

impl Listing {
    /// Stops early if the moves are far more than was aimed at.
    fn fill(&mut self, graph: &mut impl Graph, store: &Store, ids: &[Id], goal: Goal) -> Result<()> {
        self.positions.clear();
        self.again.clear();
        self.lookups.restart(store);
        for &id in ids {
            store.position(id, &mut self.words);
            let value = graph.open(&self.words, goal)?;
            let start = self.again.len();
            for successor in graph.successors().take_while(|_| value.is_none()) {
                let mut push = |position: &[i64]| {
                    self.lookups.push(position);
                    self.again.push(successor.again);
                };
                if successor.split { successor.parts().for_each(push) } else { push(successor.words) }
            }
            self.positions.push(value.map_or(Opened::Moves(start..self.again.len()), Opened::Valued));
            if self.lookups.size() > 8 * RUN_SIZE {
                break;
            }
        }
        self.claim.set(16 * self.lookups.size() + 32 * self.positions.len())?;
        self.lookups.look_up(store);
        Ok(())
    }
}

pub struct Frontier<'g, G: Graph> {
    graph: &'g mut G,
    goal: Goal,
    /// One for each thread, once there is enough to share and if the graph allows it.
    helpers: Option<Vec<G::Helper>>,
    listings: Vec<Listing>,
    /// The positions that one thread takes.
    share: usize,
    budget: Budget,
}

impl<'g, G: Graph> Frontier<'g, G> {
    pub fn new(graph: &'g mut G, goal: Goal, budget: &Budget) -> Self {
        Self { graph, goal, helpers: None, listings: Vec::new(), share: LEAST_SHARE, budget: budget.clone() }
    }

    /// The listings of some of the first positions in `waiting`, in order.
    pub fn open(&mut self, store: &Store, waiting: &[Id]) -> Result<&mut [Listing]> {
        let size = self.listings.first().map_or(0, |last| last.lookups.size());
        let threads = if self.budget.is_bounded() { 1 } else { self.budget.threads() };
        let goal = self.goal;
        let is_shared = threads > 1 && size > RUN_SIZE / 4 && waiting.len() >= self.share;
        if is_shared && self.helpers.is_none() {
            self.helpers = Some((0..threads).map_while(|_| self.graph.helper(goal)).collect::<Result<_>>()?);
        }
        let helpers = self.helpers.as_mut().filter(|helpers| is_shared && !helpers.is_empty());
        let count = helpers.as_ref().map_or(1, |helpers| helpers.len());
        self.listings.resize_with(self.listings.len().max(count), || {
            let (positions, lookups, again, words) = Default::default();
            Listing { positions, lookups, again, words, claim: self.budget.claim() }
        });
        let runs = waiting.chunks(self.share.min(waiting.len().div_ceil(count)));
        let mut kept = 0;
        if let Some(helpers) = helpers {
            let jobs = runs.zip(&mut self.listings).zip(helpers).collect();
            let filled = self.budget.map(jobs, |((ids, listing), helper)| {
                Result::<_>::Ok(listing.fill(helper, store, ids, goal).map(|()| listing.positions.len() == ids.len()))
            })?;
            // What follows a listing that stopped early is out of order, and so is its error.
            for is_whole in filled {
                kept += 1;
                if !is_whole? {
                    break;
                }
            }
        } else {
            kept = 1;
            self.listings[0].fill(self.graph, store, &waiting[..self.share.min(waiting.len())], goal)?;
        }
        let first = &self.listings[0];
        let fitting = first.positions.len() * RUN_SIZE / (first.lookups.size() + first.positions.len());
        self.share = fitting.clamp(1, 2 * self.share);
        Ok(&mut self.listings[..kept])
    }
}

/// Adds to `store` all that `root` reaches in `graph`, in the order found.
pub fn explore(graph: &mut impl Graph, root: &[i64], store: &mut Store, budget: &Budget) -> Result<()> {
    let mut frontier = Frontier::new(graph, Goal::Outcome, budget);
    let mut waiting = Vec::new();
    let mut done = 0;
    let root = store.intern(root)?;
    store.set(root, 0);
    while done < store.len() {
        waiting.clear();
        waiting.extend((done as Id..store.len() as Id).take(frontier.share * budget.threads()));
        for Listing { positions, lookups, .. } in frontier.open(store, &waiting)? {
            for at in 0..lookups.values.len() {
                if lookups.values[at] == UNSOLVED {
                    let id = lookups.intern(at, store)?;
                    store.set(id, 0);
                }
            }
            done += positions.len();
            budget.count_positions(positions.len() as u64);
            budget.spend((positions.len() + lookups.values.len()) as u64)?;
        }
    }
    Ok(())
}
