use super::proofs::verdict;
use super::{deep, random, rules, seeds, z3};
use crate::laws::prove::Verdict;
use crate::machine::Program;
use fastrand::Rng;

/// A game on a list of any length, the kind of its law, and a term for the value.
fn random_game(rng: &mut Rng) -> (String, &'static str, String) {
    let kind = random::pick(rng, &["list", "bag"]);
    let index = random::pick(rng, &["0..len(a) - 1", "range(len(a))"]);
    let most = rng.u8(1..4);
    let (family, law, value) = match rng.u8(..5) {
        0 => (format!("(i in {index}, k in 1..a[i]):\n    a[i] -= k"), "grundy", "xor(a)".into()),
        1 => (format!("(i in {index}, k in 0..a[i] - 1):\n    a[i] = k"), "outcome", "WIN if xor(a) else LOSE".into()),
        2 => (
            format!("(i in {index}):\n    a[i] -= {most}"),
            "outcome",
            format!("WIN if sum(x // {most} for x in a) % 2 else LOSE"),
        ),
        3 => (
            format!("(x in a) if x > {most}:\n    a.remove(x)"),
            "grundy",
            format!("len([x for x in a if x > {most}]) % 2"),
        ),
        _ => (
            format!("(i in {index}) if a[i] == {most}:\n    del a[i]\n    gain 1"),
            "score",
            format!("a.count({most}) % 2"),
        ),
    };
    (format!("state a: {kind}[0..]\nmove m{family}\n"), law, value)
}

/// It holds somewhere, but only where no search would look.
fn far_condition(rng: &mut Rng) -> String {
    let far = rng.i64(100..1 << 30);
    match rng.u8(..5) {
        0 => format!("len(a) == {far}"),
        1 => format!("max(a, default=0) > {far} and len(a) > 2"),
        2 => format!("a.count(7) > {far}"),
        3 => format!("len(a) > {far} and min(a, default=0) == max(a, default=0)"),
        _ => format!("len(a) > 50 and all(x % 5 == 3 for x in a) and {far} > 0"),
    }
}

#[test]
fn random_laws_about_lists_are_proved_if_true_and_never_if_false_far_away() {
    deep(|| {
        let mut z3 = z3();
        for seed in seeds(12) {
            let rng = &mut Rng::with_seed(seed);
            let (text, kind, value) = random_game(rng);
            let honest = format!("{text}law {kind}:\n    return {value}\n");
            if let Verdict::Unknown(why) = verdict(&Program::new(rules(&honest)), &mut z3) {
                panic!("{why}\n{honest}");
            }
            let wrong = if kind == "outcome" { "DRAW".into() } else { format!("({value}) ^ 1") };
            let lie = format!(
                "{text}law {kind}:\n    if {}:\n        return {wrong}\n    return {value}\n",
                far_condition(rng)
            );
            match verdict(&Program::new(rules(&lie)), &mut z3) {
                Verdict::Unknown(why) => assert!(!why.contains("audit"), "{why}\n{lie}"),
                _ => panic!("a verdict on a false law:\n{lie}"),
            }
        }
    });
}

#[test]
fn nothing_follows_from_a_param_that_may_go_without_a_value() {
    deep(|| {
        let text = "param k: 0..\nparam unused: k..5\nstate a: bag[0..]\nmove m(x in a):\n    a.remove(x)\n\
                    law outcome:\n    return WIN if len(a) % 2 or k * 7919 % 1000003 == 777777 else LOSE\n";
        assert!(verdict(&Program::new(rules(text)), &mut z3()).is_unknown());
    });
}
