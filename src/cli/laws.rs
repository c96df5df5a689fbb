//! `zug prove` and `zug discover`.

use super::period::Kind;
use super::session::{Loaded, Session, proof_file, remembered_proofs};
use super::values::{Given, Target, json};
use super::{Status, files, terminal};
use crate::error::{Cause, Error, Result, counted};
use crate::laws::discover::{Discoverer, Found};
use crate::laws::emit::{self, Language, Solution};
use crate::laws::prove::{self, Scope, Verdict, Z3};
use crate::machine::Setup;
use crate::machine::sample::Case;
use crate::render::{bold, coloured};
use crate::rules::{LawKind, Rules};
use crate::solve::Certainty;
use crate::solve::oracle::LawsUsed;
use serde_json::json;
use std::time::Duration;

/// The steps that discovery may take where no time is given.
const DISCOVERY_WORK: u64 = 8_000_000_000;

#[derive(clap::Args)]
pub struct ProveArguments {
    #[command(flatten)]
    target: Target,
    /// Print the verdicts as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Emitted {
    Zug,
    Python,
    Cpp,
    Rust,
}

#[derive(clap::Args)]
pub struct DiscoverArguments {
    #[command(flatten)]
    target: Target,
    /// The value to find a law for [default: outcome; grundy where the game or its input has sums]
    #[arg(long)]
    value: Option<Kind>,
    /// Print the law, or a whole solution for the game's input and output
    #[arg(long, default_value = "zug")]
    emit: Emitted,
    /// Print the law as JSON
    #[arg(long)]
    json: bool,
}

/// The params that are given, checked and in the form that an instance keeps them in.
fn fixed_params(target: &Target, loaded: &Loaded) -> Result<Case> {
    let values = Given::parse(&loaded.rules, &target.values)?.values(&loaded.rules)?;
    if let Some(&state) = loaded.rules.state.iter().find(|&&variable| values[variable].is_some()) {
        return Err(Error::input(format!(
            "a law is of all positions, so `{}` takes no value",
            loaded.rules.variables[state].name
        )));
    }
    let admitted = Setup::with(&loaded.program, &loaded.settings.budget, &values)?.params;
    Ok(admitted.into_iter().zip(values).map(|(admitted, given)| admitted.filter(|_| given.is_some())).collect())
}

/// Z3 gets `share` of `--time`, or else `default` seconds.
fn start_z3(session: &Session, share: f64, default: u64) -> Result<Z3> {
    let mut z3 = Z3::start(&session.budget)?;
    let time = session.options.time.map_or(Duration::from_secs(default), |time| time.mul_f64(share));
    z3.allow(time.saturating_sub(session.stopwatch.elapsed()));
    Ok(z3)
}

/// A cache that cannot be written only means proving again.
fn remember(rules: &Rules, verdicts: &[Verdict]) {
    let old = remembered_proofs(rules);
    let lines = verdicts
        .iter()
        .filter_map(|verdict| if let Verdict::Proved(proof, _) = verdict { Some(proof.line(rules)) } else { None });
    let new: String = lines.filter(|line| !old.contains(line)).collect();
    if let Some(file) = proof_file(rules)
        .filter(|file| !new.is_empty() && file.parent().is_some_and(|folder| std::fs::create_dir_all(folder).is_ok()))
    {
        _ = files::write_bytes(&file, (new + &old).as_bytes());
    }
}

pub fn prove(arguments: &ProveArguments, session: &Session) -> Result<Status> {
    let loaded = session.load(&arguments.target.game)?;
    let (rules, fixed) = (&loaded.rules, fixed_params(&arguments.target, &loaded)?);
    let verdicts = match rules.laws.len() {
        0 => {
            terminal::note("the game has no law; `zug discover` looks for one");
            Vec::new()
        }
        count => prove::prove(
            &loaded.program,
            &Vec::from_iter(0..count),
            &fixed,
            true,
            &mut start_z3(session, 0.95, 25)?,
            &session.budget,
        )?,
    };
    remember(rules, &verdicts);
    let mut entries = Vec::new();
    for (law, verdict) in rules.laws.iter().zip(&verdicts) {
        let line = rules.source.line(law.span);
        let (entry, words) = match verdict {
            Verdict::Proved(_, scope) => (
                json!({"line": line, "verdict": "proved", "scope": scope.name()}),
                format!("{} for {}", coloured(1, "proved"), scope.name()),
            ),
            Verdict::Unknown(reason) => {
                (json!({"line": line, "verdict": "unknown", "reason": reason}), format!("unknown: {reason}"))
            }
            Verdict::Refuted(refutation) => {
                let (instance, part) = (&refutation.instance, &refutation.position);
                let params = rules
                    .variables
                    .iter()
                    .zip(&instance.params)
                    .filter_map(|(variable, value)| Some((variable.name.clone(), json(value.as_ref()?))));
                let state = rules
                    .state_variables()
                    .zip(instance.values(part))
                    .map(|(variable, value)| (variable.name.clone(), json(&value)));
                let turn = (!rules.impartial)
                    .then(|| ("turn".into(), rules.players[part[part.len() - 1] as usize].as_str().into()));
                let position: serde_json::Map<_, _> = params.chain(state).chain(turn).collect();
                let words = format!(
                    "{} at {}: {}",
                    coloured(-1, "refuted"),
                    instance.describe_with_params(part),
                    refutation.why
                );
                (json!({"line": line, "verdict": "refuted", "position": position, "reason": refutation.why}), words)
            }
        };
        entries.push(entry);
        if !arguments.json {
            terminal::say(&format!("{} {words}", bold(&format!("law {} (line {line}):", law.kind.name()))))?;
        }
    }
    if arguments.json {
        terminal::print_json(&json!({"laws": entries}))?;
    }
    Ok(if !verdicts.is_empty() && verdicts.iter().all(|verdict| matches!(verdict, Verdict::Proved(..))) {
        Status::Answered
    } else {
        Status::Open
    })
}

fn find_law(arguments: &DiscoverArguments, loaded: &Loaded, session: &Session) -> Result<Option<Found>> {
    let rules = &loaded.rules;
    let has_sums = rules.splits
        || !rules.layout.sums.is_empty()
        || rules.state_variables().any(|variable| {
            variable.default.is_some_and(|start| !variable.ty.on_heap() && rules.globals[start].ty.on_heap())
        });
    let kind = match arguments.value {
        Some(Kind::Grundy) => rules.require_grundy("a Grundy law").map(|()| LawKind::Grundy)?,
        None if has_sums && rules.no_grundy.is_none() => LawKind::Grundy,
        _ => LawKind::Outcome,
    };
    let (fixed, mut z3) = (fixed_params(&arguments.target, loaded)?, start_z3(session, 0.97, 40));
    let mut discoverer = Discoverer::new(&loaded.program, &fixed, kind, z3.as_mut().ok(), &session.budget);
    discoverer.log = loaded.settings.log.clone();
    let work = if session.options.time.is_some() { u64::MAX } else { DISCOVERY_WORK };
    let is_finished = match session.budget.within(work, || discoverer.discover()) {
        Ok(finished) => finished.is_some(),
        Err(error) if error.cause() == Cause::Stopped => false,
        Err(error) => return Err(error),
    };
    let Discoverer { found, tried, lacked_memory, .. } = discoverer;
    match &found {
        None if !is_finished => terminal::note("time ran out before a law was found; give it more with `--time`"),
        None if lacked_memory => terminal::note("memory ran out before a law was found; give it more with `--memory`"),
        None => terminal::note(&format!("no law was found; tried: {tried}")),
        Some(Found { verdict: Verdict::Unknown(why), checked, .. }) => {
            let why = z3.err().map_or(why.clone(), |missing| missing.message().into());
            terminal::note(&format!(
                "tested, not proved: it agrees with search on {}, most of which it was not learnt from; {why}",
                counted(checked, "position")
            ));
        }
        Some(Found { verdict: verdict @ Verdict::Proved(_, scope), program, .. }) => {
            remember(&program.rules, std::slice::from_ref(verdict));
            terminal::note(&format!("proved for {}", scope.name()));
        }
        Some(Found { verdict: Verdict::Refuted(_), .. }) => {}
    }
    Ok(found)
}

/// The weakest certainty among the file's own `laws`, for a program. Those without a proof are first given to the
/// prover, so that none goes out that it can refute.
fn weakest_of_own(laws: &[usize], loaded: &Loaded, session: &Session) -> Result<Certainty> {
    if laws.iter().all(|&law| loaded.standing.is_proved(law)) {
        return Ok(Certainty::Proved);
    }
    let tested = loaded.standing.test_for_all_inputs(laws, &session.budget)?;
    let verdicts = match start_z3(session, 0.9, 25) {
        Ok(mut z3) => {
            let free = vec![None; loaded.rules.variables.len()];
            prove::prove(&loaded.program, laws, &free, false, &mut z3, &session.budget)?
        }
        Err(_) => Vec::new(),
    };
    remember(&loaded.rules, &verdicts);
    let mut used = LawsUsed::none(&loaded.rules);
    for (at, &law) in laws.iter().enumerate() {
        used.0[law] = match verdicts.get(at) {
            Some(Verdict::Refuted(refutation)) => return Err(refutation.error(law)),
            Some(Verdict::Proved(..)) => Certainty::Proved,
            _ if loaded.standing.is_proved(law) => Certainty::Proved,
            _ => tested[at],
        };
    }
    loaded.note_unproved(&used);
    Ok(used.0.into_iter().fold(Certainty::Proved, Certainty::min))
}

/// What `discover` prints.
#[derive(Default)]
struct Discovery {
    law: Option<String>,
    certainty: Option<Certainty>,
    scope: Option<Scope>,
    program: Option<String>,
}

fn discovery(arguments: &DiscoverArguments, loaded: &Loaded, session: &Session) -> Result<Discovery> {
    let language = match arguments.emit {
        Emitted::Zug => None,
        Emitted::Python => Some(Language::Python),
        Emitted::Cpp => Some(Language::Cpp),
        Emitted::Rust => Some(Language::Rust),
    };
    let own = Vec::from_iter(0..loaded.rules.laws.len());
    if let Some(language) = language
        && emit::laws_answer_inputs(&loaded.program, &loaded.settings)?
    {
        let solution = Solution::new(&loaded.rules, &own)?;
        let certainty = weakest_of_own(&solution.laws, loaded, session)?;
        let program = Some(solution.source(language, certainty));
        return Ok(Discovery { certainty: Some(certainty), program, ..Discovery::default() });
    }
    let Some(found) = find_law(arguments, loaded, session)? else { return Ok(Discovery::default()) };
    let (certainty, scope) = match found.verdict {
        Verdict::Proved(_, scope) => (Certainty::Proved, Some(scope)),
        _ => (Certainty::Tested, None),
    };
    let program = match language {
        Some(language) => Some(Solution::new(&found.program.rules, &[own.len()])?.source(language, certainty)),
        None => None,
    };
    Ok(Discovery { law: Some(found.law), certainty: Some(certainty), scope, program })
}

pub fn discover(arguments: &DiscoverArguments, session: &Session) -> Result<Status> {
    let loaded = session.load(&arguments.target.game)?;
    let Discovery { law, certainty, scope, program } = discovery(arguments, &loaded, session)?;
    if arguments.json {
        let mut object = json!({"law": law, "certainty": certainty.map(Certainty::name)});
        scope.into_iter().for_each(|scope| object["scope"] = scope.name().into());
        program.into_iter().for_each(|program| object["program"] = program.into());
        terminal::print_json(&object)?;
    } else {
        terminal::print(&program.or(law).unwrap_or_default())?;
    }
    Ok(if certainty.is_some() { Status::Answered } else { Status::Open })
}
