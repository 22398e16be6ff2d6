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
    /// `None` where a sensor's readings are shown as they are.
    pub fn unit_of(self, sensor: &str) -> Option<UsUnit> {
        sensor.parse::<Point>().ok().filter(|_| self == Self::Us).and_then(|point| UsUnit::of(point.role))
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
