//! The parts of a cycle: its heat exchangers, and the gas that its compressor draws.

use subcool_hvac::Saturation;

use crate::design::Exchanger;

const KELVIN: f64 = 273.15;

/// The air or water that enters a heat exchanger.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stream {
    pub temp: f64,
    /// As a share of the rated flow.
    pub flow: f64,
    /// The surface in use, as a share of the rated one.
    pub surface: f64,
    /// The share of the conductance that dirt and frost leave.
    pub clean: f64,
}

impl Stream {
    pub(crate) const RATED: Self = Self { temp: f64::NAN, flow: 1.0, surface: 1.0, clean: 1.0 };
}

/// A sized heat exchanger.
#[derive(Debug)]
pub(crate) struct Coil {
    /// The heat that the rated flow of air or water carries, in kW/K.
    pub carried: f64,
    ntu: f64,
}

impl Coil {
    pub(crate) fn sized(rating: Exchanger, heat: f64) -> Self {
        Self { carried: heat / (rating.effectiveness * rating.difference), ntu: ntu_for(rating.effectiveness) }
    }

    /// The kW that pass for each kelvin between the refrigerant and the entering `stream`, when `share` of the rated
    /// conductance is left.
    pub(crate) fn transfer(&self, stream: Stream, share: f64) -> f64 {
        let ntu = self.ntu * share * film(stream) / stream.flow;
        self.carried * stream.flow * (1.0 - (-ntu).exp())
    }
}

/// The gas at the compressor's inlet.
pub(crate) struct Intake {
    pub pressure: f64,
    pub enthalpy: f64,
    /// The kg drawn in for each m³ swept, after the gas left in the cylinder has expanded again.
    pub drawn_density: f64,
    /// Isentropic, in kJ/kg.
    pub ideal_work: f64,
}

impl Intake {
    pub(crate) fn new(fluid: &Saturation, evaporating: f64, superheat: f64, head: f64) -> Self {
        let pressure = mean_pressure(fluid, evaporating);
        let dew = fluid.dew_temp(pressure);
        // Near saturation, vapour expands about half as fast again as an ideal gas.
        let density = fluid.vapour_density(dew) / (1.0 + 1.5 * superheat / (dew + KELVIN));
        let ratio = (head / pressure).max(1.05);
        let log_ratio = ratio.ln();
        Self {
            pressure,
            enthalpy: fluid.vapour_enthalpy(dew) + fluid.vapour_heat(dew) * superheat,
            drawn_density: density * (1.0 - 0.03 * (ratio - 1.0)).max(0.3),
            // The first two terms of polytropic work with an exponent of 1.1.
            ideal_work: pressure / density * log_ratio * (1.0 + 0.045 * log_ratio),
        }
    }
}

/// The pressure at which the middle of a blend's glide lies at `temp`.
pub(crate) fn mean_pressure(fluid: &Saturation, temp: f64) -> f64 {
    (fluid.dew_pressure(temp) + fluid.bubble_pressure(temp)) / 2.0
}

/// Conductance grows with the surface, and with the root of the velocity over it.
pub(crate) fn film(stream: Stream) -> f64 {
    (stream.surface * stream.flow).sqrt()
}

pub(crate) fn ntu_for(effectiveness: f64) -> f64 {
    -(1.0 - effectiveness).ln()
}
