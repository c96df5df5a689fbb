//! Random statements over numbers, lists, lists of lists and text, for `output` blocks.

use super::random::pick;
use fastrand::Rng;

/// They change the lists that they are given, return them, and recurse.
pub const HELPERS: &str = "\
def pushed(v, x):
    v.append(x)
    return v
def same(v):
    return v
def zeroed(rows):
    for i in 0..len(rows) - 1:
        if rows[i]:
            rows[i][0] = 0
    return rows
def fib(x):
    return x if x < 2 else fib(x - 1) + fib(x - 2)
def is_odd(x):
    if x % 2:
        found = True
    else:
        return False
    return found
def first_above(v, x):
    for item in v:
        if item > x:
            break
    else:
        item = -1
    return item
";

/// In each, `I`, `B`, `L`, `G` and `T` stand for a random integer, boolean, list, list of lists and text.
#[rustfmt::skip]
const INTEGERS: &[&str] = &[
    "(I + I)", "(I - I)", "(I * I)", "(I // I)", "(I % I)", "(I // 3)", "(I % -4)", "(I & I)", "(I | I)", "(I ^ I)",
    "(I << I % 50)", "(I >> I % 70)", "(-I)", "(~I)", "(I ** 2)", "((I % 5) ** (I % 9))", "min(I, I)", "max(I, B)",
    "abs(I)", "(I if B else I)", "(B if B else I)", "(I and I)", "(I or I)", "(B or I)", "(B + B)", "(B << 40)",
    "len(L)", "len(G)", "len(T)", "L[0]", "L[-1]", "L[I % 2]", "G[0][0]", "sum(L)", "xor(L)", "gcd(I, I)",
    "max(L, default=I)", "min(L)", "L.count(I)", "L.index(I)", "G.count(L)", "T.count(T)", "T.find(T)", "ord(T[0])",
    "isqrt(abs(I))", "popcount(abs(I))", "bit_length(abs(I))", "pow(I, I % 99, I)", "int(str(I))", "fib(I % 9)",
    "first_above(L, I)", "sum(B for e in L)", "sum(e * I for e in L if B)", "xs.pop()", "gs[0].pop(0)", "divmod(I, 7)[1]",
];
#[rustfmt::skip]
const BOOLEANS: &[&str] = &[
    "(I < I)", "(I == I)", "(I >= I)", "(I < I <= I)", "(B and B)", "(B or B)", "(not B)", "(not L)", "(B & B)",
    "(B ^ B)", "(I in L)", "(I in 1..I)", "(L in G)", "(L < L)", "(L == L)", "(G != G)", "(T <= T)", "(T == T)",
    "(T[0] == 'a')", "(T in T)", "T.startswith(T)", "T.endswith(T)", "any(e > I for e in L)", "all(c != 'b' for c in T)",
    "distinct(L)", "distinct(G)", "is_prime(I)", "is_odd(I)", "bool(I)", "(B if B else B)",
];
#[rustfmt::skip]
const LISTS: &[&str] = &[
    "[I]", "[I, I, I]", "[B, I]", "(L + L)", "(L + [])", "(L * (I % 3))", "L[1:]", "L[:-1]", "L[I % 3:I % 4]",
    "L[::-1]", "L[::2]", "L[-1::-2]", "sorted(L)", "sorted(L, reverse=B)", "list(reversed(L))", "[e + I for e in L]",
    "[e for e in L if B]", "[i * e for i, e in enumerate(L)]", "[e - f for e, f in zip(L, L)]", "(L if B else [])",
    "list(range(I % 9, I % 5, -2))", "list(I % 3..I % 6)", "digits(abs(I))", "divisors(I % 999 + 1)", "G[0]", "G[-1]",
    "max(G)", "pushed(L[:], I)", "pushed(ys, I)", "same(L)", "[ord(c) for c in T]", "[e for row in G for e in row]", "[*L, I]", "gs.pop()",
];
#[rustfmt::skip]
const ROWS: &[&str] = &[
    "[L]", "[L, L]", "[L, []]", "([L] * 2)", "(G + G)", "G[1:]", "G[::-1]", "sorted(G)", "[row + L for row in G]",
    "zeroed(deepcopy(G))", "zeroed(gs)", "same(G)", "pushed(G[:], L)", "(G if B else [])", "subsets(L[:3])", "list(zip(*G))",
    "adjacency(4, [(I % 4, I % 4), (1, 2)], directed=B)",
];
#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "str(I)", "str(B)", "(T + T)", "(T * 2)", "T[1:]", "T[::-1]", "T[0]", "T[-1]", "(T if B else T)", "f'{I}:{B}{T}'",
    "T.join([T, T])", "''.join(sorted(T))", "T.replace(T, T)", "chr(97 + I % 26)", "max(T, T)", "same(T)",
    "' '.join(str(e) for e in L)",
];
/// `S` stands for a statement, on a line of its own and indented.
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "x = I", "x += I", "y = B", "x, y = y, x", "x, *ys = L", "xs = list(L)", "ys = xs", "xs, ys = ys, xs", "gs = deepcopy(G)", "t = T",
    "xs.append(I)", "xs += L", "xs.extend(xs)", "xs[0] = I", "xs[-1] += I", "xs[1:2] = L", "xs[:1] = xs", "del xs[0]",
    "xs.insert(I % 3, I)", "xs.sort()", "ys.reverse()", "xs.remove(xs[-1])", "gs.append(xs)", "gs[0] = L", "ys = gs[0]",
    "gs[0][0] = I", "gs[-1].append(I)", "gs[0] += gs[-1]", "gs += gs[:1]", "del gs[0][:1]", "t += T", "t[0] = 'z'",
    "t[1:2] = T", "del t[-1]", "t.append('!')", "print(I, B, T, sep='{%}', end=' ')", "print(*L)", "if B:S", "if B:S\nelse:S",
    "if B:S\nelif B:S", "for e in L:S\n    x ^= e", "for i in 0..I % 4:S\n    y += i", "for c in T:\n    t = c + t",
    "for e in xs:\n    if len(xs) < 9:\n        xs.append(e // 2)", "for i, e in enumerate(ys):\n    ys[-1] += e - i",
    "for row in deepcopy(G):\n    row.append(x)\n    ys = row", "for i in 1..3:\n    if B:\n        continue\n    x += i\n    if B:\n        break",
    "i = 0\nwhile i < 3 and B:\n    i += 1S\nelse:\n    y = i",
];

fn leaf(rng: &mut Rng, kind: char) -> &'static str {
    match kind {
        'I' => pick(rng, &["n", "m", "x", "y", "x", "0", "1", "2", "7", "(-3)", "100000", "3000000000"]),
        'B' => pick(rng, &["(n > m)", "(x % 2 == 0)", "(y != 1)", "True", "False"]),
        'L' => pick(rng, &["a", "xs", "xs", "ys", "[4, 1, 4]"]),
        'G' => pick(rng, &["gs", "gs", "[[5], [6, 2]]"]),
        _ => pick(rng, &["s", "t", "t", "'ab'", "'a'", "''", r#"'"\\??/'"#, "'é€'"]),
    }
}

/// Fills the holes of `template`, `depth` levels deep.
fn filled(rng: &mut Rng, template: &str, depth: u32) -> String {
    let mut text = String::new();
    for c in template.chars() {
        let forms = match c {
            'I' => INTEGERS,
            'B' => BOOLEANS,
            'L' => LISTS,
            'G' => ROWS,
            'T' => TEXTS,
            'S' => {
                let inner = pick(rng, &STATEMENTS[..36]);
                text += &format!("\n    {}", filled(rng, inner, depth));
                continue;
            }
            _ => {
                text.push(c);
                continue;
            }
        };
        if depth == 0 || rng.u8(..3) == 0 {
            text += leaf(rng, c);
        } else {
            let form = pick(rng, forms);
            text += &filled(rng, form, depth - 1);
        }
    }
    text
}

/// Lines that read `n`, `m`, the list `a` and the text `s`, and end by printing their own variables. They may well
/// stop with an error.
pub fn block(rng: &mut Rng) -> String {
    let mut lines =
        vec!["x, y, t = n, m, s + 'b'".to_string(), "xs, ys, gs = a + [2, n], [m], [a + [1], [3, m]]".into()];
    for _ in 0..rng.u8(1..5) {
        let statement = pick(rng, STATEMENTS);
        lines.push(filled(rng, statement, 2));
    }
    lines.push("print(int(x), int(y), t, *map(int, xs), '|', *map(int, ys), end=' | ')".into());
    lines.push("print(*[' '.join(str(int(e)) for e in row) + ';' for row in gs])".into());
    lines.join("\n").lines().map(|line| format!("    {line}\n")).collect()
}

/// Arithmetic on `n` and `m` that may overflow.
pub fn arithmetic(rng: &mut Rng) -> String {
    let operators = ["+", "-", "*", "*", "//", "%", "&", "^", ">>", "<< 70 - 0 *", "** 3 +"];
    super::random::number(rng, &["n", "m", "n", "(m % 100)", "4611686018427387904"], 3, &operators)
}
