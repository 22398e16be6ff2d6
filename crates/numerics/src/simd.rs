/// Runs `work` compiled for the widest vector instructions that this processor has.
///
/// Only code that is inlined gains, so mark the closure, and whatever it calls, `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}
