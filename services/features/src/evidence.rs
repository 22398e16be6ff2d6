//! Which sensors are evidence of a machine's health, and which way they move when it gets better.

use subcool_hvac::{Part, Quantity, Role};
use subcool_proto::MeasuredSensor;

use crate::tuning::{BEST_KELVIN, BEST_SHARE, ENOUGH_ROLES};
use crate::{drivers, sensor};

/// Words in the name of a column that the controls set.
const SETTINGS: [&str; 9] = ["setpoint", "set", "sp", "stpt", "command", "cmd", "stage", "stages", "status"];

/// Conditions, controls and counters explain readings, and are never evidence. A column with no role could be any of
/// them, so it counts only if a user's pattern has `named` it, or if the unit has too few roles to be judged without.
pub(crate) fn rule<'a>(
    measured: &'a [MeasuredSensor],
    drivers: &'a [String],
    named: &'a [String],
) -> impl Fn(&str) -> bool + 'a {
    let responses = measured.iter().filter_map(|it| sensor::role(&it.name)).filter(|it| it.part() == Part::Response);
    let (has_few_roles, varies_flow) = (responses.count() < ENOUGH_ROLES, drivers::has(drivers, Role::ChwFlow));
    let is_counter = move |name: &str| measured.iter().any(|it| it.is_counter && it.name == name);
    move |name| match sensor::role(name) {
        _ if drivers.iter().any(|driver| driver == name) => false,
        // The load and the flow leave it no freedom.
        Some(Role::ChwDeltaT) if varies_flow => false,
        Some(role) => role.part() == Part::Response,
        None => named.iter().any(|it| it == name) || (has_few_roles && !is_setting(name) && !is_counter(name)),
    }
}

fn is_setting(name: &str) -> bool {
    let mut words = name.split(|letter: char| !letter.is_alphabetic());
    words.any(|word| SETTINGS.iter().any(|setting| word.eq_ignore_ascii_case(setting)))
}

/// What cleaning or servicing a machine can do to one reading.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Improvement {
    /// 1 for a rise, and −1 for a fall.
    pub sign: f64,
    /// It goes no further than this many K, plus this share of the reading. Beyond that, the sensor is wrong.
    kelvin: f64,
    share: f64,
}

impl Improvement {
    /// `None` for a sensor that shows a fault whichever way it moves.
    pub(crate) fn of(sensor: &str) -> Option<Self> {
        use Role::*;
        let role = sensor::role(sensor)?;
        let sign = match role {
            CondensingTemp | DischargePressure | CondApproach | LiquidLineTemp | DischargeTemp | DischargeSuperheat => {
                -1.0
            }
            CwLeavingTemp | CwDeltaT | ChwDeltaT | OilSumpTemp | OilFeedTemp | Power => -1.0,
            ChwFlow | CwFlow | HwFlow | Cop => 1.0,
            _ => return None,
        };
        let in_kelvin = matches!(role.quantity(), Quantity::Temperature | Quantity::TemperatureDifference);
        let (kelvin, share) = if in_kelvin { (BEST_KELVIN, 0.0) } else { (0.0, BEST_SHARE) };
        Some(Self { sign, kelvin, share })
    }

    #[inline]
    pub(crate) fn can_give(self, reading: f64, expected: f64) -> bool {
        self.sign * (reading - expected) <= self.kelvin + self.share * expected.abs()
    }
}
