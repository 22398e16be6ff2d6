//! From rows to days. A day's summary depends on its own rows alone, however they were cut into files and nights.

mod columns;
mod row;
mod running;
mod settling;

use std::ops::Range;

use strum::VariantArray;
use subcool_core::{Error, HOUR, MINUTE, Millis, Result, SECOND, State, by_day, day_of};
use subcool_table::{NO_TIME, TIME, Table};

use self::columns::Columns;
pub(crate) use self::row::Row;
use crate::{Day, Samples};

/// The time constant of a start's effect on the slowest usual reading, the discharge temperature.
const WARM_UP: f64 = 8.0 * MINUTE as f64;

/// Summarises each UTC day of `rows`, whose times must rise.
pub fn summarise(rows: &Table) -> Result<Vec<Day>> {
    Ok(days(rows)?.map(|day| summarise_day(&rows.slice(day))).collect())
}

/// The rows of each UTC day.
pub(crate) fn days(rows: &Table) -> Result<impl Iterator<Item = Range<usize>>> {
    let times = rows.times(TIME)?;
    if times.first() == Some(&NO_TIME) || !times.is_sorted_by(|a, b| a < b) {
        return Err(Error::invalid("the rows' times must rise, and none may be empty").on_field("rows"));
    }
    Ok(by_day(times).map(|(_, rows)| rows))
}

/// One day's rows, each with its state, and its readings without those that cannot be true.
pub(crate) struct Gated<'a> {
    pub times: &'a [Millis],
    pub rows: Vec<Row>,
    pub columns: Columns<'a>,
    interval: Millis,
}

impl<'a> Gated<'a> {
    pub(crate) fn of(day: &'a Table) -> Self {
        let times = day.time().map_or(&[][..], |times| times);
        let (mut columns, interval) = (Columns::screened(day), usual_interval(times));
        let mut rows = row::observe(times, interval);
        running::vote(&mut columns, &mut rows);
        columns.mark_outages(&mut rows);
        settling::mark_transients(&columns, &mut rows, interval);
        Self { times, rows, columns, interval }
    }
}

fn summarise_day(table: &Table) -> Day {
    let Gated { times, rows, columns, interval } = Gated::of(table);
    let start = day_of(times[0]);
    let mut seconds = vec![0.0; State::VARIANTS.len()];
    rows.iter().for_each(|row| seconds[row.state as usize] += row.observed / SECOND as f32);
    let (samples, stretches) = pool(times, &rows, start);
    let name = |name: Option<String>| name.unwrap_or_default();
    let equipment = table.equipment();
    Day {
        start,
        first_time: times[0],
        last_time: times[times.len() - 1],
        rows: times.len() as u32,
        interval,
        seconds,
        kind: name(equipment.kind.map(|it| it.to_string())),
        refrigerant: name(equipment.refrigerant.map(|it| it.to_string())),
        metering: name(equipment.metering.map(|it| it.to_string())),
        trends: columns.into_trends(&rows, &stretches, samples.hours.len(), interval),
        samples,
    }
}

/// The samples, and each stretch of settled rows with the sample that it belongs to.
fn pool(times: &[Millis], rows: &[Row], midnight: Millis) -> (Samples, Vec<(Range<usize>, usize)>) {
    let (mut samples, mut stretches) = (Samples::default(), Vec::<(Range<usize>, usize)>::new());
    let mut latest = None;
    for (index, (row, time)) in rows.iter().zip(times).enumerate().filter(|(_, (row, _))| row.state == State::Normal) {
        let key = (((time - midnight) / HOUR) as u32, row.mode as u32, u32::from(row.circuits));
        let sample = match stretches.last_mut() {
            Some((rows, sample)) if rows.end == index && latest == Some(key) => {
                rows.end += 1;
                *sample
            }
            _ => {
                let sample = samples.position(key).unwrap_or_else(|| samples.push(key));
                stretches.push((index..index + 1, sample));
                sample
            }
        };
        latest = Some(key);
        let seconds = row.observed / SECOND as f32;
        samples.seconds[sample] += seconds;
        if f64::from(row.age) < 8.0 * WARM_UP {
            let left = (-row.age / WARM_UP as f32).exp();
            samples.slow_warm_up[sample] += seconds * left;
            samples.quick_warm_up[sample] += seconds * left * left * left;
        }
    }
    for warm_ups in [&mut samples.slow_warm_up, &mut samples.quick_warm_up] {
        warm_ups.iter_mut().zip(&samples.seconds).for_each(|(sum, seconds)| *sum /= seconds);
    }
    (samples, stretches)
}

impl Samples {
    /// The sample with this hour, mode and set of circuits.
    fn position(&self, (hour, mode, circuits): (u32, u32, u32)) -> Option<usize> {
        let mut this_hour = (0..self.hours.len()).rev().take_while(|&sample| self.hours[sample] == hour);
        this_hour.find(|&sample| (self.modes[sample], self.circuits[sample]) == (mode, circuits))
    }

    fn push(&mut self, (hour, mode, circuits): (u32, u32, u32)) -> usize {
        self.hours.push(hour);
        self.modes.push(mode);
        self.circuits.push(circuits);
        [&mut self.seconds, &mut self.slow_warm_up, &mut self.quick_warm_up].into_iter().for_each(|it| it.push(0.0));
        self.hours.len() - 1
    }
}

/// The median step among the first rows. A lone row, or one of a slower log, stands for an hour.
fn usual_interval(times: &[Millis]) -> Millis {
    let mut steps: Vec<_> = times.windows(2).take(200).map(|pair| pair[1] - pair[0]).collect();
    let middle = steps.len().saturating_sub(1) / 2;
    if steps.is_empty() { HOUR } else { HOUR.min(*steps.select_nth_unstable(middle).1) }
}
