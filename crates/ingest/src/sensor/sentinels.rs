//! Numbers that are not readings.

use std::collections::HashMap;

use subcool_hvac::{Quantity, is_error_code};
use subcool_numerics::count;

use crate::report::SensorReport;

/// Marks a reading that was dropped, until the sensor is aligned. Unlike an empty cell, it ends a held value.
pub(crate) const FAILED: f64 = f64::NEG_INFINITY;

const OVERFLOW: f64 = 1e19;
/// Some loggers write zero as the smallest 32-bit float.
const UNDERFLOW: f64 = 1e-30;

/// Where a 16-bit register of hundredths, tenths or whole degrees starts again, if it is read without its sign.
const WRAPS: [f64; 3] = [655.36, 6553.6, 65_536.0];
/// How far below zero a wrapped temperature may lie, in °F.
const COLDEST: f64 = 70.0;

pub(super) fn drop_sentinels(readings: &mut [f64], quantity: Option<Quantity>, report: &mut SensorReport) {
    let may_wrap = matches!(quantity, Some(Quantity::Temperature | Quantity::TemperatureDifference));
    let high = if may_wrap { WRAPS[0] - COLDEST } else { 9999.0 };
    let is_odd =
        |reading: f64| (reading <= -127.0) | (reading >= high) | ((reading.abs() < UNDERFLOW) & (reading != 0.0));
    // Most columns hold nothing odd.
    if count(readings, is_odd) == 0 {
        return;
    }
    // A counter or an energy balance may pass through an error code's value, but then it has readings nearby.
    let mut is_real = HashMap::new();
    for row in 0..readings.len() {
        let reading = readings[row];
        if !is_odd(reading) {
            continue;
        }
        let is_near = |&other: &f64| (other / reading - 1.0).abs() < 0.1 && !is_error_code(other);
        let cause = if is_error_code(reading)
            && !*is_real.entry(reading.to_bits()).or_insert_with(|| readings.iter().any(is_near))
        {
            (reading as f32).to_string()
        } else if reading.abs() >= OVERFLOW {
            "overflow".to_owned()
        } else if may_wrap && WRAPS.iter().any(|wrap| (wrap - COLDEST..*wrap).contains(&reading)) {
            "unsigned wrap-around below zero".to_owned()
        } else {
            readings[row] = if reading.abs() < UNDERFLOW { 0.0 } else { reading };
            continue;
        };
        report.count_dropped(&cause, 1);
        readings[row] = FAILED;
    }
}
