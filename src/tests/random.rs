//! Random rules.

use fastrand::Rng;

pub fn pick<'a>(rng: &mut Rng, among: &[&'a str]) -> &'a str {
    // Drawn in 64 bits, so that a seed gives the same game on any target.
    among[rng.u64(..among.len() as u64) as usize]
}

/// An integer expression over `names`, which may well divide by zero or overflow.
#[cfg(not(target_family = "wasm"))]
pub fn number(rng: &mut Rng, names: &[&str], depth: u32, operators: &[&str]) -> String {
    let mut inner = || number(&mut rng.fork(), names, depth.saturating_sub(1), operators);
    let (a, b, c) = if depth == 0 { Default::default() } else { (inner(), inner(), inner()) };
    match rng.u8(..if depth == 0 { 2 } else { 10 }) {
        0 => pick(rng, names).into(),
        1 => format!("({})", rng.i64(-4..=7)),
        2 => format!("{}({a}, {b})", pick(rng, &["min", "max"])),
        3 => format!("abs({a})"),
        4 => format!("({a} if {b} {} {c} else {b})", pick(rng, &["<", "<=", "==", "!=", "and", "or"])),
        5 => format!("[{a}, {b}, 3][{c} % {}]", rng.u8(3..5)),
        _ => format!("({a} {} {b})", pick(rng, operators)),
    }
}

fn condition(rng: &mut Rng, names: &[&str]) -> String {
    let a = pick(rng, names);
    let b = pick(rng, names);
    let c = rng.i64(0..9);
    match rng.u8(..6) {
        0 => format!("{a} % {} == {}", rng.u8(2..6), rng.u8(..2)),
        1 => format!("{a} + {b} {} {c}", pick(rng, &["==", "<", ">"])),
        2 => format!("{a} {} {b} + {}", pick(rng, &["==", "<=", "!="]), c - 4),
        3 => format!("max({a}, 2 * {b}) > {c} and {a} != {}", c * 8),
        4 => format!("({a} ^ {b} // 2) % 3 == 1"),
        _ => format!("{a} == {c}"),
    }
}

/// Shifts and rays over a box, with sides around the boundaries of words and vectors. Also returns a far corner.
pub fn grid_game(rng: &mut Rng) -> (String, Vec<i64>) {
    let names = &["x", "y", "z"][..rng.usize(1..=3)];
    let long = [63, 64, 65, 127, 129, 255, 257, 520][rng.usize(..[8, 4, 3][names.len() - 1])];
    let mut sides: Vec<i64> = (0..names.len()).map(|at| if at == 0 { long } else { rng.i64(1..5) }).collect();
    rng.shuffle(&mut sides);
    let scored = rng.u8(..5) == 0;
    let partisan = rng.u8(..3) == 0;
    let cyclic = rng.u8(..4) == 0;
    let signs: Vec<&str> = names.iter().map(|_| pick(rng, &["-", "-", "+"])).collect();
    let mut text: String = names.iter().zip(&sides).map(|(name, side)| format!("state {name}: 0..{side}\n")).collect();
    for index in 0..rng.u8(1..=4) {
        let choice = pick(
            rng,
            &[
                "k in 1..3",
                "k in [1, 4, 9]",
                "k in [2, 64, 70]",
                "k in 1..600",
                "k in 2..90",
                "k in 1..max(x, 3) + 1",
                "k in 1..isqrt(x // 2)",
                "k in [1]",
            ],
        );
        let by = if partisan { pick(rng, &["", " by First", " by Second"]) } else { "" };
        let with_choice = [names, &["k", "(x - k)", "(x + k)"]].concat();
        let guard = match rng.u8(..6) {
            0 => format!(" if {}", condition(rng, names)),
            1 => format!(" if not {}", condition(rng, &with_choice)),
            2 => " if k % 2 == 1".into(),
            _ => String::new(),
        };
        text += &format!("move m{index}({choice}){by}{guard}:\n");
        let first = rng.usize(..names.len());
        for at in (first..names.len()).filter(|&at| at == first || rng.u8(..3) == 0).collect::<Vec<_>>() {
            let sign =
                if cyclic && !scored || at > first && rng.u8(..4) == 0 { pick(rng, &["-", "+"]) } else { signs[at] };
            text += &format!(
                "    {} {sign}= {}\n",
                names[at],
                pick(rng, &["k", "k", "k", "k", "2 * k", "1", "k + 1", "2 * k - 1", "k - 1"])
            );
        }
        text += &if scored { format!("    gain {} - k\n", pick(rng, names)) } else { String::new() };
        text += &if rng.u8(..8) == 0 { format!("    if {}: again\n", condition(rng, names)) } else { String::new() };
    }
    text += &if rng.u8(..5) == 0 { format!("require not ({})\n", condition(rng, names)) } else { String::new() };
    for _ in 0..rng.u8(..3) {
        let verdict = if scored {
            "score x - 3"
        } else {
            pick(rng, &["win", "lose", "lose", "draw", if partisan { "Second wins" } else { "lose" }])
        };
        let condition = [condition(rng, names), "stuck".into(), format!("{} and stuck", condition(rng, names))];
        text += &format!("{verdict} if {}\n", condition[rng.usize(..3)]);
    }
    (text, sides.iter().zip(signs).map(|(&side, sign)| if sign == "-" { side } else { 0 }).collect())
}

/// Choices from a wide range, of which a guard that is not linear, or the type, leaves a few.
pub fn loose_game(rng: &mut Rng) -> String {
    let mut text = "state x, y: 0..\n".to_string();
    for index in 0..rng.u8(1..=3) {
        let choices = pick(rng, &["1..x", "1..40", "-20..20", "y..30"]);
        let step = pick(rng, &["k * k", "k * k * k", "k * (k + 1) // 2", "(1 << abs(k))", "k * (y + 1)", "k"]);
        let guards = ["k * k <= x", "k * k > 10", "k * k < 5 or k == 9", "k * y < 12", "x // (k * k + 1) > 2", "k"];
        let guard = pick(rng, &guards);
        let name = pick(rng, &["x", "x", "y"]);
        text += &format!("move m{index}(k in {choices}) if ({guard}) and {step} > 0:\n    {name} -= {step}\n");
    }
    text
}

/// Steps that wrap round a ring or a torus, in the variables `x` and `y`.
pub fn ring_game(rng: &mut Rng) -> String {
    let sides = [[7, 63, 64, 65, 130][rng.usize(..5)], rng.i64(2..6)];
    let lows = [rng.i64(0..2), rng.i64(0..2)];
    let names = ["x", "y"];
    let declare = |at: usize| format!("state {}: {}..{}\n", names[at], lows[at], lows[at] + sides[at] - 1);
    let mut text = declare(0) + &declare(1);
    for index in 0..rng.u8(1..=3) {
        let choice = pick(rng, &["1..3", "[1, 5, 6]", "-2..2"]);
        let by = pick(rng, &["", "", " by First"]);
        text += &format!("move m{index}(k in {choice}){by}:\n");
        for at in (0..2).filter(|&at| at == usize::from(index % 2) || rng.bool()).collect::<Vec<_>>() {
            // Now and then the ring is smaller than the type.
            let step = pick(rng, &["+ k", "- k", "+ 1", "- 2 * k"]);
            let ring = sides[at] - i64::from(rng.u8(..5) == 0);
            text += &format!("    {0} = ({0} {step}) % {ring} + {1}\n", names[at], lows[at]);
        }
        text += &if rng.u8(..3) == 0 { format!("    require {}\n", condition(rng, &names)) } else { String::new() };
    }
    text + &format!("{} if x != 1 and {}\n", pick(rng, &["win", "lose", "lose"]), condition(rng, &names))
}

/// Moves that set `y`, which limits them, or scale `x`. All lower `x` or keep it and lower `y`, but now and then one.
pub fn memory_game(rng: &mut Rng) -> String {
    let mut text = format!("state x: 0..24\nstate y: 1..{}\n", [9, 20, 63, 64, 65][rng.usize(..5)]);
    let scored = rng.u8(..4) == 0;
    for index in 0..rng.u8(1..=3) {
        let guard = pick(rng, &["k <= 2 * y", "k != y", "k >= y - 3", "(k + y) % 3"]);
        let by = pick(rng, &["", "", " by First"]);
        let effects =
            ["x -= k; y = k", "x -= k; y = 66 - k", "x -= 1; y = k * x % 9 + 1", "y -= k", "x -= k", "x -= k; y += 1"];
        let effect = if rng.u8(..7) == 0 { pick(rng, &["x = (x - 1) // y", "y = k"]) } else { pick(rng, &effects) };
        text += &format!("move m{index}(k in 1..7){by} if {guard}:\n    {}\n", effect.replace("; ", "\n    "));
        text += if scored && effect != "y = k" {
            "    gain y - 2 * k\n"
        } else {
            pick(rng, &["", "", "", "    if k == 2: again\n"])
        };
    }
    let verdict = if scored { "score x" } else { pick(rng, &["win", "lose", "lose", "draw"]) };
    text + &format!("{verdict} if x < 20 and {}\n", condition(rng, &["x", "y"]))
}

/// Moves in `x` and `y` that divide, clamp, split, or need a loop. Play ends, in an order that may suit no nested loops.
pub fn irregular_game(rng: &mut Rng) -> String {
    let kind = pick(rng, &["plain", "plain", "scored", "split"]);
    let mut text = format!("state x: 0..{}\nstate y: 1..9\n", pick(rng, &["", "24", "40"]));
    text +=
        "def digits(n):\n    total = 0\n    while n > 0:\n        total += n % 3\n        n //= 3\n    return total\n";
    let sideways = pick(rng, &["y += k", "y -= k", "require y % 2; y = 2 * ((x + k) % 4) + 2"]);
    for index in 0..rng.u8(1..=3) {
        let mut effects = vec![
            "x //= k + 1",
            "x = max(x - k, 0)",
            "x -= digits(x)",
            "x -= k; y = (x * y + k) % 9 + 1",
            "x -= min([k, y, x][x % 3] + 1, x)",
            sideways,
        ];
        if kind == "split" {
            effects.extend([
                "split (x - k, y), (k - 1, y)",
                "split (x // 2, y), (0, 1), (x - 1, 10 - y)",
                "split *[(x - i, y) for i in 1..k]",
                "split (x - k, y)",
            ]);
        }
        let choices = pick(rng, &["1..3", "1..x", "[1, 4, 6]", "y..20"]);
        let effect = pick(rng, &effects);
        let by = if kind == "split" { "" } else { pick(rng, &["", "", " by First", " by Second"]) };
        text += &format!("move m{index}(k in {choices}){by} if x > 0:\n    {}\n", effect.replace("; ", "\n    "));
        text += match kind {
            "scored" => pick(rng, &["    gain x - k\n", "    gain y\n    again\n", "    gain (x == 0) << 62\n"]),
            "plain" => pick(rng, &["", "", "    if k == y: again\n"]),
            _ => "",
        };
    }
    text += &if rng.u8(..4) == 0 { format!("require not ({})\n", condition(rng, &["x", "y"])) } else { String::new() };
    for _ in 0..rng.u8(..3) {
        let verdict = match kind {
            "scored" => "score x - y",
            "plain" => pick(rng, &["win", "lose", "draw"]),
            _ => "lose",
        };
        let stuck = if kind == "split" { "" } else { pick(rng, &["", "", "stuck and ", "not stuck and "]) };
        text += &format!("{verdict} if {stuck}{}\n", condition(rng, &["x", "y"]));
    }
    text
}

/// Taking from and breaking one heap, spelt in many ways.
pub fn heap_game(rng: &mut Rng) -> String {
    let mut text = format!("state n: {}..\n", rng.u8(..2));
    for index in 0..rng.u8(1..=3) {
        let t = rng.u8(1..5);
        let family = match rng.u8(..11) {
            0 => format!("(k in [{t}, {}]):\n    n -= k", rng.u8(1..12)),
            1 => format!("(a in 0..n - {t}):\n    split a, n - {t} - a"),
            2 => format!("(a in 1..(n - {t}) // 2):\n    split n - {t} - a, a"),
            3 => "(a in 1..n - 1) if a != n - a:\n    split a, n - a".into(),
            4 => format!("(a in 1..n):\n    split max(a - {t}, 0), max(n - a - 1, 0)"),
            5 => format!("(a in 1..n - 2) if a % 3 != {}:\n    split a, n - 1 - a", t % 3),
            6 => "(k in 1..isqrt(n)):\n    n -= k * k".into(),
            7 => format!(" if n {} {}:\n    n -= {t}", pick(rng, &[">", "<", "==", "% 2 =="]), rng.u8(..40)),
            8 => format!("(k in {t}..n):\n    n = n - k"),
            9 => format!("(a in 1..n - {t}) if 2 * a + {t} < n:\n    split a, n - {t} - a, 1"),
            _ => format!(":\n    n -= {t}"),
        };
        text += &format!("move m{index}{family}\n");
    }
    text + if rng.u8(..5) == 0 { "lose if n == 7\n" } else { "" }
}

/// A game on a bag and a text.
#[cfg(not(target_family = "wasm"))]
pub fn list_game(rng: &mut Rng) -> String {
    const LINES: &[&str] = &[
        "a.remove(v)",
        "a[0] -= 1",
        "a = a[1:]",
        "a = [u - (u == v) for u in a]",
        "s = s[::-1]",
        "s = s[:i] + s[i + 1:]",
        "s[i] = 'b'",
        "a += [v // 2] * (len(a) < 3)",
        "require sum(a) % 3 != i",
        "require 'ab' in s",
        "del a[-1]",
        "a.insert(i, f(v) % 3)\n    a.pop()",
        "b = [list(a), list(a)]\n    b[0][0] = 0\n    a = b[i % 2]",
        "s = ''.join(sorted(s))",
        "if s.count('a') == v: again",
    ];
    let body = |rng: &mut Rng| (0..rng.u8(1..4)).map(|_| format!("    {}\n", pick(rng, LINES))).collect::<String>();
    let moves: String =
        (0..2).map(|index| format!("move m{index}(v in a, i in 0..len(s) - 1):\n{}", body(rng))).collect();
    format!("state a: bag[0..]\nstate s: str['ab']\ndef f(n):\n    return n if n < 2 else f(n - 1) + f(n - 2)\n{moves}")
}
