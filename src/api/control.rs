//! Watching and stopping a question while it is being answered.

use crate::limits::Budget;
use crate::solve::Trace;
use serde::Serialize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How far the work on a question has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// How many have been looked at.
    pub positions: u64,
    /// The bytes that the solver's tables take.
    pub memory: usize,
}

impl Progress {
    pub(super) fn of(budget: &Budget) -> Self {
        Self { positions: budget.positions(), memory: budget.memory_used() }
    }
}

#[derive(Default)]
struct Signal {
    is_cancelled: bool,
    running: Vec<Budget>,
}

/// Stops questions, from any thread or from a callback. Clones are the same signal.
#[derive(Clone, Default)]
pub struct Cancel(Arc<Mutex<Signal>>);

impl Cancel {
    /// One that has not been used.
    pub fn new() -> Self {
        Self::default()
    }

    fn signal(&self) -> MutexGuard<'_, Signal> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Stops every question that has been given this signal, now and later. Each ends with
    /// [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled); but a check or a discovery reports what it has so far.
    pub fn cancel(&self) {
        let mut signal = self.signal();
        signal.is_cancelled = true;
        signal.running.iter().for_each(Budget::stop);
    }

    /// Whether [`Self::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.signal().is_cancelled
    }

    /// Of all the questions together that are running with this signal.
    pub fn progress(&self) -> Progress {
        let mut total = Progress::default();
        for own in self.signal().running.iter().map(Progress::of) {
            total.positions += own.positions;
            total.memory += own.memory;
        }
        total
    }

    pub(crate) fn during<T>(&self, budget: &Budget, work: impl FnOnce() -> T) -> T {
        let mut signal = self.signal();
        if signal.is_cancelled {
            budget.stop();
        }
        signal.running.push(budget.clone());
        drop(signal);
        let result = work();
        self.signal().running.retain(|other| !other.is_same(budget));
        result
    }
}

/// What solvers are built with, and so must be equal for a question to use those of an earlier one.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Means {
    pub laws: bool,
    pub memory: usize,
    pub threads: usize,
}

pub(super) type OnProgress = Arc<dyn Fn(Progress) + Send + Sync>;

/// How a question is to be answered.
#[derive(Clone)]
pub(super) struct Control {
    pub means: Means,
    pub time: Option<Duration>,
    /// The most steps.
    pub work: Option<u64>,
    pub cancel: Cancel,
    pub on_progress: Option<OnProgress>,
    pub trace: Trace,
}

impl Default for Control {
    fn default() -> Self {
        let memory = if cfg!(target_pointer_width = "64") { 2 << 30 } else { 1 << 30 };
        Self {
            means: Means { laws: true, memory, threads: 1 },
            time: None,
            work: None,
            cancel: Cancel::new(),
            on_progress: None,
            trace: Trace::default(),
        }
    }
}
