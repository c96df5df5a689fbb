//! Expressions, by Python's precedence with `..` between comparisons and `|`.

use super::Span;
use super::lexer::Token;
use super::parser::{Parsed, Parser};
use super::tree::{Arguments, Brackets, Clause, Expr, ExprKind, Name, Operator};
use crate::error::Diagnostic;

/// From the loosest to the tightest.
const ARITHMETIC: [&[Operator]; 6] = [&["|"], &["^"], &["&"], &["<<", ">>"], &["+", "-"], &["*", "//", "%"]];

/// `d.get` as `lambda x: d.get(x)`, and `str.lower` as `lambda x: x.lower()`.
fn method_as_lambda(owner: Expr, method: Name) -> ExprKind {
    let span = owner.span.to(method.span);
    let parameter = Name::new("#item", span);
    let call = match owner.name() {
        Some("str" | "int") => ExprKind::Method(parameter.as_expr().into(), method, Arguments::default()),
        _ => ExprKind::Method(owner.into(), method, Arguments::of(vec![parameter.as_expr()])),
    };
    ExprKind::Lambda(vec![parameter], Expr { kind: call, span }.into())
}

impl Parser<'_> {
    fn node(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    /// One expression, or several with commas as a tuple.
    pub fn expressions(&mut self) -> Parsed<Expr> {
        self.tuple_of(Self::expression)
    }

    /// What stands before `in`.
    pub fn loop_target(&mut self) -> Parsed<Expr> {
        self.tuple_of(Self::arithmetic)
    }

    fn tuple_of(&mut self, item: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let first = self.starred(item)?;
        if !self.is(",") {
            return Ok(first);
        }
        let start = first.span;
        let mut items = vec![first];
        while self.eat(",") && !(*self.peek() == Token::Newline || self.is("=") || self.is("in") || self.is(":")) {
            items.push(self.starred(item)?);
        }
        Ok(self.node(start, ExprKind::Tuple(items)))
    }

    pub fn starred(&mut self, item: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let start = self.span();
        match self.after("*", item)? {
            Some(inner) => Ok(self.node(start, ExprKind::Star(inner.into()))),
            None => item(self),
        }
    }

    pub fn expression(&mut self) -> Parsed<Expr> {
        let start = self.span();
        if self.eat("lambda") {
            let parameters = self.until(":", Self::name)?;
            let body = self.nested(Self::expression)?;
            return Ok(self.node(start, ExprKind::Lambda(parameters, body.into())));
        }
        if self.text_ahead(1) == ":=" {
            let name = self.name()?;
            self.advance();
            let value = self.nested(Self::conditional)?;
            return Ok(self.node(start, ExprKind::Walrus(name, value.into())));
        }
        self.nested(Self::conditional)
    }

    fn conditional(&mut self) -> Parsed<Expr> {
        let then = self.disjunction()?;
        let Some(condition) = self.after("if", Self::disjunction)? else { return Ok(then) };
        self.expect("else")?;
        self.link()?;
        let start = then.span;
        let otherwise = self.conditional()?;
        Ok(self.node(start, ExprKind::IfElse([condition, then, otherwise].into())))
    }

    fn left_to_right(&mut self, operators: &[Operator], operand: &dyn Fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        self.chain(|parser| {
            let start = parser.span();
            let mut left = parser.chain(operand)?;
            while let Some(operator) = parser.eat_any(operators) {
                parser.link()?;
                let right = parser.chain(operand)?;
                left = parser.node(start, ExprKind::Binary(operator, left.into(), right.into()));
            }
            Ok(left)
        })
    }

    /// An expression without `if` and `else`.
    pub fn disjunction(&mut self) -> Parsed<Expr> {
        self.left_to_right(&["or"], &|parser| parser.left_to_right(&["and"], &Self::negation))
    }

    fn negation(&mut self) -> Parsed<Expr> {
        let start = self.span();
        match self.after("not", |parser| parser.nested(Self::negation))? {
            Some(operand) => Ok(self.node(start, ExprKind::Unary("not", operand.into()))),
            None => self.comparison(),
        }
    }

    fn comparison(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let first = self.range()?;
        let mut rest = Vec::new();
        loop {
            let negated = self.is("not") && self.text_ahead(1) == "in" && self.eat("not");
            let Some(operator) = self.eat_any(&["==", "!=", "<", "<=", ">", ">=", "in"]) else { break };
            self.link()?;
            rest.push((if negated { "not in" } else { operator }, self.chain(Self::range)?));
        }
        self.chain -= rest.len();
        Ok(if rest.is_empty() { first } else { self.node(start, ExprKind::Compare(first.into(), rest)) })
    }

    fn range(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let low = self.arithmetic()?;
        match self.after("..", Self::arithmetic)? {
            Some(high) => Ok(self.node(start, ExprKind::Binary("..", low.into(), high.into()))),
            None => Ok(low),
        }
    }

    pub fn arithmetic(&mut self) -> Parsed<Expr> {
        self.level(0)
    }

    fn level(&mut self, level: usize) -> Parsed<Expr> {
        match ARITHMETIC.get(level) {
            Some(operators) => self.left_to_right(operators, &|parser| parser.level(level + 1)),
            None => self.unary(),
        }
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        if let Some(operator) = self.eat_any(&["-", "+", "~"]) {
            if self.is("+") && *self.ahead(1) == Token::Newline || *self.peek() == Token::Newline {
                return self.fail(Diagnostic::at(start, "there is no `++` or `--`").hint("write `+= 1` or `-= 1`"));
            }
            let operand = self.nested(Self::unary)?;
            return Ok(self.node(start, ExprKind::Unary(operator, operand.into())));
        }
        let base = self.postfix()?;
        match self.after("**", |parser| parser.nested(Self::unary))? {
            Some(exponent) => Ok(self.node(start, ExprKind::Binary("**", base.into(), exponent.into()))),
            None => Ok(base),
        }
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let chain = self.chain;
        let mut expr = self.atom()?;
        loop {
            let kind = if self.eat("[") {
                self.subscript(expr)?
            } else if self.eat(".") {
                let method = self.name()?;
                match self.eat("(") {
                    true => ExprKind::Method(expr.into(), method, self.arguments()?),
                    false => method_as_lambda(expr, method),
                }
            } else if let Some(name) = expr.name()
                && self.eat("(")
            {
                ExprKind::Call(Name::new(name, expr.span), self.arguments()?)
            } else {
                self.chain = chain;
                return Ok(expr);
            };
            self.link()?;
            expr = self.node(start, kind);
        }
    }

    /// `a[r, c]` has a tuple for its index; `a[r, c:]` is `a[r][c:]`.
    fn subscript(&mut self, mut list: Expr) -> Parsed<ExprKind> {
        let start = self.span();
        let bound = |parser: &mut Self| (!parser.is(":") && !parser.is("]")).then(|| parser.expression()).transpose();
        let mut indices = Vec::new();
        loop {
            let from = bound(self)?;
            if let Some(to) = self.after(":", bound)? {
                let step = self.after(":", bound)?.flatten();
                self.expect("]")?;
                for index in indices {
                    list = self.node(list.span, ExprKind::Index(list.into(), Box::new(index)));
                }
                return Ok(ExprKind::Slice(list.into(), [from, to, step].into()));
            }
            let Some(index) = from else { return self.expected("an index") };
            indices.push(index);
            if !self.eat(",") {
                break;
            }
            self.link()?;
        }
        let index = if indices.len() == 1 { indices.remove(0) } else { self.node(start, ExprKind::Tuple(indices)) };
        self.expect("]")?;
        Ok(ExprKind::Index(list.into(), index.into()))
    }

    fn arguments(&mut self) -> Parsed<Arguments> {
        let mut arguments = Arguments::default();
        self.until(")", |parser| {
            if parser.text_ahead(1) == "=" {
                let name = parser.name()?;
                parser.advance();
                arguments.named.push((name, parser.expression()?));
            } else {
                let value = parser.starred(Self::expression)?;
                arguments.plain.push(if parser.is("for") {
                    parser.comprehension(value, Brackets::Round)?
                } else {
                    value
                });
            }
            Ok(())
        })?;
        Ok(arguments)
    }

    fn comprehension(&mut self, element: Expr, brackets: Brackets) -> Parsed<Expr> {
        let mut clauses = Vec::new();
        while let Some(word) = self.eat_any(&["for", "if"]) {
            self.link()?;
            if word == "if" {
                clauses.push(Clause::If(self.nested(Self::disjunction)?));
            } else {
                let target = self.nested(Self::loop_target)?;
                self.expect("in")?;
                clauses.push(Clause::For(target, self.nested(Self::disjunction)?));
            }
        }
        self.chain -= clauses.len();
        Ok(self.node(element.span, ExprKind::Comprehension(element.into(), clauses, brackets)))
    }

    /// `KEY: VALUE` as a pair.
    fn entry(&mut self, key: Expr) -> Parsed<Expr> {
        self.expect(":")?;
        let value = self.expression()?;
        Ok(self.node(key.span, ExprKind::Tuple(vec![key, value])))
    }

    /// What follows `first` up to the bracket `close`: more items, or the clauses of a comprehension.
    fn items(&mut self, start: Span, first: Expr, close: &str, item: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        if self.is("for") {
            let comprehension =
                self.comprehension(first, if close == ")" { Brackets::Round } else { Brackets::Square })?;
            self.expect(close)?;
            return Ok(self.node(start, comprehension.kind));
        }
        if close == ")" && self.eat(")") {
            return Ok(self.node(start, first.kind));
        }
        if !self.is(close) && !self.eat(",") {
            return self.expected(&format!("`,` or `{close}`"));
        }
        let items = [vec![first], self.until(close, item)?].concat();
        Ok(self.node(start, if close == ")" { ExprKind::Tuple(items) } else { ExprKind::List(items) }))
    }

    fn bracketed(&mut self, start: Span, close: &str) -> Parsed<Expr> {
        if self.eat(close) {
            let kind = match close {
                ")" => ExprKind::Tuple(Vec::new()),
                "]" => ExprKind::List(Vec::new()),
                _ => ExprKind::Dict(self.node(start, ExprKind::List(Vec::new())).into()),
            };
            return Ok(self.node(start, kind));
        }
        let item = |parser: &mut Self| parser.starred(Self::expression);
        let first = item(self)?;
        if close != "}" {
            return self.items(start, first, close, item);
        }
        if !self.is(":") {
            let items = self.items(start, first, close, item)?;
            return Ok(self.node(start, ExprKind::Set(items.into())));
        }
        let first = self.entry(first)?;
        let entries =
            self.items(start, first, close, |parser| parser.expression().and_then(|key| parser.entry(key)))?;
        Ok(self.node(start, ExprKind::Dict(entries.into())))
    }

    fn atom(&mut self) -> Parsed<Expr> {
        let start = self.span();
        if let Some((_, close)) = [("(", ")"), ("[", "]"), ("{", "}")].into_iter().find(|pair| self.eat(pair.0)) {
            return self.bracketed(start, close);
        }
        let kind = match self.peek().clone() {
            Token::Int(value) => ExprKind::Int(value),
            Token::Text(mut text) => {
                while let Token::Text(more) = self.ahead(1) {
                    text += more;
                    self.advance();
                }
                ExprKind::Text(text)
            }
            Token::Format(inside) => ExprKind::Format(self.format(inside)?),
            Token::Word(word) if self.is_name() => ExprKind::Name(self.qualified_name(word)),
            Token::Word(word) if word == "True" || word == "False" => ExprKind::Bool(word == "True"),
            Token::Word(word)
                if word == "None" && self.at >= 2 && self.tokens[self.at - 2].0 == Token::Word("filter".into()) =>
            {
                ExprKind::Name("builtins.bool".into())
            }
            Token::Word(word) if word == "None" => {
                return self.fail(Diagnostic::at(start, "there is no `None`").hint("use a value such as -1 or []"));
            }
            _ => return self.expected("a value"),
        };
        self.advance();
        Ok(self.node(start, kind))
    }
}
