//! What a unit's roles and readings say about the unit, and about mistakes in their mapping.

use itertools::Itertools;
use subcool_hvac::Quantity;
use subcool_hvac::Role::{self, *};
use subcool_table::Table;

use crate::SensorReport;
use crate::sensor::state_code;

/// A mistake shows in nearly every row, so a few are enough.
const SAMPLE_ROWS: usize = 100;
const FEWEST_ROWS: usize = 3;
const NEARLY_ALL: f64 = 0.9;

/// Pairs whose first is the higher while a unit cools, and by how much they must be reversed to seem swapped.
const ORDERED: [(Role, Role, f64); 5] = [
    (ChwEnteringTemp, ChwLeavingTemp, 0.5),
    (CwLeavingTemp, CwEnteringTemp, 0.5),
    (DischargePressure, SuctionPressure, 100.0),
    (CondensingTemp, EvaporatingTemp, 5.0),
    (DischargeTemp, SuctionTemp, 15.0),
];

/// No running unit stays above these, however faulty.
const CEILINGS: [(Role, f64); 4] =
    [(SuctionSuperheat, 45.0), (Subcooling, 45.0), (SuctionPressure, 10_000.0), (DischargePressure, 20_000.0)];

/// A temperature with no stated unit that is mostly above these is not in °C.
const CELSIUS_CEILINGS: [(Role, f64); 9] = [
    (SuctionTemp, 40.0),
    (EvaporatingTemp, 30.0),
    (CondensingTemp, 70.0),
    (DischargeTemp, 135.0),
    (ChwLeavingTemp, 35.0),
    (ChwEnteringTemp, 40.0),
    (CwEnteringTemp, 55.0),
    (ReturnAirTemp, 50.0),
    (OutdoorTemp, 55.0),
];

pub(crate) fn mapping_errors(table: &Table, sensors: &[SensorReport]) -> Vec<String> {
    let rows = cooling_rows(table);
    let is_above = |share: f64, value: &dyn Fn(usize) -> f64, limit: f64| {
        let known = rows.iter().map(|&row| value(row)).filter(|value| !value.is_nan());
        let (count, above) = known.fold((0, 0), |(count, above), value| (count + 1, above + u32::from(value > limit)));
        count >= FEWEST_ROWS && f64::from(above) >= share * count as f64
    };
    let find = |role| Some((sensors.iter().find(|sensor| sensor.role == Some(role))?, table.role(role)?));
    let swapped = ORDERED.into_iter().filter_map(|(high, low, margin)| {
        let ((high, highs), (low, lows)) = find(high).zip(find(low))?;
        is_above(NEARLY_ALL, &|row| lows[row] - highs[row], margin)
            .then(|| format!("{} is below {} whenever the unit runs, so they seem swapped", high.title(), low.title()))
    });
    let too_high = CEILINGS.into_iter().filter_map(|(role, ceiling)| {
        let ((sensor, readings), unit) = (find(role)?, role.quantity().unit());
        is_above(NEARLY_ALL, &|row| readings[row], ceiling)
            .then(|| format!("{} stays above {ceiling} {unit}, so its column or unit seems wrong", sensor.title()))
    });
    let is_temperature = |sensor: &&SensorReport| sensor.role.map(Role::quantity) == Some(Quantity::Temperature);
    let has_fahrenheit = sensors.iter().filter(is_temperature).any(|sensor| sensor.source_unit == "°F");
    let not_celsius = sensors.iter().filter(|sensor| sensor.unit_is_assumed).filter_map(|sensor| {
        let (role, readings) = (sensor.role?, table.role(sensor.role?)?);
        let is_hot =
            CELSIUS_CEILINGS.iter().any(|&(own, limit)| own == role && is_above(0.5, &|row| readings[row], limit));
        let is_thermal = matches!(role.quantity(), Quantity::Temperature | Quantity::TemperatureDifference);
        (is_hot || (has_fahrenheit && is_thermal))
            .then(|| format!("{} has no unit and may be in °F; give its unit in a profile", sensor.title()))
    });
    swapped.chain(too_high).chain(not_celsius).collect()
}

/// A sample of the rows in which nothing says that the unit is stopped or not cooling.
fn cooling_rows(table: &Table) -> Vec<usize> {
    // An odd step is less likely to keep pace with a unit's cycles.
    let mut rows = (0..table.rows()).step_by((table.rows() / SAMPLE_ROWS) | 1).collect_vec();
    let mut drop_where = |role, is_idle: &dyn Fn(f64, f64) -> bool| {
        let Some(readings) = table.role(role) else { return };
        let known = rows
            .iter()
            .map(|&row| readings[row])
            .filter(|it| !it.is_nan())
            .sorted_unstable_by(f64::total_cmp)
            .collect_vec();
        let high = known.get(known.len() * 9 / 10).copied().unwrap_or(0.0);
        rows.retain(|&row| !is_idle(readings[row], high));
    };
    drop_where(RunStatus, &|status, _| status == 0.0);
    drop_where(CompressorSpeed, &|speed, _| speed <= 0.0);
    drop_where(Power, &|power, high| power <= 0.3 * high);
    let code = |word| state_code(Some(Mode), word).unwrap_or(f64::NAN);
    let (first_code, cool) = (code("off"), code("cool"));
    drop_where(Mode, &|mode, _| mode >= first_code && mode != cool);
    if let Some((suction, discharge)) = table.role(SuctionPressure).zip(table.role(DischargePressure)) {
        rows.retain(|&row| !(0.9..1.1).contains(&(discharge[row] / suction[row])));
    }
    rows
}
