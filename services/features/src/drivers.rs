//! Chooses the sensors that describe a unit's operating conditions.

use subcool_hvac::Role::*;
use subcool_hvac::{EquipmentKind, Point, Quantity, Role};

use crate::readings::Readings;
use crate::sensor::{self, Exposure};
use crate::statistics::quantiles;
use crate::tuning::{MAX_DRIVERS, SLACK_KELVIN, SLACK_SHARE, VARIED_FLOW};

/// With no sensor on the heat sink, a high head pressure cannot be told from a warm day, so it stands for the weather.
const HEAD: Role = CondensingTemp;

/// For each condition, the roles that can stand for it, the best first. The load comes first: readings curve most
/// with it.
const CHILLER: &[&[Role]] = &[
    &[Load, LoadPercent, ChwDeltaT, CompressorSpeed, Power],
    &[ChwLeavingTemp, ChwEnteringTemp],
    &[HwLeavingTemp, HwEnteringTemp],
    &[CwEnteringTemp, OutdoorTemp, CwLeavingTemp, HEAD],
];
const DX: &[&[Role]] = &[&[CompressorSpeed, LoadPercent, Load], &[OutdoorTemp, HEAD], &[ReturnAirTemp]];
const VRF: &[&[Role]] = &[&[CompressorSpeed, LoadPercent, Load, Power], &[OutdoorTemp, HEAD], &[ReturnAirTemp]];
/// What the controls switch and vary on any kind.
const STAGES: &[&[Role]] = &[&[CompressorsRunning], &[FansRunning], &[FanSpeed]];

/// The drivers of a unit that runs in `rows`. A role that only the circuits have gives one driver for each.
pub(crate) fn choose(kind: Option<EquipmentKind>, readings: &Readings, rows: &[usize]) -> Vec<String> {
    let conditions = match kind {
        Some(EquipmentKind::Chiller) => CHILLER,
        Some(EquipmentKind::Vrf) => VRF,
        Some(EquipmentKind::Dx) | None => DX,
    };
    // With no rows to go by, every column will do.
    let is_logged =
        |values: &[f64]| rows.is_empty() || 2 * rows.iter().filter(|&&row| values[row].is_nan()).count() < rows.len();
    let usable = |role: &Role| {
        let points = readings.points().filter(|(point, values)| point.role == *role && is_logged(values));
        let points: Vec<_> = points.map(|(point, _)| point).collect();
        let shared = Point::from(*role);
        if points.contains(&shared) { Some(vec![shared]) } else { Some(points).filter(|points| !points.is_empty()) }
    };
    let chosen = conditions.iter().chain(STAGES).filter_map(|roles| roles.iter().find_map(usable)).flatten();
    let is_varied = |values: &[f64]| {
        let usual = quantiles(rows.iter().map(|&row| values[row]), [0.1, 0.5, 0.9]);
        is_logged(values) && usual.is_some_and(|[low, middle, high]| high - low > VARIED_FLOW * middle)
    };
    let flows =
        readings.points().filter(|(point, values)| point.role.quantity() == Quantity::Flow && is_varied(values));
    chosen.chain(flows.map(|(point, _)| point)).take(MAX_DRIVERS).map(|point| point.to_string()).collect()
}

pub(crate) fn has(drivers: &[String], role: Role) -> bool {
    drivers.iter().any(|driver| sensor::role(driver) == Some(role))
}

pub(crate) fn is_head(driver: &str) -> bool {
    sensor::role(driver) == Some(HEAD)
}

pub(crate) fn exposure(drivers: &[String]) -> Exposure {
    if has(drivers, CwEnteringTemp) || has(drivers, CwLeavingTemp) {
        Exposure::Water
    } else if has(drivers, OutdoorTemp) || has(drivers, HEAD) {
        Exposure::Air
    } else {
        Exposure::Unknown
    }
}

/// The change in a driver that is too small to matter, given its highest usual value.
pub(crate) fn slack(driver: &str, peak: f64) -> f64 {
    match sensor::quantity(driver) {
        Some(Quantity::Temperature) => SLACK_KELVIN,
        _ => (SLACK_SHARE * peak.abs()).max(f64::EPSILON),
    }
}
