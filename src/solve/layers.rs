//! Ply by ply, for games in which a position is always the same number of moves from the start, as when each move
//! adds a piece. No moves are stored: a forward pass finds each layer, and a backward pass lists the moves again and
//! looks them up in the layer below, in prefetched batches. Both run on all threads, shard by shard.
//! Memory: about 14 bytes a position.

use super::goal::{Counts, Goal, mex};
use super::store::{Packing, Slab, prefetch, scramble};
use crate::error::Result;
use crate::limits::Budget;
use crate::machine::{Instance, Machine};
use crate::shape::Declined;
use std::sync::{Arc, Mutex};

const SHARDS: usize = 256;
const MAX_LAYERS: usize = 2048;
/// Moves that are looked up together.
const BATCH: usize = 96;
/// Moves that are listed before their repeats are removed.
const ROUND: usize = 12 << 20;

/// A packed position plus one, so that 0 is an empty slot.
type Key = u64;

#[inline(always)]
fn shard_of(hash: u64) -> usize {
    (hash >> 56) as usize
}

#[inline(always)]
fn home(hash: u64, len: usize) -> usize {
    ((u128::from(hash << 8) * len as u128) >> 64) as usize
}

/// The slot that holds `key`, or the empty one where it belongs.
#[inline(always)]
fn seek(table: &[Key], key: Key, mut slot: usize) -> usize {
    while table[slot] != key && table[slot] != 0 {
        slot = if slot + 1 == table.len() { 0 } else { slot + 1 };
    }
    slot
}

/// Calls `fresh` for each key the first time that it is met.
fn deduplicate<'k>(lists: impl Iterator<Item = &'k [Key]> + Clone, table: &mut Vec<Key>, mut fresh: impl FnMut(Key)) {
    table.clear();
    table.resize(lists.clone().map(<[Key]>::len).sum::<usize>() * 3 / 2 + 1, 0);
    for &key in lists.flatten().filter(|&&key| key != 0) {
        let slot = seek(table, key, home(scramble(key), table.len()));
        if std::mem::replace(&mut table[slot], key) == 0 {
            fresh(key);
        }
    }
}

/// A hash table for each shard, side by side.
struct Layer {
    keys: Slab<Key>,
    starts: Vec<usize>,
    count: usize,
    /// By slot: a byte for an outcome, else eight.
    values: Slab<u8>,
}

/// `items` cut at `starts`, each times `width`.
fn cut<'s, T>(mut items: &'s mut [T], starts: &[usize], width: usize) -> Vec<&'s mut [T]> {
    starts.windows(2).map(|pair| items.split_off_mut(..(pair[1] - pair[0]) * width).unwrap_or_default()).collect()
}

impl Layer {
    fn new(shards: &[Vec<Key>], budget: &Budget) -> Result<Self> {
        let mut starts = vec![0];
        shards.iter().for_each(|keys| starts.push(starts[starts.len() - 1] + keys.len() * 13 / 8 + 1));
        let mut keys = Slab::zeroed(starts[SHARDS], budget)?;
        budget.map(cut(&mut keys, &starts, 1).into_iter().zip(shards).collect(), |(table, keys)| {
            keys.iter().for_each(|&key| table[seek(table, key, home(scramble(key), table.len()))] = key);
            Ok(())
        })?;
        Ok(Self { keys, starts, count: shards.iter().map(Vec::len).sum(), values: Slab::zeroed(0, budget)? })
    }

    #[inline(always)]
    fn shard(&self, shard: usize) -> &[Key] {
        &self.keys[self.starts[shard]..self.starts[shard + 1]]
    }

    fn find(&self, key: Key) -> Option<usize> {
        let (shard, table) = (shard_of(scramble(key)), self.shard(shard_of(scramble(key))));
        Some(seek(table, key, home(scramble(key), table.len()))).filter(|&slot| table[slot] == key).map(|slot| self.starts[shard] + slot)
    }
}

#[inline(always)]
fn read(values: &[u8], slot: usize, goal: Goal) -> i64 {
    if goal == Goal::Outcome { (values[slot] as i8).into() } else { i64::from_ne_bytes(values.as_chunks().0[slot]) }
}

pub struct Layers {
    goal: Goal,
    packing: Packing,
    /// The first layers; the others may have been dropped to save memory.
    layers: Vec<Layer>,
    pub counts: Counts,
}

/// What one thread keeps from shard to shard.
struct Worker {
    machine: Machine,
    /// By shard: the moves found.
    found: Vec<Vec<Key>>,
    table: Vec<Key>,
}

struct Run<'a> {
    budget: &'a Budget,
    packing: Packing,
    workers: Mutex<Vec<Worker>>,
    instance: &'a Arc<Instance>,
    /// A position that the packing cannot hold.
    misfit: Mutex<Option<Vec<i64>>>,
}

impl Run<'_> {
    fn with_worker<T>(&self, work: impl FnOnce(&mut Worker) -> Result<T>) -> Result<T> {
        let idle = self.workers.lock().ok().and_then(|mut workers| workers.pop());
        let fresh = || Ok::<_, crate::Error>(Worker { machine: Machine::new(self.instance, self.budget)?, found: vec![Vec::new(); SHARDS], table: Vec::new() });
        let mut worker = idle.map_or_else(fresh, Ok)?;
        worker.machine.expect_many();
        let result = work(&mut worker);
        if let Ok(mut workers) = self.workers.lock() {
            workers.push(worker);
        }
        result
    }

    #[inline(always)]
    fn key(&self, position: &[i64]) -> Result<Key> {
        self.packing.pack(position).map(|key| key + 1).ok_or_else(|| {
            self.misfit.lock().into_iter().for_each(|mut misfit| *misfit = Some(position.to_vec()));
            Declined::from("the positions do not fit in a word").into()
        })
    }

    fn expand_shard(&self, keys: &[Key], worker: &mut Worker) -> Result<usize> {
        let (mut position, mut moves) = (Vec::new(), 0);
        for &key in keys {
            self.packing.unpack(key - 1, &mut position);
            if worker.machine.expand(&position)?.is_none() {
                for successor in worker.machine.successors() {
                    let key = self.key(successor.words)?;
                    worker.found[shard_of(scramble(key))].push(key);
                    moves += 1;
                }
            }
        }
        self.budget.spend(4 * (keys.len() + moves) as u64).map(|()| moves)
    }

    /// The distinct positions that one move leads to, by shard.
    fn next(&self, shards: &[Vec<Key>]) -> Result<Vec<Vec<Key>>> {
        let (mut next, mut claim, mut listed) = (vec![Vec::new(); SHARDS], self.budget.claim(), 0);
        let group = (4 * self.budget.threads()).max(16);
        for (at, group_of_shards) in shards.chunks(group).enumerate() {
            let moves = self.budget.map(group_of_shards.iter().collect(), |keys| self.with_worker(|worker| self.expand_shard(keys, worker)))?;
            listed += moves.iter().sum::<usize>();
            let distinct: usize = next.iter().map(Vec::len).sum();
            claim.set(12 * (listed + distinct))?;
            if listed > ROUND.max(distinct) || (at + 1) * group >= SHARDS {
                let mut found: Vec<Vec<Vec<Key>>> = self.workers.lock().map_or(Vec::new(), |mut all| all.iter_mut().map(|w| std::mem::take(&mut w.found)).collect());
                next = self.budget.map(next.into_iter().enumerate().collect(), |(shard, old)| {
                    let (lists, mut distinct) = (found.iter().map(|found| &found[shard][..]).chain([&old[..]]), Vec::with_capacity(old.len()));
                    self.with_worker(|worker| Ok(deduplicate(lists, &mut worker.table, |key| distinct.push(key)))).map(|()| distinct)
                })?;
                found.iter_mut().flatten().for_each(Vec::clear);
                for worker in self.workers.lock().iter_mut().flat_map(|workers| workers.iter_mut()).filter(|worker| worker.found.is_empty()) {
                    worker.found = found.pop().unwrap_or_else(|| vec![Vec::new(); SHARDS]);
                }
                listed = 0;
            }
        }
        Ok(next)
    }

    fn require_distinct(&self, layers: &[Layer]) -> Result<()> {
        let distinct = self.budget.map((0..SHARDS).collect(), |shard| {
            let mut count = 0;
            self.with_worker(|worker| Ok(deduplicate(layers.iter().map(|layer| layer.shard(shard)), &mut worker.table, |_| count += 1))).map(|()| count)
        })?;
        let is_graded = distinct.iter().sum::<usize>() == layers.iter().map(|layer| layer.count).sum::<usize>();
        if is_graded { Ok(()) } else { Err(Declined::from("a position comes at more than one depth").into()) }
    }

    fn forward(&self, root: &[i64], counting: bool) -> Result<Vec<Layer>> {
        let (mut shards, mut layers, key) = (vec![Vec::new(); SHARDS], Vec::<Layer>::new(), self.key(root)?);
        shards[shard_of(scramble(key))].push(key);
        let (mut total, mut checked) = (0, 0);
        while shards.iter().any(|shard| !shard.is_empty()) {
            layers.push(Layer::new(&shards, self.budget)?);
            total += layers[layers.len() - 1].count;
            self.budget.count_positions(layers[layers.len() - 1].count as u64);
            if layers.len() > MAX_LAYERS {
                return Err(Declined::from("the game is too long").into());
            } else if total > 16 * checked && total < 1 << 22 || layers.len() % 64 == 0 {
                checked = total;
                self.require_distinct(&layers)?;
            }
            shards = self.next(&shards)?;
        }
        // A position at two depths gets the right value at both, but would be counted twice.
        if counting {
            self.require_distinct(&layers)?;
        }
        Ok(layers)
    }

    fn solve_shard(&self, keys: &[Key], values: &mut [u8], below: Option<&Layer>, goal: Goal, machine: &mut Machine) -> Result<Counts> {
        let (table, known, starts) = below.map_or((&[][..], &[][..], &[][..]), |below| (&below.keys[..], &below.values[..], &below.starts[..]));
        let (mut counts, mut position, mut seen, mut offers) = (Counts::default(), Vec::new(), Vec::new(), Vec::new());
        let mut write = |slot: usize, value: i64| {
            counts.tally(goal.outcome(value));
            if goal == Goal::Outcome { values[slot] = value as u8 } else { values.as_chunks_mut().0[slot] = value.to_ne_bytes() }
        };
        let (mut parents, mut moves) = (Vec::new(), Vec::new());
        for (slot, &key) in keys.iter().enumerate() {
            if key != 0 {
                self.packing.unpack(key - 1, &mut position);
                match machine.expand(&position)? {
                    Some(end) => write(slot, goal.ended(end.value)),
                    None => {
                        for successor in machine.successors() {
                            let key = self.key(successor.words)?;
                            let (hash, shard) = (scramble(key), shard_of(scramble(key)));
                            let home = home(hash, starts[shard + 1] - starts[shard]);
                            prefetch(table, starts[shard] + home);
                            prefetch(known, (starts[shard] + home) * if goal == Goal::Outcome { 1 } else { 8 });
                            moves.push((key, shard as u32, home as u32, successor.again, successor.gain));
                        }
                        parents.push((slot, moves.len()));
                    }
                }
            }
            if moves.len() >= BATCH || slot + 1 == keys.len() {
                let mut start = 0;
                for (slot, end) in parents.drain(..) {
                    let mut best = i64::MIN;
                    offers.clear();
                    for &(key, shard, home, again, gain) in &moves[std::mem::replace(&mut start, end)..end] {
                        let (first, last) = (starts[shard as usize], starts[shard as usize + 1]);
                        let offer = goal.offer(read(known, first + seek(&table[first..last], key, home as usize), goal), again, gain)?;
                        if goal == Goal::Grundy { offers.push(offer) } else { best = best.max(offer) }
                    }
                    write(slot, if goal == Goal::Grundy { mex(offers.iter().copied(), &mut seen) } else { best });
                }
                moves.clear();
            }
        }
        self.budget.spend(8 * keys.len() as u64).map(|()| counts)
    }

    fn backward(&self, mut layers: Vec<Layer>, goal: Goal, counting: bool) -> Result<Layers> {
        let (width, mut counts) = (if goal == Goal::Outcome { 1 } else { 8 }, Counts::default());
        let keep = !counting && layers.iter().map(|layer| layer.keys.len() * width).sum::<usize>() < self.budget.memory_left() / 2;
        for depth in (0..layers.len()).rev() {
            let (layer, below) = (&layers[depth], layers.get(depth + 1));
            let mut values = Slab::zeroed(layer.keys.len() * width, self.budget)?;
            let solved = self.budget.map(cut(&mut values, &layer.starts, width).into_iter().enumerate().collect(), |(shard, values)| {
                self.with_worker(|worker| self.solve_shard(layer.shard(shard), values, below, goal, &mut worker.machine))
            })?;
            solved.into_iter().for_each(|solved| counts += solved);
            layers[depth].values = values;
            layers.truncate(if keep { usize::MAX } else { (depth + 1).max(4) });
        }
        Ok(Layers { goal, packing: self.packing.clone(), layers, counts })
    }
}

impl Layers {
    /// Solves all that `root` reaches. `packing` is a first guess. Only with `counting` are the counts right.
    pub fn solve(instance: &Arc<Instance>, root: &[i64], goal: Goal, packing: &Packing, counting: bool, budget: &Budget) -> Result<Self> {
        let mut packing = packing.clone();
        loop {
            let run = Run { budget, packing: packing.roomy(), workers: Mutex::default(), instance, misfit: Mutex::default() };
            let layers = run.forward(root, counting);
            let misfit = run.misfit.lock().ok().and_then(|mut misfit| misfit.take());
            match misfit.and_then(|position| packing.widened(&position)) {
                Some(wider) if layers.is_err() => packing = wider,
                _ => {
                    run.workers.lock().into_iter().for_each(|mut workers| workers.clear());
                    return run.backward(layers?, goal, counting);
                }
            }
        }
    }

    pub fn value(&self, position: &[i64]) -> Option<i64> {
        let key = self.packing.pack(position)? + 1;
        self.layers.iter().find_map(|layer| layer.find(key).map(|slot| read(&layer.values, slot, self.goal)))
    }
}
