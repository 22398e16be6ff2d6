//! Chooses the sensors that describe a unit's operating conditions.

use subcool_hvac::{EquipmentKind, Role};

use crate::derived::{CHW_DELTA_T, LOAD};
use crate::sensor::Exposure;

/// With no sensor on the heat sink, a high head pressure cannot be told from a warm day, so it stands for the weather.
pub(crate) const HEAD: &str = "condensing_temp";

/// For each condition, the sensors that can stand for it, the best first. The load comes first: readings curve most
/// with it.
const CHILLER: [&[&str]; 3] = [
    &[LOAD, CHW_DELTA_T, "compressor_speed", "power"],
    &["chw_leaving_temp", "chw_entering_temp"],
    &["cw_entering_temp", "outdoor_temp", "cw_leaving_temp", HEAD],
];
const DX: [&[&str]; 3] = [&["compressor_speed"], &["outdoor_temp", HEAD], &["return_air_temp"]];
const VRF: [&[&str]; 3] = [&["compressor_speed", "power"], &["outdoor_temp", HEAD], &["return_air_temp"]];

/// The kind that the roles among `names` point to.
pub(crate) fn likely_kind<'a>(names: impl Iterator<Item = &'a str>) -> Option<EquipmentKind> {
    use Role::*;
    let roles: Vec<Role> = names.filter_map(|name| name.parse().ok()).collect();
    let any = |wanted: &[Role]| roles.iter().any(|role| wanted.contains(role));
    if any(&[ChwEnteringTemp, ChwLeavingTemp, CwEnteringTemp, CwLeavingTemp, ChwFlow, CwFlow, EvapApproach]) {
        Some(EquipmentKind::Chiller)
    } else {
        (!roles.is_empty()).then_some(EquipmentKind::Dx)
    }
}

pub(crate) fn choose(kind: Option<EquipmentKind>, is_usable: impl Fn(&str) -> bool) -> Vec<String> {
    let conditions = match kind {
        Some(EquipmentKind::Chiller) => CHILLER,
        Some(EquipmentKind::Vrf) => VRF,
        Some(EquipmentKind::Dx) | None => DX,
    };
    conditions.iter().filter_map(|names| names.iter().find(|name| is_usable(name))).map(|&name| name.into()).collect()
}

pub(crate) fn exposure(drivers: &[String]) -> Exposure {
    let has = |role: Role| drivers.iter().any(|driver| driver == role.name());
    if has(Role::CwEnteringTemp) || has(Role::CwLeavingTemp) {
        Exposure::Water
    } else if has(Role::OutdoorTemp) || has(Role::CondensingTemp) {
        Exposure::Air
    } else {
        Exposure::Unknown
    }
}

/// The change in a driver that is too small to matter, given its highest usual value.
pub(crate) fn slack(driver: &str, peak: f64) -> f64 {
    if driver.ends_with("_temp") { 1.0 } else { (0.08 * peak.abs()).max(f64::EPSILON) }
}
