//! A box of positions that no kernel takes, as one array in which a position's place is a sum of offsets.
//!
//! The box is walked against the run of play, so that most moves lead to solved positions. A position with others is
//! put aside until they are solved, and then expanded again: no move is stored. Time: linear in the moves.

use super::goal::{Counts, Goal, mex};
use super::store::Slab;
use crate::error::{ErrorKind, Result};
use crate::interval::Interval;
use crate::limits::Budget;
use crate::machine::Machine;
use crate::shape::Declined;

/// What a position's byte says of it. From `SOLVED` up, the byte holds its outcome too.
const UNSEEN: u8 = 0;
const WAITING: u8 = 1;
const SOLVED: u8 = 2;

/// One word of a position.
struct Axis {
    low: i64,
    len: usize,
    stride: usize,
}

pub struct Dense {
    /// The last is for the player to move.
    axes: Vec<Axis>,
    states: Slab<u8>,
    /// Empty if the goal is the outcome.
    values: Slab<i64>,
    pub counts: Counts,
}

#[inline(always)]
fn place(axes: &[Axis], position: &[i64]) -> Option<usize> {
    let (mut place, mut is_inside) = (0usize, true);
    for (axis, word) in axes.iter().zip(position) {
        let steps = word.wrapping_sub(axis.low) as usize;
        (place, is_inside) = (place.wrapping_add(steps.wrapping_mul(axis.stride)), is_inside & (steps < axis.len));
    }
    is_inside.then_some(place)
}

/// The value of a solved position.
#[inline(always)]
fn read(states: &[u8], values: &[i64], place: usize) -> i64 {
    values.get(place).copied().unwrap_or(i64::from(states[place]) - i64::from(SOLVED) - 1)
}

/// Steps to the next position of `wanted`, and returns whether there is one.
#[inline(always)]
fn step(position: &mut [i64], wanted: &[Interval], descending: bool) -> bool {
    for (word, range) in position.iter_mut().zip(wanted).rev() {
        let (first, last) = if descending { (range.high, range.low) } else { (range.low, range.high) };
        if *word != last as i64 {
            *word += if descending { -1 } else { 1 };
            return true;
        }
        *word = first as i64;
    }
    false
}

struct Walk<'w> {
    goal: Goal,
    axes: &'w [Axis],
    states: &'w mut [u8],
    values: &'w mut [i64],
    machine: &'w mut Machine,
    /// The places of the positions that are to be solved first, the most urgent last.
    waiting: Vec<usize>,
    unsolved: Vec<usize>,
    offers: Vec<i64>,
    seen: Vec<bool>,
    steps: u64,
}

impl Walk<'_> {
    /// Solves a position if it can. If not, `unsolved` has the positions that it needs.
    #[inline(always)]
    fn attempt(&mut self, position: &[i64], own: usize) -> Result<()> {
        let goal = self.goal;
        self.unsolved.clear();
        self.offers.clear();
        self.steps += 8;
        let value = if let Some(end) = self.machine.expand(position)? {
            if goal == Goal::Score { goal.offer(end.value, true, 0)? } else { goal.ended(end.value) }
        } else {
            let mut best = i64::MIN;
            for successor in self.machine.successors() {
                let Some(child) = place(self.axes, successor.words) else {
                    return Err(Declined::from("a move leaves the box").into());
                };
                self.steps += 1;
                if self.states[child] < SOLVED {
                    self.unsolved.push(child);
                    continue;
                }
                let offer = goal.offer(read(self.states, self.values, child), successor.again, successor.gain)?;
                best = best.max(offer);
                if goal == Goal::Grundy {
                    self.offers.push(offer);
                } else if goal == Goal::Outcome && best > 0 {
                    self.unsolved.clear();
                    break;
                }
            }
            if !self.unsolved.is_empty() {
                self.states[own] = WAITING;
                return Ok(());
            }
            if goal == Goal::Grundy { mex(self.offers.iter().copied(), &mut self.seen) } else { best }
        };
        self.states[own] = SOLVED + (goal.outcome(value) + 1) as u8;
        self.values.get_mut(own).into_iter().for_each(|slot| *slot = value);
        Ok(())
    }

    /// Solves `own`, whose attempt has just failed, and all that it needs.
    fn descend(&mut self, own: usize, budget: &Budget) -> Result<()> {
        let (mut position, mut claim) = (Vec::new(), budget.claim());
        self.waiting.push(own);
        loop {
            if self.unsolved.iter().any(|&child| self.states[child] != UNSEEN) {
                return Err(Declined::from("play can go round in a cycle").into());
            }
            self.waiting.append(&mut self.unsolved);
            if self.waiting.len() > 1 << 12 {
                claim.set(8 * self.waiting.capacity())?;
            }
            while self.waiting.pop_if(|&mut top| self.states[top] >= SOLVED).is_some() {}
            let Some(&top) = self.waiting.last() else { return Ok(()) };
            position.clear();
            position.extend(self.axes.iter().map(|axis| axis.low + (top / axis.stride % axis.len) as i64));
            self.attempt(&position, top)?;
            self.account(budget)?;
        }
    }

    #[inline(always)]
    fn account(&mut self, budget: &Budget) -> Result<()> {
        if self.steps < 1 << 14 { Ok(()) } else { budget.spend(std::mem::take(&mut self.steps)) }
    }

    /// Whether moves mostly lead to later places, by a sample along the diagonal of `wanted`.
    fn play_ascends(&mut self, wanted: &[Interval]) -> Result<bool> {
        let mut balance = 0;
        for sample in 1..16 {
            let along = |range: &Interval| (range.low + (range.high - range.low) * sample / 16) as i64;
            let position: Vec<i64> = wanted.iter().map(along).chain([0]).collect();
            if self.machine.exists(&position)? && self.machine.expand(&position)?.is_none() {
                let order = |successor: crate::machine::Successor| {
                    successor.words[..wanted.len()].cmp(&position[..wanted.len()])
                };
                balance += self.machine.successors().map(|successor| order(successor) as i64).sum::<i64>();
            }
        }
        Ok(balance > 0)
    }

    fn run(&mut self, wanted: &[Interval], budget: &Budget) -> Result<Counts> {
        let (descending, mut counts) = (self.play_ascends(wanted)?, Counts::default());
        let first = |range: &Interval| (if descending { range.high } else { range.low }) as i64;
        let mut position: Vec<i64> = wanted.iter().map(first).chain([0]).collect();
        for visited in 1u64.. {
            let own = place(self.axes, &position).ok_or_else(|| Declined::from("the box lacks a position"))?;
            if self.machine.exists(&position)? {
                if self.states[own] < SOLVED {
                    self.attempt(&position, own)?;
                }
                if self.states[own] < SOLVED {
                    self.descend(own, budget)?;
                }
                counts.tally(i64::from(self.states[own] - SOLVED) - 1);
            }
            self.steps += 1;
            self.account(budget)?;
            if visited % 4096 == 0 {
                budget.count_positions(4096);
            }
            if !step(&mut position[..wanted.len()], wanted, descending) {
                break;
            }
        }
        Ok(counts)
    }
}

impl Dense {
    /// Solves `wanted`, with the first player to move, for a game without splits whose play stays within `ranges`.
    pub fn solve(
        machine: &mut Machine,
        ranges: &[Interval],
        wanted: &[Interval],
        goal: Goal,
        budget: &Budget,
    ) -> Result<Self> {
        let turns = Interval::new(0, i64::from(!machine.instance.rules.impartial));
        let (mut axes, mut len) = (Vec::new(), 1usize);
        for range in ranges.iter().chain([&turns]).rev() {
            let own = usize::try_from(range.len()).ok().filter(|_| range.within(Interval::WORD));
            let grown =
                own.and_then(|own| own.checked_mul(len)).ok_or_else(|| Declined::from("the box is too large"))?;
            axes.insert(0, Axis { low: range.low as i64, len: grown / len, stride: len });
            len = grown;
        }
        let mut states = Slab::zeroed(len, budget)?;
        let mut values = Slab::zeroed(if goal == Goal::Outcome { 0 } else { len }, budget)?;
        let (waiting, unsolved, offers, seen) = Default::default();
        let (states_now, values_now) = (&mut states[..], &mut values[..]);
        let mut walk = Walk {
            goal,
            axes: &axes,
            states: states_now,
            values: values_now,
            machine,
            waiting,
            unsolved,
            offers,
            seen,
            steps: 0,
        };
        // Search may never get to an error, and says more about one.
        let counts = walk.run(wanted, budget).map_err(|error| match error.kind() {
            ErrorKind::Rules => Declined::from("the rules stop with an error").into(),
            _ => error,
        })?;
        Ok(Self { axes, states, values, counts })
    }

    #[inline]
    pub fn value(&self, position: &[i64]) -> Option<i64> {
        let place = place(&self.axes, position).filter(|&place| self.states[place] >= SOLVED)?;
        Some(read(&self.states, &self.values, place))
    }
}
