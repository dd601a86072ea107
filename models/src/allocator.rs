//! Giving freed memory back to the system.
#![cfg_attr(target_env = "gnu", expect(unsafe_code, reason = "the call takes and returns plain numbers"))]

/// glibc otherwise keeps the holes between long-lived blocks. Elsewhere it does nothing.
pub fn release_freed_memory() {
    #[cfg(target_env = "gnu")]
    {
        unsafe extern "C" {
            safe fn malloc_trim(kept: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
