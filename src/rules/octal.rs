//! Octal codes, written out as ordinary rules.
//!
//! Digit `k` after the point says what may be left when `k` counters are taken from a heap: 1 allows nothing, 2 one
//! heap and 4 two heaps. A 4 before the point allows a heap to be broken in two without taking any.

use crate::error::{Error, Result};
use std::fmt::Write;

/// Whether `name` is meant as a code, be it a valid one or not.
pub fn is_code(name: &str) -> bool {
    name.split_once('.').is_some_and(|(a, b)| name.len() > 1 && a.chars().chain(b.chars()).all(|c| c.is_ascii_digit()))
}

pub fn rules(code: &str) -> Result<String> {
    let (whole, fraction) = code.split_once('.').unwrap_or((code, ""));
    let digits = [if whole.is_empty() { "0" } else { whole }, fraction].concat();
    if !["", "0", "4"].contains(&whole) || digits.contains(['8', '9']) || digits.bytes().all(|digit| digit == b'0') {
        let hint = "a code is 0 or 4, a point, and digits from 0 to 7, not all 0: Kayles is 0.77";
        return Err(Error::input(format!("`{code}` is not an octal code")).help(hint));
    }
    let mut text = format!(
        "# The octal game {code}: take counters from one heap, and perhaps break the rest in two.\nstate n: 0..\n"
    );
    for (k, digit) in digits.bytes().map(|digit| digit - b'0').enumerate() {
        let guard = ["", &format!(" if n == {k}"), &format!(" if n > {k}"), ""][usize::from(digit & 3)].to_string();
        if digit & 3 != 0 {
            _ = write!(text, "\nmove take_{k}{guard}:\n    n -= {k}\n");
        }
        if digit & 4 != 0 {
            let (rest, half) =
                if k == 0 { ("n".into(), "n".into()) } else { (format!("n - {k}"), format!("(n - {k})")) };
            _ = write!(text, "\nmove break_{k}(left in 1..{half} // 2):\n    split left, {rest} - left\n");
        }
    }
    Ok(text)
}
