//! The inside of f-strings. A field with a conversion or a spec becomes a call of `repr` or `format`.

use super::Span;
use super::lexer::{self, Token};
use super::parser::{Parsed, Parser, Reported};
use super::tree::{Expr, ExprKind};
use crate::error::Diagnostic;

/// Where `text` first has one of `wanted` outside brackets and quotes. `!=` is no `!`.
fn find_outside(text: &str, wanted: &[char]) -> Option<usize> {
    let mut depth = 0;
    let mut quote = None;
    for (at, c) in text.char_indices() {
        match (c, quote) {
            (_, Some(open)) => quote = (c != open).then_some(open),
            _ if depth == 0 && wanted.contains(&c) && !text[at..].starts_with("!=") => return Some(at),
            ('"' | '\'', None) => quote = Some(c),
            ('(' | '[' | '{', None) => depth += 1,
            (')' | ']' | '}', None) => depth -= 1,
            _ => {}
        }
    }
    None
}

fn span_of(start: usize, end: usize) -> Span {
    Span { start: start as u32, end: end as u32 }
}

fn literal(written: &str, span: Span) -> Expr {
    Expr { kind: ExprKind::Text(lexer::unescape(written).unwrap_or(written.into())), span }
}

impl Parser<'_> {
    /// The pieces of the f-string whose text is at `span`.
    pub fn format(&mut self, span: Span) -> Parsed<Vec<Expr>> {
        let mut pieces = Vec::new();
        let mut written = String::new();
        let mut at = span.start as usize;
        let end = span.end as usize;
        while let Some(c) = self.text[at..end].chars().next() {
            at += c.len_utf8();
            if c != '{' && c != '}' {
                written.push(c);
            } else if self.text[at..end].starts_with(c) {
                written.push(c);
                at += 1;
            } else if let ('{', Some(length)) = (c, find_outside(&self.text[at..end], &['}'])) {
                pieces.push(literal(&std::mem::take(&mut written), span));
                pieces.extend(self.nested(|parser| parser.field(at, at + length))?);
                at += length + 1;
            } else {
                return self.fail(Diagnostic::at(span, "a brace has no partner").hint("double it to print it"));
            }
        }
        pieces.push(literal(&written, span));
        Ok(pieces)
    }

    /// `EXPR[=][!r][:SPEC]`, as one piece, or two with the `=`.
    fn field(&mut self, start: usize, end: usize) -> Parsed<Vec<Expr>> {
        let span = span_of(start, end);
        let text = &self.text[start..end];
        let (written, rest) = text.split_at(find_outside(text, &['!', ':']).unwrap_or(text.len()));
        let (conversion, spec) = rest.split_at(rest.find(':').unwrap_or(rest.len()));
        let labelled = written.trim_end().strip_suffix('=');
        let mut value = self.lone_expression(start, start + labelled.unwrap_or(written).len())?;
        match conversion {
            "!r" => value = Expr::builtin("repr", vec![value], span),
            "" if labelled.is_some() && spec.is_empty() => value = Expr::builtin("repr", vec![value], span),
            "!s" => value = Expr::builtin("str", vec![value], span),
            "" => {}
            _ => return self.fail(Diagnostic::at(span, "a conversion is `!r` or `!s`")),
        }
        if !spec.is_empty() {
            let spec = Expr { kind: ExprKind::Format(self.format(span_of(end - spec.len() + 1, end))?), span };
            value = Expr::builtin("format", vec![value, spec], span);
        }
        Ok(labelled.map(|_| literal(written, span)).into_iter().chain([value]).collect())
    }

    fn lone_expression(&mut self, start: usize, end: usize) -> Parsed<Expr> {
        let mut errors = Vec::new();
        let tokens = lexer::tokens(&self.text[..end], start, &mut errors);
        let mut inner = Parser { tokens, at: 0, errors, aliases: self.aliases.clone(), ..*self };
        let field = inner.expressions();
        if field.is_ok() && *inner.peek() != Token::Newline && inner.errors.is_empty() {
            inner.errors.push(Diagnostic::at(inner.span(), "a field of an f-string is `{EXPR}` or `{EXPR:SPEC}`"));
        }
        let clean = inner.errors.is_empty();
        self.errors.append(&mut inner.errors);
        if clean { field } else { Err(Reported) }
    }
}
