//! Sensors that are computed from others, and the refrigerant that some of them need.

use subcool_hvac::{Derivation, Point, Refrigerant, Role, Saturation};

use crate::readings::Readings;
use crate::statistics::median;

/// Adds every sensor that the readings allow.
pub(crate) fn add_derived(readings: &mut Readings, refrigerant: Option<Refrigerant>) {
    let measured: Vec<_> = readings.points().map(|(point, _)| point).collect();
    for derivation in Derivation::all(&measured, refrigerant.map(Saturation::of)) {
        let [first, second] = derivation.inputs.map(|input| readings.get_or_empty(&input.to_string()));
        let values: Vec<_> =
            first.iter().zip(&second).map(|(&first, &second)| derivation.apply(first, second)).collect();
        readings.push(&derivation.point.to_string(), derivation.point.role.quantity().unit(), values);
    }
}

/// The sensors that follow from the `measured` ones only with a refrigerant.
pub(crate) fn resting_on<'a>(refrigerant: Refrigerant, measured: impl Iterator<Item = &'a str>) -> Vec<String> {
    let measured: Vec<Point> = measured.filter_map(|name| name.parse().ok()).collect();
    let [with, without] = [Some(Saturation::of(refrigerant)), None].map(|fluid| Derivation::all(&measured, fluid));
    let needs_it = |point: &Point| without.iter().all(|it| it.point != *point);
    with.iter().map(|it| it.point).filter(needs_it).map(|point| point.to_string()).collect()
}

/// The commonest refrigerant of the pressure class that the suction pressure and the temperatures of `rows` suggest.
///
/// Pressures cannot tell the fluids of one class apart. Detection compares a unit with itself, so any of them shows
/// that something has changed.
pub(crate) fn likely_refrigerant(readings: &Readings, rows: &[usize]) -> Option<Refrigerant> {
    const CLASSES: [Refrigerant; 4] = [Refrigerant::R123, Refrigerant::R134a, Refrigerant::R22, Refrigerant::R410A];
    /// Each sensor, and how far above the evaporating temperature it usually reads.
    const CLUES: [(Role, f64); 4] = [
        (Role::EvaporatingTemp, 0.0),
        (Role::ChwLeavingTemp, 3.0),
        (Role::SuctionTemp, 6.0),
        (Role::SupplyAirTemp, 7.0),
    ];
    /// In K: a little over half the distance between the nearest two classes.
    const MAX_MISS: f64 = 10.0;
    let usual = |role| {
        let (_, values) = readings.points().find(|(point, _)| point.role == role)?;
        median(rows.iter().map(|&row| values[row]))
    };
    let pressure = usual(Role::SuctionPressure)?;
    let evaporating = CLUES.iter().find_map(|&(role, above)| Some(usual(role)? - above))?;
    let miss = |fluid: Refrigerant| (fluid, (Saturation::of(fluid).dew_temp(pressure) - evaporating).abs());
    let near = CLASSES.into_iter().map(miss).filter(|(_, miss)| *miss <= MAX_MISS);
    near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(fluid, _)| fluid)
}

/// The sentence that owns up to a guess.
pub(crate) fn assumption(refrigerant: Refrigerant) -> String {
    format!(
        "No refrigerant was named, and the pressures suggest {refrigerant}, which is assumed. Superheat, subcooling and \
         approaches may be a few kelvin off, and name no fault. Name it in a profile, and store the baseline again."
    )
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
        assert_abs_diff_eq!(unit.get("load").unwrap()[0], 209.5, epsilon = 1e-9);
        assert_abs_diff_eq!(unit.get("cop").unwrap()[0], 5.0, epsilon = 1e-9);
    }

    #[test]
    fn an_unnamed_refrigerant_follows_from_its_pressure() {
        let guess = |kpa| likely_refrigerant(&readings(&[("suction_pressure", kpa), ("chw_leaving_temp", 7.0)]), &[0]);
        assert_eq!(guess(338.0), Some(Refrigerant::R134a));
        assert_eq!(guess(905.0), Some(Refrigerant::R410A));
        assert_eq!((guess(40.0), guess(3900.0)), (Some(Refrigerant::R123), None));
    }
}
