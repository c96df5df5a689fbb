//! `zug table`.

use super::discover::OnDemand;
use super::files;
use super::session::Session;
use super::terminal::{self, Status};
use super::values::Target;
use crate::error::{Error, Result};
use crate::{Counts, Need, Position, Row, UnprovedLaw, Value, ValueKind, Worth};
use std::io::Write;

/// The most positions that are laid out as text, or as a picture.
const MAX_TEXT: usize = 1 << 22;
const MAX_PICTURE: usize = 1 << 26;
/// With wider cells, each position gets a line.
const MAX_CELL_WIDTH: usize = 24;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Shown {
    Outcome,
    Grundy,
    Plies,
    Score,
    Canonical,
    Temperature,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Csv,
    Json,
    #[value(skip)]
    Png,
    #[value(skip)]
    Svg,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// The value to show
    #[arg(long, default_value = "outcome")]
    value: Shown,
    /// Only count the wins, losses and draws
    #[arg(long)]
    count: bool,
    /// Take every position that play can reach from the start
    #[arg(long)]
    reachable: bool,
    /// [default: text, or by the extension of FILE]
    #[arg(long)]
    format: Option<Format>,
    /// Write to a .txt, .csv, .json, .png or .svg file
    #[arg(short, long, value_name = "FILE")]
    output: Option<std::path::PathBuf>,
    #[command(flatten)]
    laws: OnDemand,
}

impl Arguments {
    fn kind(&self) -> ValueKind {
        match self.value {
            Shown::Outcome => ValueKind::Outcome,
            Shown::Grundy => ValueKind::Grundy,
            Shown::Plies => ValueKind::Plies,
            Shown::Score => ValueKind::Score,
            Shown::Canonical => ValueKind::Canonical,
            Shown::Temperature => ValueKind::Temperature,
        }
    }

    fn format(&self) -> Result<Format> {
        match (self.output.as_deref().map(files::extension).as_deref(), self.format) {
            (Some("png" | "svg"), _) if self.count || self.format.is_some() => {
                Err(Error::input("a picture takes neither `--count` nor `--format`"))
            }
            (Some("png" | "svg"), _) if matches!(self.value, Shown::Canonical | Shown::Temperature) => {
                Err(Error::input("a table of partizan values has no picture").help("`zug value -o` draws one value"))
            }
            (Some("png"), _) => Ok(Format::Png),
            (Some("svg"), _) => Ok(Format::Svg),
            (_, Some(format)) => Ok(format),
            (Some("csv"), _) => Ok(Format::Csv),
            (Some("json"), _) => Ok(Format::Json),
            (None | Some("txt" | ""), _) => Ok(Format::Text),
            (Some(other), _) => Err(Error::input(format!("`.{other}` is not a format"))
                .help("use .txt, .csv, .json, .png or .svg, or give `--format`")),
        }
    }
}

/// What a table has rested on.
type Written = Result<Vec<UnprovedLaw>>;

fn worth_text(worth: Worth) -> Option<String> {
    match worth {
        Worth::Outcome(outcome) => Some(outcome.name().into()),
        _ => worth.number().map(|number| number.to_string()),
    }
}

/// A cell that a spreadsheet keeps as text, whatever is in it.
fn csv_cell(value: &Value) -> String {
    let text = value.bare();
    let could_be_formula = matches!(value, Value::Text(_)) && text.starts_with(['=', '+', '-', '@', '\t', '\r']);
    if could_be_formula { format!("'{text}") } else { text }
}

fn csv_worth(row: &Row) -> String {
    match row.notation.as_ref().map(|notation| notation.plain.as_deref().unwrap_or("")) {
        Some(plain) if plain.parse::<i64>().is_ok() => plain.into(),
        Some(plain) => csv_cell(&plain.into()),
        None => worth_text(row.worth).unwrap_or_default(),
    }
}

fn csv_written(result: csv::Result<()>) -> Result<()> {
    terminal::written(result.map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => std::io::Error::other(format!("{other:?}")),
    }))
}

fn write_csv(position: &Position, kind: ValueKind, out: &mut dyn Write) -> Written {
    let mut writer = csv::Writer::from_writer(out);
    // It is held back, so that a table that fails at once prints nothing.
    let mut header = Some(position.columns(kind)?);
    let report = position.rows(kind, |row| {
        if let Some(header) = header.take() {
            csv_written(writer.write_record(header))?;
        }
        csv_written(writer.write_record(row.cells.iter().map(csv_cell).chain([csv_worth(row)])))
    })?;
    if let Some(header) = header {
        csv_written(writer.write_record(header))?;
    }
    terminal::written(writer.flush())?;
    Ok(report.unproved)
}

fn write_json(position: &Position, kind: ValueKind, out: &mut dyn Write) -> Written {
    let mut is_first = true;
    let report = position.rows(kind, |row| {
        terminal::written(out.write_all(if is_first { b"[\n" } else { b",\n" }))?;
        is_first = false;
        terminal::written(serde_json::to_writer(&mut *out, row).map_err(Into::into))
    })?;
    terminal::written(writeln!(out, "{}\n]", if is_first { "[" } else { "" }))?;
    Ok(report.unproved)
}

/// As `x=1 y=2 outcome=win`.
fn write_lines(position: &Position, kind: ValueKind, out: &mut dyn Write) -> Written {
    let columns = position.columns(kind)?;
    let write = |row: &Row| {
        let last = row.notation.as_ref().map_or_else(|| worth_text(row.worth), |notation| Some(notation.text.clone()));
        let cells = row.cells.iter().map(Value::bare).chain(last);
        let named: Vec<String> = columns.iter().zip(cells).map(|(name, cell)| format!("{name}={cell}")).collect();
        terminal::written(writeln!(out, "{}", named.join(" ")))
    };
    Ok(position.rows(kind, write)?.unproved)
}

fn write_text(position: &Position, kind: ValueKind, out: &mut dyn Write, is_screen: bool) -> Written {
    let report = position.sheet(kind, MAX_TEXT)?;
    match report.value.filter(|sheet| sheet.cell_width() <= MAX_CELL_WIDTH) {
        Some(sheet) if is_screen => terminal::say(&sheet.text(true))?,
        Some(sheet) => terminal::written(writeln!(out, "{}", sheet.text(false)))?,
        None => return write_lines(position, kind, out),
    }
    Ok(report.unproved)
}

fn write_picture(position: &Position, kind: ValueKind, format: Format, out: &mut dyn Write) -> Written {
    let report = position.sheet(kind, MAX_PICTURE)?;
    let Some(sheet) = report.value else {
        let error = Error::input("a picture needs one to three ranged numbers");
        return Err(error.help("give ranges such as `x=0..100 y=0..100`"));
    };
    let bytes = if format == Format::Png { sheet.png()? } else { sheet.svg().into_bytes() };
    terminal::written(out.write_all(&bytes))?;
    Ok(report.unproved)
}

fn write_counts(position: &Position, format: Format, out: &mut dyn Write) -> Written {
    let report = position.count()?;
    let Counts { win, lose, draw } = report.value;
    match format {
        Format::Json => {
            terminal::written(serde_json::to_writer(&mut *out, &report.value).map_err(Into::into))?;
            terminal::written(writeln!(out))?;
        }
        Format::Csv => {
            let mut writer = csv::Writer::from_writer(out);
            csv_written(writer.serialize(report.value))?;
            terminal::written(writer.flush())?;
        }
        _ => terminal::written(writeln!(out, "win={win} lose={lose} draw={draw}"))?,
    }
    Ok(report.unproved)
}

pub fn table(arguments: &Arguments, session: &Session) -> Result<Status> {
    let mut position = session.position(&arguments.target)?;
    if arguments.reachable {
        position = position.reachable();
    }
    let format = arguments.format()?;
    let kind = arguments.kind();
    let equipped = arguments.laws.equip(position, Need::Table(kind), session)?;
    let position = &equipped.position;
    let mut unproved = Vec::new();
    let mut write = |out: &mut dyn Write| {
        unproved = match format {
            _ if arguments.count => write_counts(position, format, out)?,
            Format::Text => write_text(position, kind, out, arguments.output.is_none())?,
            Format::Csv => write_csv(position, kind, out)?,
            Format::Json => write_json(position, kind, out)?,
            Format::Png | Format::Svg => write_picture(position, kind, format, out)?,
        };
        terminal::written(out.flush())
    };
    match &arguments.output {
        Some(path) => files::write_whole(path, write)?,
        None => write(&mut terminal::Lazy::default())?,
    }
    equipped.note_unproved(&unproved);
    Ok(Status::Answered)
}
