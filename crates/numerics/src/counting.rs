use crate::vectorised;

/// How many of `values` pass `test`, several at a time. It is quicker than `any`, unless one comes early.
#[inline]
pub fn count<T: Copy>(values: &[T], test: impl Fn(T) -> bool) -> usize {
    vectorised(
        #[inline(always)]
        || values.iter().filter(|&&value| test(value)).count(),
    )
}
