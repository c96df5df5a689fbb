//! Solves a whole box of positions at once, block by block, where the moves are shifts and rays
//! (see [`crate::shape::grid`]). Blocks of one level do not depend on each other, so threads share them; and a block
//! that no later one reads is dropped unless it was asked for.

mod bits;
mod edges;
mod fixpoint;
mod lanes;
mod masks;
mod planes;
mod row;

use super::goal::{Counts, Goal};
use crate::error::{Cause, Error, Result};
use crate::interval::Interval;
use crate::limits::{Budget, Claim};
use crate::rules::Rules;
use crate::shape::bounds::Region;
use crate::shape::grid::Grid;
use crate::shape::{Declined, Model};
use edges::{Plan, Reader};
use lanes::{Best, Seen, Tally};
use masks::Mask;
use planes::{EXISTS, LOST, NOT_WON, PLANES, plane};

/// The value of a lane that is no position.
const ABSENT: i64 = i64::MIN;

/// The values of a block, for each player to move in turn.
pub enum Values {
    Planes(Vec<u64>),
    Numbers(Vec<i64>),
}

impl Values {
    #[inline(always)]
    fn planes(&self) -> &[u64] {
        if let Values::Planes(planes) = self { planes } else { &[] }
    }

    #[inline(always)]
    fn numbers(&self) -> &[i64] {
        if let Values::Numbers(numbers) = self { numbers } else { &[] }
    }
}

/// Counts the lanes of `wanted`, with the first player to move.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
fn count(values: &Values, wanted: &Mask, lanes: usize, goal: Goal) -> Counts {
    let (mut counts, words) = (Counts::default(), lanes.div_ceil(64));
    match (values, wanted) {
        (_, Mask::Empty) => {}
        (Values::Planes(planes), _) => {
            let mut totals = [0; PLANES];
            for (index, total) in totals.iter_mut().enumerate() {
                let own = plane(planes, index, words).iter();
                *total = match wanted.bits() {
                    None => own.map(|word| u64::from(word.count_ones())).sum(),
                    Some(wanted) => own.zip(wanted).map(|(word, wanted)| u64::from((word & wanted).count_ones())).sum(),
                };
            }
            counts = Counts {
                win: totals[EXISTS] - totals[NOT_WON],
                lose: totals[LOST],
                draw: totals[NOT_WON] - totals[LOST],
            };
        }
        (Values::Numbers(numbers), Mask::Full) if goal != Goal::Grundy => {
            for &value in &numbers[..lanes] {
                counts += Counts {
                    win: (value > 0).into(),
                    lose: (value < 0 && value != ABSENT).into(),
                    draw: (value == 0).into(),
                };
            }
        }
        (Values::Numbers(numbers), _) => (0..lanes)
            .filter(|&lane| numbers[lane] != ABSENT && wanted.has(lane))
            .for_each(|lane| counts.tally(goal.outcome(numbers[lane]))),
    }
    counts
}

/// `R` is what the kernel keeps for each ray.
pub struct Block<R> {
    values: Values,
    rays: Vec<R>,
}

/// A block that a move leads to. That it is there is what shows the order to be right.
#[inline(always)]
fn solved<R>(blocks: &[Option<Box<Block<R>>>], index: usize) -> Result<&Block<R>> {
    blocks[index].as_deref().ok_or_else(|| Declined::from("the moves do not follow the order of the sweep").into())
}

/// A box that is ready to be solved.
pub struct Sweep<'a> {
    rules: &'a Rules,
    model: &'a Model,
    grid: Grid,
    wanted: Vec<Interval>,
    goal: Goal,
}

/// A solved box.
pub struct Swept {
    grid: Grid,
    /// The positions whose values are right.
    valid: Vec<Interval>,
    blocks: Vec<Option<Values>>,
    pub counts: Counts,
    pub method: &'static str,
    _claim: Claim,
}

impl Swept {
    pub fn is_cyclic(&self) -> bool {
        self.grid.order.is_none()
    }

    #[inline]
    pub fn value(&self, position: &[i64]) -> Option<i64> {
        self.valid.iter().zip(position).all(|(range, &value)| range.contains(value)).then_some(())?;
        let ((block, lane), turn) = (self.grid.locate(position)?, position[position.len() - 1] as usize);
        match self.blocks[block].as_ref()? {
            Values::Numbers(numbers) => {
                Some(numbers[turn * (numbers.len() >> (self.grid.turns() - 1)) + lane]).filter(|&value| value != ABSENT)
            }
            Values::Planes(planes) => {
                let words = (planes.len() >> (self.grid.turns() - 1)) / PLANES;
                let bit =
                    |index: usize| (planes[(turn * PLANES + index) * words + lane / 64] >> (lane % 64) & 1) as i64;
                (bit(EXISTS) == 1).then(|| 1 - bit(NOT_WON) - bit(LOST))
            }
        }
    }
}

impl<'a> Sweep<'a> {
    pub fn new(rules: &'a Rules, model: &'a Model, wanted: &[Interval], goal: Goal) -> Result<Self, Declined> {
        let grid = Grid::new(model, wanted, if goal == Goal::Outcome { 4096 } else { 128 }, true)?;
        if grid.order.is_none() && matches!(goal, Goal::Grundy | Goal::Score) {
            return Err("the moves show no order without cycles".into());
        }
        if goal == Goal::Score {
            let region = Region::new(&grid.model.state, &grid.ranges);
            let endings = grid.model.steps.iter().flat_map(|step| [step.endings.value, step.endings.stuck_value]);
            let largest = |term| {
                let choices = grid
                    .arrows
                    .iter()
                    .flat_map(|arrow| &arrow.choices)
                    .filter(|choice| grid.model.terms.mentions(term, &[choice.0]));
                let (variables, ranges): (Vec<_>, Vec<_>) = choices.copied().unzip();
                Region::new(&[&region.variables[..], &variables].concat(), &[&region.ranges[..], &ranges].concat())
                    .range(&grid.model.terms, term)
                    .abs()
                    .high
            };
            let most = endings.chain(grid.arrows.iter().map(|arrow| arrow.gain)).map(largest).max().unwrap_or(0);
            if most.saturating_mul(2 * (grid.blocks() * grid.lanes()) as i128 + 1) >= 1 << 62 {
                return Err("a score might overflow".into());
            }
        }
        Ok(Self { rules, model, grid, wanted: wanted.to_vec(), goal })
    }

    /// About how many steps of work it takes.
    pub fn cost(&self) -> f64 {
        let in_bits = self.goal == Goal::Outcome || self.grid.order.is_none();
        let row = self.grid.lanes() as f64 / if in_bits { 200.0 } else { 3.0 };
        let rounds = if self.grid.order.is_none() { 10.0 } else { 1.0 };
        self.grid.blocks() as f64 * (self.grid.shifts() + 8.0) * (10.0 + row * rounds)
    }

    /// With `counting`, no values are kept.
    pub fn run(self, counting: bool, budget: &Budget) -> Result<Swept> {
        let Self { rules, model, mut grid, wanted, goal } = self;
        let declined = |swept: &Result<Solved>| swept.as_ref().is_err_and(|error| error.cause() == Cause::Declined);
        let (mut solved, mut claim) =
            (Err(Declined::from("the moves show no order without cycles").into()), budget.claim());
        if grid.order.is_some() && goal == Goal::Outcome {
            let plan = Plan::new(grid, &wanted, true);
            let size = 8 * PLANES * plan.words;
            let run = Run { plan: &plan, wanted: &wanted, goal, counting, budget, sizes: [size, size] };
            solved = run.check_memory().and_then(|()| {
                let kernel = bits::Kernel::new(rules, plan.words);
                run.sweep(&mut claim, "a bit-parallel sweep", |reader, index, blocks| {
                    kernel.solve(reader, index, blocks)
                })
            });
            grid = plan.grid;
        }
        if grid.order.is_some() && declined(&solved) {
            let plan = Plan::new(grid, &wanted, false);
            let run = Run { plan: &plan, wanted: &wanted, goal, counting, budget, sizes: [8 * plan.lanes; 2] };
            solved = match goal {
                Goal::Outcome => run.in_lanes::<Best<0>>(&mut claim),
                Goal::Plies => run.in_lanes::<Best<1>>(&mut claim),
                Goal::Score => run.in_lanes::<Best<3>>(&mut claim),
                Goal::Grundy => run.grundy_values(&mut claim),
            };
            grid = plan.grid;
        }
        if declined(&solved) && matches!(goal, Goal::Outcome | Goal::Plies) {
            let plan = Plan::new(
                if grid.order.is_some() { Grid::new(model, &wanted, 256, false)? } else { grid },
                &wanted,
                true,
            );
            claim.set(
                (plan.edge_bytes() as usize + 64 * plan.words + masks::CACHE.min(plan.words << 10))
                    .saturating_mul(budget.threads()),
            )?;
            let (blocks, mut reader, mut counts) =
                (fixpoint::solve(&plan, goal, budget, &mut claim)?, Reader::new(&plan, budget), Counts::default());
            for (index, values) in blocks.iter().enumerate().filter(|_| counting) {
                reader.go_to(index);
                counts += count(values, &reader.wanted(), plan.lanes, goal);
            }
            solved = Ok((blocks.into_iter().map(Some).collect(), counts, "bit-parallel retrograde analysis"));
            grid = plan.grid;
        }
        let (blocks, counts, method) = solved?;
        Ok(Swept {
            valid: if grid.closed { grid.ranges.clone() } else { wanted },
            grid,
            blocks,
            counts,
            method,
            _claim: claim,
        })
    }
}

type Solved = (Vec<Option<Values>>, Counts, &'static str);

#[derive(Clone, Copy)]
struct Run<'a> {
    plan: &'a Plan,
    wanted: &'a [Interval],
    goal: Goal,
    counting: bool,
    budget: &'a Budget,
    /// The bytes of one player's values in a block, and of one ray.
    sizes: [usize; 2],
}

impl Run<'_> {
    /// The memory that each thread needs to work on a block.
    fn scratch(&self) -> usize {
        let cache = masks::CACHE.min(self.plan.grid.blocks().saturating_mul(self.sizes[0] + 256));
        (self.plan.edge_bytes() as usize).saturating_add(cache + (2 + self.plan.grid.turns()) * self.sizes[1])
    }

    fn check_memory(&self) -> Result<()> {
        self.budget.claim().set(self.scratch())
    }

    fn in_lanes<T: Tally>(&self, claim: &mut Claim) -> Result<Solved> {
        Run { sizes: [self.sizes[0], size_of::<T>() * self.plan.lanes], ..*self }.sweep(
            claim,
            "a sweep in lanes",
            lanes::solve::<T>,
        )
    }

    /// Tries ever wider lanes.
    fn grundy_values(&self, claim: &mut Claim) -> Result<Solved> {
        let is_narrow = |error: &Error| error.cause() == Cause::NarrowLanes;
        self.in_lanes::<Seen<1>>(claim)
            .or_else(|error| if is_narrow(&error) { self.in_lanes::<Seen<8>>(claim) } else { Err(error) })
            .or_else(|error| if is_narrow(&error) { self.in_lanes::<Seen<64>>(claim) } else { Err(error) })
            .map_err(|error| if is_narrow(&error) { error.caused_by(Cause::Declined) } else { error })
    }

    fn sweep<R: Send + Sync>(
        &self,
        claim: &mut Claim,
        method: &'static str,
        solve: impl Fn(&mut Reader, usize, &[Option<Box<Block<R>>>]) -> Result<Block<R>> + Sync,
    ) -> Result<Solved> {
        let (plan, grid, budget) = (self.plan, &self.plan.grid, self.budget);
        let order = grid.order.as_ref().ok_or_else(|| Declined::from("the moves show no order without cycles"))?;
        let (values_size, rays_size) = (grid.turns() * self.sizes[0] + 96, plan.rays.len() * self.sizes[1]);
        let threads = budget.threads().min(grid.blocks()).min(1 + budget.memory_left() / 4 / self.scratch());
        claim.set((grid.blocks() * 64).saturating_add(self.scratch().saturating_mul(threads)))?;
        let level_of = |block: usize| {
            grid.outer
                .iter()
                .zip(&order.weights)
                .map(|(axis, weight)| weight * (axis.value(block) - axis.origin))
                .sum::<i64>()
        };
        let mut sequence: Vec<(i64, usize)> = (0..grid.blocks()).map(|block| (level_of(block), block)).collect();
        sequence.sort_unstable();
        let is_wanted = |entry: &&(i64, usize)| {
            grid.outer.iter().all(|axis| self.wanted[axis.variable].contains(axis.value(entry.1)))
        };
        let [lowest, highest] = [sequence.iter().find(is_wanted), sequence.iter().rfind(is_wanted)]
            .map(|entry| entry.map_or(0, |entry| entry.0));
        // What was asked for and one move more is kept; and all the rest too where there is room.
        let kept_from = match grid.blocks().saturating_mul(values_size) < budget.memory_left() / 2 {
            _ if self.counting => i64::MAX,
            true => i64::MIN,
            false => lowest - order.window,
        };
        let mut blocks: Vec<Option<Box<Block<R>>>> = (0..grid.blocks()).map(|_| None).collect();
        let (mut kept, mut counts) = ((0..grid.blocks()).map(|_| None).collect::<Vec<_>>(), Counts::default());
        let (mut readers, mut retired) =
            ((0..threads).map(|_| Reader::new(plan, budget)).collect::<Vec<_>>(), sequence.iter().peekable());
        let (mut live, mut live_claim) = (0, budget.claim());
        for level in sequence.chunk_by(|a, b| a.0 == b.0).take_while(|level| level[0].0 <= highest) {
            while let Some(&(own, block)) = retired.next_if(|entry| entry.0 < level[0].0 - order.window) {
                kept[block] = blocks[block].take().filter(|_| own >= kept_from).map(|block| block.values);
                claim.add(if own >= kept_from { values_size } else { 0 })?;
                live -= 1;
            }
            live += level.len();
            live_claim.set(live.saturating_mul(values_size + rays_size))?;
            let is_worth_sharing = level.len() * (self.sizes[0] + 512) > 1 << 16;
            let share = if is_worth_sharing { level.len().div_ceil(threads) } else { level.len() };
            let done = budget.map(level.chunks(share).zip(&mut readers).collect(), |(share, reader)| {
                let (mut done, mut counts) = (Vec::with_capacity(share.len()), Counts::default());
                for &(_, index) in share {
                    reader.go_to(index);
                    let block = solve(reader, index, &blocks)?;
                    if self.counting {
                        counts += count(&block.values, &reader.wanted(), plan.lanes, self.goal);
                    }
                    budget.spend((1 + reader.edges.len() as u64) * (8 + self.sizes[1] as u64 / 64))?;
                    done.push((index, Box::new(block)));
                }
                Ok((done, counts))
            })?;
            for (done, more) in done {
                done.into_iter().for_each(|(index, block)| blocks[index] = Some(block));
                counts += more;
            }
            budget.count_positions((level.len() * plan.lanes * grid.turns()) as u64);
        }
        drop(live_claim);
        claim.add(live * values_size)?;
        kept.iter_mut().zip(blocks).for_each(|(kept, block)| *kept = kept.take().or(block.map(|block| block.values)));
        Ok((kept, counts, method))
    }
}
