//! A game, with what it keeps between questions.

use super::control::{Control, Means};
use super::engine::Engine;
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::host::Host;
use crate::laws::proofs;
use crate::laws::prove::Verdict;
use crate::limits::on_deep_stack;
use crate::machine::Program;
use crate::rules::Rules;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Default)]
struct Memory {
    /// Taken out while a question runs, so that one on another thread makes its own.
    engine: Option<Engine>,
    /// The proofs that have been found through this game, as [`proofs`] has them.
    proofs: String,
}

/// The checked rules of a game. Cloning it is cheap.
///
/// It keeps what it has solved, so that later questions are quick, until it and all its clones are dropped, or
/// [`Game::forget`] is called.
#[derive(Clone)]
pub struct Game {
    program: Arc<Program>,
    pub(super) host: Host,
    memory: Arc<Mutex<Memory>>,
}

// A question that panics has taken the solvers with it, and leaves nothing half done.
impl std::panic::UnwindSafe for Game {}
impl std::panic::RefUnwindSafe for Game {}

impl Game {
    /// Checks the rules in `text`. Errors call them `name`.
    ///
    /// # Errors
    /// If the rules are wrong, or too large.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let program = on_deep_stack(|| Rules::parse(name, text).map(Program::new))?;
        Ok(Self { program, host: Host::default(), memory: Arc::default() })
    }

    /// A built-in game such as `nim`, or an octal code such as `0.77`.
    ///
    /// # Errors
    /// If `name` is neither.
    pub fn named(name: &str) -> Result<Self, Error> {
        match crate::games::rules(name) {
            Some(text) => Self::parse(name, &text?),
            None => Err(Error::input(format!("there is no built-in game `{name}`"))),
        }
    }

    /// A built-in game, an octal code, or the file at a path, whose `.zug` may be left out.
    ///
    /// # Errors
    /// If `name` is none of them, if the file cannot be read, or if its rules are wrong.
    #[cfg(feature = "system")]
    pub fn load(name: &str) -> Result<Self, Error> {
        Self::parse(name, &crate::host::system::reading::rules_text(name)?)
    }

    /// The name and the rules of each built-in game.
    pub fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
        crate::games::GAMES.iter().copied()
    }

    /// The same rules with other services, and with nothing solved.
    #[must_use]
    pub fn with_host(self, host: Host) -> Self {
        Self { host, memory: Arc::default(), ..self }
    }

    /// The rules as they were given.
    pub fn text(&self) -> &str {
        &self.rules().source.text
    }

    /// The names of the two players.
    pub fn players(&self) -> &[String; 2] {
        &self.rules().players
    }

    /// What is doubtful in the rules, each with its place; with `colour`, in a terminal's colours.
    pub fn warnings(&self, colour: bool) -> Vec<String> {
        let Rules { warnings, source, .. } = &**self.rules();
        warnings.iter().map(|warning| warning.render(annotate_snippets::Level::WARNING, Some(source), colour)).collect()
    }

    /// Frees the memory of what has been solved.
    pub fn forget(&self) {
        self.memory().engine = None;
    }

    /// With more declarations below its own, and with the proofs that it has found.
    pub(super) fn extended(&self, declarations: &str) -> Result<Self> {
        let program = on_deep_stack(|| self.rules().extended(declarations).map(Program::new))?;
        let memory = Memory { engine: None, proofs: self.memory().proofs.clone() };
        Ok(Self { program, host: self.host.clone(), memory: Arc::new(Mutex::new(memory)) })
    }

    pub(crate) fn rules(&self) -> &Arc<Rules> {
        &self.program.rules
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Storage that cannot be read only means proving again.
    fn stored_proofs(&self, rules: &Rules) -> String {
        if let Some(storage) = &self.host.storage
            && !rules.laws.is_empty()
            && let Ok(Some(bytes)) = storage.load(&proofs::rules_hash(rules))
        {
            return String::from_utf8_lossy(&bytes).into();
        }
        String::new()
    }

    /// `rules` are the game's own, or those with a law added.
    pub(super) fn remember(&self, rules: &Rules, verdicts: &[Verdict]) {
        let old = self.stored_proofs(rules);
        let mut new = String::new();
        for verdict in verdicts {
            let Verdict::Proved(proof, _) = verdict else { continue };
            let line = proof.line(rules);
            if !old.contains(&line) {
                new += &line;
            }
        }
        self.memory().proofs += &new;
        if let Some(storage) = &self.host.storage
            && !new.is_empty()
        {
            _ = storage.save(&proofs::rules_hash(rules), (new + &old).as_bytes());
        }
    }

    fn engine(&self, means: Means) -> Engine {
        let kept = self.memory().engine.take();
        match kept {
            Some(engine) if engine.means == means => engine,
            other => {
                drop(other);
                let proofs = self.stored_proofs(self.rules()) + "\n" + &self.memory().proofs;
                Engine::new(&self.program, means, &proofs)
            }
        }
    }

    fn run<T>(
        &self,
        mut engine: Engine,
        control: &Control,
        question: impl FnOnce(&mut Engine) -> Result<T>,
    ) -> Result<T> {
        let proofs_before = self.memory().proofs.len();
        let result = on_deep_stack(|| engine.run(&self.host, control, question));
        // Work that was broken off may have left marks, such as a method given up, that a new question should not
        // inherit; and a new proof changes how sure a law is.
        let was_broken_off = result.as_ref().is_err_and(|error| error.kind() != ErrorKind::Input);
        let mut memory = self.memory();
        if !was_broken_off && memory.proofs.len() == proofs_before {
            memory.engine = Some(engine);
        }
        result
    }

    /// Answers a question. If memory runs out while earlier ones hold some, it is asked again without them.
    pub(super) fn ask<T>(&self, control: &Control, question: impl Fn(&mut Engine) -> Result<T>) -> Result<T> {
        let engine = self.engine(control.means);
        let inherits = !engine.solvers.is_empty();
        let mut time = control.time;
        let first = self.run(engine, control, |engine| question(engine).inspect_err(|_| time = engine.time_left()));
        match first {
            Err(error) if error.cause() == Cause::Memory && inherits => {
                self.ask_afresh(&Control { time, ..control.clone() }, question)
            }
            other => other,
        }
    }

    /// For a question that cannot be asked twice. Earlier ones keep their memory only if it is little.
    pub(super) fn ask_once<T>(&self, control: &Control, question: impl FnOnce(&mut Engine) -> Result<T>) -> Result<T> {
        let mut engine = self.engine(control.means);
        if engine.budget.memory_used() > control.means.memory / 8 {
            engine.solvers.clear();
        }
        self.run(engine, control, question)
    }

    /// For a question whose solvers are of no use to another, and which may want all the memory.
    pub(super) fn ask_afresh<T>(
        &self,
        control: &Control,
        question: impl FnOnce(&mut Engine) -> Result<T>,
    ) -> Result<T> {
        self.forget();
        self.ask_once(control, question)
    }
}
