//! From options to the canonical form: dominated options are dropped, and reversible ones bypassed.

use super::{Atom, Dyadic, FormId, Forms, Options, Side};
use crate::error::Result;
use crate::limits::with_stack;
use enum_map::{EnumMap, enum_map};
use hashbrown::{HashMap, HashSet};
use std::ops::Bound;

/// A game that is no number, and has no id yet.
struct Draft {
    options: Options,
    stops: EnumMap<Side, FormId>,
    /// What [`Draft::is_as_good`] has found.
    known: HashMap<(Side, FormId), bool>,
}

impl Draft {
    /// Whether it is at least as good for `side` as `rival`.
    fn is_as_good(&mut self, forms: &mut Forms, side: Side, rival: FormId) -> Result<bool> {
        let by_stops = match side {
            Side::Left => forms.order_by_stops(forms[rival].stops, self.stops),
            Side::Right => forms.order_by_stops(self.stops, forms[rival].stops),
        };
        if let Some(holds) = by_stops.or_else(|| self.known.get(&(side, rival)).copied()) {
            return Ok(holds);
        }
        forms.budget.spend(20)?;
        let holds = !with_stack(|| self.is_refuted(forms, side, rival))?;
        self.known.insert((side, rival), holds);
        Ok(holds)
    }

    fn is_refuted(&mut self, forms: &mut Forms, side: Side, rival: FormId) -> Result<bool> {
        for &reply in &self.options[side.other()] {
            if forms.is_as_good(side.other(), reply, rival)? {
                return Ok(true);
            }
        }
        if forms.is_number(rival) {
            return Ok(false);
        }
        for &option in forms.options(rival, side)?.iter() {
            if self.is_as_good(forms, side.other(), option)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The opponent's reply to an option of `side` that leaves `side` no better off than before, if there is one.
    fn reversal(&mut self, forms: &mut Forms, side: Side, option: FormId) -> Result<Option<FormId>> {
        for &reply in forms.options(option, side.other())?.iter() {
            if self.is_as_good(forms, side, reply)? {
                return Ok(Some(reply));
            }
        }
        Ok(None)
    }

    fn canonical_options(&mut self, forms: &mut Forms, side: Side) -> Result<Vec<FormId>> {
        let mut waiting = self.options[side].clone();
        let mut added = HashSet::new();
        let mut kept = Vec::new();
        while let Some(option) = waiting.pop() {
            match self.reversal(forms, side, option)? {
                Some(reply) => waiting.extend(forms.options(reply, side)?.iter().filter(|&&next| added.insert(next))),
                None => kept.push(option),
            }
        }
        if added.is_empty() { Ok(kept) } else { forms.undominated(side, &kept) }
    }
}

impl Forms {
    /// The value of the game in which each side can move to these values.
    pub fn of_options(&mut self, mut options: Options) -> Result<FormId> {
        for own in options.values_mut() {
            own.sort_unstable();
            own.dedup();
        }
        if let Some(atom) = self.by_mex(&options) {
            return self.of_atom(atom);
        }
        for side in Side::BOTH {
            options[side] = self.undominated(side, &options[side])?;
        }
        let stops = EnumMap::from_fn(|side| self.best_stop(side, &options[side]));
        if let Some(number) = self.simplest_between(&options, stops)? {
            return self.of_atom(number.into());
        }
        let stops = stops.map(|_, stop| stop.expect("a game in which a side has no move is a number"));
        let mut draft = Draft { options, stops, known: HashMap::new() };
        let mut options = enum_map! { side => draft.canonical_options(self, side)? };
        options.values_mut().for_each(|own| own.sort_unstable());
        match self.by_mex(&options).or_else(|| self.with_ups(&options)) {
            Some(atom) => self.of_atom(atom),
            None => self.of_canonical(options),
        }
    }

    fn undominated(&mut self, side: Side, options: &[FormId]) -> Result<Vec<FormId>> {
        let mut kept: Vec<FormId> = Vec::new();
        'options: for &option in options {
            self.budget.spend(8 * kept.len() as u64 + 1)?;
            let mut at = 0;
            while at < kept.len() {
                if self.is_as_good(side, kept[at], option)? {
                    continue 'options;
                }
                if self.is_as_good(side, option, kept[at])? {
                    kept.swap_remove(at);
                } else {
                    at += 1;
                }
            }
            kept.push(option);
        }
        Ok(kept)
    }

    /// The simplicity theorem: if some number is out of the reach of both sides, the game is the simplest such.
    fn simplest_between(&mut self, options: &Options, stops: EnumMap<Side, Option<FormId>>) -> Result<Option<Dyadic>> {
        if let (Some(left), Some(right)) = (stops[Side::Left], stops[Side::Right])
            && self.number(left) > self.number(right)
        {
            return Ok(None);
        }
        let mut is_reached = enum_map! { _ => false };
        for side in Side::BOTH {
            let Some(stop) = stops[side] else { continue };
            for &option in &options[side] {
                is_reached[side] |= self.is_as_good(side, option, stop)?;
            }
        }
        let bound = |side: Side| match stops[side] {
            None => Bound::Unbounded,
            Some(stop) if is_reached[side] => Bound::Excluded(self.number(stop)),
            Some(stop) => Bound::Included(self.number(stop)),
        };
        Ok(Dyadic::simplest(bound(Side::Left), bound(Side::Right)))
    }

    /// The value where both sides have the same sorted options, which are one number plus various nimbers.
    fn by_mex(&self, options: &Options) -> Option<Atom> {
        let own = &options[Side::Left];
        if *own != options[Side::Right] {
            return None;
        }
        let first = self.atom(*own.first()?)?;
        let star = |&id: &FormId| self.atom(id).filter(|atom| atom.ups == 0 && atom.number == first.number);
        let mut stars: Vec<u64> = own.iter().map(|id| Some(star(id)?.star)).collect::<Option<_>>()?;
        stars.sort_unstable();
        let mex = stars.into_iter().zip(0..).take_while(|(star, place)| star == place).count();
        Some(first.with(0, mex as u64))
    }

    fn with_ups(&self, options: &Options) -> Option<Atom> {
        let atoms = |side: Side| options[side].iter().map(|&id| self.atom(id)).collect::<Option<Vec<_>>>();
        let left = atoms(Side::Left)?;
        let right = atoms(Side::Right)?;
        Atom::with_ups(Side::Left, &left, &right).or_else(|| Atom::with_ups(Side::Right, &right, &left))
    }
}
