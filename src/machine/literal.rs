//! Values as people type them on a command line: `1e18`, `10**18`, `4,2,5`, `[[1,2],[2,3]]`.

use super::Value;
use crate::error::brief;
use crate::rules::Type;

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
            let inside = bracketed(trimmed).unwrap_or(trimmed).trim();
            // `[1,2]` for a list of lists is its one row.
            let is_row = matches!(ty.word(0), Type::List(_)) && !inside.is_empty() && !inside.starts_with(['[', '(']);
            let lines = is_row && inside.contains('\n');
            let mut items = if is_row {
                inside.lines().filter(|line| !line.trim().is_empty()).collect()
            } else {
                pieces(inside, |c| c == ',')
            };
            if items.last() == Some(&"") {
                items.pop();
            }
            if !lines
                && !is_row
                && (*ty.word(0) != Type::Text || inside.contains('\n'))
                && !matches!(ty, Type::Tuple(_))
            {
                let words = |item| {
                    pieces(item, char::is_whitespace)
                        .into_iter()
                        .filter(move |word| !word.is_empty() || item.is_empty())
                };
                items = items.into_iter().flat_map(words).collect();
            }
            if matches!(ty, Type::Tuple(fields) if fields.len() != items.len()) {
                return Err(format!("`{}` is not of the type `{ty}`", brief(text)));
            }
            items
                .iter()
                .enumerate()
                .map(|(at, item)| parse_value(item, ty.word(at)))
                .collect::<Result<_, _>>()
                .map(Value::List)
        }
        _ => parse_integer(trimmed).map(Value::Int),
    }
}
