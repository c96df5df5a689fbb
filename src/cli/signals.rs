//! Ctrl-C, `kill` and hang-ups.

use super::terminal;
use crate::Cancel;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Calls `handler` on each of them; but a hang-up that is being ignored, as under `nohup`, stays ignored.
#[cfg(unix)]
#[allow(unsafe_code)]
fn on_interrupt(handler: impl FnMut() + Send + 'static) {
    // SAFETY: it installs no code of ours, and no other thread is changing how signals are handled.
    let ignore_hang_ups = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    let were_ignored = ignore_hang_ups() == libc::SIG_IGN;
    _ = ctrlc::set_handler(handler);
    if were_ignored {
        ignore_hang_ups();
    }
}

#[cfg(not(unix))]
fn on_interrupt(handler: impl FnMut() + Send + 'static) {
    _ = ctrlc::set_handler(handler);
}

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
/// Whether a checkpoint is to be saved before the program ends.
pub static SAVES_ON_EXIT: AtomicBool = AtomicBool::new(false);

pub fn was_interrupted() -> bool {
    INTERRUPTED.load(Relaxed)
}

/// An interrupt ends the program at once; but where there is a checkpoint to save, only the second does.
pub fn handle_interrupts(cancel: Cancel) {
    on_interrupt(move || {
        if SAVES_ON_EXIT.load(Relaxed) && !INTERRUPTED.swap(true, Relaxed) {
            cancel.cancel();
        } else {
            terminal::exit(terminal::INTERRUPTED);
        }
    });
}
