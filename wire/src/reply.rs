//! What comes back.

use serde::Serialize;
use zug::{Certainty, ErrorKind, Problem, Report};

/// An answer.
pub struct Reply {
    value: String,
    pub(crate) certainty: Option<Certainty>,
    /// What a person should be told beside it, such as a law that has no proof.
    pub(crate) notes: Vec<String>,
    /// What is too bulky for JSON: the cells of a sheet, or a picture.
    pub bytes: Vec<u8>,
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key of a report is text")
}

impl Reply {
    pub(crate) fn of(value: &impl Serialize) -> Self {
        Self { value: to_json(value), certainty: None, notes: Vec::new(), bytes: Vec::new() }
    }

    /// `value`, which rests on what `report` does.
    pub(crate) fn resting<T>(value: &impl Serialize, report: &Report<T>) -> Self {
        let notes = report.unproved.iter().map(ToString::to_string).collect();
        Self { certainty: Some(report.certainty), notes, ..Self::of(value) }
    }

    pub(crate) fn with_bytes(self, bytes: Vec<u8>) -> Self {
        Self { bytes, ..self }
    }

    /// All but the bytes.
    pub fn json(&self) -> String {
        let certainty = to_json(&self.certainty);
        format!(r#"{{"value":{},"certainty":{certainty},"notes":{}}}"#, self.value, to_json(&self.notes))
    }
}

/// A report under the keys of the program's JSON, and in words.
#[derive(Serialize)]
pub(crate) struct Worded<'r, T> {
    #[serde(flatten)]
    pub report: &'r T,
    pub text: String,
}

/// Why there is no answer.
#[derive(Serialize)]
pub struct Failure {
    kind: &'static str,
    text: String,
    problems: Vec<Problem>,
    remedy: Option<String>,
}

impl Failure {
    pub(crate) fn input(why: impl ToString) -> Self {
        zug::Error::from(std::io::Error::other(why.to_string())).into()
    }

    /// A fault of zug's own.
    pub fn internal(why: &str) -> Self {
        Self { kind: "internal", ..Self::input(format!("zug has failed, which is a bug: {why}")) }
    }

    /// As an object with the one key `error`.
    pub fn json(&self) -> String {
        format!(r#"{{"error":{}}}"#, to_json(self))
    }
}

impl From<zug::Error> for Failure {
    fn from(error: zug::Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::Rules => "rules",
            ErrorKind::Input => "input",
            ErrorKind::Limit => "limit",
            ErrorKind::FalseLaw => "false_law",
            ErrorKind::Cancelled => "cancelled",
            _ => "internal",
        };
        Self { kind, text: error.to_string(), problems: error.problems(), remedy: error.remedy_name() }
    }
}
