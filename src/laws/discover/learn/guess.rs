//! One guess at the rules for some rows.

use super::decisions::{Answer, DecisionList, Literal, Search};
use super::evidence::{Evidence, Goal, Use};
use super::focus;
use crate::error::Result;
use crate::laws::discover::text::{Expr, Rule, Verdict};
use crate::laws::discover::vocabulary::Cost;
use crate::laws::discover::vocabulary::roots::{self, Root};
use crate::limits::Budget;
use crate::rules::ir::Op;

/// A list that costs more than this is a table of cases, not a pattern.
const MOST_COST: Cost = 75;
/// One that costs no more than this is not improved on.
const PLAIN_COST: Cost = 18;
const MOST_CONSTANTS: usize = 4;

pub struct Guess {
    pub rules: Vec<Rule>,
    pub cost: Cost,
}

impl Guess {
    fn of(list: &DecisionList, evidence: &Evidence) -> Self {
        let condition = |literal: &Literal| {
            let expr = evidence.conditions[literal.condition].expr(&evidence.terms);
            if literal.holds { expr } else { expr.negated() }
        };
        let mut rules = Vec::new();
        for decision in &list.decisions {
            let verdict = match decision.leaf.answer {
                Answer::Value(value) => Verdict::Value(value.into()),
                Answer::Choice(literal, first, second) => {
                    let (holds, fails) = if literal.holds { (first, second) } else { (second, first) };
                    Verdict::Choice(condition(&Literal { holds: true, ..literal }), holds.into(), fails.into())
                }
                Answer::Formula(at) => {
                    let term = evidence.terms.expr(evidence.formulas[at].term);
                    match evidence.formulas[at].using {
                        Use::Itself => Verdict::Term(term),
                        Use::Opposite => Verdict::Term(Expr::from(0).tidy_op(Op::Sub, term)),
                        Use::Argument => Verdict::Again(term),
                    }
                }
            };
            rules.push(Rule { conditions: decision.literals.iter().map(condition).collect(), verdict });
        }
        Self { rules, cost: list.cost }
    }
}

struct Guesser<'g> {
    goal: &'g Goal<'g>,
    constants: Vec<i32>,
    budget: &'g Budget,
    best: Option<Guess>,
}

impl Guesser<'_> {
    /// Returns the list that came nearest.
    fn search(&mut self, evidence: &Evidence) -> Result<DecisionList> {
        let most = self.best.as_ref().map_or(MOST_COST, |best| best.cost - 1);
        let (complete, nearest) = Search::new(evidence, self.goal.values, self.budget).run(most)?;
        if let Some(list) = &complete {
            self.best = Some(Guess::of(list, evidence));
        }
        Ok(complete.filter(|list| list.bits < nearest.bits).unwrap_or(nearest))
    }

    fn gather(&self, roots: &[Root], work: u64) -> Result<Evidence> {
        Evidence::gather(roots, &self.constants, self.goal, work, self.budget)
    }

    fn is_content(&self) -> bool {
        self.best.as_ref().is_some_and(|best| best.cost <= PLAIN_COST)
    }
}

/// The cheapest rules that it finds with `work` terms from all the roots, and as many from those that matter most.
pub fn guess(roots: &[Root], goal: &Goal, work: u64, budget: &Budget) -> Result<Option<Guess>> {
    let mut constants = roots::constants(roots);
    constants.truncate(MOST_CONSTANTS);
    let mut guesser = Guesser { goal, constants, budget, best: None };
    let wide = guesser.gather(roots, work)?;
    let nearest = guesser.search(&wide)?;
    if guesser.is_content() {
        return Ok(guesser.best);
    }
    let choices = [focus::terms_of(&nearest, &wide), focus::telling_terms(&wide.terms, goal.values, budget)?];
    let choices = choices.map(|chosen| focus::roots_around(&chosen, &wide.terms, roots));
    drop(wide);
    for roots in choices {
        if !guesser.is_content() {
            let narrow = guesser.gather(&roots, work / 2)?;
            guesser.search(&narrow)?;
        }
    }
    Ok(guesser.best)
}
