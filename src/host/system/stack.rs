//! The stack that judges give a solution.
#![allow(unsafe_code)]

use std::process::Command;

/// Its size in bytes.
pub const JUDGES_STACK: usize = 256 << 20;

/// The limit for a child's stack: that of a judge, or as near as the system allows.
#[cfg(unix)]
fn limit() -> Option<libc::rlimit> {
    let mut own = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to a value of the type that the call fills in.
    let status = unsafe { libc::getrlimit(libc::RLIMIT_STACK, &raw mut own) };
    (status == 0).then(|| libc::rlimit { rlim_cur: own.rlim_max.min(JUDGES_STACK as libc::rlim_t), ..own })
}

/// The bytes that [`enlarge`] gives; `None` where the size is fixed when a program is linked.
pub fn size() -> Option<usize> {
    #[cfg(unix)]
    return limit().and_then(|limit| limit.rlim_cur.try_into().ok());
    #[cfg(not(unix))]
    None
}

#[cfg(unix)]
pub fn enlarge(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    let Some(limit) = limit() else { return };
    // SAFETY: between `fork` and `exec` it makes one system call, which neither allocates nor locks.
    unsafe {
        command.pre_exec(move || {
            libc::setrlimit(libc::RLIMIT_STACK, &raw const limit);
            Ok(())
        });
    }
}

#[cfg(not(unix))]
pub fn enlarge(_command: &mut Command) {}
