//! Values from laws, and how far those can be trusted.

use super::value::{Certainty, Goal};
use crate::error::{Error, ErrorKind, Result};
use crate::machine::{Instance, Machine};
use crate::rules::{LawKind, Rules};
use std::sync::Arc;

/// What is known about whether winning moves by the laws lead to an end.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// No cycle is possible.
    Certain,
    /// A weight for each word of a position. The winner can always lower the weighted sum, and the loser must.
    Rank(Vec<i64>),
    Unknown,
}

/// Says whether a law may be used. It is asked before the law's first use in each solver.
pub trait Trust: Send + Sync {
    /// Whether the law is to be looked at at all.
    fn offers(&self, _law: usize) -> bool {
        true
    }

    /// An error if the law is false.
    fn vouch(&self, law: usize, instance: &Arc<Instance>) -> Result<(Certainty, Progress)>;
}

/// What one law says of a position that no ending has decided, if it speaks of it.
pub fn claim(machine: &mut Machine, index: usize, position: &[i64]) -> Result<Option<i64>> {
    let Some(position) = speaks_of(machine, index, position)? else { return Ok(None) };
    claimed(machine, index, &position).map(Some)
}

/// The position as the law sees it, if it passes the law's `by` and `if`.
fn speaks_of<'p>(
    machine: &mut Machine,
    index: usize,
    position: &'p [i64],
) -> Result<Option<std::borrow::Cow<'p, [i64]>>> {
    let law = &machine.instance.rules.laws[index];
    let last = position.len() - 1;
    let guard = law.guard;
    let Some(turn) = law.turn_at(position[last], machine.instance.rules.impartial) else { return Ok(None) };
    let position = if turn == position[last] {
        position.into()
    } else {
        std::borrow::Cow::Owned([&position[..last], &[turn]].concat())
    };
    if let Some(guard) = guard
        && machine.call(guard, &position, &[])? == 0
    {
        return Ok(None);
    }
    Ok(Some(position))
}

fn claimed(machine: &mut Machine, index: usize, position: &[i64]) -> Result<i64> {
    let value = machine.call(machine.instance.rules.laws[index].body, position, &[])?;
    let instance = &machine.instance;
    let law = &machine.instance.rules.laws[index];
    if law.kind == LawKind::Grundy && value < 0 {
        let error = Error::new(ErrorKind::FalseLaw, format!("this law gives the negative Grundy value {value}"));
        return Err(error
            .at(&instance.rules.source, law.span)
            .note(format!("at {}", instance.describe_with_params(position))));
    }
    Ok(value)
}

/// Whether the game is over even if the player has a move. An error in an ending is left for search to report.
pub fn is_decided(machine: &mut Machine, position: &[i64]) -> Result<bool> {
    // The only ending is then that the player has no move.
    if machine.instance.rules.endings.len() == 1 {
        return Ok(false);
    }
    match machine.ending(position, false) {
        Err(error) if error.kind() == ErrorKind::Rules => Ok(true),
        other => Ok(other?.is_some()),
    }
}

/// By law: the weakest certainty with which it has been used, or `Exact` if it has not.
#[derive(Clone)]
pub struct LawsUsed(pub Vec<Certainty>);

impl LawsUsed {
    pub fn none(rules: &Rules) -> Self {
        Self(vec![Certainty::Exact; rules.laws.len()])
    }

    pub fn weakest(&self) -> Certainty {
        self.0.iter().copied().min().unwrap_or(Certainty::Exact)
    }

    pub fn include(&mut self, oracle: &Oracle) {
        self.0.iter_mut().zip(oracle.certainties()).for_each(|(weakest, own)| *weakest = own.min(*weakest));
    }
}

pub struct Oracle {
    trust: Option<Arc<dyn Trust>>,
    pub enabled: bool,
    /// By law, once the present question has used it.
    pub used: Vec<Option<(Certainty, Progress)>>,
}

impl Oracle {
    pub fn new(instance: &Instance, trust: Option<Arc<dyn Trust>>) -> Self {
        Self { trust, enabled: true, used: vec![None; instance.rules.laws.len()] }
    }

    /// Whether some law may give a value for `goal`.
    #[inline]
    pub fn covers(&self, instance: &Instance, goal: Goal) -> bool {
        self.enabled
            && self.trust.is_some()
            && goal.law().is_some_and(|kind| instance.rules.laws.iter().any(|law| law.kind.gives(kind)))
    }

    fn certainties(&self) -> impl Iterator<Item = Certainty> {
        self.used.iter().map(|used| used.as_ref().map_or(Certainty::Exact, |used| used.0))
    }

    /// Starts a new question. Returns whether the last had used a law.
    pub fn forget(&mut self) -> bool {
        let has_used = self.used.iter().any(Option::is_some);
        self.used.fill(None);
        has_used
    }

    /// The weakest of the laws that the present question has used.
    pub fn certainty(&self) -> Certainty {
        self.certainties().min().unwrap_or(Certainty::Exact)
    }

    pub fn value(&mut self, machine: &mut Machine, position: &[i64], goal: Goal) -> Result<Option<i64>> {
        let (Some(trust), Some(wanted)) = (&self.trust, goal.law()) else { return Ok(None) };
        if !self.covers(&machine.instance, goal) || is_decided(machine, position)? {
            return Ok(None);
        }
        for index in 0..self.used.len() {
            let kind = machine.instance.rules.laws[index].kind;
            if !kind.gives(wanted) || !trust.offers(index) {
                continue;
            }
            let Some(position) = speaks_of(machine, index, position)? else { continue };
            if self.used[index].is_none() {
                self.used[index] = Some(trust.vouch(index, &machine.instance)?);
            }
            let value = claimed(machine, index, &position)?;
            return Ok(Some(if kind == wanted { value } else { Goal::of_law(kind).outcome(value) }));
        }
        Ok(None)
    }
}
