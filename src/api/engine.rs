//! The solvers that a game keeps between questions, and the frame in which each question runs.

use super::control::{Control, Means, Progress};
use super::report::{Report, UnprovedLaw};
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::host::{Clock, Host};
use crate::laws::Standing;
use crate::limits::{Budget, Watch};
use crate::machine::Program;
use crate::solve::oracle::LawsUsed;
use crate::solve::{Certainty, Settings, Solvers, Trace};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// The steps between two reports of progress: some hundredths of a second.
const STEPS_BETWEEN_REPORTS: u64 = 1 << 23;

#[derive(Clone)]
struct Deadline {
    clock: Arc<dyn Clock>,
    at: Duration,
}

impl Deadline {
    fn left(&self) -> Duration {
        self.at.saturating_sub(self.clock.now())
    }
}

pub(super) struct Engine {
    pub means: Means,
    pub program: Arc<Program>,
    pub budget: Budget,
    pub solvers: Solvers,
    pub standing: Arc<Standing>,
    /// The verdicts that its standing was made from.
    pub remembered: String,
    /// The solvers outlive a question, so they tell their events to whoever is here.
    listener: Arc<Mutex<Trace>>,
    deadline: Option<Deadline>,
}

impl Engine {
    pub fn new(program: &Arc<Program>, means: Means, remembered: String) -> Self {
        let budget = Budget::new(means.memory, means.threads);
        let standing = Arc::new(Standing::new(program, &remembered, &budget));
        let listener = Arc::new(Mutex::new(Trace::default()));
        let present = listener.clone();
        let mut settings = Settings { methods: crate::solve::methods::ALL, ..Settings::lawless(&budget) };
        settings.trace = Trace::new(move |event| present.lock().unwrap_or_else(PoisonError::into_inner).tell(event));
        if means.laws {
            settings.trust = Some(standing.clone());
        }
        let solvers = Solvers::new(program, &settings);
        Self { means, program: program.clone(), budget, solvers, standing, remembered, listener, deadline: None }
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.as_ref().map(Deadline::left)
    }

    fn watch(&self, control: &Control) -> Watch {
        let deadline = self.deadline.clone();
        let on_progress = control.on_progress.clone();
        let mut reported = self.budget.spent();
        Box::new(move |budget| {
            if deadline.as_ref().is_some_and(|deadline| deadline.left().is_zero()) {
                budget.stop();
            }
            if let Some(on_progress) = &on_progress
                && budget.spent().abs_diff(reported) >= STEPS_BETWEEN_REPORTS
            {
                reported = budget.spent();
                on_progress(Progress::of(budget));
            }
        })
    }

    fn listen(&self, trace: Trace, watch: Option<Watch>) {
        *self.listener.lock().unwrap_or_else(PoisonError::into_inner) = trace;
        self.budget.begin(watch);
    }

    /// Runs one question under `control`.
    pub fn run<T>(
        &mut self,
        host: &Host,
        control: &Control,
        question: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.deadline = match control.time {
            Some(time) => host.clock().map(|clock| Some(Deadline { at: clock.now().saturating_add(time), clock }))?,
            None => None,
        };
        self.listen(control.trace.clone(), Some(self.watch(control)));
        self.solvers.begin_question();
        let budget = self.budget.clone();
        let result = control.cancel.during(&budget, || {
            budget.spend(0)?;
            match control.work {
                Some(steps) => budget.within(steps, || question(self))?.ok_or_else(|| Error::limit("too much work")),
                None => question(self),
            }
        });
        self.listen(Trace::default(), None);
        match result {
            Err(error) if error.cause() == Cause::Stopped && self.time_left() != Some(Duration::ZERO) => {
                Err(Error::new(ErrorKind::Cancelled, "it was cancelled").caused_by(Cause::Stopped))
            }
            other => other,
        }
    }

    pub fn unproved(&self, used: &LawsUsed) -> Vec<UnprovedLaw> {
        let rules = &self.program.rules;
        let describe = |(law, &certainty): (usize, &Certainty)| UnprovedLaw {
            line: rules.source.line(rules.laws[law].span),
            certainty,
            positions: self.standing.positions_tested(law),
        };
        used.0.iter().enumerate().filter(|(_, certainty)| **certainty < Certainty::Proved).map(describe).collect()
    }

    /// `value`, with what the present question has rested on.
    pub fn report<T>(&self, value: T) -> Report<T> {
        let used = self.solvers.laws_used();
        Report { value, certainty: used.weakest(), unproved: self.unproved(&used) }
    }
}
