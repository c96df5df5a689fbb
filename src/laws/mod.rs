//! Laws: testing them against search, proving them, finding them, and writing them out as programs.

pub mod automata;
pub mod discover;
mod edges;
pub mod emit;
pub mod examples;
pub mod proofs;
pub mod prove;
pub mod step;
pub mod test;

use crate::error::Result;
use crate::limits::Budget;
use crate::machine::{Instance, Program};
use crate::solve::Certainty;
use crate::solve::oracle::{Progress, Trust};
use std::sync::{Arc, Mutex, PoisonError};
use test::Tester;

/// The standing of a file's laws: each is proved, or is tested when it is first needed.
pub struct Standing {
    proofs: Vec<proofs::Proof>,
    tester: Mutex<Tester>,
}

impl Standing {
    /// `remembered` is what a cache holds for these rules, which may be anything.
    pub fn new(program: &Arc<Program>, remembered: &str, budget: &Budget) -> Self {
        Self {
            proofs: proofs::read(&program.rules, remembered),
            tester: Mutex::new(Tester::new(program, &budget.fork())),
        }
    }

    fn proof(&self, law: usize, instance: &Instance) -> Option<&proofs::Proof> {
        self.proofs.iter().find(|proof| proof.law == law && proof.covers(instance))
    }

    /// Whether a law is proved, whatever the params are.
    pub fn is_proved(&self, law: usize) -> bool {
        self.proofs.iter().any(|proof| proof.law == law && proof.fixed.is_empty())
    }

    /// How sure each of `laws` is without a proof, for a program that will use them on any input; an error if one is
    /// false.
    pub fn test_for_all_inputs(&self, laws: &[usize], budget: &Budget) -> Result<Vec<Certainty>> {
        let mut tester = self.tester.lock().unwrap_or_else(PoisonError::into_inner);
        tester.test_small()?;
        if let Some((law, refutation)) = laws.iter().find_map(|&law| Some((law, tester.refutations[law].as_ref()?))) {
            return Err(refutation.error(law));
        }
        if let Some((law, found)) = edges::contradiction(&tester.program, laws, &tester.fixed, budget)? {
            return Err(found.error(law));
        }
        Ok(laws.iter().map(|&law| tester.certainty(law)).collect())
    }

    /// On how many positions a law has been held against search.
    pub fn positions_tested(&self, law: usize) -> u64 {
        self.tester.lock().unwrap_or_else(PoisonError::into_inner).agreements[law]
    }
}

impl Trust for Standing {
    fn is_beyond_doubt(&self, instance: &Instance) -> bool {
        (0..instance.rules.laws.len()).all(|law| self.proof(law, instance).is_some())
    }

    fn vouch(&self, law: usize, instance: &Arc<Instance>) -> Result<(Certainty, Progress)> {
        if let Some(proof) = self.proof(law, instance) {
            return Ok((Certainty::Proved, proof.progress.clone()));
        }
        let mut tester = self.tester.lock().unwrap_or_else(PoisonError::into_inner);
        tester.test_small()?;
        tester.test_instance(instance)?;
        if let Some(refutation) = &tester.refutations[law] {
            return Err(refutation.error(law));
        }
        let certainty = tester.certainty(law);
        // The tests of a law at the start do not look for cycles.
        let has_ended = certainty == Certainty::Tested && !tester.met_cycle && !instance.rules.laws[law].at_start;
        Ok((certainty, if has_ended { Progress::Certain } else { Progress::Unknown }))
    }
}
