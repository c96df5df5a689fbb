//! Source files: their languages, and the usual tool that builds or runs each.

use super::class::Method;
use super::process;
use crate::error::{Error, Result};
use crate::host::{Ending, Request, Run};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const BUILD_TIME: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Python,
    Cpp,
    C,
    Rust,
    Java,
    Kotlin,
    Go,
    JavaScript,
}

impl Language {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()? {
            "py" => Language::Python,
            "cpp" | "cc" | "cxx" => Language::Cpp,
            "c" => Language::C,
            "rs" => Language::Rust,
            "java" => Language::Java,
            "kt" => Language::Kotlin,
            "go" => Language::Go,
            "js" | "mjs" | "cjs" => Language::JavaScript,
            _ => return None,
        })
    }
}

struct Tool {
    /// The environment variable that can name another.
    variable: &'static str,
    names: &'static [&'static str],
    /// The argument with which it only says its version.
    probe: &'static str,
    source: &'static str,
}

const PYTHON: Tool =
    Tool { variable: "PYTHON", names: &["python3", "python"], probe: "--version", source: "Python from python.org" };
const CXX: Tool = Tool {
    variable: "CXX",
    names: &["g++", "clang++", "c++"],
    probe: "--version",
    source: "the package g++, or Xcode's tools",
};
const CC: Tool = Tool {
    variable: "CC",
    names: &["gcc", "clang", "cc"],
    probe: "--version",
    source: "the package gcc, or Xcode's tools",
};
const RUSTC: Tool = Tool { variable: "RUSTC", names: &["rustc"], probe: "--version", source: "Rust from rustup.rs" };
const JAVAC: Tool =
    Tool { variable: "JAVAC", names: &["javac"], probe: "-version", source: "a JDK, as from adoptium.net" };
const JAVA: Tool = Tool { variable: "JAVA", names: &["java"], ..JAVAC };
const KOTLINC: Tool = Tool {
    variable: "KOTLINC",
    names: &["kotlinc", "kotlinc.bat"],
    probe: "-version",
    source: "the compiler from kotlinlang.org",
};
const GO: Tool = Tool { variable: "GO", names: &["go"], probe: "version", source: "Go from go.dev" };
const NODE: Tool =
    Tool { variable: "NODE", names: &["node", "nodejs"], probe: "--version", source: "Node.js from nodejs.org" };

fn run_tool(command: Command, patience: Duration) -> std::io::Result<Run> {
    process::run(command, Request::new("", patience, 1 << 20))
}

/// `word` as a path that holds in any folder, if it names a file.
pub fn anchored(word: OsString, is_program: bool) -> OsString {
    let path = Path::new(&word);
    // A program without a folder is looked for on the `PATH`.
    let is_path = path.is_file() && (!is_program || path.components().count() > 1);
    std::path::absolute(path).ok().filter(|_| is_path).map_or(word, PathBuf::into_os_string)
}

impl Tool {
    /// The first that is installed.
    fn find(&self) -> Result<OsString> {
        let works = |tool: &OsString| {
            let mut command = Command::new(tool);
            command.arg(self.probe);
            run_tool(command, Duration::from_secs(60)).is_ok_and(|run| run.ending == Ending::Success)
        };
        let chosen = std::env::var_os(self.variable).map(|tool| anchored(tool, true));
        chosen.into_iter().chain(self.names.iter().map(OsString::from)).find(works).ok_or_else(|| {
            let error = Error::input(format!("`{}` is not installed", self.names[0]));
            error.hint(format!("install {}; or name another in `{}`", self.source, self.variable))
        })
    }
}

/// The words of a command.
pub type Words = Vec<OsString>;

macro_rules! words {
    ($($word:expr),*) => { vec![$(OsString::from($word)),*] };
}

/// How to run a source file that has been built.
pub struct Built {
    pub command: Words,
    /// A [server](super::warm) for many runs, where that is safe.
    pub warm: Option<Words>,
}

impl From<Words> for Built {
    fn from(command: Words) -> Self {
        Self { command, warm: None }
    }
}

pub struct Source {
    /// It is absolute, so it cannot be taken for an option.
    pub path: PathBuf,
    pub language: Language,
    pub text: String,
}

/// The identifier that follows the word `keyword`, at each place where `code` has that, with the place.
fn names_after<'c>(code: &'c str, keyword: &'c str) -> impl Iterator<Item = (usize, &'c str)> {
    code.match_indices(keyword).filter_map(move |(at, _)| {
        let rest = code[at + keyword.len()..].strip_prefix(char::is_whitespace)?.trim_start();
        Some((at, &rest[..rest.find(|c: char| !c.is_alphanumeric() && !"_$.".contains(c))?]))
    })
}

impl Source {
    /// `None` if `named` is of no language that it knows.
    pub fn read(named: &Path) -> Result<Option<Self>> {
        let Some(language) = Language::of(named) else { return Ok(None) };
        let path = std::path::absolute(named).ok().filter(|path| path.is_file());
        let path = path.ok_or_else(|| Error::input(format!("there is no file {}", named.display())))?;
        let bytes =
            std::fs::read(&path).map_err(|error| Error::input(format!("cannot read {}: {error}", named.display())))?;
        Ok(Some(Self { path, language, text: process::text(bytes) }))
    }

    fn compile(&self, words: Words, folder: &Path) -> Result<()> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(folder);
        let built = run_tool(command, BUILD_TIME)?;
        if built.ending != Ending::Success {
            let first_lines: Vec<&str> = built.errors.lines().take(30).collect();
            return Err(Error::input(format!("{} does not compile", self.path.display())).note(first_lines.join("\n")));
        }
        Ok(())
    }

    /// Builds it in `folder`; with a `method`, as a program that calls that.
    pub fn build(&self, folder: &Path, method: Option<&Method>) -> Result<Built> {
        let program = folder.join(format!("solution{}", std::env::consts::EXE_SUFFIX));
        match self.language {
            Language::Python => self.build_python(folder, method),
            Language::Cpp | Language::C => self.build_c(folder, &program, method),
            Language::Java => self.build_java(folder, method),
            Language::JavaScript => Ok(words![NODE.find()?, &self.path].into()),
            Language::Rust => {
                self.compile(
                    words![RUSTC.find()?, "-O", "--edition=2021", "--crate-name=solution", &self.path, "-o", &program],
                    folder,
                )?;
                Ok(words![program].into())
            }
            Language::Go => {
                // Go takes a name such as `a_test.go` or `a_windows.go` for more than a name.
                self.compile(
                    words![GO.find()?, "build", "-o", &program, written(folder, "main.go", &self.text)?],
                    folder,
                )?;
                Ok(words![program].into())
            }
            Language::Kotlin => {
                let jar = folder.join("solution.jar");
                self.compile(words![KOTLINC.find()?, &self.path, "-include-runtime", "-d", &jar], folder)?;
                Ok(words![JAVA.find()?, "-Xss256m", "-jar", jar].into())
            }
        }
    }

    fn build_python(&self, folder: &Path, method: Option<&Method>) -> Result<Built> {
        let python = PYTHON.find()?;
        if let Some(method) = method {
            return Ok(words![
                python,
                written(folder, "call.py", include_str!("harness/call.py"))?,
                &self.path,
                &method.name
            ]
            .into());
        }
        let warm = words![&python, written(folder, "warm.py", include_str!("harness/warm.py"))?, &self.path];
        Ok(Built { command: words![python, &self.path], warm: cfg!(unix).then_some(warm) })
    }

    fn build_c(&self, folder: &Path, program: &Path, method: Option<&Method>) -> Result<Built> {
        let mut words = match self.language {
            Language::C => words![CC.find()?, "-O2"],
            _ => words![CXX.find()?, "-O2", "-std=c++20"],
        };
        let is_warm = cfg!(unix) && method.is_none();
        match method {
            Some(method) => {
                written(folder, "solution.hpp", &self.text)?;
                words.extend(words![
                    format!("-DZUG_METHOD={}", method.name),
                    written(folder, "call.cpp", include_str!("harness/call.cpp"))?
                ]);
            }
            None => words.extend(words![&self.path]),
        }
        if is_warm {
            let name = if self.language == Language::C { "warm.c" } else { "warm.cpp" };
            words.extend(words![written(folder, name, include_str!("harness/warm.c"))?]);
        }
        self.compile([words, words!["-o", program, "-lm"]].concat(), folder)?;
        Ok(Built { command: words![program], warm: is_warm.then(|| words![program]) })
    }

    fn build_java(&self, folder: &Path, method: Option<&Method>) -> Result<Built> {
        let code = super::class::code_only(&self.text, self.language);
        let is_outermost =
            |&(at, _): &(usize, &str)| code[..at].matches('{').count() == code[..at].matches('}').count();
        let classes: Vec<(usize, &str)> = names_after(&code, "class").filter(is_outermost).collect();
        let package = names_after(&code, "package").next().map_or(String::new(), |(_, name)| format!("{name}."));
        // The file must have the name of its public class, whatever the user has called it.
        let is_public = |&&(at, _): &&(usize, &str)| {
            code[..at].rsplit([';', '}']).next().is_some_and(|head| head.contains("public"))
        };
        let file = format!("{}.java", classes.iter().find(is_public).map_or("Solution", |class| class.1));
        let (harness, harness_text, text) = match method {
            Some(_) if package.is_empty() => {
                ("ZugCall", include_str!("harness/ZugCall.java"), format!("{JAVA_IMPORTS}{}", self.text))
            }
            Some(_) => (
                "ZugCall",
                include_str!("harness/ZugCall.java"),
                self.text.replacen(';', &format!(";{JAVA_IMPORTS}"), 1),
            ),
            None => ("ZugWarm", include_str!("harness/ZugWarm.java"), self.text.clone()),
        };
        let classes_folder = folder.join("classes");
        let sources = [written(folder, &file, &text)?, written(folder, &format!("{harness}.java"), harness_text)?];
        std::fs::create_dir(&classes_folder)?;
        self.compile(
            words![JAVAC.find()?, "-encoding", "UTF-8", "-nowarn", "-d", &classes_folder, &sources[0], &sources[1]],
            folder,
        )?;
        let java = words![JAVA.find()?, "-Xss256m", "-XX:+UseSerialGC", "-cp", &classes_folder];
        if let Some(method) = method {
            return Ok([java, words![harness, package + "Solution", &method.name]].concat().into());
        }
        let main = names_after(&code, "void").find(|&(_, name)| name == "main").map(|(at, _)| at);
        let Some((_, class)) = classes.iter().rev().find(|&&(at, _)| main.is_some_and(|main| at < main)) else {
            return Err(Error::input(format!("{} has no `main` method, and no class `Solution`", self.path.display())));
        };
        // These would reach past the streams that a warm run is given, or end its machine.
        let is_safe =
            !["FileDescriptor", "System.exit", "Runtime", "ShutdownHook"].iter().any(|word| code.contains(word));
        let warm = [java.clone(), words![harness, format!("{package}{class}"), classes_folder]].concat();
        Ok(Built { command: [java, words![package + class]].concat(), warm: is_safe.then_some(warm) })
    }
}

/// What LeetCode imports. It is on one line, so that errors keep their line numbers.
const JAVA_IMPORTS: &str =
    "import java.util.*; import java.util.function.*; import java.util.stream.*; import java.math.*; ";

fn written(folder: &Path, name: &str, text: &str) -> Result<PathBuf> {
    std::fs::write(folder.join(name), text)?;
    Ok(folder.join(name))
}
