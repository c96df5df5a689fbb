//! Values as people type them on a command line: `1e18`, `10**18`, `4,2,5`, `[[1,2],[2,3]]`.

use super::Value;
use crate::error::brief;
use crate::rules::Type;

/// What spreadsheets put between thousands, of the characters that can also part two numbers.
const THOUSANDS_MARKS: [char; 4] = [',', '\u{a0}', '\u{2009}', '\u{202f}'];

/// A sum of terms such as `2*10**5`, `1.5e3` and `1_000`.
pub fn parse_integer(text: &str) -> Result<i64, String> {
    if let Ok(value) = text.parse() {
        return Ok(value);
    }
    let plain: String = text.trim().chars().filter_map(crate::syntax::plain).filter(|&c| c != '_').collect();
    let plain = plain.to_lowercase().replace("**", "^").replace("e+", "e").replace('-', "+-");
    let mut total = Some(0i128);
    for term in plain.strip_prefix('+').unwrap_or(&plain).split('+').map(str::trim) {
        let mut product = Some(if term.starts_with('-') { -1i128 } else { 1 });
        for factor in term.strip_prefix('-').unwrap_or(term).split('*') {
            let value = power(factor.trim()).ok_or_else(|| format!("`{}` is not a whole number", brief(text)))?;
            product = product.zip(value).and_then(|(a, b)| a.checked_mul(b));
        }
        total = total.zip(product).and_then(|(a, b)| a.checked_add(b));
    }
    total.and_then(|total| total.try_into().ok()).ok_or_else(|| format!("`{}` does not fit in 64 bits", brief(text)))
}

/// `None` where it is no whole number, and `Some(None)` where it is too large.
fn power(text: &str) -> Option<Option<i128>> {
    let digits =
        |text: &str| (!text.is_empty() && text.bytes().all(|c| c.is_ascii_digit())).then(|| text.parse::<i128>().ok());
    let raise = |base: Option<i128>, exponent: Option<i128>| base?.checked_pow(exponent?.try_into().ok()?);
    if let Some((base, exponent)) = text.split_once('^') {
        return Some(raise(digits(base)?, digits(exponent)?));
    }
    if let Some((base, rest)) =
        [(16, "0x"), (2, "0b")].iter().find_map(|(base, prefix)| Some((base, text.strip_prefix(prefix)?)))
    {
        return i128::from_str_radix(rest, *base).ok().map(Some);
    }
    let Some((mantissa, exponent)) = text.split_once('e') else { return digits(text) };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let exponent = digits(exponent)?.map(|exponent| exponent - fraction.len() as i128);
    let mantissa = digits(&format!("{whole}{fraction}"))?;
    (exponent.is_none_or(|exponent| exponent >= 0)).then(|| mantissa?.checked_mul(raise(Some(10), exponent)?))
}

/// The pieces of `text` between separators that stand outside brackets and quotes.
pub fn pieces(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<&str> {
    let mut depth = 0i64;
    let mut quote = None;
    let split = text.split(|c: char| {
        match (c, quote) {
            ('"' | '\'', None) => quote = Some(c),
            (_, Some(open)) => quote = (c != open).then_some(open),
            ('[' | '(', _) => depth += 1,
            (']' | ')', _) => depth -= 1,
            _ => return depth == 0 && is_separator(c),
        }
        false
    });
    split.map(str::trim).collect()
}

/// What is inside a pair of brackets round all of `text`.
fn bracketed(text: &str) -> Option<&str> {
    let inside = text.strip_prefix(['[', '('])?.strip_suffix([']', ')'])?;
    (pieces(text, |c| c == ',' || c.is_whitespace()).len() == 1).then_some(inside)
}

/// Whether `after` starts as the digits after a mark between thousands do, and `before` ends as those before it.
fn may_group_thousands(before: &str, after: &str) -> bool {
    let is_digit = |c: &char| c.is_ascii_digit();
    (1..=3).contains(&before.chars().rev().take_while(is_digit).count())
        && after.chars().take_while(is_digit).count() == 3
}

/// What stands between two numbers of a list.
struct Gap<'t> {
    text: &'t str,
    /// With the number on each side.
    around: &'t str,
    may_group_thousands: bool,
}

fn gaps(text: &str) -> impl Iterator<Item = Gap<'_>> {
    let is_separator = |c: char| c == ',' || c.is_whitespace();
    let mut rest = text.trim_matches(is_separator);
    let next = move || {
        let (before, from_gap) = rest.split_at(rest.find(is_separator)?);
        let after = from_gap.trim_start_matches(is_separator);
        let around = &rest[..rest.len() - after.trim_start_matches(|c| !is_separator(c)).len()];
        rest = after;
        let is_digit = |c: char| c.is_ascii_digit();
        let is_between_numbers = before.ends_with(is_digit) && after.trim_start_matches('-').starts_with(is_digit);
        let text = &from_gap[..from_gap.len() - after.len()];
        Some(is_between_numbers.then(|| Gap { text, around, may_group_thousands: may_group_thousands(before, after) }))
    };
    std::iter::from_fn(next).flatten()
}

/// An error if what parts two numbers in `text` may as well be inside one, as in `3 14 1,200`. With `has_rows`, the end
/// of a line is no separator.
fn require_plain_separators(text: &str, has_rows: bool) -> Result<(), String> {
    let separators = || gaps(text).filter(|gap| !(gap.text.contains('\n') && (has_rows || gap.text.contains(','))));
    let Some(first) = separators().next() else { return Ok(()) };
    let has_bare_spaces = separators().any(|gap| !gap.text.contains(','));
    let is_mixed = separators().any(|gap| gap.text != first.text);
    let is_doubtful = |gap: &Gap| {
        let is_mark = gap.text.starts_with(THOUSANDS_MARKS) && gap.text.chars().count() == 1;
        // Nobody writes a number of a list as `000`.
        let has_leading_zero = gap.around.split(gap.text).last().is_some_and(|digits| digits.starts_with('0'));
        gap.text.contains(',') && has_bare_spaces
            || gap.may_group_thousands && is_mixed && (is_mark || gap.text == " " && has_leading_zero)
    };
    match separators().find(is_doubtful) {
        Some(gap) => Err(format!(
            "the separators are mixed, so `{}` could be one number or two; use one kind, and none inside a number",
            brief(gap.around)
        )),
        None => Ok(()),
    }
}

fn holds_numbers(ty: &Type) -> bool {
    match ty {
        Type::Text => false,
        Type::List(element) => holds_numbers(element),
        Type::Tuple(fields) => fields.iter().all(holds_numbers),
        _ => true,
    }
}

/// The elements of a list or a tuple of the type `ty`, from what stands inside its brackets.
fn elements<'t>(inside: &'t str, ty: &Type) -> Result<Vec<&'t str>, String> {
    // `[1,2]` for a list of lists is its one row.
    let has_rows = matches!(ty, Type::List(row) if matches!(**row, Type::List(_) | Type::Tuple(_)))
        && !inside.starts_with(['[', '(']);
    if holds_numbers(ty) {
        require_plain_separators(inside, has_rows)?;
    }
    if has_rows {
        return Ok(inside.lines().filter(|line| !line.trim().is_empty()).collect());
    }
    let mut items = pieces(inside, |c| c == ',');
    if items.last() == Some(&"") {
        items.pop();
    }
    let is_parted_by_spaces = match ty {
        Type::Tuple(fields) => items.len() < fields.len(),
        _ => *ty.word(0) != Type::Text || inside.contains('\n'),
    };
    if !is_parted_by_spaces {
        return Ok(items);
    }
    let words = |item: &'t str| {
        pieces(item, char::is_whitespace).into_iter().filter(move |word| !word.is_empty() || item.is_empty())
    };
    Ok(items.into_iter().flat_map(words).collect())
}

/// Reads `text` as a value of type `ty`.
pub fn parse_value(text: &str, ty: &Type) -> Result<Value, String> {
    let trimmed = text.trim();
    match ty {
        Type::Text => {
            let unquoted = ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote));
            Ok(unquoted.unwrap_or(text).into())
        }
        Type::Bool => match &*trimmed.to_lowercase() {
            "1" | "true" => Ok(true.into()),
            "0" | "false" => Ok(false.into()),
            _ => Err(format!("`{}` is not 1, 0, true or false", brief(text))),
        },
        Type::List(_) | Type::Tuple(_) => {
            let items = elements(bracketed(trimmed).unwrap_or(trimmed).trim(), ty)?;
            if matches!(ty, Type::Tuple(fields) if fields.len() != items.len()) {
                return Err(format!("`{}` is not of the type `{ty}`", brief(text)));
            }
            let values = items.iter().enumerate().map(|(at, item)| parse_value(item, ty.word(at)));
            values.collect::<Result<_, _>>().map(Value::List)
        }
        _ if trimmed.is_empty() => Err("a number is missing".into()),
        _ => parse_integer(trimmed).map(Value::Int),
    }
}
