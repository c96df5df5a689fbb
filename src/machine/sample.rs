//! Values drawn from declared types: every one in order of size, or at random in the shapes that problems ask for.

use super::{Program, Setup, Value};
use crate::index::ToIndex;
use crate::interval::Interval;
use crate::limits::Budget;
use crate::rules::{Domain, Line};
use fastrand::Rng;
use std::sync::Arc;

/// A value for some of the params and state variables, by variable.
pub type Case = Vec<Option<Value>>;

/// How far from zero an integer goes where nothing bounds it.
const OPEN_END: i128 = 1000;
const MAX_LEN: i128 = 2000;

/// What the user has said of one variable, beyond its type.
#[derive(Clone, Default)]
pub struct Narrowing {
    pub fixed: Option<Value>,
    pub range: Option<Interval>,
    pub len: Option<Interval>,
}

impl Narrowing {
    /// Nothing but the values in `fixed`.
    pub fn of(fixed: &Case) -> Vec<Self> {
        fixed.iter().map(|fixed| Self { fixed: fixed.clone(), ..Self::default() }).collect()
    }

    pub fn admits(&self, value: &Value) -> bool {
        fn is_within(value: &Value, range: Interval) -> bool {
            value.number().is_none_or(|number| range.contains(number))
                && value.items().iter().all(|item| is_within(item, range))
        }
        self.fixed.as_ref().is_none_or(|fixed| fixed == value)
            && self.range.is_none_or(|range| is_within(value, range))
            && self.len.is_none_or(|len| len.contains(value.len() as i64))
    }
}

/// Whether a case keeps to what has been said of each variable.
pub fn is_within(case: &Case, narrowings: &[Narrowing]) -> bool {
    case.iter().zip(narrowings).all(|(value, narrowing)| value.as_ref().is_none_or(|value| narrowing.admits(value)))
}

pub struct Sampler {
    pub program: Arc<Program>,
    pub budget: Budget,
    /// The variables to give a value, in declared order.
    pub variables: Vec<usize>,
    /// Those that get a list, as a sum.
    pub sums: Vec<usize>,
    /// Groups of lists that have one length.
    pub parallel: Vec<Vec<usize>>,
    /// By variable.
    pub narrowings: Vec<Narrowing>,
    /// Whether text may be empty, which a word of an input cannot.
    pub empty_text: bool,
    /// The most elements of any list.
    pub most_len: i128,
}

/// Walks all the cases of one size, then all of the next. The size of a case is how far each number, length and letter
/// is from its simplest, added up.
#[derive(Default)]
pub struct Odometer {
    pub size: u64,
    /// Each pick so far, and the largest that it could have been.
    picks: Vec<(u64, u64)>,
    at: usize,
    left: u64,
    /// Whether some pick of this size was held back by the size.
    held_back: bool,
    pub exhausted: bool,
}

impl Odometer {
    pub fn at_size(size: u64) -> Self {
        Self { size, ..Self::default() }
    }
}

pub enum Source<'s> {
    InOrder(&'s mut Odometer),
    /// With the largest distance from the simplest value for numbers, and for lengths.
    Random(&'s mut Rng, u64, u64),
    /// One number is pinned, and each of the others is small or a landmark. `drawn` counts the numbers so far.
    Around {
        rng: &'s mut Rng,
        landmarks: &'s [i64],
        pin: Pin,
        drawn: usize,
    },
}

/// A value for one of the numbers of a case, which are counted in the order in which they are drawn.
#[derive(Clone, Copy)]
pub struct Pin {
    pub place: usize,
    pub value: i64,
}

impl Source<'_> {
    /// A number below `count`.
    fn pick(&mut self, count: u128, is_len: bool) -> u64 {
        let last = (count - 1).min(u64::MAX.into()) as u64;
        match self {
            Source::Random(rng, numbers, lens) => {
                let most = last.min(if is_len { *lens } else { *numbers });
                if rng.u8(..8) == 0 { most } else { rng.u64(..=most) }
            }
            Source::Around { rng, .. } => rng.u64(..=last.min(if is_len { 5 } else { 12 })),
            Source::InOrder(odometer) => {
                odometer.held_back |= last > odometer.left;
                if odometer.at == odometer.picks.len() {
                    odometer.picks.push((0, last.min(odometer.left)));
                }
                let pick = odometer.picks[odometer.at].0;
                odometer.at += 1;
                odometer.left -= pick;
                pick
            }
        }
    }

    /// A number of `range`, those nearest to zero first.
    fn number(&mut self, range: Interval, is_len: bool) -> Option<i64> {
        let origin = (!range.is_empty()).then(|| range.nearest_to_zero())?;
        if let Source::Around { rng, landmarks, pin, drawn } = self
            && !is_len
        {
            let is_pinned = *drawn == pin.place;
            *drawn += 1;
            let wanted = if is_pinned { pin.value } else { *rng.choice(*landmarks)? };
            if is_pinned || rng.bool() && range.contains(wanted) {
                return i128::from(wanted).clamp(range.low, range.high).try_into().ok();
            }
        }
        let rank = i128::from(self.pick(range.len(), is_len));
        let both = (origin - range.low).min(range.high - origin);
        let offset = if rank <= 2 * both {
            (rank + 1) / 2 * (rank % 2 * 2 - 1)
        } else {
            (rank - both) * if range.high - origin > both { 1 } else { -1 }
        };
        (origin + offset).try_into().ok()
    }
}

pub fn int_range(domain: &Domain, narrowing: &Narrowing) -> Interval {
    let &Domain::Int { low, high } = domain else { return Interval::TRUTH };
    let own = Interval::between(low, high);
    let open = Interval::new(low.map_or(-OPEN_END, Into::into), high.map_or(OPEN_END.max(own.low + 10), Into::into));
    own.meet(narrowing.range.unwrap_or(open))
}

/// The type of a node, if `element` is a pair of numbers.
pub fn edge_node(element: &Domain) -> Option<&Domain> {
    let is_pair = element.len() == Some(&2) || matches!(element, Domain::Tuple(fields) if fields.len() == 2);
    let is_node = |at: usize| matches!(element.element(at), Some(Domain::Int { .. }));
    element.element(0).filter(|_| is_pair && is_node(0) && is_node(1))
}

/// Gives a random list one of the shapes that guarantees ask for, which chance alone seldom meets.
fn reshape(items: &mut [Value], element: &Domain, narrowing: &Narrowing, rng: &mut Rng) {
    let len = items.len() as i64;
    let range = int_range(element, narrowing);
    let simplest = 0.clamp(range.low, range.high.max(range.low)) as i64;
    match (element, rng.u8(..12)) {
        (_, 0) => items.sort(),
        (_, 1) => (0..items.len() / 2).for_each(|at| items[items.len() - 1 - at] = items[at].clone()),
        (Domain::Int { .. }, style @ 2..=7) => {
            // Distinct and ascending; perhaps from the least value, perhaps without gaps, perhaps shuffled.
            let gap = if style < 5 { 1 } else { rng.i64(1..=8) };
            let mut next = simplest + i64::from(style == 4) + if style == 7 { rng.i64(0..4) } else { 0 };
            for item in items.iter_mut() {
                *item = Value::Int(next);
                next = next.saturating_add(rng.i64(1..=gap));
            }
            if rng.bool() {
                rng.shuffle(items);
            }
        }
        (Domain::Int { .. }, 8) => (0..)
            .zip(items.iter_mut())
            .for_each(|(at, item)| *item = Value::Int(simplest.saturating_add(rng.i64(0..=at)))),
        (Domain::Int { .. }, 9) if len > 0 => items[rng.usize(..len.to_index())] = Value::Int(simplest),
        (_, 2..=8) if let Some(node) = edge_node(element) => {
            let first = int_range(node, narrowing).low.clamp(0, 1 << 40) as i64;
            let mut names: Vec<i64> = (first..=first + len).collect();
            let style = rng.u8(..3);
            if style > 0 {
                rng.shuffle(&mut names);
            }
            for (at, item) in items.iter_mut().enumerate() {
                let mut edge = vec![names[rng.usize(..=at)], names[at + 1]];
                if style == 1 {
                    edge.sort_unstable();
                }
                *item = edge.into();
            }
        }
        (Domain::List { element: node, len: row, .. }, 2..=9)
            if matches!(**node, Domain::Int { .. } | Domain::Bool)
                && row.is_none_or(|row| row == len)
                && i128::from(len) <= MAX_LEN =>
        {
            let mut joined = vec![vec![false; items.len()]; items.len()];
            let density = rng.u8(..100);
            for (u, tree) in (1..items.len()).map(|u| (u, rng.usize(..u))).collect::<Vec<_>>() {
                (0..u)
                    .filter(|&v| v == tree || rng.u8(..) < density)
                    .for_each(|v| (joined[u][v], joined[v][u]) = (true, true));
            }
            let first = int_range(node, narrowing).low.clamp(0, 1) as i64;
            for (item, row_of) in items.iter_mut().zip(joined) {
                let neighbours = (first..).zip(&row_of).filter(|pair| *pair.1).map(|pair| pair.0);
                *item = if row.is_some() {
                    row_of.iter().map(|&bit| i64::from(bit)).collect::<Vec<_>>().into()
                } else {
                    neighbours.collect::<Vec<_>>().into()
                };
            }
        }
        _ => {}
    }
}

impl Sampler {
    fn new(program: &Arc<Program>, budget: &Budget, variables: Vec<usize>) -> Self {
        let narrowings = vec![Narrowing::default(); program.rules.variables.len()];
        Self {
            program: program.clone(),
            budget: budget.clone(),
            variables,
            sums: Vec::new(),
            parallel: Vec::new(),
            narrowings,
            empty_text: true,
            most_len: MAX_LEN,
        }
    }

    /// For positions: the state, and the params that the game reads or that are `fixed`.
    pub fn of_game(program: &Arc<Program>, budget: &Budget, fixed: &Case) -> Self {
        let rules = &program.rules;
        let read = rules.params_behind(rules.game_globals());
        let is_drawn = |&variable: &usize| {
            rules.variables[variable].global.is_none() || fixed[variable].is_some() || read.contains(&variable)
        };
        let mut sampler = Self::new(program, budget, (0..fixed.len()).filter(is_drawn).collect());
        for (narrowing, value) in sampler.narrowings.iter_mut().zip(fixed) {
            narrowing.fixed.clone_from(value);
        }
        sampler
    }

    /// How many integers were drawn for `case`.
    pub fn numbers_drawn(&self, case: &Case) -> usize {
        fn count(value: &Value) -> usize {
            usize::from(matches!(value, Value::Int(_))) + value.items().iter().map(count).sum::<usize>()
        }
        let drawn = case.iter().zip(&self.narrowings).filter(|(_, narrowing)| narrowing.fixed.is_none());
        drawn.filter_map(|(value, _)| value.as_ref()).map(count).sum()
    }

    /// For the cases of the game's input.
    pub fn of_input(program: &Arc<Program>, budget: &Budget) -> Self {
        let layout = &program.rules.layout;
        let variables = (0..program.rules.variables.len()).filter(|&variable| layout.reads(variable)).collect();
        let parallel = layout.lines().filter(|line| matches!(line, Line::Each(_))).map(Line::variables).collect();
        Self { sums: layout.sums.clone(), parallel, empty_text: false, ..Self::new(program, budget, variables) }
    }

    /// `len` is for the outermost list only.
    fn value(
        &self,
        domain: &Domain,
        narrowing: &Narrowing,
        len: Option<Interval>,
        source: &mut Source,
    ) -> Option<Value> {
        let mut length = |least: i128| {
            let own = domain.len().map_or(Interval::new(least, self.most_len), |&len| Interval::point(len));
            source.number(len.map_or(own, |len| own.meet(len)).at_most(self.most_len), true)
        };
        Some(match domain {
            Domain::Int { .. } => Value::Int(source.number(int_range(domain, narrowing), false)?),
            Domain::Bool => Value::Bool(source.pick(2, false) == 1),
            Domain::Tuple(fields) => Value::List(
                fields.iter().map(|field| self.value(field, narrowing, None, source)).collect::<Option<_>>()?,
            ),
            Domain::List { element, distinct, .. } => {
                let mut items: Vec<Value> =
                    (0..length(0)?).map(|_| self.value(element, narrowing, None, source)).collect::<Option<_>>()?;
                if let Source::Random(rng, ..) = source {
                    reshape(&mut items, element, narrowing, rng);
                }
                if *distinct {
                    items.sort_unstable();
                    items.dedup();
                }
                Value::List(items)
            }
            Domain::Text { alphabet, .. } => {
                let len = length((!self.empty_text).into())?;
                let letters = alphabet.clone().unwrap_or_else(|| ('a'..='z').collect());
                (len > 0 || self.empty_text).then_some(())?;
                let mut text: Vec<char> = (0..len)
                    .map(|_| letters.get(source.pick(letters.len().max(1) as u128, false).to_index()).copied())
                    .collect::<Option<_>>()?;
                match if let Source::Random(rng, ..) = source { rng.u8(..8) } else { 7 } {
                    0 | 1 => (0..text.len() / 2).for_each(|at| text[len.to_index() - 1 - at] = text[at]),
                    2 => text.sort_unstable(),
                    _ => {}
                }
                Value::Text(text.into_iter().collect())
            }
        })
    }

    /// The type of a variable, given the params of `case`.
    pub fn domain(&self, setup: &mut Setup, variable: usize) -> Option<Domain> {
        setup.domain(variable).ok().map(|domain| if self.sums.contains(&variable) { domain.summed() } else { domain })
    }

    /// `None` where the picks lead to no value of some type.
    pub fn draw(&self, source: &mut Source) -> Option<Case> {
        self.draw_by(|variable, domain, len| self.value(domain, &self.narrowings[variable], len, source))
    }

    /// A random case in which each variable has a reach of its own, for its numbers and for its lengths. `restyle` may
    /// change each value that is drawn.
    pub fn draw_shaped(
        &self,
        rng: &mut Rng,
        reach: impl Fn(usize, &mut Rng) -> (u64, u64),
        restyle: impl Fn(&mut Value, &Domain, &Narrowing, &mut Rng),
    ) -> Option<Case> {
        self.draw_by(|variable, domain, len| {
            let (numbers, lens) = reach(variable, rng);
            let mut source = Source::Random(rng, numbers, lens);
            let mut value = self.value(domain, &self.narrowings[variable], len, &mut source)?;
            restyle(&mut value, domain, &self.narrowings[variable], rng);
            Some(value)
        })
    }

    fn draw_by(&self, mut value_of: impl FnMut(usize, &Domain, Option<Interval>) -> Option<Value>) -> Option<Case> {
        let mut setup = Setup::new(&self.program, &self.budget).ok()?;
        let mut case: Case = vec![None; self.narrowings.len()];
        for &variable in &self.variables {
            let domain = self.domain(&mut setup, variable)?;
            let narrowing = &self.narrowings[variable];
            let partner = self
                .parallel
                .iter()
                .filter(|group| group.contains(&variable))
                .flatten()
                .find_map(|&other| case[other].as_ref());
            let len = partner.map(|partner| Interval::point(partner.len() as i64)).or(narrowing.len);
            let value = narrowing.fixed.clone().or_else(|| value_of(variable, &domain, len))?;
            value.clone().admit(&domain).ok()?;
            if self.program.rules.variables[variable].global.is_some() {
                setup.set(variable, value.clone()).ok()?;
            }
            case[variable] = Some(value);
        }
        Some(case)
    }

    /// The next case in order of size, if this turn of the odometer gives one.
    pub fn next_in_order(&self, odometer: &mut Odometer) -> Option<Case> {
        odometer.at = 0;
        odometer.left = odometer.size;
        let case = self.draw(&mut Source::InOrder(odometer)).filter(|_| odometer.left == 0);
        while odometer.picks.last().is_some_and(|pick| pick.0 == pick.1) {
            odometer.picks.pop();
        }
        // Only the last pick can use up what is left of the size, so it jumps there.
        let is_last = odometer.picks.len() == odometer.at
            && self.program.rules.variables.iter().all(|variable| !variable.ty.on_heap())
            && self.sums.is_empty();
        match odometer.picks.last_mut() {
            Some(pick) => pick.0 = if is_last && odometer.at == self.variables.len() { pick.1 } else { pick.0 + 1 },
            None => (odometer.exhausted, odometer.size) = (!std::mem::take(&mut odometer.held_back), odometer.size + 1),
        }
        case
    }

    /// A random case whose numbers and lengths are at most about `reach` from the simplest.
    pub fn random(&self, rng: &mut Rng, reach: u64) -> Option<Case> {
        let mut scale = |most: u64| (most.max(2) as f64).powf(rng.f64().sqrt()).round() as u64;
        let numbers = scale(reach);
        let lens = scale(reach.min(40));
        self.draw(&mut Source::Random(rng, numbers, lens))
    }
}
