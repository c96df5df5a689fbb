//! Expressions, by Python's precedence with `..` between comparisons and `|`.

use super::Span;
use super::lexer::{self, Token};
use super::parser::{Parsed, Parser, Reported};
use super::tree::{Arguments, Clause, Expr, ExprKind, Name, Operator};
use crate::error::Diagnostic;

/// From the loosest to the tightest.
const ARITHMETIC: [&[Operator]; 6] = [&["|"], &["^"], &["&"], &["<<", ">>"], &["+", "-"], &["*", "//", "%"]];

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
                self.expect("(")?;
                ExprKind::Method(expr.into(), method, self.arguments()?)
            } else if let Some(name) = expr.name().filter(|_| self.is("(")) {
                self.advance();
                ExprKind::Call(Name { text: name.into(), span: expr.span }, self.arguments()?)
            } else {
                self.chain = chain;
                return Ok(expr);
            };
            self.link()?;
            expr = self.node(start, kind);
        }
    }

    /// `a[r, c]` is `a[r][c]`.
    fn subscript(&mut self, list: Expr) -> Parsed<ExprKind> {
        let start = list.span;
        let bound = |parser: &mut Self| (!parser.is(":") && !parser.is("]")).then(|| parser.expression()).transpose();
        let from = bound(self)?;
        let kind = match (self.after(":", bound)?, from) {
            (Some(to), from) => ExprKind::Slice(list.into(), [from, to, self.after(":", bound)?.flatten()].into()),
            (None, Some(index)) => ExprKind::Index(list.into(), index.into()),
            (None, None) => return self.expected("an index"),
        };
        if matches!(kind, ExprKind::Index(..)) && self.eat(",") {
            self.link()?;
            let row = self.node(start, kind);
            return self.subscript(row);
        }
        self.expect("]")?;
        Ok(kind)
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
                arguments.plain.push(if parser.is("for") { parser.comprehension(value)? } else { value });
            }
            Ok(())
        })?;
        Ok(arguments)
    }

    fn comprehension(&mut self, element: Expr) -> Parsed<Expr> {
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
        Ok(self.node(element.span, ExprKind::Comprehension(element.into(), clauses)))
    }

    fn bracketed(&mut self, start: Span, close: &str) -> Parsed<Expr> {
        let no_dict = || Diagnostic::at(start, "there are no dicts").hint("use a list of pairs, or index a list");
        let mut items = Vec::new();
        if !self.is(close) {
            let first = self.starred(Self::expression)?;
            if close == "}" && self.is(":") {
                return self.fail(no_dict());
            } else if close == "}" && self.is("for") {
                let error = Diagnostic::at(start, "there are no sets");
                return self.fail(error.hint("use a list, `[... for ...]`; `distinct(xs)` tests for repeats"));
            } else if self.is("for") {
                let comprehension = self.comprehension(first)?;
                self.expect(close)?;
                return Ok(self.node(start, comprehension.kind));
            } else if close == ")" && self.eat(")") {
                return Ok(self.node(start, first.kind));
            } else if !self.is(close) && !self.eat(",") {
                return self.expected(&format!("`,` or `{close}`"));
            }
            items.push(first);
        } else if close == "}" {
            return self.fail(no_dict());
        }
        items.extend(self.until(close, |parser| parser.starred(Self::expression))?);
        Ok(self.node(start, if close == ")" { ExprKind::Tuple(items) } else { ExprKind::List(items) }))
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
            Token::Word(word) if self.is_name() => ExprKind::Name(word),
            Token::Word(word) if word == "True" || word == "False" => ExprKind::Bool(word == "True"),
            Token::Word(word) if word == "None" => {
                return self.fail(Diagnostic::at(start, "there is no `None`").hint("use a value such as -1 or []"));
            }
            Token::Word(word) if word == "lambda" => {
                let error = Diagnostic::at(start, "there is no `lambda`");
                return self.fail(error.hint("use a `def`, or sort pairs `(key, value)`"));
            }
            _ => return self.expected("a value"),
        };
        self.advance();
        Ok(self.node(start, kind))
    }

    fn format(&mut self, span: Span) -> Parsed<Vec<Expr>> {
        let mut pieces = Vec::new();
        let mut literal = String::new();
        let text =
            |literal: &str| Expr { kind: ExprKind::Text(lexer::unescape(literal).unwrap_or(literal.into())), span };
        let mut at = span.start as usize;
        let end = span.end as usize;
        while let Some(c) = self.text[at..end].chars().next() {
            at += c.len_utf8();
            if c != '{' && c != '}' {
                literal.push(c);
            } else if self.text[at..end].starts_with(c) {
                literal.push(c);
                at += 1;
            } else if let Some(length) = self.text[at..end].find('}').filter(|_| c == '{') {
                pieces.extend([text(&std::mem::take(&mut literal)), self.field(at, at + length)?]);
                at += length + 1;
            } else {
                return self.fail(Diagnostic::at(span, "a brace has no partner").hint("double it to print it"));
            }
        }
        pieces.push(text(&literal));
        Ok(pieces)
    }

    fn field(&mut self, start: usize, end: usize) -> Parsed<Expr> {
        let mut errors = Vec::new();
        let tokens = lexer::tokens(&self.text[..end], start, &mut errors);
        let mut inner = Parser { text: self.text, tokens, at: 0, errors, nesting: self.nesting, chain: self.chain };
        let field = inner.expression();
        if field.is_ok() && *inner.peek() != Token::Newline && inner.errors.is_empty() {
            inner.errors.push(Diagnostic::at(inner.span(), "a field of an f-string is a plain `{EXPR}`"));
        }
        let clean = inner.errors.is_empty();
        self.errors.append(&mut inner.errors);
        if clean { field } else { Err(Reported) }
    }
}
