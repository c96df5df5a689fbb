//! Proofs as they are remembered: one line each, `SEAL LAW PROGRESS PARAM=HASH...`. The seal is a hash of the rules,
//! all their laws, the prover's version and the rest of the line, so a line that is damaged, or is about other rules,
//! is simply not a proof.

use crate::machine::{Instance, Value};
use crate::rules::Rules;
use crate::solve::oracle::Progress;
use sha2::{Digest, Sha256};

/// Raised whenever a change could make an earlier proof mean something else.
const PROVER_VERSION: u32 = 2;
/// The proofs of the built-in games' laws. A test proves each again.
pub const SHIPPED: &str = include_str!("../../games/proofs.txt");

pub fn hash(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn rules_hash(rules: &Rules) -> String {
    hash(&rules.canonical)
}

#[derive(Clone, Debug)]
pub struct Proof {
    pub law: usize,
    pub progress: Progress,
    /// The params that were fixed, as by [`fixed`].
    pub fixed: Vec<String>,
}

/// `params` are by variable.
pub fn fixed(params: &[Option<Value>]) -> Vec<String> {
    params
        .iter()
        .enumerate()
        .filter_map(|(at, value)| Some(format!("{at}={}", hash(value.as_ref()?.to_string()))))
        .collect()
}

fn seal(rules_hash: &str, claim: &str) -> String {
    hash(format!("{PROVER_VERSION} {rules_hash} {claim}"))
}

impl Proof {
    pub fn covers(&self, instance: &Instance) -> bool {
        self.fixed.is_empty() || {
            let given = fixed(&instance.params);
            self.fixed.iter().all(|param| given.contains(param))
        }
    }

    pub fn line(&self, rules: &Rules) -> String {
        let progress = match &self.progress {
            Progress::Rank(weights) => weights.iter().map(i64::to_string).collect::<Vec<_>>().join(","),
            Progress::Certain => "ends".into(),
            Progress::Unknown => "?".into(),
        };
        let claim = [vec![self.law.to_string(), progress], self.fixed.clone()].concat().join(" ");
        format!("{} {claim}\n", seal(&rules_hash(rules), &claim))
    }
}

/// The shipped and the `remembered` proofs that are about these rules.
pub fn read(rules: &Rules, remembered: &str) -> Vec<Proof> {
    let rules_hash = rules_hash(rules);
    let proof = |line: &str| {
        let (_, claim) = line.split_once(' ').filter(|(sealed, claim)| *sealed == seal(&rules_hash, claim))?;
        let mut words = claim.split(' ');
        let law = words.next()?.parse().ok()?;
        let progress = match words.next()? {
            "ends" => Progress::Certain,
            weights => {
                weights.split(',').map(str::parse).collect::<Result<_, _>>().map_or(Progress::Unknown, Progress::Rank)
            }
        };
        Some(Proof { law, progress, fixed: words.map(String::from).collect() })
    };
    SHIPPED.lines().chain(remembered.lines()).filter_map(proof).collect()
}
