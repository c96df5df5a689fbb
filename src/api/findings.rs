//! What a check has found, in words.

use super::wording::listing;
use crate::error::{brief, commas, counted};
use crate::host::Ending;
use crate::render::{bold, coloured, with_colour};
use crate::{Check, Counterexample, Explanation, Outcome, Verdict};

/// A long text loses its middle, since the message of an exception may stand at either end.
fn block(title: &str, text: &str) -> String {
    const FIRST_LINES: usize = 30;
    const LAST_LINES: usize = 10;
    let mut lines: Vec<String> = text.trim_end().lines().map(|line| format!("  {}", brief(line))).collect();
    if lines.len() > FIRST_LINES + LAST_LINES {
        lines.splice(FIRST_LINES..lines.len() - LAST_LINES, ["  …".to_string()]);
    }
    format!("{}\n{}", bold(title), if lines.is_empty() { "  (nothing)".into() } else { lines.join("\n") })
}

fn show_why(why: &Explanation, is_after_move: bool) -> String {
    let verdict = why.answer.winner.as_ref().map_or("it is a draw".into(), |winner| format!("{winner} wins"));
    let line = why.line.as_ref().map(listing).unwrap_or_default();
    format!("  {} {}, {verdict}:\n{line}", if is_after_move { "It leaves" } else { "From" }, why.position)
}

fn show_failure(check: &Check, found: &Counterexample) -> String {
    let what = match &found.run.ending {
        Ending::Success if found.run.output.trim().is_empty() => "Wrong answer: the solution prints nothing".into(),
        Ending::Success => "Wrong answer".into(),
        Ending::Failure(status) => format!("Crash ({status})"),
        Ending::Flooded => "Timeout: the solution prints without end".into(),
        Ending::Hung => format!("Timeout: the solution has not finished after {} s", check.limit.as_secs_f64()),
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
    lines.extend(check.longest_line.map(|plies| format!("In some inputs, best play took {}.", counted(plies, "move"))));
    lines.push(show_answers(&check.answers));
    lines.join("\n")
}

impl Check {
    /// All of it in words; with `colour`, in a terminal's colours.
    pub fn text(&self, colour: bool) -> String {
        let text = match &self.counterexample {
            Some(found) => show_failure(self, found),
            None => show_pass(self),
        };
        with_colour(colour, text)
    }
}
