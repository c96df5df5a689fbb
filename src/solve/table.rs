//! Every position in some ranges, or all that play can reach, with its value.

use super::oracle::LawsUsed;
use super::{Counts, Goal, Settings, Solver};
use crate::error::{Cause, Error, Result};
use crate::interval::Interval;
use crate::machine::sample::{Case, Narrowing};
use crate::machine::{Position, Program, Setup, Value};
use crate::rules::Domain;
use std::collections::HashMap;
use std::sync::Arc;

pub struct Row<'r> {
    /// By variable.
    pub values: &'r Case,
    pub turn: i64,
    pub value: i64,
}

pub struct Table {
    program: Arc<Program>,
    settings: Settings,
    narrowings: Vec<Narrowing>,
    turn: i64,
    pub goal: Goal,
    pub reachable: bool,
    solvers: HashMap<Case, Solver>,
    pub laws_used: LawsUsed,
}

/// The values that one variable takes.
enum Span {
    /// A param that nothing gives a value.
    Unset,
    One(Value),
    Numbers(Interval, bool),
    Many(Vec<Value>),
}

/// Every value of a list or text type, in order. `len` is for the outermost list.
fn all_values(domain: &Domain, narrowing: &Narrowing, len: Option<Interval>, name: &str) -> Result<Vec<Value>> {
    let too_many =
        || Error::limit(format!("`{name}` has too many values to list")).help("narrow its range or its length");
    let (elements, bag) = match domain {
        Domain::Bool => return Ok(vec![false.into(), true.into()]),
        Domain::Int { .. } => {
            let range = numbers(domain, narrowing, name)?;
            return if range.len() > 1 << 22 {
                Err(too_many())
            } else {
                Ok((range.low..=range.high).map(|n| Value::Int(n as i64)).collect())
            };
        }
        Domain::List { element, bag, .. } => (all_values(element, narrowing, None, name)?, *bag),
        Domain::Text { alphabet, .. } => (
            alphabet
                .clone()
                .unwrap_or_else(|| ('a'..='z').collect())
                .iter()
                .map(|c| Value::Text(c.to_string()))
                .collect(),
            false,
        ),
    };
    let lens = domain.len().map(|&own| len.map_or(Interval::point(own), |len| len.meet(Interval::point(own)))).or(len);
    let lens = lens.ok_or_else(|| {
        Error::input(format!("`{name}` has no fixed length"))
            .hint(format!("give it a value, or a range of lengths: `{name}.len=1..4`"))
    })?;
    let (mut all, mut lists) = (Vec::new(), vec![Vec::<usize>::new()]);
    for len in 0..=lens.high {
        let value = |list: &Vec<usize>| {
            let items = list.iter().map(|&at| elements[at].clone());
            if let Domain::Text { .. } = domain {
                Value::Text(items.map(|item| item.bare()).collect())
            } else {
                Value::List(items.collect())
            }
        };
        all.extend(lists.iter().filter(|_| len >= lens.low).map(value));
        let from = |list: &Vec<usize>| if bag { list.last().copied().unwrap_or(0) } else { 0 };
        if len < lens.high
            && (lists.iter().map(|list| elements.len() - from(list)).sum::<usize>() + all.len() + 1)
                * (len as usize + 1)
                > 1 << 25
        {
            return Err(too_many());
        }
        lists = lists
            .iter()
            .filter(|_| len < lens.high)
            .flat_map(|list| (from(list)..elements.len()).map(move |at| [&list[..], &[at]].concat()))
            .collect();
    }
    Ok(all)
}

fn numbers(domain: &Domain, narrowing: &Narrowing, name: &str) -> Result<Interval> {
    let own = domain.numbers().unwrap_or(Interval::TRUTH);
    let endless = || {
        Error::input(format!("`{name}` has endlessly many values"))
            .hint(format!("give it a range, as in `{name}=0..20`"))
    };
    Some(narrowing.range.map_or(own, |range| own.meet(range)))
        .filter(|range| range.within(Interval::WORD))
        .ok_or_else(endless)
}

impl Table {
    pub fn new(
        program: &Arc<Program>,
        settings: &Settings,
        narrowings: Vec<Narrowing>,
        turn: i64,
        goal: Goal,
        reachable: bool,
    ) -> Result<Self> {
        let table = Self {
            program: program.clone(),
            settings: settings.clone(),
            narrowings,
            turn,
            goal,
            reachable,
            solvers: HashMap::new(),
            laws_used: LawsUsed::none(&program.rules),
        };
        if let Some(&ranged) = program.rules.state.iter().find(|&&variable| reachable && table.is_ranged(variable)) {
            let name = &program.rules.variables[ranged].name;
            return Err(Error::input(format!("`--reachable` needs one start position, so `{name}` needs one value")));
        }
        Ok(table)
    }

    fn is_ranged(&self, variable: usize) -> bool {
        let (Narrowing { fixed, range, len }, declared) =
            (&self.narrowings[variable], &self.program.rules.variables[variable]);
        fixed.is_none() && (range.is_some() || len.is_some() || declared.global.is_none() && declared.default.is_none())
    }

    fn is_param(&self, variable: usize) -> bool {
        self.program.rules.variables[variable].global.is_some()
    }

    /// The state variables and the ranged params.
    pub fn columns(&self) -> Vec<usize> {
        (0..self.narrowings.len()).filter(|&variable| !self.is_param(variable) || self.is_ranged(variable)).collect()
    }

    fn span(&self, variable: usize, case: &Case) -> Result<Span> {
        let (narrowing, name) = (&self.narrowings[variable], &self.program.rules.variables[variable].name);
        let mut setup = Setup::with(&self.program, &self.settings.budget, &case[..variable])?;
        Ok(match &narrowing.fixed {
            Some(value) => Span::One(value.clone()),
            None if !self.is_ranged(variable) => {
                if self.is_param(variable) {
                    Span::Unset
                } else {
                    setup.default(variable)?.map_or(Span::Unset, Span::One)
                }
            }
            None => match setup.domain(variable)? {
                domain @ Domain::Int { .. } if narrowing.len.is_some() && !self.is_param(variable) => {
                    Span::Many(all_values(&domain.summed(), narrowing, narrowing.len, name)?)
                }
                domain @ (Domain::Int { .. } | Domain::Bool) => {
                    Span::Numbers(numbers(&domain, narrowing, name)?, domain == Domain::Bool)
                }
                domain => Span::Many(all_values(&domain, narrowing, narrowing.len, name)?),
            },
        })
    }

    /// Calls `visit` for each way to give `variables` their values, the last running fastest.
    fn walk(
        &mut self,
        variables: &[usize],
        case: &mut Case,
        spans: &mut [Option<Arc<Span>>],
        visit: &mut dyn FnMut(&mut Self, &mut Case) -> Result<()>,
    ) -> Result<()> {
        let Some((&variable, rest)) = variables.split_first() else { return visit(self, case) };
        let span = spans[variable].clone().map_or_else(|| self.span(variable, case).map(Arc::new), Ok)?;
        spans[variable] = Some(span.clone());
        let mut with = |value: Option<Value>| {
            case[variable] = value;
            if self.is_param(variable) {
                spans[variable + 1..].fill(None);
            }
            self.walk(rest, case, spans, visit)
        };
        match &*span {
            Span::Unset => with(None),
            Span::One(value) => with(Some(value.clone())),
            Span::Numbers(range, is_bool) => (range.low..=range.high)
                .try_for_each(|n| with(Some(if *is_bool { Value::Bool(n == 1) } else { Value::Int(n as i64) }))),
            Span::Many(values) => values.iter().try_for_each(|value| with(Some(value.clone()))),
        }
    }

    fn for_each(
        &mut self,
        variables: &[usize],
        case: &Case,
        visit: &mut dyn FnMut(&mut Self, &mut Case) -> Result<()>,
    ) -> Result<()> {
        self.walk(variables, &mut case.clone(), &mut vec![None; case.len()], visit)
    }

    fn params(&self) -> Vec<usize> {
        (0..self.narrowings.len()).filter(|&variable| self.is_param(variable)).collect()
    }

    /// Each ranged variable with all the values that it takes, if they are numbers.
    pub fn axes(&mut self) -> Result<Option<Vec<(usize, Interval)>>> {
        let ranged: Vec<usize> = (0..self.narrowings.len()).filter(|&variable| self.is_ranged(variable)).collect();
        let (mut hulls, mut are_numbers) = (vec![None::<Interval>; ranged.len()], !self.reachable);
        self.for_each(&self.params(), &vec![None; self.narrowings.len()], &mut |table, case| {
            for (&variable, hull) in ranged.iter().zip(&mut hulls) {
                match table.span(variable, case)? {
                    Span::Numbers(range, _) if !range.is_empty() => {
                        *hull = Some(hull.map_or(range, |hull| hull.join(range)))
                    }
                    span => are_numbers &= matches!(span, Span::Numbers(..)),
                }
            }
            Ok(())
        })?;
        Ok(ranged
            .into_iter()
            .zip(hulls)
            .map(|(variable, hull)| Some((variable, hull?)))
            .collect::<Option<_>>()
            .filter(|_| are_numbers))
    }

    /// The state as a box, with the params of `case`.
    fn state_box(&self, case: &Case, solver: &Solver) -> Result<Option<Vec<Interval>>> {
        let mut ranges = Vec::new();
        for (&variable, domain) in self.program.rules.state.iter().zip(&solver.instance.domains) {
            match self.span(variable, case)? {
                Span::Numbers(range, _) if !range.is_empty() => ranges.push(range),
                Span::One(value) if let (Some(number), Ok(())) = (value.number(), value.clone().admit(domain)) => {
                    ranges.push(Interval::point(number))
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(ranges))
    }

    /// A solver for the params of `case`; `None` where they are ranged and a `require` line excludes them.
    fn solver(&self, case: &Case) -> Result<Option<Solver>> {
        let instance = match Setup::with(&self.program, &self.settings.budget, case)?.finish(&[]) {
            Err(error)
                if error.cause() == Cause::ExcludedParams
                    && self.params().iter().any(|&param| self.is_ranged(param)) =>
            {
                return Ok(None);
            }
            other => other?,
        };
        let solver = Solver::new(&instance, &self.settings)?;
        solver.require_defined(self.goal).map(|()| Some(solver))
    }

    /// The position in `case`, unless it does not exist.
    fn place(&self, case: &Case, solver: &mut Solver, state: &mut Vec<Value>, position: &mut Position) -> Result<bool> {
        state.clear();
        state.extend(self.program.rules.state.iter().filter_map(|&variable| case[variable].clone()));
        // A given value may lie outside the types for only some of the ranged params.
        match solver.instance.fill(state, self.turn, position) {
            Err(error)
                if error.kind() == crate::ErrorKind::Input
                    && self.params().iter().any(|&param| self.is_ranged(param)) =>
            {
                return Ok(false);
            }
            other => other?,
        }
        self.settings.budget.spend(1)?;
        position.parts().try_fold(true, |exists, part| Ok(exists && solver.machine.exists(part)?))
    }

    fn start(&self, case: &Case, solver: &mut Solver) -> Result<Vec<i64>> {
        let position = solver
            .instance
            .position(self.program.rules.state.iter().map(|&variable| case[variable].clone()).collect(), self.turn)?;
        let root =
            position.single().ok_or_else(|| Error::input("`--reachable` needs one start position, not a sum"))?;
        solver.machine.require_exists(root).map(|()| root.to_vec())
    }

    pub fn each(&mut self, visit: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
        let (params, (mut state, mut position), mut current) =
            (self.params(), Default::default(), None::<(Case, Option<Solver>)>);
        self.for_each(
            &Vec::from_iter(0..self.narrowings.len()),
            &vec![None; self.narrowings.len()],
            &mut |table, case| {
                if current
                    .as_ref()
                    .is_none_or(|current| params.iter().zip(&current.0).any(|(&param, value)| case[param] != *value))
                {
                    if table.settings.budget.memory_used() > table.settings.budget.memory_left() / 2
                        || table.solvers.len() > 4096
                    {
                        table.solvers.clear();
                    }
                    table.solvers.extend(current.take().and_then(|(key, solver)| Some((key, solver?))));
                    let key: Case = params.iter().map(|&param| case[param].clone()).collect();
                    let mut solver = table.solvers.remove(&key);
                    if solver.is_none() {
                        solver = table.solver(case)?;
                        if let Some(solver) = solver.as_mut().filter(|_| !table.reachable)
                            && let Some(wanted) = table.state_box(case, solver)?
                        {
                            solver.prepare(&wanted, table.goal)?;
                        }
                    }
                    current = Some((key, solver));
                }
                let Some((_, Some(solver))) = &mut current else { return Ok(()) };
                if table.reachable {
                    let root = table.start(case, solver)?;
                    let (reached, mut words, mut row) = (solver.reachable(&root)?, Vec::new(), case.clone());
                    for id in 0..reached.len() as u32 {
                        reached.position(id, &mut words);
                        table
                            .program
                            .rules
                            .state
                            .iter()
                            .zip(solver.instance.values(&words))
                            .for_each(|(&variable, value)| row[variable] = Some(value));
                        visit(Row {
                            values: &row,
                            turn: words[words.len() - 1],
                            value: solver.value(&words, table.goal)?,
                        })?;
                    }
                } else if table.place(case, solver, &mut state, &mut position)? {
                    visit(Row {
                        values: case,
                        turn: table.turn,
                        value: solver.position_value(&position, table.goal)?,
                    })?;
                }
                table.laws_used.include(&solver.oracle);
                Ok(())
            },
        )
    }

    pub fn count(&mut self) -> Result<Counts> {
        let (mut counts, state_variables, (mut state, mut position)) =
            (Counts::default(), self.program.rules.state.clone(), Default::default());
        self.for_each(&self.params(), &vec![None; self.narrowings.len()], &mut |table, case| {
            let Some(mut solver) = table.solver(case)? else { return Ok(()) };
            let wanted = if table.reachable { None } else { table.state_box(case, &solver)? };
            match (wanted, table.turn == 0 || table.program.rules.impartial) {
                (Some(wanted), true) if let Some(counted) = solver.count_box(&wanted)? => counts += counted,
                (wanted, is_first) => {
                    wanted.filter(|_| !is_first).map_or(Ok(()), |wanted| solver.prepare(&wanted, Goal::Outcome))?;
                    table.for_each(&state_variables, case, &mut |table, case| {
                        if table.reachable {
                            counts += table.start(case, &mut solver).and_then(|root| solver.count_reachable(&root))?;
                        } else if table.place(case, &mut solver, &mut state, &mut position)? {
                            counts.tally(solver.position_value(&position, Goal::Outcome)?);
                        }
                        Ok(())
                    })?;
                }
            }
            table.laws_used.include(&solver.oracle);
            Ok(())
        })?;
        Ok(counts)
    }
}
