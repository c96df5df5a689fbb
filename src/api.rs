//! The public interface.

use crate::error::{Error, Result, did_you_mean};
use crate::laws::Standing;
use crate::limits::{Budget, on_deep_stack};
use crate::machine::{Program, Setup, Value};
use crate::rules::Rules;
use crate::solve::{Analysis, Best, Certainty, Settings, Solver};
use std::sync::{Arc, mpsc};
use std::time::Duration;

/// The checked rules of a game. Cloning it is cheap.
#[derive(Clone)]
pub struct Game(Arc<Program>);

/// The values of a game's params and state, and the limits to solve it under.
#[derive(Clone)]
#[must_use]
pub struct Position {
    game: Game,
    values: Vec<(String, Value)>,
    turn: Option<String>,
    laws: bool,
    memory: usize,
    time: Option<Duration>,
}

/// The result of perfect play, for the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The player to move can force a win.
    Win,
    /// The other player can.
    Lose,
    /// Neither can.
    Draw,
}

/// A move, such as `take(k=3)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// The name after `move` in the rules.
    pub name: String,
    /// Each choice and its value.
    pub choices: Vec<(String, Value)>,
    /// Which part of a sum it is made in, from 0.
    pub part: usize,
}

/// Who wins, and how. What is undefined, or not known because a law or a period answered, is `None`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// For the player to move.
    pub outcome: Outcome,
    /// The name of the player who wins.
    pub winner: Option<String>,
    /// The moves left when the winner hurries and the loser stalls.
    pub plies: Option<i64>,
    /// The Grundy value.
    pub grundy: Option<i64>,
    /// What the player to move gains, less what the opponent does.
    pub score: Option<i64>,
    /// The best move; `None` where the game is over or none was found in reasonable time.
    pub best: Option<Move>,
    /// What all of this rests on.
    pub certainty: Certainty,
}

impl Answer {
    pub(crate) fn new(rules: &Rules, analysis: &Analysis, turn: i64) -> Self {
        let best = match &analysis.best {
            Best::Move(part, played) => {
                let choices = played.named_choices(rules).map(|(name, value)| (name.into(), value.clone())).collect();
                Some(Move { name: rules.moves[played.family].name.clone(), choices, part: *part })
            }
            _ => None,
        };
        let Analysis { outcome, plies, grundy, score, certainty, .. } = *analysis;
        let winner = (outcome != 0).then(|| rules.players[(turn ^ i64::from(outcome < 0)) as usize].clone());
        Self {
            outcome: [Outcome::Lose, Outcome::Draw, Outcome::Win][(outcome + 1) as usize],
            winner,
            plies,
            grundy,
            score,
            best,
            certainty,
        }
    }
}

impl Game {
    /// Checks the rules in `text`. Errors call them `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        on_deep_stack(|| Rules::parse(name, text)).map(|rules| Self(Program::new(rules)))
    }

    /// A built-in game such as `nim`, or an octal code such as `0.77`.
    pub fn named(name: &str) -> Result<Self, Error> {
        let unknown = || Err(Error::input(format!("there is no built-in game `{name}`")));
        Self::parse(name, &crate::games::rules(name).unwrap_or_else(unknown)?)
    }

    /// The start position, with 2 GB of memory and no limit on time.
    pub fn position(&self) -> Position {
        Position { game: self.clone(), values: Vec::new(), turn: None, laws: true, memory: 2 << 30, time: None }
    }
}

pub(crate) fn variable_named(rules: &Rules, name: &str) -> Result<usize> {
    let names = || rules.variables.iter().map(|variable| &*variable.name);
    let hint = || {
        did_you_mean(name, names().chain(["turn"]))
            .unwrap_or_else(|| format!("the game has {}", names().collect::<Vec<_>>().join(", ")))
    };
    rules
        .variable(name)
        .ok_or_else(|| Error::input(format!("there is no param or state variable `{name}`")).hint(hint()))
}

pub(crate) fn player_named(rules: &Rules, name: &str) -> Result<i64> {
    let unknown = || {
        Error::input(format!("there is no player `{name}`"))
            .hint(format!("the players are {}", rules.players.join(" and ")))
    };
    let loosely = || rules.players.iter().position(|player| player.eq_ignore_ascii_case(name));
    rules
        .players
        .iter()
        .position(|player| player == name)
        .or_else(loosely)
        .map(|player| player as i64)
        .ok_or_else(unknown)
}

impl Position {
    /// Gives a param or a state variable its value. A list for an integer state variable makes a sum.
    pub fn set(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.values.push((name.into(), value.into()));
        self
    }

    /// Names the player to move.
    pub fn turn(self, player: &str) -> Self {
        Self { turn: Some(player.into()), ..self }
    }

    /// Searches, whatever laws the game has.
    pub fn without_laws(self) -> Self {
        Self { laws: false, ..self }
    }

    /// Limits the memory, in bytes.
    pub fn memory_limit(self, memory: usize) -> Self {
        Self { memory, ..self }
    }

    /// Limits the time.
    pub fn time_limit(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Solves the position, on one thread.
    pub fn solve(&self) -> Result<Answer, Error> {
        let (budget, (finished, watch)) = (Budget::new(self.memory, 1), mpsc::channel::<()>());
        if let Some(time) = self.time {
            let budget = budget.clone();
            std::thread::spawn(move || {
                (watch.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout)).then(|| budget.stop())
            });
        }
        let answer = on_deep_stack(|| self.solve_within(&budget));
        drop(finished);
        answer
    }

    fn solve_within(&self, budget: &Budget) -> Result<Answer> {
        let (program, rules) = (&self.game.0, &self.game.0.rules);
        let mut values = vec![None; rules.variables.len()];
        for (name, value) in &self.values {
            values[variable_named(rules, name)?] = Some(value.clone());
        }
        let (turn, mut setup) = (
            self.turn.as_ref().map_or(Ok(0), |player| player_named(rules, player))?,
            Setup::with(program, budget, &values)?,
        );
        let (state, instance) = (setup.state(&values)?, setup.finish(&[])?);
        let mut settings = Settings::lawless(budget);
        if self.laws {
            settings.trust = Some(Arc::new(Standing::new(program, "", budget)));
        }
        Ok(Answer::new(rules, &Solver::new(&instance, &settings)?.analyse(&instance.position(state, turn)?)?, turn))
    }
}
