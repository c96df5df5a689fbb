//! Terms as SMT-LIB: over the integers, or over bit-vectors where bit operations on unbounded numbers need that.
//!
//! Besides the question, a script assumes the range of each variable and what describes a square root or a remainder.
//! An assumption that fails at some position would hide that position from the proof, so each must hold of the true
//! values everywhere. [`Script::predicate`] lets the audit test that.

use crate::interval::Interval;
use crate::rules::ir::Op;
use crate::shape::{Function, Kind, Tape, Term, Terms};
use std::collections::HashSet;

/// How a remainder by a variable is told to Z3.
#[derive(Clone, Copy, PartialEq)]
pub enum Remainders {
    Exact,
    /// Only by some true facts, which Z3 copes with far better. A model may then be spurious, but "unsatisfiable"
    /// still holds.
    Loose,
}

pub struct Script<'t> {
    terms: &'t Terms,
    /// The width of bit-vectors. It is chosen so that, with 64-bit variables, no term wraps.
    pub width: Option<u32>,
    /// The variables, and the terms that are described rather than defined.
    pub unknowns: Vec<Term>,
    /// Oldest first.
    definitions: Vec<(Term, String)>,
    assumptions: Vec<String>,
}

/// The bits of a number that is surely small and not negative.
fn small_bits(range: Interval) -> Option<u32> {
    range.within(Interval::new(0, 1023)).then(|| 128 - range.high.leading_zeros())
}

/// Whether it is a bit operation that only bit-vectors can express.
pub fn needs_vectors(terms: &Terms, term: Term) -> bool {
    match *terms.kind(term) {
        Kind::Binary(Op::And | Op::Or | Op::Xor, a, b) => {
            small_bits(terms.range(a)).is_none() && small_bits(terms.range(b)).is_none()
        }
        _ => false,
    }
}

pub fn is_remainder_by_variable(terms: &Terms, term: Term) -> bool {
    matches!(*terms.kind(term), Kind::Binary(Op::Mod, _, by) if terms.as_const(by).is_none())
}

fn vector_width(terms: &Terms, all: &[Term]) -> Result<u32, String> {
    let variables = terms.variables_in(all);
    let words: Vec<Interval> = variables.iter().map(|&variable| terms.range(variable).meet(Interval::WORD)).collect();
    let ranges = Tape::new(terms, &variables, all).over(&words);
    let bits = ranges.iter().map(|range| 130 - range.abs().high.leading_zeros()).fold(66, u32::max);
    if bits >= 100 || words.iter().any(|range| range.is_empty()) {
        return Err("bit operations on numbers that can grow too large".into());
    }
    Ok(bits)
}

fn name(term: Term) -> String {
    format!("t{}", term.index())
}

impl<'t> Script<'t> {
    /// Gives a name to `roots` and to all that they are made of. The error says what cannot be encoded.
    pub fn new(terms: &'t Terms, roots: &[Term], remainders: Remainders) -> Result<Self, String> {
        let all = terms.below(roots, |_| false);
        let is_wide = all.iter().any(|&term| needs_vectors(terms, term));
        let width = if is_wide { Some(vector_width(terms, &all)?) } else { None };
        let mut script = Self { terms, width, unknowns: Vec::new(), definitions: Vec::new(), assumptions: Vec::new() };
        for term in all {
            let description = match *terms.kind(term) {
                Kind::Sum(_, ref parts) if parts.is_empty() => continue,
                Kind::Variable(_) => script.bounds(term),
                Kind::Apply(Function::Isqrt, of) if !is_wide => script.describe_root(term, of),
                Kind::Binary(Op::Mod, of, by)
                    if remainders == Remainders::Loose
                        && !is_wide
                        && is_remainder_by_variable(terms, term)
                        && terms.range(by).low > 0 =>
                {
                    script.describe_remainder(term, of, by)
                }
                _ => {
                    script.definitions.push((term, script.body(term)?));
                    continue;
                }
            };
            script.unknowns.push(term);
            script.assumptions.push(description);
        }
        Ok(script)
    }

    fn describe_root(&self, root: Term, of: Term) -> String {
        let (r, a) = (name(root), self.number(of));
        format!("(and (>= {r} 0) (ite (< {a} 0) (= {r} 0) (and (<= (* {r} {r}) {a}) (< {a} (* (+ {r} 1) (+ {r} 1))))))")
    }

    /// Its bounds, and how it follows from earlier remainders by the same divisor. The premise that the divisor is
    /// positive makes it true even if the range of the divisor were wrong.
    fn describe_remainder(&self, remainder: Term, of: Term, by: Term) -> String {
        let (r, a, m) = (name(remainder), self.number(of), self.number(by));
        let mut facts = format!("(<= 0 {r}) (< {r} {m}) (=> (>= {a} 0) (or (= {a} {r}) (>= {a} (+ {r} {m}))))");
        let earlier = self.unknowns.iter().filter_map(|&other| match *self.terms.kind(other) {
            Kind::Binary(Op::Mod, other_of, other_by) if other_by == by => Some((other, other_of)),
            _ => None,
        });
        for (other, other_of) in earlier.take(3) {
            let moved = format!("(+ {} (- {a} {}))", name(other), self.number(other_of));
            let wrapped = format!("(ite (< {moved} 0) (+ {moved} {m}) (ite (< {moved} {m}) {moved} (- {moved} {m})))");
            facts += &format!(" (=> (and (<= (- {m}) {moved}) (< {moved} (* 2 {m}))) (= {r} {wrapped}))");
        }
        format!("(=> (> {m} 0) (and {facts}))")
    }

    /// The commands that assert `assertions`, and call the values of `shown` `v0`, `v1` and so on.
    pub fn question(&self, assertions: &[Term], shown: &[Term]) -> String {
        let sort = self.sort();
        let mut commands = Vec::new();
        for &unknown in &self.unknowns {
            commands.push(format!("(declare-const {} {sort})", name(unknown)));
        }
        for (term, body) in &self.definitions {
            let sort = if self.terms.kind(*term).is_condition() { "Bool" } else { &sort };
            commands.push(format!("(define-fun {} () {sort} {body})", name(*term)));
        }
        for assumption in &self.assumptions {
            commands.push(format!("(assert {assumption})"));
        }
        for &assertion in assertions {
            commands.push(format!("(assert {})", self.condition(assertion)));
        }
        for (at, &term) in shown.iter().enumerate() {
            commands.push(format!("(declare-const v{at} {sort})(assert (= v{at} {}))", self.number(term)));
        }
        commands.join("\n")
    }

    /// Defines `holds`, which takes a value for each of the unknowns and then for each of `shown`. It says that all
    /// the assumptions hold, and that `shown` have those values.
    pub fn predicate(&self, shown: &[Term]) -> String {
        let sort = self.sort();
        let names = self.unknowns.iter().map(|&unknown| name(unknown));
        let names = names.chain((0..shown.len()).map(|at| format!("v{at}")));
        let arguments: String = names.map(|name| format!("({name} {sort})")).collect();
        let lets: String =
            self.definitions.iter().map(|(term, body)| format!("(let (({} {body}))\n", name(*term))).collect();
        let equalities: String =
            shown.iter().enumerate().map(|(at, &term)| format!("(= v{at} {})", self.number(term))).collect();
        let (assumptions, closing) = (self.assumptions.concat(), ")".repeat(self.definitions.len()));
        format!("(define-fun holds ({arguments}) Bool {lets}(and true {assumptions} {equalities}){closing})")
    }

    fn sort(&self) -> String {
        self.width.map_or("Int".into(), |width| format!("(_ BitVec {width})"))
    }

    pub fn literal(&self, value: i128) -> String {
        let magnitude = self.width.map_or(value.abs().to_string(), |width| format!("(_ bv{} {width})", value.abs()));
        if value < 0 { format!("({} {magnitude})", self.pick("-", "bvneg")) } else { magnitude }
    }

    fn pick(&self, of_integers: &'static str, of_vectors: &'static str) -> &'static str {
        if self.width.is_some() { of_vectors } else { of_integers }
    }

    fn at_most(&self, a: &str, b: &str) -> String {
        format!("({} {a} {b})", self.pick("<=", "bvsle"))
    }

    fn bounds(&self, variable: Term) -> String {
        let (range, name) = (
            self.terms.range(variable).meet(if self.width.is_some() { Interval::WORD } else { Interval::ALL }),
            self.number(variable),
        );
        let low = (range.low > Interval::ALL.low).then(|| self.at_most(&self.literal(range.low), &name));
        let high = (range.high < Interval::ALL.high).then(|| self.at_most(&name, &self.literal(range.high)));
        format!("(and true {} {})", low.unwrap_or_default(), high.unwrap_or_default())
    }

    fn number(&self, term: Term) -> String {
        match self.terms.kind(term) {
            Kind::Sum(constant, parts) if parts.is_empty() => self.literal(*constant),
            kind if kind.is_condition() => format!("(ite t{} {} {})", term.index(), self.literal(1), self.literal(0)),
            _ => format!("t{}", term.index()),
        }
    }

    fn condition(&self, term: Term) -> String {
        if self.terms.kind(term).is_condition() {
            format!("t{}", term.index())
        } else {
            format!("(not (= {} {}))", self.number(term), self.literal(0))
        }
    }

    fn bit(&self, term: Term, bit: u32) -> String {
        let (range, number) = (self.terms.range(term), self.number(term));
        if range.len() > 64 {
            return format!("(>= (mod {number} {}) {})", 2 << bit, 1 << bit);
        }
        format!(
            "(or false {})",
            (range.low..=range.high)
                .filter(|value| value >> bit & 1 == 1)
                .map(|value| format!("(= {number} {})", self.literal(value)))
                .collect::<String>()
        )
    }

    fn binary(&self, op: Op, x: Term, y: Term) -> Result<String, String> {
        let (a, b, is_positive) = (self.number(x), self.number(y), self.terms.range(y).low > 0);
        Ok(match (op, self.width) {
            (Op::Mul, _) => format!("({} {a} {b})", self.pick("*", "bvmul")),
            (Op::Min, _) => format!("(ite {} {a} {b})", self.at_most(&a, &b)),
            (Op::Max, _) => format!("(ite {} {b} {a})", self.at_most(&a, &b)),
            // SMT-LIB rounds so that the remainder is never negative, which is Python's way only for a positive divisor.
            (Op::Div, None) if is_positive => format!("(div {a} {b})"),
            (Op::Mod, None) if is_positive => format!("(mod {a} {b})"),
            (Op::Div, None) => format!("(ite (> {b} 0) (div {a} {b}) (div (- {a}) (- {b})))"),
            (Op::Mod, None) => format!("(ite (> {b} 0) (mod {a} {b}) (- (mod (- {a}) (- {b}))))"),
            (Op::Div, Some(_)) => format!("(bvsdiv (bvsub {a} (bvsmod {a} {b})) {b})"),
            (Op::Mod, Some(_)) => format!("(bvsmod {a} {b})"),
            (Op::And | Op::Or | Op::Xor, _) => {
                let name = if op == Op::And {
                    "and"
                } else if op == Op::Or {
                    "or"
                } else {
                    "xor"
                };
                let bits = [x, y].map(|side| small_bits(self.terms.range(side)));
                let (None, Some(count)) = (self.width, bits[0].max(bits[1])) else {
                    return Ok(format!("(bv{name} {a} {b})"));
                };
                let low: String = (0..count)
                    .map(|bit| format!("(ite ({name} {} {}) {} 0)", self.bit(x, bit), self.bit(y, bit), 1 << bit))
                    .collect();
                let large = [(&a, bits[0]), (&b, bits[1])].into_iter().find(|side| side.1.is_none() && op != Op::And);
                format!(
                    "(+ 0 {} {low})",
                    large.map_or("0".into(), |(large, _)| format!("(- {large} (mod {large} {}))", 1 << count))
                )
            }
            (_, None) if self.terms.range(y).within(Interval::new(0, 64)) => {
                let shifted =
                    |count: i128| format!("({} {a} {})", if op == Op::Shl { "*" } else { "div" }, 1i128 << count);
                (1..=self.terms.range(y).high)
                    .fold(shifted(0), |other, count| format!("(ite (= {b} {count}) {} {other})", shifted(count)))
            }
            _ => return Err("a shift by an unbounded count".into()),
        })
    }

    fn body(&self, term: Term) -> Result<String, String> {
        let zero = self.literal(0);
        Ok(match self.terms.kind(term) {
            Kind::Variable(_) => self.number(term),
            Kind::Sum(constant, parts) => {
                let multiple = |&(part, times): &(Term, i128)| match times {
                    1 => self.number(part),
                    -1 => format!("({} {})", self.pick("-", "bvneg"), self.number(part)),
                    _ => format!("({} {} {})", self.pick("*", "bvmul"), self.literal(times), self.number(part)),
                };
                format!(
                    "({} {} {})",
                    self.pick("+", "bvadd"),
                    self.literal(*constant),
                    parts.iter().map(multiple).collect::<Vec<_>>().join(" ")
                )
            }
            // Remainders of one number plus different constants are told in terms of one, which keeps them related.
            &Kind::Binary(Op::Mod, of, by)
                if let (None, Some(modulus @ 1..), Kind::Sum(constant @ 1.., _)) =
                    (self.width, self.terms.as_const(by), self.terms.kind(of))
                    && *constant < modulus.into() =>
            {
                format!(
                    "(let ((r (+ (mod (- {} {constant}) {modulus}) {constant}))) (ite (< r {modulus}) r (- r {modulus})))",
                    self.number(of)
                )
            }
            Kind::Binary(op @ (Op::Div | Op::Mod), a, b) if self.terms.range(*b).contains(0) => {
                format!("(ite (= {} {zero}) {zero} {})", self.number(*b), self.binary(*op, *a, *b)?)
            }
            Kind::Binary(op, a, b) => self.binary(*op, *a, *b)?,
            Kind::Apply(Function::Lookup(table), index) if table.len() <= 4096 => {
                let entry = |other: String, (at, &value): (i128, &i64)| {
                    format!(
                        "(ite (= {} {}) {} {other})",
                        self.number(*index),
                        self.literal(at),
                        self.literal(value.into())
                    )
                };
                (0..).zip(table.iter()).fold(zero, entry)
            }
            Kind::Apply(function, of)
                if self.terms.range(*of).len() <= 1024 && self.terms.range(*of).within(Interval::WORD) =>
            {
                let entry = |other: String, n: i128| {
                    format!(
                        "(ite (= {} {}) {} {other})",
                        self.number(*of),
                        self.literal(n),
                        self.literal(function.apply(n as i64).into())
                    )
                };
                (self.terms.range(*of).low..=self.terms.range(*of).high).fold(zero, entry)
            }
            Kind::Apply(function, _) => return Err(format!("`{}` of an unbounded number", function.name())),
            Kind::Select(condition, a, b) => {
                format!("(ite {} {} {})", self.condition(*condition), self.number(*a), self.number(*b))
            }
            Kind::NonNegative(a) => self.at_most(&zero, &self.number(*a)),
            Kind::Zero(a) => format!("(= {} {zero})", self.number(*a)),
            Kind::Not(a) => format!("(not {})", self.condition(*a)),
            Kind::All(parts) => {
                format!("(and {})", parts.iter().map(|&part| self.condition(part)).collect::<Vec<_>>().join(" "))
            }
            Kind::Exists(variables, body) => {
                // Inside, the names of all that reads a bound variable are given anew.
                let (mut bound, mut lets): (HashSet<Term>, _) = (variables.iter().copied().collect(), Vec::new());
                for part in self.terms.below(&[*body], |_| false) {
                    if self.terms.kind(part).operands().iter().any(|operand| bound.contains(operand)) {
                        lets.push(format!("(let ((t{} {})) ", part.index(), self.body(part)?));
                        bound.insert(part);
                    }
                }
                let declared: String =
                    variables.iter().map(|&variable| format!("({} {})", self.number(variable), self.sort())).collect();
                let bounds: String = variables.iter().map(|&variable| self.bounds(variable)).collect();
                format!(
                    "(exists ({declared}) (and {bounds} {}{}{}))",
                    lets.concat(),
                    self.condition(*body),
                    ")".repeat(lets.len())
                )
            }
        })
    }
}
