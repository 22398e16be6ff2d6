//! Shows results in the user's units of measure. All that is computed or stored stays in SI.

use strum::{Display, EnumString, VariantNames};
use subcool_hvac::Point;
use subcool_ingest::UsUnit;
use subcool_proto::{Findings, Incident};

use crate::restate;

#[derive(Clone, Copy, Debug, Default, Display, EnumString, PartialEq, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum UnitSystem {
    /// °C, K, kPa absolute, L/s
    #[default]
    Si,
    /// °F, psig, gpm. Gauge pressures count from the site's air pressure, or else from that at sea level.
    Us { atmosphere_kpa: Option<f64> },
}

impl UnitSystem {
    /// The same at a site with this air pressure.
    pub fn at(self, atmosphere_kpa: f64) -> Self {
        if self == Self::Si { self } else { Self::Us { atmosphere_kpa: Some(atmosphere_kpa) } }
    }

    /// `None` where a sensor's readings are shown as they are.
    pub fn unit_of(self, sensor: &str) -> Option<UsUnit> {
        let Self::Us { atmosphere_kpa } = self else { return None };
        let unit = UsUnit::of(sensor.parse::<Point>().ok()?.role)?;
        Some(atmosphere_kpa.map_or(unit, |kpa| unit.at(kpa)))
    }

    pub fn convert_findings(self, findings: &mut Findings) {
        findings.incidents.iter_mut().for_each(|incident| self.convert_incident(incident));
    }

    pub fn convert_incident(self, incident: &mut Incident) {
        if self == Self::Si {
            return;
        }
        restate(incident, |symptom| {
            if let Some(unit) = self.unit_of(&symptom.sensor) {
                (symptom.measured, symptom.expected) = (unit.convert(symptom.measured), unit.convert(symptom.expected));
                unit.symbol.clone_into(&mut symptom.unit);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gauge_pressure_counts_from_the_sites_air_on_every_circuit() {
        let us: UnitSystem = "US".parse().unwrap();
        let psig = |units: UnitSystem| units.unit_of("circuit_b_suction_pressure").unwrap().convert(84.0 + 275.79);
        assert!((psig(us.at(84.0)) - 40.0).abs() < 0.01 && (psig(us) - 37.49).abs() < 0.01);
        assert!(UnitSystem::Si.at(84.0).unit_of("suction_pressure").is_none());
    }
}
