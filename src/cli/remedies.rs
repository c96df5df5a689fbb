//! The library's hints, in terms of the command line.

use crate::error::{Error, ErrorKind, Remedy};
use crate::judge::trial::RUN_LIMIT;
use crate::limits::Budget;

pub fn with_flags(error: Error) -> Error {
    // Here only the watchdog cancels a command that goes on to report it.
    let error = if error.kind() == ErrorKind::Cancelled { Budget::out_of_time() } else { error };
    let Some(remedy) = error.remedy() else { return error };
    let hint = match remedy {
        Remedy::MoreTime => "raise `--time`, try smaller values, or give the game a law (`zug discover` looks for one)",
        Remedy::MoreMemory => "raise `--memory`, try smaller values, or check that the game cannot grow for ever",
        Remedy::WithoutLaws => "correct the law, or search without it: `--no-laws`",
        Remedy::LongerPeriodSearch => "`zug period --max N` looks further",
        Remedy::RunInstead => "`zug run` answers the input instead",
        Remedy::TimeForHang => &format!("raise `--time`: a solution has hung only after {} s", RUN_LIMIT.as_secs()),
        Remedy::Generator => "narrow the ranges, or write a generator and give it with `--gen`",
        Remedy::RowsInstead => "use `--count` or `--format csv`",
    };
    error.help(hint)
}
