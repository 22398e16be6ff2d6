use crate::vectorised;

/// Replaces each value v by `exp(scale · v)`.
pub fn exp_scaled(values: &mut [f32], scale: f32) {
    vectorised(
        #[inline(always)]
        || values.iter_mut().for_each(|value| *value = exp_f32(scale * *value)),
    );
}

/// Below this, `exp` counts as 0, which keeps products of results clear of slow subnormal numbers.
const LOWEST: f32 = -60.0;

/// `exp(x)` to a relative error of 3e-7, with no branch or call, so that a [`vectorised`] loop can hold it.
///
/// It is 0 below −60, and stops rising at 88.
#[inline(always)]
pub fn exp_f32(x: f32) -> f32 {
    let (power_of_two, excess) = reduce(x);
    if x < LOWEST { 0.0 } else { power_of_two.mul_add(excess, power_of_two) }
}

/// `exp(x) − 1`, as [`exp_f32`] but with all its digits where x is near 0.
#[inline(always)]
pub fn exp_m1_f32(x: f32) -> f32 {
    let (power_of_two, excess) = reduce(x);
    power_of_two.mul_add(excess, power_of_two - 1.0)
}

/// 2ⁿ and `exp(r) − 1` for x = n ln 2 + r. With |r| ≤ ln 2 / 2, six terms of the Taylor series suffice.
#[inline(always)]
fn reduce(x: f32) -> (f32, f32) {
    /// Adding 1.5 · 2²³ rounds to a whole number and leaves it in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    /// ln 2 in two parts, the first short enough that its multiples are exact.
    const LN_2: (f32, f32) = (355.0 / 512.0, -2.121_944_4e-4);

    let bounded = x.clamp(LOWEST, 88.0);
    let rounded = bounded.mul_add(std::f32::consts::LOG2_E, ROUNDER);
    let n = rounded - ROUNDER;
    let r = n.mul_add(-LN_2.1, n.mul_add(-LN_2.0, bounded));
    let tail = r.mul_add(1.0 / 720.0, 1.0 / 120.0).mul_add(r, 1.0 / 24.0).mul_add(r, 1.0 / 6.0);
    (f32::from_bits(rounded.to_bits().wrapping_add(127) << 23), tail.mul_add(r, 0.5).mul_add(r, 1.0) * r)
}
