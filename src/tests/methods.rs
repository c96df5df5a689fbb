use super::{deep, instances, random};
use crate::interval::Interval;
use crate::limits::Budget;
use crate::machine::{Machine, Position};
use crate::solve::{Best, Counts, Goal, Method, Settings, Solver, reference};
use fastrand::Rng;
use std::sync::{Arc, Mutex};

/// Solves below `root` by each method, and returns the names of those that ran.
fn agree(text: &str, root: &[i64]) -> String {
    let ([plain, native], log) = (instances(text), Arc::new(Mutex::new(String::new())));
    let mut machine = Machine::new(&plain, &Budget::default()).unwrap();
    let Some(graph) =
        machine.exists(root).unwrap().then(|| reference::explore(&mut machine, root, 1500).unwrap()).flatten()
    else {
        return String::new();
    };
    for goal in [Goal::Outcome, Goal::Plies, Goal::Grundy, Goal::Score] {
        let by = if goal == Goal::Outcome {
            Solver::new(&plain, &Settings::default()).unwrap().outcome_goal()
        } else {
            goal
        };
        let expected = reference::values(&graph, by);
        for (method, threads) in
            [(Method::Search, 1), (Method::Kernels, 1), (Method::Kernels, 3), (Method::Layers, 2), (Method::Fastest, 1)]
        {
            let log = log.clone();
            let settings = Settings {
                method,
                log: Some(Arc::new(move |line: &str| *log.lock().unwrap() += &format!("\n{line}"))),
                ..Settings::lawless(&Budget::new(1 << 30, threads))
            };
            let mut solver = Solver::new(&native, &settings).unwrap();
            if solver.require_defined(goal).is_err() || !expected.contains_key(root) {
                continue;
            }
            for position in [root].into_iter().chain(graph.keys().map(Vec::as_slice)) {
                let wanted = if by == goal { expected[position] } else { by.outcome(expected[position]) };
                assert_eq!(
                    solver.value(position, goal).unwrap(),
                    wanted,
                    "{goal:?} by {method:?} at {position:?} in\n{text}"
                );
            }
            if goal == Goal::Plies
                && let Best::Move(_, best) = solver.analyse(&Position::of_part(root, 0)).unwrap().best
            {
                let first = graph[root]
                    .moves
                    .iter()
                    .find(|played| goal.seen_from_parent(expected[&played.parts[0]], played.again) == expected[root]);
                assert_eq!(Some(&best), first, "{text}");
            }
        }
    }
    log.lock().unwrap().clone()
}

#[test]
fn every_method_agrees_with_the_reference_on_grids() {
    deep(|| {
        let ran: Vec<String> = (0..220)
            .map(|seed| random::grid_game(&mut Rng::with_seed(seed)))
            .map(|(text, root)| agree(&text, &[&root[..], &[0]].concat()))
            .collect();
        for method in [
            "a bit-parallel sweep",
            "a sweep in lanes",
            "bit-parallel retrograde",
            "retrograde analysis, since",
            "ply by ply",
        ] {
            assert!(
                ran.iter().filter(|log| log.contains(&format!("\n{method}"))).count() >= 5,
                "{method} is hardly tested"
            );
        }
    });
}

#[test]
fn counting_a_box_agrees_with_asking_for_each_position() {
    deep(|| {
        let mut counted = 0;
        for seed in 1000..1200 {
            let (text, _) = random::grid_game(&mut Rng::with_seed(seed));
            let [_, native] = instances(&text);
            let [mut kernels, mut search] = [Method::Kernels, Method::Search]
                .map(|method| Solver::new(&native, &Settings { method, ..Settings::default() }).unwrap());
            let side = |domain: &crate::rules::Domain| {
                if let crate::rules::Domain::Int { high: Some(high), .. } = domain {
                    Interval::new(seed as i64 % 2, *high)
                } else {
                    unreachable!()
                }
            };
            let wanted: Vec<Interval> = native.domains.iter().map(side).collect();
            let Some(counts) = kernels.count_box(&wanted).unwrap() else { continue };
            let extend = |all: Vec<Vec<i64>>, range: &Interval| {
                all.iter()
                    .flat_map(|prefix| (range.low..=range.high).map(|at| [&prefix[..], &[at as i64]].concat()))
                    .collect()
            };
            let mut expected = Counts::default();
            for position in wanted.iter().chain([&Interval::point(0)]).fold(vec![Vec::new()], extend) {
                if search.machine.exists(&position).unwrap() {
                    expected.tally(search.value(&position, Goal::Outcome).unwrap());
                }
            }
            assert_eq!(counts, expected, "{text}");
            counted += 1;
        }
        assert!(counted > 100);
    });
}

#[test]
fn counting_all_that_is_reachable_agrees_with_search() {
    deep(|| {
        let log = Arc::new(Mutex::new(String::new()));
        for seed in 0..40 {
            let rng = &mut Rng::with_seed(seed);
            let (cells, ending) = (rng.u8(3..11), random::pick(rng, &["win", "lose", "draw"]));
            let (skip, again, modulus) = (rng.u8(2..9), rng.u8(..12), rng.u8(3..40));
            let text = format!(
                "state b: 0..1023\nmove put(c in 0..{cells} - 1) if not b >> c & 1 and (b + c) % {skip}:\n    b |= 1 << c\n    if c == {again}: again\n{ending} if b % {modulus} == 2\n"
            );
            let ([_, native], log) = (instances(&text), log.clone());
            let log: crate::solve::Log = Arc::new(move |line| *log.lock().unwrap() += line);
            let [search, one, three] =
                [(Method::Search, 1), (Method::Layers, 1), (Method::Layers, 3)].map(|(method, threads)| {
                    let settings = Settings {
                        method,
                        log: Some(log.clone()),
                        ..Settings::lawless(&Budget::new(1 << 30, threads))
                    };
                    Solver::new(&native, &settings).unwrap().count_reachable(&[0, 0]).unwrap()
                });
            assert!(search == one && search == three, "{text}");
        }
        assert!(log.lock().unwrap().matches("a census").count() > 60);
    });
}

#[test]
fn long_shifts_agree_with_search() {
    deep(|| {
        for (ending, by) in [("", ""), ("win if stuck\n", ""), ("", " by First")] {
            let [_, native] = instances(&format!(
                "state n: 0..\nmove a(k in [3, 63, 65, 511, 513, 4095, 4160, 32768, 33001]){by}:\n    n -= k\nmove b:\n    n -= 7\n{ending}"
            ));
            let [mut kernels, mut search] = [Method::Kernels, Method::Search]
                .map(|method| Solver::new(&native, &Settings { method, ..Settings::default() }).unwrap());
            kernels.prepare(&[Interval::new(0, 70_000)], Goal::Outcome).unwrap();
            assert!((0..=70_000).all(
                |n| kernels.value(&[n, 0], Goal::Outcome).unwrap() == search.value(&[n, 0], Goal::Outcome).unwrap()
            ));
        }
    });
}

#[test]
fn tables_of_heaps_and_their_periods_agree_with_search() {
    deep(|| {
        let (mut tables, mut periods) = (0, 0);
        for seed in 0..120 {
            let text = random::heap_game(&mut Rng::with_seed(seed));
            tables += usize::from(agree(&text, &[70, 0]).contains("heap by heap"));
            let [_, native] = instances(&text);
            let [mut kernels, mut search] = [Method::Kernels, Method::Search]
                .map(|method| Solver::new(&native, &Settings { method, ..Settings::default() }).unwrap());
            periods += usize::from(kernels.certified(Goal::Grundy, 500).is_ok_and(|periodic| periodic.is_some()));
            for n in 1..900 {
                assert_eq!(
                    kernels.value(&[n, 0], Goal::Grundy).unwrap(),
                    search.value(&[n, 0], Goal::Grundy).unwrap(),
                    "heap {n} of\n{text}"
                );
            }
        }
        assert!(tables > 80 && periods > 15, "{tables} tables, {periods} periods");
    });
}
