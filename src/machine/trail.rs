//! Which way the rules have gone at each of their forks, as a fuzzer's coverage map has it.

use crate::rules::ir::{Expr, Op};
use crate::syntax::Span;
use hashbrown::HashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ForkKind {
    /// Of an `if`, a guard or a `require`.
    Condition,
    /// A comparison, a `min` or `max`, or whether a division has anything to divide.
    Operation,
    /// Whether a loop has any round.
    Loop,
}

/// A place where the rules go one way or the other. It is told by the address of its expression, so it means something
/// only beside others of the same rules.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fork {
    address: usize,
    pub kind: ForkKind,
    pub span: Span,
}

/// One of the two ways.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Branch {
    pub fork: Fork,
    pub side: bool,
}

pub struct Visit {
    pub fork: Fork,
    /// By side: whether it has been taken.
    pub taken: [bool; 2],
    /// How near its two numbers have come to each other, which is Korel's branch distance.
    pub distance: Option<u64>,
}

#[derive(Default)]
pub struct Trail {
    /// In the order of their first visit.
    pub visits: Vec<Visit>,
    places: HashMap<Fork, usize>,
}

impl Trail {
    pub(super) fn note(&mut self, expr: &Expr, kind: ForkKind, side: bool, distance: Option<u64>) {
        let fork = Fork { address: std::ptr::from_ref(expr).addr(), kind, span: expr.span };
        let place = *self.places.entry(fork).or_insert(self.visits.len());
        if place == self.visits.len() {
            self.visits.push(Visit { fork, taken: [false; 2], distance });
        }
        let visit = &mut self.visits[place];
        visit.taken[usize::from(side)] = true;
        visit.distance = visit.distance.min(distance);
    }

    pub(super) fn note_operation(&mut self, expr: &Expr, op: Op, [a, b]: [i64; 2]) {
        let side = match op {
            _ if op.compares() => op.apply(a, b) == Some(1),
            Op::Min | Op::Max if a != b => a < b,
            Op::Div | Op::Mod => a.unsigned_abs() < b.unsigned_abs(),
            _ => return,
        };
        self.note(expr, ForkKind::Operation, side, Some(a.abs_diff(b)));
    }

    pub fn takes(&self, branch: Branch) -> bool {
        self.places.get(&branch.fork).is_some_and(|&place| self.visits[place].taken[usize::from(branch.side)])
    }

    /// The distance at a fork that it has come to.
    pub fn distance(&self, fork: Fork) -> Option<u64> {
        self.visits[*self.places.get(&fork)?].distance
    }

    pub fn branches(&self) -> impl Iterator<Item = Branch> {
        let all = self.visits.iter().flat_map(|visit| [false, true].map(|side| Branch { fork: visit.fork, side }));
        all.filter(|&branch| self.takes(branch))
    }
}
