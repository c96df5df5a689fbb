//! What a game's `input:` leaves open about how a solution is given its cases. A solution is accused only if it fails
//! in every usual manner.

use super::write::{self, Spread, Spreads};
use crate::machine::Case;
use crate::rules::{Line, Rules};

/// The most ways to spread the lists of one input that are tried.
const MOST_SPREADS: usize = 12;

/// By default, that of most judges.
#[derive(Clone, Default, PartialEq)]
pub struct Manner {
    /// As in [`crate::host::Request`].
    pub way: usize,
    pub spreads: Spreads,
    /// Whether each case has a run of its own, which is open where the game has no `input:`.
    pub is_one_by_one: bool,
}

impl Manner {
    /// Those in which only the lines of `cases` differ, the nearest first.
    pub fn with_other_lines(&self, rules: &Rules, cases: &[&Case]) -> Vec<Self> {
        let text = |spreads: &Spreads| write::write_spread(rules, cases, spreads);
        let own_text = text(&self.spreads);
        // With how many lists each differs in.
        let mut all = vec![(0, self.spreads.clone())];
        let variables = rules.layout.lines().flat_map(Line::variables);
        for variable in variables.filter(|&variable| write::has_len(rules, variable)) {
            let with = |spreads: &Spreads, spread: Spread| {
                let mut spreads = spreads.clone();
                spreads.insert(variable, spread);
                spreads
            };
            let mut texts = vec![own_text.clone()];
            let known = all.clone();
            for spread in Spread::others(write::spread_of(rules, variable, &self.spreads)) {
                let changed = text(&with(&self.spreads, spread));
                if !texts.contains(&changed) {
                    texts.push(changed);
                    all.extend(known.iter().map(|(changes, spreads)| (changes + 1, with(spreads, spread))));
                }
            }
            all.sort_by_key(|&(changes, _)| changes);
            all.truncate(1 + MOST_SPREADS);
        }
        all.into_iter().skip(1).map(|(_, spreads)| Self { spreads, ..self.clone() }).collect()
    }

    /// How it is unusual, in words that follow "the solution was run".
    pub fn in_words(&self, rules: &Rules, ways: &[Option<String>]) -> Vec<String> {
        let mut words = Vec::from_iter(ways.get(self.way).cloned().flatten());
        for (&variable, spread) in &self.spreads {
            let name = &rules.variables[variable].name;
            let usual = write::spread_of(rules, variable, &Spreads::new());
            if spread.is_apart != usual.is_apart {
                let lines = if spread.is_apart { "a line for each element" } else { "one line for all" };
                words.push(format!("with {lines} of `{name}`"));
            } else if spread.has_blank_line != usual.has_blank_line {
                let line = if spread.has_blank_line { "a blank line" } else { "no line" };
                words.push(format!("with {line} where `{name}` is empty"));
            }
        }
        if self.is_one_by_one {
            words.push("once for each case".into());
        }
        words
    }
}
