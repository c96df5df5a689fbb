//! `zug check`.

use super::session::{Session, parse_seconds};
use super::solve::listing;
use super::terminal::{self, Status};
use super::values::{self, Target};
use crate::error::{Error, Result, brief, commas, counted};
use crate::host::system::Program;
use crate::host::{Ending, Solution};
use crate::render::{bold, coloured};
use crate::{Check, CheckOptions, Counterexample, Explanation, Game, Outcome, Verdict};
use std::ffi::OsString;
use std::time::Duration;

/// How solutions are run.
#[derive(clap::Args)]
pub struct Running {
    /// The time for one run of the solution
    #[arg(long, default_value = "5", value_name = "SECONDS", value_parser = parse_seconds)]
    pub limit: Duration,
    /// The solution reads and writes these files, in a scratch folder
    #[arg(long, value_name = "IN,OUT")]
    files: Option<String>,
}

impl Running {
    /// Building it is not zug's time.
    pub fn solution(&self, game: &Game, command: Vec<OsString>, session: &Session) -> Result<Program> {
        let files = self.files.as_ref().map(|files| files.split_once(','));
        let files = files
            .map(|files| {
                files.ok_or_else(|| Error::input("`--files` takes two names, as in `--files game.in,game.out`"))
            })
            .transpose()?;
        let program = session.stopwatch.paused(|| Program::solving(game, command))?;
        match files {
            Some((input, output)) => program.with_files(input.trim(), output.trim()),
            None => Ok(program),
        }
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Take the inputs from this generator, which is called with a seed
    #[arg(long = "gen", value_name = "COMMAND")]
    generator: Option<String>,
    /// The seed of the random inputs
    #[arg(long, default_value_t = 1, value_name = "N")]
    seed: u64,
    #[command(flatten)]
    running: Running,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    /// The solution: a command, or a source file, which may be a LeetCode class
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// The words of a command line. On Windows a backslash is part of a path, not an escape.
pub fn split_command(line: &str, keeps_backslashes: bool) -> Result<Vec<OsString>> {
    // No argument can hold this character, so it can stand in for the backslash meanwhile.
    const STAND_IN: &str = "\0";
    let line = if keeps_backslashes { line.replace('\\', STAND_IN) } else { line.into() };
    match shell_words::split(&line) {
        Ok(words) if !words.is_empty() => Ok(words.iter().map(|word| word.replace(STAND_IN, "\\").into()).collect()),
        _ => Err(Error::input("`--gen` and `--against` need a command, with its quotes closed")),
    }
}

fn block(title: &str, text: &str) -> String {
    let lines: Vec<String> = text.lines().take(40).map(|line| format!("  {}", brief(line))).collect();
    format!("{}\n{}", bold(title), if lines.is_empty() { "  (nothing)".into() } else { lines.join("\n") })
}

fn show_why(why: &Explanation, is_after_move: bool) -> String {
    let verdict = why.answer.winner.as_ref().map_or("it is a draw".into(), |winner| format!("{winner} wins"));
    let line = why.line.as_ref().map(listing).unwrap_or_default();
    format!("  {} {}, {verdict}:\n{line}", if is_after_move { "It leaves" } else { "From" }, why.position)
}

fn show_failure(check: &Check, found: &Counterexample, limit: Duration) -> String {
    let what = match &found.run.ending {
        Ending::Success if found.run.output.trim().is_empty() => "Wrong answer: the solution prints nothing".into(),
        Ending::Success => "Wrong answer".into(),
        Ending::Failure(status) => format!("Crash ({status})"),
        Ending::Flooded => "Timeout: the solution prints without end".into(),
        Ending::Hung => format!("Timeout: the solution has not finished after {} s", limit.as_secs_f64()),
    };
    let mut parts = vec![
        format!("{}, found after {}.", bold(&coloured(Outcome::Lose, &what)), counted(check.cases, "case")),
        block("Input", check.input.as_deref().unwrap_or("")),
        block(
            if check.reason.is_some() { "One right answer" } else { "Expected" },
            check.expected.as_deref().unwrap_or(""),
        ),
        block("Your solution printed", &found.run.output),
    ];
    if check.verdict == Verdict::Crash && !found.run.errors.is_empty() {
        parts.push(block("Its standard error", &found.run.errors));
    }
    if found.cases > 1 {
        parts.push("It fails only with these cases together: is something left over from one case to the next?".into());
    }
    if let Some(advice) = &found.run.advice {
        parts.push(format!("{}\n  {advice}", bold("Likely cause")));
    } else if check.reason.is_some() || found.why.is_some() {
        let reason = check.reason.iter().map(|reason| format!("  {reason}."));
        let play = found.why.iter().map(|why| show_why(why, check.reason.is_some()));
        parts.push(std::iter::once(bold("Why")).chain(reason).chain(play).collect::<Vec<_>>().join("\n"));
    }
    parts.join("\n\n")
}

fn show_answers(answers: &[(String, u64)]) -> String {
    const SHOWN: usize = 5;
    let show = |(answer, count): &(String, u64)| {
        format!("{} ({})", answer.chars().take(24).collect::<String>().replace('\n', " "), commas(count))
    };
    let mut shown: Vec<String> = answers.iter().take(SHOWN).map(show).collect();
    if answers.len() > SHOWN {
        shown.push(format!("and {}", counted(answers.len() - SHOWN, "other")));
    }
    format!("Answers: {}", shown.join(", "))
}

fn show_pass(check: &Check) -> String {
    let mut lines = vec![format!(
        "{}: the solution agrees with search on {}, in {}.",
        bold(&coloured(Outcome::Win, if check.thin.is_some() { "ok, but thin" } else { "ok" })),
        counted(check.cases, "case"),
        counted(check.runs, "run")
    )];
    let apart = if check.skipped > 0 { ", apart from those skipped" } else { "" };
    match check.exhaustive_below {
        None => lines.push(format!("That is every valid input in the ranges{apart}.")),
        Some(0) => {}
        Some(size) => lines.push(format!(
            "Exhaustive up to size {}{apart}. (The size adds up how far each number and length is from its least.)",
            size - 1
        )),
    }
    lines.extend(
        check.longest_line.map(|plies| format!("The longest line of best play had {}.", counted(plies, "move"))),
    );
    lines.push(show_answers(&check.answers));
    lines.join("\n")
}

fn note_gaps(check: &Check) {
    if check.counterexample.as_ref().is_some_and(|found| !found.is_minimal) {
        terminal::note("time ran out while the input was being made smaller");
    }
    if let Some(reason) = &check.skip_reason {
        terminal::note(&format!(
            "{} skipped; the first because: {}",
            counted(check.skipped, "input"),
            reason.message()
        ));
    }
    if let Some(thin) = &check.thin {
        let remedy = if check.lacked_inputs {
            "give a generator with `--gen`"
        } else {
            "give it more `--time`, or other ranges"
        };
        terminal::note(&format!("this pass is thin: {thin}; {remedy}"));
    }
}

pub fn check(arguments: Arguments, session: &Session) -> Result<Status> {
    let game = session.load(&arguments.target.game)?;
    let position = values::position(&game, &arguments.target.values)?;
    let generator = arguments.generator.map(|line| split_command(&line, cfg!(windows))).transpose()?;
    let mut solution = arguments.running.solution(&game, arguments.command, session)?;
    let limit = arguments.running.limit;
    let mut generator = session.stopwatch.paused(|| generator.map(Program::new).transpose())?;
    let generator = generator.as_mut().map(|generator| -> &mut dyn Solution { generator });
    let options = CheckOptions { generator, seed: arguments.seed, explains: !arguments.json, limit };
    let check = session.limited(position).check(&mut solution, options)?;
    match &check.counterexample {
        _ if arguments.json => terminal::print_json(&check)?,
        Some(found) => terminal::say(&show_failure(&check, found, limit))?,
        None => terminal::say(&show_pass(&check))?,
    }
    note_gaps(&check);
    Ok(Status::of(check.verdict == Verdict::Ok))
}

#[cfg(test)]
mod tests {
    use super::split_command;

    #[test]
    fn a_windows_command_keeps_its_backslashes() {
        let line = r#"C:\py\python.exe "D:\my tests\gen.py" 'a\b'"#;
        assert_eq!(split_command(line, true).unwrap(), [r"C:\py\python.exe", r"D:\my tests\gen.py", r"a\b"]);
        assert_eq!(split_command(r"python3 my\ gen.py", false).unwrap(), ["python3", "my gen.py"]);
    }
}
