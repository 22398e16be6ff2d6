//! A group of units, with everything that its manifest entry names loaded and pinned.

use std::collections::BTreeMap;

use subcool_condition::Settings;
use subcool_core::Result;
use subcool_ingest::{Profile, Reader};
use subcool_live::LiveGroup;
use subcool_proto::{DetectOptions, RowDetail};

use crate::baseline::{PinnedModels, Rule};
use crate::fingerprint::fingerprint;
use crate::manifest::{GroupEntry, Manifest};
use crate::place::Place;

#[derive(Debug)]
pub(crate) struct Group {
    pub name: String,
    pub reader: Reader,
    pub options: DetectOptions,
    /// Of the profile and the time zone.
    pub profile_fingerprint: u64,
    baseline: Rule,
    unit_baselines: BTreeMap<String, Rule>,
}

impl Group {
    pub(crate) async fn load(entry: &GroupEntry, place: &Place, models: &PinnedModels) -> Result<Self> {
        let (profile, profile_source) = load_profile(entry.profile.as_deref(), place).await?;
        let options = DetectOptions {
            false_incidents_per_year: entry.false_incidents_per_year,
            energy_price: entry.energy_price,
            patterns: match &entry.patterns {
                Some(path) => place.read_text(path).await?,
                None => String::new(),
            },
            diagnosis_model: entry.diagnosis_model.as_ref().map(|name| models[name].clone()).unwrap_or_default(),
            detail: RowDetail::None.into(),
            learning_end_time: None,
            // The reader has checked it, as far as the profile wants.
            skip_mapping_check: true,
        };
        subcool_incidents::check_options(&options)?;
        Settings::new(options.false_incidents_per_year, &options.patterns)?;
        let reader = Reader::new(profile, entry.read.clone());
        let zone = reader.zone();
        let rule = |baseline| Rule::new(baseline, &zone, models);
        let unit_rule =
            |(unit, baseline): (&String, _)| Ok((unit.clone(), rule(baseline).map_err(|it| it.about(unit))?));
        Ok(Self {
            name: entry.name.clone(),
            profile_fingerprint: fingerprint(&format!("{}\n{profile_source}", zone.name())),
            baseline: entry.baseline.as_ref().map_or(Ok(Rule::Unstated), rule)?,
            unit_baselines: entry.unit_baselines.iter().map(unit_rule).collect::<Result<_>>()?,
            reader,
            options,
        })
    }

    pub(crate) fn rule_of(&self, unit: &str) -> &Rule {
        self.unit_baselines.get(unit).unwrap_or(&self.baseline)
    }
}

impl Manifest {
    /// The groups that take pushed readings.
    pub async fn live_groups(&self, place: &Place) -> Result<Vec<LiveGroup>> {
        let mut groups = Vec::new();
        for entry in self.groups.iter().filter(|entry| entry.live) {
            let reader = Reader::new(load_profile(entry.profile.as_deref(), place).await?.0, entry.read.clone());
            groups.push(LiveGroup { name: entry.name.clone(), lines: entry.lines.clone(), reader });
        }
        Ok(groups)
    }
}

/// The profile, and a text that changes when it does.
async fn load_profile(name: Option<&str>, place: &Place) -> Result<(Profile, String)> {
    let Some(name) = name else { return Ok(Default::default()) };
    if let Some(profile) = Profile::built_in(name) {
        return Ok((profile, name.to_owned()));
    }
    let text = place.read_text(name).await?;
    Ok((Profile::from_toml(&text).map_err(|error| error.about(name))?, text))
}
