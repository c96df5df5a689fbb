//! The spots of a picture that `show` has drawn in text. A move touches those where the next picture differs.

use super::touch::{SPACE, Touch};
use super::{MOST_SPOTS, Panel, Picture, Readings, Spot};
use crate::error::Result;
use crate::machine::{LegalMove, Machine, Part, Player};
use crate::rules::Domain;

/// A character, or a word or a number that stands as one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Token {
    row: usize,
    column: usize,
    width: usize,
}

impl Token {
    fn overlaps(self, other: Token) -> bool {
        self.row == other.row && self.column < other.column + other.width && other.column < self.column + self.width
    }
}

struct Text(Vec<Vec<char>>);

fn letters_of(domain: &Domain) -> Vec<char> {
    match domain {
        Domain::Text { alphabet, .. } => alphabet.clone().unwrap_or_default(),
        Domain::List { element, .. } => letters_of(element),
        _ => Vec::new(),
    }
}

/// Whether characters between spaces are read together, as against cells that are written side by side.
fn is_word(run: &[char], pieces: &[char]) -> bool {
    let unsigned = run.strip_prefix(&['-']).unwrap_or(run);
    unsigned.iter().all(|&c| c.is_alphanumeric() || ":=,".contains(c))
        && unsigned.iter().any(|c| c.is_alphanumeric() && !pieces.contains(c))
}

impl Text {
    fn of(machine: &mut Machine, part: &Part, turn: Player) -> Result<Option<Self>> {
        let lines = machine.shown(part, turn)?;
        Ok(lines.map(|lines| Self(lines.iter().map(|line| line.chars().collect()).collect())))
    }

    fn at(&self, token: Token) -> String {
        let row = self.0.get(token.row).map_or(&[][..], Vec::as_slice);
        let text: String = row.iter().skip(token.column).take(token.width).collect();
        if text.trim().is_empty() { SPACE.into() } else { text.trim().into() }
    }

    fn tokens(&self, pieces: &[char]) -> Vec<Token> {
        let mut tokens = Vec::new();
        for (row, line) in self.0.iter().enumerate() {
            let runs: Vec<&[char]> = line.split(|c| c.is_whitespace()).collect();
            let has_words = runs.iter().filter(|run| !run.is_empty()).count() > 1;
            let mut column = 0;
            for run in runs {
                if has_words && is_word(run, pieces) {
                    tokens.push(Token { row, column, width: run.len() });
                } else {
                    tokens.extend((column..column + run.len()).map(|column| Token { row, column, width: 1 }));
                }
                column += run.len() + 1;
            }
        }
        tokens
    }
}

/// The tokens of `text`, and the spaces that some move writes on, in reading order.
fn tokens_in_play(text: &Text, nexts: &[Option<Text>], pieces: &[char]) -> Vec<Token> {
    let mut tokens = text.tokens(pieces);
    for token in nexts.iter().flatten().flat_map(|next| next.tokens(pieces)) {
        if token.width == 1 && text.at(token) == SPACE && !tokens.iter().any(|own| own.overlaps(token)) {
            tokens.push(token);
        }
    }
    tokens.sort_unstable();
    tokens
}

/// Adds a panel for `part`, unless the rules do not draw it.
pub fn add(
    picture: &mut Picture,
    machine: &mut Machine,
    part: &Part,
    turn: Player,
    moves: &[&LegalMove],
) -> Result<Option<Vec<Readings>>> {
    let Some(text) = Text::of(machine, part, turn)? else { return Ok(None) };
    let pieces: Vec<char> = machine.instance.domains.iter().flat_map(letters_of).collect();
    if text.tokens(&pieces).len() > MOST_SPOTS {
        return Ok(None);
    }
    let mut nexts = Vec::new();
    for played in moves {
        let next_turn = if played.again { turn } else { turn.opponent() };
        nexts.push(match &played.parts[..] {
            [only] => Text::of(machine, Part::of(only), next_turn)?,
            _ => None,
        });
    }
    let tokens = tokens_in_play(&text, &nexts, &pieces);
    let are_touching = |pair: &[Token]| pair[0].row == pair[1].row && pair[0].column + pair[0].width == pair[1].column;
    let characters_in_cell = if tokens.windows(2).any(are_touching) { 1.0 } else { 2.0 };
    let first = picture.spots.len();
    for &token in &tokens {
        let middle = token.column as f64 + (token.width - 1) as f64 / 2.0;
        picture.spots.push(Spot::new(picture.panels.len(), token.row, middle / characters_in_cell, text.at(token)));
    }
    picture.panels.push(Panel { name: String::new(), is_heap: false });

    let touch = |next: &Text| {
        let mut touch = Touch::default();
        for (spot, &token) in (first..).zip(&tokens) {
            touch.rewrite(spot, &picture.spots[spot].text, &next.at(token));
        }
        touch
    };
    Ok(Some(nexts.iter().map(|next| next.iter().map(touch).collect()).collect()))
}
