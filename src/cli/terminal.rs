//! Results to standard output; notes, progress and errors to standard error. Colour and progress need a terminal.

use crate::error::{Error, Result};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{IsTerminal, Write};
use std::sync::Mutex;

/// Exit codes.
pub const AT_LIMIT: u8 = 3;
pub const INTERRUPTED: u8 = 130;

/// Whether a command's claim held.
#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Answered,
    Open,
}

impl Status {
    pub fn of(has_held: bool) -> Self {
        if has_held { Status::Answered } else { Status::Open }
    }
}

/// Ends the program from any thread, leaving no child and no half-written file.
pub fn exit(code: u8) -> ! {
    stop_progress();
    crate::host::system::clean_up();
    std::process::exit(code.into())
}

/// The progress line, and whether it may still be shown.
static PROGRESS: Mutex<(Option<ProgressBar>, bool)> = Mutex::new((None, true));

/// What the progress line begins with.
static ACTIVITY: Mutex<Option<String>> = Mutex::new(None);

pub fn show_activity(activity: Option<String>) {
    if let Ok(mut shown) = ACTIVITY.lock() {
        *shown = activity;
    }
}

pub fn show_progress(message: String) {
    let activity = ACTIVITY.lock().ok().and_then(|activity| activity.clone());
    let message = activity.map_or(message.clone(), |activity| format!("{activity}: {message}"));
    if let Ok(mut progress) = PROGRESS.lock()
        && progress.1
        && std::io::stderr().is_terminal()
    {
        let bar =
            progress.0.get_or_insert_with(|| ProgressBar::new_spinner().with_style(ProgressStyle::default_spinner()));
        bar.set_message(message);
        bar.tick();
    }
}

fn clear_progress(for_good: bool) {
    if let Ok(mut progress) = PROGRESS.lock() {
        progress.0.take().inspect(|bar| bar.finish_and_clear());
        progress.1 &= !for_good;
    }
}

pub fn stop_progress() {
    clear_progress(true);
}

/// Ends the program quietly where the reader has gone away.
pub fn written(result: std::io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => exit(0),
        other => other.map_err(|error| Error::input(format!("cannot write the result: {error}"))),
    }
}

/// Standard output for results that are streamed, and have no colour.
pub fn stream() -> impl Write {
    if std::io::stdout().is_terminal() {
        stop_progress();
    }
    std::io::BufWriter::with_capacity(1 << 16, std::io::stdout().lock())
}

/// Prints text exactly as it is.
pub fn print(text: &str) -> Result<()> {
    let mut out = stream();
    written(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

/// Prints a line whose colours are dropped where they are not wanted.
pub fn say(text: &str) -> Result<()> {
    clear_progress(false);
    written(writeln!(anstream::stdout(), "{text}"))
}

pub fn print_json(report: &impl serde::Serialize) -> Result<()> {
    let mut out = stream();
    written(serde_json::to_writer(&mut out, report).map_err(Into::into))?;
    written(writeln!(out).and_then(|()| out.flush()))
}

pub fn warn(text: &str) {
    clear_progress(false);
    _ = writeln!(anstream::stderr(), "{text}");
}

pub fn note(text: &str) {
    warn(&format!("{} {text}", crate::render::bold("note:")));
}

/// Notes each law that an answer rests on without proof.
pub fn note_unproved(laws: &[crate::UnprovedLaw]) {
    laws.iter().for_each(|law| note(&law.to_string()));
}

/// Says why the program ends. The command and its watchdog may both come to do so; the first is heard.
pub fn report(error: Error) {
    static REPORTED: std::sync::Once = std::sync::Once::new();
    REPORTED.call_once(|| warn(&super::remedies::with_flags(error).render(true)));
}

/// [`stream`], opened at the first write, so that progress is shown until then.
#[derive(Default)]
pub struct Lazy(Option<Box<dyn Write>>);

impl Write for Lazy {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.get_or_insert_with(|| Box::new(stream())).write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.0.as_mut().map_or(Ok(()), Write::flush)
    }
}
