//! Moves as a player names them.

use crate::error::{Error, Result, counted, did_you_mean};
use crate::machine::{LegalMove, Machine, Player, Position, Value, parse_value, pieces};
use crate::rules::Rules;
use crate::solve::oracle::is_decided;

/// The steps that listing the first moves of one part may take.
const LISTING_WORK: u64 = 1 << 26;

/// The first legal moves.
pub struct Offered {
    /// Each with the index of its part.
    pub moves: Vec<(usize, LegalMove)>,
    pub is_complete: bool,
}

pub fn offered(machine: &mut Machine, position: &Position, most: usize) -> Result<Offered> {
    let mut moves = Vec::new();
    let mut is_complete = true;
    for (index, part) in position.parts().enumerate() {
        let options = machine.options(part, most.saturating_add(1), LISTING_WORK, None)?;
        moves.extend(options.moves.into_iter().map(|played| (index, played)));
        is_complete &= options.complete;
        if moves.len() > most {
            moves.truncate(most);
            return Ok(Offered { moves, is_complete: false });
        }
    }
    Ok(Offered { moves, is_complete })
}

/// Of two with one name, the one that `turn` has.
pub fn family_named(rules: &Rules, name: &str, turn: Player) -> Result<usize> {
    let names = || rules.moves.iter().map(|family| &*family.name);
    let own = rules.moves.iter().position(|family| family.name == name && family.by == Some(turn.word()));
    own.or_else(|| names().position(|own| own == name)).ok_or_else(|| {
        let distinct = names().enumerate().filter(|&(at, name)| !names().take(at).any(|earlier| earlier == name));
        let listed = || format!("the moves are {}", distinct.map(|(_, name)| name).collect::<Vec<_>>().join(", "));
        Error::input(format!("there is no move `{name}`")).hint(did_you_mean(name, names()).unwrap_or_else(listed))
    })
}

/// The move in `take 2 from 1`, and the index of its part.
fn split_off_part(text: &str, parts: usize) -> Result<(&str, usize)> {
    let split = [" from ", " in ", " part "].iter().find_map(|word| text.split_once(word));
    let (text, index) = match split {
        Some((text, index)) => (text, index.trim_start_matches(|c: char| !c.is_ascii_digit()).trim().parse().ok()),
        None if parts == 1 => (text, Some(0)),
        None => (text, None),
    };
    match index {
        Some(index) if index < parts => Ok((text, index)),
        _ => Err(Error::input(format!("say which part, from 0 to {}: `{text} from 0`", parts.saturating_sub(1)))),
    }
}

/// The move that `text` names: `take 2`, `take(k=2)`, `take 2 from 1`.
pub fn read_move(machine: &mut Machine, position: &Position, text: &str) -> Result<(usize, LegalMove)> {
    let rules = machine.instance.rules.clone();
    let (text, part) = split_off_part(text.trim(), position.parts().len())?;
    let (name, rest) = text.split_at(text.find([' ', '(']).unwrap_or(text.len()));
    let family = family_named(&rules, name, position.turn)?;
    let declared = &rules.moves[family].choices;
    let rest = rest.trim();
    let rest = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(rest);
    let mut typed = pieces(rest, |c| c == ',' || c == ' ');
    typed.retain(|piece| !piece.is_empty());
    if typed.len() != declared.len() {
        let names: Vec<&str> = declared.iter().map(|choice| &*choice.0).collect();
        let count = counted(declared.len(), "value");
        return Err(Error::input(format!("`{name}` takes {count}: {name} {}", names.join(" "))));
    }
    let mut choices = Vec::new();
    for ((own, ty), in_place) in declared.iter().zip(&typed) {
        let by_name = typed.iter().find_map(|piece| piece.strip_prefix(&format!("{own}=")));
        choices.push(parse_value(by_name.unwrap_or(in_place), ty).map_err(Error::input)?);
    }
    Ok((part, legal_move(machine, position, part, family, &choices)?))
}

/// The error points at the rule that forbids the move. `choices` have the types that the family declares.
pub fn legal_move(
    machine: &mut Machine,
    position: &Position,
    part: usize,
    family: usize,
    choices: &[Value],
) -> Result<LegalMove> {
    if is_decided(machine, position.part(part))? {
        return Err(Error::input(format!("part {part} is over")));
    }
    machine.attempt(position.part(part), family, choices)?.map_err(|span| {
        let rules = &machine.instance.rules;
        let is_type = rules.variables.iter().any(|variable| variable.span == span);
        let why = if is_type { "it would leave this variable outside its type" } else { "this rule forbids it" };
        Error::input(format!("that move is not legal: {why}")).at(&rules.source, span)
    })
}
