//! What a user says about a kind of export, where its headers do not say enough.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Deserializer, de};
use strum::VariantArray;
use subcool_core::{Error, Result};
use subcool_hvac::{Equipment, EquipmentKind, Metering, Point, Refrigerant, Role};

use crate::content::Content;
use crate::options::ReadOptions;
use crate::spelling::{Datum, Measure, STANDARD_ATMOSPHERE_KPA, fold, state_code, state_names};

const BUILT_IN: [(&str, &str); 1] = [("rp1043", include_str!("../data/rp1043.toml"))];

/// Maps columns to roles and units, and names the equipment. The default leaves everything to the headers.
#[derive(Clone, Debug, Default)]
pub struct Profile(pub(crate) Entries);

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Entries {
    /// A built-in profile that supplies what this one leaves out.
    extends: Option<String>,
    #[serde(deserialize_with = "one_of")]
    kind: Option<EquipmentKind>,
    #[serde(deserialize_with = "one_of")]
    refrigerant: Option<Refrigerant>,
    #[serde(deserialize_with = "one_of")]
    metering: Option<Metering>,
    /// What pressures in bare psi, bar or kPa are measured from.
    pub pressure: Option<Datum>,
    /// The site's air pressure, which gauge pressures are measured from.
    pub atmosphere_kpa: Option<f64>,
    pub check_mapping: Option<bool>,
    pub read: ReadOptions,
    /// By folded header.
    columns: BTreeMap<String, ColumnEntry>,
}

/// A listed column with no role is a plain sensor, whatever its header suggests.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ColumnEntry {
    #[serde(deserialize_with = "point")]
    pub role: Option<Point>,
    #[serde(deserialize_with = "measure")]
    pub unit: Option<Measure>,
    /// The usual state word for each of the column's own words or codes.
    pub states: BTreeMap<String, String>,
}

impl Profile {
    /// A built-in profile, or else the TOML file at that path.
    pub fn load(name_or_path: &str) -> Result<Self> {
        if let Some(profile) = Self::built_in(name_or_path) {
            return Ok(profile);
        }
        if !Path::new(name_or_path).exists() {
            let names = built_in_names();
            return Err(Error::invalid(format!(
                "the profile `{name_or_path}` is neither a file nor built in ({names})"
            )));
        }
        let text = Content::File(name_or_path.into()).text();
        text.and_then(|text| Self::from_toml(&text)).map_err(|error| error.about(name_or_path))
    }

    pub fn built_in(name: &str) -> Option<Self> {
        let (_, text) = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(Self::from_toml(text).expect("built-in profiles are valid"))
    }

    pub fn from_toml(text: &str) -> Result<Self> {
        let mut entries: Entries =
            toml::from_str(text).map_err(|error| Error::invalid(error.to_string().trim_end()))?;
        if entries.atmosphere_kpa.is_some_and(|pressure| !(50.0..=110.0).contains(&pressure)) {
            return Err(Error::invalid("`atmosphere_kpa` must be from 50 to 110"));
        }
        for (header, entry) in std::mem::take(&mut entries.columns) {
            let entry = entry.checked().map_err(|error| error.about(format_args!("column `{header}`")))?;
            if entries.columns.insert(fold(&header), entry).is_some() {
                return Err(Error::invalid(format!("column `{header}` is listed twice")));
            }
        }
        let Some(name) = entries.extends.take() else { return Ok(Self(entries)) };
        let Self(base) = Self::built_in(&name).ok_or_else(|| {
            Error::invalid(format!("`extends` must name a built-in profile ({}), not `{name}`", built_in_names()))
        })?;
        Ok(Self(entries.or(base)))
    }

    pub fn equipment(&self) -> Equipment {
        Equipment { kind: self.0.kind, refrigerant: self.0.refrigerant, metering: self.0.metering }
    }

    /// The site's air pressure, which gauge pressures are measured from.
    pub(crate) fn atmosphere_kpa(&self) -> f64 {
        self.0.atmosphere_kpa.unwrap_or(STANDARD_ATMOSPHERE_KPA)
    }

    pub(crate) fn column(&self, header: &str) -> Option<&ColumnEntry> {
        self.0.columns.get(&fold(header))
    }

    pub(crate) fn lists_columns(&self) -> bool {
        !self.0.columns.is_empty()
    }
}

impl Entries {
    fn or(self, mut base: Self) -> Self {
        // A role that is given to another column is taken from the base's.
        for entry in base.columns.values_mut() {
            entry.role.take_if(|role| self.columns.values().any(|own| own.role == Some(*role)));
        }
        base.columns.extend(self.columns);
        Self {
            extends: None,
            kind: self.kind.or(base.kind),
            refrigerant: self.refrigerant.or(base.refrigerant),
            metering: self.metering.or(base.metering),
            pressure: self.pressure.or(base.pressure),
            atmosphere_kpa: self.atmosphere_kpa.or(base.atmosphere_kpa),
            check_mapping: self.check_mapping.or(base.check_mapping),
            read: self.read.or(&base.read),
            columns: base.columns,
        }
    }
}

impl ColumnEntry {
    fn checked(mut self) -> Result<Self> {
        let role = self.role.map(|point| point.role);
        if let Some((role, unit)) = role.zip(self.unit).filter(|(role, unit)| !unit.suits(*role)) {
            return Err(Error::invalid(format!("{role} is not measured in {unit}")));
        }
        if let Some(word) = self.states.values().find(|word| state_code(role, &fold(word)).is_none()) {
            let valid = state_names(role);
            return Err(Error::invalid(format!("the state `{word}` is not one of {valid}")));
        }
        self.states = self.states.iter().map(|(own, usual)| (fold(own), fold(usual))).collect();
        Ok(self)
    }
}

fn built_in_names() -> String {
    BUILT_IN.iter().map(|(name, _)| name).join(", ")
}

fn one_of<'de, D: Deserializer<'de>, T: FromStr + VariantArray + Display>(input: D) -> Result<Option<T>, D::Error> {
    let text = String::deserialize(input)?;
    let refuse = |_| de::Error::custom(format!("`{text}` is not one of {}", T::VARIANTS.iter().join(", ")));
    text.trim().to_lowercase().parse().map(Some).map_err(refuse)
}

fn point<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Point>, D::Error> {
    let text = String::deserialize(input)?;
    let roles = || Role::VARIANTS.iter().join(", ");
    let refuse =
        |_| de::Error::custom(format!("`{text}` is not one of {}, alone or after circuit_a_ and the like", roles()));
    text.trim().to_lowercase().parse().map(Some).map_err(refuse)
}

fn measure<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Measure>, D::Error> {
    let text = String::deserialize(input)?;
    let refuse = || de::Error::custom(format!("the unit `{text}` is not one of {}", Measure::symbols()));
    Measure::parse(&text).map(Some).ok_or_else(refuse)
}
