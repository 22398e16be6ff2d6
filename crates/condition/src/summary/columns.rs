//! One day's columns: screened, and then pooled into trends.

use std::borrow::Cow;
use std::ops::Range;

use subcool_core::{HOUR, MINUTE, Millis, SECOND, State};
use subcool_hvac::{Circuit, Part, Point, Quantity, Role, is_error_code};
use subcool_numerics::{count, vectorised};
use subcool_table::{Column, Table};

use super::Row;
use crate::Trend;
use crate::statistics::sum_and_count;

/// Columns with no role are kept for charts and for users' own patterns, up to this many.
const MAX_PLAIN: usize = 32;
/// No machine has this many temperatures at exactly 0 °C or 0 °F at once; a logger in an outage does.
const ZEROS_IN_AN_OUTAGE: u64 = 3;
const ZERO_FAHRENHEIT: f64 = -160.0 / 9.0;
/// A logger that repeats a whole row for this long has frozen.
const FROZEN_LOGGER: f32 = 3.0 * HOUR as f32;
/// Impossible readings for this long are not glitches, but a failed or misscaled instrument.
const MISSCALED: f32 = 3.0 * HOUR as f32;
/// A settled reading this far from both its neighbours is an outlier: in K, or as a share of the level.
const OUTLIER: (f64, f64) = (12.0, 0.5);
/// In a slower log than this, neighbouring rows say nothing of each other.
const NEIGHBOURLY: Millis = 15 * MINUTE;
const MIN_ROWS_FOR_SWING: f64 = 12.0;

pub(crate) struct Readings<'a> {
    pub column: &'a Column,
    pub point: Option<Point>,
    pub values: Cow<'a, [f64]>,
    dropped: u32,
    /// The rows whose readings are beyond physics, and yet no logger's code.
    impossible: Vec<usize>,
    dead: f32,
}

pub(crate) struct Columns<'a>(pub Vec<Readings<'a>>);

impl<'a> Columns<'a> {
    /// The numeric columns of `table`, with error codes and impossible readings emptied.
    pub(super) fn screened(table: &'a Table) -> Self {
        let mut plain = 0;
        let screen = |(column, values): (&'a Column, &'a subcool_table::Numbers)| {
            let point = column.point();
            plain += usize::from(point.is_none());
            let (low, high) = point.map_or(-1e15..=1e15, |it| it.role.quantity().possible()).into_inner();
            let is_suspect = |value: f64| (value < low.max(-126.0)) | (value > high.min(9998.0));
            let mut readings = Readings {
                column,
                point,
                values: Cow::Borrowed(values),
                dropped: 0,
                impossible: Vec::new(),
                dead: 0.0,
            };
            if count(values, is_suspect) > 0 {
                let is_false = |value: f64| value < low || value > high || is_error_code(value);
                for (row, value) in
                    readings.values.to_mut().iter_mut().enumerate().filter(|(_, value)| is_false(**value))
                {
                    readings.impossible.extend((!is_error_code(*value) && value.abs() < 1e12).then_some(row));
                    (*value, readings.dropped) = (f64::NAN, readings.dropped + 1);
                }
            }
            (point.is_some() || plain <= MAX_PLAIN).then_some(readings)
        };
        Self(table.sensors().filter_map(screen).collect())
    }

    pub(super) fn get(&self, point: Point) -> Option<&[f64]> {
        self.0.iter().find(|it| it.point == Some(point)).map(|it| &*it.values)
    }

    /// The columns with `role`, on any circuit or none.
    pub(super) fn all(&self, role: Role) -> impl Iterator<Item = &[f64]> {
        self.0.iter().filter(move |it| it.point.is_some_and(|point| point.role == role)).map(|it| &*it.values)
    }

    pub(super) fn any(&self, role: Role) -> Option<&[f64]> {
        self.all(role).next()
    }

    /// Each circuit that has points of its own, or else `None` for the machine's only one.
    pub(super) fn circuits(&self) -> Vec<Option<Circuit>> {
        crate::hours::circuits(self.0.iter().filter_map(|it| it.point))
    }

    pub(super) fn set_dead(&mut self, point: Point, dead: &[usize], rows: &[Row]) {
        for readings in self.0.iter_mut().filter(|it| it.point == Some(point)) {
            let values = readings.values.to_mut();
            dead.iter().for_each(|&row| values[row] = f64::NAN);
            readings.dead = dead.iter().map(|&row| rows[row].observed).sum::<f32>() / SECOND as f32;
        }
    }

    /// Makes bad data of the rows in which the logger wrote zeros, or repeated itself.
    pub(super) fn mark_outages(&self, rows: &mut [Row]) {
        // Both are as wide as the readings, so that the loops run several rows at once.
        let (mut zeros, mut moves) = (vec![0_u64; rows.len()], vec![0_u64; rows.len()]);
        let measured = self.0.iter().filter_map(|it| Some((it.point?.role.quantity(), &*it.values)));
        for (quantity, values) in measured.filter(|(quantity, _)| *quantity != Quantity::Unitless) {
            vectorised(
                #[inline(always)]
                || {
                    for (zeros, &value) in
                        zeros.iter_mut().zip(if quantity == Quantity::Temperature { values } else { &[] })
                    {
                        *zeros += u64::from((value == 0.0) | ((value - ZERO_FAHRENHEIT).abs() < 1e-6));
                    }
                    for (moves, (before, after)) in moves[1..].iter_mut().zip(values.iter().zip(&values[1..])) {
                        *moves += u64::from((before - after).abs() > 0.0);
                    }
                },
            );
        }
        let mut start = 0;
        for stretch in moves.chunk_by(|_, &moves| moves == 0) {
            let (rows, zeros) = (&mut rows[start..start + stretch.len()], &zeros[start..]);
            let is_frozen = rows.iter().map(|row| row.observed).sum::<f32>() > FROZEN_LOGGER;
            for (row, &zeros) in rows.iter_mut().zip(zeros) {
                if row.state == State::Normal && (is_frozen || zeros >= ZEROS_IN_AN_OUTAGE) {
                    row.state = State::BadData;
                }
            }
            start += stretch.len();
        }
    }

    /// `stretches` are the settled rows, each with the number of its sample.
    pub(super) fn into_trends(
        self,
        rows: &[Row],
        stretches: &[(Range<usize>, usize)],
        samples: usize,
        interval: Millis,
    ) -> Vec<Trend> {
        let is_settled = |row: &Row| row.state == State::Normal && interval <= NEIGHBOURLY;
        // NaN for a row that is unsettled or beside one that is, so that adding it empties the row.
        let amid_settled: Vec<_> =
            rows.windows(3).map(|near| if near.iter().all(is_settled) { 0.0 } else { f64::NAN }).collect();
        let lengths: Vec<f32> =
            stretches.iter().map(|(stretch, _)| rows[stretch.clone()].iter().map(|row| row.observed).sum()).collect();
        let mut scratch = vec![0.0; amid_settled.len()];
        let trend = |mut readings: Readings| {
            let measured = readings.point.map(|it| it.role).filter(|role| role.part() != Part::Control);
            let swing =
                measured.map_or(f32::NAN, |role| readings.drop_outliers(role.quantity(), &amid_settled, &mut scratch));
            let mut sums = vec![(0.0, 0.0); samples];
            vectorised(
                #[inline(always)]
                || {
                    for (stretch, sample) in stretches {
                        let (sum, count) = sum_and_count(&readings.values[stretch.clone()]);
                        sums[*sample] = (sums[*sample].0 + sum, sums[*sample].1 + count);
                    }
                },
            );
            let running = readings.impossible.iter().map(|&row| &rows[row]).filter(|row| row.circuits != 0);
            let impossible: f32 = running.map(|row| row.observed).sum();
            // A code has no mean.
            let is_code = readings.point.is_some_and(|it| it.role == Role::Mode);
            Trend {
                name: readings.column.name.clone(),
                unit: if readings.point.is_none() { readings.column.unit.clone() } else { String::new() },
                means: sums.iter().map(|&(sum, count)| if is_code { f32::NAN } else { (sum / count) as f32 }).collect(),
                dropped: readings.dropped,
                dead: readings.dead + if impossible >= MISSCALED { impossible / SECOND as f32 } else { 0.0 },
                held: measured.map_or(0.0, |_| longest_hold(&readings.values, stretches, &lengths)),
                swing,
            }
        };
        self.0.into_iter().map(trend).collect()
    }
}

impl Readings<'_> {
    /// Empties lone outliers among settled rows, and gives the swing of the rest.
    fn drop_outliers(&mut self, quantity: Quantity, amid_settled: &[f64], distances: &mut [f64]) -> f32 {
        let is_thermal = matches!(quantity, Quantity::Temperature | Quantity::TemperatureDifference);
        let (fixed, share) = if is_thermal { (OUTLIER.0, 0.0) } else { (1e-3, OUTLIER.1) };
        let from = |row: usize| self.values.get(row..).unwrap_or_default();
        let (near, mut outliers) = (from(0).iter().zip(from(1)).zip(from(2)).zip(amid_settled), Vec::new());
        // One that is too far is marked by its sign.
        let far = vectorised(
            #[inline(always)]
            || {
                for (slot, (((before, reading), after), mask)) in distances.iter_mut().zip(near) {
                    let level = (before + after) / 2.0;
                    let distance = (reading - level).abs() + mask;
                    *slot = if distance > fixed + share * level.abs() { -distance } else { distance };
                }
                distances.iter().filter(|&&distance| distance < 0.0).count()
            },
        );
        if far > 0 {
            for (before, distance) in distances.iter_mut().enumerate().filter(|(_, it)| **it < 0.0) {
                let is_lone = (self.values[before + 2] - self.values[before]).abs() < -*distance / 2.0;
                outliers.extend(is_lone.then_some(before + 1));
                *distance = f64::NAN;
            }
        }
        outliers.iter().for_each(|&row| self.values.to_mut()[row] = f64::NAN);
        self.dropped += outliers.len() as u32;
        let (sum, count) = vectorised(
            #[inline(always)]
            || sum_and_count(distances),
        );
        if count < MIN_ROWS_FOR_SWING { f32::NAN } else { (sum / count) as f32 }
    }
}

/// The most seconds of whole `stretches` in a row with one reading. `lengths` are theirs, in milliseconds.
fn longest_hold(values: &[f64], stretches: &[(Range<usize>, usize)], lengths: &[f32]) -> f32 {
    let (mut held, mut lasted, mut longest) = (f64::NAN, 0.0, 0.0_f32);
    for ((stretch, _), length) in stretches.iter().zip(lengths) {
        let first = values[stretch.start];
        let is_held = values[stretch.clone()].iter().all(|&value| value == first);
        lasted = if is_held { length + if first == held { lasted } else { 0.0 } } else { 0.0 };
        (held, longest) = (first, longest.max(lasted));
    }
    longest / SECOND as f32
}
