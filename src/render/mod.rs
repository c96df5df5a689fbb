//! Values and positions for people: words, strips, grids, heat maps and graphs.

pub mod board;
mod drawing;
pub mod graph;
pub mod picture;
pub mod sheet;
pub mod words;

use anstyle::{Ansi256Color, Style};

fn styled(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

pub fn bold(text: &str) -> String {
    styled(Style::new().bold(), text)
}

fn dim(text: &str) -> String {
    styled(Style::new().dimmed(), text)
}

/// Blue for a win and orange for a loss, which the colour-blind can tell apart.
pub fn coloured(outcome: i64, text: &str) -> String {
    styled(Style::new().fg_color(Some(Ansi256Color([208, 245, 39][(outcome.signum() + 1) as usize]).into())), text)
}
