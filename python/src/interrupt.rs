//! Stopping Python code that runs too long, from another thread.
#![allow(unsafe_code)]

use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;
use pyo3::{create_exception, ffi};
use std::ffi::c_ulong;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

create_exception!(zug._native, Hung, PyBaseException, "The function under test has used up its time.");

/// Its flag is only touched under the interpreter's lock, so [`Hung`] is never raised outside [`Self::during`].
pub struct Interrupter {
    thread: c_ulong,
    is_running: AtomicBool,
}

impl Interrupter {
    pub fn of_this_thread(py: Python<'_>) -> PyResult<Self> {
        let thread = py.import("threading")?.call_method0("get_ident")?.extract()?;
        Ok(Self { thread, is_running: AtomicBool::new(false) })
    }

    pub fn during<T>(&self, _: Python<'_>, work: impl FnOnce() -> T) -> T {
        self.is_running.store(true, Relaxed);
        let result = work();
        self.is_running.store(false, Relaxed);
        // SAFETY: the interpreter's lock is held, and a null pointer withdraws an exception that came too late.
        unsafe { ffi::PyThreadState_SetAsyncExc(self.thread as _, std::ptr::null_mut()) };
        result
    }

    pub fn interrupt(&self) {
        Python::attach(|py| {
            if self.is_running.load(Relaxed) {
                // SAFETY: the interpreter's lock is held, and the call takes its own reference to the type.
                unsafe { ffi::PyThreadState_SetAsyncExc(self.thread as _, py.get_type::<Hung>().as_ptr()) };
            }
        });
    }
}
