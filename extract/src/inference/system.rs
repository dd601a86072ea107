//! A system call that the standard library lacks.
#![expect(unsafe_code, reason = "it takes and returns plain numbers")]

use std::ffi::c_int;

unsafe extern "C" {
    safe fn nice(increment: c_int) -> c_int;
}

/// Only Linux gives each thread a priority of its own.
pub(crate) fn lower_thread_priority() {
    if cfg!(target_os = "linux") {
        nice(10);
    }
}
