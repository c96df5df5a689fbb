//! Picks the method. Search goes first, since it touches only what is reached. It gets a share of what the next method
//! would cost, and where that does not suffice, that method runs; so neither wastes more than a part of the other's time.

use super::halt::{Attempt, Halt};
use super::known::Known;
use super::search::{self, GameGraph, MisereSearch, Search};
use super::solver::{Method, Question, Scope, Solver};
use super::store::Store;
use super::trace::Event;
use super::value::{Counts, Goal, Worth};
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::interval::Interval;
use crate::machine::{Part, Position};

/// Who has answered a question.
enum Reply {
    /// With the value of its position, or of its root.
    Search(i64),
    Method(Option<Counts>),
    Nobody,
}

/// The number of positions in a box.
pub fn size(ranges: &[Interval]) -> f64 {
    ranges.iter().map(|range| range.len() as f64).product()
}

/// `old`, extended to `new` and as far again.
fn doubled(old: Interval, new: Interval) -> Interval {
    let margin = old.join(new).len() as i128;
    let low = if new.low < old.low { new.low - margin } else { old.low };
    let high = if new.high > old.high { new.high + margin } else { old.high };
    Interval { low, high }
}

/// The questions.
impl Solver {
    /// The value of one part, which must exist, for a goal that is defined.
    pub fn value(&mut self, part: &Part, goal: Goal) -> Result<i64> {
        if !self.histories[goal].prepared.is_empty()
            && let Some(value) = self.known.value(part, goal)
        {
            return Ok(value);
        }
        if let Some(value) = self.by_law(part, goal)? {
            return Ok(value);
        }
        match (goal, self.outcome_goal()) {
            (Goal::Outcome, Goal::Outcome) if self.instance.rules.splits => self.sum_value([part].into_iter(), goal),
            (Goal::Outcome, own @ (Goal::Score | Goal::Grundy)) => Ok(own.outcome(self.value(part, own)?)),
            _ => self.worked_out(part, goal),
        }
    }

    /// The value of a position that may be a sum.
    pub fn worth(&mut self, position: &Position, goal: Goal) -> Result<Worth> {
        if let Some(word) = self.by_start_law(position, goal)? {
            return Ok(goal.worth(word));
        }
        let word = match position.single() {
            Some(part) => self.value(part, goal)?,
            None => self.sum_value(position.parts(), goal)?,
        };
        Ok(goal.worth(word))
    }

    pub fn sum_value<'p>(&mut self, parts: impl Iterator<Item = &'p Part>, goal: Goal) -> Result<i64> {
        let of_parts = goal.of_parts()?;
        if self.instance.rules.misere {
            return self.misere_value(parts, goal);
        }
        if !self.instance.rules.impartial {
            self.require_defined(goal)?;
            return self.partizan_outcome(parts);
        }
        // A sum often has many equal parts in a row.
        let mut last: Option<(&Part, i64)> = None;
        goal.over_parts(parts.map(|part| match last {
            Some((same, value)) if same == part => Ok(value),
            _ => Ok(last.insert((part, self.value(part, of_parts)?)).1),
        }))
    }

    /// `goal` is the outcome, or the plies of the whole sum.
    pub fn misere_value<'p>(&mut self, parts: impl Iterator<Item = &'p Part>, goal: Goal) -> Result<i64> {
        let search = match &mut self.misere {
            Some(search) => search,
            empty => empty.insert(Box::new(MisereSearch::new(&self.instance, &self.budget)?)),
        };
        search.value(parts, goal)
    }

    pub fn met_cycle_in_misere_sum(&self) -> bool {
        self.misere.as_ref().is_some_and(|search| search.met_cycle())
    }

    /// The value of a part, if that takes no further work.
    pub fn known_value(&mut self, part: &Part, goal: Goal) -> Option<i64> {
        self.known.value(part, goal).or_else(|| self.searches[goal].as_mut()?.known(part))
    }

    /// The value of a part, without asking the laws about the part itself.
    pub(super) fn worked_out(&mut self, part: &Part, goal: Goal) -> Result<i64> {
        if let Some(value) = self.known_value(part, goal) {
            return Ok(value);
        }
        match self.plan(Question { scope: Scope::Position { part, around: &[] }, goal })? {
            Reply::Search(value) => Ok(value),
            Reply::Method(_) | Reply::Nobody => match self.known.value(part, goal) {
                Some(value) => Ok(value),
                None => self.search(part, goal),
            },
        }
    }

    /// Says that the values of all the positions in a box, within the types, are about to be asked for.
    pub fn prepare(&mut self, ranges: &[Interval], goal: Goal) -> Result<()> {
        if self.histories[goal].prepared != ranges {
            self.solve_box(ranges, goal, false)?;
            self.histories[goal].prepared = ranges.to_vec();
        }
        Ok(())
    }

    /// The outcomes in a box with the first player to move, if they can be counted without asking for each.
    pub fn count_box(&mut self, ranges: &[Interval]) -> Result<Option<Counts>> {
        self.solve_box(ranges, Goal::Outcome, true)
    }

    /// Whether to leave a box to the laws. One that needs nothing outside itself is quicker to sweep.
    fn laws_answer_box(&self, ranges: &[Interval]) -> bool {
        let rules = &self.instance.rules;
        let is_all_starts = rules.state.iter().all(|&variable| rules.layout.reads(variable));
        let has_laws = self.has_laws_for(Goal::Outcome) || is_all_starts && self.has_start_laws_for(Goal::Outcome);
        let is_at_corner = || ranges.iter().zip(self.types()).all(|(range, ty)| range.low == ty.low);
        has_laws && !(self.oracle.is_beyond_doubt(&self.instance) && ranges.len() > 1 && is_at_corner())
    }

    fn solve_box(&mut self, ranges: &[Interval], goal: Goal, counting: bool) -> Result<Option<Counts>> {
        let goal = if goal == Goal::Outcome { self.outcome_goal() } else { goal };
        let is_by_laws = goal != Goal::Plies && self.laws_answer_box(ranges);
        if is_by_laws || self.instance.rules.has_partizan_splits() || size(ranges) < self.settings.tuning.least_box {
            return Ok(None);
        }
        match self.plan(Question { scope: Scope::Box { ranges, counting }, goal })? {
            Reply::Method(counts) => Ok(counts),
            Reply::Search(_) | Reply::Nobody => Ok(None),
        }
    }

    fn require_alternation(&self) -> Result<()> {
        if self.instance.rules.has_partizan_splits() {
            let error = Error::input("either player may move next in a part of a split, so it is not one position");
            return Err(error.help("give ranges for the state instead"));
        }
        Ok(())
    }

    /// Every part that play can reach from `root`, in the order found.
    pub fn reachable(&mut self, root: &Part) -> Result<Store> {
        self.require_alternation()?;
        self.pruning.is_off = true;
        let mut store = Store::new(&self.instance.domains, &self.budget)?;
        let nothing = Known::default();
        let mut graph = GameGraph { machine: &mut self.machine, oracle: None, known: &nothing, budget: &self.budget };
        search::explore(&mut graph, root, &mut store, &self.budget)?;
        self.settings.trace.tell(&Event::Reached { positions: store.len() });
        Ok(store)
    }

    /// The outcomes of all that play can reach from `root`.
    pub fn count_reachable(&mut self, root: &Part) -> Result<Counts> {
        self.require_alternation()?;
        let question = Question { scope: Scope::Reachable(root), goal: self.outcome_goal() };
        if let Reply::Method(Some(counts)) = self.plan(question)? {
            return Ok(counts);
        }
        let store = self.reachable(root)?;
        let mut words = Vec::new();
        let mut counts = Counts::default();
        for id in store.ids().rev() {
            store.position(id, &mut words);
            counts.tally(self.value(Part::of(&words), Goal::Outcome)?);
        }
        Ok(counts)
    }
}

/// The loop over the methods.
impl Solver {
    fn plan(&mut self, question: Question) -> Result<Reply> {
        for &method in self.settings.methods {
            let is_position = matches!(question.scope, Scope::Position { .. });
            if is_position && self.histories[question.goal].declined.contains(&method.name()) {
                continue;
            }
            let Some(interest) = method.interest(self, question) else { continue };
            if let Some(value) = self.search_first(question, interest.head_start)? {
                return Ok(Reply::Search(value));
            }
            let attempt = match question.scope {
                Scope::Position { part, .. } if interest.wants_box => self.attempt_around(method, part, question.goal),
                _ => self.attempt(method, question),
            };
            match attempt {
                Ok(reply) => return Ok(reply),
                Err(Halt::Failed(error)) => return Err(error),
                Err(Halt::OutOfWork) => {}
                Err(Halt::Declined(why)) => {
                    self.settings.trace.tell(&Event::Declined { method: method.name(), reason: why.0 });
                    if is_position {
                        self.histories[question.goal].declined.push(method.name());
                    }
                }
            }
        }
        Ok(Reply::Nobody)
    }

    /// Where questions keep coming from beyond the last box, it first tries one that is larger than they need.
    fn attempt_around(&mut self, method: &dyn Method, part: &Part, goal: Goal) -> Attempt<Reply> {
        let exact: Vec<Interval> = part.state().iter().map(|&word| Interval::point(word)).collect();
        let sides = self.histories[goal].solved.iter().zip(&exact).zip(self.types());
        let larger: Vec<Interval> = sides.map(|((&old, &new), ty)| doubled(old, new).meet(*ty)).collect();
        let question = |around| Question { scope: Scope::Position { part, around }, goal };
        if !larger.is_empty() {
            match self.attempt(method, question(&larger)) {
                Err(Halt::Declined(_) | Halt::OutOfWork) => {}
                other => return other,
            }
        }
        self.attempt(method, question(&exact))
    }

    fn attempt(&mut self, method: &dyn Method, question: Question) -> Attempt<Reply> {
        let bid = method.bid(self, question)?;
        if let Some(value) = self.search_first(question, bid.head_start)? {
            return Ok(Reply::Search(value));
        }
        let counts = (bid.work)(self)?;
        let history = &mut self.histories[question.goal];
        if let Ok((ranges, false)) = question.scope.as_box() {
            *history.runs.entry(method.name()).or_default() += 1;
            history.prepared.clear();
            if !ranges.is_empty() {
                history.allowance = history.allowance.saturating_sub(history.searched);
                history.searched = 0;
                history.solved = ranges.to_vec();
            }
        }
        Ok(Reply::Method(counts))
    }

    /// Searches until the steps since the last solved box come to `allowance`.
    fn search_first(&mut self, question: Question, allowance: u64) -> Result<Option<i64>> {
        let (part, goal) = match (question.scope, question.goal) {
            (Scope::Box { .. }, _) => return Ok(None),
            // A search for the outcome would not reach everything.
            (Scope::Reachable(root), Goal::Outcome) => (root, Goal::Plies),
            (Scope::Reachable(part) | Scope::Position { part, .. }, goal) => (part, goal),
        };
        let history = &mut self.histories[goal];
        history.allowance = history.allowance.max(allowance);
        let left = history.allowance.saturating_sub(history.searched);
        if left == 0 {
            return Ok(None);
        }
        let budget = self.budget.clone();
        let before = budget.spent();
        let value = budget.within(left, || self.search(part, goal));
        self.histories[goal].searched += budget.spent() - before;
        match value {
            // A method may well stay within the limit.
            Err(error)
                if error.kind() == ErrorKind::Limit && !matches!(error.cause(), Cause::Stopped | Cause::Work) =>
            {
                self.searches[goal] = None;
                self.histories[goal].searched += left;
                Ok(None)
            }
            other => other,
        }
    }

    pub(super) fn search(&mut self, part: &Part, goal: Goal) -> Result<i64> {
        let search = match &mut self.searches[goal] {
            Some(search) => search,
            empty => {
                self.settings.trace.tell(&Event::ran("search", goal));
                empty.insert(Box::new(Search::new(goal, &self.instance.domains, &self.budget)?))
            }
        };
        let was_cyclic = search.cyclic;
        let oracle = Some(&mut self.oracle);
        let mut graph = GameGraph { machine: &mut self.machine, oracle, known: &self.known, budget: &self.budget };
        let value = search.solve(&mut graph, part)?;
        if search.cyclic && !was_cyclic {
            self.settings.trace.tell(&Event::Cycle);
        }
        Ok(value)
    }
}
