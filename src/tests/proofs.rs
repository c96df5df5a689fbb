use super::{deep, instances, random, rules};
use crate::laws::prove::{Answer, Verdict, Z3, prove};
use crate::laws::test::Tester;
use crate::limits::Budget;
use crate::machine::{Machine, Program};
use crate::rules::ir::Op;
use crate::shape::{Model, Term};
use fastrand::Rng;
use std::time::{Duration, Instant};

fn z3() -> Z3 {
    let mut z3 = Z3::start_program(super::z3::z3().into(), &Budget::default()).unwrap();
    z3.deadline = Instant::now() + Duration::from_secs(3000);
    z3
}

/// By Z3 alone, without the search that would catch most false laws first.
fn verdict(program: &std::sync::Arc<Program>, z3: &mut Z3) -> Verdict {
    prove(program, &[0], &vec![None; program.rules.variables.len()], false, z3, &Budget::default()).unwrap().remove(0)
}

#[test]
fn the_shipped_proofs_are_proved_again() {
    deep(|| {
        let (mut z3, mut lines) = (z3(), String::new());
        for (_, text) in crate::games::GAMES.iter().filter(|game| ["ball", "eat-the-chip", "nim"].contains(&game.0)) {
            let program = Program::new(rules(text));
            let Verdict::Proved(proof, _) = verdict(&program, &mut z3) else { panic!("not proved:\n{text}") };
            lines += &proof.line(&program.rules);
        }
        assert_eq!(crate::laws::proofs::SHIPPED, lines, "games/proofs.txt must be:\n{lines}");
    });
}

#[test]
fn no_mutant_that_search_refutes_is_proved() {
    deep(|| {
        let (mut z3, mut refuted) = (z3(), 0);
        let changes = [
            ("1", "2"),
            ("2", "3"),
            ("3", "4"),
            ("4", "5"),
            ("0", "1"),
            ("WIN", "DRAW"),
            ("LOSE", "WIN"),
            (" + ", " - "),
            (" - ", " + "),
            ("<=", "<"),
            (">=", ">"),
            ("==", "!="),
            (" or ", " and "),
            ("^", "|"),
            ("return n", "return 2 * n"),
        ];
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/laws"))
            .unwrap()
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("true-"))
        {
            let text = std::fs::read_to_string(entry.path()).unwrap();
            let law = text.find("\nlaw ").unwrap();
            for (at, old, new) in changes.iter().flat_map(|(old, new)| {
                text[law..].rmatch_indices(old).take(2).map(move |found| (law + found.0, old, new))
            }) {
                let mutant = format!("{}{new}{}", &text[..at], &text[at + old.len()..]);
                let program = Program::new(rules(&mutant));
                let mut tester = Tester::new(&program, &Budget::default());
                tester.test_small().unwrap();
                if tester.refutations[0].is_some() {
                    refuted += 1;
                    z3.deadline = Instant::now() + Duration::from_secs(3);
                    assert!(
                        !matches!(verdict(&program, &mut z3), Verdict::Proved(..)),
                        "a false law is proved:\n{mutant}"
                    );
                }
            }
        }
        assert!(refuted > 50, "{refuted}");
    });
}

#[test]
fn the_encoding_means_what_the_interpreter_means() {
    deep(|| {
        let (mut z3, mut compared) = (z3(), 0);
        for seed in 0..60 {
            let rng = &mut Rng::with_seed(seed);
            let operators: &[&str] =
                if seed % 3 == 0 { &["+", "-", "^", "&", "|", "//", "%"] } else { &["+", "-", "*", "//", "%", "<"] };
            let mut number = |names: &[&str]| random::number(rng, names, 2, operators);
            let (guard, next, [first, second]) =
                (number(&["x", "y", "k"]), number(&["x", "y", "k"]), [(); 2].map(|()| number(&["x", "y"])));
            let text = format!(
                "state x: -30..30\nstate y: -9..9\nmove m(k in -1..1) if {guard}:\n    x = {next}\nwin if {first} == 2\ndraw if stuck and y > 0\nlose if {second} == 1\n"
            );
            let [plain, _] = instances(&text);
            let (mut machine, mut model) =
                (Machine::new(&plain, &Budget::default()).unwrap(), Model::new(&plain, &Budget::default()).unwrap());
            let step = model.steps[0].clone();
            let fault = model.terms.any(step.faults.iter().map(|fault| fault.0));
            let moves: Vec<Term> = step.families.iter().flat_map(|family| [family.legal, family.next()[0]]).collect();
            let shown =
                [&[fault, step.endings.over, step.endings.value, step.endings.stuck_value], &moves[..]].concat();
            for position in (0..5).map(|_| [rng.i64(-30..=30), rng.i64(-9..=9), 0]) {
                let here = [0, 1].map(|at| model.terms.op_const(Op::Eq, model.state[at], position[at]));
                let Answer::Sat(values) =
                    z3.check(&model.terms, &here, &shown, false, Duration::from_secs(20)).unwrap()
                else {
                    panic!("no model in\n{text}")
                };
                let real = machine.options(&position, usize::MAX, u64::MAX, None);
                assert!(real.is_ok() || values[0] == 1, "an error at {position:?} is missed in\n{text}");
                let Some(real) = real.ok().filter(|_| values[0] == 0) else { continue };
                let next: Vec<i128> = values[4..].chunks(2).filter(|pair| pair[0] == 1).map(|pair| pair[1]).collect();
                let end = if next.is_empty() { Some(values[3]) } else { (values[1] == 1).then_some(values[2]) };
                assert_eq!(real.end.map(|end| end.value.into()), end, "at {position:?} in\n{text}");
                assert!(
                    end.is_some() || real.moves.iter().map(|played| i128::from(played.parts[0][0])).eq(next),
                    "at {position:?} in\n{text}"
                );
                compared += 1;
            }
        }
        assert!(compared > 100, "{compared}");
    });
}
