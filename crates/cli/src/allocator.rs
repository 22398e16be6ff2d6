//! The process's memory allocator.

use libmimalloc_sys::{mi_option_purge_delay, mi_option_set_default};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// In mimalloc's default of a second, a fleet run frees a third as much again as it holds.
const PURGE_DELAY_MILLIS: std::ffi::c_long = 20;

/// Has freed memory go back to the system soon. Call it before any other thread starts.
#[expect(unsafe_code, reason = "mimalloc has no safe way to set an option")]
pub(crate) fn tune() {
    // SAFETY: it sets one number, which no other thread reads yet.
    unsafe { mi_option_set_default(mi_option_purge_delay, PURGE_DELAY_MILLIS) }
}
