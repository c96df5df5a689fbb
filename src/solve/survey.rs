//! The long-run behaviour of a game on one heap: a certified period if there is one, else what has been seen.

use super::goal::Goal;
use super::period::observed;
use super::{Solver, attempted};
use crate::error::{Cause, Error, Result};
use crate::interval::Interval;
use crate::rules::Domain;

const DEFAULT_MAX: i64 = 1_000_000;
/// Without `--max`, the steps after which a game that has no fast method is not followed further.
const PATIENCE: u64 = 600_000_000;
/// Stands for a heap that does not exist.
const MISSING: i64 = i64::MIN / 4;

pub struct Survey {
    pub goal: Goal,
    /// The preperiod and the period.
    pub repeat: Option<(i64, i64)>,
    /// Why a repeat would have no certificate; `None` if it has one.
    pub uncertified: Option<String>,
    /// The preperiod, the period and the step of values that grow.
    pub growth: Option<(i64, i64, i64)>,
    /// The last heap looked at.
    pub looked: i64,
    /// The first heap with the largest Grundy value, and that value.
    pub largest: Option<(i64, i64)>,
    pub last_loss: Option<i64>,
}

impl Solver {
    /// Without a `goal`, Grundy values are taken where they are defined.
    pub fn survey(&mut self, goal: Option<Goal>, turn: i64, max: Option<i64>) -> Result<Survey> {
        let rules = self.instance.rules.clone();
        let Some(goal) = goal else {
            let first =
                self.survey(Some(if rules.no_grundy.is_none() { Goal::Grundy } else { Goal::Outcome }), turn, max);
            return first.or_else(|error| {
                if error.cause() == Cause::Cycle && !rules.scored {
                    self.survey(Some(Goal::Outcome), turn, max)
                } else {
                    Err(error)
                }
            });
        };
        self.require_defined(goal)?;
        let Domain::Int { low: Some(low), high } = self.instance.domains[0] else {
            return Err(Error::input("a period needs a heap with a least size, such as `0..`"));
        };
        let (last, turn) =
            (max.unwrap_or(DEFAULT_MAX).min(high.unwrap_or(i64::MAX)), if rules.impartial { 0 } else { turn });
        let mut survey = Survey {
            goal,
            repeat: None,
            uncertified: None,
            growth: None,
            looked: low - 1,
            largest: None,
            last_loss: None,
        };
        let by = if rules.splits { Goal::Grundy } else { goal };
        let certified = if rules.scored || high.is_some() { Ok(Ok(None)) } else { attempted(self.certified(by, last)) };
        let has_table = by == Goal::Grundy && self.heap_form().is_ok_and(|form| form.certificate().is_ok());
        survey.uncertified = match certified? {
            Ok(Some(periodic)) => {
                let repeat = periodic.repeat_of(|value| {
                    if by == Goal::Outcome {
                        value >> (2 * turn) & 3
                    } else if goal == by {
                        value
                    } else {
                        value.min(1)
                    }
                });
                (survey.repeat, survey.looked) =
                    (Some((low + repeat.start as i64, repeat.period as i64)), low + periodic.values.len() as i64 - 1);
                return Ok(survey);
            }
            Ok(None) if rules.scored || high.is_some() => Some("the game is scored, or its heaps are bounded".into()),
            Ok(None) => Some("it has not held for long enough; raise `--max`".into()),
            Err(why) => Some(why.0),
        };
        let (mut values, budget, mut claim, start) =
            (Vec::new(), self.budget.clone(), self.budget.claim(), self.budget.spent());
        while survey.looked < last {
            let upto = survey.looked.saturating_add((values.len() as i64).max(256)).min(last);
            let left =
                if max.is_some() || has_table { u64::MAX } else { PATIENCE.saturating_sub(budget.spent() - start) };
            let finished = budget.within(left, || {
                self.prepare(&[Interval::new(low, upto)], goal)?;
                (survey.looked + 1..=upto).try_for_each(|heap| {
                    let value =
                        if self.machine.exists(&[heap, turn])? { self.value(&[heap, turn], goal)? } else { MISSING };
                    claim.push(&mut values, value)
                })
            })?;
            survey.looked = low + values.len() as i64 - 1;
            if finished.is_none() {
                break;
            }
        }
        survey.repeat = observed(&values).map(|repeat| (low + repeat.start as i64, repeat.period as i64));
        if goal == Goal::Grundy {
            let steps: Vec<i64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
            let growth = observed(&steps).map(|repeat| {
                (
                    low + repeat.start as i64,
                    repeat.period as i64,
                    values[repeat.start + repeat.period] - values[repeat.start],
                )
            });
            survey.growth = growth.filter(|growth| survey.repeat.is_none() && growth.2 != 0);
            survey.largest = (low..).zip(values.iter().copied()).max_by_key(|&(heap, value)| (value, -heap));
        }
        survey.last_loss =
            values.iter().rposition(|&value| value != MISSING && goal.outcome(value) < 0).map(|at| low + at as i64);
        Ok(survey)
    }
}
