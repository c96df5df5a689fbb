use super::{deep, instances, random};
use crate::limits::Budget;
use crate::machine::{Machine, Value};
use crate::rules::Rules;
use fastrand::Rng;

/// What the interpreter, native code and specialised native code say of a position, which must be the same.
fn expansions(text: &str, positions: &mut Vec<Vec<i64>>) {
    let [plain, native] = instances(text);
    let mut machines = [&plain, &native, &native].map(|instance| Machine::new(instance, &Budget::default()).unwrap());
    machines[2].expect_many();
    for at in 0..60 {
        let Some(position) = positions.get(at).cloned() else { break };
        let [plain, native, specialised] = machines.each_mut().map(|machine| {
            let end = machine.expand(&position).map_err(|error| error.to_string())?;
            Ok::<_, String>((
                end,
                machine
                    .successors()
                    .filter(|_| end.is_none())
                    .map(|next| (next.words.to_vec(), next.gain, next.again))
                    .collect::<Vec<_>>(),
            ))
        });
        assert!(
            plain == native && plain == specialised,
            "at {position:?}: {plain:?}, {native:?}, {specialised:?} in\n{text}"
        );
        positions.extend(plain.into_iter().flat_map(|plain| plain.1).map(|next| next.0).take(4));
    }
}

#[test]
fn both_machines_agree_on_arithmetic_and_its_errors() {
    deep(|| {
        for seed in 0..300 {
            let rng = &mut Rng::with_seed(seed);
            let mut number = || {
                random::number(
                    rng,
                    &["x", "y", "k"],
                    3,
                    &["+", "-", "*", "//", "%", "<<", ">>", "&", "|", "^", "<", "**"],
                )
            };
            let text = format!(
                "state x: int\nstate y: -3..40\nmove m(k in -1..y % 5) if {}:\n    x = {}\n    gain {}\n",
                number(),
                number(),
                number()
            );
            let far = [0, 1, -1, 7, -9, 1 << 31, 1 << 62, i64::MAX, i64::MIN];
            expansions(&text, &mut (0..40).map(|_| vec![far[rng.usize(..far.len())], rng.i64(-3..=40), 0]).collect());
        }
    });
}

#[test]
fn both_machines_agree_on_lists_and_text() {
    deep(|| {
        for seed in 0..150 {
            let mut start = Vec::new();
            [Value::from(vec![1, 2, 5]), "abab".into(), 0.into()].iter().for_each(|value| value.pack(&mut start));
            expansions(&random::list_game(&mut Rng::with_seed(seed)), &mut vec![start]);
        }
    });
}

const PIECES: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    ":",
    ",",
    "\n",
    "\n    ",
    " if ",
    " else ",
    " for ",
    " in ",
    "..",
    "=",
    "+=",
    "-",
    "*",
    "\"",
    "f\"{",
    "}",
    "[]",
    "n",
    "0",
    "turn",
    "stuck",
    "split ",
    "return ",
    "not ",
    "def ",
    "len",
    ".pop()",
    ".append(",
    "é",
    "99999999999999999999",
    "True",
    "'a'",
    "(1, 'a')",
];

/// The text with up to three of its words dropped, repeated, replaced or preceded by a stray piece.
fn mangled(text: &str, rng: &mut Rng) -> String {
    let mut words: Vec<&str> = text.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..words.len());
        let copy = words[rng.usize(..words.len())];
        let piece = PIECES[rng.usize(..PIECES.len())];
        match rng.usize(..4) {
            0 => words[at] = "",
            1 => words[at] = copy,
            2 => words[at] = piece,
            _ => words.insert(at, piece),
        }
    }
    words.concat()
}

#[test]
fn no_text_makes_the_parser_or_the_checker_panic() {
    for seed in 0..4000 {
        let rng = &mut Rng::with_seed(seed);
        let text = match crate::games::GAMES.get(rng.usize(..crate::games::GAMES.len() + 8)) {
            Some(game) => game.1.to_string(),
            None => random::list_game(rng),
        };
        if let Err(error) = Rules::parse("fuzz.zug", &mangled(&text, rng)) {
            assert!(error.to_string().contains("fuzz.zug"), "seed {seed}: {error}");
        }
    }
}

#[test]
#[cfg(feature = "cli")]
fn no_input_makes_the_reader_panic() {
    let text = "param n: 1..\nparam g: list[list[0..n]; n]\nstate a: 0..\nstate s: str['ab']\nmove m:\n    a -= 1\ninput:\n    cases\n    n len(a) len(s)\n    g\n    a s\n";
    let program = crate::machine::Program::interpreted(super::rules(text));
    for seed in 0..4000 {
        let input = mangled("2\n2 1 2\n1 2\n\n7 ab\n1 2 1\n0\n4 5 b\n", &mut Rng::with_seed(seed));
        if let Err(error) = crate::judge::read::read(&program, &input, &Budget::default()) {
            assert!(error.to_string().contains("line "), "seed {seed}: {error}");
        }
    }
}
