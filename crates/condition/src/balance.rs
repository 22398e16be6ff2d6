//! The heat balance of a water-cooled chiller: the condenser gives off what the evaporator and the motor take in.

use subcool_hvac::{Point, Role, WATER_HEAT};

use crate::checks::Check;
use crate::hours::Hours;
use crate::statistics::median;
use crate::tuning::HOLD;

pub(crate) const CHECK: &str = "heat balance";

/// Two flow meters, four thermometers and the motor's losses leave a sound balance within the first of these, as a
/// logarithm. It has failed beyond the second.
const LIMITS: (f64, f64) = (0.16, 0.25);
/// Below this ΔT, in K, the thermometers' own errors swamp the balance.
const LEAST_DELTA_T: f64 = 1.5;
/// The K by which two pairs of ordinary thermometers may put the balance off, and the share of that which [`LIMITS`]
/// already allow for at a full load.
const THERMOMETERS: (f64, f64) = (0.3, 0.07);
/// No water-cooled chiller's COP lies outside these.
const COP: (f64, f64) = (2.0, 20.0);

#[derive(Debug)]
pub(crate) struct Balance {
    /// The day's median of the heat given off over the heat taken in.
    ratio: f64,
    /// How much more of its logarithm the thermometers can explain, at the day's ΔT.
    allowance: f64,
    hours: f64,
    /// Those in which it is far off, though the day's may be sound.
    pub failed_samples: Vec<usize>,
}

impl Balance {
    pub(crate) fn of(hours: &Hours) -> Option<Self> {
        let [flow, rise, load, power] =
            [Role::CwFlow, Role::CwDeltaT, Role::Load, Role::Power].map(|it| hours.get(None, it));
        let (flow, rise, load, power) = (flow?, rise?, load?, power?);
        let ratio = |sample: usize| WATER_HEAT * flow[sample] * rise[sample] / (load[sample] + power[sample]);
        let is_loaded = |&sample: &usize| {
            let drop = hours.get(None, Role::ChwDeltaT).map_or(0.0, |drop| drop[sample]);
            rise[sample].max(drop) > LEAST_DELTA_T && ratio(sample) > 0.0
        };
        let mut samples: Vec<_> = hours.running(None).filter(is_loaded).collect();
        let (usual, settled) =
            (median(samples.iter().map(|&it| ratio(it)))?, samples.iter().map(|&it| hours.weight(it)).sum());
        let delta_t = median(samples.iter().map(|&it| rise[it].max(rise[it] / ratio(it))))?;
        let allowance = (THERMOMETERS.0 / delta_t - THERMOMETERS.1).max(0.0);
        samples.retain(|&sample| ratio(sample).ln().abs() > LIMITS.0 + LIMITS.1);
        Some(Self { ratio: usual, allowance, hours: settled, failed_samples: samples })
    }

    /// What a light load excuses cannot raise a finding, but does not end one.
    pub(crate) fn strength(&self) -> f64 {
        let strength = |error: f64| HOLD + (1.0 - HOLD) * (error - LIMITS.0) / (LIMITS.1 - LIMITS.0);
        let error = self.ratio.ln().abs();
        strength(error - self.allowance).max(strength(error).min(HOLD))
    }

    pub(crate) fn check(&self, blamed: Point) -> Check {
        let sign = || {
            format!(
                "the condenser gives off {:.0}% of the heat that the evaporator and the motor take in",
                100.0 * self.ratio
            )
        };
        let mut check = Check::of_instrument("", blamed, self.strength(), self.hours, sign);
        (check.name, check.failure.confidence) = (CHECK.to_owned(), 0.85);
        check
    }

    /// The meter that is most likely wrong. `power_change` is the logarithm of the power over what the chiller used
    /// to draw at today's load, if that is known.
    pub(crate) fn blame(&self, hours: &Hours, power_change: Option<f64>) -> Point {
        let load_meter = if hours.get(None, Role::ChwFlow).is_some() { Role::ChwFlow } else { Role::Load };
        let cop = hours.usual(None, Role::Cop).unwrap_or(f64::NAN);
        // A load that reads too low raises the balance and the power for that load alike. A power that reads too
        // high lowers the first and raises the second.
        let role = match power_change.map(|change| change / self.ratio.ln()) {
            _ if self.ratio < 1.0 && cop < 0.5 * COP.0 => Role::Power,
            _ if (self.ratio > 1.0 && cop < COP.0) || (self.ratio < 1.0 && cop > COP.1) => load_meter,
            Some(share) if share > 0.5 => load_meter,
            Some(share) if share < -1.5 => Role::Power,
            _ => Role::CwFlow,
        };
        role.into()
    }
}
