//! The positions at which a law is likeliest to break: the smallest, huge ones, and those on both sides of each
//! constant in the rules and the laws.

use super::step::{Contradiction, MoveSet, StepTester};
use super::test::usable;
use crate::error::Result;
use crate::interval::Interval;
use crate::limits::Budget;
use crate::machine::sample::{Case, Odometer, Pin, Sampler, Source};
use crate::machine::{Player, Program};
use crate::rules::ir::{self, Child, Expr, Node};
use crate::rules::{Origin, Rules, Type, pool};
use fastrand::Rng;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

const SMALLEST: usize = 40;
/// The most positions around constants. A long table in the rules is thinned out to stay within it.
const MOST_AROUND_CONSTANTS: usize = 1500;
/// The steps that drawing one position may take, since its types may need constants worked out.
const DRAWING_WORK: u64 = 30_000;
/// The steps that looking for a contradiction may take in all.
const TESTING_WORK: u64 = 5_000_000;
/// Just beyond the sizes where 32-bit numbers and doubles fail, and the usual limit of a judge.
const HUGE: [i64; 4] = [1_000_003, 1 << 32, 1 << 53, 1_000_000_000_000_000_000];

/// The numbers in a constant, and the length of each list in it.
fn numbers_in(rules: &Rules, word: i64, ty: &Type, found: &mut BTreeSet<i64>) {
    if !ty.on_heap() {
        found.insert(word);
        return;
    }
    let words = pool::words(&rules.pool, word);
    found.insert(words.len() as i64);
    for (at, &word) in words.iter().enumerate() {
        numbers_in(rules, word, ty.word(at), found);
    }
}

fn written_constants(rules: &Rules) -> BTreeSet<i64> {
    let computed = rules.globals.iter().filter_map(|global| match global.origin {
        Origin::Computed(function) => Some(function),
        Origin::Param(_) | Origin::Index(_) => None,
    });
    let mut found = BTreeSet::new();
    for function in ir::reachable(&rules.functions, rules.game_functions().chain(computed)) {
        ir::walk(&rules.functions[function].body, &mut |item| {
            if let Child::Expr(Expr { node: Node::Const(word), ty, .. }) = item {
                numbers_in(rules, *word, ty, &mut found);
            }
        });
    }
    found
}

/// Each constant and its negative, with their neighbours.
fn landmarks(constants: impl Iterator<Item = i64>) -> Vec<i64> {
    let mut found = BTreeSet::new();
    for constant in constants.chain(HUGE) {
        for centre in [constant, constant.saturating_neg()] {
            found.extend([centre.saturating_sub(1), centre, centre.saturating_add(1)]);
        }
    }
    found.into_iter().collect()
}

/// Values for the state and for the params that the game reads, which are as in `fixed` where that has one. Some of
/// the positions may not exist. `derived` are constants beyond those that are written in the rules.
pub fn positions(program: &Arc<Program>, fixed: &Case, derived: &[i64], budget: &Budget) -> Result<Vec<Case>> {
    let mut sampler = Sampler::of_game(program, budget, fixed);
    for narrowing in &mut sampler.narrowings {
        narrowing.range = Some(Interval::WORD);
    }
    let mut cases = Vec::new();
    let mut odometer = Odometer::default();
    for _ in 0..10 * SMALLEST {
        if cases.len() < SMALLEST && !odometer.exhausted {
            let drawn = budget.within(DRAWING_WORK, || Ok(sampler.next_in_order(&mut odometer)));
            cases.extend(usable(drawn)?.flatten().flatten());
        }
    }

    let landmarks = landmarks(written_constants(&program.rules).into_iter().chain(derived.iter().copied()));
    let numbers = cases.iter().map(|case| sampler.numbers_drawn(case)).max().unwrap_or(1);
    let mut pins: Vec<Pin> = Vec::new();
    for &value in &landmarks {
        pins.extend((0..numbers).map(|place| Pin { place, value }));
    }
    let mut rng = Rng::with_seed(0);
    rng.shuffle(&mut pins);
    // Each pin comes twice, with other values around it, where there is room.
    for &pin in pins.iter().chain(&pins).take(MOST_AROUND_CONSTANTS) {
        let mut source = Source::Around { rng: &mut rng, landmarks: &landmarks, pin, drawn: 0 };
        let drawn = budget.within(DRAWING_WORK, || Ok(sampler.draw(&mut source)));
        cases.extend(usable(drawn)?.flatten().flatten());
    }
    let mut seen = HashSet::new();
    cases.retain(|case| seen.insert(case.clone()));
    Ok(cases)
}

/// The first of `laws` that one step of the rules contradicts at one of the [`positions`], and how.
pub fn contradiction(
    program: &Arc<Program>,
    laws: &[usize],
    fixed: &Case,
    budget: &Budget,
) -> Result<Option<(usize, Contradiction)>> {
    let steps = StepTester::new(program, laws, MoveSet::Sampled, budget);
    let start = budget.spent();
    let turns = if program.rules.impartial { 0..1 } else { 0..2 };
    for case in positions(program, fixed, &[], budget)? {
        if budget.spent() - start > TESTING_WORK {
            break;
        }
        for (&law, turn) in laws.iter().flat_map(|law| turns.clone().map(move |turn| (law, turn))) {
            if let Some(found) = steps.contradiction(law, &case, Player::of_word(turn))? {
                return Ok(Some((law, found)));
            }
        }
    }
    Ok(None)
}
