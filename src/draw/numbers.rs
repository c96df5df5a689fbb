//! Numbers, and lists of them, of the kinds that guarantees ask for and that laws make exceptions for.

use super::narrowing::nearest;
use crate::interval::Interval;
use crate::machine::Value;
use fastrand::Rng;

/// Makes the items distinct, or each at most its index, or one of them the simplest.
pub fn reshape(items: &mut [Value], range: Interval, rng: &mut Rng) {
    let Some(simplest) = nearest(0, range) else { return };
    match rng.u8(..8) {
        0 | 1 => distinct(items, simplest, 1, rng),
        2 => distinct(items, simplest.saturating_add(1), 1, rng),
        3 | 4 => distinct(items, simplest, rng.i64(1..=8), rng),
        5 => distinct(items, simplest.saturating_add(rng.i64(0..4)), rng.i64(1..=8), rng),
        6 => {
            for (at, item) in (0..).zip(items) {
                *item = Value::Int(simplest.saturating_add(rng.i64(0..=at)));
            }
        }
        _ => {
            if let Some(item) = rng.choice(items) {
                *item = Value::Int(simplest);
            }
        }
    }
}

/// Ascending from `least` by steps of at most `gap`, and then perhaps shuffled.
fn distinct(items: &mut [Value], least: i64, gap: i64, rng: &mut Rng) {
    let mut next = least;
    for item in items.iter_mut() {
        *item = Value::Int(next);
        next = next.saturating_add(rng.i64(1..=gap));
    }
    if rng.bool() {
        rng.shuffle(items);
    }
}

/// A number no larger than about `number`, which is positive, of a kind that chance seldom gives.
pub fn special(number: i64, rng: &mut Rng) -> i64 {
    let power = |base: i64| base.pow(number.ilog(base));
    let special = match rng.u8(..8) {
        0..3 => power(2),
        3 | 4 => {
            let zeros = rng.u32(..=number.ilog2());
            number >> zeros << zeros
        }
        5 => power([3, 3, 10][rng.usize(..3)]),
        6 => number.isqrt().pow(2),
        _ => {
            let fibonacci = std::iter::successors(Some((1, 2)), |&(a, b): &(i64, i64)| Some((b, a.checked_add(b)?)));
            fibonacci.map(|pair| pair.0).take_while(|&own| own <= number).last().unwrap_or(1)
        }
    };
    special.saturating_add([-1, 0, 0, 0, 0, 1][rng.usize(..6)])
}

/// Raises the items, gives them a common factor, makes them special, or makes one about the sum of the others.
pub fn restyle(items: &mut [Value], range: Interval, rng: &mut Rng) {
    let mut numbers: Vec<i64> = items.iter().filter_map(Value::number).collect();
    // Guarantees often rule out the least value or two.
    let raised = [0, 0, 0, 1, 1, 1, 1, 2][rng.usize(..8)];
    let factor = if rng.u8(..10) == 0 { rng.i64(2..=4) * [1, 1, 1, 2, 3, 5][rng.usize(..6)] } else { 1 };
    if rng.u8(..12) == 0 {
        numbers.iter_mut().filter(|number| **number >= 10).for_each(|number| *number = special(*number, rng));
    }
    numbers.iter_mut().for_each(|number| *number = number.saturating_add(raised).saturating_mul(factor));
    if rng.u8(..12) == 0 && !numbers.is_empty() {
        let at = rng.usize(..numbers.len());
        numbers[at] = rng.i64(-2..=2);
        numbers[at] = numbers.iter().fold(0, |sum, &number| sum.saturating_add(number));
    }
    for (item, number) in items.iter_mut().zip(numbers) {
        if range.contains(number) {
            *item = Value::Int(number);
        }
    }
}
