//! The built-in functions.

use super::Type;
use super::checker::{Checked, Checker, Context, advise, error};
use super::expressions::{is_starred, mismatch, ord, power, truth, tuple};
use super::ir::{Expr, Node, Op, Prim};
use super::sequences::Sequence;
use crate::error::Diagnostic;
use crate::syntax::Span;
use crate::syntax::tree::{self, Arguments, ExprKind, Name};

/// Each function, its named arguments, and how it is called.
const SIGNATURES: &[(&str, &[&str], &str)] = &[
    ("abs", &[], "abs(n)"),
    ("adjacency", &["directed"], "adjacency(n, edges, directed=False)"),
    ("all", &[], "all(xs)"),
    ("any", &[], "any(xs)"),
    ("bit_length", &[], "bit_length(n)"),
    ("bool", &[], "bool(x)"),
    ("chr", &[], "chr(code)"),
    ("digits", &[], "digits(n)"),
    ("distinct", &[], "distinct(xs)"),
    ("divisors", &[], "divisors(n)"),
    ("divmod", &[], "divmod(a, b)"),
    ("enumerate", &["start"], "enumerate(xs, start=0)"),
    ("gcd", &[], "gcd(a, b, ...)` or `gcd(xs)"),
    ("int", &[], "int(x)` or `int(text, base)"),
    ("is_prime", &[], "is_prime(n)"),
    ("isqrt", &[], "isqrt(n)"),
    ("len", &[], "len(xs)"),
    ("list", &[], "list(xs)"),
    ("max", &["default"], "max(a, b, ...)` or `max(xs, default=x)"),
    ("min", &["default"], "min(a, b, ...)` or `min(xs, default=x)"),
    ("ord", &[], "ord(character)"),
    ("popcount", &[], "popcount(n)"),
    ("pow", &[], "pow(base, exponent)` or `pow(base, exponent, modulus)"),
    ("range", &[], "range(start, stop, step)"),
    ("reversed", &[], "reversed(xs)"),
    ("sorted", &["reverse"], "sorted(xs, reverse=False)"),
    ("str", &[], "str(x)"),
    ("subsets", &[], "subsets(xs)"),
    ("sum", &[], "sum(xs)"),
    ("tuple", &[], "tuple(xs)"),
    ("xor", &[], "xor(xs)"),
    ("zip", &[], "zip(xs, ys, ...)"),
];

pub fn named<'e>(given: &'e Arguments, name: &str) -> Option<&'e tree::Expr> {
    given.named.iter().find(|named| named.0.text == name).map(|named| &named.1)
}

pub fn only_named(given: &Arguments, function: &str, allowed: &[&str]) -> Checked<()> {
    for (at, (name, _)) in given.named.iter().enumerate() {
        let unknown = Diagnostic::at(name.span, format!("`{function}` has no argument `{}`", name.text));
        if given.named[..at].iter().any(|earlier| earlier.0.text == name.text) {
            return error(name.span, format!("`{}` is given twice", name.text));
        } else if name.text == "key" && !allowed.contains(&"key") {
            return Err(Some(unknown.hint("compare pairs `(key, value)` instead")));
        } else if !allowed.contains(&&*name.text) {
            return Err(Some(unknown.suggest(&name.text, allowed.iter().copied())));
        }
    }
    Ok(())
}

impl Checker<'_> {
    pub fn builtin(&mut self, name: &Name, given: &Arguments, call: &tree::Expr) -> Checked<Expr> {
        let function = &*name.text;
        let Some(&(_, keywords, usage)) = SIGNATURES.iter().find(|signature| signature.0 == function) else {
            if let Some(helper) = super::library::helpers().get(function) {
                return self.call_helper(helper, given, call.span);
            }
            return self.solver_call(name, given, call.span).unwrap_or_else(|| self.unknown_function(name));
        };
        only_named(given, function, keywords)?;
        let ints = || Type::list(Type::Int);
        let mut of_number =
            |prim: Prim, argument: &tree::Expr, ty: Type| Ok(Expr::prim(prim, [self.number(argument)?], ty));
        match (function, &given.plain[..]) {
            ("abs", [n]) => of_number(Prim::Abs, n, Type::Int),
            ("isqrt", [n]) => of_number(Prim::Isqrt, n, Type::Int),
            ("popcount", [n]) => of_number(Prim::Popcount, n, Type::Int),
            ("bit_length", [n]) => of_number(Prim::BitLength, n, Type::Int),
            ("is_prime", [n]) => of_number(Prim::IsPrime, n, Type::Bool),
            ("divisors", [n]) => of_number(Prim::Divisors, n, ints()),
            ("digits", [n]) => of_number(Prim::Digits, n, ints()),
            ("chr", [n]) => Ok(self.number(n)?.op(Op::Max, -1).character()),
            ("ord", [text]) => Ok(ord(self.of_type(text, &Type::Text)?)),
            ("bool", [value]) => self.condition(value),
            ("str", [value]) => Ok(Expr::prim(Prim::Format, [self.value(value)?], Type::Text)),
            ("int", [text, base]) => {
                Ok(Expr::prim(Prim::ParseInt, [self.of_type(text, &Type::Text)?, self.number(base)?], Type::Int))
            }
            ("int", [argument]) => match self.value(argument)? {
                value if value.ty == Type::Text => Ok(Expr::prim(Prim::ParseInt, [value, 10.into()], Type::Int)),
                value if value.ty.is_number() => Ok(value.op(Op::Add, 0)),
                value => mismatch(argument.span, "a number or text", &value.ty),
            },
            ("pow", [base, exponent]) => Ok(power(self.number(base)?, self.number(exponent)?)),
            ("pow", [a, b, c]) => {
                Ok(Expr::prim(Prim::PowMod, [self.number(a)?, self.number(b)?, self.number(c)?], Type::Int))
            }
            ("divmod", [a, b]) => {
                let [a, b] = [self.number(a)?, self.number(b)?].map(|operand| self.bind(operand));
                Ok(tuple(vec![a.clone().op(Op::Div, b.clone()), a.op(Op::Mod, b)]))
            }
            ("len", [argument]) => match self.lazy(argument)? {
                value if value.ty == Type::Range => Ok(self.range_parts(value)[2].clone()),
                value if value.ty.on_heap() || value.ty == Type::Never => Ok(value.len()),
                value => mismatch(argument.span, "a list or text", &value.ty),
            },
            ("range", _) => self.range_value(call),
            ("list" | "tuple", []) => Ok(tuple(Vec::new())),
            ("list" | "tuple", [items]) => self.as_list(items),
            ("zip", [tree::Expr { kind: ExprKind::Star(rows), .. }]) => match self.as_list(rows)? {
                rows if rows.ty == Type::list(Type::Text) => {
                    let rows =
                        self.map_list(rows, |checker, row| checker.map_list(row, |_, character| Ok(character)))?;
                    Ok(Expr::prim(Prim::Transpose, [rows.clone()], rows.ty))
                }
                rows if matches!(rows.ty.word(0), Type::List(_) | Type::Never) => {
                    Ok(Expr::prim(Prim::Transpose, [rows.clone()], rows.ty))
                }
                other => mismatch(rows.span, "a list of lists", &other.ty),
            },
            ("enumerate", _) => self.gather(call),
            ("zip", [_, ..]) | ("reversed" | "subsets", [_]) if self.builtin_call(call, function).is_some() => {
                self.gather(call)
            }
            ("sorted", [items]) => {
                let list = self.as_list(items)?;
                self.sorted(list, named(given, "reverse"))
            }
            ("distinct", [items]) => Ok(Expr::prim(Prim::Distinct, [self.as_list(items)?], Type::Bool)),
            ("adjacency", [n, edges]) => {
                let n = self.number(n)?;
                let edges = self.of_type(edges, &Type::list(ints()))?;
                let directed = named(given, "directed").map_or(Ok(Expr::truth(false)), |flag| self.condition(flag))?;
                Ok(Expr::prim(Prim::Adjacency, [n, edges, directed], Type::list(ints())))
            }
            ("any" | "all", [items]) => self.quantify(items, function == "all"),
            ("sum", [tree::Expr { kind: ExprKind::Slice(list, bounds), .. }])
                if let (Some(list), None) = (self.constant_numbers(list), &bounds[2]) =>
            {
                self.sum_of_slice(list, bounds, call.span)
            }
            ("sum", [items]) => self.fold(items, 0.into(), |total, item| total.op(Op::Add, item)),
            ("sum", [items, start]) => {
                let start = self.number(start)?;
                self.fold(items, start, |total, item| total.op(Op::Add, item))
            }
            ("xor", [_, ..]) => self.fold(&spread(given, call.span), 0.into(), |total, item| total.op(Op::Xor, item)),
            ("gcd", [_, ..]) => {
                self.fold(&spread(given, call.span), 0.into(), |a, b| Expr::prim(Prim::Gcd, [a, b], Type::Int))
            }
            ("min" | "max", [_, ..]) => {
                self.extreme(if function == "min" { Op::Min } else { Op::Max }, given, call.span)
            }
            _ => {
                advise(call.span, format!("`{function}` is given the wrong arguments"), format!("call it as `{usage}`"))
            }
        }
    }

    fn unknown_function(&self, name: &Name) -> Checked<Expr> {
        let unknown = Diagnostic::at(name.span, format!("unknown function `{}`", name.text));
        let known = SIGNATURES.iter().map(|signature| signature.0).chain(self.helpers.keys().copied());
        let known = known.chain(super::library::helpers().keys().copied());
        Err(Some(match &*name.text {
            "set" | "frozenset" => {
                unknown.hint("there are no sets: use a list or a `bag`; `distinct(xs)` tests for repeats")
            }
            "dict" | "Counter" | "defaultdict" => {
                unknown.hint("there are no dicts: index a list, or use `xs.count(x)`")
            }
            "float" | "sqrt" | "round" => unknown.hint("there are no floats: use `//` and `isqrt`"),
            "map" | "filter" => unknown.hint("write a comprehension: `[f(x) for x in xs if ...]`"),
            "input" => unknown.hint("the input is read by the `input:` block"),
            other => unknown.suggest(other, known.chain(["print", "outcome", "winner", "grundy", "score", "plies"])),
        }))
    }

    pub fn sorted(&mut self, list: Expr, reverse: Option<&tree::Expr>) -> Checked<Expr> {
        let sorted = Expr::prim(Prim::Sorted, [list.clone()], list.ty.clone());
        let Some(reverse) = reverse else { return Ok(sorted) };
        let sorted = self.bind(sorted);
        Ok(self.condition(reverse)?.select(Expr::prim(Prim::Reversed, [sorted.clone()], list.ty), sorted))
    }

    fn quantify(&mut self, items: &tree::Expr, is_all: bool) -> Checked<Expr> {
        let found = self.temporary(Expr::truth(false));
        self.each(items, &mut |checker, item| {
            let holds = truth(item, items.span)?;
            checker.set(found, if is_all { holds.not() } else { holds });
            Ok(Some(found))
        })?;
        Ok(if is_all { self.local(found).not() } else { self.local(found) })
    }

    fn fold(&mut self, items: &tree::Expr, start: Expr, combine: fn(Expr, Expr) -> Expr) -> Checked<Expr> {
        let total = self.temporary(start.typed(Type::Int));
        self.each(items, &mut |checker, item| {
            if !item.ty.is_number() {
                return mismatch(items.span, "numbers", &item.ty);
            }
            checker.set(total, combine(checker.local(total), item));
            Ok(None)
        })?;
        Ok(self.local(total))
    }

    /// The list of numbers that `expr` names, if it is a param or a `let`, and this is no place that runs just once.
    fn constant_numbers(&self, expr: &tree::Expr) -> Option<Expr> {
        let name =
            expr.name().filter(|&name| !self.frame.names.contains_key(name) && !self.frame.assigns.contains(name))?;
        let global = *self.global_names.get(name)?;
        let ty = &self.globals[global].ty;
        let is_in_play =
            matches!(self.frame.context, Context::MoveRule | Context::Helper) || self.frame.stuck.is_some();
        (is_in_play && *ty == Type::list(Type::Int)).then(|| Expr::new(Node::Global(global), ty.clone()))
    }

    /// By prefix sums; or by a loop, where those overflow.
    fn sum_of_slice(&mut self, list: Expr, bounds: &[Option<tree::Expr>; 3], span: Span) -> Checked<Expr> {
        let prefix_sums = |checker: &mut Self| {
            let total = checker.temporary(0.into());
            let padded = Expr::prim(Prim::Concat, [tuple(vec![0.into()]), list.clone()], list.ty.clone());
            checker.map_list(padded, |checker, item| {
                checker.set(total, checker.local(total).op(Op::Add, item));
                Ok(checker.local(total))
            })
        };
        let sums = self.shortcut(span, prefix_sums).ok_or(None)?;
        let [from, to] = self.slice_bounds(&list, bounds)?.map(|bound| self.snapshot(bound));
        let by_loop = self.scoped(|checker| {
            let total = checker.temporary(0.into());
            let items = Sequence { from: from.clone(), to: to.clone().op(Op::Sub, 1), ..Sequence::of_list(list) };
            checker.walk(items, false, |checker, item| {
                checker.set(total, checker.local(total).op(Op::Add, item));
                Ok(())
            })?;
            Ok(checker.local(total))
        })?;
        let difference = sums.clone().at(to.op(Op::Max, from.clone())).op(Op::Sub, sums.clone().at(from));
        Ok(sums.len().op(Op::Gt, 0).select(difference, by_loop))
    }

    fn better(&mut self, op: Op, best: Expr, item: Expr, span: Span) -> Checked<Expr> {
        match best.ty.join(&item.ty) {
            Some(ty) if !ty.on_heap() && ty != Type::Player => Ok(best.op(op, item).typed(ty)),
            _ => {
                let [best, item] = [best, item].map(|value| self.bind(value));
                let wins =
                    self.compare(if op == Op::Min { Op::Lt } else { Op::Gt }, item.clone(), best.clone(), span)?;
                Ok(wins.select(item, best))
            }
        }
    }

    fn extreme(&mut self, op: Op, given: &Arguments, span: Span) -> Checked<Expr> {
        if given.plain.len() > 1
            && !given.plain.iter().any(is_starred)
            && given.named.is_empty()
            && given.plain.len() < 64
        {
            let mut values = self.values(&given.plain)?.into_iter();
            let first = values.next().ok_or(None)?;
            return values.try_fold(first, |best, item| self.better(op, best, item, span));
        }
        let seen = self.temporary(Expr::truth(false));
        let best = self.new_local("", Type::Never);
        self.each(&spread(given, span), &mut |checker, item| {
            checker.frame.locals[best].ty = item.ty.clone();
            let item = checker.bind(item);
            let better = checker.scoped(|checker| checker.better(op, checker.local(best), item.clone(), span))?;
            checker.set(best, checker.local(seen).select(better, item));
            checker.set(seen, Expr::truth(true));
            Ok(None)
        })?;
        let otherwise = match named(given, "default") {
            Some(default) => self.of_type(default, &self.local(best).ty)?,
            None => Expr::fail(&format!("`{}` of an empty list", op.symbol()), []),
        };
        Ok(self.local(seen).select(self.local(best), otherwise))
    }
}

/// The one argument of `f(xs)`, or all those of `f(a, b, *xs)` as a list.
fn spread(given: &Arguments, span: Span) -> tree::Expr {
    match &given.plain[..] {
        [only] if !is_starred(only) => only.clone(),
        several => tree::Expr { kind: ExprKind::List(several.to_vec()), span },
    }
}
