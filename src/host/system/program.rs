//! A solution as a program on this machine.

use super::{files, process};
use crate::error::{Error, Result};
use crate::host::{Ending, Request, Run, Solution};
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

/// A command, or a source file that the usual tool builds or runs.
pub struct Program {
    program: OsString,
    arguments: Vec<OsString>,
    /// Holds the compiled program.
    _folder: Option<tempfile::TempDir>,
}

fn run_tool(command: Command, seconds: u64) -> std::io::Result<Run> {
    process::run(
        command,
        Request { input: "", seed: None, patience: Duration::from_secs(seconds), most_output: 1 << 20 },
    )
}

/// The first of `tools` that is installed, after the one that the environment `variable` names.
fn tool(variable: &str, tools: &[&str]) -> Result<OsString> {
    let works = |tool: &OsString| {
        let mut command = Command::new(tool);
        command.arg("--version");
        run_tool(command, 20).is_ok_and(|run| run.ending == Ending::Success)
    };
    let found = std::env::var_os(variable).into_iter().chain(tools.iter().map(OsString::from)).find(works);
    found.ok_or_else(|| {
        Error::input(format!("`{}` is not installed", tools[0]))
            .hint(format!("install it, or name another in `{variable}`"))
    })
}

impl Program {
    /// The first word of `command` is a program, or a `.py`, `.cpp` or `.rs` file; the others are its arguments.
    ///
    /// # Errors
    /// If the file or its tool is missing, or it does not compile.
    pub fn new(command: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, Error> {
        let mut words = command.into_iter().map(Into::into);
        let program: OsString = words.next().ok_or_else(|| Error::input("the command is empty"))?;
        let mut arguments: Vec<OsString> = words.collect();
        let named = Path::new(&program);
        let extension = named.extension().and_then(|extension| extension.to_str()).unwrap_or("");
        if !["py", "cpp", "cc", "cxx", "rs"].contains(&extension) {
            return Ok(Self { program, arguments, _folder: None });
        }
        // An absolute path cannot be taken for an option.
        let source = match std::path::absolute(named) {
            Ok(source) if source.is_file() => source,
            _ => return Err(Error::input(format!("there is no file {}", named.display()))),
        };
        if extension == "py" {
            arguments.insert(0, source.into());
            return Ok(Self { program: tool("PYTHON", &["python3", "python"])?, arguments, _folder: None });
        }
        let folder =
            tempfile::tempdir().map_err(|error| Error::input(format!("cannot make a temporary folder: {error}")))?;
        files::remove_on_exit(folder.path());
        let program = folder.path().join(format!("solution{}", std::env::consts::EXE_SUFFIX));
        let mut build;
        if extension == "rs" {
            build = Command::new(tool("RUSTC", &["rustc"])?);
            build.args(["-O", "--edition=2021", "--crate-name=solution"]);
        } else {
            build = Command::new(tool("CXX", &["g++", "clang++", "c++"])?);
            build.args(["-O2", "-std=c++20"]);
        }
        build.arg(&source).arg("-o").arg(&program);
        let built = run_tool(build, 180)?;
        if built.ending != Ending::Success {
            let first_lines: Vec<&str> = built.errors.lines().take(30).collect();
            return Err(Error::input(format!("{} does not compile", source.display())).note(first_lines.join("\n")));
        }
        Ok(Self { program: program.into(), arguments, _folder: Some(folder) })
    }
}

/// A seed is given as a last argument.
impl Solution for Program {
    fn run(&mut self, request: Request) -> std::io::Result<Run> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).args(request.seed.map(|seed| seed.to_string()));
        process::run(command, request)
    }
}
