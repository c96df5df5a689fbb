//! A whole solution in Python, C++ or Rust: it reads the game's `input`, and prints its `output` by the laws.

mod functions;
mod writer;

pub use writer::Language;

use super::test::usable;
use crate::error::{Error, ErrorKind, Result};
use crate::judge::run::{Runner, locked};
use crate::machine::Program;
use crate::machine::sample::{Odometer, Sampler};
use crate::rules::ir::{self, Expr, Query};
use crate::rules::{Cases, Domain, Field, LawKind, Line, Origin, Rules, Type};
use crate::solve::oracle::{LawsUsed, is_decided};
use crate::solve::{Certainty, Goal, Settings};
use functions::Emitter;
use std::sync::Arc;
use writer::Writer;

/// How sure each law is, if the file's own laws answer every one of many sample inputs without search.
pub fn coverage(program: &Arc<Program>, settings: &Settings) -> Result<Option<LawsUsed>> {
    let (sampler, mut runner) = (Sampler::of_input(program, &settings.budget), Runner::new(program, settings));
    let (mut odometer, mut rng, mut answered) = (Odometer::default(), fastrand::Rng::with_seed(0), false);
    for round in (0..4000).filter(|_| !program.rules.laws.is_empty()) {
        let case = if round % 4 > 0 {
            sampler.next_in_order(&mut odometer)
        } else {
            sampler.random(&mut rng, 1 << (round / 400))
        };
        let Some(case) = case.filter(|case| runner.admit(case).is_ok()) else { continue };
        let answer = match settings.budget.within(1_000_000, || runner.answer(&case)) {
            Err(error) if error.kind() == ErrorKind::FalseLaw => return Err(error),
            other => usable(other)?.flatten(),
        };
        if let Some((_, answerer)) = answer {
            let solver = &mut locked(&answerer).solver;
            let searched: Vec<_> = [Goal::Outcome, Goal::Grundy, Goal::Score]
                .into_iter()
                .flat_map(|goal| solver.searched_positions(goal))
                .take(100)
                .collect();
            if !searched.iter().all(|(position, _)| is_decided(&mut solver.machine, position).unwrap_or(false)) {
                return Ok(None);
            }
            answered = true;
        }
    }
    Ok(Some(runner.laws_used).filter(|used| answered && used.0.iter().any(|&used| used != Certainty::Exact)))
}

impl Emitter<'_> {
    fn position_arguments(&self, types: impl Iterator<Item = Type>) -> Vec<(String, Type)> {
        types.enumerate().map(|(at, ty)| (format!("s{at}"), ty)).collect()
    }

    /// `value_KIND(position)`: by an ending, or by the first law from `first` on that applies.
    fn by_laws(&mut self, kind: LawKind, first: usize) {
        let rules = self.rules;
        let arguments =
            self.position_arguments(rules.state_variables().map(|variable| variable.ty.clone()).chain([Type::Player]));
        self.open_function(
            &format!("value_{}", kind.name()),
            &arguments,
            &Vec::from_iter((0..rules.state.len()).filter(|&at| rules.variables[rules.state[at]].domain.has_bag())),
            &Type::Int,
        );
        for ((name, ty), _) in arguments.iter().zip(rules.state_variables()).filter(|pair| pair.1.domain.has_bag()) {
            self.out.statement(&format!("{name} = z_sorted({})", self.out.lent(name, ty)));
        }
        let mut lent: Vec<String> = arguments.iter().map(|(name, ty)| self.out.lent(name, ty)).collect();
        let (turn, sign) = (lent[rules.state.len()].clone(), |this: &Self, value: &str| {
            this.out.pick(
                format!("max(-1, min(1, {value}))"),
                format!("std::clamp<ll>({value}, -1, 1)"),
                format!("i64::signum({value})"),
            )
        });
        let (ended, over) = (
            self.out.pick("G.ended", "ended", "self.ended.get()"),
            self.call(&self.function_name(rules.entries.ending), &[&lent[..], &["0".into()]].concat()),
        );
        self.out.open_on("if", &format!("{over} > 0"));
        self.out.statement(&format!("return {}", [sign(self, ended), "0".into(), ended.into()][kind as usize]));
        self.out.close();
        for law in rules.laws[first..].iter().filter(|law| law.kind.gives(kind)) {
            lent[rules.state.len()] =
                law.by.map_or(if rules.impartial { "0".into() } else { turn.clone() }, |by| by.to_string());
            let by = law.by.filter(|_| !rules.impartial).map(|by| format!("{turn} == {by}"));
            let conditions: Vec<String> = by
                .into_iter()
                .chain(law.guard.map(|guard| self.out.holds(&self.call(&self.function_name(guard), &lent))))
                .collect();
            let value = self.call(&self.function_name(law.body), &lent);
            conditions.iter().for_each(|condition| self.out.open_on("if", condition));
            let as_outcome = if law.kind == LawKind::Grundy {
                format!("2 * {} - 1", sign(self, &value))
            } else {
                sign(self, &value)
            };
            self.out.statement(&format!("return {}", if law.kind == kind { value } else { as_outcome }));
            conditions.iter().for_each(|_| self.out.close());
        }
        self.out.statement(self.out.pick(
            "raise RuntimeError(\"no law applies\")",
            "std::abort()",
            "panic!(\"no law applies\")",
        ));
        self.out.close();
    }

    /// `solve_N(position)`, for one of the calls in `output`.
    fn solver_call(&mut self, at: usize) {
        let ((query, types), rules) = (self.asked[at].clone(), self.rules);
        let arguments = self.position_arguments(types.into_iter());
        self.open_function(
            &format!("solve_{at}"),
            &arguments,
            &[],
            if query == Query::Winner { &Type::Text } else { &Type::Int },
        );
        let is_summed = |index: usize| {
            index < rules.state.len()
                && arguments[index].1.on_heap()
                && !rules.variables[rules.state[index]].ty.on_heap()
        };
        let mut lent: Vec<String> = arguments.iter().map(|(name, ty)| self.out.lent(name, ty)).collect();
        let mut value = self.call(
            if query == Query::Grundy {
                "value_grundy"
            } else if query == Query::Score {
                "value_score"
            } else {
                "value_outcome"
            },
            &lent,
        );
        if let Some(first) = (0..arguments.len()).find(|&index| is_summed(index)) {
            let total = self.out.temporary(&Type::Int, "0");
            let part = self.out.open_count("0", &format!("{} - 1", self.out.len(&arguments[first].0)));
            (0..arguments.len())
                .filter(|&index| is_summed(index))
                .for_each(|index| lent[index] = self.out.index(&arguments[index].0, &part));
            self.out.statement(&format!("{total} ^= {}", self.call("value_grundy", &lent)));
            self.out.close();
            value = if query == Query::Grundy {
                total
            } else {
                format!("(2 * {}({total}, 1) - 1)", self.out.pick("min", "std::min<ll>", "min"))
            };
        }
        if query == Query::Winner {
            let names = self.one_of(
                &[&rules.players[1], "Draw", &rules.players[0]],
                &format!("1 + {value} * (1 - 2 * {})", lent[rules.state.len()]),
            );
            value = self.out.owned(&names, &Type::Text);
        }
        self.out.statement(&format!("return {value}"));
        self.out.close();
    }

    /// Reads one value, as the layout says, and returns where it is.
    fn read(&mut self, domain: &Domain<Expr, Expr>, len: Option<String>, starts_line: bool) -> Result<String> {
        let len = len.map_or_else(|| domain.len().map(|len| self.expr(len)).transpose(), |len| Ok(Some(len)))?;
        let Domain::List { element, .. } = domain else {
            return Ok(self
                .out
                .temporary(&domain.ty(), if domain.ty() == Type::Text { "z_word()" } else { "z_int()" }));
        };
        let list = self.out.temporary(&domain.ty(), &self.out.nothing(&domain.ty()));
        match &len {
            Some(len) => _ = self.out.open_count("1", len),
            None => {
                starts_line.then(|| self.out.statement("z_next_line()"));
                self.out.open_on("while", &self.out.holds("z_in_line()"));
            }
        }
        let item = self.read(element, None, len.is_some())?;
        self.out.append(&list, &item);
        self.out.close();
        Ok(list)
    }

    fn place(&self, variable: usize) -> String {
        self.rules.variables[variable].global.map_or(format!("given{variable}"), |global| self.global(global))
    }

    fn domain(&self, variable: usize) -> Domain<Expr, Expr> {
        let own = self.rules.variables[variable].domain.clone();
        if self.rules.layout.sums.contains(&variable) { own.summed() } else { own }
    }

    /// Computes `wanted` and the globals behind them, unless they are in `done`.
    fn compute(&mut self, wanted: &[usize], done: &mut Vec<usize>) {
        for &global in wanted {
            let value = match self.rules.globals[global].origin {
                _ if done.contains(&global) => continue,
                Origin::Computed(function) | Origin::Index(function) => {
                    (
                        self.compute(&self.rules.globals_read_by([function]), done),
                        self.call(&self.function_name(function), &[]),
                    )
                        .1
                }
                Origin::Param(variable) => {
                    match self.rules.variables[variable].default.filter(|_| !self.rules.layout.reads(variable)) {
                        Some(default) => {
                            (
                                self.compute(&[default], done),
                                self.out.owned(&self.global(default), &self.rules.globals[global].ty),
                            )
                                .1
                        }
                        None => continue,
                    }
                }
            };
            self.out.statement(&format!("{} = {value}", self.global(global)));
            done.push(global);
        }
    }

    fn read_lines(&mut self, lines: &[Line], done: &mut Vec<usize>) -> Result<()> {
        let rules = self.rules;
        let len_of = |variable: usize| rules.layout.reads_len(variable).then(|| format!("len{variable}"));
        for line in lines {
            let fields = match line {
                Line::Fields(fields) => &fields[..],
                Line::Each(variables) => {
                    variables.iter().for_each(|&variable| {
                        self.compute(
                            &self.domain(variable).len().map_or(Vec::new(), |_| self.domain(variable).globals()),
                            done,
                        )
                    });
                    let typed = variables.iter().find_map(|&variable| self.domain(variable).len().cloned());
                    let len = variables
                        .iter()
                        .find_map(|&variable| len_of(variable))
                        .map_or_else(|| self.expr(&typed.unwrap_or(0.into())), Ok)?;
                    variables.iter().for_each(|&variable| {
                        self.out.statement(&format!(
                            "{} = {}",
                            self.place(variable),
                            self.out.nothing(&self.domain(variable).ty())
                        ))
                    });
                    self.out.open_count("1", &len);
                    for (at, &variable) in variables.iter().enumerate() {
                        if let Domain::List { element, .. } = self.domain(variable) {
                            self.read(&element, None, at == 0)
                                .map(|item| self.out.append(&self.place(variable), &item))?;
                        }
                    }
                    self.out.close();
                    &[]
                }
            };
            for (at, field) in fields.iter().enumerate() {
                match *field {
                    Field::Cases => self.out.declare("cases", &Type::Int, "z_int()"),
                    Field::Len(variable) => self.out.declare(&format!("len{variable}"), &Type::Int, "z_int()"),
                    Field::Value(variable) => {
                        let domain = self.domain(variable);
                        self.compute(&if domain.ty().on_heap() { domain.globals() } else { Vec::new() }, done);
                        let value = self.read(&domain, len_of(variable), at == 0)?;
                        let sorted = format!("z_sorted({})", self.out.lent(&value, &domain.ty()));
                        self.out.statement(&format!(
                            "{} = {}",
                            self.place(variable),
                            if matches!(domain, Domain::List { bag: true, .. }) { sorted } else { value }
                        ));
                    }
                }
            }
        }
        Ok(())
    }

    fn main(&mut self, globals: &[usize]) -> Result<()> {
        let (rules, layout, mut done) = (self.rules, &self.rules.layout, Vec::new());
        (0..self.out.pick(2, 1, 1)).for_each(|_| self.out.line(""));
        self.out.open(self.out.pick("def main() -> None", "void run()", "fn run(&mut self)"));
        for &variable in rules.state.iter().filter(|&&variable| layout.reads(variable)) {
            self.out.declare(
                &self.place(variable),
                &self.domain(variable).ty(),
                &self.out.nothing(&self.domain(variable).ty()),
            );
        }
        self.read_lines(&layout.head, &mut done)?;
        match &layout.cases {
            Cases::Until(words) => self.out.open_on(
                "while",
                &format!("z_ends({}) == 0", self.out.lent(&self.out.text(&words.join(" ")), &Type::Text)),
            ),
            cases => _ = self.out.open_count("1", if *cases == Cases::One { "1" } else { "cases" }),
        }
        self.read_lines(&layout.body, &mut done)?;
        self.compute(globals, &mut done);
        let argument = |&variable: &usize| match rules.variables[variable].default {
            _ if layout.reads(variable) => self.out.lent(&self.place(variable), &self.domain(variable).ty()),
            start => start.map_or("0".into(), |start| self.out.lent(&self.global(start), &rules.globals[start].ty)),
        };
        let arguments: Vec<String> = rules.state.iter().map(argument).chain(["0".into()]).collect();
        self.out.statement(&self.call(&self.function_name(layout.output), &arguments));
        self.out.close();
        self.out.close();
        Ok(())
    }
}

/// A program that uses the laws from `first` on.
pub fn program(rules: &Rules, first: usize, language: Language, certainty: &str) -> Result<String> {
    let laws = rules.laws[first..].iter().flat_map(|law| law.guard.into_iter().chain([law.body]));
    let mut roots: Vec<_> = laws.chain([rules.entries.ending, rules.layout.output]).collect();
    let starts = rules
        .state
        .iter()
        .filter(|&&variable| !rules.layout.reads(variable))
        .filter_map(|&variable| rules.variables[variable].default);
    let wanted: Vec<usize> = roots.iter().flat_map(|&root| rules.globals_read_by([root])).chain(starts).collect();
    roots.extend(
        rules
            .globals
            .iter()
            .filter_map(|global| if let Origin::Computed(function) = global.origin { Some(function) } else { None }),
    );
    let mut emitter =
        Emitter { rules, out: Writer::new(language), locals: Vec::new(), types: Vec::new(), asked: Vec::new() };
    let mut functions = ir::reachable(&rules.functions, roots);
    functions.sort_unstable();
    functions.into_iter().try_for_each(|function| emitter.function(function))?;
    let is_sum = |types: &[Type]| {
        types.iter().zip(rules.state_variables()).any(|(ty, variable)| ty.on_heap() && !variable.ty.on_heap())
    };
    let kind_of = |(query, types): &(Query, Vec<Type>)| {
        if *query == Query::Grundy || is_sum(types) {
            LawKind::Grundy
        } else if *query == Query::Score {
            LawKind::Score
        } else {
            LawKind::Outcome
        }
    };
    for kind in [LawKind::Outcome, LawKind::Grundy, LawKind::Score]
        .into_iter()
        .filter(|&kind| emitter.asked.iter().any(|call| kind_of(call) == kind))
        .collect::<Vec<_>>()
    {
        if !rules.laws[first..].iter().any(|law| law.kind.gives(kind)) {
            return Err(Error::input(format!(
                "the output needs a law for the {0} value, and there is none",
                kind.name()
            )));
        }
        emitter.by_laws(kind, first);
    }
    (0..emitter.asked.len()).for_each(|at| emitter.solver_call(at));
    emitter.main(&wanted)?;
    let (out, body) = (&emitter.out, emitter.out.lines.join("\n"));
    let field = |(at, global): (usize, &crate::rules::Global)| {
        let (name, ty) = (emitter.global(at).replace("G.", "").replace("self.", ""), out.ty(&global.ty));
        out.pick(format!("    {name}: {ty}\n"), format!("{ty} {name};\n"), format!("    {name}: {ty},\n"))
    };
    let fields: String =
        rules.globals.iter().enumerate().filter(|(at, _)| body.contains(&emitter.global(*at))).map(field).collect();
    let prototypes: String = out
        .lines
        .iter()
        .filter(|line| !line.starts_with(' '))
        .filter_map(|line| Some(format!("{};\n", line.strip_suffix(" {")?)))
        .collect();
    let rest = out.pick(
        format!("\n\n\nclass G:\n    ended: int\n{fields}{body}\n\n\nmain()\nsys.stdout.write(\"\".join(OUT))\n"),
        format!("\n\nll ended;\n{fields}{prototypes}{body}\n}}\n\nint main() {{\n    game::z_read();\n    game::run();\n    std::cout << game::OUT;\n}}\n"),
        format!("\n\n#[derive(Default)]\nstruct Game {{\n    ended: Cell<i64>,\n{fields}}}\n\nimpl Game {{{body}\n}}\n\nfn main() {{\n    Game::default().run();\n    print!(\"{{}}\", OUT.take());\n}}\n"),
    );
    Ok(format!(
        "{} Written by zug from a law that is {certainty}. Outcomes are 1, 0 and -1; text is a list of codes.\n{}{rest}",
        out.pick("#", "//", "//"),
        out.prelude(&body)
    ))
}
