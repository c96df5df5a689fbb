//! A solution as a program on this machine.

use super::source::{Built, Language, Source, Words, anchored};
use super::warm::Server;
use super::{class, files, process};
use crate::Game;
use crate::error::{Error, Result};
use crate::host::{Ending, Request, Run, Solution};
use crate::rules::Line;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The largest file that is copied to where a solution runs, because its source names it.
const MOST_COPIED: u64 = 64 << 20;

/// A command, or a source file that the usual tool builds or runs.
pub struct Program {
    /// It is ended before its folder is removed.
    server: Option<Server>,
    built: Built,
    source: Option<Source>,
    is_function: bool,
    /// The folder that it runs in, if that is not the user's.
    scratch: Option<PathBuf>,
    /// The files that it reads and writes there, in place of its streams.
    files: Option<[String; 2]>,
    /// Holds all that is made for it.
    folder: tempfile::TempDir,
}

/// The quoted words of a source that look like the names of files.
fn file_names(text: &str) -> Vec<&str> {
    let is_name = |word: &&str| {
        let is_plain = word.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
        is_plain
            && word
                .split_once('.')
                .is_some_and(|(stem, extension)| !stem.is_empty() && extension.starts_with(char::is_alphabetic))
    };
    let lines =
        text.lines().filter(|line| !line.trim_start().starts_with('#') && !line.trim_start().starts_with("import"));
    lines.flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2)).filter(is_name).collect()
}

impl Program {
    /// The first word of `command` is a program, or a source file in Python, C++, C, Rust, Java, Kotlin, Go or
    /// JavaScript; the others are its arguments.
    ///
    /// # Errors
    /// If the file or its tool is missing, or it does not compile.
    pub fn new(command: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, Error> {
        Self::build(command.into_iter().map(Into::into).collect(), None)
    }

    /// The same as a solution of `game`. Its source may then be a `class Solution` in Python, C++ or Java, and it runs in
    /// a scratch folder, with a copy of each file that the source names.
    ///
    /// # Errors
    /// Also if the class has no one public method that takes the fields of the game's input.
    pub fn solving(game: &Game, command: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, Error> {
        let fields = game.rules().layout.lines().flat_map(Line::variables).count();
        let mut program = Self::build(command.into_iter().map(Into::into).collect(), Some(fields))?;
        if program.source.is_some() {
            let scratch = program.move_to_scratch()?;
            for name in program.source.iter().flat_map(|source| file_names(&source.text)) {
                if std::fs::metadata(name).is_ok_and(|file| file.is_file() && file.len() <= MOST_COPIED) {
                    std::fs::write(scratch.join(name), std::fs::read(name)?)?;
                }
            }
        }
        Ok(program)
    }

    /// Has it read its input from one file and write its answer to another, in a scratch folder.
    ///
    /// # Errors
    /// If a name has a folder in it, or both are the same.
    pub fn with_files(mut self, input: &str, output: &str) -> Result<Self, Error> {
        let is_plain = |name: &str| Path::new(name).file_name().is_some_and(|own| own == name);
        if !is_plain(input) || !is_plain(output) || input == output {
            return Err(Error::input("the input and the output need two names of files, without folders"));
        }
        self.move_to_scratch()?;
        Ok(Self { files: Some([input.into(), output.into()]), ..self })
    }

    fn build(mut words: Words, fields: Option<usize>) -> Result<Self> {
        let first = words.first().ok_or_else(|| Error::input("the command is empty"))?;
        let source = Source::read(Path::new(first))?;
        let folder =
            tempfile::tempdir().map_err(|error| Error::input(format!("cannot make a temporary folder: {error}")))?;
        files::remove_on_exit(folder.path());
        let mut is_function = false;
        let built = match &source {
            Some(source) => {
                let method = fields.map_or(Ok(None), |fields| class::solution_method(source, fields))?;
                is_function = method.is_some();
                let mut built = source.build(folder.path(), method.as_ref())?;
                let arguments = words.split_off(1);
                built.warm.iter_mut().chain([&mut built.command]).for_each(|words| words.extend(arguments.clone()));
                built
            }
            None => words.into(),
        };
        Ok(Self { server: None, built, source, is_function, scratch: None, files: None, folder })
    }

    fn move_to_scratch(&mut self) -> Result<PathBuf> {
        let scratch = self.folder.path().join("scratch");
        std::fs::create_dir_all(&scratch)?;
        for words in self.built.warm.iter_mut().chain([&mut self.built.command]) {
            *words = words.drain(..).enumerate().map(|(at, word)| anchored(word, at == 0)).collect();
        }
        Ok(self.scratch.insert(scratch).clone())
    }

    fn output_path(&self) -> PathBuf {
        self.folder.path().join("answer")
    }

    fn command(&self, words: &Words) -> Command {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env("OUTPUT_PATH", self.output_path()).env("PYTHONDONTWRITEBYTECODE", "1");
        if let Some(scratch) = &self.scratch {
            command.current_dir(scratch);
        }
        command
    }

    fn start(&mut self, request: Request) -> io::Result<Run> {
        let Some(warm) = self.built.warm.as_ref().filter(|_| request.may_be_warm) else {
            let mut command = self.command(&self.built.command);
            command.args(request.seed.map(|seed| seed.to_string()));
            return process::run(command, request);
        };
        let mut server = match self.server.take() {
            Some(server) => server,
            None => Server::start(self.command(warm), self.folder.path())?,
        };
        let run = server.run(request)?;
        self.server = (run.ending == Ending::Success).then_some(server);
        Ok(run)
    }

    /// The likely cause, for a run that has given no answer. It may have `printed` one in the wrong place.
    fn advice(&self, run: &Run, printed: bool) -> Option<String> {
        let text = self.source.as_ref().map_or("", |source| &source.text);
        let names = file_names(text);
        Some(match (&self.files, &names[..]) {
            (Some([_, output]), _) if printed => format!("it prints its answer, where it should write {output}"),
            (Some([_, output]), _) => format!("it writes nothing to {output}"),
            (None, [input, .., output]) if input != output => format!("it names files; if it must use them, give `--files {input},{output}`"),
            (None, [name, ..]) => format!("it names the file {name}; if it must use files, give `--files IN,OUT`"),
            _ if run.ending != Ending::Success => return None,
            _ if self.is_function => "its method returns nothing".into(),
            _ if !run.errors.trim().is_empty() => "it prints only to standard error".into(),
            _ => match self.source.as_ref().map(|source| (source.language, class::code_only(text, source.language))) {
                Some((Language::Python, code)) if !code.contains("print") && !code.contains("write") => {
                    "it never prints: call its function on the input and print the result, or make it a method of a `class Solution`".into()
                }
                Some((Language::Python, _)) => "it may define a function, such as `main`, and never call it".into(),
                Some((Language::JavaScript, code)) if !code.contains("console") && !code.contains("write") => {
                    "it never prints: read the input, call its function, and print the result with `console.log`".into()
                }
                Some((Language::Java | Language::Kotlin | Language::Go, code)) if code.contains("Writer") && !code.to_lowercase().contains("flush") => {
                    "it may not flush its writer before it ends".into()
                }
                _ => "it may expect another layout than `input:` has, such as a count of cases first".into(),
            },
        })
    }
}

/// A seed is given as a last argument.
impl Solution for Program {
    fn run(&mut self, request: Request) -> io::Result<Run> {
        let encoded = self.is_function.then(|| class::encoded(request.cases));
        let request = Request { input: encoded.as_deref().unwrap_or(request.input), ..request };
        let mut answer = self.output_path();
        let files = self.files.as_ref().zip(self.scratch.as_ref()).filter(|_| !self.is_function);
        if let Some(([input, output], scratch)) = files {
            std::fs::write(scratch.join(input), request.input)?;
            answer = scratch.join(output);
        }
        let answers_in_file = files.is_some() || self.is_function;
        _ = std::fs::remove_file(&answer);
        let mut run = self.start(request)?;
        let printed = !run.output.trim().is_empty();
        if answers_in_file || !printed {
            let mut bytes = Vec::new();
            _ = std::fs::File::open(answer)
                .and_then(|file| file.take(request.most_output as u64 + 1).read_to_end(&mut bytes));
            if bytes.len() > request.most_output {
                run.ending = Ending::Flooded;
            }
            if answers_in_file || !bytes.is_empty() {
                run.output = process::text(bytes);
            }
        }
        if run.output.trim().is_empty() {
            run.advice = self.advice(&run, printed);
        }
        Ok(run)
    }

    fn is_function(&self) -> bool {
        self.is_function
    }

    fn can_stay_warm(&self) -> bool {
        self.built.warm.is_some()
    }
}
