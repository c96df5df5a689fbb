//! Random snippets that give containers second names, lend them to helpers, and use iterators. Python and rules may
//! well differ on them, and then the rules must be refused.

use super::random::pick;
use fastrand::Rng;

pub const HELPERS: &str = "\
from copy import deepcopy
def push(items, x):
    items.append(x)
def pushed(items, x):
    items.append(x)
    return items
def take(items):
    return items.pop()
def same(items):
    return items
def first(rows):
    return rows[0]
def wrapped(items):
    return [items, [0]]
def bump(rows, i):
    rows[i][0] += 1
    push(rows[1 - i], i)
    return len(rows)
def shift(source, target):
    target.append(source.pop())
def put(rows, items):
    rows.append(items)
def replaced(items, x):
    items.append(x)
    if x % 2:
        items = [x]
    items.append(0)
    return len(items)
def own_sum(items):
    items = items[:]
    items.append(1)
    return sum(items)
def through_other(items):
    other = items
    other.append(5)
    return len(other)
def ordered(items):
    items.sort()
    items += [1]
    return items[0]
def visit(v, seen):
    seen.add(v)
    return 1 + sum(visit(w, seen) for w in [(v + 1) % 5, v * 2 % 5] if w not in seen)
def ways(n, memo):
    if n < 2:
        return 1
    if n not in memo:
        memo[n] = ways(n - 1, memo) + ways(n - 2, memo)
    return memo[n]
def ping(n, items):
    if n > 0:
        items.append(n)
        pong(n - 1, items)
def pong(n, items):
    items.reverse()
    ping(n, items)
def collect(x, into=[]):
    into.append(x)
    return len(into)
def joined(seen, v):
    seen |= {v}
    return len(seen)
def peek(table, key):
    return len(table[key])
def total(items):
    return sum(items)
def total_twice(items):
    return sum(items) + sum(items)
def evens(items):
    return (e for e in items if e % 2 == 0)
";

/// The variables of every snippet.
pub const START: &str = "\
x, i, a, b, g, h = 3, 1, [3, 1, 2], [5, 4, 4], [[2, 1], [0, 7, 3]], [[9, 8], [6, 6]]
d, e2, memo, near = {0: [1, 5], 1: [2, 2]}, {0: [1]}, {9: 1}, defaultdict(list)
s, t, frozen, z, view = {4}, {1}, frozenset([1]), iter([7, 8, 9]), {1: 2}.values()
near[0].append(1)
";

/// Those of the helpers that `snippet` may call. The others would only take time to check.
pub fn helpers_for(snippet: &str) -> String {
    let is_needed = |helper: &&str| {
        let name = helper.split('(').next().unwrap();
        snippet.contains(name) || ["push", "ping", "pong"].contains(&name)
    };
    HELPERS.split("def ").skip(1).filter(is_needed).map(|helper| format!("def {helper}")).collect()
}

/// `$I`, `$L`, `$G` and `$Z` stand for an integer, a list, a list of lists and an iterator; `$l` and `$g` for such lists
/// that can be changed, `$i` for an index, and `$S` for a statement.
#[rustfmt::skip]
const INTEGERS: &[&str] = &[
    "len($L)", "sum($L)", "$L[0]", "$l[-1]", "($I + $I)", "take($l)", "$l.pop()", "bump($g, $i)", "replaced($l, $I)",
    "own_sum($L)", "through_other($L)", "ordered($L)", "visit($i, s)", "visit($i, set())", "ways(5, memo)", "collect($I)",
    "collect($I, $l)", "joined(s, $I)", "joined(frozen, $I)", "peek(near, $I)", "len(near)", "sum($Z)", "total($Z)",
    "total_twice($Z)", "total_twice($L)", "max($I, $I)", "next($Z, 0)", "int($I in $Z)", "int($I in $L)", "int($L == $L)",
    "int(any([$I > 1 for _ in 'ab']))", "int(any($I > 1 for _ in 'ab'))", "$l[$I % 2]", "len(view)", "sum(view)",
    "int($L == $Z)", "int(bool($Z))", "$L.count($I)", "int(memo.keys() == {$I})", "sum({$I, $I})", "ways($I % 4, memo)",
];
#[rustfmt::skip]
const LISTS: &[&str] = &[
    "[$I, $I]", "$L[:]", "list($L)", "$L.copy()", "($L + $L)", "sorted($L)", "same($L)", "pushed($L, $I)", "first($G)",
    "$G[$i]", "max($G)", "min($G, key=len)", "($L if $I % 2 else $L)", "($L or $L)", "d.get($i, $L)", "d.setdefault($i, $L)",
    "d.pop(1, [7, 7])", "take($g)", "$g.pop()", "list($Z)", "[*$L]", "($L, 1)[0]", "next(iter($G))", "[e + 1 for e in $Z]",
];
#[rustfmt::skip]
const GRIDS: &[&str] = &[
    "[$L, $L]", "$G[:]", "list($G)", "deepcopy($G)", "[row[:] for row in $G]", "[row for row in $G]", "($G + $G)",
    "$G[::-1]", "sorted($G)", "sorted($G, key=len)", "same($G)", "wrapped($L)", "[$L for _ in range(2)]", "list(reversed($G))",
    "($g[1:] + $g[:1])", "(list(d.values()) + [[1, 2]])", "[list(column) for column in zip(*$G)]", "list(map(same, $G))",
    "[list(run) * 2 for _, run in groupby($L + [8, 9])]", "[list(run) for _, run in list(groupby($L))]",
];
#[rustfmt::skip]
const ITERATORS: &[&str] = &[
    "iter($L)", "reversed($L)", "map(abs, $L)", "map(lambda e: e + x, $L)", "filter(lambda e: e not in $l, $L)",
    "(e + x for e in $L)", "(e + $I for e in $Z)", "(p + e for p, e in zip($Z, $Z))", "(p * e for p, e in enumerate($L))",
    "chain($L, $Z)", "accumulate($L)", "islice($Z, 2)", "evens($L)", "(p - e for p, e in pairwise($L))",
    "(p + e for p, e in combinations($L[:4], 2))", "(sum(column) for column in zip(*$G))", "chain.from_iterable($G)",
    "(p + e for p, e in zip(*[$Z] * 2))", "(len(row) for _, row in d.items())",
];
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "x = $I", "x += $I", "a = $L", "b = $L", "a, b = b, a", "a = b = $L", "g = $G", "h = $G", "g, h = h, g", "z = $Z",
    "$g[$i] = $L", "$g[0], $g[1] = $g[1], $g[0]", "$l[0] = $I", "$l[-1] += $I", "$l.append($I)", "$l += $L", "$l *= 2",
    "$l.sort()", "$l.reverse()", "$l.extend(islice($Z, 3))", "$l[1:] = $L", "del $l[0]", "$g.append($L)", "$g.insert(0, $L)",
    "$g += $G", "$g.reverse()", "$g.sort(key=sum)", "a, *h = $G", "d[$i] = $L", "e2 = d", "e2 = dict(d)", "e2[2] = $L",
    "push($l, $I)", "shift($l, $l)", "put($g, $L)", "ping(2, $l)", "push(a, take(b))", "t = s", "t = set(s)", "t.add($I)",
    "s |= {$I}", "near[$i].append($I)", "near[$i] = $L", "view = memo.values()", "memo[$I] = $I", "print($I, $L, $I)",
    "print(*$Z)", "$l.extend(e for e in [1, 1, 6] if e not in a)", "a = $g[$i]\na.append($I)\n$g[$i] = a",
    "b = d.get(x, [])\nb.append(x)\nd[x] = b",
];
#[rustfmt::skip]
const BLOCKS: &[&str] = &[
    "if $I % 2:$S", "if $I > 2:$S\nelse:$S", "for i in range(2):$S$S", "for e in islice($Z, 3):\n    x += e$S",
    "for a in $G[:2]:$S", "for i, b in zip(range(2), $g):$S", "for _, e in zip(range(4), $l):\n    x += e$S",
    "for key in memo:$S", "for b in d.values():$S", "i = 0\nwhile i < 1:$S\n    i += 1$S",
];

fn filled(rng: &mut Rng, template: &str, depth: u32) -> String {
    let mut pieces = template.split('$');
    let mut text = pieces.next().unwrap().to_string();
    for piece in pieces {
        let is_leaf = depth == 0 || rng.bool();
        let forms: &[&str] = match (&piece[..1], is_leaf) {
            ("I", true) => &["x", "1", "2", "i"],
            ("I", false) => INTEGERS,
            ("L", true) => &["$l", "$l", "[4, 6]"],
            ("L", false) => LISTS,
            ("G", true) | ("g", _) => &["g", "h"],
            ("G", false) => GRIDS,
            ("Z", true) => &["z", "iter([1, 2, 3])", "reversed($l)"],
            ("Z", false) => ITERATORS,
            ("l", _) => &["a", "a", "b", "b", "$g[$i]", "$g[$i]", "d[0]"],
            ("i", _) => &["0", "1", "i", "x % 2"],
            _ => STATEMENTS,
        };
        let form = pick(rng, forms);
        text += &match &piece[..1] {
            "S" => format!("\n{}", filled(rng, form, depth)).replace('\n', "\n    "),
            _ => filled(rng, form, depth.saturating_sub(1)),
        };
        text += &piece[1..];
    }
    text
}

/// Lines that need no variable, and end by printing some of their own.
pub fn snippet(rng: &mut Rng) -> String {
    let mut text = START.to_string();
    for _ in 0..rng.u8(1..5) {
        let forms = if rng.u8(..4) == 0 { BLOCKS } else { STATEMENTS };
        let statement = pick(rng, forms);
        text += &(filled(rng, statement, 2) + "\n");
    }
    let all = ["a", "b", "g", "h", "d", "e2", "memo", "dict(near)", "sorted(s)", "sorted(t)", "sorted(frozen)"];
    let shown: Vec<&str> = all.into_iter().filter(|_| rng.u8(..4) > 0).collect();
    text + &format!("print(x, {})\n", shown.join(", "))
}
