//! The solution under test: a command, or a source file that the usual tool builds or runs.

use super::process::{self, Ending, Finished};
use crate::error::{Error, Result};
use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

pub struct Candidate {
    command: Vec<OsString>,
    /// Holds the compiled program.
    pub folder: Option<tempfile::TempDir>,
}

/// The first of `tools` that is installed, after the one that the environment `variable` names.
fn tool(variable: &str, tools: &[&str]) -> Result<OsString> {
    let works = |tool: &OsString| {
        process::run(&[tool.clone(), "--version".into()], "", Duration::from_secs(20), 1 << 16)
            .is_ok_and(|run| succeeded(&run))
    };
    let found = std::env::var_os(variable).into_iter().chain(tools.iter().map(OsString::from)).find(works);
    found.ok_or_else(|| {
        Error::input(format!("`{}` is not installed", tools[0]))
            .hint(format!("install it, or name another in `{variable}`"))
    })
}

pub fn succeeded(run: &Finished) -> bool {
    matches!(run.ending, Ending::Exited(status) if status.success())
}

impl Candidate {
    pub fn new(mut command: Vec<OsString>) -> Result<Self> {
        let source = Path::new(&command[0]).to_path_buf();
        let extension = source.extension().and_then(|extension| extension.to_str()).unwrap_or("");
        if !["py", "cpp", "cc", "cxx", "rs"].contains(&extension) {
            return Ok(Self { command, folder: None });
        }
        // An absolute path cannot be taken for an option.
        let source = std::path::absolute(&source)
            .ok()
            .filter(|path| path.is_file())
            .ok_or_else(|| Error::input(format!("there is no file {}", source.display())))?;
        if extension == "py" {
            command.splice(..1, [tool("PYTHON", &["python3", "python"])?, source.into()]);
            return Ok(Self { command, folder: None });
        }
        let folder =
            tempfile::tempdir().map_err(|error| Error::input(format!("cannot make a temporary folder: {error}")))?;
        let program = folder.path().join(format!("solution{}", std::env::consts::EXE_SUFFIX));
        let (compiler, flags): (_, &[&str]) = match extension {
            "rs" => (tool("RUSTC", &["rustc"])?, &["-O", "--edition=2021", "--crate-name=solution"]),
            _ => (tool("CXX", &["g++", "clang++", "c++"])?, &["-O2", "-std=c++20"]),
        };
        let build = [
            vec![compiler],
            flags.iter().map(OsString::from).collect(),
            vec![source.clone().into(), "-o".into(), program.clone().into()],
        ]
        .concat();
        let built = process::run(&build, "", Duration::from_secs(180), 1 << 20)?;
        if !succeeded(&built) {
            return Err(Error::input(format!("{} does not compile", source.display()))
                .note(built.errors.lines().take(30).collect::<Vec<_>>().join("\n")));
        }
        command[0] = program.into();
        Ok(Self { command, folder: Some(folder) })
    }

    pub fn run(&self, more: &[OsString], input: &str, patience: Duration, most_output: usize) -> Result<Finished> {
        process::run(&[&self.command[..], more].concat(), input, patience, most_output)
    }
}
