//! Layers from the days that a fleet's record keeps.

use std::collections::HashMap;

use itertools::Itertools;
use subcool_condition::{Day, Level, Verdict};
use subcool_core::{DAY, HOUR, Millis, Result};
use subcool_hvac::unit_of_measure;
use subcool_hvac::{Derivation, Equipment, Saturation};
use subcool_monitor::JudgedDay;
use subcool_table::{Column, Table};

use super::layer::{Layer, in_percent};
use crate::states::prevailing;

/// Half the width of the band around a day's expected mean, in healthy deviations.
const BAND: f64 = 3.0;

/// A sibling's verdicts, by the start of their day.
pub(crate) type Verdicts = HashMap<Millis, Verdict>;

impl Layer {
    /// A point that was not judged on a day, such as a frozen sensor, still has its measured mean.
    pub(super) fn of_days(days: &[JudgedDay], siblings: &[&Verdicts]) -> Result<Self> {
        let mut layer = Self::new(DAY, &days.iter().map(|it| it.day.start).collect_vec());
        for (index, JudgedDay { day, verdict }) in days.iter().enumerate() {
            layer.states.push(prevailing(|state| verdict.seconds.get(state as usize).map_or(0.0, |&it| it.into())));
            layer.belief.set(index, in_percent(verdict.belief_fault));
            layer.set_means(index, &samples(day)?, &day.samples.seconds, 0..day.samples.hours.len());

            let others = siblings.iter().filter_map(|verdicts| verdicts.get(&day.start)).flat_map(|it| &it.levels);
            let others = others.into_group_map_by(|level| level.sensor.as_str());
            for Level { sensor, measured, expected, deviation } in &verdict.levels {
                let track = layer.track(sensor, unit_of_measure(sensor));
                track.measured.set(index, f64::from(*measured));
                track.expected.set(index, f64::from(*expected));
                track.margin.set(index, BAND * f64::from(*deviation));
            }
            for (point, levels) in others {
                let Some(track) = layer.tracks.get_mut(point) else { continue };
                track.siblings.set(index, most_of(levels.iter().map(|it| it.measured)));
                track.sibling_differences.set(index, most_of(levels.iter().map(|it| it.measured - it.expected)));
            }
        }
        Ok(layer)
    }

    pub(crate) fn of_hours(days: &[JudgedDay]) -> Result<Self> {
        let hours = |day: &Day| day.samples.hours.iter().copied().sorted_unstable().dedup().collect_vec();
        let start = |day: &Day, hour: u32| day.start + Millis::from(hour) * HOUR;
        let times = days.iter().flat_map(|it| hours(&it.day).into_iter().map(|hour| start(&it.day, hour)));
        let (mut layer, mut index) = (Self::new(HOUR, &times.collect_vec()), 0);
        for JudgedDay { day, .. } in days {
            let samples = samples(day)?;
            for hour in hours(day) {
                let own = day.samples.hours.iter().positions(|&it| it == hour);
                layer.set_means(index, &samples, &day.samples.seconds, own);
                index += 1;
            }
        }
        Ok(layer)
    }

    /// Gives each point the mean of these `rows` of a day's samples, by the time that each stands for.
    fn set_means(&mut self, index: usize, samples: &Table, seconds: &[f32], rows: impl Iterator<Item = usize> + Clone) {
        for (column, values) in samples.sensors() {
            let read =
                rows.clone().map(|row| (values[row], f64::from(seconds[row]))).filter(|(value, _)| value.is_finite());
            let (sum, time) = read.fold((0.0, 0.0), |(sum, time), (value, more)| (sum + value * more, time + more));
            self.track(&column.name, &column.unit).measured.set(index, sum / time);
        }
    }
}

/// The range of `values`, less the outer fifth on each side, so that a faulty sibling does not widen it.
fn most_of(values: impl Iterator<Item = f32>) -> [f64; 2] {
    let sorted = values.filter(|value| value.is_finite()).sorted_by(f32::total_cmp).collect_vec();
    let kept = &sorted[sorted.len() / 5..sorted.len() - sorted.len() / 5];
    [kept.first(), kept.last()].map(|value| value.map_or(f64::NAN, |&value| value.into()))
}

fn samples(day: &Day) -> Result<Table> {
    let columns = day.trends.iter().filter(|trend| trend.means.len() == day.samples.hours.len()).map(|trend| {
        let column = Column::numbers(&trend.name, trend.means.iter().map(|&mean| f64::from(mean)).collect_vec());
        if trend.unit.is_empty() { column } else { column.with_unit(&trend.unit) }
    });
    let equipment = Equipment { refrigerant: day.refrigerant.parse().ok(), ..Equipment::default() };
    with_derived_points(Table::new(columns.collect())?.with_equipment(equipment))
}

/// Adds what follows from the measured points, such as subcooling.
pub(crate) fn with_derived_points(mut table: Table) -> Result<Table> {
    let measured = table.points().map(|(point, _)| point).collect_vec();
    for derivation in Derivation::all(&measured, table.equipment().refrigerant.map(Saturation::of)) {
        let [first, second] = derivation.inputs.map(|point| table.numbers(&point.to_string()));
        let values = first?.iter().zip(second?.iter()).map(|(&first, &second)| derivation.apply(first, second));
        let column = Column::numbers(derivation.point.to_string(), values.collect_vec());
        table = table.with_columns([column])?;
    }
    Ok(table)
}
