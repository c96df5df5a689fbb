//! Questions about many positions.

use crate::{Failure, Reply};
use serde::{Deserialize, Serialize};
use zug::{Axis, Outcome, Position, Row, Sheet, ValueKind, Worth};

/// The most cells of a picture.
const MOST_DRAWN: usize = 1 << 26;
/// Among the outcomes, a cell that is no position; and among the numbers, one that has none.
const NO_OUTCOME: i8 = i8::MIN;
const NO_NUMBER: i64 = i64::MIN;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Text,
    Svg,
    Png,
}

#[derive(Serialize)]
struct Layout<'s> {
    axes: &'s [Axis],
    /// For each cell, if the sheet is of canonical forms or temperatures.
    labels: Option<Vec<Option<&'s str>>>,
}

fn sign(worth: Option<Worth>) -> i8 {
    match worth.map(Worth::outcome) {
        Some(Outcome::Win) => 1,
        Some(Outcome::Lose) => -1,
        Some(_) => 0,
        None => NO_OUTCOME,
    }
}

/// Eight bytes for the number of each cell, if the values are numbers; and then one for the outcome of each.
fn cells(sheet: &Sheet, kind: ValueKind) -> Vec<u8> {
    let mut bytes = Vec::new();
    if matches!(kind, ValueKind::Plies | ValueKind::Grundy | ValueKind::Score) {
        bytes.reserve_exact(9 * sheet.worths().len());
        for worth in sheet.worths() {
            bytes.extend(worth.and_then(Worth::number).unwrap_or(NO_NUMBER).to_ne_bytes());
        }
    }
    bytes.extend(sheet.worths().map(|worth| sign(worth).cast_unsigned()));
    bytes
}

pub fn sheet(position: &Position, kind: ValueKind, most: usize) -> Result<Reply, Failure> {
    let report = position.sheet(kind, most)?;
    let Some(sheet) = &report.value else { return Ok(Reply::of(&None::<Layout>)) };
    let has_labels = matches!(kind, ValueKind::Canonical | ValueKind::Temperature);
    let labels = has_labels.then(|| (0..sheet.worths().len()).map(|index| sheet.label(index)).collect());
    Ok(Reply::resting(&Layout { axes: sheet.axes(), labels }, &report).with_bytes(cells(sheet, kind)))
}

#[derive(Serialize)]
struct Rows<'t> {
    columns: &'t [String],
    rows: &'t [Row],
    outcomes: Vec<Outcome>,
}

pub fn rows(position: &Position, kind: ValueKind) -> Result<Reply, Failure> {
    let report = position.table(kind)?;
    let table = &report.value;
    let outcomes = table.rows.iter().map(|row| row.worth.outcome()).collect();
    Ok(Reply::resting(&Rows { columns: &table.columns, rows: &table.rows, outcomes }, &report))
}

pub fn picture(position: &Position, kind: ValueKind, format: Format) -> Result<Reply, Failure> {
    let report = position.sheet(kind, MOST_DRAWN)?;
    let sheet = report.value.as_ref().ok_or_else(|| Failure::input("a picture needs one to three ranged numbers"))?;
    let bytes = match format {
        Format::Text => sheet.text(false).into_bytes(),
        Format::Svg => sheet.svg().into_bytes(),
        Format::Png => sheet.png()?,
    };
    Ok(Reply::resting(&(), &report).with_bytes(bytes))
}
