//! The `VALUES` and `RANGES` of a command line.

use super::files;
use super::session::Loaded;
use crate::api::{player_named, variable_named};
use crate::error::{Error, Result, counted};
use crate::interval::Interval;
use crate::machine::sample::{Case, Narrowing};
use crate::machine::{Position, Setup, Value, parse_integer, parse_value};
use crate::rules::{Rules, Type, Variable};
use crate::solve::Solver;

#[derive(clap::Args)]
pub struct Target {
    /// A .zug file, a built-in game (see `zug list`) or an octal code such as 0.77
    pub game: String,
    /// NAME=VALUE, bare values in declared order, turn=PLAYER; where ranges are taken, NAME=LO..HI and NAME.len=LO..HI
    #[arg(allow_negative_numbers = true)]
    pub values: Vec<String>,
}

pub struct Given {
    /// By variable.
    pub narrowings: Vec<Narrowing>,
    pub turn: i64,
}

fn range(text: &str) -> Result<Interval, String> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    if low.is_empty() || high.is_empty() {
        return Err(format!("the range `{text}` needs both its ends"));
    }
    Some(Interval::new(parse_integer(low)?, parse_integer(high)?))
        .filter(|range| !range.is_empty())
        .ok_or(format!("the range `{text}` is empty"))
}

fn holds_text(ty: &Type) -> bool {
    *ty == Type::Text || matches!(ty, Type::List(element) if holds_text(element))
}

fn value(text: &str, variable: &Variable) -> Result<Value, String> {
    let may_be_sum = variable.ty == Type::Int && variable.global.is_none();
    let is_list = text.contains([',', '['])
        || text.split_whitespace().nth(1).is_some() && parse_integer(text).is_err()
        || text.trim().contains('\n');
    let numbers: Vec<&str> = text.trim().split(',').collect();
    if may_be_sum
        && numbers.len() > 1
        && numbers[1..].iter().all(|group| group.len() == 3)
        && numbers[1..].iter().any(|group| group.starts_with('0'))
    {
        return Err(format!("`{text}` could be one number or a list; write it without commas, or in brackets"));
    }
    parse_value(text, &if may_be_sum && is_list { Type::list(Type::Int) } else { variable.ty.clone() })
}

impl Given {
    pub fn parse(rules: &Rules, words: &[String]) -> Result<Self> {
        let (mut given, mut bare) =
            (Self { narrowings: vec![Narrowing::default(); rules.variables.len()], turn: 0 }, Vec::new());
        for word in words {
            let is_name = |name: &str| {
                name.starts_with(|c: char| c.is_alphabetic() || c == '_')
                    && name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c))
            };
            match word.split_once('=').filter(|pair| is_name(pair.0)) {
                Some(("turn", player)) => given.turn = player_named(rules, player)?,
                Some((name, text)) => match name.strip_suffix(".len") {
                    Some(name) => {
                        given.narrowings[variable_named(rules, name)?].len = Some(range(text).map_err(Error::input)?)
                    }
                    None => given.set(rules, variable_named(rules, name)?, text)?,
                },
                None => bare.push(&**word),
            }
        }
        let is_open = |&variable: &usize| rules.variables[variable].default.is_none() && !given.has(variable);
        let open: Vec<usize> = (0..rules.variables.len()).filter(is_open).collect();
        for (at, &variable) in open.iter().enumerate().take(bare.len()) {
            let declared = &rules.variables[variable];
            let takes_list =
                matches!(declared.ty, Type::List(_)) || declared.ty == Type::Int && declared.global.is_none();
            if open.len() == 1 && bare.len() > 1 && takes_list {
                let element = if declared.ty == Type::Int { &Type::Int } else { declared.ty.word(0) };
                let items = bare
                    .iter()
                    .map(|text| {
                        parse_value(if holds_text(element) { text } else { text.trim_end_matches(',') }, element)
                    })
                    .collect::<Result<_, _>>();
                given.narrowings[variable].fixed =
                    Some(Value::List(items.map_err(|why| Error::input(why).prefixed(format!("`{}`", declared.name)))?));
                return Ok(given);
            }
            given.set(rules, variable, bare[at])?;
        }
        match bare.get(open.len()) {
            Some(extra) => Err(Error::input(format!(
                "`{extra}` is a value too many: the game takes {}",
                counted(open.len(), "more value")
            ))
            .help("name a value as NAME=VALUE")),
            None => Ok(given),
        }
    }

    fn has(&self, variable: usize) -> bool {
        self.narrowings[variable].fixed.is_some() || self.narrowings[variable].range.is_some()
    }

    fn set(&mut self, rules: &Rules, variable: usize, text: &str) -> Result<()> {
        let declared = &rules.variables[variable];
        let wrong = |why: String| Error::input(why).prefixed(format!("`{}`", declared.name));
        if self.has(variable) {
            return Err(wrong("it is given twice".into()));
        } else if let Some(path) = text.strip_prefix('@').filter(|path| !path.is_empty()) {
            let text: String =
                files::read_text(Some(path.as_ref()), 1 << 30)?.chars().filter_map(crate::syntax::plain).collect();
            self.narrowings[variable].fixed = Some(value(text.trim(), declared).map_err(wrong)?);
        } else if text.contains("..") && !holds_text(&declared.ty) {
            self.narrowings[variable].range = Some(range(text).map_err(wrong)?);
        } else {
            self.narrowings[variable].fixed = Some(value(text, declared).map_err(wrong)?);
        }
        Ok(())
    }

    pub fn fixed(&self) -> Case {
        self.narrowings.iter().map(|narrowing| narrowing.fixed.clone()).collect()
    }

    /// The values, for a command that takes no ranges.
    pub fn values(&self, rules: &Rules) -> Result<Case> {
        match self.narrowings.iter().position(|narrowing| narrowing.range.is_some() || narrowing.len.is_some()) {
            Some(at) => Err(Error::input(format!("`{}` needs one value here, not a range", rules.variables[at].name))
                .help("`zug table` takes ranges")),
            None => Ok(self.fixed()),
        }
    }
}

impl Target {
    /// The one position that the values give, and a solver for it.
    pub fn position(&self, loaded: &Loaded) -> Result<(Solver, Position)> {
        let given = Given::parse(&loaded.rules, &self.values)?;
        let values = given.values(&loaded.rules)?;
        let mut setup = Setup::with(&loaded.program, &loaded.settings.budget, &values)?;
        let (state, instance) = (setup.state(&values)?, setup.finish(&[])?);
        let (position, mut solver) = (instance.position(state, given.turn)?, Solver::new(&instance, &loaded.settings)?);
        position.parts().try_for_each(|part| solver.machine.require_exists(part))?;
        Ok((solver, position))
    }
}

pub fn json(value: &Value) -> serde_json::Value {
    match value {
        Value::Int(number) => (*number).into(),
        Value::Bool(truth) => (*truth).into(),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(json).collect(),
    }
}
