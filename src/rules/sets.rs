//! Sets, which are kept as ascending lists without repeats.

use super::checker::{Checked, Checker, error};
use super::expressions::{is_starred, list_of, mismatch};
use super::ir::{Edit, Expr, Op, Prim, Stmt};
use super::places::Place;
use super::types::Container;
use crate::syntax::Span;
use crate::syntax::tree::{self, ExprKind, Name};

/// Each operator, and the method that does the same.
const OPERATORS: [(&str, &str); 4] =
    [("|", "union"), ("&", "intersection"), ("-", "difference"), ("^", "symmetric_difference")];

/// Whether no two of `items` are alike, as can be told by how they are written.
fn are_distinct(items: &[tree::Expr]) -> bool {
    fn constant(item: &tree::Expr) -> Option<String> {
        match &item.kind {
            ExprKind::Int(number) => Some(number.to_string()),
            ExprKind::Unary("-", inner) if let ExprKind::Int(number) = inner.kind => Some((-number).to_string()),
            ExprKind::Text(text) => Some(format!("{text:?}")),
            ExprKind::Tuple(fields) => Some(format!("{:?}", fields.iter().map(constant).collect::<Option<Vec<_>>>()?)),
            _ => None,
        }
    }
    let constants: Option<std::collections::HashSet<String>> = items.iter().map(constant).collect();
    matches!(items, [only] if !is_starred(only)) || constants.is_some_and(|constants| constants.len() == items.len())
}

impl Checker<'_> {
    /// What stands in braces.
    pub fn set_display(&mut self, inside: &tree::Expr) -> Checked<Expr> {
        let ExprKind::List(items) = &inside.kind else { return self.set_of(inside) };
        let list = self.value(inside)?;
        let mut list = self.comparable(list, inside.span)?;
        if !are_distinct(items) {
            list = self.infallible("_unrepeated", [list.clone()], inside.span).typed(list.ty);
        }
        Ok(list.clone().typed(Container::Braces.of(list.ty)))
    }

    /// `set(items)`
    pub fn set_of(&mut self, items: &tree::Expr) -> Checked<Expr> {
        let value = self.value(items)?;
        if value.ty.is_set() {
            return self.comparable(value, items.span);
        }
        let list = self.list_from(value, items.span)?;
        let list = self.comparable(list, items.span)?;
        let sorted = Expr::prim(Prim::Sorted, [list.clone()], list.ty.clone());
        Ok(self.infallible("_deduped", [sorted], items.span).typed(Container::Set.of(list.ty)))
    }

    /// Where `item` is or would go in the reusable `set`, whether it is there, and the item as it is kept.
    fn rank_in(&mut self, set: &Expr, item: Expr, span: Span) -> Checked<[Expr; 3]> {
        let item = self.comparable(item, span)?;
        if set.ty.word(0).join(&item.ty).is_none() {
            return mismatch(span, &format!("`{}`", set.ty.word(0)), &item.ty);
        }
        let item = self.bind(item);
        let list = set.clone().typed(set.ty.kept().clone());
        let rank = self.infallible("_rank", [list.clone(), item.clone()], span);
        let rank = self.snapshot(rank);
        let is_equal =
            self.scoped(|checker| checker.compare(Op::Eq, list.clone().at(rank.clone()), item.clone(), span))?;
        Ok([rank.clone(), rank.op(Op::Lt, list.len()).and(is_equal), item])
    }

    pub fn set_holds(&mut self, set: Expr, item: Expr, span: Span) -> Checked<Expr> {
        let item = self.bind(item);
        let set = self.reusable(set);
        let [_, is_there, _] = self.rank_in(&set, item, span)?;
        Ok(is_there)
    }

    /// `None` if sets do not have the operator.
    pub fn set_operation(&mut self, operator: &str, left: &Expr, right: &Expr, span: Span) -> Option<Expr> {
        let (_, method) = OPERATORS.into_iter().find(|own| own.0 == operator)?;
        Some(self.library(&format!("_set_{method}"), [left.clone(), right.clone()], span))
    }

    /// `<` and the like, which ask about subsets.
    pub fn set_order(&mut self, op: Op, left: Expr, right: Expr, span: Span) -> Expr {
        let [left, right] = [left, right].map(|side| self.bind(side));
        let [smaller, larger] = if matches!(op, Op::Lt | Op::Le) { [left, right] } else { [right, left] };
        let is_within = self.library("_set_issubset", [smaller.clone(), larger.clone()], span);
        if matches!(op, Op::Le | Op::Ge) { is_within } else { smaller.len().op(Op::Lt, larger.len()).and(is_within) }
    }

    /// A call of a method that changes the set at `place`. Only `pop` gives a value.
    pub fn change_set(&mut self, place: &Place, method: &Name, given: &[tree::Expr]) -> Checked<Option<Expr>> {
        let ty = Container::Set.of(self.contents(place).ty.kept().clone());
        self.make_room_at(place, ty.clone())?;
        let set = self.contents(place).typed(ty.clone());
        match (&*method.text, given) {
            (name @ ("add" | "discard" | "remove"), [item]) => {
                let value = self.value(item)?;
                let [rank, is_there, value] = self.rank_in(&set, value, item.span)?;
                let (edit, ()) = self.collect(|checker| match name {
                    "add" => {
                        let added = list_of(vec![value.clone()]);
                        checker.change(place, Edit::Splice, vec![rank.clone(), rank, added.clone()], added.ty)
                    }
                    _ => checker.change(place, Edit::Delete, vec![rank], ty),
                })?;
                self.emit(match name {
                    "add" => Stmt::If(is_there.not(), edit, Vec::new()),
                    "discard" => Stmt::If(is_there, edit, Vec::new()),
                    _ => Stmt::If(is_there, edit, vec![Stmt::Eval(Expr::fail("{} is not in the set", [value]))]),
                });
            }
            ("pop", []) => {
                let least =
                    set.clone().len().op(Op::Eq, 0).select(Expr::fail("`pop` from an empty set", []), set.at(0));
                let least = self.snapshot(least);
                self.change(place, Edit::Delete, vec![0.into()], ty)?;
                return Ok(Some(least));
            }
            (name @ ("update" | "difference_update" | "intersection_update" | "symmetric_difference_update"), _) => {
                for other in given {
                    let other = self.value(other)?;
                    let helper = format!("_set_{}", name.strip_suffix("_update").unwrap_or("union"));
                    let changed = self.library(&helper, [self.contents(place), other], method.span);
                    self.replace(place, changed)?;
                }
            }
            ("add" | "discard" | "remove" | "pop", _) => {
                return error(method.span, format!("`{}` is given the wrong number of arguments", method.text));
            }
            _ => return self.unknown_method(method, &ty),
        }
        Ok(None)
    }
}
