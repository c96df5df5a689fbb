//! Text as people save it, and places in it.

use std::ops::Range;

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end.max(self.start) }
    }
}

#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: unix_lines(text.trim_start_matches('\u{feff}').into()) }
    }

    /// Counts from 1.
    pub fn line(&self, span: Span) -> usize {
        1 + self.text[..span.start as usize].matches('\n').count()
    }

    /// Counts characters, from 1.
    pub fn column(&self, span: Span) -> usize {
        1 + self.text[..span.start as usize].chars().rev().take_while(|&c| c != '\n').count()
    }

    pub fn first_line_of(&self, span: Span) -> Range<usize> {
        let start = span.start as usize;
        let end = span.end as usize;
        start..self.text[start..end].find('\n').map_or(end, |length| start + length)
    }

    pub fn quote(&self, span: Span) -> &str {
        &self.text[self.first_line_of(span)]
    }
}

fn unix_lines(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark, into text with `\n` line ends.
#[cfg(feature = "system")]
pub fn decode(bytes: Vec<u8>) -> crate::error::Result<String> {
    use crate::Error;

    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks();
        let text = String::from_utf16(&pairs.iter().map(|&pair| unit(pair)).collect::<Vec<_>>());
        text.ok().filter(|_| odd.is_empty()).ok_or_else(|| Error::input("it starts as UTF-16, but is damaged"))
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => utf16(&bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => utf16(&bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
            Error::input(format!("line {line} is neither UTF-8 nor UTF-16")).help("save the file as UTF-8")
        })?,
    };
    Ok(unix_lines(if text.starts_with('\u{feff}') { text.trim_start_matches('\u{feff}').into() } else { text }))
}

/// The plain form of a space or minus sign pasted from a web page; `None` for an invisible character.
pub fn plain(c: char) -> Option<char> {
    match c {
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{1a}' => None,
        '\u{2010}'..='\u{2014}' | '\u{2212}' | '\u{ff0d}' => Some('-'),
        '\n' | '\t' => Some(c),
        _ if c.is_whitespace() => Some(' '),
        _ => Some(c),
    }
}
