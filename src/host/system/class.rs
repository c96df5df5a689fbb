//! A `class Solution` as LeetCode has it: which of its methods is the solution, and how the fields get to it.

use super::source::{Language, Source};
use crate::error::{Error, Result, counted};
use crate::machine::Value;
use std::fmt::Write;

pub struct Method {
    pub name: String,
    arity: usize,
    is_public: bool,
    body: String,
}

/// `text` with spaces in place of its comments and of what stands in quotes.
pub fn code_only(text: &str, language: Language) -> String {
    let hidden: &[(&str, &str)] = match language {
        Language::Python => &[("#", "\n"), ("\"\"\"", "\"\"\""), ("'''", "'''"), ("\"", "\""), ("'", "'")],
        _ => &[("//", "\n"), ("/*", "*/"), ("\"", "\""), ("'", "'")],
    };
    let mut code = String::new();
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        // In C++, `1'000` has no quote in it.
        let is_separator = next == '\'' && language != Language::Python && code.ends_with(|c: char| c.is_ascii_digit());
        let Some((open, close)) = hidden.iter().find(|(open, _)| rest.starts_with(open) && !is_separator) else {
            code.push(next);
            rest = &rest[next.len_utf8()..];
            continue;
        };
        rest = &rest[open.len()..];
        while !rest.is_empty() && !rest.starts_with(close) {
            let skipped = if rest.starts_with('\\') && open == close { 2 } else { 1 };
            rest = &rest[rest.chars().take(skipped).map(char::len_utf8).sum()..];
        }
        rest = rest.strip_prefix(close).unwrap_or(rest);
        code += if *close == "\n" { "\n" } else { " " };
    }
    code
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn has_word(code: &str, word: &str) -> bool {
    code.split(|c| !is_in_name(c)).any(|own| own == word)
}

/// What is inside the bracket that `code` starts with, and what follows its partner.
fn bracketed(code: &str) -> (&str, &str) {
    let mut depth = 0;
    for (at, c) in code.char_indices() {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        if depth == 0 {
            return (&code[1.min(at)..at], &code[at + c.len_utf8()..]);
        }
    }
    (code, "")
}

fn count_parameters(list: &str) -> usize {
    let mut depth = 0;
    let parameters = list.split(|c: char| {
        depth += i32::from("([{<".contains(c)) - i32::from(")]}>".contains(c));
        depth == 0 && c == ','
    });
    parameters.filter(|parameter| !parameter.trim().is_empty()).count()
}

/// `class` is the code from the class's first line on.
fn python_methods(class: &str) -> Vec<Method> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines = class.lines().skip(1).filter(|line| !line.trim().is_empty());
    let lines: Vec<&str> = lines.take_while(|line| indent(line) > 0).collect();
    let starts_method = |line: &str| indent(line) == indent(lines[0]) && line.trim_start().starts_with("def ");
    let method = |lines: &[&str]| {
        let text = lines.join("\n");
        let head = text.trim_start().strip_prefix("def ")?;
        let name = head[..head.find('(')?].trim();
        let (parameters, body) = bracketed(&head[head.find('(')?..]);
        let arity = count_parameters(parameters) - usize::from(has_word(parameters, "self"));
        Some(Method { name: name.into(), arity, is_public: !name.starts_with('_'), body: body.into() })
    };
    lines.chunk_by(|_, next| !starts_method(next)).filter_map(method).collect()
}

/// The same in C++ and Java.
fn braced_methods(class: &str, language: Language) -> Vec<Method> {
    let mut methods = Vec::new();
    let (mut rest, _) = bracketed(&class[class.find('{').unwrap_or(0)..]);
    let mut is_in_public_part = class.starts_with("struct");
    while let Some(at) = rest.find(['{', ';']) {
        let head = &rest[..at];
        let body;
        (body, rest) = if rest[at..].starts_with(';') { ("", &rest[at + 1..]) } else { bracketed(&rest[at..]) };
        let mut labels =
            head.split(|c| !is_in_name(c)).filter(|word| ["public", "private", "protected"].contains(word));
        let label = labels.next_back().map(|label| label == "public");
        is_in_public_part = label.unwrap_or(is_in_public_part);
        let is_public = if language == Language::Java { label == Some(true) } else { is_in_public_part };
        let Some(open) = head.find('(').filter(|&open| !body.is_empty() && !head[..open].contains('=')) else {
            continue;
        };
        let name = head[..open].trim_end().rsplit(|c| !is_in_name(c)).next().unwrap_or_default();
        if name != "Solution" {
            methods.push(Method {
                name: name.into(),
                arity: count_parameters(bracketed(&head[open..]).0),
                is_public,
                body: body.into(),
            });
        }
    }
    methods
}

/// The method that is to be called with `fields` values; `None` if the source is a whole program.
pub fn solution_method(source: &Source, fields: usize) -> Result<Option<Method>> {
    let code = code_only(&source.text, source.language);
    let reads_input = match source.language {
        Language::Python => ["input", "stdin", "open", "fileinput"].iter().any(|word| {
            code.lines().any(|line| {
                line.contains(&format!("{word}(")) && has_word(line, word) || *word == "stdin" && has_word(line, word)
            })
        }),
        Language::Cpp => code.split_whitespace().collect::<String>().contains("main(") && has_word(&code, "main"),
        Language::Java => has_word(&code, "main"),
        _ => return Ok(None),
    };
    let is_start =
        |&at: &usize| !code[at..].split_once("Solution").is_some_and(|(_, after)| after.starts_with(is_in_name));
    let start = ["class Solution", "struct Solution"]
        .iter()
        .flat_map(|head| code.match_indices(head))
        .map(|(at, _)| at)
        .find(is_start);
    let (Some(start), false) = (start, reads_input) else { return Ok(None) };
    let all = if source.language == Language::Python {
        python_methods(&code[start..])
    } else {
        braced_methods(&code[start..], source.language)
    };
    let has_public = all.iter().any(|method| method.is_public);
    let is_helper =
        |method: &Method| all.iter().any(|other| other.name != method.name && has_word(&other.body, &method.name));
    let public = || all.iter().enumerate().filter(|(_, method)| method.is_public || !has_public);
    let mut entries: Vec<(usize, &Method)> = public().filter(|(_, method)| !is_helper(method)).collect();
    if entries.is_empty() {
        entries = public().collect();
    }
    let listed = || {
        entries
            .iter()
            .map(|(_, method)| format!("`{}` takes {}", method.name, method.arity))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let wanted = counted(fields, "argument");
    let error = match entries.iter().filter(|(_, method)| method.arity == fields).collect::<Vec<_>>()[..] {
        [&(at, _)] => return Ok(all.into_iter().nth(at)),
        [] => Error::input(format!("the class `Solution` has no public method that takes {wanted}"))
            .help("it is called with the fields of `input:`, in order, without `cases` and `len()`"),
        _ => Error::input(format!("the class `Solution` has several public methods that take {wanted}"))
            .help("remove the others, or make them private"),
    };
    Err(if entries.is_empty() { error } else { error.note(listed()) })
}

fn encode(value: &Value, out: &mut String) {
    match value {
        Value::Int(number) => _ = write!(out, "i {number} "),
        Value::Bool(truth) => _ = write!(out, "b {} ", u8::from(*truth)),
        Value::Text(_) => {
            _ = write!(out, "s {} ", value.len());
            value.leaves().iter().for_each(|code| _ = write!(out, "{code} "));
        }
        Value::List(items) => {
            _ = write!(out, "l {} ", items.len());
            items.iter().for_each(|item| encode(item, out));
        }
    }
}

/// What the programs in `harness` read: the list of all the cases. Each value is a letter for its kind and a number,
/// which for text and lists is the length; the codes or the elements follow.
pub fn encoded(cases: &[Vec<Value>]) -> String {
    let mut out = String::new();
    encode(&Value::List(cases.iter().cloned().map(Value::List).collect()), &mut out);
    out
}
