use super::layouts::random_layout;
use super::{deep, rules, seeds};
use crate::draw::{Narrowing, Sampler, Shape, is_within};
use crate::interval::Interval;
use crate::limits::Budget;
use crate::machine::{Case, Program, Starts, Value};
use fastrand::Rng;

fn sampler(text: &str) -> Sampler {
    Sampler::of_input(&Program::interpreted(rules(text)), &Budget::default())
}

/// Of every shape, and changed and imitated.
fn cases(sampler: &Sampler, reach: f64, count: usize, rng: &mut Rng) -> Vec<Case> {
    let mut cases = Vec::new();
    for shape in sampler.shapes().into_iter().cycle().take(count) {
        let Some(case) = sampler.shaped(shape, reach, rng) else { continue };
        cases.extend(sampler.changed(&case, rng));
        cases.extend(sampler.changed_by(&case, rng.i64(1..), rng));
        cases.extend(sampler.like(&case, reach, rng));
        cases.extend(sampler.random(rng, reach as u64));
        cases.push(case);
    }
    cases
}

#[test]
fn cases_of_every_kind_keep_to_the_given_ranges() {
    deep(|| {
        let mut drawn = 0;
        for seed in seeds(60) {
            let rng = &mut Rng::with_seed(seed);
            let free = sampler(&random_layout(rng));
            let narrow = |variable: usize| {
                let is_list = free.program.rules.variables[variable].ty.on_heap();
                Narrowing { fixed: None, range: Some(Interval::new(0, 6)), len: is_list.then(|| Interval::new(1, 5)) }
            };
            let narrowings: Vec<Narrowing> = (0..free.narrowings.len()).map(narrow).collect();
            let narrowed = free.within(narrowings.clone());
            for case in cases(&narrowed, 30.0, 20, rng) {
                assert!(is_within(&case, &narrowings), "{case:?} in\n{}", narrowed.program.rules.source.text);
                drawn += 1;
            }
        }
        assert!(drawn > 1500, "{drawn}");
    });
}

#[test]
fn a_judge_gives_no_letter_that_only_the_rules_use() {
    deep(|| {
        let text = "state s: str\nmove m(i in range(len(s))) if s[i] != \"#\" or \"zug\" in s:\n    s[i] = \"#\"\n";
        let has = |sampler: &Sampler, word: &str| {
            let cases = cases(sampler, 12.0, 600, &mut Rng::with_seed(0));
            cases.iter().any(|case| matches!(&case[0], Some(Value::Text(text)) if text.contains(word)))
        };
        assert!(has(&sampler(text), "zug") && !has(&sampler(text), "#"));
        assert!(has(&sampler(text).unbounded(), "#"));
    });
}

#[test]
fn large_graphs_keep_the_usual_guarantees() {
    deep(|| {
        let has_degree = |degree: &str| format!("all(len(set(near[v])) {degree} and v not in near[v] for v in 1..n)");
        for (edges, guarantee) in [("n", has_degree("== 2")), ("n - 1", has_degree(">= 1"))] {
            let sampler = sampler(&format!(
                "param n: 3..\nparam edges: list[(1..n, 1..n); {edges}]\nstate k: 0.. = n\nmove m:\n    k -= 1\n\
                 let near = adjacency(n + 1, edges)\ninput:\n    n\n    edges\n    require {guarantee}\n"
            ));
            let rng = &mut Rng::with_seed(0);
            let is_large_start = |case: &Case| {
                let starts = Starts::new(&sampler.program, case, &[], &Budget::default()).unwrap();
                case[0] > Some(Value::Int(12)) && starts.is_some_and(|mut own| own.of_case(case).unwrap().is_some())
            };
            let valid = (0..200).filter_map(|_| sampler.shaped(Shape::Board, 30.0, rng)).filter(is_large_start).count();
            assert!(valid > 15, "{valid} for {guarantee}");
        }
    });
}

#[test]
fn the_edges_have_lengths_and_counts_on_both_sides_of_each_constant() {
    deep(|| {
        let text = "state a: list[0..]\nmove m(x in a) if len(a) > 150 or a.count(x) == 33:\n    a.remove(x)\n";
        let lists: Vec<Vec<i64>> =
            sampler(text).edges(&[]).iter().map(|case| case[0].as_ref().unwrap().leaves()).collect();
        for len in [149, 150, 151] {
            assert!(lists.iter().any(|list| list.len() == len), "{len}");
        }
        for count in [32, 33, 34] {
            let comes_so_often = |list: &Vec<i64>| list.iter().filter(|&&item| item == list[0]).count() == count;
            assert!(lists.iter().any(|list| list.len() > count && comes_so_often(list)), "{count}");
        }
    });
}

#[test]
fn a_judge_gives_no_large_number_or_strange_letter_from_elsewhere_in_the_rules() {
    deep(|| {
        let text = "param far: 5000..6000\nparam turns: str[\"LR\"]\nstate near: 0..\nstate a: list[0..]\nstate s: str\n\
                    move m if a == [50000, 70000] or far > len(turns):\n    near -= 1\n";
        for case in cases(&sampler(text), 12.0, 600, &mut Rng::with_seed(0)) {
            let leaves = |variable: usize| case[variable].as_ref().unwrap().leaves();
            assert!([leaves(2), leaves(3)].concat().iter().all(|&number| number <= 1000), "{case:?}");
            assert!(leaves(4).iter().all(|code| (97..=122).contains(code)), "{case:?}");
        }
    });
}

#[test]
fn unusual_types_give_small_cases_or_none() {
    deep(|| {
        for ty in [
            "list[(1..200000, 1..200000)]",
            "list[list[9223372036854775806..; 2]]",
            "list[-9223372036854775807..-9223372036854775806]",
            "list[0..; 0]",
            "set[5..5]",
            "list[list[str[\"a\"]]]",
            "(bag[bool], str)",
        ] {
            let sampler = sampler(&format!("param p: {ty}\nstate n: 0..\nmove m if p:\n    n -= 1\n")).unbounded();
            for case in [cases(&sampler, 8.0, 100, &mut Rng::with_seed(0)), sampler.edges(&[])].concat() {
                assert!(case[0].as_ref().is_none_or(|value| value.leaves().len() < 5000), "{ty}");
            }
        }
    });
}

#[test]
fn a_judge_gives_the_words_and_letters_that_a_guarantee_names() {
    deep(|| {
        let game = "param who: str\nstate n: 0..\nmove m if who:\n    n -= 1\ninput:\n    n who\n    require ";
        let texts = |guarantee: &str| {
            let cases = cases(&sampler(&format!("{game}{guarantee}\n")), 8.0, 300, &mut Rng::with_seed(0));
            Vec::from_iter(cases.iter().map(|case| case[0].as_ref().unwrap().bare()))
        };
        let names = texts("who == \"Harry\" or who in [\"Vicky\"]");
        assert!(["Harry", "Vicky"].iter().all(|name| names.iter().filter(|text| text == name).count() > 10));
        let is_long_and_valid = |text: &String| text.len() > 4 && text.chars().all(|letter| "()".contains(letter));
        assert!(texts("all(c in \"()\" for c in who)").iter().any(is_long_and_valid));
    });
}
