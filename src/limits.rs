//! Limits on memory, time and work. No clock is read here: whoever owns one calls [`Budget::stop`].

use crate::error::{Cause, Error, Result};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// Bytes in a rule file.
pub const MAX_SOURCE: usize = 4 << 20;
/// Brackets and blocks inside one another.
pub const MAX_NESTING: usize = 100;
/// Operators, or `elif`s, in one chain.
pub const MAX_CHAIN: usize = 1000;
/// Calls of helpers that have not yet returned.
pub const MAX_RECURSION: i64 = 200_000;
/// The same, with room for the calls of zug's own that lead to the first helper.
pub const MAX_CALL_DEPTH: i64 = MAX_RECURSION + 8;
/// Elements of one list, or characters of one text.
pub const MAX_LIST: i64 = 200_000_000;
/// Moves of one position.
pub const MAX_MOVES: usize = 50_000_000;
/// Values of one choice that a search will walk.
pub const MAX_CHOICES: i64 = 4_000_000_000;
/// The stack of every thread that reads or runs rules. Only the pages that are touched cost memory.
pub const STACK: usize = 512 << 20;

/// Runs `work` on a stack that is deep enough for [`MAX_RECURSION`].
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| Error::limit(format!("cannot start a thread: {error}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Runs one level of a recursion whose depth the rules decide, on a new piece of stack if this one is nearly used up.
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(4 << 20, 64 << 20, level)
}

struct Shared {
    memory: usize,
    used: AtomicUsize,
    stopped: AtomicBool,
    positions: AtomicU64,
    threads: usize,
    pool: OnceLock<Option<rayon::ThreadPool>>,
}

struct Work {
    done: AtomicU64,
    deadline: AtomicU64,
}

/// What a computation may use. Clones share it all.
///
/// Work is counted in steps of roughly a loop iteration, so that a bounded attempt ends at the same point on any
/// machine.
#[derive(Clone)]
pub struct Budget {
    shared: Arc<Shared>,
    work: Arc<Work>,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(2 << 30, 1)
    }
}

impl Budget {
    pub fn new(memory: usize, threads: usize) -> Self {
        let shared = Shared {
            memory,
            used: AtomicUsize::new(0),
            stopped: AtomicBool::new(false),
            positions: AtomicU64::new(0),
            threads: threads.max(1),
            pool: OnceLock::new(),
        };
        Self::with(Arc::new(shared))
    }

    fn with(shared: Arc<Shared>) -> Self {
        Self { shared, work: Arc::new(Work { done: AtomicU64::new(0), deadline: AtomicU64::new(u64::MAX) }) }
    }

    /// The same memory and time, outside any allowance of work.
    pub fn fork(&self) -> Self {
        Self::with(self.shared.clone())
    }

    pub fn stop(&self) {
        self.shared.stopped.store(true, Relaxed);
    }

    pub fn stopped(&self) -> bool {
        self.shared.stopped.load(Relaxed)
    }

    pub fn out_of_time() -> Error {
        Error::limit("the time limit was reached")
            .caused_by(Cause::Stopped)
            .help("raise `--time`, try smaller values, or give the game a law (`zug discover` looks for one)")
    }

    pub fn out_of_memory(&self) -> Error {
        Error::limit(format!("the memory limit of {} was reached", size(self.shared.memory)))
            .caused_by(Cause::Memory)
            .help("raise `--memory`, try smaller values, or check that the game cannot grow for ever")
    }

    pub fn spend(&self, steps: u64) -> Result<()> {
        if self.stopped() {
            return Err(Self::out_of_time());
        }
        let steps = steps.min(1 << 48);
        if self.work.done.fetch_add(steps, Relaxed) + steps > self.work.deadline.load(Relaxed) {
            return Err(Error::limit("too much work").caused_by(Cause::Work));
        }
        Ok(())
    }

    pub fn spent(&self) -> u64 {
        self.work.done.load(Relaxed)
    }

    /// Whether this runs inside [`Self::within`].
    pub fn is_bounded(&self) -> bool {
        self.work.deadline.load(Relaxed) != u64::MAX
    }

    /// Runs `attempt` for at most `steps`; `None` if they do not suffice.
    pub fn within<T>(&self, steps: u64, attempt: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        let (outer, own) = (self.work.deadline.load(Relaxed), self.spent().saturating_add(steps));
        self.work.deadline.store(own.min(outer), Relaxed);
        let result = attempt();
        self.work.deadline.store(outer, Relaxed);
        match result {
            Err(error) if error.cause() == Cause::Work && own <= outer => Ok(None),
            other => other.map(Some),
        }
    }

    pub fn count_positions(&self, count: u64) {
        self.shared.positions.fetch_add(count, Relaxed);
    }

    pub fn positions(&self) -> u64 {
        self.shared.positions.load(Relaxed)
    }

    pub fn memory_used(&self) -> usize {
        self.shared.used.load(Relaxed)
    }

    pub fn memory_limit(&self) -> usize {
        self.shared.memory
    }

    pub fn memory_left(&self) -> usize {
        self.shared.memory.saturating_sub(self.memory_used())
    }

    /// An empty claim on memory.
    pub fn claim(&self) -> Claim {
        Claim { budget: self.clone(), bytes: 0 }
    }

    fn pool(&self) -> Option<&rayon::ThreadPool> {
        let build = || rayon::ThreadPoolBuilder::new().num_threads(self.shared.threads).stack_size(STACK).build().ok();
        // A bounded attempt stays on one thread, so that where it ends does not depend on timing.
        (self.shared.threads > 1 && !self.is_bounded()).then(|| self.shared.pool.get_or_init(build).as_ref())?
    }

    /// Maps `items` on all threads. The results, and the choice among errors, are in the order of `items`.
    pub fn map<I: Send, T: Send>(&self, items: Vec<I>, work: impl Fn(I) -> Result<T> + Sync) -> Result<Vec<T>> {
        use rayon::prelude::*;
        match (items.len() > 1).then(|| self.pool()).flatten() {
            Some(pool) => pool.install(|| items.into_par_iter().map(&work).collect::<Vec<_>>()).into_iter().collect(),
            None => items.into_iter().map(work).collect(),
        }
    }

    pub fn threads(&self) -> usize {
        self.shared.threads
    }
}

/// Memory that counts against the limit until this is dropped.
pub struct Claim {
    budget: Budget,
    bytes: usize,
}

impl Claim {
    /// Makes the claim `bytes` in all.
    pub fn set(&mut self, bytes: usize) -> Result<()> {
        let shared = &self.budget.shared;
        let update = |used: usize| {
            (used - self.bytes).checked_add(bytes).filter(|&total| total <= shared.memory || bytes <= self.bytes)
        };
        if shared.used.fetch_update(Relaxed, Relaxed, update).is_err() {
            return Err(self.budget.out_of_memory());
        }
        self.bytes = bytes;
        Ok(())
    }

    pub fn add(&mut self, bytes: usize) -> Result<()> {
        self.set(self.bytes.saturating_add(bytes))
    }

    /// Makes room for `more` elements in `vector`, which only this claim may have grown.
    #[inline]
    pub fn reserve<T>(&mut self, vector: &mut Vec<T>, more: usize) -> Result<()> {
        if vector.capacity() - vector.len() >= more { Ok(()) } else { self.grow(vector, more) }
    }

    #[cold]
    fn grow<T>(&mut self, vector: &mut Vec<T>, more: usize) -> Result<()> {
        let capacity = vector.len().saturating_add(more).max(vector.capacity() + vector.capacity() / 2).max(16);
        self.add((capacity - vector.capacity()).saturating_mul(size_of::<T>()))?;
        vector.try_reserve_exact(capacity - vector.len()).map_err(|_| refused())
    }

    #[inline]
    pub fn push<T>(&mut self, vector: &mut Vec<T>, item: T) -> Result<()> {
        self.reserve(vector, 1)?;
        vector.push(item);
        Ok(())
    }

    pub fn filled<T: Clone>(&mut self, item: T, len: usize) -> Result<Vec<T>> {
        self.add(len.saturating_mul(size_of::<T>()))?;
        Ok(vec![item; len])
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.budget.shared.used.fetch_sub(self.bytes, Relaxed);
    }
}

pub fn refused() -> Error {
    Error::limit("the system has no more memory").caused_by(Cause::Memory).help("try smaller values")
}

/// `1.5 GB`, in the binary units that `--memory` takes.
pub fn size(bytes: usize) -> String {
    match bytes {
        0..0x10_0000 => format!("{} KB", bytes >> 10),
        0x10_0000..0x4000_0000 => format!("{} MB", bytes >> 20),
        _ => format!("{:.1} GB", bytes as f64 / f64::from(1 << 30)),
    }
}
