//! A profile that states what was understood, for the user to correct.

use itertools::Itertools;
use strum::VariantNames;
use subcool_hvac::{Equipment, Role};
use toml::Value;

use crate::reader::Reader;
use crate::report::{SensorReport, span};
use crate::spelling::Measure;

impl Reader {
    /// A commented profile under which files like the one with these `sensors` read as it did.
    pub fn draft_profile<'a>(&self, equipment: Equipment, sensors: impl Iterator<Item = &'a SensorReport>) -> String {
        let profile = &self.rules.profile.0;
        let general = [
            setting("kind", equipment.kind.map(text), "\"dx\" # or vrf, or chiller"),
            setting("refrigerant", equipment.refrigerant.map(text), "\"R-410A\""),
            setting("metering", equipment.metering.map(text), "\"valve\" # or orifice"),
            setting("pressure", profile.pressure.map(text), "\"gauge\" # or absolute, for bare psi, bar and kPa"),
            setting("atmosphere_kpa", profile.atmosphere_kpa.map(Value::from), "101.325"),
            setting("check_mapping", profile.check_mapping.map(Value::from), "true"),
        ];
        let columns = sensors.unique_by(|sensor| &sensor.header).map(|sensor| self.column_line(sensor)).join("\n");
        let roles = Role::VARIANTS.chunks(6).map(|line| line.join(", ")).join(",\n# ");
        format!(
            "# Correct this, then give it as --profile for every unit with the same columns.\n{}\n\n[read]\n{}\n\n\
             # A column with no role is a plain sensor. Put circuit_a_ and so on before a role where there are several circuits.\n\
             # The roles are:\n# {roles}.\n[columns]\n{columns}\n",
            general.join("\n"),
            self.option_lines().join("\n"),
        )
    }

    fn option_lines(&self) -> Vec<String> {
        let options = self.options();
        let list = |names: &Vec<String>| (!names.is_empty()).then(|| Value::from(names.clone()));
        let given = [
            ("date_order", options.date_order.map(text)),
            ("decimal", options.decimal.map(text)),
            ("interval", options.interval.map(span).map(text)),
            ("hold_limit", options.hold_limit.map(span).map(text)),
            ("time_column", options.time_column.as_ref().map(text)),
            ("unit_column", options.unit_column.as_ref().map(text)),
            ("point_column", options.point_column.as_ref().map(text)),
            ("sheet", options.sheet.as_ref().map(text)),
            ("select", list(&options.select)),
        ];
        let offered = [
            setting("timezone", options.timezone.as_ref().map(text), "\"America/Chicago\""),
            setting("ignore", list(&options.ignore), "[\"a header or a role\"]"),
        ];
        given.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}", value?))).chain(offered).collect()
    }

    fn column_line(&self, sensor: &SensorReport) -> String {
        let listed = self.rules.profile.column(&sensor.header);
        // A unit in the profile would convert a plain sensor that is now left as it is.
        let is_converted = sensor.role().is_some() || listed.is_some_and(|entry| entry.unit.is_some());
        let measure = Measure::parse(&sensor.source_unit).filter(|_| is_converted);
        let measure = measure.filter(|measure| sensor.role().is_none_or(|role| measure.suits(role)));
        let states = listed.map(|entry| &entry.states).filter(|states| !states.is_empty());
        let keys = [
            ("role", sensor.point.map(text)),
            ("unit", measure.map(text)),
            ("states", states.cloned().map(Value::from)),
        ];
        let entry = keys.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect();
        let advice = if sensor.unit_is_assumed {
            " # Add its unit."
        } else if sensor.role().is_some() && measure.is_some_and(Measure::lacks_datum) {
            " # Gauge or absolute? Add `gauge` or `abs` to the unit."
        } else {
            ""
        };
        // Keys take JSON's escapes, and unlike TOML's own strings those never span lines.
        format!("{} = {}{advice}", serde_json::Value::from(sensor.header.as_str()), Value::Table(entry))
    }
}

fn text(value: impl ToString) -> Value {
    Value::String(value.to_string())
}

/// The setting, or a comment that offers it.
fn setting(key: &str, value: Option<Value>, example: &str) -> String {
    value.map_or_else(|| format!("# {key} = {example}"), |value| format!("{key} = {value}"))
}
