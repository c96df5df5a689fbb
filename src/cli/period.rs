//! `zug period`.

use super::session::{Session, parse_count};
use super::values::{Given, Target};
use super::{Status, checkpoint, terminal};
use crate::error::{Error, Result, commas};
use crate::machine::Setup;
use crate::render::bold;
use crate::rules::Type;
use crate::solve::survey::Survey;
use crate::solve::{Goal, Settings, Solver};
use serde_json::json;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Kind {
    Outcome,
    Grundy,
}

impl Kind {
    pub fn goal(self) -> Goal {
        if self == Kind::Grundy { Goal::Grundy } else { Goal::Outcome }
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

fn in_words(survey: &Survey) -> String {
    let values = if survey.goal == Goal::Grundy { "Grundy values" } else { "outcomes" };
    let observed = format!("tested: this was seen up to heap {}, and may not last", commas(survey.looked));
    let seen = |why: &Option<String>| {
        why.as_ref().map_or(observed.clone(), |why| format!("{observed}. No certificate: {why}"))
    };
    match (survey.repeat, survey.growth) {
        (Some((start, period)), _) => {
            let certainty = survey.uncertified.as_ref().map_or("exact".into(), |_| seen(&survey.uncertified));
            format!(
                "The {values} have {} from heap {} on.\nCertainty: {certainty}",
                bold(&format!("period {}", commas(period))),
                commas(start)
            )
        }
        (_, Some((start, period, step))) => format!(
            "The {values} {} from heap {} on.\nCertainty: {observed}",
            bold(&format!("grow by {step} every {period}")),
            commas(start)
        ),
        _ => {
            let largest = survey.largest.map_or(String::new(), |(heap, value)| {
                format!("\nThe largest value is {value}, first at heap {}.", commas(heap))
            });
            let last = survey
                .last_loss
                .map_or("No heap is lost.".into(), |heap| format!("The last losing heap is {}.", commas(heap)));
            format!("{} in the {values} up to heap {}.{largest}\n{last}", bold("No period"), commas(survey.looked))
        }
    }
}

pub fn period(arguments: &Arguments, session: &Session) -> Result<Status> {
    let loaded = session.load(&arguments.target.game)?;
    let rules = &loaded.rules;
    if rules.state.len() != 1 || rules.variables[rules.state[0]].ty != Type::Int {
        return Err(Error::input("a period needs a game whose state is one integer"));
    }
    let given = Given::parse(rules, &arguments.target.values)?;
    let values = given.values(rules)?;
    if values[rules.state[0]].is_some() {
        return Err(Error::input("a period is of all heaps, so the heap takes no value")
            .help("`--max N` sets the largest heap"));
    }
    let instance = Setup::with(&loaded.program, &session.budget, &values)?.finish(&[])?;
    let mut solver = Solver::new(&instance, &Settings { trust: None, ..loaded.settings.clone() })?;
    let survey = checkpoint::with(arguments.checkpoint.as_deref(), &mut solver, |solver| {
        solver.survey(arguments.value.map(Kind::goal), given.turn, arguments.max)
    })?;
    if arguments.json {
        let growth = survey.growth.map(|(start, period, step)| json!({"preperiod": start, "period": period, "saltus": step, "certainty": "tested"}));
        let certainty = (survey.repeat.is_some() || growth.is_some()).then_some(if survey.uncertified.is_none() {
            "exact"
        } else {
            "tested"
        });
        terminal::print_json(&json!({
            "preperiod": survey.repeat.map(|repeat| repeat.0), "period": survey.repeat.map(|repeat| repeat.1), "certainty": certainty,
            "value": survey.goal.name(), "arithmetic": growth, "searched": survey.looked,
            "largest": survey.largest.map(|largest| largest.1), "last_loss": survey.last_loss,
        }))?;
    } else {
        terminal::say(&in_words(&survey))?;
    }
    Ok(if survey.repeat.is_some() || survey.growth.is_some() { Status::Answered } else { Status::Open })
}
