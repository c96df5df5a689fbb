//! Laws, and the expressions that discovery probes positions with.

use super::checker::{Checked, Checker, Context, advise, error};
use super::ir::{self, FunctionId};
use super::{Layout, Type};
use crate::error::Diagnostic;
use crate::syntax::{Span, tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LawKind {
    Outcome,
    Grundy,
    Score,
}

impl LawKind {
    const ALL: [LawKind; 3] = [LawKind::Outcome, LawKind::Grundy, LawKind::Score];

    pub fn name(self) -> &'static str {
        match self {
            LawKind::Outcome => "outcome",
            LawKind::Grundy => "grundy",
            LawKind::Score => "score",
        }
    }

    /// Whether a law of this kind tells a value of the kind `wanted`.
    pub fn gives(self, wanted: LawKind) -> bool {
        self == wanted || wanted == LawKind::Outcome
    }
}

pub struct Law {
    pub kind: LawKind,
    pub span: Span,
    /// Whether it speaks only of what an input can give. Its functions then take what those of the [`Layout`] do.
    pub at_start: bool,
    pub by: Option<i64>,
    /// Both of a position.
    pub guard: Option<FunctionId>,
    pub body: FunctionId,
}

impl Law {
    /// The player to move as the law sees it, if it speaks of a position in play where that is `turn`. In an impartial
    /// game what holds for one player holds for both.
    pub fn turn_at(&self, turn: i64, impartial: bool) -> Option<i64> {
        match self.by {
            _ if self.at_start => None,
            Some(by) => (impartial || by == turn).then_some(by),
            None => Some(turn),
        }
    }

    pub fn functions(&self) -> impl Iterator<Item = FunctionId> {
        self.guard.into_iter().chain([self.body])
    }
}

/// An expression that is no part of the rules, to be made a function as if it stood in a law.
pub struct Probe {
    pub expr: tree::Expr,
    pub at_start: bool,
}

impl Checker<'_> {
    fn take_law_state(&mut self, at_start: bool, layout: &Layout) {
        if at_start { self.take_state(layout.state_types.clone()) } else { self.take_position() }
    }

    pub fn law(
        &mut self,
        law: &tree::Law,
        span: Span,
        layout: &Layout,
        no_grundy: Option<(Span, &str)>,
        scored: bool,
    ) -> Checked<Law> {
        let kind = match (LawKind::ALL.into_iter().find(|kind| kind.name() == law.value.text), no_grundy) {
            (None, _) => {
                return advise(
                    law.value.span,
                    "a law gives an outcome, a Grundy value or a score",
                    "write `law outcome`, `law grundy` or `law score`",
                );
            }
            (Some(LawKind::Grundy), Some((span, why))) => {
                return Err(Some(super::no_grundy(span, "a Grundy law", why)));
            }
            (Some(LawKind::Score), _) if !scored => {
                return error(law.value.span, "the game has no `gain` and no `score` ending");
            }
            (Some(kind), _) => kind,
        };
        let at_start = law.at_start.is_some();
        let by = law.by.as_ref().map(|by| self.player(by)).transpose()?;
        if let (true, Some(1), Some(player)) = (at_start, by, &law.by) {
            return advise(player.span, format!("`{}` never moves at the start", player.text), "leave out the `by`");
        }
        let guard = law.guard.as_ref().map(|guard| {
            self.value_function(guard.span, |checker| {
                checker.take_law_state(at_start, layout);
                checker.condition(guard)
            })
        });
        let body = self.function("law", span, Context::Law, |checker| {
            checker.take_law_state(at_start, layout);
            checker.frame.inferred.result = Some(if kind == LawKind::Outcome { Type::Outcome } else { Type::Int });
            checker.note_assigns(&law.body);
            checker.copy_changed_state(&law.body);
            checker.returning_body(&law.body, &tree::Name { text: format!("law {}", kind.name()), span })
        });
        Ok(Law { kind, span, at_start, by, guard, body })
    }

    /// Its errors are its own, and leave the rules as they are.
    pub fn probe(&mut self, probe: &Probe, layout: &Layout) -> Result<FunctionId, Vec<Diagnostic>> {
        let function = self.value_function(probe.expr.span, |checker| {
            checker.take_law_state(probe.at_start, layout);
            checker.value(&probe.expr)
        });
        let called = ir::reachable(&self.functions, [function]);
        let errors: Vec<Diagnostic> = called.iter().flat_map(|&own| self.findings[own].errors.clone()).collect();
        if errors.is_empty() && self.functions[function].result.is_some() { Ok(function) } else { Err(errors) }
    }
}
