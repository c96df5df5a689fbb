//! Reading files as people save them, and writing them whole or not at all.

use crate::error::{Error, Result, commas, did_you_mean};
use crate::limits::MAX_SOURCE;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// Temporary files and folders that an interrupt must remove.
static TEMPORARY: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn remove_on_exit(path: &Path) {
    TEMPORARY.lock().unwrap_or_else(PoisonError::into_inner).push(path.into());
}

pub fn remove_temporary() {
    for path in TEMPORARY.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
    }
}

/// At most `most` bytes of a file, or of standard input, as text.
pub fn read_text(path: Option<&Path>, most: usize) -> Result<String> {
    let (name, mut bytes) = (path.map_or("standard input".into(), |path| path.display().to_string()), Vec::new());
    let read = match path {
        Some(path) => std::fs::File::open(path).and_then(|file| file.take(most as u64 + 1).read_to_end(&mut bytes)),
        None => std::io::stdin().take(most as u64 + 1).read_to_end(&mut bytes),
    };
    if read.map_err(|error| Error::input(format!("cannot read {name}: {error}")))? > most {
        return Err(Error::limit(format!("{name} is larger than the limit of {} bytes", commas(most))));
    }
    crate::syntax::decode(bytes).map_err(|error| error.prefixed(name))
}

/// The rules that `game` names: a file, a built-in game or an octal code.
pub fn rules_text(game: &str) -> Result<String> {
    let with_extension = PathBuf::from(format!("{game}.zug"));
    match crate::games::rules(game) {
        Some(rules) => rules,
        None if Path::new(game).exists() && !Path::new(game).is_dir() || game.ends_with(".zug") => {
            read_text(Some(game.as_ref()), MAX_SOURCE)
        }
        None if with_extension.is_file() => read_text(Some(&with_extension), MAX_SOURCE),
        None => {
            let hint = did_you_mean(game, crate::games::GAMES.iter().map(|game| game.0))
                .unwrap_or("`zug list` shows the built-in games".into());
            Err(Error::input(format!("`{game}` is not a file, a built-in game or an octal code")).hint(hint))
        }
    }
}

/// Writes beside `path`, and moves the result there only if all of it was written.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let cannot = |error: std::io::Error| Error::input(format!("cannot write {}: {error}", path.display()));
    let target = path.canonicalize().unwrap_or(path.into());
    let old = std::fs::metadata(&target).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe cannot be replaced, only written to.
        let mut out = BufWriter::new(std::fs::File::create(path).map_err(cannot)?);
        return write(&mut out).and_then(|()| out.flush().map_err(cannot));
    }
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new()
        .prefix(".zug-")
        .make_in(folder, |path| std::fs::File::create_new(path))
        .map_err(cannot)?;
    remove_on_exit(file.path());
    old.into_iter().try_for_each(|old| file.as_file().set_permissions(old.permissions())).map_err(cannot)?;
    let mut out = BufWriter::new(file.as_file_mut());
    write(&mut out)?;
    out.into_inner().map_err(|error| error.into_error()).and_then(|file| file.sync_all()).map_err(cannot)?;
    file.persist(&target).map(drop).map_err(|error| cannot(error.error))
}

pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    write_whole(path, |out| super::terminal::written(out.write_all(bytes)))
}

/// The extension of a path, in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().map_or(String::new(), |extension| extension.to_string_lossy().to_lowercase())
}
