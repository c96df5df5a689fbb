//! Grundy values of a take-and-break game, heap by heap, by the sparse-space method.
//!
//! A mask sorts heaps into *common* and *rare* by the parity of some bits of their value (and perhaps of their size).
//! Two common heaps always sum to a value of one parity. So a value of the other parity is an option only through a
//! rare heap, and there are few of those to try; while a value of that parity is nearly always found by a short scan.
//! Time: O(heaps × rare heaps) where there is such a mask, else O(heaps²) in vectors.

mod rare;

use super::goal::mex;
use crate::error::{Cause, ErrorKind, Result};
use crate::limits::{Budget, Claim};
use crate::machine::Machine;
use crate::shape::Declined;
use crate::shape::heap::{Form, HeapForm, Piece};
use rare::{Batch, rare_between};

/// The pairs that a scan compares at once.
const STRETCH: usize = 128;

/// A scan for one value costs about as much as marking this many.
const SCAN_COST: usize = 48;

/// The splits `x`, `total - x` of one heap, for `x` in `low..=high`.
struct Splits<'a> {
    total: usize,
    low: usize,
    high: usize,
    /// The sum of the constant heaps that the move leaves too.
    extra: u32,
    /// Which sizes each part may have, unless all.
    allowed: Option<&'a [Vec<bool>; 2]>,
}

impl Splits<'_> {
    #[inline(always)]
    fn allows(&self, x: usize) -> bool {
        self.allowed.is_none_or(|allowed| allowed[0][x] && allowed[1][self.total - x])
    }
}

/// What a piece needs besides its form.
#[derive(Default)]
struct Prepared {
    amounts: Vec<usize>,
    allowed: Option<[Vec<bool>; 2]>,
    /// For a ray: the values on it so far, the next heap to add, and the least value that it lacks.
    on_ray: Vec<bool>,
    next: usize,
    lacking: usize,
}

pub struct Heaps {
    pub form: HeapForm,
    /// By heap; 0 for one that does not exist.
    pub values: Vec<u32>,
    /// The low halves of the values, and the same backwards from the end of `backward`.
    forward: Vec<u16>,
    backward: Vec<u16>,
    /// Bit 0 stands for the parity of the heap, and the others for the bits of its value.
    mask: Option<u32>,
    /// The parity, under the mask, of the common heaps.
    common: u32,
    rare: Vec<(u32, u32)>,
    revise_at: usize,
    /// A power of two above every value.
    bound: usize,
    /// For each value, `stamp` if it is an option of the present heap.
    seen: Vec<u8>,
    stamp: u8,
    /// How many splits, and how many of those with a rare heap, are marked one by one. The rest are scanned.
    marked: [usize; 2],
    /// What the splits with a rare heap leave.
    options: Vec<u16>,
    batches: Vec<Batch>,
    prepared: Vec<Prepared>,
    claim: Claim,
}

fn code(heap: usize, value: u32) -> u32 {
    value << 1 | heap as u32 & 1
}

impl Heaps {
    pub fn new(form: HeapForm, budget: &Budget) -> Result<Self, Declined> {
        if form.low > 1 << 16 {
            return Err("the least heap is large".into());
        }
        let (prepared, (values, forward, backward, rare)) =
            (form.pieces[0].iter().map(|_| Prepared::default()).collect(), Default::default());
        Ok(Self {
            form,
            values,
            forward,
            backward,
            mask: None,
            common: 0,
            rare,
            revise_at: 256,
            bound: 1,
            seen: vec![0; 1 << 16],
            stamp: 0,
            marked: [64; 2],
            options: Vec::new(),
            batches: Vec::new(),
            prepared,
            claim: budget.claim(),
        })
    }

    /// Makes room for the heaps below `len`.
    pub fn reserve(&mut self, len: usize) -> Result<()> {
        if len <= self.backward.len() {
            return Ok(());
        } else if len > 1 << 31 {
            return Err(Declined::from("the heap is too large for a table").into());
        }
        let (len, pieces) = (len.max(self.backward.len() * 3 / 2), &self.form.pieces[0]);
        self.claim.set(
            len * (10 + 3 * pieces.iter().filter(|piece| piece.guards[1..].iter().any(Option::is_some)).count()),
        )?;
        self.values.reserve_exact(len - self.values.len());
        self.forward.reserve_exact(len - self.forward.len());
        self.backward = vec![0; len - self.forward.len()];
        self.backward.extend(self.forward.iter().rev());
        for (piece, prepared) in pieces.iter().zip(&mut self.prepared) {
            prepared.amounts = match &piece.form {
                Form::Take(amounts) => amounts.iter().map(|&amount| amount as usize).collect(),
                Form::TakeAny(amounts, bounds) => {
                    let bounds = bounds.over(&[crate::interval::Interval::new(self.form.low, len as i64)]);
                    let choices = bounds[0].join(bounds[1]);
                    if choices.len() > 64 * len as u128 + (1 << 22) || !amounts.fits(&[choices]) {
                        return Err(Declined::from("a move has too many choices").into());
                    }
                    (bounds[0].low..=bounds[1].high)
                        .map(|k| amounts.at(&[k as i64]))
                        .filter(|at| at[1] == 1 && at[0] > 0)
                        .map(|at| at[0] as usize)
                        .collect()
                }
                _ => Vec::new(),
            };
            prepared.amounts.sort_unstable();
            if piece.guards[1..].iter().any(Option::is_some) {
                for (allowed, guard) in prepared.allowed.get_or_insert_default().iter_mut().zip(&piece.guards[1..]) {
                    allowed.extend(
                        (allowed.len()..len)
                            .map(|size| guard.as_ref().is_none_or(|guard| guard.at(&[size as i64])[0] == 1)),
                    );
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn push(&mut self, value: u32) {
        let (heap, last) = (self.values.len(), self.backward.len() - 1);
        self.values.push(value);
        self.forward.push(value as u16);
        self.backward[last - heap] = value as u16;
        if value as usize >= self.bound {
            self.bound = (value as usize + 1).next_power_of_two();
            self.seen.resize(self.seen.len().max(2 * self.bound), 0);
        }
        if self.mask.is_some_and(|mask| (code(heap, value) & mask).count_ones() & 1 != self.common) {
            self.rare.push((heap as u32, value));
        }
    }

    /// Takes the values of the first heaps as given.
    pub fn resume(&mut self, values: &[u32]) -> Result<()> {
        self.reserve(values.len())?;
        values.iter().for_each(|&value| self.push(value));
        Ok(())
    }

    /// Picks the mask with the fewest rare heaps, from the Walsh-Hadamard transform of how often each value occurs.
    fn revise(&mut self) {
        let len = self.values.len();
        (self.revise_at, self.mask) = (len + len / 2, None);
        self.rare.clear();
        self.batches.clear();
        let takes: Vec<i64> = self.form.pieces[0]
            .iter()
            .filter_map(|piece| if let Form::Split { take, .. } = piece.form { Some(take) } else { None })
            .collect();
        if takes.is_empty() || self.bound > 1 << 15 {
            return;
        }
        let mut balance = vec![0i64; 2 * self.bound];
        self.values.iter().enumerate().for_each(|(heap, &value)| balance[code(heap, value) as usize] += 1);
        for half in (0..balance.len().ilog2()).map(|bit| 1 << bit) {
            for block in balance.chunks_mut(2 * half) {
                let (low, high) = block.split_at_mut(half);
                low.iter_mut().zip(high).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
            }
        }
        // The mask is of use only if two common heaps cannot sum to the value of a common heap.
        let is_useful =
            |mask: usize| takes.iter().all(|take| u32::from(balance[mask] < 0) != (mask as i64 & take & 1) as u32);
        let best = (2..balance.len()).filter(|&mask| is_useful(mask)).max_by_key(|&mask| balance[mask].abs());
        // Marking from a rare heap costs about as much as scanning a dozen splits.
        if let Some(mask) = best.filter(|&mask| (len - balance[mask].unsigned_abs() as usize) / 2 < len / 20) {
            (self.mask, self.common) = (Some(mask as u32), u32::from(balance[mask] < 0));
            let is_rare =
                |&(heap, &value): &(usize, &u32)| (code(heap, value) & mask as u32).count_ones() & 1 != self.common;
            self.rare.extend(self.values.iter().enumerate().filter(is_rare).map(|(heap, &value)| (heap as u32, value)));
        }
    }

    /// A heap below `form.from`, straight from the rules.
    fn small_heap(&self, machine: &mut Machine) -> Result<u32> {
        let position = [self.values.len() as i64, 0];
        if position[0] < self.form.low || !machine.exists(&position)? || machine.expand(&position)?.is_some() {
            return Ok(0);
        }
        let sum = |successor: crate::machine::Successor| {
            successor.parts().try_fold(0, |sum, part| Some(sum ^ i64::from(*self.values.get(part[0] as usize)?)))
        };
        let options: Option<Vec<i64>> = machine.successors().map(sum).collect();
        Ok(mex(
            options.ok_or_else(|| Declined::from("a move does not make the heap smaller"))?.into_iter(),
            &mut Vec::new(),
        ) as u32)
    }

    /// Works out the heaps below `len`.
    pub fn extend(&mut self, len: usize, machine: &mut Machine, budget: &Budget) -> Result<()> {
        self.reserve(len)?;
        while self.values.len() < len.min(self.form.from as usize) {
            // The heap may be one that play never reaches, so an error in it is not the user's to see.
            let unsure = |error: crate::Error| {
                if error.kind() == ErrorKind::Rules { error.caused_by(Cause::Declined) } else { error }
            };
            let value = self.small_heap(machine).map_err(unsure)?;
            self.push(value);
        }
        while self.values.len() < len {
            if self.values.len() >= self.revise_at {
                self.revise();
            }
            let count = (len - self.values.len()).min(64);
            budget.spend(advance(self, count) / 8)?;
            budget.count_positions(count as u64);
        }
        Ok(())
    }
}

/// Sixteen values are read before any is marked, since some processors hold back a load until the addresses of all
/// earlier stores are known.
#[inline(always)]
fn mark(values: &[u16], seen: &mut [u8], stamp: u8) {
    let (Some(seen), (runs, rest)) = (seen.first_chunk_mut::<{ 1 << 16 }>(), values.as_chunks::<16>()) else { return };
    for run in runs {
        for word in bytemuck::cast::<_, [u64; 4]>(*run) {
            (0..4).for_each(|at| seen[usize::from((word >> (16 * at)) as u16)] = stamp);
        }
    }
    rest.iter().for_each(|&value| seen[usize::from(value)] = stamp);
}

/// About where `a[x] ^ b[x]` is first `wanted`, counting only an `x` that is `allowed` and that `confirm` accepts.
#[inline(always)]
fn scan(
    a: &[u16],
    b: &[u16],
    wanted: u16,
    allowed: Option<&[bool]>,
    confirm: Option<impl Fn(usize) -> bool>,
) -> Option<usize> {
    let is_hit = |at: usize| a[at] ^ b[at] == wanted && confirm.as_ref().is_none_or(|confirm| confirm(at));
    for (at, (x, y)) in a.as_chunks::<STRETCH>().0.iter().zip(b.as_chunks::<STRETCH>().0).enumerate() {
        let has_it = x.iter().zip(y).fold(false, |found, (x, y)| found | (x ^ y == wanted));
        let is_allowed = |allowed: &[bool]| {
            x.iter()
                .zip(y)
                .zip(&allowed[at * STRETCH..][..STRETCH])
                .fold(false, |found, ((x, y), allowed)| found | (x ^ y == wanted) & allowed)
        };
        if has_it
            && allowed.is_none_or(is_allowed)
            && (confirm.is_none() || (at * STRETCH..(at + 1) * STRETCH).any(is_hit))
        {
            return Some(at * STRETCH);
        }
    }
    (a.len() / STRETCH * STRETCH..a.len()).find(|&at| is_hit(at))
}

/// Works out `count` more heaps, and returns about how many cycles that took.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
fn advance(heaps: &mut Heaps, count: usize) -> u64 {
    let mut cycles = 0;
    for _ in 0..count {
        if heaps.stamp == u8::MAX {
            heaps.seen[..2 * heaps.bound].fill(0);
        }
        heaps.stamp = heaps.stamp % u8::MAX + 1;
        let Heaps {
            form,
            values,
            forward,
            backward,
            seen,
            rare,
            prepared,
            stamp,
            mask,
            marked,
            bound,
            options,
            batches,
            ..
        } = &mut *heaps;
        let (n, stamp, seen) = (values.len(), *stamp, &mut seen[..]);
        let (mut splits, mut rays, mut least) = (Vec::new(), Vec::new(), 0);
        for (Piece { form: kind, extras, guards }, prepared) in form.pieces[0].iter().zip(prepared) {
            if guards[0].as_ref().is_some_and(|guard| guard.at(&[n as i64])[0] == 0) {
                continue;
            }
            let extra = extras.iter().fold(0, |sum, &heap| sum ^ values[heap as usize]);
            let Prepared { amounts, allowed, on_ray, next, lacking } = prepared;
            let allows = |heap: usize| allowed.as_ref().is_none_or(|allowed| allowed[0][heap]);
            match *kind {
                Form::Clear => seen[extra as usize] = stamp,
                Form::Take(_) | Form::TakeAny(..) => {
                    let left =
                        amounts.iter().take_while(|&&amount| amount + form.low as usize <= n).map(|amount| n - amount);
                    left.filter(|&heap| allows(heap)).for_each(|heap| seen[(values[heap] ^ extra) as usize] = stamp);
                    cycles += amounts.len().min(n);
                }
                Form::Ray { least: first, take } => {
                    on_ray.resize(2 * *bound, false);
                    let end = (n as i64 - take + 1).max(0) as usize;
                    ((*next).max(first as usize)..end)
                        .filter(|&heap| allows(heap))
                        .for_each(|heap| on_ray[(values[heap] ^ extra) as usize] = true);
                    *lacking += on_ray[*lacking..].iter().take_while(|&&on| on).count();
                    (*next, least) = (end, least.max(*lacking));
                    rays.push(&on_ray[..]);
                }
                Form::Split { take, low, high } => {
                    let (total, mut low, mut high) = (n as i64 - take, low.ceil(n as i64), high.floor(n as i64));
                    // Beyond the middle a split is one from before it, the other way round.
                    if allowed.is_none() && low <= total / 2 && high > total / 2 {
                        (low, high) = (low.min(total - high), total / 2);
                    }
                    splits.extend((low <= high).then_some(Splits {
                        total: total as usize,
                        low: low as usize,
                        high: high as usize,
                        extra,
                        allowed: allowed.as_ref(),
                    }));
                }
            }
        }
        let pairs = |split: &Splits| {
            (
                &forward[split.low..=split.high],
                &backward[backward.len() - 1 - split.total + split.low..][..=split.high - split.low],
            )
        };
        let is_narrow = *bound <= 1 << 16;
        options.clear();
        batches.resize_with(batches.len().max(2 * splits.len()), Batch::default);
        for (index, split) in splits.iter().enumerate() {
            let ((a, b), extra) = (pairs(split), split.extra as u16);
            let last = a.len().saturating_sub(marked[0]);
            if split.allowed.is_none() && is_narrow {
                let start = options.len();
                options.extend(a[last..].iter().zip(&b[last..]).map(|(a, b)| a ^ b ^ extra));
                mark(&options[start..], seen, stamp);
                options.truncate(start);
            } else {
                (split.low + last..=split.high)
                    .filter(|&x| split.allows(x))
                    .for_each(|x| seen[(values[x] ^ values[split.total - x] ^ split.extra) as usize] = stamp);
            }
            for (flipped, from, to) in
                [(false, split.low, split.high), (true, split.total - split.high, split.total - split.low)]
            {
                let places = rare_between(rare, from, to);
                if split.allowed.is_none() && is_narrow {
                    let batch = &mut batches[2 * index + usize::from(flipped)];
                    batch.sums(rare, places.clone(), forward, split.total, from, extra, options);
                } else {
                    let allowed = rare[places.clone()].iter().filter(|rare| {
                        split.allows(if flipped { split.total - rare.0 as usize } else { rare.0 as usize })
                    });
                    allowed.for_each(|&(heap, value)| {
                        seen[(value ^ split.extra ^ values[split.total - heap as usize]) as usize] = stamp
                    });
                }
                cycles += places.len();
            }
        }
        let (unmarked, last) = options.split_at(options.len().saturating_sub(marked[1]));
        mark(last, seen, stamp);
        let (mut value, mut scans) = (least, [0; 2]);
        'values: loop {
            if seen[value] == stamp || rays.iter().any(|ray| ray[value]) {
                value += 1;
                continue;
            }
            for split in &splits {
                let wanted = value as u32 ^ split.extra;
                if (wanted as usize) < *bound
                    && mask.is_none_or(|mask| (code(split.total, wanted) & mask).count_ones() & 1 == 0)
                {
                    let ((a, b), is_plain) = (pairs(split), split.allowed.is_none() && is_narrow);
                    let is_real = |at: usize| {
                        split.allows(split.low + at)
                            && values[split.low + at] ^ values[split.total - split.low - at] == wanted
                    };
                    let found = scan(
                        a,
                        b,
                        wanted as u16,
                        split.allowed.map(|allowed| &allowed[0][split.low..]),
                        (!is_plain).then_some(is_real),
                    );
                    (cycles, scans[0]) = (cycles + 20 + found.unwrap_or(a.len()) / 12, scans[0] + 1);
                    if found.is_some() {
                        value += 1;
                        continue 'values;
                    }
                }
            }
            scans[1] += 1;
            if value >= *bound
                || !unmarked
                    .chunks(STRETCH)
                    .rev()
                    .any(|stretch| stretch.iter().fold(false, |found, &option| found | (option == value as u16)))
            {
                break;
            }
            value += 1;
        }
        // Marking pays while it finds values that would each have taken a scan.
        for (marked, scans) in marked.iter_mut().zip(scans) {
            *marked = if scans * SCAN_COST > *marked { *marked + 1 } else { marked.saturating_sub(1) };
        }
        cycles += 60 + marked[0] * splits.len();
        heaps.push(value as u32);
    }
    cycles as u64
}
