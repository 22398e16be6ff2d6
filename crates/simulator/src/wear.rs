//! What a year in service does to a sound machine.

use rand::RngExt;
use subcool_core::{DAY, Millis};

use crate::fault::Health;
use crate::random::Seed;
use crate::site::YEAR;
use crate::variant::Machine;

/// A loss that builds up evenly, and that each service takes away.
#[derive(Clone, Copy, Debug)]
struct Deposit {
    worst: f64,
    serviced_at: Millis,
    every: Millis,
}

impl Deposit {
    fn at(self, time: Millis) -> f64 {
        self.worst * (time - self.serviced_at).rem_euclid(self.every) as f64 / self.every as f64
    }
}

#[derive(Debug)]
pub(crate) struct Wear {
    new_at: Millis,
    /// The air filter or the water strainer, as a share of the flow.
    filter: Deposit,
    /// Dust on the outdoor coil or scale in the condenser's tubes, as a share of the conductance.
    dirt: Deposit,
    /// How far from the right charge the installer left it.
    surplus_charge: f64,
    /// These two are for each year.
    seepage: f64,
    back_leak: f64,
}

impl Wear {
    pub(crate) fn draw(machine: Machine, new_at: Millis, seed: Seed) -> Self {
        let mut rng = seed.rng();
        let filter = Deposit {
            worst: rng.random_range(if machine.carries_water() { 0.01..0.03 } else { 0.04..0.1 }),
            serviced_at: rng.random_range(0..365) * DAY,
            every: rng.random_range(70..120) * DAY,
        };
        // The yearly cleaning falls in spring.
        let dirt =
            Deposit { worst: rng.random_range(0.03..0.09), serviced_at: rng.random_range(75..150) * DAY, every: YEAR };
        Self {
            new_at,
            filter,
            dirt,
            surplus_charge: rng.random_range(-0.03..0.03),
            seepage: rng.random_range(0.0..0.015),
            back_leak: rng.random_range(0.0..0.01),
        }
    }

    pub(crate) fn add_to(&self, health: &mut Health, time: Millis) {
        let years = (time - self.new_at).max(0) as f64 / YEAR as f64;
        let lose = |lost: &mut f64, more: f64| *lost += more * (1.0 - *lost);
        lose(&mut health.evaporator_flow_lost, self.filter.at(time));
        lose(&mut health.fouling, self.dirt.at(time));
        lose(&mut health.back_leak, self.back_leak * years);
        health.surplus_charge += self.surplus_charge - self.seepage * years;
    }
}
