//! The file behind `--checkpoint`: the Grundy values of the first heaps of one game.
//!
//! ```text
//! "zug checkpoint 1\n" | hash of the rules and params, in hex | values, 4 bytes each, little-endian | hash of all that
//! ```

use super::session::SAVES_ON_EXIT;
use super::{files, terminal};
use crate::error::{Error, Result, counted};
use crate::laws::proofs::{fixed, hash, rules_hash};
use crate::solve::{Checkpoint, Solver};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

const MAGIC: &str = "zug checkpoint ";
const VERSION: &str = "1\n";
const HASH_LEN: usize = 64;

struct File {
    path: PathBuf,
    header: String,
    loaded: Vec<u32>,
    /// How many values the file has, and when the next save is due.
    saved: Mutex<(usize, Instant)>,
}

fn read(path: &Path, header: &str) -> Result<Vec<u32>> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
        other => other.map_err(|error| Error::input(format!("cannot read {}: {error}", path.display())))?,
    };
    let (body, checksum) = bytes.split_at(bytes.len().saturating_sub(HASH_LEN));
    let why = match body.strip_prefix(header.as_bytes()) {
        _ if !bytes.starts_with(MAGIC.as_bytes()) => "is not a checkpoint",
        _ if hash(body).as_bytes() != checksum => "is damaged",
        _ if !body[MAGIC.len()..].starts_with(VERSION.as_bytes()) => "was written by a later version of zug",
        Some(values) => return Ok(values.as_chunks().0.iter().map(|&value| u32::from_le_bytes(value)).collect()),
        None => "is a checkpoint of other rules or params",
    };
    Err(Error::input(format!("{} {why}", path.display())).help("it has been left as it is; name another file"))
}

impl Checkpoint for File {
    fn load(&self) -> Vec<u32> {
        self.loaded.clone()
    }

    fn offer(&self, values: &[u32], ending: bool) -> Result<()> {
        let (mut saved, start) = (self.saved.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        if values.len() > saved.0 && (ending || start >= saved.1) {
            let mut bytes: Vec<u8> =
                self.header.bytes().chain(values.iter().flat_map(|value| value.to_le_bytes())).collect();
            bytes.extend(hash(&bytes).bytes());
            files::write_bytes(&self.path, &bytes)?;
            // Saving gets at most a twentieth of the time.
            *saved = (values.len(), Instant::now() + (20 * start.elapsed()).max(Duration::from_secs(1)));
        }
        Ok(())
    }
}

/// Does `work` with the solver's table of heaps kept at `path`, if there is one.
pub fn with<T>(path: Option<&Path>, solver: &mut Solver, work: impl FnOnce(&mut Solver) -> Result<T>) -> Result<T> {
    let Some(path) = path else { return work(solver) };
    solver.instance.rules.require_grundy("a checkpoint of Grundy values")?;
    solver.heap_form().map_err(|why| {
        Error::input(format!("`--checkpoint` is for taking from and breaking one heap, but {}", why.0))
    })?;
    let header = format!(
        "{MAGIC}{VERSION}{}",
        hash(format!("{} {:?}", rules_hash(&solver.instance.rules), fixed(&solver.instance.params)))
    );
    let loaded = read(path, &header)?;
    if !loaded.is_empty() {
        terminal::note(&format!("resuming after {}", counted(loaded.len(), "heap")));
    }
    let saved = Mutex::new((loaded.len(), Instant::now() + Duration::from_millis(200)));
    solver.keep_checkpoint(Arc::new(File { path: path.into(), header, loaded, saved }));
    SAVES_ON_EXIT.store(true, Relaxed);
    let result = work(solver);
    let saved = solver.save_checkpoint();
    SAVES_ON_EXIT.store(false, Relaxed);
    if saved? && result.is_err() {
        terminal::note(&format!("the values so far are in {}; the same command resumes", path.display()));
    }
    result
}
