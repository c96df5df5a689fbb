//! Z3 as a subprocess.

use super::smt::Script;
use crate::error::{Error, Result};
use crate::judge::process::Group;
use crate::limits::Budget;
use crate::shape::{Function, Kind, Term, Terms};
use std::io::{BufRead, BufReader, Write};
use std::process::Command;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

const DONE: &str = "zug-done";

pub enum Answer {
    Unsat,
    /// The values of the terms that were asked for.
    Sat(Vec<i128>),
    Unknown(String),
}

pub struct Z3 {
    program: std::ffi::OsString,
    process: Group,
    lines: Receiver<String>,
    budget: Budget,
    /// When every question starts to be answered with "unknown".
    pub deadline: Instant,
    /// Whether an answer was over bit-vectors, and so only of 64-bit values.
    pub used_vectors: bool,
}

/// The numbers in a reply to `get-value` that lists `v0`, `v1` and so on.
fn values(reply: &str, width: Option<u32>) -> Option<Vec<i128>> {
    let value = |entry: &str| {
        let text: String = entry.split_once(char::is_whitespace)?.1.chars().filter(|c| !"() \n".contains(*c)).collect();
        let vector =
            text.strip_prefix("#x").map(|digits| (digits, 16)).or(text.strip_prefix("#b").map(|digits| (digits, 2)));
        match vector.zip(width) {
            Some(((digits, base), width)) => {
                Some(i128::from_str_radix(digits, base).ok()? << (128 - width) >> (128 - width))
            }
            None => text.parse().ok(),
        }
    };
    reply.split("(v").skip(1).map(value).collect()
}

impl Z3 {
    pub fn start(budget: &Budget) -> Result<Self> {
        Self::start_program(std::env::var_os("ZUG_SMT").filter(|name| !name.is_empty()).unwrap_or("z3".into()), budget)
    }

    pub fn start_program(program: std::ffi::OsString, budget: &Budget) -> Result<Self> {
        let missing = |why: String| {
            Error::input(format!(
                "proving needs Z3 ({why}): install it with `pip install z3-solver`, or name it in ZUG_SMT"
            ))
        };
        let mut process = Group::spawn(Command::new(&program).arg("-in"))
            .map_err(|error| missing(format!("cannot run `{}`: {error}", program.to_string_lossy())))?;
        let ((send, lines), output) = (channel(), process.0.stdout.take());
        std::thread::spawn(move || {
            BufReader::new(output?).lines().map_while(std::io::Result::ok).try_for_each(|line| send.send(line)).ok()
        });
        let mut z3 = Self {
            program: program.clone(),
            process,
            lines,
            budget: budget.clone(),
            deadline: Instant::now() + Duration::from_secs(20),
            used_vectors: false,
        };
        // A program that says "unsat" to everything must not be believed.
        let reply = z3.exchange("(declare-const x Int)(assert (= (+ x 2) 5))(check-sat)", Duration::from_secs(10))?;
        if reply.as_deref().map(str::trim) == Some("sat") {
            Ok(z3)
        } else {
            Err(missing(format!("`{}` does not answer as Z3 does", program.to_string_lossy())))
        }
    }

    /// `None` if the reply does not come in time.
    fn exchange(&mut self, commands: &str, patience: Duration) -> Result<Option<String>> {
        let sent =
            self.process.0.stdin.as_mut().is_some_and(|input| {
                writeln!(input, "{commands}\n(echo \"{DONE}\")").and_then(|()| input.flush()).is_ok()
            });
        let (start, mut reply) = (Instant::now(), String::new());
        while sent && start.elapsed() < patience {
            self.budget.spend(0)?;
            match self.lines.recv_timeout(Duration::from_millis(20)) {
                Ok(line) if line.contains(DONE) => return Ok(Some(reply)),
                Ok(line) => reply += &(line + "\n"),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        Ok(None)
    }

    /// Whether `assertions` can all hold. See [`Script::new`] for `loosely`.
    pub fn check(
        &mut self,
        terms: &Terms,
        assertions: &[Term],
        shown: &[Term],
        loosely: bool,
        patience: Duration,
    ) -> Result<Answer> {
        let patience = patience.min(self.deadline.saturating_duration_since(Instant::now()));
        // With a square root the question is not linear, and Z3 answers at once or never.
        let has_root = terms
            .below(assertions, |_| false)
            .iter()
            .any(|&term| matches!(terms.kind(term), Kind::Apply(Function::Isqrt, _)));
        let patience = if has_root { patience / 8 } else { patience };
        let script = match Script::new(terms, assertions, shown, loosely) {
            _ if terms.overflowed => return Ok(Answer::Unknown("the numbers in the rules are too large".into())),
            _ if assertions.contains(&Term::FALSE) => return Ok(Answer::Unsat),
            _ if patience.is_zero() => return Ok(Answer::Unknown("Z3 ran out of time".into())),
            Ok(script) => script,
            Err(what) => return Ok(Answer::Unknown(format!("{what} cannot be encoded"))),
        };
        self.used_vectors |= script.width.is_some();
        let sort = script.width.map_or("Int".into(), |width| format!("(_ BitVec {width})"));
        let named: String = shown
            .iter()
            .enumerate()
            .map(|(at, &term)| format!("(declare-const v{at} {sort})(assert (= v{at} {}))", script.number(term)))
            .collect();
        let commands =
            format!("(reset)(set-option :timeout {})\n{}{named}(check-sat)", patience.as_millis().max(1), script.text);
        // Any reply but the bare word, such as one with an error in it, proves nothing.
        Ok(match self.exchange(&commands, patience + Duration::from_millis(500))?.as_deref().map(str::trim) {
            Some("unsat") => Answer::Unsat,
            Some("sat") if shown.is_empty() => Answer::Sat(Vec::new()),
            Some("sat") => {
                let reply = self.exchange(
                    &format!("(get-value ({}))", (0..shown.len()).map(|at| format!("v{at} ")).collect::<String>()),
                    Duration::from_secs(30),
                )?;
                let reply = reply.ok_or_else(|| Error::limit("Z3 has stopped answering"))?;
                values(&reply, script.width)
                    .filter(|values| values.len() == shown.len())
                    .map_or(Answer::Unknown("Z3 gave a model that cannot be read".into()), Answer::Sat)
            }
            Some("unknown") => Answer::Unknown("Z3 ran out of time".into()),
            Some(other) => Answer::Unknown(format!("Z3 said: {}", crate::error::brief(other))),
            None => {
                *self = Self {
                    deadline: self.deadline,
                    used_vectors: self.used_vectors,
                    ..Self::start_program(self.program.clone(), &self.budget)?
                };
                Answer::Unknown("Z3 ran out of time".into())
            }
        })
    }
}
