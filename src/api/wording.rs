//! Reports in words, the same for every front.

use crate::error::{commas, counted};
use crate::query::words;
use crate::render::{bold, coloured, with_colour};
use crate::{
    Certainty, Explanation, Growth, LawReport, LawVerdict, Line, Outcome, OutcomeClass, PartizanValue, Period, Remark,
};
use std::fmt;

/// One move a line, and then the end.
pub(super) fn listing(line: &Line) -> String {
    let mut text = String::new();
    for (number, ply) in (1u64..).zip(&line.moves) {
        text += &format!("{number:>4}. {}: {}\n", ply.player, ply.description);
    }
    match &line.end {
        Some(end) => text + &format!("  It {end}."),
        None => text + "  …",
    }
}

pub fn heading(position: &str, board: Option<&str>) -> String {
    board.map_or(position.into(), |board| format!("{position}\n{board}"))
}

pub fn verdict(outcome: Outcome, winner: Option<&str>) -> String {
    bold(&coloured(outcome, &winner.map_or("Draw".into(), |winner| format!("{winner} wins"))))
}

fn headline(explanation: &Explanation) -> String {
    let answer = &explanation.answer;
    let detail = match (answer.plies, answer.score) {
        (Some(plies @ 1..), _) => format!(" in {}", words::plies(plies)),
        (_, Some(score)) => format!(": the score is {score} for {}", explanation.player),
        _ => String::new(),
    };
    format!("{}{detail}.", verdict(answer.outcome, answer.winner.as_deref()))
}

impl Explanation {
    /// All of it in words; with `colour`, in a terminal's colours.
    pub fn text(&self, colour: bool) -> String {
        with_colour(colour, self.in_words(false))
    }

    pub(crate) fn in_words(&self, is_winner_shown: bool) -> String {
        let Explanation { answer, moves, line, position, best, over, end, .. } = self;
        let mut text = match is_winner_shown {
            true => answer.plies.map(|plies| format!("It takes {}.", words::plies(plies))).into_iter().collect(),
            false => vec![heading(position, self.board.as_deref()), headline(self)],
        };
        if let Some(best) = best {
            text.push(format!("Best move: {}", best.description));
        }
        if let Some(why) = over {
            text.push(format!("The game is over: {why}."));
        }
        if let (Some(end), None) = (end, line) {
            text.push(format!("The best line {end}."));
        }
        if let Some(grundy) = answer.grundy {
            text.push(format!("Grundy value: {grundy}"));
        }
        text.push(certainty_line(answer.certainty));
        if let Some(moves) = moves.as_ref().filter(|moves| !moves.moves.is_empty()) {
            text.push(format!("\n{}", bold("Moves")));
            for valued in &moves.moves {
                let worth = coloured(valued.outcome, &format!("{:<18}", valued.worth_in_words()));
                text.push(format!("  {worth} {}", valued.ply.description));
            }
        }
        if let Some(line) = line.as_ref().filter(|line| !line.moves.is_empty()) {
            text.push(format!("\n{}\n{}", bold("Best line"), listing(line)));
        }
        text.join("\n")
    }
}

/// The lines below the value itself.
pub fn facts(value: &PartizanValue, [left, right]: [&str; 2]) -> Vec<String> {
    let mut lines = vec![match value.outcome_class {
        OutcomeClass::Left => format!("{left} wins, whoever starts (class L)."),
        OutcomeClass::Right => format!("{right} wins, whoever starts (class R)."),
        OutcomeClass::Next => "Whoever starts wins (class N).".into(),
        OutcomeClass::Previous => "Whoever starts loses (class P).".into(),
    }];
    lines.push(format!("Mean: {}. Temperature: {}.", value.mean, value.temperature));
    if value.left_stop != value.right_stop {
        lines.push(format!("Stops: {} if {left} starts, {} if {right} does.", value.left_stop, value.right_stop));
    }
    if let Some(weight) = value.atomic_weight.as_ref().filter(|_| value.outcome_class != OutcomeClass::Previous) {
        lines.push(format!("Atomic weight: {}", weight.text));
    }
    lines
}

pub fn certainty_line(certainty: Certainty) -> String {
    let rests_on = if certainty == Certainty::Exact { "" } else { ", by a law" };
    format!("Certainty: {}{rests_on}", certainty.name())
}

impl PartizanValue {
    /// All of it in words; with `colour`, in a terminal's colours.
    pub fn text(&self, colour: bool) -> String {
        let [left, right] = &self.players;
        let sides = if left == "Left" || self.is_impartial { String::new() } else { format!(", with {left} as Left") };
        let mut lines = vec![heading(&self.position, self.board.as_deref())];
        lines.push(format!("Value: {}{sides}", bold(&self.value.text)));
        lines.extend(facts(self, [left, right]));
        lines.push(certainty_line(self.certainty));
        with_colour(colour, lines.join("\n"))
    }
}

fn period_in_words(report: &Period) -> String {
    let values = if report.value == "grundy" { "Grundy values" } else { "outcomes" };
    let searched = commas(report.searched);
    let observed = format!("tested: this was seen up to heap {searched}, and may not last");
    if let (Some(start), Some(period)) = (report.preperiod, report.period) {
        let certainty = match &report.uncertified {
            Some(why) => format!("{observed}. No certificate: {why}"),
            None => "exact".into(),
        };
        let period = bold(&format!("period {}", commas(period)));
        return format!("The {values} have {period} from heap {} on.\nCertainty: {certainty}", commas(start));
    }
    if let Some(Growth { preperiod, period, saltus, .. }) = report.arithmetic {
        let growth = bold(&format!("grow by {saltus} every {period}"));
        return format!("The {values} {growth} from heap {} on.\nCertainty: {observed}", commas(preperiod));
    }
    let mut lines = vec![format!("{} in the {values} up to heap {searched}.", bold("No period"))];
    if let (Some(value), Some(heap)) = (report.largest, report.largest_at) {
        lines.push(format!("The largest value is {value}, first at heap {}.", commas(heap)));
    }
    lines.push(match report.last_loss {
        Some(heap) => format!("The last losing heap is {}.", commas(heap)),
        None => "No heap is lost.".into(),
    });
    lines.join("\n")
}

impl Period {
    /// All of it in words; with `colour`, in a terminal's colours.
    pub fn text(&self, colour: bool) -> String {
        with_colour(colour, period_in_words(self))
    }
}

impl LawReport {
    /// All of it in words; with `colour`, in a terminal's colours.
    pub fn text(&self, colour: bool) -> String {
        let verdict = match &self.verdict {
            LawVerdict::Proved { scope } => format!("{} for {}", coloured(Outcome::Win, "proved"), scope.name()),
            LawVerdict::Refuted { place, reason, .. } => {
                format!("{} at {place}: {reason}", coloured(Outcome::Lose, "refuted"))
            }
            LawVerdict::Unknown { reason } => format!("unknown: {reason}"),
        };
        with_colour(colour, format!("{} {verdict}", bold(&format!("law {} (line {}):", self.kind, self.line))))
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Remark::OutOfTime => write!(f, "time ran out before a law was found"),
            Remark::OutOfMemory => write!(f, "memory ran out before a law was found"),
            Remark::NotFound { tried } => write!(f, "no law was found; tried: {tried}"),
            Remark::Unproved { positions, largest, longest, steps, reason } => {
                let mut extent = Vec::new();
                extent.extend((*longest > 0).then(|| format!("lengths up to {}", commas(longest))));
                extent.extend((*largest > 0).then(|| format!("numbers up to {}", commas(largest))));
                let extent = if extent.is_empty() { String::new() } else { format!(" ({})", extent.join(", ")) };
                let beyond = match steps {
                    0 => "no larger one could be checked".into(),
                    _ => format!("with one step of the rules at {}", counted(steps, "larger one")),
                };
                let positions = counted(positions, "position");
                write!(f, "tested, not proved: it agrees with search on {positions}{extent}, and {beyond}; {reason}")
            }
        }
    }
}
