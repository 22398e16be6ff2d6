//! The TOML file that describes a fleet.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use subcool_core::{Error, Result};
use subcool_ingest::ReadOptions;
use subcool_live::LineRules;
use subcool_store::Name;

use crate::fingerprint::fingerprint;
use crate::period::{Moment, Span};
use crate::place::Place;

const MAX_BYTES: usize = 4 << 20;
const MAX_CURRENCY_LETTERS: usize = 8;

/// A fleet's manifest, checked as far as it can be without opening what it names.
#[derive(Debug)]
pub struct Manifest {
    pub(crate) name: Name,
    pub(crate) simulated: bool,
    pub(crate) currency: String,
    pub(crate) groups: Vec<GroupEntry>,
    pub(crate) fingerprint: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    name: String,
    #[serde(default)]
    simulated: bool,
    #[serde(default)]
    currency: String,
    energy_price: Option<f64>,
    false_incidents_per_year: Option<f64>,
    patterns: Option<String>,
    group: Vec<GroupEntry>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GroupEntry {
    pub name: String,
    data: Option<Globs>,
    /// Takes pushed readings.
    #[serde(default)]
    pub live: bool,
    #[serde(default)]
    pub lines: LineRules,
    /// Its files each hold several units, side by side or by a column that the reader finds.
    #[serde(default)]
    pub several_units: bool,
    #[serde(default)]
    pub exclude: Vec<String>,
    pub profile: Option<String>,
    #[serde(default)]
    pub read: ReadOptions,
    pub baseline: Option<BaselineEntry>,
    /// Baselines for single units, such as one that has been repaired.
    #[serde(default)]
    pub unit_baselines: BTreeMap<String, BaselineEntry>,
    pub diagnosis_model: Option<String>,
    pub energy_price: Option<f64>,
    pub false_incidents_per_year: Option<f64>,
    pub patterns: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "`data` must be a path or a list of paths")]
enum Globs {
    One(String),
    Many(Vec<String>),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BaselineEntry {
    pub model: Option<String>,
    pub first: Option<Span>,
    pub from: Option<Moment>,
    pub to: Option<Moment>,
    pub method: Option<String>,
}

impl Manifest {
    /// Reads the one at a path or URL.
    pub async fn read(location: &str) -> Result<Self> {
        Self::parse(&Place::Beside(".".into()).read_text(location).await?).map_err(|error| error.about(location))
    }

    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MAX_BYTES {
            return Err(Error::invalid(format!("a manifest may have at most {MAX_BYTES} bytes")));
        }
        let Document { name, simulated, currency, energy_price, false_incidents_per_year, patterns, group: mut groups } =
            toml::from_str(text).map_err(Error::invalid)?;
        let mut names = HashSet::new();
        for group in &mut groups {
            if !names.insert(group.name.clone()) {
                return Err(Error::invalid(format!("two groups are called `{}`", group.name)));
            }
            if group.data.is_none() && !group.live {
                return Err(Error::invalid(format!("group `{}` needs `data`, or `live = true`", group.name)));
            }
            group.energy_price = group.energy_price.or(energy_price);
            group.false_incidents_per_year = group.false_incidents_per_year.or(false_incidents_per_year);
            group.patterns = group.patterns.take().or_else(|| patterns.clone());
        }
        if groups.is_empty() {
            return Err(Error::invalid("the manifest has no [[group]], and so no unit"));
        }
        if currency.chars().count() > MAX_CURRENCY_LETTERS {
            return Err(Error::invalid("`currency` is a code or a sign, such as USD or €"));
        }
        Ok(Self { name: Name::new("fleet", &name)?, simulated, currency, groups, fingerprint: fingerprint(text) })
    }

    pub fn name(&self) -> &str {
        self.name.as_str()
    }

    /// Gives the groups that set no profile or way of reading of their own these ones.
    pub fn fill_in(&mut self, profile: Option<&str>, read: &ReadOptions) {
        for group in &mut self.groups {
            group.profile = group.profile.take().or_else(|| profile.map(str::to_owned));
            group.read = std::mem::take(&mut group.read).or(read);
        }
    }
}

impl GroupEntry {
    pub(crate) fn globs(&self) -> &[String] {
        match &self.data {
            Some(Globs::One(glob)) => std::slice::from_ref(glob),
            Some(Globs::Many(globs)) => globs,
            None => &[],
        }
    }
}
