//! The cases at which a law or an encoding is likeliest to break: the smallest, huge ones, and those on both sides of
//! each constant, as a number, as a length and as a count.

use super::patterns::Scale;
use super::sampler::{Picks, Pin};
use super::{Odometer, Sampler};
use crate::error::Error;
use crate::machine::{Case, Value};
use fastrand::Rng;
use std::collections::{BTreeSet, HashSet};

const SMALLEST: usize = 40;
/// The most cases around numbers. A long table in the rules is thinned out to stay within it.
const MOST_AROUND_NUMBERS: usize = 1500;
/// The steps that drawing one case may take, since its types may need constants worked out.
const DRAWING_WORK: u64 = 30_000;
/// Just beyond the sizes where 32-bit numbers and doubles fail, and the usual limit of a judge.
const HUGE: [i64; 4] = [1_000_003, 1 << 32, 1 << 53, 1_000_000_000_000_000_000];
/// The counts that are tried whatever the rules mention, and the most that are tried of those that they do.
const USUAL_COUNTS: [usize; 3] = [3, 7, 20];
const MOST_COUNTS: usize = 12;
/// For one count: the most cases, and the cells that they may have between them.
const MOST_AT_COUNT: usize = 48;
const CELLS_AT_COUNT: usize = 6000;
/// The memory for the cases of one kind, where the types make every one of them large.
const MOST_BYTES: usize = 8 << 20;

/// The first of `cases`, as far as [`MOST_BYTES`] go.
fn affordable(cases: impl Iterator<Item = Case>) -> Vec<Case> {
    let mut kept = Vec::new();
    let mut bytes = 0;
    for case in cases {
        bytes += case.iter().flatten().map(Value::bytes).sum::<usize>();
        kept.push(case);
        if bytes > MOST_BYTES {
            break;
        }
    }
    kept
}

/// Each constant and its negative, with their neighbours.
fn neighbours(constants: impl Iterator<Item = i64>) -> Vec<i64> {
    let mut found = BTreeSet::new();
    for constant in constants.chain(HUGE) {
        for centre in [constant, constant.saturating_neg()] {
            found.extend([centre.saturating_sub(1), centre, centre.saturating_add(1)]);
        }
    }
    found.into_iter().collect()
}

fn integers_in(value: &Value) -> usize {
    usize::from(matches!(value, Value::Int(_))) + value.items().iter().map(integers_in).sum::<usize>()
}

impl Sampler {
    fn quickly(&self, draw: impl FnOnce() -> Option<Case>) -> Option<Case> {
        self.budget.within(DRAWING_WORK, || Ok::<_, Error>(draw())).ok()??
    }

    pub fn smallest(&self) -> Vec<Case> {
        let mut odometer = Odometer::default();
        let turn = |_| if odometer.exhausted { None } else { self.quickly(|| self.next_in_order(&mut odometer)) };
        affordable((0..10 * SMALLEST).filter_map(turn).take(SMALLEST))
    }

    /// Each of the first `places` numbers of a case, at and beside each constant.
    fn around_numbers(&self, places: usize, derived: &[i64], rng: &mut Rng) -> Vec<Case> {
        let landmarks = neighbours(self.landmarks.numbers.iter().chain(derived).copied());
        let mut pins: Vec<Pin> = Vec::new();
        for &value in &landmarks {
            pins.extend((0..places).map(|place| Pin { place, value }));
        }
        rng.shuffle(&mut pins);
        let draw =
            |&pin: &Pin| self.quickly(|| self.draw(&mut Picks::Around { rng, landmarks: &landmarks, pin, drawn: 0 }));
        // Each pin comes twice, with other values around it, where there is room.
        affordable(pins.iter().chain(&pins).take(MOST_AROUND_NUMBERS).filter_map(draw))
    }

    /// Lists whose lengths, runs and counts are at and beside `count`. The first three have those three lengths.
    fn around_count(&self, count: usize, rng: &mut Rng) -> Vec<Case> {
        let mut scales =
            Vec::from_iter([count + 1, count - 1, count].map(|len| Scale { len, count, landmark: u64::MAX }));
        let more = (CELLS_AT_COUNT / count).min(MOST_AT_COUNT);
        scales.extend((0..more).map(|_| Scale::around(count, usize::MAX, u64::MAX, rng)));
        affordable(scales.into_iter().filter_map(|scale| self.quickly(|| self.patterned(scale, rng))))
    }

    /// In an order in which any beginning has some of each kind. `derived` are constants beyond those that are written
    /// in the rules.
    pub fn edges(&self, derived: &[i64]) -> Vec<Case> {
        let rng = &mut Rng::with_seed(0);
        let mut cases = self.smallest();
        let drawn = |case: &Case| {
            let free = case.iter().zip(&self.narrowings).filter(|(_, narrowing)| narrowing.fixed.is_none());
            free.filter_map(|(value, _)| value.as_ref()).map(integers_in).sum()
        };
        let places = cases.iter().map(drawn).max().unwrap_or(1).min(MOST_AROUND_NUMBERS);
        let mut kinds = vec![self.around_numbers(places, derived, rng).into_iter()];
        if self.has_lists() {
            let most = if self.has_open_length() { usize::try_from(self.most_len).unwrap_or(0) } else { 0 };
            let mut counts: BTreeSet<usize> = self.landmarks.counts(most).into_iter().collect();
            let derived = derived.iter().filter_map(|constant| usize::try_from(constant.unsigned_abs()).ok());
            counts.extend(derived.filter(|&count| USUAL_COUNTS[0] < count && count < most));
            for count in rng.choose_multiple(counts, MOST_COUNTS).into_iter().chain(USUAL_COUNTS) {
                kinds.push(self.around_count(count, rng).into_iter());
            }
        }
        while kinds.iter().any(|kind| kind.len() > 0) {
            let share = kinds.len();
            cases.extend(kinds[0].by_ref().take(share));
            cases.extend(kinds[1..].iter_mut().filter_map(Iterator::next));
        }
        let mut seen = HashSet::new();
        cases.retain(|case| seen.insert(case.clone()));
        cases
    }
}
