//! Other programs: run without a shell, bounded in time and output, and ended together with their children.

use crate::error::{Error, Result};
use std::io::{Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// How long the pipes of a program that has ended are waited for. They close at once, unless a process has left its
/// group and holds them, or the machine is very busy.
const LAST_WORDS: Duration = Duration::from_secs(5);

/// The process groups that are running, so that an interrupt can end them.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

fn kill_group(id: u32) {
    #[cfg(unix)]
    if let Some(group) = rustix::process::Pid::from_raw(id as i32) {
        _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
    #[cfg(windows)]
    {
        _ = Command::new("taskkill").args(["/F", "/T", "/PID", &id.to_string()]).output();
    }
}

/// Ends every child, and lets no other start: the program is about to exit.
pub fn kill_all() {
    let running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    running.iter().copied().for_each(kill_group);
    std::mem::forget(running);
}

/// A child in a process group of its own, which ends when this is dropped.
pub struct Group(pub Child);

impl Group {
    pub fn spawn(command: &mut Command) -> std::io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        running.push(child.id());
        Ok(Self(child))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        kill_group(self.0.id());
        _ = self.0.kill();
        _ = self.0.wait();
        RUNNING.lock().unwrap_or_else(PoisonError::into_inner).retain(|&id| id != self.0.id());
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Exited(ExitStatus),
    Hung,
    /// It printed more than it was allowed.
    Flooded,
}

#[derive(Clone)]
pub struct Finished {
    pub ending: Ending,
    pub output: String,
    pub errors: String,
}

/// Runs `command` on `input`. Neither a full pipe nor a child that outlives it can make this wait past `patience`.
pub fn run(command: &[std::ffi::OsString], input: &str, patience: Duration, most_output: usize) -> Result<Finished> {
    let cannot = |error| Error::input(format!("cannot run `{}`: {error}", command[0].to_string_lossy()));
    let (mut group, start) =
        (Group::spawn(Command::new(&command[0]).args(&command[1..])).map_err(cannot)?, Instant::now());
    let (stdin, stdout, stderr, input) =
        (group.0.stdin.take(), group.0.stdout.take(), group.0.stderr.take(), input.to_string());
    std::thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
    let ((send_output, outputs), (send_errors, errors)) = (mpsc::channel(), mpsc::channel());
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        _ = stdout.map(|stdout| stdout.take(most_output as u64 + 1).read_to_end(&mut bytes));
        send_output.send(bytes)
    });
    std::thread::spawn(move || {
        let (mut bytes, mut stderr) = (Vec::new(), stderr?);
        _ = stderr.by_ref().take(1 << 16).read_to_end(&mut bytes);
        _ = send_errors.send(bytes);
        std::io::copy(&mut stderr, &mut std::io::sink()).ok()
    });
    let mut output: Option<Vec<u8>> = None;
    let ending = loop {
        let pause = (start.elapsed() / 20).clamp(Duration::from_micros(100), Duration::from_millis(20));
        match output {
            None => output = outputs.recv_timeout(pause).ok(),
            Some(_) => std::thread::sleep(pause / 2),
        }
        match group.0.try_wait().map_err(cannot)? {
            _ if output.as_ref().is_some_and(|output| output.len() > most_output) => break Ending::Flooded,
            Some(status) => break Ending::Exited(status),
            None if start.elapsed() > patience => break Ending::Hung,
            None => {}
        }
    };
    drop(group);
    let last = |receiver: mpsc::Receiver<Vec<u8>>| receiver.recv_timeout(LAST_WORDS).unwrap_or_default();
    let [output, errors] = [output.unwrap_or_else(|| last(outputs)), last(errors)];
    let ending = if output.len() > most_output { Ending::Flooded } else { ending };
    let [output, errors] = [output, errors]
        .map(|bytes| crate::syntax::decode(bytes.clone()).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into()));
    Ok(Finished { ending, output, errors })
}
