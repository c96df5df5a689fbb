//! Random `input:` layouts: generating, shrinking, writing, reading and answering their cases.

use super::random::pick;
use super::{deep, rules, seeds};
use crate::draw::{Narrowing, Odometer, Sampler, shrink};
use crate::judge::run::Runner;
use crate::judge::{read, write};
use crate::limits::Budget;
use crate::machine::{Case, Program, Setup};
use crate::solve::{Goal, Settings, Solver, Solvers};
use fastrand::Rng;
use std::sync::Arc;

/// Declarations, the lines that read them, and what is printed of them.
const EXTRAS: &[[&str; 3]] = &[
    ["param flag: bool", "flag", "flag"],
    ["param word: str", "word", "word[::-1]"],
    ["param bits: str['0é']", "len(bits)\nbits", "bits, len(bits)"],
    ["param rest: list[-9..9]", "rest", "len(rest), *rest"],
    ["param held: bag[0..]", "len(held)\nheld", "*held"],
    ["param w: 0..3\nparam cells: list[list[0..9; w]; w + 1]", "w\ncells", "*[sum(row) for row in cells]"],
    ["param lists: list[list[int]]", "len(lists)\nlists", "*[len(row) for row in lists]"],
    ["param bags: list[bag[0..9; 2]; 2]", "bags", "*bags[0], *bags[1]"],
    ["param us, vs: list[0..]", "len(us)\neach us vs", "*us, *vs"],
    ["param h: 1..3\nparam tall: 1.. = h + 1\nparam rows: list[str['.#'; h]; tall]", "h\nrows", "*rows"],
    ["param top: 1..4\nparam few: 1..top\nparam picks: list[bool; few]", "top few\npicks", "*picks"],
    ["param start: bag[int] = [3, 1, 2]", "", "*start"],
];

/// A game of taking at most `most` from `n`, with a true law. The first line of its output is the Grundy value.
pub fn random_layout(rng: &mut Rng) -> String {
    let (declared, mut lines) = match rng.u8(..4) {
        0 => ("param most: 1..", vec!["most".to_string()]),
        1 => ("param base: 1..\nparam most: 1.. = base + 1", vec!["base".into()]),
        2 => ("param base: 0..\nlet twice = 2 * base\nparam most: 1.. = twice + 1", vec!["base".into()]),
        _ => ("param most: 1.. = 3", Vec::new()),
    };
    let mut declarations = vec![declared.to_string()];
    let (state, heap) = [
        ("state n: 0..\nstate k: 0..0 = 0", "n"),
        ("state n: 0..\nstate k: 0..2", "len(n)\nn\nk"),
        ("state n: 0..\nstate k: 0..2", "len(n)\neach n k"),
        ("param heaps: list[0..]\nstate n: 0.. = heaps\nstate k: 0..2", "k heaps"),
    ][rng.usize(..4)];
    lines.push(heap.into());
    let mut printed = Vec::new();
    for [declared, read, shown] in rng.choose_multiple(EXTRAS, rng.clone().usize(..4)) {
        declarations.push(declared.to_string());
        lines.extend((!read.is_empty()).then(|| read.to_string()));
        printed.push(format!("    print({shown})\n"));
    }
    rng.shuffle(&mut lines);
    let cases = pick(rng, &["", "cases", "cases", "cases until end", "cases until 7 7"]);
    if !cases.is_empty() {
        lines.insert(rng.usize(..lines.len()), cases.into());
    }
    let input: String = lines.join("\n").lines().map(|line| format!("    {line}\n")).collect();
    format!(
        "{}\n{state}\nmove take(x in 1..most + k):\n    n -= x\nlaw grundy:\n    return n % (most + k + 1)\n\
         input:\n{input}output:\n    print(grundy())\n{}",
        declarations.join("\n"),
        printed.concat()
    )
}

/// Whether it is valid, and is read back as it was written.
fn survives(runner: &mut Runner, program: &Arc<Program>, case: &Case) -> bool {
    if runner.admit(case).is_err() {
        return false;
    }
    let text = write::write(&program.rules, &[case]);
    let read = read::read(program, &text, &Budget::default());
    let is_same = read.as_ref().is_ok_and(|read| matches!(&read[..], [only] if only.values == *case));
    // These are the ways in which a valid case has no spelling: it is all blank, or starts with the closing words.
    let is_ambiguous = program.rules.source.text.contains("until") && read.as_ref().is_ok_and(Vec::is_empty);
    let has_empty_word = case.iter().flatten().any(|value| *value == "".into());
    assert!(is_same || is_ambiguous || has_empty_word, "{case:?} as {text:?} in\n{}", program.rules.source.text);
    is_same
}

/// Valid cases that can share one input.
pub fn random_cases(program: &Arc<Program>, rng: &mut Rng) -> Vec<Case> {
    let budget = Budget::default();
    let layout = &program.rules.layout;
    let mut sampler = Sampler::of_input(program, &budget);
    let mut runner = Runner::new(Solvers::new(program, &Settings::lawless(&budget)));
    let mut cases: Vec<Case> = Vec::new();
    for _ in 0..60 {
        let Some(case) = sampler.random(rng, 5).filter(|case| survives(&mut runner, program, case)) else { continue };
        if cases.first().is_some_and(|first| write::head(&program.rules, first) != write::head(&program.rules, &case)) {
            continue;
        }
        for variable in layout.head.iter().flat_map(crate::rules::Line::variables) {
            sampler.narrowings[variable] = Narrowing { fixed: case[variable].clone(), ..Narrowing::default() };
        }
        cases.push(case);
    }
    cases.truncate(if layout.cases == crate::rules::Cases::One { 1 } else { 12 });
    cases
}

fn fresh_grundy(program: &Arc<Program>, case: &Case) -> i64 {
    let budget = Budget::default();
    let mut setup = Setup::with(program, &budget, case).unwrap();
    let state = setup.state(case).unwrap();
    let instance = setup.finish(&[]).unwrap();
    let mut solver = Solver::new(&instance, &Settings::lawless(&budget)).unwrap();
    solver.worth(&instance.position(state, crate::machine::Player::First).unwrap(), Goal::Grundy).unwrap().word()
}

#[test]
fn a_run_agrees_with_a_fresh_solver_for_each_case() {
    deep(|| {
        let mut compared = 0;
        for seed in seeds(150) {
            let rng = &mut Rng::with_seed(seed);
            let text = random_layout(rng);
            let program = Program::interpreted(rules(&text));
            let cases = random_cases(&program, rng);
            let input = write::write(&program.rules, &cases.iter().collect::<Vec<_>>());
            let printed = Runner::new(Solvers::new(&program, &Settings::default())).answer_all(&input);
            let printed = printed.unwrap_or_else(|error| panic!("{error}\n{input}\n{text}"));
            let answers: Vec<&str> = printed.lines().step_by(text.matches("print(").count()).collect();
            let expected: Vec<String> = cases.iter().map(|case| fresh_grundy(&program, case).to_string()).collect();
            assert_eq!(answers, expected, "{input}\n{text}");
            compared += cases.len();
        }
        assert!(compared > 1000, "{compared}");
    });
}

#[test]
fn every_generated_or_shrunk_case_is_read_as_it_was_written() {
    deep(|| {
        let mut shrunk = 0;
        for seed in seeds(60) {
            let rng = &mut Rng::with_seed(seed);
            let program = Program::interpreted(rules(&random_layout(rng)));
            let sampler = Sampler::of_input(&program, &Budget::default());
            let mut odometer = Odometer::default();
            let mut runner = Runner::new(Solvers::new(&program, &Settings::default()));
            let mut cases = random_cases(&program, rng);
            cases.truncate(3);
            cases.extend((0..20).filter_map(|_| sampler.next_in_order(&mut odometer)));
            for case in cases {
                survives(&mut runner, &program, &case);
                for smaller in shrink::smaller(&program.rules.layout, &case) {
                    assert!(shrink::weight(&smaller) < shrink::weight(&case));
                    shrunk += usize::from(survives(&mut runner, &program, &smaller));
                }
            }
        }
        assert!(shrunk > 2000, "{shrunk}");
    });
}

#[test]
fn the_blank_line_of_an_empty_list_is_not_the_next_list() {
    let layout = "input:\n    len(a)\n    a\n    b\n    n\noutput:\n    print(len(b), n)\n";
    let program =
        Program::interpreted(rules(&format!("param a, b: list[int]\nstate n: 0..\nmove m:\n    n -= 1\n{layout}")));
    let answer = |input: &str| Runner::new(Solvers::new(&program, &Settings::default())).answer_all(input).unwrap();
    assert_eq!(["0\n\n4 5\n6\n", "0\n4 5\n6\n", "0\n\n\n6\n"].map(answer), ["2 6\n", "2 6\n", "0 6\n"]);
}
