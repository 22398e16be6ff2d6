use std::iter;
use std::ops::Range;

use rand::RngExt;
use subcool_core::{DAY, Error, HOUR, MINUTE, Millis, Result, SECOND};
use subcool_hvac::{Equipment, EquipmentKind, Refrigerant};
use subcool_table::{Column, Table};

use crate::Fault;
use crate::plant::Plant;
use crate::random::Seed;
use crate::sensors::{self, Sensor};
use crate::site::hour_of_day;

/// Monday 1 June 2026, 00:00 UTC: where a simulation starts unless it is told otherwise.
pub const START: Millis = 1_780_272_000 * SECOND;

/// A unit's readings are held in memory whole.
const MAX_ROWS: Millis = 2_000_000;
const MAX_LENGTH: Millis = 3660 * DAY;
/// The machine has run this long when the log starts.
const RUN_IN: Millis = 2 * HOUR;

/// One machine to simulate. Start from [`Unit::new`] and change the fields that matter.
///
/// A longer run extends a shorter one, and a fault changes nothing before its onset.
#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    pub kind: EquipmentKind,
    pub refrigerant: Refrigerant,
    /// Decides the machine, its sensors, its building and the weather at each instant.
    pub seed: u64,
    pub start: Millis,
    pub length: Millis,
    /// The time between logged rows, from a second to a day.
    pub interval: Millis,
    /// In °C, from −10 to 45. Days swing about 5 K either way, and spells of weather about as much again.
    pub mean_outdoor_temp: f64,
    /// The mean time from one start of a DX unit to the next. By default it is drawn from 25 to 50 minutes.
    pub cycle: Option<Millis>,
    /// Whether a timer stops the unit from 22:00 to 05:00.
    pub off_at_night: bool,
    /// Periods when the unit is switched off and still logged.
    pub shutdowns: Vec<Range<Millis>>,
    /// Whether the logger loses up to three hours of rows on about one day in twelve.
    pub logger_gaps: bool,
    pub faults: Vec<Fault>,
}

impl Unit {
    /// A healthy unit, logged every minute for a summer week from [`START`].
    pub fn new(kind: EquipmentKind, seed: u64) -> Self {
        Self {
            kind,
            refrigerant: usual_refrigerant(kind),
            seed,
            start: START,
            length: 7 * DAY,
            interval: MINUTE,
            mean_outdoor_temp: 25.0,
            cycle: None,
            off_at_night: false,
            shutdowns: Vec::new(),
            logger_gaps: false,
            faults: Vec::new(),
        }
    }

    /// The unit's log: `time`, then each sensor under its role's name.
    pub fn simulate(&self) -> Result<Table> {
        self.check()?;
        // The machine moves on at least once a minute, however rarely it is logged.
        let steps_per_row = (self.interval + MINUTE - 1) / MINUTE;
        let step = self.interval / steps_per_row;
        let sensor = |role| Sensor::new(role, Seed(self.seed).branch("sensors"), step, &self.faults);
        let mut sensors: Vec<_> = sensors::fitted(self.kind).into_iter().map(sensor).collect();
        let mut plant = Plant::new(self);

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
        let equipment = Equipment { kind: Some(self.kind), refrigerant: Some(self.refrigerant), metering: None };
        Ok(Table::new(columns.collect())?.with_equipment(equipment))
    }

    pub(crate) fn check(&self) -> Result<()> {
        if !(SECOND..=DAY).contains(&self.interval) {
            return Err(Error::invalid("the interval must be from 1 second to 1 day"));
        }
        if !(1..=MAX_LENGTH).contains(&self.length) {
            return Err(Error::invalid(format!("a simulation must last from 1 to {} days", MAX_LENGTH / DAY)));
        }
        let rows = self.length / self.interval;
        if rows > MAX_ROWS {
            return Err(Error::invalid(format!(
                "{rows} rows for one unit are more than the limit of {MAX_ROWS}; choose fewer days or a longer interval"
            )));
        }
        if !(-10.0..=45.0).contains(&self.mean_outdoor_temp) {
            return Err(Error::invalid("the mean outdoor temperature must be from -10 to 45 °C"));
        }
        let fitted = sensors::fitted(self.kind);
        self.faults.iter().try_for_each(|fault| fault.defect.check(&fitted))
    }

    pub(crate) fn is_enabled(&self, time: Millis) -> bool {
        let timed_out = self.off_at_night && !(5.0..22.0).contains(&hour_of_day(time));
        !timed_out && !self.shutdowns.iter().any(|shutdown| shutdown.contains(&time))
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

pub(crate) fn usual_refrigerant(kind: EquipmentKind) -> Refrigerant {
    match kind {
        EquipmentKind::Dx => Refrigerant::R410A,
        EquipmentKind::Vrf => Refrigerant::R32,
        EquipmentKind::Chiller => Refrigerant::R134a,
    }
}
