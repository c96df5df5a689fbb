//! Picks the method. Search goes first, since it touches only what is reached; it gets a share of what the best other
//! method would cost, and where that does not suffice, that method runs.

use super::goal::{Counts, Goal};
use super::layers::Layers;
use super::search::Search;
use super::store::{Packing, Store};
use super::sweep::Sweep;
use super::{Game, Known, Method, Solver, attempted};
use crate::error::{Cause, Error, Result, commas};
use crate::interval::Interval;
use crate::rules::Domain;
use crate::shape::{Declined, Model};

/// The steps of search before the shape of the rules is looked at.
const FIRST_TRY: u64 = 40_000;
/// The steps of search before going ply by ply.
const BEFORE_LAYERS: u64 = 2_000_000;
/// A sweep that would take more steps than this is not tried.
const HOPELESS: f64 = 1e13;

/// What has been tried for one goal.
#[derive(Default)]
pub struct History {
    /// The steps of search since another method last ran, and how many it may have before the next look.
    searched: u64,
    allowance: u64,
    /// The box that was last solved at once.
    wanted: Vec<Interval>,
    no_kernel: bool,
    pub no_array: bool,
    no_layers: bool,
}

impl History {
    /// Notes that the values of a box are now known.
    pub fn solved(&mut self, wanted: &[Interval]) {
        self.allowance = self.allowance.saturating_sub(self.searched);
        (self.searched, self.wanted) = (0, wanted.to_vec());
    }
}

/// Makes running out of memory a reason to try another method.
pub fn without_room(error: Error) -> Error {
    if error.cause() == Cause::Memory { Declined::from("it does not fit in memory").into() } else { error }
}

pub fn size(ranges: &[Interval]) -> f64 {
    ranges.iter().map(|range| range.len() as f64).product()
}

impl Solver {
    fn search(&mut self, part: &[i64], goal: Goal) -> Result<i64> {
        let search = match &mut self.searches[goal as usize] {
            Some(search) => search,
            empty => {
                self.settings.log.iter().for_each(|log| log(&format!("search, for the {}", goal.name())));
                empty.insert(Search::new(goal, &self.instance.domains, &self.budget)?.into())
            }
        };
        let was_cyclic = search.cyclic;
        let (machine, oracle) = (&mut self.machine, Some(&mut self.oracle));
        let value = search.solve(&mut Game { machine, oracle, known: &self.known, budget: &self.budget }, part)?;
        if search.cyclic && !was_cyclic {
            self.log(|| "retrograde analysis, since there is a cycle".into());
        }
        Ok(value)
    }

    /// Searches until the steps since the last other method come to `allowance`.
    pub(super) fn search_within(&mut self, part: &[i64], goal: Goal, allowance: u64) -> Result<Option<i64>> {
        let (budget, history) = (self.budget.clone(), &mut self.plans[goal as usize]);
        history.allowance = history.allowance.max(allowance);
        let (left, before) = (history.allowance.saturating_sub(history.searched), budget.spent());
        if left == 0 || self.settings.method != Method::Fastest {
            return Ok(None);
        }
        let value = budget.within(left, || self.search(part, goal));
        self.plans[goal as usize].searched += budget.spent() - before;
        match value {
            // Another method may well stay within the limit.
            Err(error)
                if error.kind() == crate::ErrorKind::Limit
                    && !matches!(error.cause(), Cause::Stopped | Cause::Work) =>
            {
                self.searches[goal as usize] = None;
                self.plans[goal as usize].searched += left;
                Ok(None)
            }
            other => other,
        }
    }

    pub(super) fn may_use_kernels(&self) -> bool {
        #[cfg(test)]
        if self.settings.method == Method::Kernels {
            return true;
        }
        self.settings.method == Method::Fastest && Model::suits(&self.instance.rules)
    }

    fn may_use_layers(&self, goal: Goal) -> bool {
        #[cfg(test)]
        if self.settings.method == Method::Layers {
            return !self.instance.rules.splits;
        }
        self.settings.method == Method::Fastest
            && !self.instance.rules.splits
            && !self.oracle.covers(&self.instance, goal)
    }

    /// The value of a part, without asking the laws about the part itself.
    pub(super) fn searched(&mut self, part: &[i64], goal: Goal) -> Result<i64> {
        if let Some(value) = self.known.value(part, goal).or_else(|| self.searches[goal as usize].as_mut()?.known(part))
        {
            return Ok(value);
        }
        if self.may_use_kernels() && !self.plans[goal as usize].no_kernel {
            let first_try = if self.oracle.covers(&self.instance, goal) { 50 * FIRST_TRY } else { FIRST_TRY };
            if let Some(value) = self.search_within(part, goal, first_try)? {
                return Ok(value);
            }
            if let Some(value) = self.by_kernel(part, goal)? {
                return Ok(value);
            }
        }
        if !self.plans[goal as usize].no_array
            && self.may_use_array(goal)
            && let Some(value) = self.by_array(part, goal)?
        {
            return Ok(value);
        }
        // For outcomes, search can stop at the first win, which usually saves more than layers do.
        if self.may_use_layers(goal)
            && !self.plans[goal as usize].no_layers
            && (goal != Goal::Outcome || self.settings.method != Method::Fastest)
        {
            if let Some(value) = self.search_within(part, goal, BEFORE_LAYERS)? {
                return Ok(value);
            }
            self.plans[goal as usize].no_layers = self.known.layers[goal as usize].take().is_some();
            self.known.layers[goal as usize] = self.layers(part, goal, false)?;
        }
        self.known.value(part, goal).map_or_else(|| self.search(part, goal), Ok)
    }

    /// How the positions met so far pack into a word.
    fn packing(&self, root: &[i64]) -> Result<Packing> {
        let packing = match self.searches.iter().flatten().max_by_key(|search| search.store.len()) {
            Some(search) => search.store.packing().cloned(),
            None => Packing::new(root, &self.instance.domains),
        };
        packing.ok_or_else(|| Declined::from("the positions do not fit in a word").into())
    }

    fn census(&mut self, root: &[i64]) -> Result<Option<Counts>> {
        let counted =
            self.packing(root).and_then(|packing| super::census::count(&self.instance, root, &packing, &self.budget));
        let counted = attempted(counted.map_err(without_room))?;
        self.log(|| {
            counted.as_ref().map_or_else(|why| format!("no census: {}", why.0), |_| "a census, ply by ply".into())
        });
        Ok(counted.ok())
    }

    fn layers(&mut self, root: &[i64], goal: Goal, counting: bool) -> Result<Option<Layers>> {
        let packing = self.packing(root);
        let solve = |packing| Layers::solve(&self.instance, root, goal, &packing, counting, &self.budget);
        let layers = attempted(packing.and_then(solve))?;
        self.plans[goal as usize].no_layers |= layers.is_err();
        self.log(|| match &layers {
            Ok(_) => format!("ply by ply, for the {}", goal.name()),
            Err(why) => format!("not ply by ply: {}", why.0),
        });
        Ok(layers.ok())
    }

    /// The types of a state that is all numbers.
    pub(super) fn types(&self) -> Vec<Interval> {
        self.instance.domains.iter().filter_map(Domain::numbers).collect()
    }

    /// The boxes to try for `part`. Where questions keep coming from beyond the last, the first is larger than they need.
    pub(super) fn boxes_for(&self, part: &[i64], goal: Goal) -> Vec<Vec<Interval>> {
        let exact: Vec<Interval> = part[..part.len() - 1].iter().map(|&word| Interval::point(word)).collect();
        let grown = |((old, new), ty): ((&Interval, &Interval), Interval)| {
            let margin = old.join(*new).len() as i128;
            Interval {
                low: if new.low < old.low { new.low - margin } else { old.low },
                high: if new.high > old.high { new.high + margin } else { old.high },
            }
            .meet(ty)
        };
        let larger: Vec<Interval> =
            self.plans[goal as usize].wanted.iter().zip(&exact).zip(self.types()).map(grown).collect();
        [larger, exact].into_iter().filter(|wanted| !wanted.is_empty()).collect()
    }

    fn by_kernel(&mut self, part: &[i64], goal: Goal) -> Result<Option<i64>> {
        if part.len() == 2 && self.solve_heap(part[0], goal)? {
            return Ok(self.known.value(part, goal));
        }
        let (rules, mut why) = (self.instance.rules.clone(), Declined::from(""));
        let model = match self.model() {
            Ok(model) => model,
            Err(why) => return Ok(self.give_up_kernels(goal, &why)),
        };
        for wanted in self.boxes_for(part, goal) {
            let sweep = Sweep::new(&rules, &model, &wanted, goal)
                .and_then(|sweep| if sweep.cost() < HOPELESS { Ok(sweep) } else { Err("the box is too large".into()) });
            if let Ok(sweep) = &sweep
                && let Some(value) = self.search_within(part, goal, (sweep.cost() / 6.0) as u64)?
            {
                return Ok(Some(value));
            }
            match self.run_sweep(sweep, &wanted, goal, false)? {
                Ok(_) => return Ok(self.known.value(part, goal)),
                Err(declined) => why = declined,
            }
        }
        Ok(self.give_up_kernels(goal, &why))
    }

    fn give_up_kernels<T>(&mut self, goal: Goal, why: &Declined) -> Option<T> {
        self.plans[goal as usize].no_kernel = true;
        self.log(|| format!("no sweep: {}", why.0));
        None
    }

    fn run_sweep(
        &mut self,
        sweep: Result<Sweep, Declined>,
        wanted: &[Interval],
        goal: Goal,
        counting: bool,
    ) -> Result<Result<Counts, Declined>> {
        if sweep.is_ok() && !counting {
            self.known.swept[goal as usize] = None;
        }
        let before = self.budget.spent();
        let swept = attempted(
            sweep.map_err(Error::from).and_then(|sweep| sweep.run(counting, &self.budget).map_err(without_room)),
        )?;
        // A sweep can cost far more than was reckoned, even in vain. Search gets a share of that before the next.
        let (history, share) = (&mut self.plans[goal as usize], (self.budget.spent() - before) / 2);
        history.allowance += share;
        Ok(swept.map(|swept| {
            self.log(|| format!("{}, for the {}", swept.method, goal.name()));
            let counts = swept.counts;
            if !counting {
                self.plans[goal as usize].solved(wanted);
                self.known.swept[goal as usize] = Some(swept);
            }
            counts
        }))
    }

    /// Solves the box `wanted` at once, if a kernel can and that is likely to be faster than one search after another.
    fn solve_box(&mut self, wanted: &[Interval], goal: Goal, counting: bool) -> Result<Option<Counts>> {
        let (goal, rules) =
            (if goal == Goal::Outcome { self.outcome_goal() } else { goal }, self.instance.rules.clone());
        let size = size(wanted);
        if !self.may_use_kernels()
            || self.oracle.covers(&self.instance, Goal::Outcome) && goal != Goal::Plies
            || size < 64.0 && self.settings.method == Method::Fastest
        {
            return Ok(None);
        }
        if let ([heaps], true) = (wanted, goal == Goal::Grundy || !counting)
            && self.solve_heap(heaps.high as i64, goal)?
        {
            return Ok(None);
        }
        let model = self.model();
        let sweep = model.as_ref().map_err(Declined::clone).and_then(|model| Sweep::new(&rules, model, wanted, goal));
        let is_worth_it = |sweep: &Sweep| sweep.cost() < (size * 2e4).clamp(1e7, HOPELESS);
        let sweep = sweep.and_then(|sweep| {
            if is_worth_it(&sweep) {
                Ok(sweep)
            } else {
                Err("play reaches far beyond the positions asked about".into())
            }
        });
        match self.run_sweep(sweep, wanted, goal, counting)? {
            Ok(counts) => Ok(Some(counts)),
            Err(why) => {
                self.log(|| format!("no sweep of the whole table: {}", why.0));
                self.table_in_array(wanted, goal, counting)
            }
        }
    }

    /// Says that the values of all the positions in a box, within the types, are about to be asked for.
    pub fn prepare(&mut self, wanted: &[Interval], goal: Goal) -> Result<()> {
        self.solve_box(wanted, goal, false).map(drop)
    }

    /// The outcomes in a box with the first player to move, if they can be counted without asking for each.
    pub fn count_box(&mut self, wanted: &[Interval]) -> Result<Option<Counts>> {
        self.solve_box(wanted, Goal::Outcome, true)
    }

    /// Every part that play can reach from `root`, in the order found.
    pub fn reachable(&mut self, root: &[i64]) -> Result<Store> {
        let (mut store, budget) = (Store::new(&self.instance.domains, &self.budget)?, &self.budget);
        let graph = &mut Game { machine: &mut self.machine, oracle: None, known: &Known::default(), budget };
        super::frontier::explore(graph, root, &mut store, budget)?;
        self.log(|| format!("{} positions reached", commas(store.len())));
        Ok(store)
    }

    /// The outcomes of all that play can reach from `root`.
    pub fn count_reachable(&mut self, root: &[i64]) -> Result<Counts> {
        let goal = self.outcome_goal();
        if self.may_use_layers(Goal::Outcome) {
            // A short search shows how wide the fields of a position get.
            let is_small = self
                .search_within(root, if goal == Goal::Outcome { Goal::Plies } else { goal }, 5 * FIRST_TRY)?
                .is_some();
            if !is_small
                && goal == Goal::Outcome
                && let Some(counts) = self.census(root)?
            {
                return Ok(counts);
            }
            if let Some(layers) = if is_small { None } else { self.layers(root, goal, true)? } {
                return Ok(layers.counts);
            }
        }
        let (store, mut words, mut counts) = (self.reachable(root)?, Vec::new(), Counts::default());
        for id in (0..store.len() as u32).rev() {
            store.position(id, &mut words);
            counts.tally(self.value(&words, Goal::Outcome)?);
        }
        Ok(counts)
    }
}
