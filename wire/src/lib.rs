//! Questions to zug as JSON, and its replies. The Python package and the playground both speak this, so that each
//! needs only a few lines of Rust. It is no public format: both ends are built together.

mod one;
mod reply;
mod setup;
mod tables;
mod theory;

pub use reply::{Failure, Reply};

use serde::{Deserialize, Serialize};
use setup::Setup;
use zug::host::Solution;
use zug::{Game, Position, Problem, ValueKind, Variable};

/// The playground draws tables and graphs itself, and is a smaller download without the code for that.
const DRAWS_PICTURES: bool = cfg!(not(target_family = "wasm"));

const KINDS: [ValueKind; 6] = [
    ValueKind::Outcome,
    ValueKind::Plies,
    ValueKind::Grundy,
    ValueKind::Score,
    ValueKind::Canonical,
    ValueKind::Temperature,
];

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
enum Question {
    Game,
    Example,
    Extents,
    State,
    Options { most: usize },
    Scene { played: Vec<setup::Played>, most: usize },
    ReadMove { text: String },
    Solve(one::Solving),
    Graph { most: usize },
    Endgame { most: usize },
    Value,
    Sheet { value: ValueKind, most: usize },
    Rows { value: ValueKind },
    Picture { value: ValueKind, format: tables::Format },
    Count,
    Period { value: Option<ValueKind>, max: Option<i64> },
    Prove,
    Discover(theory::Discovering),
    Run { input: String },
    Check { seed: u64, limit: f64 },
}

#[derive(Deserialize)]
struct Request {
    #[serde(default)]
    setup: Setup,
    question: Question,
}

#[derive(Serialize)]
struct Description<'g> {
    name: &'g str,
    text: &'g str,
    players: &'g [String; 2],
    variables: Vec<Variable>,
    kinds: Vec<ValueKind>,
    has_laws: bool,
    warnings: Vec<String>,
    problems: Vec<Problem>,
}

fn describe(game: &Game) -> Description<'_> {
    Description {
        name: game.name(),
        text: game.text(),
        players: game.players(),
        variables: game.variables(),
        kinds: KINDS.into_iter().filter(|&kind| game.has_values(kind)).collect(),
        has_laws: game.has_laws(),
        warnings: game.warnings(false),
        problems: game.problems(),
    }
}

/// Answers `request` about the game of `start`, which brings the front's own callbacks. Only a check takes a
/// `solution`.
pub fn answer(start: Position, request: &str, solution: Option<&mut dyn Solution>) -> Result<Reply, Failure> {
    let Request { setup, question } = serde_json::from_str(request).map_err(Failure::input)?;
    let position = setup.apply(start)?;
    match question {
        Question::Game => Ok(Reply::of(&describe(position.game()))),
        Question::Example => Ok(Reply::of(&position.example()?)),
        Question::Extents => Ok(Reply::of(&position.extents()?)),
        Question::State => one::state(&position),
        Question::Options { most } => one::options(&position, most),
        Question::Scene { played, most } => one::scene(&position, &played, most),
        Question::ReadMove { text } => Ok(Reply::of(&position.read_move(&text)?)),
        Question::Solve(solving) => setup.by_any_law(position, zug::Need::Solve, |own| one::solve(own, &solving)),
        Question::Graph { most } => one::graph(&position, most),
        Question::Endgame { most } => one::endgame(&position, most),
        Question::Value => one::value(&position),
        Question::Sheet { value, most } => tables::sheet(&position, value, most),
        Question::Rows { value } => tables::rows(&position, value),
        Question::Picture { .. } if !DRAWS_PICTURES => Err(Failure::input("this build draws no pictures")),
        Question::Picture { value, format } => tables::picture(&position, value, format),
        Question::Count => position.count().map(|report| Reply::resting(&report.value, &report)).map_err(Into::into),
        Question::Period { value, max } => theory::period(&position, value, max),
        Question::Prove => theory::prove(&position),
        Question::Discover(discovering) => theory::discover(position, &discovering),
        Question::Run { input } => setup.by_any_law(position, zug::Need::Run(&input), |own| theory::run(own, &input)),
        Question::Check { seed, limit } => {
            let solution = solution.ok_or_else(|| Failure::input("a check needs a solution"))?;
            theory::check(&position, solution, seed, setup::duration(limit)?)
        }
    }
}
