//! Saturation properties of common refrigerants, from tables that `generate_tables.py` makes with CoolProp.
//!
//! Temperatures are in °C and pressures in kPa absolute. Every lookup gives NaN for NaN and outside its table, which
//! covers the temperatures at which the refrigerant is used, up to a few kelvin short of its critical point.
//!
//! A blend boils over a range of temperatures: superheat counts from its dew point, subcooling from its bubble point.
//!
//! ```
//! use subcool_hvac::{Refrigerant, Saturation};
//!
//! let r410a = Saturation::of(Refrigerant::R410A);
//! let superheat = 7.0 - r410a.dew_temp(798.1);
//! assert!((superheat - 7.0).abs() < 0.05);
//! assert!(r410a.dew_temp(9_000.0).is_nan());
//! ```

use std::array;
use std::ops::RangeInclusive;

use super::curve::Curve;

/// Enough for the inverse curves to add under 0.005 K of error.
const INVERSE_NODES: usize = 512;

/// One refrigerant's saturated liquid and vapour.
#[derive(Debug)]
pub struct Saturation {
    temps: RangeInclusive<f64>,
    // These two run over the root of the pressure, which puts more nodes at the steep, cold end.
    bubble_temp: Curve,
    dew_temp: Curve,
    bubble_pressure: Curve,
    dew_pressure: Curve,
    liquid_enthalpy: Curve,
    vapour_enthalpy: Curve,
    vapour_density: Curve,
    vapour_heat: Curve,
}

impl Saturation {
    /// The temperatures that the table covers.
    pub fn temps(&self) -> RangeInclusive<f64> {
        self.temps.clone()
    }

    /// Where liquid at `pressure` starts to boil.
    #[inline]
    pub fn bubble_temp(&self, pressure: f64) -> f64 {
        self.bubble_temp.at(pressure.sqrt())
    }

    /// Where vapour at `pressure` starts to condense.
    #[inline]
    pub fn dew_temp(&self, pressure: f64) -> f64 {
        self.dew_temp.at(pressure.sqrt())
    }

    #[inline]
    pub fn bubble_pressure(&self, temp: f64) -> f64 {
        self.bubble_pressure.at(temp)
    }

    #[inline]
    pub fn dew_pressure(&self, temp: f64) -> f64 {
        self.dew_pressure.at(temp)
    }

    /// In kJ/kg. Only differences within one refrigerant mean anything.
    #[inline]
    pub fn liquid_enthalpy(&self, temp: f64) -> f64 {
        self.liquid_enthalpy.at(temp)
    }

    /// In kJ/kg, on the scale of [`liquid_enthalpy`](Self::liquid_enthalpy).
    #[inline]
    pub fn vapour_enthalpy(&self, temp: f64) -> f64 {
        self.vapour_enthalpy.at(temp)
    }

    /// In kg/m³.
    #[inline]
    pub fn vapour_density(&self, temp: f64) -> f64 {
        self.vapour_density.at(temp)
    }

    /// The mean specific heat, in kJ/(kg K), over the first 25 K of superheat above the dew point `temp`.
    #[inline]
    pub fn vapour_heat(&self, temp: f64) -> f64 {
        self.vapour_heat.at(temp)
    }

    pub(super) fn parse(table: &str) -> Self {
        let mut columns: [Vec<f64>; 7] = array::from_fn(|_| Vec::new());
        // A note on the source and the header come first.
        for line in table.lines().skip(2) {
            for (column, cell) in columns.iter_mut().zip(line.split(',')) {
                column.push(cell.parse().expect("the tables hold numbers"));
            }
        }
        let [temps, bubble, dew, liquid_enthalpy, vapour_enthalpy, vapour_density, vapour_heat] = columns;
        let (coldest, hottest) = (temps[0], temps[temps.len() - 1]);
        let by_temp = |values| Curve::new(coldest, hottest, values);
        let inverse = |pressures: &[f64]| {
            let roots: Vec<_> = pressures.iter().map(|pressure| pressure.sqrt()).collect();
            Curve::through(&roots, &temps, INVERSE_NODES)
        };
        Self {
            temps: coldest..=hottest,
            bubble_temp: inverse(&bubble),
            dew_temp: inverse(&dew),
            bubble_pressure: by_temp(bubble),
            dew_pressure: by_temp(dew),
            liquid_enthalpy: by_temp(liquid_enthalpy),
            vapour_enthalpy: by_temp(vapour_enthalpy),
            vapour_density: by_temp(vapour_density),
            vapour_heat: by_temp(vapour_heat),
        }
    }
}
