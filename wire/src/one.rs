//! Questions about one position.

use crate::reply::Worded;
use crate::setup::Played;
use crate::{DRAWS_PICTURES, Failure, Reply};
use serde::{Deserialize, Serialize};
use zug::{Answer, Detail, Graph, Move, Outcome, PartizanValue, Picture, Ply, Position, State, ValueKind, ValuedMove};

/// How far along the best line an endgame is looked for.
const LONGEST_LINE: usize = 200;

/// A move, with all that is known of it where it is made.
#[derive(Serialize)]
struct Told<'p> {
    #[serde(flatten)]
    played: &'p Move,
    player: &'p str,
    gain: i64,
    label: &'p str,
    description: &'p str,
}

impl<'p> Told<'p> {
    fn of(ply: &'p Ply) -> Self {
        let Ply { played, player, gain, label, description, .. } = ply;
        Self { played, player, gain: *gain, label, description }
    }
}

#[derive(Serialize)]
struct Valued<'m> {
    #[serde(flatten)]
    told: Told<'m>,
    outcome: Outcome,
    plies: Option<i64>,
    score: Option<i64>,
    worth: String,
}

impl<'m> Valued<'m> {
    fn of(valued: &'m ValuedMove) -> Self {
        let ValuedMove { ply, outcome, plies, score, .. } = valued;
        Self { told: Told::of(ply), outcome: *outcome, plies: *plies, score: *score, worth: valued.worth_in_words() }
    }
}

pub fn state(position: &Position) -> Result<Reply, Failure> {
    Ok(Reply::of(&Worded { report: &position.state()?, text: position.board(false)? }))
}

#[derive(Serialize)]
struct Options<'p> {
    state: State,
    /// Each move, and where it leads.
    moves: Vec<(Told<'p>, State)>,
    is_complete: bool,
}

pub fn options(position: &Position, most: usize) -> Result<Reply, Failure> {
    let legal = position.legal_moves(most)?;
    let mut moves = Vec::new();
    for ply in &legal.moves {
        moves.push((Told::of(ply), position.play(&ply.played)?.state()?));
    }
    Ok(Reply::of(&Options { state: position.state()?, moves, is_complete: legal.is_complete }))
}

#[derive(Serialize)]
struct Staged<'s> {
    player: &'s str,
    words: String,
    moves: Vec<Told<'s>>,
    is_complete: bool,
    #[serde(flatten)]
    picture: &'s Picture,
}

pub fn scene(start: &Position, played: &[Played], most: usize) -> Result<Reply, Failure> {
    let played = played.iter().map(Played::to_move).collect::<Result<Vec<_>, _>>()?;
    let scene = start.scene(&played, most)?;
    let reached = played.iter().try_fold(start.clone(), |position, played| position.play(played))?;
    Ok(Reply::of(&Staged {
        player: &scene.legal.player,
        words: reached.state()?.words,
        moves: scene.legal.moves.iter().map(Told::of).collect(),
        is_complete: scene.legal.is_complete,
        picture: &scene.picture,
    }))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Solving {
    value: Option<ValueKind>,
    moves: bool,
    /// The most moves of the best line to give.
    line: Option<usize>,
    /// Whether an answer that lacks all but the winner is better than none.
    winner_first: bool,
}

#[derive(Serialize)]
struct Solved<'e> {
    answer: &'e Answer,
    position: &'e str,
    board: Option<&'e str>,
    player: &'e str,
    best: Option<Told<'e>>,
    over: Option<&'e str>,
    moves: Vec<Valued<'e>>,
    has_all_moves: bool,
    /// Whether a limit was reached once the winner was known.
    is_cut_short: bool,
    line: Vec<Told<'e>>,
    end: Option<&'e str>,
}

pub fn solve(position: &Position, solving: &Solving) -> Result<Reply, Failure> {
    let mut detail = Detail::default();
    detail.only = solving.value;
    detail.moves = solving.moves;
    detail.winner_first = solving.winner_first;
    let report = position.explain(detail)?;
    let explanation = &report.value;
    let line = solving.line.map(|most| position.line(most)).transpose()?;
    let solved = Solved {
        answer: &explanation.answer,
        position: &explanation.position,
        board: explanation.board.as_deref(),
        player: &explanation.player,
        best: explanation.best.as_ref().map(Told::of),
        over: explanation.over.as_deref(),
        moves: explanation.moves.iter().flat_map(|moves| &moves.moves).map(Valued::of).collect(),
        has_all_moves: explanation.moves.as_ref().is_some_and(|moves| moves.is_complete),
        is_cut_short: explanation.limit.is_some(),
        line: line.iter().flat_map(|line| &line.value.moves).map(Told::of).collect(),
        end: line.as_ref().and_then(|line| line.value.end.as_deref()),
    };
    let mut reply = match &line {
        Some(line) if line.certainty < report.certainty => Reply::resting(&solved, line),
        _ => Reply::resting(&solved, &report),
    };
    reply.notes.extend(explanation.unknown.map(|why| format!("no move is given: {why}")));
    let limit = explanation.limit.as_ref();
    reply.notes.extend(limit.map(|limit| format!("the winner is sure, but the answer is not whole: {limit}")));
    Ok(reply)
}

#[derive(Serialize)]
struct Drawn<'g> {
    #[serde(flatten)]
    graph: &'g Graph,
    svg: Option<String>,
    dot: String,
}

pub fn graph(position: &Position, most: usize) -> Result<Reply, Failure> {
    let report = position.graph(most)?;
    let graph = &report.value;
    Ok(Reply::resting(&Drawn { graph, svg: DRAWS_PICTURES.then(|| graph.svg()), dot: graph.dot() }, &report))
}

#[derive(Serialize)]
struct Endgame<'e> {
    #[serde(flatten)]
    graph: &'e Graph,
    dot: String,
    /// The moves that lead to its first position.
    after: Vec<Told<'e>>,
}

/// The graph of the first position on the best line that has one of `most` positions with no move left out. Where play
/// never gets to one, it is that of `start` with four times as many, if that is whole; and else there is none.
pub fn endgame(start: &Position, most: usize) -> Result<Reply, Failure> {
    let line = start.line(LONGEST_LINE)?.value.moves;
    let mut tries = vec![(start.clone(), 0, most)];
    for (at, ply) in line.iter().enumerate() {
        tries.push((tries[at].0.play(&ply.played)?, at + 1, most));
    }
    tries.push((start.clone(), 0, 4 * most));
    for (position, played, most) in tries {
        let report = position.graph(most)?;
        let graph = &report.value;
        if graph.nodes.len() > 1 && graph.nodes.iter().all(|node| !node.cut) {
            let after = line[..played].iter().map(Told::of).collect();
            return Ok(Reply::resting(&Endgame { graph, dot: graph.dot(), after }, &report));
        }
    }
    Ok(Reply::of(&None::<Endgame>))
}

#[derive(Serialize)]
struct Valuation<'v> {
    #[serde(flatten)]
    value: &'v PartizanValue,
    /// The value in the customary notation, or its summary.
    customary: &'v str,
    text: String,
    svg: String,
}

pub fn value(position: &Position) -> Result<Reply, Failure> {
    let report = position.value()?;
    let value = &report.value;
    let valuation = Valuation { value, customary: &value.value.text, text: value.text(false), svg: value.svg() };
    Ok(Reply::resting(&valuation, &report))
}
