//! `zug period`.

use super::session::{Session, parse_count, with_checkpoint};
use super::terminal::{self, Status};
use super::values::Target;
use crate::error::{Result, commas};
use crate::render::bold;
use crate::{Growth, Period, ValueKind};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    Outcome,
    Grundy,
}

impl Kind {
    fn of_value(self) -> ValueKind {
        match self {
            Kind::Outcome => ValueKind::Outcome,
            Kind::Grundy => ValueKind::Grundy,
        }
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// The value whose period is wanted [default: grundy, where that is defined]
    #[arg(long)]
    value: Option<Kind>,
    /// The largest heap to look at [default: 1000000]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max: Option<i64>,
    /// Save the Grundy values to this file as they come, and resume from it
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<std::path::PathBuf>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

fn in_words(report: &Period) -> String {
    let values = if report.value == "grundy" { "Grundy values" } else { "outcomes" };
    let searched = commas(report.searched);
    let observed = format!("tested: this was seen up to heap {searched}, and may not last");
    if let (Some(start), Some(period)) = (report.preperiod, report.period) {
        let certainty = match &report.uncertified {
            Some(why) => format!("{observed}. No certificate: {why}"),
            None => "exact".into(),
        };
        let period = bold(&format!("period {}", commas(period)));
        return format!("The {values} have {period} from heap {} on.\nCertainty: {certainty}", commas(start));
    }
    if let Some(Growth { preperiod, period, saltus, .. }) = report.arithmetic {
        let growth = bold(&format!("grow by {saltus} every {period}"));
        return format!("The {values} {growth} from heap {} on.\nCertainty: {observed}", commas(preperiod));
    }
    let mut lines = vec![format!("{} in the {values} up to heap {searched}.", bold("No period"))];
    if let (Some(value), Some(heap)) = (report.largest, report.largest_at) {
        lines.push(format!("The largest value is {value}, first at heap {}.", commas(heap)));
    }
    lines.push(match report.last_loss {
        Some(heap) => format!("The last losing heap is {}.", commas(heap)),
        None => "No heap is lost.".into(),
    });
    lines.join("\n")
}

pub fn period(arguments: &Arguments, session: &Session) -> Result<Status> {
    let position = session.position(&arguments.target)?;
    let report = with_checkpoint(position, arguments.checkpoint.as_deref(), |position| {
        position.period(arguments.value.map(Kind::of_value), arguments.max)
    })?;
    if arguments.json {
        terminal::print_json(&report)?;
    } else {
        terminal::say(&in_words(&report))?;
    }
    Ok(Status::of(report.certainty.is_some()))
}
