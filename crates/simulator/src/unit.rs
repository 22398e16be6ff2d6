use std::ops::Range;

use subcool_core::{DAY, Error, HOUR, MINUTE, Millis, Result, SECOND};
use subcool_hvac::{EquipmentKind, Refrigerant, Saturation};

use crate::cycle::{COLDEST, HOTTEST};
use crate::variant::Machine;
use crate::{Fault, Variant};

/// Monday 1 June 2026, 00:00 UTC: where a simulation starts unless it is told otherwise.
pub const START: Millis = 1_780_272_000 * SECOND;

/// A unit's readings are held in memory whole.
const MAX_ROWS: Millis = 2_000_000;
const MAX_LENGTH: Millis = 3660 * DAY;

/// One machine to simulate. Start from [`Unit::new`] and change the fields that matter.
///
/// A longer run extends a shorter one, and a fault changes nothing before its onset.
#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    pub kind: EquipmentKind,
    pub variant: Variant,
    pub refrigerant: Refrigerant,
    /// Decides the machine, its sensors, its building and the weather at each instant.
    pub seed: u64,
    /// Units with the same make are siblings: copies of one design, within the tolerances of manufacture.
    pub make: Option<u64>,
    /// Units in the same region share their weather.
    pub region: Option<u64>,
    pub start: Millis,
    pub length: Millis,
    /// The time between logged rows, from a second to a day.
    pub interval: Millis,
    /// The machine moves on at least this often, however rarely it is logged: 1 to 5 minutes. Longer is quicker.
    pub step: Millis,
    /// In °C, from −10 to 45. Days swing about 5 K either way, and spells of weather about as much again.
    pub mean_outdoor_temp: f64,
    /// How far July is above that mean, and January below it, in K; up to 20.
    pub seasons: f64,
    /// Whether filters load and coils gather dust between services, the charge seeps, and sensors drift over months.
    pub wears: bool,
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
        Self::of_variant(kind, Variant::Plain, seed)
    }

    /// As [`new`](Self::new), with the variant's usual refrigerant.
    pub fn of_variant(kind: EquipmentKind, variant: Variant, seed: u64) -> Self {
        Self {
            kind,
            variant,
            // `simulate` refuses a variant that the kind does not have.
            refrigerant: Machine::of(kind, variant).map_or(Refrigerant::R410A, |machine| machine.refrigerant),
            seed,
            make: None,
            region: None,
            start: START,
            length: 7 * DAY,
            interval: MINUTE,
            step: MINUTE,
            mean_outdoor_temp: 25.0,
            seasons: 0.0,
            wears: false,
            cycle: None,
            off_at_night: false,
            shutdowns: Vec::new(),
            logger_gaps: false,
            faults: Vec::new(),
        }
    }

    pub(crate) fn check(&self) -> Result<Machine> {
        let unknown = || Error::invalid(format!("the kind {} has no variant {:?}", self.kind, self.variant));
        let machine = Machine::of(self.kind, self.variant).ok_or_else(unknown)?;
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
        if !(0.0..=20.0).contains(&self.seasons) || !(MINUTE..=5 * MINUTE).contains(&self.step) {
            return Err(Error::invalid("the seasons must be from 0 to 20 K, and the step from 1 to 5 minutes"));
        }
        // A blend's dew and bubble points lie a few kelvin beyond the cycle's temperatures.
        let temps = Saturation::of(self.refrigerant).temps();
        if !temps.contains(&(COLDEST - 5.0)) || !temps.contains(&(HOTTEST + 2.0)) {
            return Err(Error::invalid(format!("{} does not suit the simulated cycle", self.refrigerant)));
        }
        let fitted = machine.points();
        self.faults.iter().try_for_each(|fault| fault.check(&fitted)).map(|()| machine)
    }

    pub(crate) fn is_enabled(&self, time: Millis) -> bool {
        let timed_out = self.off_at_night && !(5.0..22.0).contains(&hour_of_day(time));
        !timed_out && !self.shutdowns.iter().any(|shutdown| shutdown.contains(&time))
    }
}

pub(crate) fn hour_of_day(time: Millis) -> f64 {
    time.rem_euclid(DAY) as f64 / HOUR as f64
}
