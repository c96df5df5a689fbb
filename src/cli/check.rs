//! `zug check`.

use super::session::Session;
use super::values::{Given, Target};
use super::{Status, files, terminal};
use crate::error::{Error, Result, brief, commas, counted};
use crate::judge::Candidate;
use crate::judge::check::{Checker, Report};
use crate::judge::process::Ending;
use crate::judge::run::locked;
use crate::judge::trial::{Failure, RUN_LIMIT, Verdict};
use crate::render::words::{self, Line};
use crate::render::{bold, coloured};
use crate::solve::Settings;
use serde_json::json;
use std::ffi::OsString;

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
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    /// The solution: a command, or a .cpp, .py or .rs file
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

fn candidate(command: Vec<OsString>) -> Result<Candidate> {
    Candidate::new(command)
        .inspect(|candidate| candidate.folder.iter().for_each(|folder| files::remove_on_exit(folder.path())))
}

/// The words of a command line. On Windows a backslash is part of a path, not an escape.
fn split_command(line: &str, keeps_backslashes: bool) -> Result<Vec<OsString>> {
    // No argument can hold this character, so it can stand in for the backslash meanwhile.
    const STAND_IN: &str = "\0";
    let line = if keeps_backslashes { line.replace('\\', STAND_IN) } else { line.into() };
    match shell_words::split(&line) {
        Ok(words) if !words.is_empty() => Ok(words.iter().map(|word| word.replace(STAND_IN, "\\").into()).collect()),
        _ => Err(Error::input("`--gen` needs a command, with its quotes closed")),
    }
}

fn block(title: &str, text: &str) -> String {
    let lines: Vec<String> = text.lines().take(40).map(|line| format!("  {}", brief(line))).collect();
    format!("{}\n{}", bold(title), if lines.is_empty() { "  (nothing)".into() } else { lines.join("\n") })
}

/// The play that shows the expected answer to be right.
fn refutation(checker: &mut Checker, failure: &Failure) -> Option<String> {
    let (answerer, position) = checker.witness(&failure.cases[failure.culprit()].case)?;
    let solver = &mut locked(&answerer).solver;
    let explain = |solver: &mut crate::solve::Solver| {
        solver.analyse(&position).and_then(|analysis| Ok((Line::follow(solver, &position, &analysis, 40)?, analysis)))
    };
    let (line, analysis) = solver.budget.clone().within(500_000_000, || explain(solver)).ok()??;
    let winner = crate::api::Answer::new(&solver.instance.rules, &analysis, position.turn).winner;
    let verdict = winner.map_or("it is a draw".into(), |winner| format!("{winner} wins"));
    Some(format!(
        "{}\n  From {}, {verdict}:\n{}",
        bold("Why"),
        words::heading(&solver.instance, &position),
        line.listing(&solver.instance, &position)
    ))
}

fn show_failure(checker: &mut Checker, failure: &Failure, cases: u64) -> String {
    let what = match (failure.verdict, failure.run.ending) {
        (Verdict::Wrong, _) if failure.run.output.trim().is_empty() => {
            "Wrong answer: the solution prints nothing".into()
        }
        (Verdict::Wrong, _) => "Wrong answer".into(),
        (_, Ending::Exited(status)) => format!("Crash ({status})"),
        (_, Ending::Flooded) => "Timeout: the solution prints without end".into(),
        (_, Ending::Hung) => format!("Timeout: the solution has not finished after {} s", RUN_LIMIT.as_secs()),
    };
    let mut parts = vec![
        format!("{}, found after {}.", bold(&coloured(-1, &what)), counted(cases, "case")),
        block("Input", &failure.input),
    ];
    parts.extend([block("Expected", &failure.expected()), block("Your solution printed", &failure.run.output)]);
    parts.extend(
        (failure.verdict == Verdict::Crash && !failure.run.errors.is_empty())
            .then(|| block("Its standard error", &failure.run.errors)),
    );
    parts.extend(
        (failure.cases.len() > 1).then(|| {
            "It fails only with these cases together: is something left over from one case to the next?".into()
        }),
    );
    parts.extend((failure.verdict == Verdict::Wrong).then(|| refutation(checker, failure)).flatten());
    parts.join("\n\n")
}

fn show_pass(report: &Report) -> String {
    let mut lines = vec![format!(
        "{}: the solution agrees with search on {}, in {}.",
        bold(&coloured(1, "ok")),
        counted(report.cases, "case"),
        counted(report.runs, "run")
    )];
    let apart = if report.inputs.skipped > 0 { ", apart from those skipped" } else { "" };
    lines.extend(match report.exhaustive_below {
        None => Some(format!("That is every valid input in the ranges{apart}.")),
        Some(0) => None,
        Some(size) => Some(format!(
            "Exhaustive up to size {}{apart}. (The size adds up how far each number and length is from its least.)",
            size - 1
        )),
    });
    let mut answers: Vec<_> = report.answers.iter().collect();
    answers.sort_by_key(|answer| std::cmp::Reverse(answer.1));
    let shown: Vec<String> = answers
        .iter()
        .take(5)
        .map(|(answer, count)| {
            format!("{} ({})", answer.chars().take(24).collect::<String>().replace('\n', " "), commas(count))
        })
        .collect();
    lines.push(format!(
        "Answers: {}{}",
        shown.join(", "),
        if answers.len() > 5 { format!(", and {}", counted(answers.len() - 5, "other")) } else { String::new() }
    ));
    lines.join("\n")
}

pub fn check(arguments: Arguments, session: &Session) -> Result<Status> {
    let loaded = session.load(&arguments.target.game)?;
    let Given { narrowings, .. } = Given::parse(&loaded.rules, &arguments.target.values)?;
    let is_unread = |&at: &usize| {
        !loaded.rules.layout.reads(at)
            && (narrowings[at].fixed.is_some() || narrowings[at].range.is_some() || narrowings[at].len.is_some())
    };
    if let Some(unread) = (0..narrowings.len()).find(is_unread) {
        return Err(Error::input(format!(
            "`{}` is not part of the input, so it takes no value",
            loaded.rules.variables[unread].name
        )));
    }
    // Building the programs is not zug's time.
    let (solution, generator) = session.stopwatch.paused(|| {
        let generator = arguments.generator.as_deref().map(|line| candidate(split_command(line, cfg!(windows))?));
        Ok::<_, Error>((candidate(arguments.command)?, generator.transpose()?))
    })?;
    let settings = Settings { trust: None, ..loaded.settings.clone() };
    let mut checker = Checker::new(&loaded.program, &settings, narrowings, solution, generator, arguments.seed);
    let report = checker.check(session.options.time.map(|time| time.saturating_sub(session.stopwatch.elapsed())))?;
    let failure = report.failure.as_ref().map(|minimised| &minimised.failure);
    if report.cases == 0 && report.failure.is_none() {
        let hint = "narrow the ranges, or write a generator and give it with `--gen`";
        return Err(match report.inputs.skip_reason {
            Some(reason) => reason.prefixed("no input could be checked").help(hint),
            None => Error::input("no valid input was found, so nothing was checked").help(hint),
        });
    }
    if arguments.json {
        terminal::print_json(&json!({
            "verdict": failure.map_or("ok", |failure| failure.verdict.name()),
            "input": failure.map(|failure| &failure.input), "expected": failure.map(Failure::expected),
            "actual": failure.map(|failure| failure.run.output.chars().take(1 << 16).collect::<String>()),
            "cases": report.cases, "skipped": report.inputs.skipped,
        }))?;
    } else {
        terminal::say(
            &failure.map_or_else(|| show_pass(&report), |failure| show_failure(&mut checker, failure, report.cases)),
        )?;
    }
    if report.failure.as_ref().is_some_and(|minimised| !minimised.is_complete) {
        terminal::note("time ran out while the input was being made smaller");
    }
    if let Some(reason) = &report.inputs.skip_reason {
        terminal::note(&format!(
            "{} skipped; the first because: {}",
            counted(report.inputs.skipped, "input"),
            reason.message()
        ));
    }
    if report.failure.is_none()
        && report.exhaustive_below.is_some()
        && report.inputs.drawn > 1000
        && report.inputs.kept < 100.min(report.inputs.drawn / 200)
    {
        terminal::note(
            "few random inputs meet the `require` lines, so mostly the tiniest were tried; give a generator with `--gen`",
        );
    }
    Ok(if report.failure.is_some() { Status::Open } else { Status::Answered })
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
