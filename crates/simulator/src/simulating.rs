//! Runs a unit through time, and logs it.

use std::iter;
use std::ops::Range;

use rand::RngExt;
use subcool_core::{DAY, HOUR, MINUTE, Millis, Result};
use subcool_hvac::{Equipment, Metering};
use subcool_table::{Column, Table};

use crate::Unit;
use crate::plant::Plant;
use crate::random::Seed;
use crate::sensors::Sensor;

/// The machine has run this long when the log starts.
const RUN_IN: Millis = 2 * HOUR;

impl Unit {
    /// The unit's log: `time`, then each sensor under its point's name.
    pub fn simulate(&self) -> Result<Table> {
        let machine = self.check()?;
        let step = self.interval / ((self.interval + self.step - 1) / self.step);
        let mut sensors: Vec<_> = machine.points().into_iter().map(|point| Sensor::new(point, self, step)).collect();
        let mut plant = Plant::new(self, machine);

        let times = self.logged_times();
        let mut clock = self.start - RUN_IN;
        for &time in &times {
            while clock <= time {
                let moment = plant.advance(clock, step);
                sensors.iter_mut().for_each(|sensor| sensor.follow(&moment));
                clock += step;
            }
            sensors.iter_mut().for_each(|sensor| sensor.log(time));
        }
        let columns = iter::once(Column::time(times)).chain(sensors.into_iter().map(Sensor::into_column));
        let metering = Some(machine.metering()).filter(|&metering| metering != Metering::Valve);
        let equipment = Equipment { kind: Some(self.kind), refrigerant: Some(self.refrigerant), metering };
        Ok(Table::new(columns.collect())?.with_equipment(equipment))
    }

    fn logged_times(&self) -> Vec<Millis> {
        let end = self.start + self.length;
        let mut times: Vec<_> = (self.start..end).step_by(self.interval as usize).collect();
        if self.logger_gaps {
            let first_day = self.start.div_euclid(DAY);
            let gaps: Vec<_> = (first_day..=end.div_euclid(DAY)).map(|day| self.gap_on(day)).collect();
            times.retain(|time| !gaps[(time.div_euclid(DAY) - first_day) as usize].contains(time));
        }
        times
    }

    /// Empty on most days.
    fn gap_on(&self, day: i64) -> Range<Millis> {
        let mut rng = Seed(self.seed).branch("gaps").nth(day).rng();
        let start = day * DAY + rng.random_range(HOUR..20 * HOUR);
        start..start + if rng.random_ratio(1, 12) { rng.random_range(20 * MINUTE..3 * HOUR) } else { 0 }
    }
}
