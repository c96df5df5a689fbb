//! A choice from a comprehension, or from a list that a helper builds, as the loops that would build it. The moves and
//! their order stay the same; but no list is made, and each loop is a choice whose shape can be read.

use super::checker::{Checked, Checker};
use super::ir::{Expr, Stmt};
use crate::syntax::tree::{self, Clause, ExprKind, StmtKind};

enum Level<'t> {
    For(&'t tree::Expr, &'t tree::Expr),
    /// Goes on where the condition is, or is not, true.
    If(&'t tree::Expr, bool),
    Let(&'t tree::Expr, &'t tree::Expr),
}

/// A nest of levels with one element at its heart.
pub struct Generator<'t> {
    /// For a helper, whose levels see only its arguments.
    arguments: Option<Vec<(&'t str, &'t tree::Expr)>>,
    levels: Vec<Level<'t>>,
    element: &'t tree::Expr,
}

/// The element of a comprehension, whose clauses it appends.
fn comprehension<'t>(expr: &'t tree::Expr, levels: &mut Vec<Level<'t>>) -> Option<&'t tree::Expr> {
    let ExprKind::Comprehension(element, clauses) = &expr.kind else { return None };
    levels.extend(clauses.iter().map(|clause| match clause {
        Clause::For(target, source) => Level::For(target, source),
        Clause::If(condition) => Level::If(condition, true),
    }));
    Some(element)
}

/// What a nest of statements appends to `list`, if that is the last that it does.
fn appended<'t>(body: &'t [tree::Stmt], list: &str, levels: &mut Vec<Level<'t>>) -> Option<&'t tree::Expr> {
    let (last, before) = body.split_last()?;
    for stmt in before {
        levels.push(match &stmt.kind {
            StmtKind::Assign(targets, value) if let [target] = &targets[..] => Level::Let(target, value),
            StmtKind::If(condition, then, otherwise)
                if let ([tree::Stmt { kind: StmtKind::Continue, .. }], []) = (&then[..], &otherwise[..]) =>
            {
                Level::If(condition, false)
            }
            _ => return None,
        });
    }
    let (level, inside) = match &last.kind {
        StmtKind::For(target, source, inside, otherwise) if otherwise.is_empty() => {
            (Level::For(target, source), inside)
        }
        StmtKind::If(condition, inside, otherwise) if otherwise.is_empty() => (Level::If(condition, true), inside),
        StmtKind::Expr(tree::Expr { kind: ExprKind::Method(receiver, method, given), .. })
            if receiver.name() == Some(list) && method.text == "append" && given.named.is_empty() =>
        {
            return if let [element] = &given.plain[..] { Some(element) } else { None };
        }
        _ => return None,
    };
    levels.push(level);
    appended(inside, list, levels)
}

impl<'t> Generator<'t> {
    fn of_helper(helper: &'t tree::Helper, given: &'t tree::Arguments) -> Option<Self> {
        let [before @ .., tree::Stmt { kind: StmtKind::Return(Some(result)), .. }] = &helper.body[..] else {
            return None;
        };
        let mut levels = Vec::new();
        let mut names: Vec<&str> = helper.arguments.iter().map(|argument| &*argument.0.text).collect();
        let arguments = names.iter().copied().zip(&given.plain).collect();
        let element = match (before, result.name()) {
            ([], _) => comprehension(result, &mut levels)?,
            ([tree::Stmt { kind: StmtKind::Assign(targets, empty), .. }, nest @ ..], Some(list)) if matches!((&targets[..], &empty.kind), ([own], ExprKind::List(items)) if own.name() == Some(list) && items.is_empty()) => {
                appended(nest, list, &mut levels)?
            }
            _ => return None,
        };
        let generator = Self { arguments: Some(arguments), levels, element };
        // A name that is given two values might carry one from round to round.
        for level in &generator.levels {
            if let Level::For(target, _) | Level::Let(target, _) = level {
                let mut is_plain = true;
                target.walk(&mut |part| is_plain &= matches!(part.kind, ExprKind::Name(_) | ExprKind::Tuple(_)));
                if !is_plain || target.targets().iter().any(|name| names.contains(name)) {
                    return None;
                }
                names.extend(target.targets());
            }
        }
        let is_whole_call = given.plain.len() == helper.arguments.len() && given.named.is_empty();
        let reads_list = generator.exprs().any(|expr| expr.mentions(|name| Some(name) == result.name()));
        (is_whole_call && !reads_list && !generator.reads_before_setting()).then_some(generator)
    }

    fn exprs(&self) -> impl Iterator<Item = &'t tree::Expr> {
        let of_levels =
            self.levels.iter().map(|(Level::For(_, expr) | Level::If(expr, _) | Level::Let(_, expr))| *expr);
        of_levels.chain([self.element])
    }

    fn reads_before_setting(&self) -> bool {
        self.levels.iter().enumerate().any(|(at, level)| match level {
            Level::For(target, _) | Level::Let(target, _) => {
                self.exprs().take(at + 1).any(|expr| expr.mentions(|name| target.targets().contains(&name)))
            }
            Level::If(..) => false,
        })
    }
}

type Consumer<'c, 'a> = &'c mut dyn FnMut(&mut Checker<'a>, Expr) -> Checked<()>;

impl<'a> Checker<'a> {
    pub fn generator<'t>(&self, source: &'t tree::Expr) -> Option<Generator<'t>>
    where
        'a: 't,
    {
        let generator = match &source.kind {
            ExprKind::Call(name, given) => Generator::of_helper(self.helpers.get(&*name.text)?, given)?,
            _ => {
                let mut levels = Vec::new();
                let element = comprehension(source, &mut levels)?;
                Generator { arguments: None, levels, element }
            }
        };
        let changes_lists = generator.exprs().any(|expr| !expr.edits().is_empty());
        (!changes_lists).then_some(generator)
    }

    /// Hands each element to `consume`, which sees the names as they are now.
    pub fn generate(&mut self, generator: &Generator, consume: Consumer<'_, 'a>) -> Checked<()> {
        let outer = self.frame.names.clone();
        if let Some(arguments) = &generator.arguments {
            let values = arguments.iter().map(|argument| self.lazy(argument.1)).collect::<Checked<Vec<_>>>()?;
            self.frame.names.clear();
            for (&(name, _), value) in arguments.iter().zip(values) {
                let local = self.new_local(name, value.ty.clone());
                self.set(local, value);
                self.shadow(name, local);
            }
        }
        self.levels(&generator.levels, generator.element, &mut |checker, element| {
            checker.frame.names = outer.clone();
            consume(checker, element)
        })
    }

    fn levels(&mut self, levels: &[Level], element: &tree::Expr, consume: Consumer<'_, 'a>) -> Checked<()> {
        match levels.split_first() {
            None => {
                let element = self.value(element)?;
                consume(self, element)
            }
            Some((Level::For(target, source), inner)) => {
                let mut sequence = self.sequence(source)?;
                sequence.to = sequence.to.placed(source.span);
                self.walk(sequence, true, |checker, item| {
                    checker.bind_names(target, item)?;
                    checker.levels(inner, element, consume)
                })
            }
            Some((&Level::If(condition, wanted), inner)) => {
                let holds = self.condition(condition)?;
                let (body, ()) = self.collect(|checker| checker.levels(inner, element, consume))?;
                self.emit(Stmt::If(if wanted { holds } else { holds.not() }, body, Vec::new()));
                Ok(())
            }
            Some((Level::Let(target, value), inner)) => {
                let value = self.lazy(value)?;
                self.bind_names(target, value)?;
                self.levels(inner, element, consume)
            }
        }
    }
}
