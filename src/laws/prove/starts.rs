//! A law at the start is proved as one for all positions, whose `if` says that the position is a start.

use super::{Options, Verdict, Z3, prove_in_play};
use crate::error::Result;
use crate::laws::test::Refutation;
use crate::limits::Budget;
use crate::machine::sample::Case;
use crate::machine::{Program, Setup, Starts};
use crate::rules::{Domain, Rules};
use crate::syntax::tree::{Declaration, DeclarationKind, Expr, InputLine};
use std::sync::Arc;

/// Conditions that hold at every start.
#[derive(Default)]
struct Premises {
    /// That the variables which the input does not give have their start values.
    defaults: Vec<String>,
    guarantees: Vec<String>,
    /// Whether they hold at other positions too.
    are_loose: bool,
}

/// The text of an expression in brackets, with those that its span leaves out.
fn whole(rules: &Rules, expr: &Expr) -> String {
    let text = &rules.source.text[expr.span.start as usize..expr.span.end as usize];
    let mut depth = 0i32;
    let mut lowest = 0;
    for letter in text.chars() {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        lowest = lowest.min(depth);
    }
    let [opened, closed] = [-lowest, depth - lowest].map(|count| count.unsigned_abs() as usize + 1);
    format!("{}{}{}", "(".repeat(opened), text.replace('\n', " "), ")".repeat(closed))
}

fn premises(rules: &Rules, file: &[Declaration]) -> Premises {
    let mut premises = Premises::default();
    for line in file {
        match &line.kind {
            DeclarationKind::Param(declared) | DeclarationKind::State(declared) => {
                for name in &declared.names {
                    let Some((variable, value)) = rules.variable(&name.text).zip(declared.value.as_ref()) else {
                        continue;
                    };
                    let is_bag = matches!(rules.variables[variable].domain, Domain::List { bag: true, .. });
                    premises.are_loose |= !rules.layout.reads(variable) && is_bag;
                    if !rules.layout.reads(variable) && !is_bag {
                        premises.defaults.push(format!("{} == {}", name.text, whole(rules, value)));
                    }
                }
            }
            DeclarationKind::Input(lines) => {
                let conditions =
                    lines.iter().filter_map(|line| if let InputLine::Require(own) = line { Some(own) } else { None });
                premises.guarantees.extend(conditions.map(|condition| whole(rules, condition)));
            }
            _ => {}
        }
    }
    premises
}

/// The rules with the first line of `law` rewritten, so that it speaks in play wherever `premises` hold.
fn in_play(rules: &Rules, file: &[Declaration], law: usize, premises: &[String]) -> Option<Arc<Program>> {
    let written = file
        .iter()
        .filter_map(|line| if let DeclarationKind::Law(own) = &line.kind { Some(own) } else { None })
        .nth(law)?;
    let text = &rules.source.text;
    let start = written.at_start?.start as usize;
    let last =
        written.guard.as_ref().map(|guard| guard.span).or(written.by.as_ref().map(|by| by.span)).or(written.at_start)?;
    let colon = last.end as usize + text[last.end as usize..].find(':')?;
    let conditions: Vec<String> =
        premises.iter().cloned().chain(written.guard.as_ref().map(|guard| whole(rules, guard))).collect();
    let guard = if conditions.is_empty() { String::new() } else { format!(" if {}", conditions.join(" and ")) };
    let rewritten = format!("{}by {}{guard}{}", &text[..start], rules.players[0], &text[colon..]);
    Rules::parse(&rules.source.name, &rewritten).ok().map(Program::new)
}

/// The same refutation in the user's own rules, if its position is a start.
fn confirmed(program: &Arc<Program>, refutation: Refutation, budget: &Budget) -> Result<Option<Refutation>> {
    let params = &refutation.instance.params;
    let instance = Setup::with(program, budget, params)?.finish(&[])?;
    let position = instance.position(refutation.state.iter().cloned().map(Some).collect(), refutation.turn)?;
    let Some(mut starts) = Starts::new(program, params, &[], budget)? else { return Ok(None) };
    Ok(starts.of_position(&position)?.map(|_| Refutation { instance, ..refutation }))
}

/// `proved` are laws in play that its proof may use.
pub fn prove(
    program: &Arc<Program>,
    law: usize,
    proved: &[usize],
    fixed: &Case,
    options: Options,
    z3: &mut Z3,
    budget: &Budget,
) -> Result<Verdict> {
    let rules = &program.rules;
    if rules.starts_as_sum() {
        return Ok(Verdict::Unknown(
            "a law about a whole sum is not proved; one for the Grundy value of a part can be".into(),
        ));
    }
    let file = rules.tree();
    let Premises { defaults, guarantees, are_loose } = premises(rules, &file);
    let mut laws = [proved, &[law]].concat();
    laws.sort_unstable();
    // A guarantee may be beyond the provers. Leaving it out only asks more of the law.
    let mut attempts = vec![[defaults.clone(), guarantees].concat(), defaults];
    attempts.dedup();
    let mut reason = None;
    for (attempt, premises) in attempts.into_iter().enumerate() {
        let Some(rewritten) = in_play(rules, &file, law, &premises) else { continue };
        match prove_in_play(&rewritten, &laws, fixed, options, z3, budget)?
            .swap_remove(laws.partition_point(|&own| own < law))
        {
            // One step may lead to another position that the law speaks of, so all of those must be starts too.
            Verdict::Refuted(refutation)
                if attempt == 0
                    && !are_loose
                    && let Some(own) = confirmed(program, refutation.clone(), budget)? =>
            {
                return Ok(Verdict::Refuted(own));
            }
            Verdict::Refuted(_) => {}
            Verdict::Unknown(why) => _ = reason.get_or_insert(why),
            proved @ Verdict::Proved(..) => return Ok(proved),
        }
    }
    Ok(Verdict::Unknown(reason.unwrap_or_else(|| "what a start is cannot be encoded".into())))
}
