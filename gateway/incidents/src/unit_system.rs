//! Shows results in the user's units of measure. All that is computed or stored stays in SI.

use strum::{Display, EnumString, VariantNames};
use subcool_hvac::Point;
use subcool_ingest::UsUnit;
use subcool_proto::{Findings, Incident};

use crate::restate;

#[derive(Clone, Copy, Debug, Default, Display, EnumString, PartialEq, Eq, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum UnitSystem {
    /// °C, K, kPa absolute, L/s
    #[default]
    Si,
    /// °F, psig, gpm
    Us,
}

impl UnitSystem {
    /// `None` where a sensor's readings are shown as they are. Without `atmosphere_kpa`, the site is at sea level.
    pub fn unit_of(self, sensor: &str, atmosphere_kpa: Option<f64>) -> Option<UsUnit> {
        let unit = UsUnit::of(sensor.parse::<Point>().ok().filter(|_| self == Self::Us)?.role)?;
        Some(atmosphere_kpa.map_or(unit, |atmosphere| unit.at(atmosphere)))
    }

    pub fn convert_findings(self, findings: &mut Findings) {
        findings.incidents.iter_mut().for_each(|incident| self.convert_incident(incident, findings.atmosphere_kpa));
    }

    pub fn convert_incident(self, incident: &mut Incident, atmosphere_kpa: Option<f64>) {
        if self == Self::Si {
            return;
        }
        restate(incident, |symptom| {
            if let Some(unit) = self.unit_of(&symptom.sensor, atmosphere_kpa) {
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
        let psig = |air| us.unit_of("circuit_b_suction_pressure", air).unwrap().convert(84.0 + 275.79);
        assert!((psig(Some(84.0)) - 40.0).abs() < 0.01 && (psig(None) - 37.49).abs() < 0.01);
        assert!(UnitSystem::Si.unit_of("suction_pressure", Some(84.0)).is_none());
    }
}
