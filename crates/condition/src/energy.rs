//! What a fault costs: the energy beyond what a healthy unit needs for the cooling that was delivered.

use subcool_hvac::{Role, Saturation};

use crate::layout::{LOAD, Layout};
use crate::residuals::Residuals;

/// The share of the energy used that a healthy unit would have saved, and what that assumes.
pub(crate) fn wasted_share(
    layout: &Layout,
    today: &Residuals,
    return_air: Option<f64>,
    keeps_airflow: bool,
) -> Option<(f64, &'static str)> {
    let level = |role: Role| {
        let response = layout.position(role).filter(|&it| !today.changes[it].is_nan())?;
        Some([today.expected[response], today.expected[response] + today.changes[response]])
    };
    let power = level(Role::Power).map(|[healthy, now]| (now - healthy).exp());
    let by_load = || {
        let is_at_load = matches!(layout.driver(LOAD), Some(Role::Load | Role::LoadPercent | Role::ChwDeltaT));
        Some((1.0 / power.filter(|_| is_at_load)?, "Measured power against what the unit needs at the same load."))
    };
    let by_air = || {
        let [healthy, now] =
            level(Role::SupplyAirTemp).filter(|_| keeps_airflow)?.map(|supply| return_air.map(|it| supply - it));
        let delivered = Some(now? / healthy?).filter(|it| *it > 0.0 && healthy.is_some_and(|it| it.abs() > 3.0))?;
        Some((delivered / power?, "Measured power for each kelvin across the indoor coil, at an unchanged airflow."))
    };
    let by_cycle = || {
        let fluid = Saturation::of(layout.refrigerant.parse().ok()?);
        let roles = [
            Role::EvaporatingTemp,
            Role::CondensingTemp,
            Role::SuctionSuperheat,
            Role::Subcooling,
            Role::DischargeSuperheat,
        ];
        let [Some(low), Some(high), Some(superheat), Some(subcooling), Some(hot)] = roles.map(level) else {
            return None;
        };
        let [healthy, now] = [0, 1].map(|when| {
            let suction = fluid.vapour_enthalpy(low[when]) + fluid.vapour_heat(low[when]) * superheat[when];
            let discharge = fluid.vapour_enthalpy(high[when]) + fluid.vapour_heat(high[when]) * hot[when];
            let liquid = fluid.liquid_enthalpy(high[when] - subcooling[when]);
            (if layout.heats { discharge } else { suction } - liquid) / (discharge - suction)
        });
        Some((now / healthy, "The loss of efficiency that the refrigerant's temperatures and pressures show."))
    };
    let by_power =
        || Some((1.0 / power?, "Measured power against what is expected; any loss of capacity is not counted."));
    // The air misses what goes into moisture, and the refrigerant what goes into flash gas.
    let by_both = || {
        Some((
            by_air()?.0.midpoint(by_cycle()?.0),
            "The loss of efficiency that the indoor air and the refrigerant show, at an unchanged airflow.",
        ))
    };
    let (efficiency, basis) = by_load().or_else(by_both).or_else(by_air).or_else(by_cycle).or_else(by_power)?;
    Some(((1.0 - efficiency).clamp(0.0, 0.9), basis)).filter(|(share, _)| !share.is_nan())
}
