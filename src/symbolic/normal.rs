//! Brings families of moves to one form, however their choices were spelt. The moves stay the same as a set, but may
//! come in another order, or twice.

use super::bounds::Region;
use super::{Choice, Family, Kind, Sym, Term, Terms};
use crate::interval::Interval;

/// A family is not cut into more cases than this.
const MOST_CASES: usize = 32;

/// `parts` of a family are lists of words, one for each of `state`.
pub fn normal_families(terms: &mut Terms, state: &[Term], family: Family) -> Vec<Family> {
    let mut done = Vec::new();
    let mut open = vec![family];
    while let Some(family) = open.pop() {
        if family.legal == Term::FALSE {
            continue;
        }
        if let Some(fewer) = without_fixed_choice(terms, &family) {
            open.push(fewer);
        } else if let Some(cases) = by_alternatives(terms, &family)
            && done.len() + open.len() + cases.len() <= MOST_CASES
        {
            open.extend(cases.into_iter().rev());
        } else {
            done.push(by_amount(terms, state, &family).unwrap_or(family));
        }
    }
    done
}

/// `variable` in terms of all else, if `sum` is 0 and has it just once, added or subtracted.
fn solved_for(terms: &mut Terms, sum: Term, variable: Term) -> Option<Term> {
    let times = terms.coefficient(sum, variable);
    let rest = terms.sum(0, [(sum, 1), (variable, -times)]);
    (times.abs() == 1 && !terms.mentions(rest, &[variable])).then(|| terms.sum(0, [(rest, -times)]))
}

/// The family without the open choice `at`, for which `value` stands.
fn substituted(terms: &mut Terms, family: &Family, at: usize, value: Term) -> Family {
    let mut new = family.clone();
    let variable = new.open.remove(at).variable;
    let pair = [(variable, value)];
    // The terms were simplified on this assumption.
    let inside = terms.inside(value, terms.range(variable));
    for condition in [&mut new.legal, &mut new.guard] {
        let own = terms.substitute(*condition, &pair);
        *condition = terms.and(own, inside);
    }
    new.gain = terms.substitute(new.gain, &pair);
    for word in new.parts.iter_mut().flatten() {
        if let Sym::Word(term) = word {
            *term = terms.substitute(*term, &pair);
        }
    }
    // The guard has the exact bounds of each choice. These need only hold them, and may read no later choice.
    for choice in &mut new.open {
        let range = terms.range(choice.variable);
        for (bound, widest) in [(&mut choice.from, range.low), (&mut choice.to, range.high)] {
            if terms.mentions(*bound, &[variable]) {
                *bound = terms.constant(widest.clamp(Interval::WORD.low, Interval::WORD.high));
            }
        }
    }
    new.choices.clear();
    new
}

/// The last open choice that `condition` fixes, with its value.
fn fixed_by(terms: &mut Terms, family: &Family, condition: Term) -> Option<(usize, Term)> {
    let &Kind::Zero(sum) = terms.kind(condition) else { return None };
    (0..family.open.len()).rev().find_map(|at| Some((at, solved_for(terms, sum, family.open[at].variable)?)))
}

/// For `a in 1..n, b in 1..n if a + b == n`: just `a`.
fn without_fixed_choice(terms: &mut Terms, family: &Family) -> Option<Family> {
    let (at, value) = terms.conjuncts(family.guard).into_iter().find_map(|part| fixed_by(terms, family, part))?;
    Some(substituted(terms, family, at, value))
}

/// For `if a == 0 or a == b`: a family for each alternative, if one of them fixes a choice.
fn by_alternatives(terms: &mut Terms, family: &Family) -> Option<Vec<Family>> {
    for either in terms.conjuncts(family.guard) {
        let &Kind::Not(neither) = terms.kind(either) else { continue };
        let Kind::All(denials) = terms.kind(neither).clone() else { continue };
        let alternatives: Vec<Term> = denials.into_iter().map(|denial| terms.not(denial)).collect();
        let conditions: Vec<Term> = alternatives.iter().flat_map(|&alternative| terms.conjuncts(alternative)).collect();
        if conditions.into_iter().all(|condition| fixed_by(terms, family, condition).is_none()) {
            continue;
        }
        let mut case = |alternative: Term| {
            let [legal, guard] = [family.legal, family.guard].map(|condition| {
                let others = terms.conjuncts(condition).into_iter().filter(|&part| part != either);
                terms.all(others.chain([alternative]))
            });
            Family { legal, guard, ..family.clone() }
        };
        return Some(alternatives.into_iter().map(&mut case).collect());
    }
    None
}

/// For `to in 0..x - 1` with `x = to`: a choice of how far `x` falls, if that makes the move a shift of the state
/// that is the same everywhere, and always goes one way.
fn by_amount(terms: &mut Terms, state: &[Term], family: &Family) -> Option<Family> {
    let at = family.open.len().checked_sub(1).filter(|_| !family.split)?;
    let old = family.open[at];
    let changes = |terms: &mut Terms, family: &Family| -> Vec<Term> {
        family.next().into_iter().zip(state).map(|(next, &own)| terms.sub(next, own)).collect()
    };
    let is_uneven = |terms: &Terms, change: &Term| terms.mentions(*change, state);
    let change = changes(terms, family).into_iter().find(|change| is_uneven(terms, change))?;
    // The choice, if the change is `sign * amount`.
    let with_amount = |terms: &mut Terms, sign: i128, range: Interval| {
        let amount = terms.variable(range);
        let difference = terms.sum(0, [(change, 1), (amount, -sign)]);
        let value = solved_for(terms, difference, old.variable)?;
        let mut new = substituted(terms, family, at, value);
        let [from, to] = [old.from, old.to].map(|bound| {
            let change = terms.substitute(change, &[(old.variable, bound)]);
            terms.sum(0, [(change, sign)])
        });
        let is_rising = terms.coefficient(change, old.variable) == sign;
        let (from, to) = if is_rising { (from, to) } else { (to, from) };
        new.open.push(Choice { variable: amount, from, to });
        Some(new)
    };
    [-1, 1].into_iter().find_map(|sign| {
        let loose = with_amount(terms, sign, Interval::ALL)?;
        let range = Region::default().under(terms, loose.legal)?.range(terms, loose.open[at].variable);
        if range.low < 0 || range.len() <= 1 {
            return None;
        }
        let new = with_amount(terms, sign, range)?;
        changes(terms, &new).iter().all(|change| !is_uneven(terms, change)).then_some(new)
    })
}

/// Whether a split in two has one choice, and wherever it is legal, so is the choice as far from the other end, which
/// leaves the same parts.
pub fn is_mirrored(terms: &mut Terms, family: &Family) -> bool {
    let (&[Choice { variable, from, to }], [first, second]) = (&family.open[..], &family.parts[..]) else {
        return false;
    };
    let image = terms.sum(0, [(from, 1), (to, 1), (variable, -1)]);
    let pair = [(variable, image)];
    let words = |part: &[Sym]| -> Vec<Term> { part.iter().flat_map(Sym::leaves).collect() };
    let swaps = words(first).into_iter().zip(words(second)).all(|(a, b)| terms.substitute(a, &pair) == b);
    let is_legal = terms.substitute(family.legal, &pair);
    let known = terms.conjuncts(family.legal);
    swaps && terms.conjuncts(is_legal).iter().all(|conjunct| known.contains(conjunct))
}
