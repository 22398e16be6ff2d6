//! Settles which models and units a run has. All shards and restarts of a named run get the same answer.

use std::collections::BTreeMap;
use std::sync::Arc;

use subcool_core::{Error, Result};
use subcool_proto::{FleetPlan, ModelKind, PlannedUnit, Shard};
use subcool_runtime::Channel;
use subcool_store::{Name, expect_kind};

use crate::baseline::resolve;
use crate::discovery::{Source, discover, excluded};
use crate::group::{Group, PinnedModels};
use crate::judge::{Judge, Unit};
use crate::manifest::GroupEntry;
use crate::records::Records;
use crate::{Manifest, Place};

/// Every unit of the run, in the order that decides their shards.
pub(crate) async fn planned_units(
    manifest: &Manifest,
    place: &Place,
    judge: &Judge,
    run: Option<&Name>,
    shard: Shard,
) -> Result<Vec<Unit>> {
    loop {
        let stored = match run {
            Some(run) => judge.records.plan(run, manifest).await?,
            None => None,
        };
        let models = match &stored {
            Some(plan) => plan.models.clone(),
            None => pin_models(manifest, &judge.gateway).await?,
        };
        let mut found = Found::default();
        for entry in &manifest.groups {
            let added = found.add_group(entry, place, &models, &judge.gateway).await;
            added.map_err(|error| error.about(format_args!("group `{}`", entry.name)))?;
        }
        if let Some(plan) = stored {
            return plan.units.into_iter().map(|planned| found.take(planned)).collect();
        }
        found.add_silent_units(manifest, &judge.records).await?;
        let units: Vec<_> = found.units.into_values().collect();
        let Some(run) = run else { return Ok(units) };
        let planned = |unit: &Unit| PlannedUnit { unit: unit.name.clone(), group: unit.group.name.clone() };
        let plan = FleetPlan {
            manifest_fingerprint: manifest.fingerprint,
            models,
            units: units.iter().map(planned).collect(),
            shard_count: shard.count,
            start_time: None,
        };
        // If another shard was quicker, the next round follows its plan.
        if judge.records.propose_plan(run, &plan).await? {
            return Ok(units);
        }
    }
}

async fn pin_models(manifest: &Manifest, gateway: &Channel) -> Result<PinnedModels> {
    let mut wanted = Vec::new();
    for group in &manifest.groups {
        for baseline in group.unit_baselines.values().chain([&group.baseline]) {
            wanted.extend(baseline.model.clone().map(|name| (name, ModelKind::Baseline)));
        }
        wanted.extend(group.diagnosis_model.clone().map(|name| (name, ModelKind::Classifier)));
    }
    let mut pinned = PinnedModels::new();
    for (name, kind) in wanted {
        let model = resolve(gateway, &name).await?;
        expect_kind(&model, kind)?;
        pinned.insert(name, model.reference);
    }
    Ok(pinned)
}

#[derive(Default)]
struct Found {
    groups: Vec<Arc<Group>>,
    units: BTreeMap<String, Unit>,
}

impl Found {
    async fn add_group(
        &mut self,
        entry: &GroupEntry,
        place: &Place,
        models: &PinnedModels,
        gateway: &Channel,
    ) -> Result<()> {
        let group = Arc::new(Group::load(entry, place, models).await?);
        group.check_patterns(gateway).await?;
        let mut sources = discover(entry, &group.reader, place).await?;
        if let Some(unit) = entry.unit_baselines.keys().find(|unit| !sources.contains_key(*unit)) {
            return Err(Error::invalid(format!("`unit_baselines` names `{unit}`, which is not one of its units")));
        }
        let excluded = excluded(entry)?;
        sources.retain(|name, _| !excluded.is_match(name));
        if sources.is_empty() {
            let globs: Vec<_> = entry.globs().iter().map(|glob| place.locate(glob)).collect();
            return Err(Error::invalid(format!("`data` matches no unit: {}", globs.join(", "))));
        }
        for (name, source) in sources {
            if let Some(twin) = self.units.insert(name.clone(), Unit { name, group: Arc::clone(&group), source }) {
                let (unit, other) = (twin.name, &twin.group.name);
                return Err(Error::invalid(format!(
                    "the unit `{unit}` is also in group `{other}`; `exclude` it from one"
                )));
            }
        }
        self.groups.push(group);
        Ok(())
    }

    /// A unit whose exports have stopped must not drop out of sight.
    async fn add_silent_units(&mut self, manifest: &Manifest, records: &Records) -> Result<()> {
        let known: Vec<_> = self.units.keys().map(String::as_str).collect();
        for checkpoint in records.other_checkpoints(&known).await? {
            let mut groups = manifest.groups.iter().zip(&self.groups);
            if let Some((entry, group)) = groups.find(|(_, it)| it.source_fingerprint == checkpoint.source_fingerprint)
                && !excluded(entry)?.is_match(&checkpoint.unit)
            {
                self.units.insert(checkpoint.unit.clone(), without_files(checkpoint.unit, group));
            }
        }
        Ok(())
    }

    fn take(&mut self, PlannedUnit { unit, group }: PlannedUnit) -> Result<Unit> {
        let known = self.groups.iter().find(|known| known.name == group);
        let group = known.ok_or_else(|| Error::damaged(format!("the run's plan has an unknown group `{group}`")))?;
        Ok(self.units.remove(&unit).unwrap_or_else(|| without_files(unit, group)))
    }
}

fn without_files(name: String, group: &Arc<Group>) -> Unit {
    Unit { name, group: Arc::clone(group), source: Source::Files(Vec::new()) }
}
