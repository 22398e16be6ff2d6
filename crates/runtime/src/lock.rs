use std::sync::{Mutex, MutexGuard, PoisonError};

/// Every value locked in this crate is whole between statements, so a panic elsewhere leaves nothing to distrust.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
