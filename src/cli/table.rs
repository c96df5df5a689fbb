//! `zug table`.

use super::session::{Loaded, Session};
use super::values::{Given, Target, json};
use super::{Status, files, terminal};
use crate::error::{Error, Result, commas};
use crate::machine::Value;
use crate::render::sheet::{Axis, Sheet};
use crate::render::{picture, words};
use crate::rules::Variable;
use crate::solve::Goal;
use crate::solve::table::{Row, Table};
use std::io::Write;

/// The most positions that are laid out as text, or as a picture.
const MAX_TEXT: usize = 1 << 22;
const MAX_PICTURE: usize = 1 << 26;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Shown {
    Outcome,
    Grundy,
    Plies,
    Score,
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
}

/// A cell that a spreadsheet keeps as text, whatever is in it.
fn csv_text(text: &str) -> String {
    let guarded = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.into() };
    if guarded.contains([',', '"', '\n', '\r']) || guarded.is_empty() {
        format!("\"{}\"", guarded.replace('"', "\"\""))
    } else {
        guarded
    }
}

/// The value's column keeps its name, so a variable that has the same is called `state.score` or `param.score`.
fn column_name(variable: &Variable, goal: Goal) -> String {
    match variable.global {
        _ if variable.name != goal.name() => variable.name.clone(),
        Some(_) => format!("param.{}", variable.name),
        None => format!("state.{}", variable.name),
    }
}

fn write_rows(table: &mut Table, loaded: &Loaded, format: Format, out: &mut dyn Write) -> Result<()> {
    let (goal, columns, with_turn) = (table.goal, table.columns(), table.reachable && !loaded.rules.impartial);
    let mut names: Vec<String> =
        columns.iter().map(|&variable| column_name(&loaded.rules.variables[variable], goal)).collect();
    names.extend(with_turn.then(|| "turn".into()));
    names.push(goal.name().into());
    let (mut line, mut count) = (
        if format == Format::Json {
            "[".into()
        } else if format == Format::Csv {
            names.join(",") + "\n"
        } else {
            String::new()
        },
        0,
    );
    table.each(&mut |Row { values, turn, value }| {
        let turn = with_turn.then(|| Value::from(&*loaded.rules.players[turn as usize]));
        let shown = match goal {
            Goal::Outcome => Some(words::outcome(value).into()),
            Goal::Plies => Goal::plies(value).map(Value::Int),
            _ => Some(Value::Int(value)),
        };
        let cells = columns
            .iter()
            .map(|&variable| values[variable].as_ref())
            .chain(turn.as_ref().map(Some))
            .chain([shown.as_ref()]);
        match format {
            Format::Json => {
                let row: serde_json::Map<_, _> =
                    names.iter().zip(cells).map(|(name, cell)| (name.to_string(), cell.map(json).into())).collect();
                line += &format!("{}\n{}", if count > 0 { "," } else { "" }, serde_json::Value::from(row));
            }
            Format::Csv => {
                let cell =
                    |cell: &Value| if cell.number().is_some() { cell.to_string() } else { csv_text(&cell.bare()) };
                line += &(cells.map(|value| value.map_or(String::new(), cell)).collect::<Vec<_>>().join(",") + "\n");
            }
            _ => {
                let named: Vec<String> = names
                    .iter()
                    .zip(cells)
                    .filter_map(|(name, cell)| Some(format!("{name}={}", cell?.bare())))
                    .collect();
                line += &(named.join(" ") + "\n");
            }
        }
        count += 1;
        terminal::written(out.write_all(std::mem::take(&mut line).as_bytes()))
    })?;
    terminal::written(
        write!(out, "{line}{}", if format == Format::Json { "\n]\n" } else { "" }).and_then(|()| out.flush()),
    )
}

/// The table laid out along its ranged variables; `None` where they are not one to three numbers.
fn sheet(table: &mut Table, loaded: &Loaded, title: &str, most: usize) -> Result<Option<Sheet>> {
    let Some(ranges) = table.axes()?.filter(|ranges| (1..=3).contains(&ranges.len())) else { return Ok(None) };
    let size = ranges
        .iter()
        .try_fold(1usize, |size, axis| size.checked_mul(axis.1.len().try_into().ok()?))
        .filter(|&size| size <= most);
    let size = size.ok_or_else(|| {
        Error::limit(format!("the table has more than the {} positions that can be laid out", commas(most)))
            .help("use `--count` or `--format csv`")
    })?;
    let axes = ranges
        .iter()
        .map(|(variable, range)| Axis {
            name: loaded.rules.variables[*variable].name.clone(),
            low: range.low as i64,
            len: range.len() as usize,
        })
        .collect();
    let mut claim = loaded.settings.budget.claim();
    let mut sheet = Sheet { title: title.into(), axes, goal: table.goal, cells: claim.filled(Sheet::EMPTY, size)? };
    table.each(&mut |row| {
        let offset = |variable: usize| row.values[variable].as_ref().and_then(Value::number).map_or(0, i128::from);
        sheet.cells[ranges.iter().fold(0, |index, (variable, range)| {
            index * range.len() as usize + (offset(*variable) - range.low) as usize
        })] = row.value;
        Ok(())
    })?;
    Ok(Some(sheet))
}

pub fn table(arguments: &Arguments, session: &Session) -> Result<Status> {
    let loaded = session.load(&arguments.target.game)?;
    let Given { narrowings, turn } = Given::parse(&loaded.rules, &arguments.target.values)?;
    let goal = [Goal::Outcome, Goal::Plies, Goal::Grundy, Goal::Score][[0, 2, 1, 3][arguments.value as usize]];
    let mut table = Table::new(
        &loaded.program,
        &loaded.settings,
        narrowings,
        turn,
        if arguments.count { Goal::Outcome } else { goal },
        arguments.reachable,
    )?;
    let format = match (arguments.output.as_deref().map(files::extension).as_deref(), arguments.format) {
        (Some("png" | "svg"), _) if arguments.count || arguments.format.is_some() => {
            return Err(Error::input("a picture takes neither `--count` nor `--format`"));
        }
        (Some("png"), _) => Format::Png,
        (Some("svg"), _) => Format::Svg,
        (_, Some(format)) => format,
        (Some("csv"), _) => Format::Csv,
        (Some("json"), _) => Format::Json,
        (None | Some("txt" | ""), _) => Format::Text,
        (Some(other), _) => {
            return Err(Error::input(format!("`.{other}` is not a format"))
                .help("use .txt, .csv, .json, .png or .svg, or give `--format`"));
        }
    };
    let title = std::path::Path::new(&arguments.target.game)
        .file_name()
        .map_or(String::new(), |name| name.to_string_lossy().trim_end_matches(".zug").into());
    let mut write = |out: &mut dyn Write, is_screen: bool| {
        let bytes = match format {
            _ if arguments.count => {
                let crate::solve::Counts { win, lose, draw } = table.count()?;
                match format {
                    Format::Json => format!("{}\n", serde_json::json!({"win": win, "lose": lose, "draw": draw})),
                    Format::Csv => format!("win,lose,draw\n{win},{lose},{draw}\n"),
                    _ => format!("win={win} lose={lose} draw={draw}\n"),
                }
                .into_bytes()
            }
            Format::Png | Format::Svg => {
                let unfit = || {
                    Error::input("a picture needs one to three ranged numbers")
                        .help("give ranges such as `x=0..100 y=0..100`")
                };
                let drawing = picture::draw(&sheet(&mut table, &loaded, &title, MAX_PICTURE)?.ok_or_else(unfit)?);
                if format == Format::Png { drawing.png()? } else { drawing.svg().into_bytes() }
            }
            Format::Text if let Some(sheet) = sheet(&mut table, &loaded, &title, MAX_TEXT)? => {
                if is_screen {
                    return terminal::say(&sheet.text());
                }
                (anstream::adapter::strip_str(&sheet.text()).to_string() + "\n").into_bytes()
            }
            _ => return write_rows(&mut table, &loaded, format, out),
        };
        terminal::written(out.write_all(&bytes).and_then(|()| out.flush()))
    };
    match &arguments.output {
        Some(path) => files::write_whole(path, |out| write(out, false))?,
        None => write(&mut terminal::Lazy::default(), true)?,
    }
    loaded.note_unproved(&table.laws_used);
    std::mem::forget(table);
    Ok(Status::Answered)
}
