//! Shows results in the user's units of measure. All that is computed or stored stays in SI.

use strum::{Display, EnumString, VariantNames};
use subcool_core::Result;
use subcool_hvac::Role;
use subcool_ingest::UsUnit;
use subcool_proto::{Findings, Incident};
use subcool_table::{Column, Table};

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
        // The water's ΔT is derived and has no role, but converts like any difference.
        let like = if ["chw_delta_t", "cw_delta_t"].contains(&sensor) { Ok(Role::Subcooling) } else { sensor.parse() };
        like.ok().filter(|_| self == Self::Us).and_then(UsUnit::of)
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

    /// Converts each sensor's reading, expected value and band among detected rows, for charts.
    pub fn convert_rows(self, rows: &Table) -> Result<Table> {
        let convert = |column: &Column| {
            let sensor = ["expected_", "low_", "high_"].iter().find_map(|part| column.name.strip_prefix(part));
            match self.unit_of(sensor.unwrap_or(&column.name)).zip(column.as_numbers()) {
                Some((unit, readings)) => {
                    Column::numbers(&column.name, unit.convert_all(readings)).with_unit(unit.symbol)
                }
                None => column.clone(),
            }
        };
        Table::new(rows.columns().iter().map(convert).collect())
    }
}
