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
