//! What every command shares: its limits, interrupts, and loading a game.

use super::watchdog::{OwnProcess, Stopwatch, Watchdog};
use super::{files, signals, terminal};
use crate::error::{Result, counted};
use crate::laws::{Standing, proofs};
use crate::limits::Budget;
use crate::machine::{Program, parse_integer};
use crate::rules::Rules;
use crate::solve::oracle::LawsUsed;
use crate::solve::{Certainty, Settings};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

pub const INTERRUPTED: u8 = 130;
static INTERRUPT: AtomicBool = AtomicBool::new(false);
/// Whether a checkpoint is to be saved before the program ends.
pub static SAVES_ON_EXIT: AtomicBool = AtomicBool::new(false);

pub fn was_interrupted() -> bool {
    INTERRUPT.load(Relaxed)
}

/// Ends the program from any thread, leaving no child and no half-written file.
pub fn exit(code: u8) -> ! {
    terminal::stop_progress();
    crate::judge::process::kill_all();
    files::remove_temporary();
    std::process::exit(code.into())
}

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Limits and methods")]
pub struct Options {
    /// Threads to use; results never depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Memory to use, as 512M or 4G [default: half of the machine's]
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<usize>,
    /// Stop after this long
    #[arg(long, global = true, value_name = "SECONDS", value_parser = parse_seconds)]
    pub time: Option<Duration>,
    /// Search, whatever laws the file has
    #[arg(long, global = true)]
    no_laws: bool,
    /// Say which method runs, and why a faster one does not
    #[arg(long, global = true)]
    pub verbose: bool,
}

fn parse_size(text: &str) -> Result<usize, String> {
    let lower = text.trim().to_lowercase();
    let bare = lower.trim_end_matches('b').trim_end_matches('i');
    let power = bare.chars().last().and_then(|unit| "kmgt".find(unit)).map_or(0, |at| at + 1);
    let number = bare[..bare.len() - power.min(1)]
        .trim()
        .parse::<f64>()
        .ok()
        .filter(|number| *number > 0.0 && number.is_finite());
    number.map(|number| (number * 1024f64.powi(power as i32)) as usize).ok_or("write a size as 512M or 4G".into())
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim_end_matches('s').parse::<f64>().ok().filter(|&seconds| seconds > 0.0);
    seconds.map(|seconds| Duration::from_secs_f64(seconds.min(1e9))).ok_or("write a positive number of seconds".into())
}

pub fn parse_count(text: &str) -> Result<i64, String> {
    parse_integer(text).and_then(|count| if count >= 0 { Ok(count) } else { Err("it cannot be negative".into()) })
}

fn half_of_memory(process: Option<&mut OwnProcess>) -> usize {
    let available = process.and_then(OwnProcess::available_memory).unwrap_or(4 << 30);
    usize::try_from(available / 2).unwrap_or(usize::MAX / 2)
}

pub struct Session {
    pub options: Options,
    pub budget: Budget,
    pub stopwatch: Arc<Stopwatch>,
}

/// A game with all that a solver needs for it.
pub struct Loaded {
    pub program: Arc<Program>,
    pub rules: Arc<Rules>,
    pub settings: Settings,
    pub standing: Arc<Standing>,
}

/// Where the proofs about these rules are remembered.
pub fn proof_file(rules: &Rules) -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(chosen.or_else(dirs::cache_dir)?.join("zug").join("proofs").join(proofs::rules_hash(rules)))
}

pub fn remembered_proofs(rules: &Rules) -> String {
    let file = proof_file(rules).filter(|file| !rules.laws.is_empty() && file.is_file());
    file.and_then(|file| files::read_text(Some(&file), 1 << 24).ok()).unwrap_or_default()
}

impl Session {
    /// Starts the clock.
    pub fn start(options: Options, shows_progress: bool) -> Self {
        let stopwatch = Arc::new(Stopwatch::start());
        let threads =
            options.threads.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from);
        let mut process = OwnProcess::new();
        let budget = Budget::new(options.memory.unwrap_or_else(|| half_of_memory(process.as_mut())), threads);
        let interrupted = budget.clone();
        signals::on_interrupt(move || {
            if SAVES_ON_EXIT.load(Relaxed) && !INTERRUPT.swap(true, Relaxed) {
                return interrupted.stop();
            }
            exit(INTERRUPTED)
        });
        let watchdog = Watchdog {
            budget: budget.clone(),
            stopwatch: stopwatch.clone(),
            time: options.time,
            process,
            shows_progress,
        };
        std::thread::spawn(move || watchdog.watch());
        Self { options, budget, stopwatch }
    }

    pub fn load(&self, game: &str) -> Result<Loaded> {
        let rules = Rules::parse(game, &files::rules_text(game)?)?;
        for warning in &rules.warnings {
            terminal::warn(&(warning.render(annotate_snippets::Level::WARNING, Some(&rules.source), true) + "\n"));
        }
        let program = Program::new(rules.clone());
        let (standing, mut settings) = (
            Arc::new(Standing::new(&program, &remembered_proofs(&rules), &self.budget)),
            Settings::lawless(&self.budget),
        );
        if !self.options.no_laws {
            settings.trust = Some(standing.clone());
        }
        if self.options.verbose {
            let said = std::sync::Mutex::new(std::collections::HashSet::new());
            let log = move |message: &str| {
                _ = said
                    .lock()
                    .is_ok_and(|mut said| said.insert(message.to_string()))
                    .then(|| terminal::warn(&format!("method: {message}")))
            };
            settings.log = Some(Arc::new(log));
        }
        Ok(Loaded { program, rules, settings, standing })
    }
}

impl Loaded {
    /// Notes each law that an answer rests on without proof.
    pub fn note_unproved(&self, used: &LawsUsed) {
        for (law, certainty) in used.0.iter().enumerate() {
            let line = self.rules.source.line(self.rules.laws[law].span);
            let positions = || counted(self.standing.positions_tested(law), "small position");
            match certainty {
                Certainty::Tested => terminal::note(&format!(
                    "the law on line {line} is tested, not proved: it agrees with search on {}",
                    positions()
                )),
                Certainty::Claimed => terminal::note(&format!(
                    "the law on line {line} is only claimed: it applies to no position small enough to search"
                )),
                _ => {}
            }
        }
    }
}
