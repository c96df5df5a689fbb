//! The atomic weight of an all-small game: about how many ups it is worth beside a remote star.

use super::forms::ENTRY_BYTES;
use super::{Atom, Dyadic, FormId, Forms, Options, OutcomeClass, Side};
use crate::error::Result;
use crate::limits::with_stack;

impl Forms {
    /// `None` unless the value is all-small: wherever one side can move in it, so can the other.
    pub fn atomic_weight(&mut self, id: FormId) -> Result<Option<FormId>> {
        self[id].remote_star().map(|remote_star| self.weight(id, remote_star)).transpose()
    }

    fn weight(&mut self, id: FormId, remote_star: u64) -> Result<FormId> {
        if let Some(atom) = self.atom(id) {
            return self.of_atom(Dyadic::from(atom.ups).into());
        }
        if let Some(&known) = self.weights.get(&id) {
            return Ok(known);
        }
        let mut options = Options::default();
        for side in Side::BOTH {
            let toll = self.of_atom(Dyadic::from(-2 * side.sign()).into())?;
            for &option in self.options(id, side)?.iter() {
                let weight = with_stack(|| self.weight(option, remote_star))?;
                options[side].push(self.add(weight, toll)?);
            }
        }
        let mut weight = self.of_options(options.clone())?;
        if self.is_number(weight) && self.number(weight).is_integer() {
            let star = self.of_atom(Atom::nimber(remote_star))?;
            weight = match self.compare(id, star)? {
                OutcomeClass::Left => self.best_integer(Side::Left, &options[Side::Right])?,
                OutcomeClass::Right => self.best_integer(Side::Right, &options[Side::Left])?,
                OutcomeClass::Next | OutcomeClass::Previous => FormId::ZERO,
            };
        }
        self.claim.add(ENTRY_BYTES)?;
        self.weights.insert(id, weight);
        Ok(weight)
    }

    /// The best integer for `side` that is as good as none of the opponent's options.
    fn best_integer(&mut self, side: Side, replies: &[FormId]) -> Result<FormId> {
        let stop = self.best_stop(side.other(), replies).expect("both sides can move in an all-small game");
        let rounded = self.number(stop).seen_by(side).floor().seen_by(side);
        let candidate = self.of_atom(rounded.clone().into())?;
        for &reply in replies {
            if self.is_as_good(side, candidate, reply)? {
                return self.of_atom((&rounded - &side.sign().into()).into());
            }
        }
        Ok(candidate)
    }
}
