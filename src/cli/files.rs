//! The files that a command line names.

use crate::error::Result;
pub(super) use crate::host::system::files::write_whole;
pub(super) use crate::host::system::reading::{read_text, rules_text};
use std::path::Path;

pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    write_whole(path, |out| super::terminal::written(out.write_all(bytes)))
}

/// The extension of a path, in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().map_or(String::new(), |extension| extension.to_string_lossy().to_lowercase())
}
