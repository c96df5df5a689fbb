//! Reads sums and comparisons of values in the customary notation. Positions of games are left to the caller.
//!
//! ```text
//! formula:  bars | bars RELATION bars
//! bars:     lists of sums, with rows of `|` between them; the longest row parts Left's options from Right's
//! sum:      stalk, and then `+` or `-` and another
//! stalk:    product | product `:` stalk
//! product:  `-` product | `+-` product | `+-(` sums `)` | `+-{` sums `}` | COUNT TIMES product | factors side by side
//! factor:   number | ups | nimber | `{` bars `}` | `(` sum `)` | `tiny(` sum `)` | `miny(` sum `)` | position
//! ```

use super::forms::{MAX_DEPTH, too_deep};
use super::{Atom, Dyadic, FormId, Forms, Options, OutcomeClass, Side};
use crate::error::{Error, Result};
use crate::limits::with_stack;
use crate::machine::parse_integer;
use crate::syntax::{Source, Span};
use enum_map::enum_map;
use num_bigint::BigInt;
use num_traits::Zero;
use std::sync::Arc;

/// Each sign, before those that it starts with; and the classes of the difference for which it holds.
const RELATIONS: &[(&[&str], &[OutcomeClass])] = {
    use OutcomeClass::{Left, Next, Previous, Right};
    &[
        (&["<>", "||", "‖", "∥"], &[Next]),
        (&["<=", "≤"], &[Right, Previous]),
        (&[">=", "≥"], &[Left, Previous]),
        (&["!=", "≠"], &[Left, Right, Next]),
        (&["==", "="], &[Previous]),
        (&["<|", "⧏"], &[Right, Next]),
        (&["|>", "⧐"], &[Left, Next]),
        (&["<"], &[Right]),
        (&[">"], &[Left]),
    ]
};
const STARS: [char; 2] = ['*', '∗'];
const ARROWS: &[(char, i64)] = &[('^', 1), ('↑', 1), ('⇑', 2), ('⤊', 3), ('v', -1), ('↓', -1), ('⇓', -2), ('⤋', -3)];

/// Finds the value of the position of a game with these arguments. It is called once for each position, in order.
pub type Positions<'p> = &'p mut dyn FnMut(&mut Forms, &str, &[String]) -> Result<FormId>;

/// One game of a sum.
pub struct Term {
    /// As it was written, without its sign.
    pub text: String,
    /// Without its sign.
    pub id: FormId,
    pub is_negated: bool,
    /// Which of the positions it is, if it is one.
    pub position: Option<usize>,
}

impl Term {
    pub fn value(&self, forms: &mut Forms) -> Result<FormId> {
        if self.is_negated { forms.negative(self.id) } else { Ok(self.id) }
    }
}

pub enum Formula {
    Sum(Vec<Term>),
    /// The terms of the difference, and its classes for which the comparison holds.
    Comparison(Vec<Term>, &'static [OutcomeClass]),
}

pub fn values(forms: &mut Forms, terms: &[Term]) -> Result<Vec<FormId>> {
    terms.iter().map(|term| term.value(forms)).collect()
}

fn negated(terms: Vec<Term>) -> Vec<Term> {
    terms.into_iter().map(|term| Term { is_negated: !term.is_negated, ..term }).collect()
}

/// The lists of options between braces, and the length of each row of bars between two of them.
#[derive(Default)]
struct Bars {
    lists: Vec<Vec<FormId>>,
    rows: Vec<usize>,
}

struct Reader<'r> {
    source: Arc<Source>,
    text: &'r str,
    at: usize,
    depth: u32,
    forms: &'r mut Forms,
    positions: Positions<'r>,
    positions_read: usize,
}

pub fn formula<'r>(text: &str, forms: &'r mut Forms, positions: Positions<'r>) -> Result<Formula> {
    let text: String = text.chars().filter_map(crate::syntax::plain).collect();
    let source = Arc::new(Source::new("the expression", &text));
    let mut reader =
        Reader { source: source.clone(), text: &source.text, at: 0, depth: 0, forms, positions, positions_read: 0 };
    let mut terms = reader.outermost()?;
    let relation = RELATIONS.iter().find(|(signs, _)| reader.eat_any(signs));
    if relation.is_some() {
        terms.extend(negated(reader.outermost()?));
    }
    if !reader.rest().is_empty() {
        return Err(reader.expected(if relation.is_some() {
            "`+`, `-` or the end"
        } else {
            "`+`, `-` or a comparison"
        }));
    }
    Ok(match relation {
        Some((_, classes)) => Formula::Comparison(terms, classes),
        None => Formula::Sum(terms),
    })
}

/// Characters.
impl<'r> Reader<'r> {
    fn ahead(&self) -> &'r str {
        &self.text[self.at..]
    }

    /// What is ahead, after spaces.
    fn rest(&mut self) -> &'r str {
        self.take_while(char::is_whitespace);
        self.ahead()
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'r str {
        let ahead = self.ahead();
        let taken = &ahead[..ahead.find(|c| !test(c)).unwrap_or(ahead.len())];
        self.at += taken.len();
        taken
    }

    fn eat_any(&mut self, signs: &[&str]) -> bool {
        let rest = self.rest();
        let found = signs.iter().find(|&sign| rest.starts_with(sign));
        self.at += found.map_or(0, |sign| sign.len());
        found.is_some()
    }

    fn is_at_bar(&mut self) -> bool {
        self.rest().starts_with('|') && !self.ahead().starts_with("|>")
    }

    fn expect(&mut self, sign: &str) -> Result<()> {
        if self.eat_any(&[sign]) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn error(&self, from: usize, message: impl Into<String>) -> Error {
        Error::input(message).at(&self.source, Span { start: from as u32, end: self.at as u32 })
    }

    fn expected(&mut self, what: &str) -> Error {
        let next = self.rest().chars().next();
        let from = self.at;
        self.at += next.map_or(0, char::len_utf8);
        match next {
            Some('…') => self.error(from, "this is a summary, not a value").help("`--json` prints a value whole"),
            Some(found) => self.error(from, format!("expected {what}, not `{found}`")),
            None => self.error(from, format!("expected {what}, but the expression ends")),
        }
    }

    /// The count that directly follows a star or an arrow, or else 1.
    fn count(&mut self) -> Result<i64> {
        let from = self.at;
        if !self.ahead().starts_with(|c: char| c.is_ascii_digit()) {
            return Ok(1);
        }
        let digits = self.take_while(|c| c.is_ascii_digit() || c == 'e' || c == '_');
        parse_integer(digits).map_err(|why| self.error(from, why))
    }
}

/// Sums and braces.
impl Reader<'_> {
    fn written(&self, from: usize, id: FormId) -> Vec<Term> {
        // Only the terms of the outermost sum are shown, and to copy the others would take quadratic time.
        let text = self.text[from..self.at].trim().chars().take(200).collect();
        vec![Term { text, id, is_negated: false, position: None }]
    }

    fn total(&mut self, terms: &[Term]) -> Result<FormId> {
        let parts = values(self.forms, terms)?;
        self.forms.sum(&parts)
    }

    /// A sum, or a form without its outer braces. There, `||` alone is the sign for "confused with".
    fn outermost(&mut self) -> Result<Vec<Term>> {
        let from = self.at;
        let mut first = Vec::new();
        if !self.is_at_bar() {
            let terms = self.sum()?;
            let rest = self.rest();
            let is_comparison = rest.starts_with("||") && !has_open_bar(&rest[2..]);
            if is_comparison || !self.is_at_bar() && !rest.starts_with(',') {
                return Ok(terms);
            }
            first.push(self.total(&terms)?);
            if self.eat_any(&[","]) {
                first.extend(self.list()?);
            }
        }
        let id = self.bars(from, first)?;
        Ok(self.written(from, id))
    }

    fn sum(&mut self) -> Result<Vec<Term>> {
        let mut terms = self.stalk()?;
        loop {
            let rest = self.rest();
            // `1 +- 2` is the sum of a number and a switch.
            if rest.starts_with("+-") || rest.starts_with('±') || self.eat_any(&["+"]) {
                terms.extend(self.stalk()?);
            } else if self.eat_any(&["-"]) {
                terms.extend(negated(self.stalk()?));
            } else {
                return Ok(terms);
            }
        }
    }

    /// Ordinal sums are taken from the right, so that each base has the form that it was written in.
    fn stalk(&mut self) -> Result<Vec<Term>> {
        let from = self.at;
        let mut terms = self.product()?;
        let mut bases = Vec::new();
        while self.eat_any(&[":"]) {
            bases.push(self.total(&terms)?);
            terms = self.product()?;
        }
        if bases.is_empty() {
            return Ok(terms);
        }
        let mut sum = self.total(&terms)?;
        for base in bases.into_iter().rev() {
            sum = self.forms.ordinal_sum(base, sum)?;
        }
        Ok(self.written(from, sum))
    }

    fn list(&mut self) -> Result<Vec<FormId>> {
        let mut options = Vec::new();
        let rest = self.rest();
        let mut has_more = !rest.is_empty() && !rest.starts_with(['|', '}', ')']);
        while has_more {
            let terms = self.sum()?;
            options.push(self.total(&terms)?);
            has_more = self.eat_any(&[","]);
        }
        Ok(options)
    }

    /// What follows the `first` list of options of a form.
    fn bars(&mut self, from: usize, first: Vec<FormId>) -> Result<FormId> {
        let mut bars = Bars { lists: vec![first], ..Bars::default() };
        while self.is_at_bar() {
            bars.rows.push(self.take_while(|c| c == '|').len());
            bars.lists.push(self.list()?);
        }
        if bars.rows.is_empty() {
            return Err(self.expected("`,` or `|`"));
        }
        Ok(self.parted(from, &bars.lists, &bars.rows)?[0])
    }

    /// The options that some lists, with rows of bars between them, stand for.
    fn parted(&mut self, from: usize, lists: &[Vec<FormId>], rows: &[usize]) -> Result<Vec<FormId>> {
        let Some((at, longest)) = rows.iter().enumerate().max_by_key(|&(_, row)| row) else {
            return Ok(lists[0].clone());
        };
        if rows[..at].contains(longest) {
            let error = self.error(from, "two rows of bars are equally long, so it is unclear which parts the sides");
            return Err(error.help("write `{2|1||0}` or `{2||1|0}`"));
        }
        let left = self.parted(from, &lists[..=at], &rows[..at])?;
        let right = self.parted(from, &lists[at + 1..], &rows[at + 1..])?;
        Ok(vec![self.forms.of_options(Options::from_array([left, right]))?])
    }

    fn product(&mut self) -> Result<Vec<Term>> {
        if self.depth > MAX_DEPTH {
            return Err(too_deep());
        }
        self.depth += 1;
        let terms = with_stack(|| self.nested_product());
        self.depth -= 1;
        terms
    }

    fn nested_product(&mut self) -> Result<Vec<Term>> {
        let rest = self.rest();
        let from = self.at;
        if self.eat_any(&["+-", "±"]) {
            let id = self.switch()?;
            return Ok(self.written(from, id));
        }
        // In `-1^` the sign is the number's alone.
        let is_number = rest.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
        if !is_number && self.eat_any(&["-"]) {
            return Ok(negated(self.product()?));
        }
        if self.eat_any(&["+"]) {
            return self.product();
        }
        if self.eat_any(&["("]) {
            let terms = self.sum()?;
            return self.expect(")").map(|()| terms);
        }
        if let Some(name) = game_name(rest) {
            return self.position(name);
        }
        if is_number && self.eat_any(&["-"]) {
            let is_bare = self.ahead().starts_with(|c: char| c.is_ascii_digit());
            let count_end = self.ahead().trim_start_matches(|c: char| c.is_ascii_digit());
            if !is_bare || game_name(self.ahead()).is_some() || after_times(count_end).is_some() {
                return Ok(negated(self.product()?));
            }
            self.at = from;
        }
        let id = match after_times(rest.trim_start_matches(|c: char| c.is_ascii_digit())).filter(|_| is_number) {
            Some(multiplied) => {
                let count = self.count()?;
                self.at = self.text.len() - multiplied.len();
                let terms = self.product()?;
                let each = self.total(&terms)?;
                self.forms.times(each, count.unsigned_abs())?
            }
            None => {
                let number = self.number()?.map(|number| self.forms.of_atom(number.into())).transpose()?;
                self.factors(from, number)?
            }
        };
        Ok(self.written(from, id))
    }

    fn switch(&mut self) -> Result<FormId> {
        let left = if self.eat_any(&["("]) {
            let options = self.list()?;
            self.expect(")")?;
            options
        } else if self.eat_any(&["{"]) {
            self.switched_braces()?
        } else {
            let terms = self.product()?;
            vec![self.total(&terms)?]
        };
        let right = left.iter().map(|&option| self.forms.negative(option)).collect::<Result<_>>()?;
        self.forms.of_options(Options::from_array([left, right]))
    }

    /// After `+-{`: a list of options, or with a bar the one option that the braces are.
    fn switched_braces(&mut self) -> Result<Vec<FormId>> {
        let from = self.at - 1;
        let options = self.list()?;
        if self.eat_any(&["}"]) {
            return Ok(options);
        }
        let form = self.bars(from, options)?;
        self.expect("}")?;
        Ok(vec![self.factors(from, Some(form))?])
    }
}

/// Single values.
impl Reader<'_> {
    /// Their sum, as in `1/2^*`. `sum` is that of those which have been read since `from`.
    fn factors(&mut self, from: usize, mut sum: Option<FormId>) -> Result<FormId> {
        while let Some(factor) = self.factor()? {
            sum = Some(self.forms.add(sum.unwrap_or(FormId::ZERO), factor)?);
        }
        match sum {
            Some(_) if self.ahead().starts_with(char::is_alphanumeric) => {
                self.take_while(char::is_alphanumeric);
                Err(self.error(from, "this is not a value"))
            }
            Some(sum) => Ok(sum),
            None => Err(self.expected("a value or a position")),
        }
    }

    fn digits(&mut self) -> Option<BigInt> {
        self.take_while(|c| c.is_ascii_digit()).parse().ok()
    }

    fn number(&mut self) -> Result<Option<Dyadic>> {
        let from = self.at;
        let sign = if self.eat_any(&["-"]) { -1 } else { 1 };
        let Some(mut numerator) = self.digits() else { return Ok(None) };
        let mut denominator = BigInt::from(1);
        if self.ahead().starts_with('.') {
            self.at += 1;
            for digit in self.take_while(|c| c.is_ascii_digit()).bytes() {
                numerator = numerator * 10 + (digit - b'0');
                denominator *= 10;
            }
        } else if self.ahead().starts_with('/') {
            self.at += 1;
            denominator = self.digits().ok_or_else(|| self.expected("a denominator"))?;
        }
        let exponent = denominator.trailing_zeros().ok_or_else(|| self.error(from, "this divides by zero"))?;
        let odd = denominator >> exponent;
        if !(&numerator % &odd).is_zero() {
            let error = self.error(from, "no finite game has this value: a denominator is a power of two");
            return Err(error.help("an octal game takes its heap in brackets, as `0.77(5)`"));
        }
        Ok(Some(Dyadic::new(numerator / odd * sign, exponent)))
    }

    /// One that directly follows.
    fn factor(&mut self) -> Result<Option<FormId>> {
        let from = self.at;
        let Some(first) = self.ahead().chars().next() else { return Ok(None) };
        if let Some(side) = tiny_side(self.ahead()) {
            self.at += "tiny".len();
            return self.tiny(side).map(Some);
        }
        self.at += first.len_utf8();
        let id = match (first, ARROWS.iter().find(|arrow| arrow.0 == first)) {
            ('{', _) => {
                let options = self.list()?;
                let id = self.bars(from, options)?;
                self.expect("}").map(|()| id)?
            }
            ('*' | '∗', _) => self.star(from)?,
            (_, Some(&(_, ups))) => self.arrow(ups)?,
            _ => {
                self.at = from;
                return Ok(None);
            }
        };
        Ok(Some(id))
    }

    /// What follows the star at `from`. Where that may be meant as a product, it is refused.
    fn star(&mut self, from: usize) -> Result<FormId> {
        let has_count = self.ahead().starts_with(|c: char| c.is_ascii_digit());
        let is_after_braces = self.text[..from].ends_with('}');
        let star = self.count()?.unsigned_abs();
        let is_before_game = starts_game(self.ahead()) && (!has_count || self.ahead().starts_with(STARS));
        if is_before_game || has_count && is_after_braces {
            let error = self.error(from, "this star could be a nimber or a sign of multiplication");
            return Err(error.help("write a sum with `+`, and so many copies with a whole number first, as `3*{1|0}`"));
        }
        self.forms.of_atom(Atom::nimber(star))
    }

    /// What follows an arrow: a count, `[n]` for the sum of its first powers, or `<n>` for one of them.
    fn arrow(&mut self, ups: i64) -> Result<FormId> {
        let from = self.at;
        let closing = self.ahead().get(1..).map(|inner| inner.trim_start_matches(|c: char| c.is_ascii_digit()));
        let brackets = (self.ahead().chars().next(), closing.and_then(|closing| closing.chars().next()));
        let is_sum = brackets == (Some('['), Some(']'));
        let is_power = brackets == (Some('<'), Some('>')) && !self.ahead().starts_with("<>");
        if !is_sum && !is_power {
            let ups = self.count()?.checked_mul(ups).ok_or_else(|| self.error(from, "this count overflows"))?;
            return self.forms.of_atom(Atom { ups, ..Atom::default() });
        }
        self.at += 1;
        let count = self.count()?;
        self.at += 1;
        let star = self.forms.of_atom(Atom::nimber(1))?;
        let favoured = if ups > 0 { Side::Left } else { Side::Right };
        let mut before = FormId::ZERO;
        let mut sum = FormId::ZERO;
        for _ in 0..count {
            before = sum;
            sum = self.forms.of_options(enum_map! { side => vec![if side == favoured { before } else { star }] })?;
        }
        if is_power {
            let taken = self.forms.negative(before)?;
            sum = self.forms.add(sum, taken)?;
        }
        self.forms.times(sum, ups.unsigned_abs())
    }

    /// `{0 || 0 | -G}`, or for Right its negative.
    fn tiny(&mut self, favoured: Side) -> Result<FormId> {
        self.expect("(")?;
        let terms = self.sum()?;
        self.expect(")")?;
        let threat = self.total(&negated(terms))?;
        let inner = self.forms.of_options(Options::from_array([vec![FormId::ZERO], vec![threat]]))?;
        let tiny = self.forms.of_options(Options::from_array([vec![FormId::ZERO], vec![inner]]))?;
        if favoured == Side::Left { Ok(tiny) } else { self.forms.negative(tiny) }
    }

    fn position(&mut self, name: &str) -> Result<Vec<Term>> {
        let from = self.at;
        self.at += name.len();
        let arguments = if self.eat_any(&["("]) { self.arguments()? } else { Vec::new() };
        let id = (self.positions)(self.forms, name.trim_matches(['"', '\'']), &arguments)?;
        let text = self.text[from..self.at].trim().into();
        self.positions_read += 1;
        Ok(vec![Term { text, id, is_negated: false, position: Some(self.positions_read - 1) }])
    }

    /// Up to the closing bracket, as the words of a command line.
    fn arguments(&mut self) -> Result<Vec<String>> {
        let mut arguments = vec![String::new()];
        let mut depth = 0;
        let mut quote = None;
        while let Some(c) = self.ahead().chars().next() {
            self.at += c.len_utf8();
            match c {
                _ if quote == Some(c) => quote = None,
                _ if quote.is_some() => {}
                '"' | '\'' => quote = Some(c),
                ')' if depth == 0 => return Ok(arguments.iter().filter_map(|argument| as_word(argument)).collect()),
                ',' if depth == 0 => {
                    arguments.push(String::new());
                    continue;
                }
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth -= 1,
                _ => {}
            }
            arguments.last_mut().expect("there is one from the start").push(c);
        }
        Err(self.expected("`)`"))
    }
}

/// `rows = 2` as `rows=2`.
fn as_word(argument: &str) -> Option<String> {
    match argument.trim().split_once('=') {
        _ if argument.trim().is_empty() => None,
        Some((name, value)) if !name.contains(['"', '\'', '[']) => Some(format!("{}={}", name.trim(), value.trim())),
        _ => Some(argument.trim().into()),
    }
}

/// Whether `text` has a bar outside braces.
fn has_open_bar(text: &str) -> bool {
    let mut depth = 0;
    for c in text.chars() {
        match c {
            '{' => depth += 1,
            '}' => depth -= 1,
            '|' if depth == 0 => return true,
            _ => {}
        }
    }
    false
}

/// Whether `text` starts with a game that has neither a digit nor a sign in front.
fn starts_game(text: &str) -> bool {
    let is_start = |c: char| {
        c.is_alphabetic() || "{(\"'_./".contains(c) || STARS.contains(&c) || ARROWS.iter().any(|arrow| arrow.0 == c)
    };
    text.starts_with(is_start)
}

/// What follows a sign of multiplication at the start of `text`. Before a digit or a sign a star is none, since `2*3`
/// is 2 and a nimber, and `2*+1` a sum.
fn after_times(text: &str) -> Option<&str> {
    let after_dot = text.strip_prefix('.').filter(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
    let after_star = || text.trim_start().strip_prefix(STARS).filter(|rest| starts_game(rest.trim_start()));
    after_dot.or_else(after_star).or_else(|| text.trim_start().strip_prefix(['·', '×', '⋅']))
}

fn tiny_side(text: &str) -> Option<Side> {
    match text.get(..5)?.to_ascii_lowercase().as_str() {
        "tiny(" => Some(Side::Left),
        "miny(" => Some(Side::Right),
        _ => None,
    }
}

/// The game that `text` starts with: a name, a path, one of those in quotes, or an octal code before a bracket.
fn game_name(text: &str) -> Option<&str> {
    if let Some(quote) = text.chars().next().filter(|c| ['"', '\''].contains(c)) {
        return Some(&text[..text[1..].find(quote)? + 2]);
    }
    let is_inside = |&(at, c): &(usize, char)| match c {
        '-' => text[at + 1..].starts_with(char::is_alphanumeric),
        _ => c.is_alphanumeric() || "_./\\".contains(c),
    };
    let name = &text[..text.char_indices().find(|own| !is_inside(own)).map_or(text.len(), |(at, _)| at)];
    let first_word = name.split('-').next()?;
    let is_downs = first_word.starts_with('v') && first_word.chars().all(|c| c == 'v' || c.is_ascii_digit());
    let is_octal = crate::rules::octal::is_code(name) && text[name.len()..].starts_with('(');
    let is_word = name.starts_with(|c: char| c.is_alphabetic() || "_./\\".contains(c));
    (is_octal || is_word && !is_downs && tiny_side(text).is_none()).then_some(name)
}
