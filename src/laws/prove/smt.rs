//! Terms as SMT-LIB: over the integers, or over bit-vectors where bit operations on unbounded numbers need that.

use crate::interval::Interval;
use crate::rules::ir::Op;
use crate::shape::{Function, Kind, Tape, Term, Terms};
use std::collections::HashSet;
use std::fmt::Write;

pub struct Script<'t> {
    terms: &'t Terms,
    /// The width of bit-vectors. It is chosen so that, with 64-bit variables, no term wraps.
    pub width: Option<u32>,
    pub text: String,
}

/// The bits of a number that is surely small and not negative.
fn small_bits(range: Interval) -> Option<u32> {
    range.within(Interval::new(0, 1023)).then(|| 128 - range.high.leading_zeros())
}

impl<'t> Script<'t> {
    /// With `loosely`, a remainder by a variable is only described by some true facts, which Z3 copes with far better;
    /// a model may then be spurious, but "unsatisfiable" still holds.
    pub fn new(terms: &'t Terms, assertions: &[Term], shown: &[Term], loosely: bool) -> Result<Self, String> {
        let all = terms.below(&[assertions, shown].concat(), |_| false);
        let is_wide = |term: &Term| matches!(*terms.kind(*term), Kind::Binary(Op::And | Op::Or | Op::Xor, a, b) if small_bits(terms.range(a)).or(small_bits(terms.range(b))).is_none());
        let mut script = Self { terms, width: None, text: String::new() };
        if all.iter().any(is_wide) {
            let variables = terms.variables_in(&all);
            let ranges = Tape::new(terms, &variables, &all)
                .over(&variables.iter().map(|&v| terms.range(v).meet(Interval::WORD)).collect::<Vec<_>>());
            let bits = ranges.iter().map(|range| 130 - range.abs().high.leading_zeros()).max();
            script.width = Some(
                bits.filter(|&bits| bits < 100).ok_or("bit operations on numbers that can grow too large")?.max(66),
            );
        }
        let mut remainders: Vec<(Term, Term, Term)> = Vec::new();
        for &term in &all {
            let (name, sort) = (
                format!("t{}", term.index()),
                if terms.kind(term).is_condition() { "Bool".into() } else { script.sort() },
            );
            let line = match *terms.kind(term) {
                Kind::Sum(_, ref parts) if parts.is_empty() => continue,
                Kind::Variable(_) => format!("(declare-const {name} {sort})(assert {})", script.bounds(term)),
                Kind::Apply(Function::Isqrt, of) if script.width.is_none() => {
                    let of = script.number(of);
                    format!(
                        "(declare-const {name} Int)(assert (>= {name} 0))(assert (=> (>= {of} 0) (and (<= (* {name} {name}) {of}) (< {of} (* (+ {name} 1) (+ {name} 1))))))"
                    )
                }
                Kind::Binary(Op::Mod, of, by)
                    if loosely && script.width.is_none() && terms.as_const(by).is_none() && terms.range(by).low > 0 =>
                {
                    let (a, m) = (script.number(of), script.number(by));
                    let mut line = format!(
                        "(declare-const {name} Int)(assert (and (<= 0 {name}) (< {name} {m}) (=> (>= {a} 0) (or (= {a} {name}) (>= {a} (+ {name} {m}))))))"
                    );
                    for &(other, other_of, _) in remainders.iter().filter(|other| other.2 == by).take(3) {
                        let moved = format!("(+ {} (- {a} {}))", script.number(other), script.number(other_of));
                        let wrapped = format!(
                            "(ite (< {moved} 0) (+ {moved} {m}) (ite (< {moved} {m}) {moved} (- {moved} {m})))"
                        );
                        _ = write!(
                            line,
                            "(assert (=> (and (<= (- {m}) {moved}) (< {moved} (* 2 {m}))) (= {name} {wrapped})))"
                        );
                    }
                    remainders.push((term, of, by));
                    line
                }
                _ => format!("(define-fun {name} () {sort} {})", script.body(term)?),
            };
            _ = writeln!(script.text, "{line}");
        }
        let asserted: String =
            assertions.iter().map(|&assertion| format!("(assert {})\n", script.condition(assertion))).collect();
        script.text += &asserted;
        Ok(script)
    }

    fn sort(&self) -> String {
        self.width.map_or("Int".into(), |width| format!("(_ BitVec {width})"))
    }

    fn literal(&self, value: i128) -> String {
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

    pub fn number(&self, term: Term) -> String {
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
            Kind::Apply(function, of) if self.terms.range(*of).len() <= 1024 => {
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
