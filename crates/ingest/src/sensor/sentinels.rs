//! Numbers that are not readings.

use super::FAILED;
use crate::SensorReport;

/// What loggers write for a failed reading.
const SENTINELS: [f64; 13] =
    [-127.0, -196.6, -999.0, -999.9, -999.99, -3276.8, -9999.0, -32767.0, -32768.0, -99999.0, 9999.0, 32767.0, 65535.0];
const OVERFLOW: f64 = 1e19;
/// Some loggers write zero as the smallest 32-bit float.
const UNDERFLOW: f64 = 1e-30;

pub(super) fn drop_sentinels(readings: &mut [f64], report: &mut SensorReport) {
    let is_odd =
        |reading: f64| (reading <= -127.0) | (reading >= 9999.0) | ((reading.abs() < UNDERFLOW) & (reading != 0.0));
    // A fold vectorises where `any` would not, and most columns hold nothing odd.
    if !readings.iter().fold(false, |any, &reading| any | is_odd(reading)) {
        return;
    }
    // A counter or an energy balance may pass through a sentinel's value, but then it has readings nearby.
    let mut is_real = [None; SENTINELS.len()];
    for row in 0..readings.len() {
        let reading = readings[row];
        if !is_odd(reading) {
            continue;
        }
        let is_near = |other: &f64| (other / reading - 1.0).abs() < 0.1 && !SENTINELS.contains(other);
        let is_sentinel = SENTINELS
            .iter()
            .position(|&sentinel| sentinel == reading)
            .is_some_and(|index| !*is_real[index].get_or_insert_with(|| readings.iter().any(is_near)));
        if is_sentinel || reading.abs() >= OVERFLOW {
            let reason = if is_sentinel { reading.to_string() } else { "overflow".to_owned() };
            report.count_dropped(&reason, 1);
            readings[row] = FAILED;
        } else if reading.abs() < UNDERFLOW {
            readings[row] = 0.0;
        }
    }
}
