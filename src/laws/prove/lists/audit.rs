//! Audits a proof about a list at real lists, before it is called one. At each:
//!
//! 1. the folds lie in their ranges, and keep the invariants;
//! 2. the terms for the endings and the laws have the values that the interpreter gives;
//! 3. each peel fits, and each witness exists;
//! 4. the encoded moves leave the same folds and numbers as the real ones, no more and no fewer;
//! 5. each law agrees with one step of the real rules.

use super::Prover;
use super::aggregate::Aggregate;
use super::model::{Model, Side, Transition};
use super::peel::Witness;
use crate::error::Result;
use crate::laws::edges;
use crate::laws::examples::{Examples, Positions, Subject};
use crate::laws::prove::obstacle::{Obstacle, Shown};
use crate::laws::step::{MoveSet, StepTester, solver_at};
use crate::laws::test::usable;
use crate::limits::Budget;
use crate::machine::sample::{Case, Narrowing};
use crate::machine::{Machine, Player, Program, Value};
use crate::solve::Settings;
use crate::solve::oracle::claim;
use crate::symbolic::{Choice, Point, Term};
use std::collections::BTreeSet;
use std::sync::Arc;

const POSITION_WORK: u64 = 60_000;
const MOST_EDGES: usize = 200;
const SHAPED: usize = 200;
/// The moves are compared in full where the list is this short, and the real rules list no more than so many.
const LONGEST: usize = 7;
const MOST_MOVES: usize = 130;
const LONGEST_CHOICE: i128 = 200;

/// The folds, the other state variables, the gain and whether the player moves again.
type Signature = Vec<Option<i128>>;

struct Auditor<'a> {
    model: &'a Model<'a>,
    prover: &'a Prover<'a>,
    point: Point,
    /// By player to move and by transition: the terms of its signature.
    signatures: Vec<Vec<Vec<Term>>>,
    witnesses: Vec<Witness>,
    lower: Term,
}

impl Auditor<'_> {
    fn values(&mut self, roots: &[Term]) -> Vec<Option<i128>> {
        let terms = &self.model.reader.terms;
        self.point.update(terms, terms.below(roots, |_| false));
        roots.iter().map(|&root| self.point.value(root)).collect()
    }

    fn fails(&mut self, condition: Term) -> bool {
        self.values(&[condition])[0] == Some(0)
    }

    /// Of the runs whose first index passes `is_taken`.
    fn fold(&mut self, fold: &Aggregate, list: &[i64], is_taken: impl Fn(i64) -> bool) -> i128 {
        let window = self.model.reader.window;
        let mut items = Vec::new();
        for (start, run) in (0..).zip(list.windows(fold.width)).filter(|(start, _)| is_taken(*start)) {
            self.point.set(window.start, start.into());
            window.elements.iter().zip(run).for_each(|(&element, &value)| self.point.set(element, value.into()));
            items.extend(self.values(&[fold.item])[0]);
        }
        fold.fold.of(items.into_iter())
    }

    fn totals(&mut self, list: &[i64]) -> Vec<i128> {
        self.model.reader.aggregates.iter().map(|fold| self.fold(fold, list, |_| true)).collect()
    }

    fn peel_at(&mut self, list: &[i64], anchor: i64) {
        let reader = &self.model.reader;
        for (fold, &rest) in reader.aggregates.iter().zip(&self.prover.peel.rests) {
            let is_apart = |start: i64| {
                start + (fold.width as i64) <= anchor + reader.touched.0 || start > anchor + reader.touched.1
            };
            let value = self.fold(fold, list, is_apart);
            self.point.set(rest, value);
        }
        self.point.set(reader.anchor, anchor.into());
        for (distance, &cell) in &reader.cells {
            let element = usize::try_from(anchor + distance).ok().and_then(|at| list.get(at));
            self.point.set(cell, element.map_or(reader.terms.range(cell).nearest_to_zero(), |&own| own.into()));
        }
    }

    /// Adds the signatures for all values of `open`. Returns whether they were few enough.
    fn list_moves(
        &mut self,
        legal: Term,
        open: &[Choice],
        signature: &[Term],
        found: &mut BTreeSet<Signature>,
    ) -> bool {
        let Some((choice, later)) = open.split_first() else {
            if !self.fails(legal) {
                found.insert(self.values(signature));
            }
            return true;
        };
        let [Some(from), Some(to)] = self.values(&[choice.from, choice.to])[..] else { return false };
        let range = self.model.reader.terms.range(choice.variable);
        to - from <= LONGEST_CHOICE
            && (from.max(range.low)..=to.min(range.high)).all(|value| {
                self.point.set(choice.variable, value);
                self.list_moves(legal, later, signature, found)
            })
    }

    fn list_subsets(
        &mut self,
        transition: &Transition,
        signature: &[Term],
        list: &[i64],
        found: &mut BTreeSet<Signature>,
    ) {
        let element = self.model.reader.window.elements[0];
        let roots = [transition.allows.unwrap_or(Term::TRUE), transition.edit.chosen.unwrap_or(element)];
        for subset in 0..1u32 << list.len() {
            let mut after = list.to_vec();
            let mut is_allowed = true;
            for (_, value) in after.iter_mut().enumerate().filter(|(at, _)| subset >> at & 1 == 1) {
                self.point.set(element, (*value).into());
                let values = self.values(&roots);
                is_allowed &= values[0] == Some(1);
                *value = values[1].unwrap_or(0) as i64;
            }
            self.point.set(self.model.reader.chosen.total, subset.count_ones().into());
            if is_allowed && !self.fails(transition.legal) {
                let totals: Vec<i128> = self.totals(&after);
                let rest = self.values(&signature[totals.len()..]);
                found.insert(totals.into_iter().map(Some).chain(rest).collect());
            }
        }
    }

    /// `None` if there are too many.
    fn encoded_moves(&mut self, turn: usize, list: &[i64]) -> Option<BTreeSet<Signature>> {
        let mut found = BTreeSet::new();
        for (transition, signature) in self.model.sides[turn].transitions.iter().zip(self.signatures[turn].clone()) {
            if transition.allows.is_some() {
                self.list_subsets(transition, &signature, list, &mut found);
                continue;
            }
            for anchor in 0..list.len().max(1) as i64 {
                self.peel_at(list, anchor);
                self.list_moves(transition.legal, &transition.open, &signature, &mut found).then_some(())?;
            }
        }
        Some(found)
    }

    fn list_of(&self, state: &[Value]) -> Vec<i64> {
        let rules = self.model.reader.rules;
        rules.state.iter().zip(state).find(|own| *own.0 == self.model.list).map_or(Vec::new(), |own| own.1.leaves())
    }

    fn compare_moves(&mut self, machine: &mut Machine, part: &[i64], turn: usize, list: &[i64]) -> Result<bool> {
        let options = machine.options(part, MOST_MOVES, u64::MAX, None)?;
        let Some(encoded) = self.encoded_moves(turn, list).filter(|_| options.complete) else { return Ok(true) };
        let mut real = BTreeSet::new();
        for played in options.moves {
            let state = machine.instance.values(&played.parts[0]);
            let numbers = state.iter().filter_map(Value::number).chain([played.gain, played.again.into()]);
            let totals = self.totals(&self.list_of(&state));
            real.insert(totals.into_iter().chain(numbers.map(i128::from)).map(Some).collect());
        }
        // The encoded moves are listed before a `require` is asked about where they lead.
        Ok(if self.model.reader.rules.requires.is_empty() { real == encoded } else { real.is_subset(&encoded) })
    }

    fn compare_peels(&mut self, list: &[i64]) -> Option<&'static str> {
        let first_xor = self.model.reader.aggregates.iter().find(|own| own.fold == super::Fold::Xor);
        let lower = first_xor.and_then(|own| self.point.value(own.total)).map_or(0, |total| total.max(0) * 2 / 3);
        self.point.set(self.lower, lower);
        let mut awaited = self.witnesses.clone();
        awaited.retain(|witness| !self.fails(witness.premise));
        for anchor in -4..list.len() as i64 + 4 {
            self.peel_at(list, anchor);
            if self.fails(self.prover.peeled) {
                return Some("what is assumed of the rest of the list");
            }
            awaited.retain(|witness| self.fails(witness.fact));
        }
        (!awaited.is_empty()).then_some("an element that is taken to exist")
    }

    /// What differs, if anything does.
    fn compare(&mut self, machine: &mut Machine, part: &[i64], turn: usize) -> Result<Option<&'static str>> {
        let model = self.model;
        let state = machine.instance.values(part);
        let list = self.list_of(&state);
        let given = model
            .params
            .iter()
            .map(|&(param, term)| (term, machine.instance.params[param].as_ref().and_then(Value::number)));
        let numbers = model.scalars.iter().map(|own| own.1).zip(state.iter().filter_map(Value::number).map(Some));
        for (term, value) in given.chain(numbers) {
            self.point.set(term, value.map_or(model.reader.terms.range(term).nearest_to_zero(), i128::from));
        }
        for (fold, total) in model.reader.aggregates.iter().zip(self.totals(&list)) {
            if !model.reader.terms.range(fold.total).admits(total) {
                return Ok(Some("the range of a fold"));
            }
            self.point.set(fold.total, total);
        }
        let Side { exists, over, ended, stuck_value, claims, .. } = &model.sides[turn];
        if self.fails(*exists) || self.fails(self.prover.general) {
            return Ok(Some("a position that exists is left out"));
        }
        let [end, stuck_end] =
            [machine.ending(part, false)?, machine.ending(part, true)?].map(|end| end.map(|end| end.value));
        let mut expected = vec![(*over, Some(end.is_some().into())), (*ended, end), (*stuck_value, stuck_end)];
        for (law, encoded) in claims.iter().filter(|_| end.is_none()) {
            let claimed = claim(machine, *law, part)?;
            expected.extend([(encoded.known, Some(claimed.is_some().into())), (encoded.value, claimed)]);
        }
        if expected
            .into_iter()
            .any(|(term, real)| real.zip(self.values(&[term])[0]).is_some_and(|(real, own)| own != real.into()))
        {
            return Ok(Some("the value of an ending or a law"));
        }
        if list.len() > LONGEST || end.is_some() {
            return Ok(None);
        }
        if !self.compare_moves(machine, part, turn, &list)? {
            return Ok(Some("where the moves lead"));
        }
        Ok(self.compare_peels(&list))
    }
}

fn cases(program: &Arc<Program>, laws: &[usize], fixed: &Case, budget: &Budget) -> Result<Vec<Case>> {
    let mut cases = edges::positions(program, fixed, &[], budget)?;
    cases.truncate(MOST_EDGES);
    let kind = program.rules.laws[laws[0]].kind;
    let subject = Subject {
        program: program.clone(),
        positions: Positions::All(Player::First),
        kind,
        narrowings: Narrowing::of(fixed),
    };
    let mut examples = Examples::new(&subject, budget);
    cases.extend((0..SHAPED).filter_map(|round| examples.beyond(if round % 4 == 0 { 20.0 } else { 2.0 })));
    Ok(cases)
}

fn failure(what: &str, position: &str) -> Obstacle {
    Obstacle::Unknown(format!(
        "Z3 finds a proof, but it fails its audit at {position}, which is a fault in zug: {what}"
    ))
}

/// Audits the proof of `laws` by `prover`, which claims to be of `program`.
pub fn audit(prover: &mut Prover, program: &Arc<Program>, laws: &[usize], fixed: &Case, budget: &Budget) -> Shown {
    let model = &mut prover.model;
    let lower = model.reader.terms.variable(crate::interval::Interval::ALL.at_least(0));
    let transitions: Vec<Vec<Transition>> = model.sides.iter().map(|side| side.transitions.clone()).collect();
    let witnesses = model.witnesses(&transitions.concat(), lower);
    let folds = model.reader.aggregates.clone();
    let mut signature = |own: &Transition| {
        let totals: Vec<Term> = folds
            .iter()
            .zip(&prover.peel.rests)
            .map(|(fold, &rest)| model.total_after(fold, rest, &own.edit))
            .collect();
        [totals, own.scalars.clone(), vec![own.gain, model.reader.terms.constant(own.again)]].concat()
    };
    let signatures = transitions.iter().map(|side| side.iter().map(&mut signature).collect()).collect();
    let point = Point::new(&prover.model.reader.terms, &[]);
    let mut auditor = Auditor { model: &prover.model, prover, point, signatures, witnesses, lower };

    let program = Program::interpreted(program.rules.clone());
    let steps = StepTester::new(&program, laws, MoveSet::Sampled, budget);
    for case in cases(&program, laws, fixed, budget)? {
        for (turn, player) in Player::BOTH.into_iter().enumerate().take(transitions.len()) {
            let compare = || {
                let (mut solver, part) = solver_at(&program, &case, player, &Settings::lawless(budget))?;
                let difference = auditor.compare(&mut solver.machine, &part, turn)?;
                Ok(difference.map(|what| failure(what, &solver.instance.describe_with_params(&part))))
            };
            if let Some(failure) = usable(budget.within(POSITION_WORK, compare))?.flatten().flatten() {
                return Err(failure);
            }
            for &law in laws {
                if let Some(found) = steps.contradiction(law, &case, player)? {
                    return Err(failure(&found.refutation.why, &found.refutation.place()));
                }
            }
        }
    }
    Ok(())
}

#[cfg(all(test, feature = "system"))]
mod tests {
    use super::*;
    use crate::rules::LawKind;
    use crate::tests::{deep, rules, z3};

    const RULES: &str = "state a: list[0..]\nmove take(i in range(len(a)), k in 1..a[i]):\n    a[i] -= k\n\
                         lose if len(a) == 777\nlaw grundy:\n    return xor(a)\n";

    /// Audits the model of one text as if it were that of [`RULES`].
    fn audit_as(encoded: &str) -> Option<String> {
        let encoded = rules(encoded);
        let file = encoded.tree();
        let mut z3 = z3();
        let model = Model::new(&encoded, &file, 0, &[0], &vec![None]).unwrap();
        let Ok(mut prover) = Prover::new(model, LawKind::Grundy, &mut z3) else { panic!("no invariant") };
        match audit(&mut prover, &Program::new(rules(RULES)), &[0], &vec![None], &Budget::default()) {
            Ok(()) => None,
            Err(Obstacle::Unknown(why)) => Some(why),
            Err(_) => panic!("no verdict"),
        }
    }

    #[test]
    fn a_model_that_differs_from_the_rules_fails() {
        deep(|| {
            assert_eq!(audit_as(RULES), None);
            for (old, new, what) in [
                ("list[0..]", "list[0..]\nrequire len(a) != 4", "left out"),
                ("777", "3", "the value of an ending"),
                ("xor(a)", "xor(x % 2**20 for x in a)", "the value of an ending or a law"),
                ("1..a[i]", "2..a[i]", "where the moves lead"),
                ("1..a[i]", "0..a[i]", "where the moves lead"),
                ("range(len(a))", "1..len(a) - 1", "where the moves lead"),
            ] {
                let why = audit_as(&RULES.replace(old, new)).unwrap_or_default();
                assert!(why.contains(what), "{new}: {why}");
            }
        });
    }
}
