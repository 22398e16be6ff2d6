//! Readings on their way to the store.

use std::collections::BTreeMap;

use subcool_core::{DAY, Error, Millis, Result, day_of};
use subcool_ingest::{Sample, Samples};

/// One write may hold this many readings.
pub(crate) const MAX_READINGS: usize = 1_000_000;
const MAX_NAME_BYTES: usize = 256;

/// 1980. Seconds that are read as a finer unit fall before it.
const EARLIEST: Millis = 3652 * DAY;

/// Readings of one group and day, by unit.
#[derive(Debug, Default)]
pub(crate) struct Units(pub BTreeMap<String, Samples>);

/// By the position of their group, and the start of their UTC day.
#[derive(Debug, Default)]
pub(crate) struct Batch(pub BTreeMap<(usize, Millis), Units>);

impl Units {
    pub(crate) fn readings(&self) -> usize {
        self.0.values().flat_map(Samples::values).map(Vec::len).sum()
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        for (unit, samples) in other.0 {
            let own = self.0.entry(unit).or_default();
            samples.into_iter().for_each(|(point, mut more)| own.entry(point).or_default().append(&mut more));
        }
    }

    /// Sorts each point's readings by time, and keeps one of those that were sent twice.
    pub(crate) fn tidy(&mut self) {
        fn key(sample: &Sample) -> (Millis, u64, Option<&str>) {
            (sample.time, sample.number.to_bits(), sample.word.as_deref())
        }
        for samples in self.0.values_mut().flat_map(Samples::values_mut) {
            samples.sort_by(|a, b| key(a).cmp(&key(b)));
            samples.dedup_by(|a, b| key(a) == key(b));
        }
    }
}

impl Batch {
    /// Where a unit's readings at `time` go.
    pub(crate) fn samples(&mut self, group: usize, unit: &str, time: Millis) -> &mut Samples {
        entry(&mut self.0.entry((group, day_of(time))).or_default().0, unit)
    }

    pub(crate) fn readings(&self) -> usize {
        self.0.values().map(Units::readings).sum()
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        other.0.into_iter().for_each(|(key, units)| self.0.entry(key).or_default().absorb(units));
    }
}

/// Copies the name only if it is new.
pub(crate) fn entry<'a, T: Default>(map: &'a mut BTreeMap<String, T>, name: &str) -> &'a mut T {
    if !map.contains_key(name) {
        map.insert(name.to_owned(), T::default());
    }
    map.get_mut(name).expect("it was just inserted")
}

pub(crate) fn check_name(what: &str, name: &str) -> Result<()> {
    if name.trim().is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
        return Err(Error::invalid(format!("a {what}'s name must be 1 to {MAX_NAME_BYTES} bytes of printable text")));
    }
    Ok(())
}

pub(crate) fn check_time(time: Millis, now: Millis) -> Result<()> {
    match time {
        ..EARLIEST => Err(Error::invalid("its time is before 1980; check the precision")),
        _ if time > now + 366 * DAY => Err(Error::invalid("its time is over a year ahead; check the precision")),
        _ => Ok(()),
    }
}

pub(crate) fn check_count(readings: usize) -> Result<()> {
    if readings > MAX_READINGS {
        return Err(Error::invalid(format!("one write may hold at most {MAX_READINGS} readings; none is stored")));
    }
    Ok(())
}
