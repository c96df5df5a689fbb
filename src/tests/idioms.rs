//! Random snippets that are both Python and rules, and keep clear of where the two differ.

use super::random::pick;
use fastrand::Rng;

pub const IMPORTS: &str = "\
import math, itertools as it, operator
from math import comb, factorial, gcd, isqrt, lcm, perm, prod
from bisect import bisect_left, bisect_right, insort
from collections import (Counter, defaultdict, deque)
from functools import reduce
from itertools import *
def weight(x: int, by: int = 3) -> int:
    return x % by
def grown(items):
    if not items:
        return {0}
    return set(items) | {max(items) + 1}
";

/// `$I`, `$B`, `$T`, `$L`, `$W`, `$S`, `$D`, `$C` and `$P` stand for an integer, a boolean, text, a list of integers, one
/// of texts, a set, a dict of integers, a counter of characters, and a list of pairs of text and an integer.
#[rustfmt::skip]
const INTEGERS: &[&str] = &[
    "($I + $I)", "($I - $I)", "($I * $I % 97)", "len($S)", "len($D)", "len($C)", "sum($S)", "max($S, default=$I)",
    "$D.get($I, $I)", "sum($D.values())", "$C[$T]", "$C.total()", "d[1]", "grid[$I % 2, 1]", "grid.get(($I, 0), -1)",
    "next((e for e in $L if e > $I), -1)", "next(e for e in count($I) if e % 7 == 0)", "next(iter($D), 0)",
    "next(filter(lambda e: e % 2, $L), 4)", "max($L, key=lambda e: e % 4, default=0)", "min($I, $I, $I, key=abs)",
    "min($L + [1], key=weight)", "max(d, key=d.get)", "($I).bit_length()", "($I).bit_count()", "bin($I).count('1')",
    "int(bin($I), 2)", "int(hex($I), 16)", "math.gcd($I, $I)", "lcm($I, $I % 9)", "comb(abs($I) % 60, abs($I) % 9)",
    "perm(abs($I) % 9, 2)", "factorial($I % 9)", "math.prod(e % 3 + 1 for e in $L[:9])", "isqrt(abs($I))",
    "pow($I, -1, 101)", "pow($I, $I, 13)", "bisect_left(sorted($L), $I)", "bisect_right(sorted($L), $I)",
    "bisect_left(range(999), $I, key=lambda e: e * e)", "reduce(operator.xor, $L, 0)", "reduce(lambda p, e: p * 2 % 99 + e, $L)",
    "$T.rfind($T)", "$T.find($T, $I % 3)", "$T.count($T, 1)", "sum(map(abs, $L))", "sum(map(len, $W))",
    "((w := $I) + w)", "weight(*divmod($I, 5))", "len(near[$I % 3])", "sum($L, start=$I)", "twice($I)", "len({$I, $I, $I})",
];
#[rustfmt::skip]
const BOOLEANS: &[&str] = &[
    "($I in $S)", "($I not in $D)", "($T in $C)", "($S == $S)", "($S <= $S)", "($S > $S)", "($D == $D)", "($C != $C)",
    "$S.isdisjoint($L)", "$S.issuperset($L[:1])", "(not $S)", "bool($D)", "$T.isdigit()", "$T.isalpha()", "$T.isalnum()",
    "$T.islower()", "$T.isupper()", "$T.isspace()", "$T.startswith(('a', $T))", "(($T, $I) in $P)", "($P < $P)",
    "(True if d.get($I) else False)", "($I in $D.values())", "($S in [$S, {1, 3}])", "($I < $I)",
    "(frozenset($L) in {frozenset([1]), frozenset($L)})",
];
#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "($T + $T)", "$T.strip()", "$T.lstrip('a-')", "$T.rstrip($T)", "$T.lower()", "$T.upper()", "$T.swapcase()", "$T.title()",
    "$T.capitalize()", "$T.zfill(5)", "$T.ljust(4, '.')", "$T.rjust($I % 6)", "$T.center($I % 8, '*')", "$T.removeprefix($T)",
    "$T.removesuffix($T)", "$T.replace($T, $T, 1)", "'-'.join($W)", "bin($I)", "oct($I)", "repr($T)", "str($L)", "str($W)",
    "str($D)", "str($C)", "str($P)", "str(($I, $B))", "str(tuple($L))", "f'{x:5}|{x:<4}|{x:^+7}|{x:05}|{y:b}|{y:#x}|{x=}'",
    "f'{t:>6}|{t:*<5}|{t:.2}|{t!r}|{xs}'", "f'{x * 1000:,}|{y:0{abs(x) % 9}b}|{x:_o}'", "format($I, '+06X')",
    "'{} {:3} {k}'.format($T, $I, k=$L)", "('%d|%-3s|%03d%%' % ($I, $T, $I))", "max($W + [''], key=len)",
    "''.join(map(str, $L))", "''.join(sorted($C.elements()))", "str($T.partition('b'))", "str($T.rpartition('a'))",
];
#[rustfmt::skip]
const LISTS: &[&str] = &[
    "[$I, $I]", "sorted($S)", "list($D)", "list($D.values())", "list($C.values())", "list(q)", "list(map(lambda e: e + $I, $L))",
    "list(map(operator.add, $L, $L))", "list(filter(None, $L))", "sorted($L, key=lambda e: (e % 3, -e))",
    "sorted($L, key=weight, reverse=$B)", "list(accumulate($L))", "list(accumulate($L, max, initial=$I))",
    "list(chain($L, range(2)))", "list(it.chain.from_iterable([$L, $L]))", "[p - e for p, e in pairwise($L)]",
    "[sum(c) for c in combinations($L[:5], $I % 4)]", "[c[0] - c[-1] for c in permutations($L[:3] + [1])]",
    "[p * e for p, e in product($L[:3], range(2))]", "[sum(c) for c in product([0, 1], repeat=$I % 3)]",
    "[c[1] for c in combinations_with_replacement($L[:3], 2)]", "[len(list(run)) for _, run in groupby($T)]",
    "[key + sum(run) for key, run in groupby($L, key=lambda e: e % 2)]", "list(takewhile(lambda e: e < $I % 20, count()))",
    "list(dropwhile(lambda e: e > 0, $L))", "list(islice(cycle($L), 1, 6, 2))", "list(compress($L, $L))",
    "[p + e for p, e in zip_longest($L, $L, fillvalue=9)]", "list(starmap(weight, [(7, 4), ($I, 2)]))", "sum([$L, $L], [])",
    "[w for e in $L if (w := e % 5) > 1]", "[count for _, count in $P]", "list(repeat($I, 2))", "list(near[$I % 3])",
];
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "$T.split()", "$T.split('a')", "$T.split('-', 1)", "$T.rsplit(' ', 1)", "$T.split(maxsplit=1)", "list($C)", "sorted(set($T))",
    "sorted($W, key=len)", "sorted($W, key=str.lower, reverse=True)", "list(map(str.upper, $W))", "[word for word, _ in $P]",
    "list(dict.fromkeys($W, 0))",
];
#[rustfmt::skip]
const SETS: &[&str] = &[
    "set($L)", "{$I, $I}", "{e % 5 for e in $L}", "($S | $S)", "($S & $S)", "($S - $S)", "($S ^ $S)", "$S.union($L, $L)",
    "$S.intersection($L)", "$S.difference(range(3))", "($D.keys() & $S)", "($S if $B else {2, 1})", "grown($L)", "set($D)",
];
#[rustfmt::skip]
const DICTS: &[&str] = &[
    "{$I: $I, $I: $I}", "{e: e * e for e in $L}", "dict(zip($L, $L))", "dict(enumerate($L))", "($D | $D)", "dict($D)",
    "{value: key for key, value in $D.items()}", "dict(Counter($L))", "{e * 7 % 31: e for e in range($I % 40)}",
];
const COUNTERS: &[&str] =
    &["Counter($T)", "Counter($W)", "($C + $C)", "($C - $C)", "($C & $C)", "($C | $C)", "Counter(dict($P))"];
#[rustfmt::skip]
const PAIRS: &[&str] = &[
    "list($C.items())", "$C.most_common()", "$C.most_common($I % 3)", "list(zip($W, $L))", "sorted($P)",
    "sorted($P, key=lambda pair: -pair[1])", "sorted($P, key=operator.itemgetter(1))", "[($T, $I)]",
];
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "x = $I", "t = $T", "xs = list($L)", "xs.sort(key=lambda e: -e % 3)", "xs.insert(xs.pop(0) % 2, xs.pop())", "insort(xs, $I)",
    "xs.clear()", "s.add($I)", "s.discard($I)", "s.remove(3)", "s.update($L)", "s |= set($S)", "s -= set($S)", "s = set($S)",
    "s.intersection_update($L)", "s.clear()", "d[$I] = $I", "d[$I] = len(d)", "d[1] += $I", "del d[1]", "x = d.pop($I, -1)",
    "x = d.setdefault($I, $I)", "d.update(dict($D))", "x, y = d.popitem()", "d = dict($D)", "d.clear()", "c[$T] += $I",
    "c.update($T)", "c.subtract($W)", "del c[$T]", "grid[$I % 3, $I % 2] = $I", "near[$I % 3].append(x)", "q.append($I)",
    "q.appendleft($I)", "x = q.popleft()", "y = q.pop()", "q.rotate($I)", "q.extendleft($L)", "groups.setdefault($T, set()).add($I % 5)",
    "tree[x % 3][$T] += 1", "print($B, $B)", "print($W, $P, $D, $C)", "print(*$P, sep=';')", "print(sorted($S), $L, $T)",
    "for key in list(d):\n    d[key + 1] = d.pop(key)", "for key, value in d.items():\n    d[max(d)] += value",
    "for e in range(30):\n    d[e * 5 % 23] = d.get(e, e)\n    s.add(e * e % 17)\n    grid[e, e % 2] = e",
    "for e in $L:\n    if (w := e % 4) == 3:\n        break\nelse:\n    w = 9\nprint(w)",
    "while q and len(xs) < 20:\n    e = q.popleft()\n    xs.append(e)\n    q.extend(near[e % 3][:1])",
];

fn leaf(rng: &mut Rng, kind: char) -> &'static str {
    match kind {
        'I' => pick(rng, &["x", "y", "x", "0", "1", "2", "3", "7", "(-3)", "41"]),
        'B' => pick(rng, &["(x > y)", "True", "False"]),
        'T' => pick(rng, &["t", "t", "'a'", "'ab'", "''", "' a-B  b '", "'-12'", r#""it's\t\\""#]),
        'L' => pick(rng, &["xs", "xs", "[4, 1, 4]", "[2, -5, 0, 9, 2]"]),
        'W' => pick(rng, &["['b', 'Ab', 'a', 'b']", "[t]"]),
        'S' => pick(rng, &["s", "s", "{3, 1}", "set()"]),
        'D' => pick(rng, &["d", "d", "{2: 1}"]),
        'C' => "c",
        _ => "[('b', 2), ('a', 2), (t, 1)]",
    }
}

fn filled(rng: &mut Rng, template: &str, depth: u32) -> String {
    let mut pieces = template.split('$');
    let mut text = pieces.next().unwrap().to_string();
    for piece in pieces {
        let kind = piece.chars().next().unwrap();
        let forms =
            [INTEGERS, BOOLEANS, TEXTS, LISTS, WORDS, SETS, DICTS, COUNTERS, PAIRS]["IBTLWSDCP".find(kind).unwrap()];
        if depth == 0 || rng.u8(..4) == 0 {
            text += leaf(rng, kind);
        } else {
            let form = pick(rng, forms);
            text += &filled(rng, form, depth - 1);
        }
        text += &piece[1..];
    }
    text
}

/// What the snippets start with, once.
pub const PRELUDE: &str = "twice = lambda e: 2 * e + y\n";

/// Lines that need no variable, and end by printing their own. They may well stop with an error.
pub fn snippet(rng: &mut Rng) -> String {
    let mut text = "x, y, t, xs = 5, -2, 'ab a', [3, 1, 2, 7]\n\
        s, d, c, q = {3, 8}, {1: 4, 0: 2}, Counter('abb'), deque([1, 2])\n\
        grid, near, groups, tree = {(0, 1): 6, (1, 1): 7}, defaultdict(list), {}, defaultdict(Counter)\n\
        near[0].append(1)\ngroups['a'] = {1}\ntree[0]['a'] += 1\n"
        .to_string();
    for _ in 0..rng.u8(1..4) {
        let statement = pick(rng, STATEMENTS);
        text += &(filled(rng, statement, 2) + "\n");
    }
    text + "print(x, y, repr(t), xs, sorted(s), d, c, q, grid, dict(near), dict(tree))\n\
            print([(key, sorted(value)) for key, value in groups.items()])\n"
}

pub fn as_rules(snippets: &str) -> String {
    with_helpers("", snippets)
}

pub fn with_helpers(helpers: &str, snippets: &str) -> String {
    let body: String = (PRELUDE.to_string() + snippets).lines().map(|line| format!("    {line}\n")).collect();
    format!("{IMPORTS}{helpers}state heap: 0..\nmove take:\n    heap -= 1\noutput:\n{body}")
}
