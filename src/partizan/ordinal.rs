//! The ordinal sum `G:H`, in which a move in `G` does away with `H`, as when `H` stands on a Hackenbush stalk `G`.

use super::forms::{ENTRY_BYTES, MAX_DEPTH, too_deep};
use super::{FormId, Forms, Options, Side};
use crate::error::Result;
use crate::limits::{Claim, with_stack};
use hashbrown::HashMap;

/// The sums of one base.
struct Stalk<'f> {
    forms: &'f mut Forms,
    base: FormId,
    known: HashMap<FormId, FormId>,
    claim: Claim,
}

impl Stalk<'_> {
    fn with(&mut self, branch: FormId, depth: u32) -> Result<FormId> {
        if let Some(&sum) = self.known.get(&branch) {
            return Ok(sum);
        }
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let mut options = Options::default();
        for side in Side::BOTH {
            options[side].extend(self.forms.options(self.base, side)?.iter());
            for &option in self.forms.options(branch, side)?.iter() {
                options[side].push(with_stack(|| self.with(option, depth + 1))?);
            }
            self.forms.budget.spend(options[side].len() as u64)?;
        }
        let sum = self.forms.of_options(options)?;
        self.claim.add(ENTRY_BYTES)?;
        self.known.insert(branch, sum);
        Ok(sum)
    }
}

impl Forms {
    /// It depends on the form of `base`, not only on its value. The canonical one is taken.
    pub fn ordinal_sum(&mut self, base: FormId, branch: FormId) -> Result<FormId> {
        let claim = self.budget.claim();
        Stalk { forms: self, base, known: HashMap::new(), claim }.with(branch, 0)
    }
}
