//! The library through its public items alone, with a host of its own, so that it runs on any target.

use serde_json::json;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use zug::host::{Clock, Host, Storage};
use zug::{
    Cancel, Certainty, CheckOptions, ErrorKind, Event, Game, Language, Outcome, Remark, Value, ValueKind, Verdict,
    Worth,
};

const BALL: &str = "state n: 0..\nmove take(k in 1..3):\n    n -= k\n";
/// No method takes a list as a state, so this is searched for as long as it is allowed.
const ENDLESS: &str = "state a: list[0..] = [0, 0]\nmove grow(i in 0..1):\n    a[i] += 1\n";

/// Moves on by a millisecond each time that it is read.
#[derive(Default)]
struct Ticks(AtomicU64);

impl Clock for Ticks {
    fn now(&self) -> Duration {
        Duration::from_millis(self.0.fetch_add(1, Relaxed))
    }
}

#[derive(Default)]
struct Shelf(Mutex<Option<Vec<u8>>>);

impl Storage for Shelf {
    fn load(&self, _: &str) -> std::io::Result<Option<Vec<u8>>> {
        Ok(self.0.lock().unwrap().clone())
    }

    fn save(&self, _: &str, bytes: &[u8]) -> std::io::Result<()> {
        *self.0.lock().unwrap() = Some(bytes.into());
        Ok(())
    }
}

fn hosted(game: Result<Game, zug::Error>) -> Game {
    game.unwrap().with_host(Host::bare().with_clock(Arc::new(Ticks::default())))
}

fn game(text: &str) -> Game {
    hosted(Game::parse("test.zug", text))
}

fn events(position: zug::Position, ask: impl FnOnce(zug::Position)) -> Vec<Event> {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let listener = heard.clone();
    ask(position.on_event(move |event| listener.lock().unwrap().push(event.clone())));
    heard.lock().unwrap().clone()
}

#[test]
fn reports_have_the_keys_of_the_program() {
    let position = game(BALL).position().set("n", 5);
    let best = json!({"name": "take", "choices": {"k": 1}, "part": 0});
    let answer = json!({
        "outcome": "win", "winner": "First", "plies": 3, "grundy": 1, "score": null, "move": best, "certainty": "exact"
    });
    assert_eq!(json!(position.solve().unwrap()), answer);
    assert_eq!(json!(position.line(9).unwrap())["value"][0], best);
    let moves = json!(position.moves().unwrap().value);
    assert_eq!([0, 1, 2].map(|at| moves[at]["outcome"].clone()), ["win", "lose", "lose"]);
    let table = game(BALL).position().range("n", 3..=4).table(ValueKind::Plies).unwrap();
    assert_eq!(json!(table.value.rows), json!([{"n": 3, "plies": 1}, {"n": 4, "plies": 2}]));
}

#[test]
fn tables_counts_and_pictures_agree() {
    let position = hosted(Game::named("wythoff")).position().range("x", 0..=99).range("y", 0..=99);
    let rows = position.table(ValueKind::Grundy).unwrap().value.rows;
    let lost: Vec<_> = rows.iter().filter(|row| row.worth == Worth::Grundy(0)).map(|row| &row.cells).collect();
    assert_eq!(lost[3], &[Value::Int(3), Value::Int(5)]);
    assert_eq!(position.count().unwrap().value.lose, lost.len() as u64);
    let sheet = position.sheet(ValueKind::Outcome, 10_000).unwrap().value.unwrap();
    assert!(sheet.png().unwrap().starts_with(b"\x89PNG") && sheet.svg().contains("wythoff"));
    assert!(position.sheet(ValueKind::Outcome, 9_999).is_err_and(|error| !error.to_string().contains("--")));
    let counts = hosted(Game::named("tic-tac-toe")).position().reachable().count().unwrap().value;
    assert_eq!(counts.win + counts.lose + counts.draw, 5478);
    assert_eq!(game(BALL).position().set("n", 4).graph(60).unwrap().value.edges.len(), 9);
}

#[test]
fn a_game_is_played_to_its_end() {
    let mut position = game(BALL).position().set("n", vec![5, 3]);
    assert!(position.read_move("take 4 from 0").is_err_and(|error| error.message().contains("not legal")));
    let mut wrong = position.read_move("take 1 from 1").unwrap().played;
    wrong.choices[0].1 = "one".into();
    assert!(position.play(&wrong).is_err());
    while !position.legal_moves(1).unwrap().is_over() {
        let answer = position.solve().unwrap();
        assert_eq!(answer.winner.as_deref(), Some("First"));
        position = position.play(&answer.best.unwrap()).unwrap();
    }
    assert_eq!(position.legal_moves(1).unwrap().player, "Second");
    assert!(position.set("n", 1).solve().is_err_and(|error| error.kind() == ErrorKind::Input));
}

#[test]
fn a_game_keeps_its_solvers() {
    let ball = game(BALL);
    let solve = |position: zug::Position| assert_eq!(position.solve().unwrap().outcome, Outcome::Lose);
    assert!(!events(ball.position().set("n", 400), solve).is_empty());
    assert_eq!(events(ball.position().set("n", 200), solve), []);
    ball.forget();
    assert!(!events(ball.position().set("n", 200), solve).is_empty());
}

#[test]
fn certainty_belongs_to_the_answer() {
    let ball = game(&format!("{BALL}law outcome if n % 8 < 4:\n    return WIN if n % 4 else LOSE\n"));
    let huge = ball.position().set("n", 1_000_000_000_005);
    for _ in 0..2 {
        assert_eq!(huge.solve().unwrap().certainty, Certainty::Tested);
        assert_eq!(ball.position().set("n", 13).solve().unwrap().certainty, Certainty::Exact);
        // The first searches down to the law. The second must not take that for its own work.
        for _ in 0..2 {
            let report = ball.position().run("29").unwrap();
            assert_eq!((report.certainty, report.unproved.len()), (Certainty::Tested, 1));
        }
    }
}

#[test]
fn time_memory_and_cancelling_need_no_thread() {
    let endless = game(ENDLESS).position();
    let error = endless.clone().time_limit(Duration::from_millis(50)).solve().unwrap_err();
    assert_eq!(error.message(), "the time limit was reached");
    assert!(!error.to_string().contains("`--"), "{error}");
    assert_eq!(endless.clone().memory_limit(4 << 20).solve().unwrap_err().kind(), ErrorKind::Limit);
    let cancel = Cancel::new();
    let watched = endless.cancelled_by(&cancel).on_progress(move |progress| {
        if progress.positions > 0 && progress.memory > 0 {
            cancel.cancel();
        }
    });
    assert_eq!(watched.solve().unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn a_function_is_checked_as_a_solution() {
    let position = game(BALL).position().range("n", 0..=60).time_limit(Duration::from_secs(1000));
    let solution = |modulus: i64| {
        let answer =
            move |line: &str| if line.parse::<i64>().unwrap() % modulus % 4 > 0 { "First\n" } else { "Second\n" };
        move |input: &str| input.lines().map(answer).collect::<String>()
    };
    let right = position.check(&mut solution(64), CheckOptions::default()).unwrap();
    assert_eq!((right.verdict, right.cases, right.exhaustive_below), (Verdict::Ok, 61, None));
    let wrong = position.check(&mut solution(18), CheckOptions::default()).unwrap();
    assert_eq!((wrong.verdict, wrong.input.as_deref()), (Verdict::Wrong, Some("18\n")));
}

#[test]
fn a_period_resumes_from_storage() {
    let position = hosted(Game::named("kayles")).position().checkpoint(Arc::new(Shelf::default()), "run");
    let period = |position: zug::Position| {
        let found = position.period(None, None).unwrap();
        assert_eq!((found.preperiod, found.period, found.certainty), (Some(71), Some(12), Some(Certainty::Exact)));
    };
    let has_resumed = |events: Vec<Event>| events.iter().any(|event| matches!(event, Event::Resumed { .. }));
    assert!(!has_resumed(events(position.clone(), period)));
    assert!(has_resumed(events(position, period)));
}

#[test]
fn without_a_prover_a_law_is_only_tested() {
    let found = game(BALL).position().emit(Language::Python, None).unwrap();
    assert_eq!(found.certainty, Some(Certainty::Tested));
    assert!(matches!(found.remark, Some(Remark::Unproved { .. })) && found.program.unwrap().contains("% 4"));
    let with_law = game(&format!("{BALL}{}", found.law.unwrap()));
    assert!(with_law.position().prove().is_err_and(|error| error.message().contains("SMT solver")));
}

/// Each of these is small in its lowest 32 bits.
#[test]
fn no_number_is_cut_to_32_bits() {
    const WRAP: i64 = 1 << 32;
    let kayles = hosted(Game::named("kayles"));
    assert_eq!(kayles.position().range("n", 0..=99).table(ValueKind::Grundy).unwrap().value.rows.len(), 100);
    let grundy = |n: i64| kayles.position().set("n", n).solve().unwrap().grundy;
    assert_eq!(grundy(WRAP + 1), grundy(120 + (WRAP + 1) % 12));

    let outcome = |text: &str, n: i64| game(text).position().set("n", n).solve().map(|answer| answer.outcome);
    for expression in ["[0, 1, 2][n]", "len([0] * n)", "'abc'[n] == 'b'", "len(list(range(n)))"] {
        let result = outcome(&format!("state n: 0..\nmove m if {expression}:\n    n = 0\nlose if n == 0\n"), WRAP + 1);
        assert!(result.is_err(), "{expression}");
    }
    let slices = "state n: 0..\nmove m:\n    n = 0\nlose if n == 0 or len([1, 2, 3][n:]) == 0\n";
    assert_eq!(outcome(slices, WRAP + 1).unwrap(), Outcome::Lose);
    let too_wide = game(BALL).position().range("n", 0..=WRAP + 1).sheet(ValueKind::Outcome, 100);
    assert!(too_wide.is_err());
}

#[test]
fn deep_rules_end_in_an_answer_or_an_error() {
    let deep = game(
        "def down(d):\n    return 0 if d == 0 else 1 + down(d - 1)\nstate n: 0..\nmove m if down(n):\n    n = 0\n",
    );
    assert_eq!(deep.position().set("n", 490).solve().unwrap().outcome, Outcome::Win);
    assert_eq!(deep.position().set("n", 1_000_000).solve().unwrap_err().kind(), ErrorKind::Limit);
    let long = game(&format!("state n: 0..\nmove m if n{} > 0:\n    n = 0\n", " + n".repeat(900)));
    assert_eq!(long.position().set("n", 1).solve().unwrap().outcome, Outcome::Win);
}
