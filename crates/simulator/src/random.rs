use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use subcool_core::Millis;

/// The root of a tree of independent random streams. Each use has its own branch, so that a fault or a longer run
/// changes no other draw.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seed(pub u64);

impl Seed {
    pub(crate) fn branch(self, name: &str) -> Self {
        name.bytes().fold(self, |seed, byte| seed.nth(byte.into()))
    }

    pub(crate) fn nth(self, index: i64) -> Self {
        Self(Self(self.rng().random::<u64>() ^ index as u64).rng().random())
    }

    pub(crate) fn rng(self) -> Pcg64Mcg {
        Pcg64Mcg::seed_from_u64(self.0)
    }
}

pub(crate) fn normal(rng: &mut Pcg64Mcg) -> f64 {
    rng.sample(StandardNormal)
}

/// A smooth random curve over time with a deviation near 1. Its value depends on the instant alone.
#[derive(Debug)]
pub(crate) struct Wander {
    seed: Seed,
    pace: Millis,
    /// The start of the stretch last asked for, and the values at its two ends.
    stretch: Option<(Millis, f64, f64)>,
}

impl Wander {
    /// The curve takes an independent value once every `pace`.
    pub(crate) fn new(seed: Seed, pace: Millis) -> Self {
        Self { seed, pace, stretch: None }
    }

    pub(crate) fn at(&mut self, time: Millis) -> f64 {
        let (start, from, to) = match self.stretch {
            Some(stretch) if (0..self.pace).contains(&(time - stretch.0)) => stretch,
            _ => {
                let knot = time.div_euclid(self.pace);
                let value = |knot| normal(&mut self.seed.nth(knot).rng());
                *self.stretch.insert((knot * self.pace, value(knot), value(knot + 1)))
            }
        };
        let share = (time - start) as f64 / self.pace as f64;
        from + (to - from) * share * share * (3.0 - 2.0 * share)
    }
}
