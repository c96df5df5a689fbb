//! Warnings for where rules run, but not as they would in Python.

use super::checker::Checker;
use super::ir::LocalId;
use crate::syntax::Span;
use crate::syntax::tree::{self, Brackets, ExprKind};

/// What gives an iterator in Python, and a list here.
#[rustfmt::skip]
const ITERATORS: [&str; 22] = [
    "accumulate", "chain", "chain_from_iterable", "combinations", "combinations_with_replacement", "compress",
    "dropwhile", "enumerate", "filter", "filterfalse", "groupby", "islice", "iter", "map", "pairwise", "permutations",
    "product", "reversed", "starmap", "takewhile", "zip", "zip_longest",
];

/// A variable that would hold an iterator.
pub struct StoredIterator {
    /// How many loops were open where it was assigned.
    loops: usize,
    first_read: Option<Span>,
}

impl Checker<'_> {
    pub fn is_iterator(&self, expr: &tree::Expr) -> bool {
        matches!(expr.kind, ExprKind::Comprehension(.., Brackets::Round))
            || self.builtin_called(expr).is_some_and(|(name, _)| ITERATORS.contains(&name))
    }

    pub fn note_assignment(&mut self, target: &tree::Expr, value: &tree::Expr) {
        let Some(binding) = target.name().and_then(|name| self.frame.names.get(name)) else { return };
        if self.is_iterator(value) {
            self.frame
                .iterators
                .insert(binding.local, StoredIterator { loops: self.frame.loops.len(), first_read: None });
        } else {
            self.frame.iterators.remove(&binding.local);
        }
    }

    pub fn note_read_of_iterator(&mut self, local: LocalId, span: Span) {
        let Some(stored) = self.frame.iterators.get_mut(&local) else { return };
        if *stored.first_read.get_or_insert(span) != span || self.frame.loops.len() > stored.loops {
            self.frame.iterators.remove(&local);
            let message =
                format!("`{}` is a list here, where Python's iterator would be used up", self.frame.locals[local].name);
            self.warn(span, message, "put `list(...)` round it where it is assigned");
        }
    }

    /// Is called for each expression that is made text.
    pub fn note_printing(&mut self, expr: &tree::Expr) {
        let is_view = matches!(&expr.kind, ExprKind::Method(_, name, _) if ["keys", "values", "items", "elements"].contains(&&*name.text));
        let is_other = self.builtin_called(expr).is_some_and(|(name, _)| ["range", "frozenset"].contains(&name));
        if is_view || is_other || self.is_iterator(expr) {
            self.warn(expr.span, "Python would not print just the elements of this", "put `list(...)` round it");
        }
    }
}
