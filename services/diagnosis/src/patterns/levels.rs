//! Each sensor's readings beside what was expected of them.

use subcool_hvac::{Mode, Point, Role};
use subcool_table::Numbers;

#[derive(Default)]
pub(super) struct Levels {
    pub sensors: Vec<Sensor>,
    pub modes: Option<Numbers>,
}

pub(super) struct Sensor {
    pub name: String,
    pub point: Option<Point>,
    pub unit: String,
    /// `None` for a sensor that is not compared with a model.
    pub comparison: Option<Comparison>,
    /// Rising.
    pub fluctuating_rows: Vec<u32>,
}

pub(super) struct Comparison {
    pub readings: Numbers,
    pub expected: Numbers,
    pub deviations: Numbers,
}

impl Sensor {
    /// The reading, the expected value and one standard deviation, if the row has them all.
    pub(super) fn at(&self, row: usize) -> Option<[f64; 3]> {
        let Comparison { readings, expected, deviations } = self.comparison.as_ref()?;
        Some([readings[row], expected[row], deviations[row]]).filter(|all| !all.iter().any(|it| it.is_nan()))
    }
}

impl Levels {
    /// `None` in a mode that says nothing of it, such as a controller's own code.
    pub(super) fn heats(&self, row: usize) -> Option<bool> {
        match self.modes.as_ref().map(|modes| Mode::of_code(modes[row])) {
            Some(mode) => mode.map(|mode| mode == Mode::Heat),
            None => Some(self.has(Role::HwLeavingTemp) && !self.has(Role::ChwLeavingTemp)),
        }
    }

    fn has(&self, role: Role) -> bool {
        self.sensors.iter().any(|sensor| sensor.point == Some(role.into()))
    }

    /// The machine's own meter or, with none, those of its circuits.
    pub(super) fn power_meters(&self) -> impl Iterator<Item = &Sensor> {
        let has_own = self.has(Role::Power);
        let counts = move |point: Point| point.role == Role::Power && point.circuit.is_none() == has_own;
        self.sensors.iter().filter(move |sensor| sensor.point.is_some_and(counts))
    }
}
