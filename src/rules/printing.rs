//! What only `output` may do: print, and call the solver.

use super::builtins::{named, only_named};
use super::checker::{Checked, Checker, Context, advise, error};
use super::expressions::{is_starred, mismatch};
use super::ir::{Expr, Op, Prim, Query, Stmt};
use super::{LOSE, Type, WIN};
use crate::syntax::Span;
use crate::syntax::tree::{Arguments, ExprKind, Name};

fn format(pieces: impl Into<Vec<Expr>>) -> Expr {
    Expr::prim(Prim::Format, pieces, Type::Text)
}

fn write(pieces: impl Into<Vec<Expr>>) -> Stmt {
    Stmt::Eval(Expr::prim(Prim::Write, [format(pieces)], Type::Int))
}

impl Checker<'_> {
    pub fn print(&mut self, given: &Arguments, span: Span) -> Checked<()> {
        if self.frame.context != Context::Output {
            return error(span, "`print` can be called only in `output:`");
        }
        only_named(given, "print", &["sep", "end"])?;
        let mut text = |name: &str, default: &str| match named(given, name) {
            Some(value) => self.of_type(value, &Type::Text).map(|value| self.bind(value)),
            None => Ok(self.text(default)),
        };
        let separator = text("sep", " ")?;
        let end = text("end", "\n")?;
        let mut pieces = Vec::new();
        if given.plain.iter().any(is_starred) {
            let words = self.build_list(|checker, words| {
                given.plain.iter().try_for_each(|argument| match &argument.kind {
                    ExprKind::Star(items) => checker.each(items, &mut |checker, item| {
                        checker.push(words, format([item]));
                        Ok(None)
                    }),
                    _ => checker.value(argument).map(|value| checker.push(words, format([value]))),
                })
            })?;
            pieces.push(Expr::prim(Prim::Join, [separator, words], Type::Text));
        } else {
            pieces.extend(self.values(&given.plain)?.into_iter().flat_map(|value| [separator.clone(), value]).skip(1));
        }
        pieces.push(end);
        self.emit(write(pieces));
        Ok(())
    }

    /// `None` if `name` is not one of the solver's functions.
    pub fn solver_call(&mut self, name: &Name, given: &Arguments, span: Span) -> Option<Checked<Expr>> {
        let choice = given
            .plain
            .first()
            .and_then(|first| if let ExprKind::Text(text) = &first.kind { Some(text) } else { None });
        let (query, ty) = match &*name.text {
            "print" => return Some(error(span, "`print` gives no value")),
            "outcome" => (Query::Outcome, Type::Outcome),
            "winner" => (Query::Winner, Type::Text),
            "plies" => (Query::Plies, Type::Int),
            "grundy" => (Query::Grundy, Type::Int),
            "score" => (Query::Score, Type::Int),
            "winning_moves" => (Query::WinningMoves, Type::Int),
            "winning_choices" => (Query::WinningChoices(choice.map_or("", |choice| choice).into()), Type::Never),
            _ => return None,
        };
        Some(self.checked_solver_call(name, query, ty, given, span))
    }

    fn checked_solver_call(
        &mut self,
        name: &Name,
        query: Query,
        mut ty: Type,
        given: &Arguments,
        span: Span,
    ) -> Checked<Expr> {
        if self.frame.context != Context::Output {
            return error(name.span, format!("`{}()` calls the solver, which only `output:` may do", name.text));
        }
        let keywords: Vec<&str> = self.state_names.iter().copied().chain(["turn"]).collect();
        only_named(given, &name.text, &keywords)?;
        if let Query::WinningChoices(choice) = &query {
            let mut types =
                self.choice_types.iter().filter(|known| *known.0 == **choice).map(|known| Some(known.1.clone()));
            match types.next().and_then(|first| types.fold(first, |a, b| a?.join(&b?))) {
                Some(element) if given.plain.len() == 1 => ty = Type::list(element),
                _ => {
                    return advise(
                        span,
                        "this needs the name of a choice, of one type in all moves",
                        "write `winning_choices(\"k\")`",
                    );
                }
            }
        } else if let Some(extra) = given.plain.first() {
            return advise(
                extra.span,
                "a solver call names what it replaces",
                format!("write `{}({}=...)`", name.text, keywords[0]),
            );
        }
        self.ask(query, ty, given, span)
    }

    fn ask(&mut self, query: Query, ty: Type, given: &Arguments, span: Span) -> Checked<Expr> {
        let mut position = Vec::new();
        for (index, name) in self.state_names.clone().into_iter().chain(["turn"]).enumerate() {
            let declared = self.state.get(index).map_or(Type::Player, |&variable| self.variables[variable].ty.clone());
            position.push(match (named(given, name), self.frame.start[index]) {
                (Some(argument), _) => {
                    let value = self.value(argument)?;
                    let sum = Type::list(Type::Int);
                    let is_sum = declared == Type::Int && value.ty != Type::Never && value.ty.join(&sum).is_some();
                    if !is_sum && value.ty.join(&declared).is_none() {
                        return mismatch(argument.span, &format!("`{declared}`"), &value.ty);
                    }
                    value.typed(if is_sum { sum } else { declared })
                }
                (None, Some(start)) => self.local(start),
                (None, None) => {
                    let hint =
                        format!("read it in `input:`, give it a start value, or name it in the call: `{name}=...`");
                    return advise(span, format!("`{name}` has no value to solve for"), hint);
                }
            });
        }
        Ok(Expr::prim(Prim::Ask(query), position, ty))
    }

    /// The output of a file with `output "YES", "NO"`, or with none.
    pub fn short_output(&mut self, words: Option<&[String]>, scored: bool, span: Span) -> Checked<()> {
        let none = Arguments::default();
        let answer = match words {
            None if scored => self.ask(Query::Score, Type::Int, &none, span)?,
            None => self.ask(Query::Winner, Type::Text, &none, span)?,
            Some([win, lose, draw @ ..]) if draw.len() <= 1 => {
                let outcome = self.ask(Query::Outcome, Type::Outcome, &none, span)?;
                let outcome = self.bind(outcome);
                let is = |value: i64| outcome.clone().op(Op::Eq, Expr::constant(value, Type::Outcome));
                let draw = self.text(draw.first().map_or("Draw", |word| word));
                is(WIN).select(self.text(win), is(LOSE).select(self.text(lose), draw))
            }
            Some(_) => return error(span, "`output` takes two or three words: for a win, a loss and a draw"),
        };
        let end = self.text("\n");
        self.emit(write([answer, end]));
        Ok(())
    }
}
