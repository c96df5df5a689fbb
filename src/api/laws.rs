//! Proving a game's laws, finding one, and writing them out as a program.

use super::engine::Engine;
use super::position::Position;
use super::report::{UnprovedLaw, ValueKind, as_object};
use crate::error::{Cause, Error, Result};
use crate::laws::discover::{Discoverer, Found};
use crate::laws::emit::{self, Language, Solution};
use crate::laws::prove::{self, Scope, Verdict, Z3};
use crate::laws::test::Refutation;
use crate::machine::sample::Case;
use crate::machine::{Part, Setup, Value};
use crate::rules::{LawKind, Rules};
use crate::solve::Certainty;
use crate::solve::oracle::LawsUsed;
use serde::Serialize;
use std::time::Duration;

/// Without a time limit: the steps that discovery may take, and the time that Z3 has for it and for a proof.
const DISCOVERY_WORK: u64 = 8_000_000_000;
const DISCOVERY_PROOFS: Duration = Duration::from_secs(40);
const PROOF: Duration = Duration::from_secs(25);
/// With one, Z3 gets this share of what is left, so that there is time to say what it has come to.
const SHARE_FOR_Z3: f64 = 0.95;

/// What has come of a law.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "verdict", rename_all = "lowercase")]
#[non_exhaustive]
pub enum LawVerdict {
    /// It is true.
    #[non_exhaustive]
    Proved {
        /// For which numbers.
        scope: Scope,
    },
    /// It is false.
    #[non_exhaustive]
    Refuted {
        /// Where: the params, the state and, if it matters, the `turn`.
        #[serde(serialize_with = "as_object")]
        position: Vec<(String, Value)>,
        /// The same in words.
        #[serde(skip)]
        place: String,
        /// What the law says there, and what is so.
        reason: String,
    },
    /// It may be either.
    #[non_exhaustive]
    Unknown {
        /// What stood in the way of a proof.
        reason: String,
    },
}

/// One of a game's laws.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LawReport {
    /// Where it stands in the rules.
    pub line: usize,
    /// `outcome`, `grundy` or `score`.
    #[serde(skip)]
    pub kind: &'static str,
    /// What has come of it.
    #[serde(flatten)]
    pub verdict: LawVerdict,
}

/// What has come of all the laws of a game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Proofs {
    /// In the order of the rules.
    pub laws: Vec<LawReport>,
}

/// Why discovery has no proved law.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remark {
    /// Time ran out before a law was found.
    OutOfTime,
    /// Memory did.
    OutOfMemory,
    /// No law was found.
    #[non_exhaustive]
    NotFound {
        /// What was tried, in words.
        tried: String,
    },
    /// The law is only tested.
    #[non_exhaustive]
    Unproved {
        /// On how many positions, most of which it was not learnt from.
        positions: usize,
        /// What stood in the way of a proof.
        reason: String,
    },
}

/// A law that has been looked for, or a program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Discovery {
    /// The declaration, ready to append to the rules; `None` if none was found, or none was needed for a program.
    pub law: Option<String>,
    /// Of the law, or of the weakest law in the program; `None` if there is neither.
    pub certainty: Option<Certainty>,
    /// For which numbers the law is proved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    /// From [`Position::emit`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// Why there is no proved law.
    #[serde(skip)]
    pub remark: Option<Remark>,
    /// Those of the game's own laws in the program that have no proof.
    #[serde(skip)]
    pub unproved: Vec<UnprovedLaw>,
}

fn refuted(refutation: Refutation) -> LawVerdict {
    let Refutation { instance, position: words, why } = refutation;
    let rules = &instance.rules;
    let mut position = Vec::new();
    for (variable, value) in rules.variables.iter().zip(&instance.params) {
        position.extend(value.clone().map(|value| (variable.name.clone(), value)));
    }
    position.extend(rules.state_variables().map(|variable| variable.name.clone()).zip(instance.values(&words)));
    if !rules.impartial {
        position.push(("turn".into(), Part::of(&words).turn().name(rules).into()));
    }
    LawVerdict::Refuted { position, place: instance.describe_with_params(&words), reason: why }
}

/// Whether the game, its input or its start is a sum, whose parts need Grundy values.
fn has_sums(rules: &Rules) -> bool {
    let starts_as_sum = rules.state_variables().any(|variable| {
        variable.default.is_some_and(|start| !variable.ty.on_heap() && rules.globals[start].ty.on_heap())
    });
    rules.splits || !rules.layout.sums.is_empty() || starts_as_sum
}

fn kind_to_find(rules: &Rules, asked: Option<ValueKind>) -> Result<LawKind> {
    match asked {
        Some(ValueKind::Grundy) => rules.require_grundy("a Grundy law").map(|()| LawKind::Grundy),
        None if has_sums(rules) && rules.no_grundy.is_none() => Ok(LawKind::Grundy),
        None | Some(ValueKind::Outcome) => Ok(LawKind::Outcome),
        Some(ValueKind::Plies | ValueKind::Score) => Err(Error::input("laws are found for outcomes and Grundy values")),
    }
}

impl Position {
    /// The params that are given, checked and in the form that an instance keeps them in.
    fn fixed_params(&self, engine: &Engine) -> Result<Case> {
        let values = self.values()?;
        if let Some(&state) = self.rules().state.iter().find(|&&variable| values[variable].is_some()) {
            let name = &self.rules().variables[state].name;
            return Err(Error::input(format!("a law is of all positions, so `{name}` takes no value")));
        }
        let admitted = Setup::with(&engine.program, &engine.budget, &values)?.params;
        Ok(values.into_iter().zip(admitted).map(|(given, admitted)| given.and(admitted)).collect())
    }

    fn start_z3(&self, engine: &Engine, default: Duration) -> Result<Z3> {
        let time = engine.time_left().map_or(default, |left| left.mul_f64(SHARE_FOR_Z3));
        Z3::start(&self.game.host, time, &engine.budget)
    }

    /// Tries to prove each of the game's laws for all sizes, and for all values of the params that are not given. The
    /// game remembers what is proved, and so does the host's storage.
    pub fn prove(&self) -> Result<Proofs, Error> {
        let rules = self.rules();
        let verdicts = self.game.ask_afresh(&self.control, |engine| {
            let fixed = self.fixed_params(engine)?;
            if rules.laws.is_empty() {
                return Ok(Vec::new());
            }
            let all = Vec::from_iter(0..rules.laws.len());
            let mut z3 = self.start_z3(engine, PROOF)?;
            let verdicts = prove::prove(&engine.program, &all, &fixed, true, &mut z3, &engine.budget)?;
            self.game.remember(rules, &verdicts);
            Ok(verdicts)
        })?;
        let mut laws = Vec::new();
        for (law, verdict) in rules.laws.iter().zip(verdicts) {
            let verdict = match verdict {
                Verdict::Proved(_, scope) => LawVerdict::Proved { scope },
                Verdict::Refuted(refutation) => refuted(refutation),
                Verdict::Unknown(reason) => LawVerdict::Unknown { reason },
            };
            laws.push(LawReport { line: rules.source.line(law.span), kind: law.kind.name(), verdict });
        }
        Ok(Proofs { laws })
    }

    fn find_law(&self, engine: &Engine, kind: Option<ValueKind>, language: Option<Language>) -> Result<Discovery> {
        let kind = kind_to_find(self.rules(), kind)?;
        let fixed = self.fixed_params(engine)?;
        let mut z3 = self.start_z3(engine, DISCOVERY_PROOFS);
        let mut discoverer = Discoverer::new(&engine.program, &fixed, kind, z3.as_mut().ok(), &engine.budget);
        discoverer.trace = self.control.trace.clone();
        let work = if self.control.time.is_some() { u64::MAX } else { DISCOVERY_WORK };
        let is_finished = match engine.budget.within(work, || discoverer.discover()) {
            Err(error) if error.cause() == Cause::Stopped => false,
            other => other?.is_some(),
        };
        let Discoverer { found, tried, lacked_memory, .. } = discoverer;
        let Some(Found { law, program, verdict, checked }) = found else {
            let remark = match (is_finished, lacked_memory) {
                (false, _) => Remark::OutOfTime,
                (true, true) => Remark::OutOfMemory,
                (true, false) => Remark::NotFound { tried },
            };
            return Ok(Discovery { remark: Some(remark), ..Discovery::default() });
        };
        self.game.remember(&program.rules, std::slice::from_ref(&verdict));
        let mut discovery = Discovery { law: Some(law), ..Discovery::default() };
        let mut certainty = Certainty::Tested;
        match verdict {
            Verdict::Proved(_, scope) => {
                certainty = Certainty::Proved;
                discovery.scope = Some(scope);
            }
            Verdict::Unknown(why) => {
                let reason = z3.err().map_or(why, |missing| missing.message().into());
                discovery.remark = Some(Remark::Unproved { positions: checked, reason });
            }
            Verdict::Refuted(refutation) => return Err(refutation.error(self.rules().laws.len())),
        }
        discovery.certainty = Some(certainty);
        if let Some(language) = language {
            let solution = Solution::new(&program.rules, &[self.rules().laws.len()])?;
            discovery.program = Some(solution.source(language, certainty));
        }
        Ok(discovery)
    }

    /// Looks for a law in solved tables, and tries to prove it. `kind` is the outcome or the Grundy value, which is the
    /// default where the game has sums.
    pub fn discover(&self, kind: Option<ValueKind>) -> Result<Discovery, Error> {
        self.game.ask_afresh(&self.control, |engine| self.find_law(engine, kind, None))
    }

    /// How sure the game's own `laws` are, for a program. Those without a proof are first given to the prover, so
    /// that none goes out that it can refute.
    fn standing_for_program(&self, engine: &Engine, laws: &[usize]) -> Result<LawsUsed> {
        let mut used = LawsUsed::none(self.rules());
        if laws.iter().all(|&law| engine.standing.is_proved(law)) {
            return Ok(used);
        }
        let tested = engine.standing.test_for_all_inputs(laws, &engine.budget)?;
        let free = vec![None; self.rules().variables.len()];
        let verdicts = match self.start_z3(engine, PROOF) {
            Ok(mut z3) => prove::prove(&engine.program, laws, &free, false, &mut z3, &engine.budget)?,
            Err(_) => Vec::new(),
        };
        self.game.remember(self.rules(), &verdicts);
        for (at, &law) in laws.iter().enumerate() {
            used.0[law] = match verdicts.get(at) {
                Some(Verdict::Refuted(refutation)) => return Err(refutation.error(law)),
                Some(Verdict::Proved(..)) => Certainty::Proved,
                _ if engine.standing.is_proved(law) => Certainty::Proved,
                _ => tested[at],
            };
        }
        Ok(used)
    }

    /// A whole solution for the game's input and output, with no search in it: from the game's own laws if they
    /// suffice, and else from one that is found as by [`Self::discover`].
    pub fn emit(&self, language: Language, kind: Option<ValueKind>) -> Result<Discovery, Error> {
        self.game.ask_afresh(&self.control, |engine| {
            if !emit::laws_answer_inputs(&engine.program, &engine.solvers.settings)? {
                return self.find_law(engine, kind, Some(language));
            }
            let solution = Solution::new(self.rules(), &Vec::from_iter(0..self.rules().laws.len()))?;
            let used = self.standing_for_program(engine, &solution.laws)?;
            let certainty = used.weakest().min(Certainty::Proved);
            Ok(Discovery {
                certainty: Some(certainty),
                program: Some(solution.source(language, certainty)),
                unproved: engine.unproved(&used),
                ..Discovery::default()
            })
        })
    }
}
