//! Ctrl-C, `kill` and hang-ups.

/// Calls `handler` on each of them; but a hang-up that is being ignored, as under `nohup`, stays ignored.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn on_interrupt(handler: impl FnMut() + Send + 'static) {
    // SAFETY: it installs no code of ours, and no other thread is changing how signals are handled.
    let ignore_hang_ups = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    let were_ignored = ignore_hang_ups() == libc::SIG_IGN;
    _ = ctrlc::set_handler(handler);
    if were_ignored {
        ignore_hang_ups();
    }
}

#[cfg(not(unix))]
pub fn on_interrupt(handler: impl FnMut() + Send + 'static) {
    _ = ctrlc::set_handler(handler);
}
