//! The numbers and lists that terms start from: the variables, the ways to read text, grids and graphs, the rules' own
//! terms, and the user's hints. Each is text that the machine runs, and one that fails at some example is dropped.

use super::numbers::narrowed;
use super::written::{Written, seems_linear};
use super::{Cost, helpers};
use crate::error::{Error, Result};
use crate::laws::discover::text::{Binding, Bound, Expr, Form, Node, Speller, Walk};
use crate::laws::examples::{Example, Stage, Subject};
use crate::laws::test::usable;
use crate::limits::Budget;
use crate::machine::sample::Case;
use crate::machine::{Program, Value};
use crate::rules::ir::{FunctionId, Op};
use crate::rules::{Rules, Type};
use std::collections::BTreeSet;
use std::sync::Arc;

/// The elements of a list that is always this short are variables of their own.
const SHORT_LIST: i64 = 6;
const MOST_LETTERS: usize = 4;
/// The steps that one root may take at one example.
const ROOT_WORK: u64 = 50_000;

/// A list of numbers for each example.
#[derive(Clone, Default)]
pub struct Lists {
    pub items: Vec<i32>,
    pub ends: Vec<usize>,
}

impl Lists {
    pub fn iter(&self) -> impl Iterator<Item = &[i32]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.items[start..end])
    }
}

#[derive(Clone)]
pub enum Column {
    Numbers(Vec<i32>),
    Lists(Lists),
}

#[derive(Clone)]
pub struct Root {
    pub expr: Expr,
    pub cost: Cost,
    /// The cost that decides how soon it is built on. It is less for what has proved to matter.
    pub level: Cost,
    pub column: Column,
    pub is_from_rules: bool,
}

impl Root {
    pub fn new(expr: Expr, cost: Cost, column: Column) -> Self {
        Self { expr, cost, level: cost, column, is_from_rules: false }
    }

    pub fn at_level(self, level: Cost) -> Self {
        Self { level, ..self }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Shape,
    Rules,
    Hint,
}

/// Candidates for roots, before it is known which of them compile.
#[derive(Default)]
struct Wishes(Vec<(Expr, Cost, Origin)>);

fn x() -> Expr {
    Bound::First.into()
}

fn literal(text: &str) -> Expr {
    Expr::name(&format!("{text:?}"))
}

/// The letters that occur in a variable, or in its rows.
fn letters<'v>(values: impl Iterator<Item = &'v Value>, found: &mut BTreeSet<char>) {
    for value in values {
        match value {
            Value::Text(text) => found.extend(text.chars().filter(char::is_ascii_graphic)),
            _ => letters(value.items().iter(), found),
        }
    }
}

impl Wishes {
    fn add(&mut self, expr: Expr, cost: Cost) {
        self.0.push((expr, cost, Origin::Shape));
    }

    fn list(&mut self, list: &Expr, written: &Written) {
        self.add(list.clone(), 0);
        self.add(list.clone().within("len(#0)", "count"), 1);
        for &modulus in &written.moduli {
            for residue in (0..modulus).rev() {
                self.add(list.clone().map(x().op(Op::Mod, modulus).op(Op::Eq, residue)).sum(), 1);
            }
        }
    }

    fn text(&mut self, text: &Expr, letters: &BTreeSet<char>, written: &Written) {
        self.add(text.clone().within("len(#0)", "length"), 1);
        let named: Vec<String> = match letters.len() <= MOST_LETTERS {
            true => letters.iter().map(char::to_string).collect(),
            false => {
                written.texts.iter().filter(|text| text.chars().count() == 1).take(MOST_LETTERS).cloned().collect()
            }
        };
        for letter in &named {
            let marks = text.clone().map(x().op(Op::Eq, literal(letter)));
            self.add(marks.clone().sum(), 1);
            self.add(marks, 1);
        }
        let mut words: Vec<String> =
            written.texts.iter().filter(|text| text.len() > 1 && text.is_ascii()).cloned().collect();
        for word in &words {
            let is_among = Form::new("@0 in @1", "among").binding(Binding::Comparison).of([x(), literal(word)]);
            self.add(text.clone().map(is_among), 1);
        }
        let own = words.len();
        if named.len() <= 3 {
            words.extend(named.iter().flat_map(|first| named.iter().map(move |second| format!("{first}{second}"))));
            words.extend(named.iter().map(|letter| letter.repeat(3)));
        }
        for (at, word) in words.iter().enumerate() {
            let pattern =
                format!("sum(@0[$i:$i + {}] == #1 for $i in range(len(#0) - {}))", word.len(), word.len() - 1);
            self.add(Form::new(pattern, "count").of([text.clone(), literal(word)]), if at < own { 2 } else { 4 });
        }
        if letters.len() > 2 {
            let is_digits = letters.iter().all(char::is_ascii_digit);
            self.add(text.clone().map(if is_digits { x().within("int(#0)", "digit") } else { Expr::code() }), 0);
        }
        self.add(text.clone().op(Op::Eq, text.clone().within("@0[::-1]", "backwards")), 3);
    }

    /// `cell` makes a number of `$x`.
    fn grid(&mut self, grid: &Expr, cell: &str, wanted: &Expr, cost: Cost) {
        let mut add = |pattern: String, name, own: Cost| {
            self.add(Form::new(pattern, name).of([grid.clone(), wanted.clone()]), cost + own);
        };
        add(format!("[{cell} for $row in #0 for $x in $row]"), "cells", 0);
        add(format!("[sum({cell} for $x in $row) for $row in #0]"), "rows", 1);
        add(format!("[sum({cell} for $x in $column) for $column in zip(*@0)]"), "columns", 1);
        add(format!("[xor({cell} for $x in $row) for $row in #0]"), "rows", 3);
        let places = "for $i, $row in enumerate(#0) for $j, $x in enumerate($row)";
        for parity in 0..2 {
            add(format!("[{cell} {places} if ($i + $j) % 2 == {parity}]"), "cells", 2);
        }
        add(format!("[$i {places} if {cell}]"), "rows", 2);
        add(format!("[$j {places} if {cell}]"), "columns", 2);
        add(format!("[{cell} for $i, $row in enumerate(#0) for $x in $row[$i:$i + 1]]"), "diagonal", 3);
    }

    /// `numbers` are the variables that may be the count of the nodes, or one of them.
    fn graph(&mut self, edges: &Expr, values: &[&Value], numbers: &[(Expr, Vec<i64>)]) {
        let ends = |value: &Value| -> Vec<i64> {
            value.items().iter().flat_map(Value::items).filter_map(Value::number).collect()
        };
        let Some(first @ 0..=1) = values.iter().flat_map(|value| ends(value)).min() else { return };
        let bounds =
            |counts: &[i64]| values.iter().zip(counts).all(|(value, n)| ends(value).iter().all(|end| *end < n + first));
        let count = numbers.iter().find(|(_, counts)| bounds(counts)).map(|(count, _)| count.clone());
        let size = match &count {
            Some(count) => count.clone().tidy_op(Op::Add, first),
            None => edges.clone().within("len(#0)", "count").op(Op::Add, first + 1),
        };
        let near = Form::new("adjacency(#0, #1)", "neighbours").of([size, edges.clone()]);
        let of_nodes = |list: &Expr| if first == 0 { list.clone() } else { list.clone().within("@0[1:]", "nodes") };
        let at = |list: &Expr, node: &Expr| Form::new("@0[#1]", "own").of([list.clone(), node.clone()]);
        let depths_from = |root: &Expr| {
            Form::new("$depths(#0, #1)", "distances").calling(helpers::DEPTHS).of([near.clone(), root.clone()])
        };
        self.add(of_nodes(&near).map(x().within("len(#0)", "degree")), 1);
        let mut nodes = vec![Expr::from(first)];
        nodes.extend(numbers.iter().map(|(node, _)| node.clone()).filter(|node| Some(node) != count.as_ref()).take(4));
        for (place, root) in nodes.iter().enumerate() {
            self.add(at(&near, root).within("len(#0)", "degree"), 2);
            self.add(of_nodes(&depths_from(root)), 2);
            nodes[place + 1..].iter().for_each(|other| self.add(at(&depths_from(root), other), 2));
            for (name, step) in [("subtree_xors", "$own ^= $child"), ("descendants", "$own += $child")] {
                let form = Form::new(format!("${name}(#0, #1)"), "below").calling(helpers::over_subtrees(name, step));
                let folded = form.of([near.clone(), root.clone()]);
                self.add(at(&folded, root), 3);
                self.add(of_nodes(&folded), 3);
            }
        }
        let farthest = depths_from(&nodes[0]).within("@0.index(max(#0))", "farthest");
        self.add(depths_from(&farthest).within("max(#0)", "diameter"), 2);
    }

    fn rows(&mut self, name: &Expr, values: &[&Value], numbers: &[(Expr, Vec<i64>)]) {
        self.add(name.clone().within("len(#0)", "count"), 1);
        let widths: BTreeSet<usize> = values.iter().flat_map(|value| value.items()).map(Value::len).collect();
        match Vec::from_iter(widths)[..] {
            [width @ 1..=3] => {
                (0..width).for_each(|at| self.add(name.clone().map(x().within(&format!("@0[{at}]"), "item")), 0));
                if width == 2 {
                    self.graph(name, values, numbers);
                }
            }
            _ => {
                self.add(name.clone().map(x().within("len(#0)", "length")), 2);
                self.grid(name, "$x", &0.into(), 0);
            }
        }
    }

    fn variables(&mut self, subject: &Subject, examples: &[Example], written: &Written) {
        let rules = subject.rules();
        let values_of = |variable: usize| Vec::from_iter(examples.iter().filter_map(|own| own.case[variable].as_ref()));
        let type_of = |variable: usize| match subject.is_at_start() && rules.layout.sums.contains(&variable) {
            true => Type::list(Type::Int),
            false => rules.variables[variable].ty.clone(),
        };
        let name_of = |variable: usize| Expr::name(&rules.variables[variable].name);
        let mut numbers = Vec::new();
        for variable in subject.variables().into_iter().filter(|&variable| type_of(variable) == Type::Int) {
            numbers.push((name_of(variable), values_of(variable).into_iter().filter_map(Value::number).collect()));
        }
        for variable in subject.variables() {
            let name = name_of(variable);
            let values = values_of(variable);
            let mut seen = BTreeSet::new();
            letters(values.iter().copied(), &mut seen);
            match type_of(variable) {
                Type::Text => self.text(&name, &seen, written),
                Type::List(element) if *element == Type::Text => {
                    self.add(name.clone().within("len(#0)", "count"), 1);
                    self.add(name.clone().map(x().within("len(#0)", "length")), 2);
                    for letter in seen.iter().take(MOST_LETTERS) {
                        self.grid(&name, "$x == #1", &literal(&letter.to_string()), 1);
                    }
                }
                Type::List(element) if element.on_heap() => self.rows(&name, &values, &numbers),
                Type::List(_) => {
                    self.list(&name, written);
                    (0..SHORT_LIST).for_each(|at| self.add(name.clone().within(&format!("@0[{at}]"), "item"), 1));
                    for (index, _) in &numbers {
                        self.add(Form::new("@0[#1]", "item").of([name.clone(), index.clone()]), 3);
                    }
                }
                _ => self.add(name.clone(), 1),
            }
            for helper in &written.helpers {
                let call = |argument: Expr| argument.within(&format!("{helper}(#0)"), "result");
                self.0.push((call(name.clone()), 3, Origin::Rules));
                self.0.push((Expr::each(call(x()), Walk::One(name.clone())), 2, Origin::Rules));
            }
        }
    }
}

struct Compiled {
    expr: Expr,
    cost: Cost,
    origin: Origin,
    function: FunctionId,
}

pub struct Roots {
    compiled: Vec<Compiled>,
    stage: Stage,
    subject: Subject,
    budget: Budget,
}

/// An element such as `a[2]` is only cheap where the list has one length.
fn is_element_of_open_list(expr: &Expr, subject: &Subject, cases: &[&Case]) -> bool {
    let Node::Form(Form { name: "item", .. }, operands) = expr.node() else { return false };
    let [list] = &operands[..] else { return false };
    let Node::Written(name, _) = list.node() else { return false };
    let Some(variable) = subject.rules().variable(name) else { return false };
    let lens: BTreeSet<usize> = cases.iter().filter_map(|case| case[variable].as_ref()).map(Value::len).collect();
    lens.len() > 1
}

impl Roots {
    /// It is an error if one of `hints` does not compile.
    pub fn new(subject: &Subject, examples: &[Example], hints: &[String], budget: &Budget) -> Result<Self> {
        let rules = subject.rules();
        let written = Written::of(rules);
        let mut wishes = Wishes::default();
        wishes.0.extend(hints.iter().map(|hint| (Node::Written(hint.clone(), Binding::Loose).into(), 1, Origin::Hint)));
        wishes.variables(subject, examples, &written);
        wishes.0.extend(written.terms.into_iter().map(|term| (term, 3, Origin::Rules)));

        let mut speller = Speller::new(rules);
        let texts: Vec<String> = wishes.0.iter().map(|wish| speller.spell(&wish.0)).collect();
        let text = format!("{}\n{}", rules.source.text, speller.helpers.concat());
        let probed = Rules::parse_with_probes(&rules.source.name, &text, &texts, subject.is_at_start())?;
        let known = |variable: &usize| {
            subject.is_at_start()
                || subject.variables().contains(variable)
                || subject.narrowings[*variable].fixed.is_some()
        };
        let mut compiled = Vec::new();
        for ((expr, cost, origin), probe) in wishes.0.into_iter().zip(&probed.probes) {
            let Ok(function) = *probe else { continue };
            let is_numeric = match probed.functions[function].result.as_ref() {
                Some(Type::List(element)) => element.is_number(),
                other => other.is_some_and(Type::is_number),
            };
            let is_known = probed.params_behind(probed.globals_read_by([function])).iter().all(known);
            if is_numeric && is_known && (origin != Origin::Rules || seems_linear(&probed, function)) {
                compiled.push(Compiled { expr, cost, origin, function });
            }
        }
        let functions = compiled.iter().map(|root| root.function).collect();
        let stage = Stage::new(&Program::interpreted(probed), subject.positions, functions, budget);
        Ok(Self { compiled, stage, subject: subject.clone(), budget: budget.clone() })
    }

    /// Those that have a value at each of `cases`.
    pub fn at(&mut self, cases: &[&Case]) -> Result<Vec<Root>> {
        let mut columns: Vec<Option<Vec<Value>>> = vec![Some(Vec::new()); self.compiled.len()];
        let turn = self.subject.positions.turn();
        for case in cases {
            let Some((machine, state)) = usable(self.stage.enter(case))?.flatten() else { return Ok(Vec::new()) };
            for (root, column) in self.compiled.iter().zip(&mut columns) {
                let Some(values) = column else { continue };
                match usable(self.budget.within(ROOT_WORK, || machine.evaluate(root.function, &state, turn)))?.flatten()
                {
                    Some(value) => values.push(value),
                    None => *column = None,
                }
            }
        }
        let mut roots = Vec::new();
        for (Compiled { expr, cost, origin, .. }, values) in self.compiled.iter().zip(columns) {
            if let Some(column) = values.as_deref().and_then(Column::of)
                && !is_element_of_open_list(expr, &self.subject, cases)
            {
                roots.push(Root { is_from_rules: *origin == Origin::Rules, ..Root::new(expr.clone(), *cost, column) });
            }
        }
        Ok(roots)
    }
}

impl Column {
    /// `None` if a number is too large.
    fn of(values: &[Value]) -> Option<Self> {
        let number = |value: &Value| narrowed(value.number()?);
        if values.first()?.number().is_some() {
            return values.iter().map(number).collect::<Option<_>>().map(Column::Numbers);
        }
        let mut lists = Lists::default();
        for value in values {
            for item in value.items() {
                lists.items.push(number(item)?);
            }
            lists.ends.push(lists.items.len());
        }
        Some(Column::Lists(lists))
    }
}

/// The numbers above 1 among the terms of the rules that are the same at every example, in ascending order.
pub fn constants(roots: &[Root]) -> Vec<i32> {
    let constant = |root: &Root| match &root.column {
        Column::Numbers(values) if root.is_from_rules && values.iter().all(|&value| value == values[0]) => {
            Some(values[0])
        }
        _ => None,
    };
    let found: BTreeSet<i32> = roots.iter().filter_map(constant).map(i32::abs).filter(|&value| value > 1).collect();
    found.into_iter().collect()
}

/// An error unless each hint is a number or a list of numbers, at the start or in play.
pub fn check_hints(rules: &Arc<Rules>, hints: &[String]) -> Result<()> {
    for hint in hints {
        let wrong = |why: &str| Error::input(format!("the hint `{hint}` {why}"));
        if hint.contains('\n') {
            return Err(wrong("must be one line"));
        }
        let mut why = String::new();
        let compiles = |at_start: bool| {
            let probed =
                Rules::parse_with_probes(&rules.source.name, &rules.source.text, std::slice::from_ref(hint), at_start);
            why = match probed.as_ref().map(|probed| (probed, &probed.probes[..])) {
                Ok((probed, [Ok(function)])) => match probed.functions[*function].result.clone() {
                    Some(Type::Int | Type::Bool) => return true,
                    Some(Type::List(element)) if element.is_number() => return true,
                    _ => "it is neither a number nor a list of numbers".into(),
                },
                Ok((_, [Err(errors)])) if !errors.is_empty() => errors[0].message.clone(),
                _ => "it is not an expression".into(),
            };
            false
        };
        if ![true, false].into_iter().any(compiles) {
            return Err(wrong(&format!("cannot be used: {why}")));
        }
    }
    Ok(())
}
