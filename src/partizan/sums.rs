//! Sums of many values. Their canonical form may be vast where the winner is plain, so bounds are tried first.

use super::{Dyadic, FormId, Forms, OutcomeClass, Side};
use crate::error::Result;
use std::collections::BTreeMap;

/// A value, and how many times a sum has it.
#[derive(Clone, Copy)]
struct Term {
    id: FormId,
    count: u64,
}

impl Forms {
    pub fn sum(&mut self, parts: &[FormId]) -> Result<FormId> {
        let terms = self.terms(parts)?;
        self.total(&terms)
    }

    pub fn outcome_of_sum(&mut self, parts: &[FormId]) -> Result<OutcomeClass> {
        if let &[only] = parts {
            return self.compare(only, FormId::ZERO);
        }
        let terms = self.terms(parts)?;
        for is_sure in [Self::is_ahead_by_mean, Self::is_ahead_by_weight] {
            for side in Side::BOTH {
                if is_sure(self, side, &terms)? {
                    return Ok(OutcomeClass::always(side));
                }
            }
        }
        // To compare two halves is cheaper than to add them.
        let (first, second) = terms.split_at(terms.len() / 2);
        let first = self.total(first)?;
        let second = self.total(second)?;
        let opposite = self.negative(second)?;
        self.compare(first, opposite)
    }

    /// The same sum, the simplest terms first, with all its atoms as one and without what cancels.
    fn terms(&mut self, parts: &[FormId]) -> Result<Vec<Term>> {
        self.budget.spend(20 * parts.len() as u64)?;
        let mut counts = BTreeMap::<FormId, u64>::new();
        parts.iter().for_each(|&id| *counts.entry(id).or_default() += 1);
        let mut atoms = FormId::ZERO;
        let mut terms = Vec::new();
        for (&id, &count) in &counts {
            if self.atom(id).is_some() {
                let copies = self.times(id, count)?;
                atoms = self.add(atoms, copies)?;
                continue;
            }
            let negative = self.negative(id)?;
            let opposed = counts.get(&negative).copied().unwrap_or(0);
            let count = if negative == id { count % 2 } else { count.saturating_sub(opposed) };
            terms.push(Term { id, count });
        }
        terms.push(Term { id: atoms, count: 1 });
        terms.retain(|term| term.count > 0 && term.id != FormId::ZERO);
        terms.sort_by_key(|term| (self[term.id].depth, self[term.id].length));
        Ok(terms)
    }

    fn total(&mut self, terms: &[Term]) -> Result<FormId> {
        let mut total = FormId::ZERO;
        for term in terms {
            let copies = self.times(term.id, term.count)?;
            total = self.add(total, copies)?;
        }
        Ok(total)
    }

    /// The mean value theorem: the stops of a sum are within the highest temperature of the sum of the means.
    fn is_ahead_by_mean(&mut self, side: Side, terms: &[Term]) -> Result<bool> {
        let mut mean = Dyadic::default();
        let mut hottest = Dyadic::default();
        for term in terms {
            let thermograph = self.thermograph(term.id)?;
            mean = &mean + &thermograph.mean.times(term.count as i64);
            hottest = hottest.max(thermograph.temperature.clone());
        }
        Ok(mean.seen_by(side) > hottest)
    }

    /// The two-ahead rule: an all-small game of atomic weight 2 or more is won. Terms that `side` wins anyway do no
    /// harm, and need no weight.
    fn is_ahead_by_weight(&mut self, side: Side, terms: &[Term]) -> Result<bool> {
        let mut weights = Vec::new();
        let mut are_all_won = !terms.is_empty();
        for term in terms {
            let is_won = self.is_as_good(side, term.id, FormId::ZERO)?;
            are_all_won &= is_won;
            match self.atomic_weight(term.id)? {
                Some(id) => weights.push(Term { id, count: term.count }),
                None if is_won => {}
                None => return Ok(false),
            }
        }
        let two = Term { id: self.of_atom(Dyadic::from(-2 * side.sign()).into())?, count: 1 };
        weights.push(two);
        if are_all_won || self.is_ahead_by_mean(side, &weights)? {
            return Ok(true);
        }
        let excess = self.total(&weights)?;
        self.is_as_good(side, excess, FormId::ZERO)
    }
}
