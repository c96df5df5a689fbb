use crate::Desk;

#[test]
fn what_has_no_end_stops_with_exit_3() {
    let desk = Desk::new();
    for (rules, flags, word) in [
        ("move m:\n    n += 1", "--memory 32M", "memory"),
        ("move m:\n    n -= len([0] * 10**12)", "", "over the limit"),
        ("move m(k in 1..10**18):\n    n = k % 2", "", "values"),
        ("def f():\n    while True: pass\n    return 1\nmove m:\n    n -= f()", "--time 0.3", "time"),
        ("def f(x):\n    return f(x + 1)\nmove m:\n    n -= f(0)", "", "deeper"),
    ] {
        desk.file("g.zug", format!("state n: 0..\n{rules}\n")).zug(&format!("solve g.zug 5 {flags}")).expect(3, word);
    }
}

#[test]
fn a_line_of_ten_million_plies_needs_no_stack() {
    let answer = Desk::new().file("g.zug", "state n: 0..\nmove m:\n    n -= 1\n").zug("solve g.zug 1e7 --json").json();
    assert_eq!(answer["plies"], 10_000_000);
}

#[test]
fn wrong_values_and_errors_in_play_name_their_place() {
    let desk = Desk::new();
    for (line, word) in [
        ("solve ball m=1", "no param"),
        ("solve wythoff 1 2 3", "too many"),
        ("solve ball -1", "outside"),
        ("solve bal 1", "`ball`"),
        ("solve krk 1 1 2 2 3 3 turn=Red", "no player"),
        ("solve ball 1.5", "whole number"),
    ] {
        desk.zug(line).expect(2, word);
    }
    let run = desk.file("g.zug", "state n: 0..\nmove m:\n    n -= 1 + 0 // (n - 2)\n").zug("solve g.zug 5");
    ["g.zug:3", "at n=2", "0 // 0"].into_iter().for_each(|word| run.expect(2, word));
    desk.file("kept.csv", "old").zug("table g.zug n=0..5 -o kept.csv").expect(2, "divides by zero");
    assert_eq!(std::fs::read_to_string(desk.path("kept.csv")).unwrap(), "old");
}

#[test]
fn a_stated_limit_admits_the_stated_number_and_no_more() {
    let desk = Desk::new();
    let brackets = |depth: usize| format!("let a = {}1{}", "(-".repeat(depth), ")".repeat(depth));
    let blocks = |depth: usize| {
        let branches: String = (1..depth).map(|level| format!("{}if n:\n", " ".repeat(level))).collect();
        format!("def f():\n{branches}{}return 1\n return 0", " ".repeat(depth))
    };
    let operators = |count: usize| format!("lose if n < 0{}", " - 2 * abs(n)".repeat(count));
    let branches = |count: usize| {
        let others: String = (0..count).map(|at| format!("    elif n == {at} + 1:\n        return 1\n")).collect();
        format!("def f():\n    if n == 0:\n        return 1\n{others}    return 0\nlose if f() < 0")
    };
    let kinds: [(&dyn Fn(usize) -> String, usize); 4] =
        [(&brackets, 100), (&blocks, 100), (&operators, 1000), (&branches, 1000)];
    for (rules, limit) in kinds {
        for (count, code, word) in [(limit, 0, "First wins"), (limit + 1, 2, "more than")] {
            let text = format!("state n: 0..\nmove m:\n    n -= 1\n{}\n", rules(count));
            desk.file("g.zug", text).zug("solve g.zug 1").expect(code, word);
        }
    }
    desk.file("g.zug", "state n: 0..\ndef f(x):\n    return 1 if x == 1 else f(x - 1)\nmove m:\n    n -= f(200000)\n");
    desk.zug("solve g.zug 1").expect(0, "First wins");
    desk.file("sum.zug", "state n: 0..\nmove m:\n    n -= 1\n");
    assert!(!desk.zug("solve sum.zug 5000 5000 --line").err.contains("cut"));
    desk.zug("solve sum.zug 5000 5001 --line").expect(0, "cut after 10,000");
}

#[test]
fn rules_with_very_many_parts_are_solved() {
    let many = |count: usize, line: &dyn Fn(usize) -> String| (1..=count).map(line).collect::<String>();
    let lets = many(30_000, &|at| format!("let c{at} = c{} + 1\n", at - 1));
    let helpers = many(3000, &|at| format!("def f{at}(x):\n    return f{}(x) + 1\n", at - 1));
    let variables = many(300, &|at| format!("state v{at}: 0..1 = {}\n", u8::from(at <= 12)));
    let moves = many(12, &|at| format!("move m{at}:\n    v{at} -= 1\n"));
    for (rules, plies) in [
        (format!("let c0 = -29998\n{lets}lose if n == c30000"), 7),
        (format!("def f0(x):\n    return x\n{helpers}lose if f3000(n) == 3001"), 8),
        (format!("{variables}{moves}"), 21),
    ] {
        let text = format!("state n: 0..\nmove take:\n    n -= 1\n{rules}\n");
        assert_eq!(Desk::new().file("g.zug", text).zug("solve g.zug 9 --json").json()["plies"], plies);
    }
}

#[test]
fn a_move_is_found_among_choices_that_are_nearly_all_illegal() {
    let desk = Desk::new();
    desk.file("g.zug", "state n: 0..\nmove leave(k in 0..n - 1) if n - k <= 3:\n    n = k\n");
    for (heap, outcome, left) in
        [("1e18", "lose", 999_999_999_999_999_997i64), ("1e18+2", "win", 1_000_000_000_000_000_000)]
    {
        let answer = desk.zug(&format!("solve g.zug {heap} --json")).json();
        assert_eq!((answer["outcome"].as_str(), answer["move"]["choices"]["k"].as_i64()), (Some(outcome), Some(left)));
    }
}

/// The engine does not count the stack, so only the watchdog can stop this.
#[test]
#[cfg(target_os = "linux")]
fn memory_that_the_engine_does_not_count_is_limited_too() {
    let locals: String = (0..100).map(|at| format!("    a{at} = x * {at} % 7\n")).collect();
    let sum: String = (0..100).map(|at| format!(" + a{at}")).collect();
    let helper = format!("def f(x):\n{locals}    return 1 if x == 0 else f(x - 1) % 2{sum}\n");
    let desk = Desk::new();
    desk.file("g.zug", format!("state n: 0..\n{helper}move m if f(199000) > 0:\n    n -= 1\n"));
    desk.zug("solve g.zug 9999 --memory 10M").expect(3, "memory limit");
}

#[test]
fn a_run_needs_no_room_for_all_its_cases() {
    let run = Desk::new().feed("run ball --memory 24M", "7\n8\n".repeat(300_000));
    assert!(run.out == "First\nSecond\n".repeat(300_000), "{}", run.err);
}

#[test]
#[cfg(unix)]
fn a_hang_up_that_is_ignored_stays_ignored() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::{Command, Stdio};
    let mut nohup = Command::new("nohup");
    nohup.args([env!("CARGO_BIN_EXE_zug"), "play", "ball", "5"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = nohup.stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
    assert!(lines.next().unwrap().contains("You are"));
    assert!(Command::new("kill").args(["-HUP", &child.id().to_string()]).status().unwrap().success());
    child.stdin.take().unwrap().write_all(b"take 2\ntake 1\n").unwrap();
    assert!(lines.any(|line| line.contains("zug wins")) && child.wait().unwrap().success());
}
