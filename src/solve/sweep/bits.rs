//! Outcomes of a block, 64 positions to a word.
//!
//! A move to another block is one shifted OR of a plane; a ray is the same on a running OR. Moves within the block
//! depend on one another, so the lanes are settled in order: each losing position pushes to the wins less than a word
//! ahead, and longer shifts are pulled in a stretch at a time. Time: O(moves × lanes / 64).

use super::edges::{Edge, Onward, Reader};
use super::masks::Mask;
use super::planes::{Constants, EXISTS, LOST, NOT_WON, PLANES, gather, plane, reversed, three_mut, window};
use super::{Block, Values, solved};
use crate::error::Result;
use crate::rules::{DRAW, LOSE, Rules};
use crate::shape::Declined;

/// The lengths, in words, of the stretches that shifts of at least as many words are pulled in.
const STRETCHES: [usize; 4] = [1, 8, 64, 512];

pub struct Kernel {
    /// Without draws, what is not won is lost.
    draws: bool,
    /// Whether being stuck differs from having only losing moves.
    stuck_matters: bool,
    constants: Constants,
}

/// Moves within a block that share a player and a guard.
#[derive(Default)]
struct Group {
    turn: usize,
    next_turn: usize,
    /// Bit `s` for each shift `s` below 64.
    near: u64,
    /// The other shifts, by stretch.
    far: [Vec<usize>; STRETCHES.len()],
    /// Each ray's first shift, its stride, and the residues that it has already filled.
    rays: Vec<(usize, usize, Vec<bool>)>,
    /// The lanes from which one of the moves leads to a loss, with a word to spare.
    hits: Vec<u64>,
}

impl Group {
    fn add(&mut self, edge: &Edge) {
        let shift = edge.shift.unsigned_abs();
        match (edge.onward, STRETCHES.iter().rposition(|words| shift >= 64 * words)) {
            (Onward::Stride(stride), _) => self.rays.push((
                shift,
                stride.unsigned_abs(),
                vec![false; stride.unsigned_abs().min(self.hits.len() * 64)],
            )),
            (_, Some(level)) => self.far[level].push(shift),
            (_, None) => self.near |= 1 << shift,
        }
    }

    /// The lanes of word `at`, at least those among `wanted`, that have one of these moves.
    fn movable(&self, exists: &[u64], at: usize, wanted: u64) -> u64 {
        let rays = self.rays.iter().flat_map(|&(first, stride, _)| (first..64 * at + 64).step_by(stride));
        let mut found = 0;
        for shift in
            (1..64).filter(|shift| self.near >> shift & 1 == 1).chain(self.far.iter().flatten().copied()).chain(rays)
        {
            found |= window(exists, (64 * at) as isize - shift as isize);
            if wanted & !found == 0 {
                break;
            }
        }
        found
    }

    #[inline(always)]
    fn pull(&mut self, lost: &[u64], at: usize) {
        for &shift in &self.far[0] {
            self.hits[at] |= window(lost, (64 * at) as isize - shift as isize);
        }
        for (shifts, words) in self.far.iter().zip(STRETCHES).skip(1).take_while(|stretch| at.is_multiple_of(stretch.1))
        {
            let stretch = &mut self.hits[at..(at + words).min(lost.len())];
            for &shift in shifts.iter().filter(|&&shift| shift < 64 * (at + words)) {
                gather(stretch, lost, (64 * at) as isize - shift as isize, None);
            }
        }
    }

    #[inline(always)]
    fn push(&mut self, at: usize, bit: u32) {
        self.hits[at] |= self.near << bit;
        self.hits[at + 1] |= self.near >> 1 >> (63 - bit);
        for (first, stride, filled) in &mut self.rays {
            let mut lane = 64 * at + bit as usize + *first;
            if lane >= 64 * self.hits.len() || std::mem::replace(&mut filled[lane % *stride], true) {
                continue;
            }
            let pattern = (0..64).step_by(*stride).fold(0u64, |pattern, bit| pattern | 1 << bit);
            while let Some(word) = self.hits.get_mut(lane / 64) {
                let added = pattern << (lane % 64);
                *word |= added;
                lane = lane / 64 * 64 + 63 - added.leading_zeros() as usize + *stride;
            }
        }
    }
}

impl Kernel {
    pub fn new(rules: &Rules, words: usize) -> Self {
        let any = |test: fn(Option<i64>) -> bool| rules.endings.iter().any(|ending| test(ending.outcome));
        Self {
            draws: any(|outcome| outcome == Some(DRAW)),
            stuck_matters: any(|outcome| outcome != Some(LOSE)),
            constants: Constants::new(words),
        }
    }

    pub fn solve(&self, reader: &mut Reader, index: usize, blocks: &[Option<Box<Block<u64>>>]) -> Result<Block<u64>> {
        solve(self, reader, index, blocks)
    }

    #[inline(always)]
    fn reads(&self, index: usize) -> bool {
        [true, self.draws, self.stuck_matters][index]
    }

    fn groups(&self, edges: &[Edge], index: usize, words: usize) -> Result<Vec<(Mask, Group)>> {
        let mut groups: Vec<(Mask, Group)> = Vec::new();
        for edge in edges.iter().filter(|edge| edge.block == index) {
            if edge.shift >= 0
                || edge.again
                || self.draws
                || matches!(edge.onward, Onward::Ray(_) | Onward::Stride(0..))
            {
                return Err(Declined::from("the moves within a row are not plain shifts towards its start").into());
            }
            if !groups.last().is_some_and(|(mask, group)| {
                (group.turn, group.next_turn) == (edge.turn, edge.next_turn) && mask.is_same(&edge.mask)
            }) {
                groups.push((
                    edge.mask.clone(),
                    Group { turn: edge.turn, next_turn: edge.next_turn, hits: vec![0; words + 1], ..Group::default() },
                ));
            }
            groups.last_mut().into_iter().for_each(|last| last.1.add(edge));
        }
        Ok(groups)
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
fn solve(kernel: &Kernel, reader: &mut Reader, index: usize, blocks: &[Option<Box<Block<u64>>>]) -> Result<Block<u64>> {
    let (plan, turns) = (reader.plan, reader.plan.grid.turns());
    let (words, size) = (plan.words, PLANES * plan.words);
    // `reach` has the same planes as the block: the lanes with a move to such a position.
    let (mut planes, mut reach) = (vec![0; turns * size], vec![0; turns * size]);
    let lanes: Vec<_> = (0..turns).map(|turn| reader.lanes(turn)).collect();
    reader.list_edges(|turn| !matches!(lanes[turn].exists, Mask::Empty))?;
    for edge in reader.edges.iter().filter(|edge| edge.block != index) {
        let (target, turned);
        target = solved(blocks, edge.block)?;
        let source = match (edge.onward, edge.again) {
            (Onward::Ray(ray), _) => &target.rays[ray * size..],
            (_, false) => &target.values.planes()[edge.next_turn * size..],
            (_, true) => {
                turned = reversed(&target.values.planes()[edge.next_turn * size..], words);
                &turned
            }
        };
        for at in (0..PLANES).filter(|&at| kernel.reads(at)) {
            gather(
                &mut reach[edge.turn * size + at * words..][..words],
                plane(source, at, words),
                edge.shift,
                edge.mask.bits(),
            );
        }
    }
    let mut groups = kernel.groups(&reader.edges, index, words)?;
    for (own, lanes) in planes.chunks_mut(size).zip(&lanes) {
        own[EXISTS * words..].copy_from_slice(kernel.constants.words(&lanes.exists));
        own[size - 1] &= plan.tail();
    }
    for (mask, group) in groups.iter().filter(|_| kernel.stuck_matters) {
        for at in 0..words {
            let [own, theirs] = [group.turn, group.next_turn].map(|turn| plane(&planes, turn * PLANES + EXISTS, words));
            let movable = &mut reach[group.turn * size + EXISTS * words + at];
            *movable |= group.movable(theirs, at, own[at] & mask.word(at) & !*movable) & mask.word(at);
        }
    }
    for ((own, reach), lanes) in planes.chunks_mut(size).zip(reach.chunks_mut(size)).zip(&lanes) {
        let [wins, holds, open] = three_mut(reach, words);
        if !kernel.stuck_matters {
            open.fill(!0);
        }
        kernel.constants.end(lanes, own, open);
        let ([lost, not_won, _], holds) = (three_mut(own, words), if kernel.draws { &*holds } else { &*wins });
        for at in 0..words {
            not_won[at] &= !(open[at] & wins[at]);
            lost[at] |= open[at] & !holds[at];
        }
    }
    if !groups.is_empty() {
        // So far `NOT_WON` has the lanes that are lost unless a move within the block wins. `LOST` is made anew.
        (0..turns).for_each(|turn| planes[turn * size..][..words].fill(0));
        for at in 0..words {
            for (_, group) in &mut groups {
                group.pull(plane(&planes, group.next_turn * PLANES + LOST, words), at);
            }
            let of = |planes: &[u64], index: usize| {
                [0, 1].map(|turn| if turn < turns { planes[turn * size + index * words + at] } else { 0 })
            };
            let (mut left, open, mut lost) = (of(&planes, NOT_WON), of(&reach, EXISTS), [0; 2]);
            loop {
                for (mask, group) in &groups {
                    left[group.turn] &= !(group.hits[at] & mask.word(at) & open[group.turn]);
                }
                let either = left[0] | left[1];
                if either == 0 {
                    break;
                }
                let lowest = either & either.wrapping_neg();
                for (_, group) in groups.iter_mut().filter(|group| left[group.1.next_turn] & lowest != 0) {
                    group.push(at, either.trailing_zeros());
                }
                (lost, left) = ([0, 1].map(|turn| lost[turn] | left[turn] & lowest), left.map(|left| left & !lowest));
            }
            for turn in 0..turns {
                (planes[turn * size + at], planes[turn * size + NOT_WON * words + at]) = (lost[turn], lost[turn]);
            }
            if at % 512 == 511 {
                reader.budget.spend(512 + 32 * reader.edges.len() as u64)?;
            }
        }
    }
    let mut rays = Vec::with_capacity(plan.rays.len() * size);
    for (at, ray) in plan.rays.iter().enumerate() {
        let own = &planes[ray.turn * size..][..size];
        if ray.again {
            rays.extend(reversed(own, words))
        } else {
            rays.extend_from_slice(own)
        }
        if let Some((block, shift, staying)) = reader.along(ray) {
            for index in (0..PLANES).filter(|&index| kernel.reads(index)).map(|index| at * PLANES + index) {
                gather(
                    &mut rays[index * words..][..words],
                    plane(&solved(blocks, block)?.rays, index, words),
                    shift,
                    staying.bits(),
                );
                rays[index * words + words - 1] &= plan.tail();
            }
        }
    }
    Ok(Block { values: Values::Planes(planes), rays })
}
