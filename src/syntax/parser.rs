//! The cursor over tokens, and recovery after an error so that several are reported at once.

use super::lexer::{self, Token};
use super::tree::{Declaration, Name};
use super::{Source, Span};
use crate::error::Diagnostic;
use crate::limits::{MAX_CHAIN, MAX_NESTING};
use std::collections::HashMap;

/// An error that is already in [`Parser::errors`].
pub struct Reported;
pub type Parsed<T> = Result<T, Reported>;

const RESERVED: &[&str] = &[
    "and", "or", "not", "in", "is", "if", "elif", "else", "for", "while", "def", "return", "break", "continue", "pass",
    "del", "True", "False", "None", "lambda", "import", "class",
];

pub struct Parser<'a> {
    pub text: &'a str,
    pub tokens: Vec<(Token, Span)>,
    pub at: usize,
    pub errors: Vec<Diagnostic>,
    pub nesting: usize,
    pub chain: usize,
    /// What the names that `import ... as` has given stand for.
    pub aliases: HashMap<String, String>,
}

pub fn parse(source: &Source) -> Result<Vec<Declaration>, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let tokens = lexer::tokens(&source.text, 0, &mut errors);
    let mut parser =
        Parser { text: &source.text, tokens, at: 0, errors, nesting: 0, chain: 0, aliases: HashMap::new() };
    let declarations = parser.lines(Parser::declaration).into_iter().flatten().collect();
    if parser.errors.is_empty() { Ok(declarations) } else { Err(parser.errors) }
}

impl Parser<'_> {
    pub fn ahead(&self, distance: usize) -> &Token {
        &self.tokens[(self.at + distance).min(self.tokens.len() - 1)].0
    }

    pub fn peek(&self) -> &Token {
        self.ahead(0)
    }

    pub fn span(&self) -> Span {
        self.tokens[self.at].1
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].1)
    }

    pub fn advance(&mut self) {
        self.at = (self.at + 1).min(self.tokens.len() - 1);
    }

    /// The text of a word or symbol.
    pub fn text_ahead(&self, distance: usize) -> &str {
        match self.ahead(distance) {
            Token::Word(word) => word,
            Token::Symbol(symbol) => symbol,
            _ => "",
        }
    }

    pub fn is(&self, text: &str) -> bool {
        self.text_ahead(0) == text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.is(text);
        if is_next {
            self.advance();
        }
        is_next
    }

    pub fn eat_any(&mut self, texts: &[&'static str]) -> Option<&'static str> {
        texts.iter().copied().find(|text| self.eat(text))
    }

    /// Parses `then` where the next token is `text`.
    pub fn after<T>(&mut self, text: &str, then: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.eat(text).then(|| then(self)).transpose()
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub fn fail<T>(&mut self, error: Diagnostic) -> Parsed<T> {
        if *self.peek() != Token::Broken {
            self.errors.push(error);
        }
        Err(Reported)
    }

    pub fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let span = self.span();
        let found = match self.peek() {
            Token::Newline => "the end of the line".into(),
            Token::Indent => "an indented line".into(),
            Token::Dedent | Token::End => "the end of the block".into(),
            _ => format!("`{}`", crate::error::brief(&self.text[span.start as usize..span.end as usize])),
        };
        let error = Diagnostic::at(span, format!("expected {what}, found {found}"));
        let error = match (what, self.text_ahead(0)) {
            (_, "=") => error.hint("to compare, write `==`"),
            (_, "is") => error.hint("compare with `==`"),
            ("`:`", "") => error.hint("a colon is missing"),
            _ => error,
        };
        self.fail(error)
    }

    pub fn is_name(&self) -> bool {
        matches!(self.peek(), Token::Word(word) if !RESERVED.contains(&&**word))
    }

    pub fn name(&mut self) -> Parsed<Name> {
        if !self.is_name() {
            return self.expected("a name");
        }
        let name = Name { text: self.text_ahead(0).into(), span: self.span() };
        self.advance();
        Ok(name)
    }

    pub fn end_of_line(&mut self) -> Parsed<()> {
        if *self.peek() != Token::Newline {
            return self.expected("the end of the line");
        }
        self.advance();
        Ok(())
    }

    /// Items up to the bracket `close`, separated by commas.
    pub fn until<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.is(close) && !self.eat(",") {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        Ok(items)
    }

    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Bounds the depth of the tree, since every later pass recurses over it. The lexer counts brackets and blocks;
    /// this also counts signs and `not`s, of which each bracket may have a few.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting > 4 * MAX_NESTING {
            return self.fail(Diagnostic::at(self.span(), format!("this is nested more than {MAX_NESTING} deep")));
        }
        self.nesting += 1;
        let parsed = self.chain(parse);
        self.nesting -= 1;
        parsed
    }

    /// Parses something whose links are counted on their own.
    pub fn chain<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::take(&mut self.chain);
        let parsed = parse(self);
        self.chain = outer;
        parsed
    }

    /// Counts one more link of a chain, which deepens the tree without any bracket.
    pub fn link(&mut self) -> Parsed<()> {
        self.chain += 1;
        if self.chain <= MAX_CHAIN {
            return Ok(());
        }
        let error = Diagnostic::at(self.span(), format!("this chain has more than {MAX_CHAIN} links"));
        self.fail(error.hint("put the values in a list"))
    }

    /// The lines up to the end of the block. A broken one is skipped, with the block below it.
    pub fn lines<T>(&mut self, line: fn(&mut Self) -> Parsed<T>) -> Vec<T> {
        let mut lines = Vec::new();
        while !matches!(self.peek(), Token::Dedent | Token::End) {
            let parsed = match self.peek() {
                Token::Indent => {
                    self.fail(Diagnostic::at(self.span(), "this line is indented, but no block starts here"))
                }
                _ => self.nested(line),
            };
            match parsed {
                Ok(line) => lines.push(line),
                Err(Reported) => self.recover(),
            }
        }
        lines
    }

    fn recover(&mut self) {
        let mut depth = 0;
        loop {
            match self.peek() {
                Token::End => return,
                Token::Dedent if depth == 0 => return,
                Token::Indent => depth += 1,
                Token::Dedent => depth -= 1,
                _ => {}
            }
            let line_ended = matches!(self.peek(), Token::Newline | Token::Dedent);
            self.advance();
            if line_ended && depth == 0 && *self.peek() != Token::Indent && !self.is("elif") && !self.is("else") {
                return;
            }
        }
    }

    /// A colon, then one `inline` line or an indented block.
    pub fn block_of<T>(
        &mut self,
        line: fn(&mut Self) -> Parsed<T>,
        inline: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.expect(":")?;
        if *self.peek() != Token::Newline {
            return Ok(vec![inline(self)?]);
        }
        if *self.ahead(1) != Token::Indent {
            return self.fail(Diagnostic::at(self.span(), "an indented block must follow this line"));
        }
        self.at += 2;
        let lines = self.lines(line);
        self.advance();
        Ok(lines)
    }
}
