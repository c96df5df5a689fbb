//! Text and rules from files.

use crate::error::{Error, Result, commas, did_you_mean};
use crate::limits::MAX_SOURCE;
use std::io::Read;
use std::path::{Path, PathBuf};

/// At most `most` bytes of a file, or of standard input, as text.
pub fn read_text(path: Option<&Path>, most: usize) -> Result<String> {
    let name = path.map_or("standard input".into(), |path| path.display().to_string());
    let mut bytes = Vec::new();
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
