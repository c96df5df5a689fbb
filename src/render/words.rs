//! Positions, moves and lines of play in words.

use crate::error::{Result, brief, commas, counted};
use crate::machine::{End, Instance, Move, Position};
use crate::rules::Rules;
use crate::solve::{Analysis, Best, Goal, Solver};
use std::collections::HashSet;

pub fn outcome(value: i64) -> &'static str {
    ["lose", "draw", "win"][(value.signum() + 1) as usize]
}

pub fn plies(plies: i64) -> String {
    if plies == 1 { "1 ply".into() } else { format!("{} plies", commas(plies)) }
}

/// A value, for the player whom it is a value for.
pub fn worth(value: i64, goal: Goal) -> String {
    match (goal, Goal::plies(value)) {
        (Goal::Plies, Some(count)) => format!("{} in {}", outcome(value), plies(count)),
        (Goal::Score, _) => format!("score {value}"),
        _ => outcome(value).into(),
    }
}

/// The state of each part, or of the first few.
pub fn parts<'p>(instance: &Instance, parts: impl ExactSizeIterator<Item = &'p [i64]>) -> String {
    let count = parts.len();
    let shown: Vec<String> = parts
        .take(12)
        .map(|part| instance.describe_state(part))
        .map(|state| if count == 1 { state } else { format!("({state})") })
        .collect();
    match count {
        0 => "nothing".into(),
        1..=12 => shown.join(" + "),
        _ => format!("{} + …", shown.join(" + ")),
    }
}

/// The position as it was read.
pub fn heading(instance: &Instance, position: &Position) -> String {
    let sum = if position.single().is_some() {
        String::new()
    } else {
        format!("a sum of {}: ", counted(position.parts().len(), "part"))
    };
    let text = format!(
        "{} {sum}{}, {} to move",
        instance.describe_params(),
        parts(instance, position.parts()),
        instance.rules.players[position.turn as usize]
    );
    text.trim_start().into()
}

pub fn label(rules: &Rules, position: &Position, part: usize, played: &Move) -> String {
    brief(&played.label(rules)) + &if position.single().is_some() { String::new() } else { format!(" in part {part}") }
}

/// A move and what it leaves of its part.
pub fn played(instance: &Instance, position: &Position, part: usize, played: &Move) -> String {
    let gain = if played.gain == 0 { String::new() } else { format!(", gaining {}", played.gain) };
    format!(
        "{} → {}{gain}",
        label(&instance.rules, position, part, played),
        parts(instance, played.parts.iter().map(Vec::as_slice))
    )
}

/// Why the game is over, with `turn` to move.
pub fn ending(rules: &Rules, end: Option<End>, turn: i64) -> String {
    let mover = &rules.players[turn as usize];
    match end.and_then(|end| rules.endings[end.ending].span) {
        Some(span) => format!(
            "{mover} is to move, and `{}` holds (line {})",
            brief(rules.source.quote(span)),
            rules.source.line(span)
        ),
        None => format!("{mover} has no move"),
    }
}

/// Best play from a position.
pub struct Line {
    /// Each with its part.
    pub moves: Vec<(usize, Move)>,
    last: Position,
    over: Option<Option<End>>,
    repeats: bool,
}

impl Line {
    /// To the end of the game, a repeat, or `most` moves.
    pub fn follow(solver: &mut Solver, start: &Position, analysis: &Analysis, most: usize) -> Result<Self> {
        let (mut line, mut best) =
            (Self { moves: Vec::new(), last: start.clone(), over: None, repeats: false }, analysis.best.clone());
        let (mut seen, mut claim) = (HashSet::new(), solver.budget.claim());
        loop {
            if let Best::Over(end) = best {
                line.over = Some(end);
            }
            line.repeats = analysis.outcome == 0
                && !seen.insert((line.last.turn, line.last.parts().flatten().copied().collect::<Vec<_>>()));
            let (Best::Move(part, played), false) = (best, line.repeats) else { break };
            if line.moves.len() == most {
                break;
            }
            claim.add(256 + 16 * line.last.part(part).len())?;
            solver.budget.spend(4 * line.last.parts().len() as u64)?;
            line.last = line.last.after(part, &played);
            line.moves.push((part, played));
            best = solver.best_move(&line.last, analysis.basis)?;
        }
        Ok(line)
    }

    /// How it ends, unless it was cut short.
    pub fn end(&self, rules: &Rules) -> Option<String> {
        let after = counted(self.moves.len(), "move");
        let repeats =
            self.repeats.then(|| format!("comes back to an earlier position after {after}, and goes on for ever"));
        repeats.or(self.over.map(|end| format!("ends after {after}: {}", ending(rules, end, self.last.turn))))
    }

    /// One move a line, and then the end.
    pub fn listing(&self, instance: &Instance, start: &Position) -> String {
        let (mut position, mut lines) = (start.clone(), Vec::new());
        for (number, (part, own)) in (1..).zip(&self.moves) {
            lines.push(format!(
                "{number:>4}. {}: {}",
                instance.rules.players[position.turn as usize],
                played(instance, &position, *part, own)
            ));
            position = position.after(*part, own);
        }
        lines.push(self.end(&instance.rules).map_or("  …".into(), |end| format!("  It {end}.")));
        lines.join("\n")
    }
}
