//! A group of units, with everything that its manifest entry names loaded and pinned.

use std::collections::BTreeMap;

use subcool_core::Result;
use subcool_ingest::{Profile, Reader};
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_proto::{DetectOptions, ListDetectableFaultsRequest, RowDetail};
use subcool_runtime::{Channel, answer, limited};

use crate::Place;
use crate::baseline::BaselineRule;
use crate::fingerprint::fingerprint;
use crate::manifest::GroupEntry;

/// The exact version of each model, by the name that the manifest gives it.
pub(crate) type PinnedModels = BTreeMap<String, String>;

#[derive(Debug)]
pub(crate) struct Group {
    pub name: String,
    pub reader: Reader,
    pub options: DetectOptions,
    pub source_fingerprint: u64,
    pub settings_fingerprint: u64,
    baseline: BaselineRule,
    unit_baselines: BTreeMap<String, BaselineRule>,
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
        };
        subcool_incidents::check_options(&options)?;
        let reader = Reader::new(profile, entry.read.clone());
        let zone = reader.zone();
        let rule = |baseline| BaselineRule::new(baseline, &zone, models);
        let unit_rule =
            |(unit, baseline): (&String, _)| Ok((unit.clone(), rule(baseline).map_err(|it| it.about(unit))?));
        let globs: Vec<_> = entry.globs().iter().map(|glob| place.locate(glob)).collect();
        Ok(Self {
            name: entry.name.clone(),
            reader,
            source_fingerprint: fingerprint(&globs.join("\n")),
            settings_fingerprint: fingerprint(&format!("{profile_source}{:?}{options:?}", entry.read)),
            options,
            baseline: rule(&entry.baseline)?,
            unit_baselines: entry.unit_baselines.iter().map(unit_rule).collect::<Result<_>>()?,
        })
    }

    /// Only the service that reads patterns can check them.
    pub(crate) async fn check_patterns(&self, gateway: &Channel) -> Result<()> {
        if !self.options.patterns.is_empty() {
            let request = ListDetectableFaultsRequest { patterns: self.options.patterns.clone(), ..Default::default() };
            answer(limited!(DetectionServiceClient::new(gateway.clone())).list_detectable_faults(request).await)?;
        }
        Ok(())
    }

    pub(crate) fn baseline_of(&self, unit: &str) -> &BaselineRule {
        self.unit_baselines.get(unit).unwrap_or(&self.baseline)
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
