//! Sensors that are computed from others.

use subcool_hvac::Saturation;
use subcool_hvac::{Refrigerant, Role};

use crate::readings::Readings;
use crate::statistics::median;

pub(crate) const CHW_DELTA_T: &str = "chw_delta_t";
pub(crate) const CW_DELTA_T: &str = "cw_delta_t";
pub(crate) const LOAD: &str = "load";
/// The coefficient of performance: cooling for each unit of power.
pub(crate) const COP: &str = "cop";

/// In kJ/(L K).
const WATER_HEAT: f64 = 4.19;

#[derive(Clone, Copy)]
enum Formula {
    Dew(&'static str),
    Bubble(&'static str),
    /// A temperature less the dew point at a pressure.
    AboveDew(&'static str, &'static str),
    Difference(&'static str, &'static str),
    /// The heat in a flow of water with a change of temperature.
    Heat(&'static str, &'static str),
    Ratio(&'static str, &'static str),
}

/// Name, unit and formula. A sensor takes its first formula whose inputs are there, and a measured one is left alone.
///
/// A blend boils over a range. Superheat counts from its dew point, and subcooling from its bubble point.
const RECIPES: [(&str, &str, Formula); 13] = {
    use Formula::*;
    [
        ("evaporating_temp", "°C", Dew("suction_pressure")),
        ("condensing_temp", "°C", Bubble("discharge_pressure")),
        ("suction_superheat", "K", Difference("suction_temp", "evaporating_temp")),
        ("discharge_superheat", "K", AboveDew("discharge_temp", "discharge_pressure")),
        ("discharge_superheat", "K", Difference("discharge_temp", "condensing_temp")),
        ("subcooling", "K", Difference("condensing_temp", "liquid_line_temp")),
        ("liquid_line_temp", "°C", Difference("condensing_temp", "subcooling")),
        ("evap_approach", "K", Difference("chw_leaving_temp", "evaporating_temp")),
        ("cond_approach", "K", Difference("condensing_temp", "cw_leaving_temp")),
        (CHW_DELTA_T, "K", Difference("chw_entering_temp", "chw_leaving_temp")),
        (CW_DELTA_T, "K", Difference("cw_leaving_temp", "cw_entering_temp")),
        (LOAD, "kW", Heat("chw_flow", CHW_DELTA_T)),
        (COP, "", Ratio(LOAD, "power")),
    ]
};

/// Adds every sensor that the readings allow.
pub(crate) fn add_derived(readings: &mut Readings, refrigerant: Option<Refrigerant>) {
    let fluid = refrigerant.map(Saturation::of);
    for (name, unit, formula) in RECIPES {
        if readings.get(name).is_none()
            && let Some(values) = formula.compute(readings, fluid)
        {
            readings.push(name, unit, values);
        }
    }
}

impl Formula {
    fn compute(self, readings: &Readings, fluid: Option<&Saturation>) -> Option<Vec<f64>> {
        fn combine(readings: &Readings, names: [&str; 2], with: impl Fn(f64, f64) -> f64) -> Option<Vec<f64>> {
            let (left, right) = (readings.get(names[0])?, readings.get(names[1])?);
            Some(left.iter().zip(right).map(|(&left, &right)| with(left, right)).collect())
        }
        match self {
            Self::Dew(pressure) => fluid.and_then(|it| combine(readings, [pressure; 2], |kpa, _| it.dew_temp(kpa))),
            Self::Bubble(pressure) => {
                fluid.and_then(|it| combine(readings, [pressure; 2], |kpa, _| it.bubble_temp(kpa)))
            }
            Self::AboveDew(temp, pressure) => {
                fluid.and_then(|it| combine(readings, [temp, pressure], |temp, kpa| temp - it.dew_temp(kpa)))
            }
            Self::Difference(left, right) => combine(readings, [left, right], |left, right| left - right),
            Self::Heat(flow, rise) => combine(readings, [flow, rise], |flow, rise| WATER_HEAT * flow * rise),
            Self::Ratio(top, bottom) => {
                combine(readings, [top, bottom], |top, bottom| if bottom > 1e-3 { top / bottom } else { f64::NAN })
            }
        }
    }
}

/// The refrigerant whose boiling point at the suction pressure of `rows` is nearest to what the temperatures suggest.
///
/// Detection compares a unit with itself, so a fluid of the same pressure class serves nearly as well as the true one.
pub(crate) fn likely_refrigerant(readings: &Readings, rows: &[usize]) -> Option<Refrigerant> {
    /// Each sensor, and how far above the evaporating temperature it usually reads.
    const CLUES: [(Role, f64); 4] = [
        (Role::EvaporatingTemp, 0.0),
        (Role::ChwLeavingTemp, 3.0),
        (Role::SuctionTemp, 6.0),
        (Role::SupplyAirTemp, 7.0),
    ];
    const MAX_MISS: f64 = 10.0;
    let usual = |role| readings.role(role).and_then(|values| median(rows.iter().map(|&row| values[row])));
    let pressure = usual(Role::SuctionPressure)?;
    let evaporating = CLUES.iter().find_map(|&(role, above)| Some(usual(role)? - above))?;
    let miss = |&fluid: &Refrigerant| (fluid, (Saturation::of(fluid).dew_temp(pressure) - evaporating).abs());
    let near = [Refrigerant::R134a, Refrigerant::R22, Refrigerant::R410A]
        .iter()
        .map(miss)
        .filter(|(_, miss)| *miss <= MAX_MISS);
    near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(fluid, _)| fluid)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    fn readings(values: &[(&str, f64)]) -> Readings {
        let mut readings = Readings { rows: 1, ..Readings::default() };
        values.iter().for_each(|&(name, value)| readings.push(name, "", vec![value]));
        readings
    }

    #[test]
    fn a_blend_counts_superheat_from_dew_and_subcooling_from_bubble() {
        let mut unit = readings(&[
            ("suction_pressure", 600.0),
            ("suction_temp", 15.0),
            ("discharge_pressure", 1800.0),
            ("discharge_temp", 70.0),
            ("liquid_line_temp", 35.0),
        ]);
        add_derived(&mut unit, Some(Refrigerant::R407C));
        // CoolProp: dew 7.79 °C at 600 kPa; bubble 41.18 °C and dew 46.03 °C at 1,800 kPa.
        assert_abs_diff_eq!(unit.get("suction_superheat").unwrap()[0], 15.0 - 7.79, epsilon = 0.05);
        assert_abs_diff_eq!(unit.get("subcooling").unwrap()[0], 41.18 - 35.0, epsilon = 0.05);
        assert_abs_diff_eq!(unit.get("discharge_superheat").unwrap()[0], 70.0 - 46.03, epsilon = 0.05);
    }

    #[test]
    fn load_and_efficiency_follow_from_the_water_side() {
        let mut unit =
            readings(&[("chw_entering_temp", 12.0), ("chw_leaving_temp", 7.0), ("chw_flow", 10.0), ("power", 41.9)]);
        add_derived(&mut unit, None);
        assert_abs_diff_eq!(unit.get(LOAD).unwrap()[0], 209.5, epsilon = 1e-9);
        assert_abs_diff_eq!(unit.get(COP).unwrap()[0], 5.0, epsilon = 1e-9);
    }

    #[test]
    fn an_unnamed_refrigerant_follows_from_its_pressure() {
        let guess = |kpa| likely_refrigerant(&readings(&[("suction_pressure", kpa), ("chw_leaving_temp", 7.0)]), &[0]);
        assert_eq!(guess(338.0), Some(Refrigerant::R134a));
        assert_eq!(guess(905.0), Some(Refrigerant::R410A));
        assert_eq!(guess(40.0), None);
    }
}
