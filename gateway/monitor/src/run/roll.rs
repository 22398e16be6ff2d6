//! Settles which models and units a run has, and the cohort of each unit.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use futures::{StreamExt, TryFutureExt, TryStreamExt, stream};
use globset::GlobSet;
use itertools::Itertools;
use subcool_core::{Error, Result};
use subcool_incidents::is_open;
use subcool_live::Archive;
use subcool_proto::ModelKind;
use subcool_runtime::Channel;
use subcool_store::expect_kind;

use super::Unit;
use crate::baseline::{PinnedModels, resolve};
use crate::discovery::{discover, excluded};
use crate::fingerprint::fingerprint;
use crate::group::Group;
use crate::manifest::{GroupEntry, Manifest};
use crate::place::Place;
use crate::record::Record;
use crate::record::generations::Listing;
use crate::record::stored::Roster;
use crate::source::{SharedFiles, Source};

/// A listing mostly waits for the store.
const GROUPS_AT_ONCE: usize = 4;

pub(super) struct Roll<'a> {
    pub manifest: &'a Manifest,
    pub place: &'a Place,
    pub record: &'a Record,
    pub listings: &'a BTreeMap<u32, Listing>,
    pub is_fresh: bool,
}

/// A group, and the units that have files now.
struct Found<'a> {
    entry: &'a GroupEntry,
    group: Arc<Group>,
    excluded: GlobSet,
    own_files: BTreeMap<String, Source>,
    shared: Vec<Arc<SharedFiles>>,
    pushed: Option<Arc<Archive>>,
}

pub(super) async fn pin_models(manifest: &Manifest, gateway: &Channel) -> Result<PinnedModels> {
    let mut wanted = BTreeSet::new();
    for group in &manifest.groups {
        for baseline in group.unit_baselines.values().chain(&group.baseline) {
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

impl<'a> Roll<'a> {
    /// The roster that follows `known`, and its units that are not hidden. `known` is `None` before the first run.
    pub(super) async fn call(&self, models: &PinnedModels, known: Option<&Roster>) -> Result<(Roster, Vec<Unit>)> {
        let mut roster = known.cloned().unwrap_or_default();
        let found =
            self.manifest.groups.iter().map(|entry| self.find(entry, models, &roster).map_err(|it| about(entry, it)));
        let groups: Vec<_> = stream::iter(found.collect_vec()).buffered(GROUPS_AT_ONCE).try_collect().await?;
        let mut homes = BTreeMap::<String, usize>::new();
        for (position, found) in groups.iter().enumerate() {
            for unit in found.units().filter(|unit| !found.excluded.is_match(unit)) {
                if let Some(other) = homes.insert(unit.clone(), position) {
                    let other = &groups[other].group.name;
                    let problem = format!("the unit `{unit}` is also in group `{other}`; `exclude` it from one");
                    return Err(about(found.entry, Error::invalid(problem)));
                }
            }
        }

        // A unit whose exports have stopped must not drop out of sight.
        let position_of = |group: &str| groups.iter().position(|found| found.group.name == group);
        let mut silent =
            roster.members.iter().filter_map(|(unit, it)| Some((unit.clone(), position_of(&it.group)?))).collect_vec();
        if known.is_none() {
            (silent, roster.inherits) = self.inherited_units().await?;
        }
        for (unit, position) in silent.into_iter().filter(|(unit, position)| !groups[*position].excluded.is_match(unit))
        {
            homes.entry(unit).or_insert(position);
        }

        let mut units = Vec::new();
        let mut members = homes.iter().map(|(unit, &position)| (position, unit.as_str())).into_group_map();
        roster.zones.clear();
        roster.atmospheres.clear();
        for (position, mut found) in groups.into_iter().enumerate() {
            let members = members.remove(&position).unwrap_or_default();
            self.check(&found, &members).map_err(|error| about(found.entry, error))?;
            roster.enrol(&found.group.name, members.iter().copied());
            let zone = found.group.reader.options().timezone.as_ref();
            roster.zones.extend(zone.map(|zone| (found.group.name.clone(), zone.name().to_owned())));
            roster.atmospheres.extend(found.group.reader.atmosphere_kpa().map(|kpa| (found.group.name.clone(), kpa)));
            for name in members {
                let source = Source {
                    shared: found.shared.clone(),
                    pushed: found.pushed.clone(),
                    ..found.own_files.remove(name).unwrap_or_default()
                };
                units.push(Unit { name: name.to_owned(), group: Arc::clone(&found.group), source });
            }
        }
        roster.members.iter_mut().for_each(|(unit, member)| member.is_hidden = !homes.contains_key(unit));
        (roster.simulated, roster.currency) = (self.manifest.simulated, self.manifest.currency.clone());
        Ok((roster, units))
    }

    async fn find(&self, entry: &'a GroupEntry, models: &PinnedModels, roster: &Roster) -> Result<Found<'a>> {
        let group = Arc::new(Group::load(entry, self.place, models).await?);
        let hold_several = entry.several_units || group.reader.options().unit_column.is_some();
        let mut files = discover(entry, self.place, hold_several).await?;
        let (mut shared, mut pushed) = (Vec::new(), None);
        if hold_several || entry.live {
            let known = self.shared_files_taken(&group.name, roster).await?;
            if hold_several {
                let files = std::mem::take(&mut files).into_values().flatten().collect();
                shared.push(SharedFiles::open(files, group.reader.clone(), &known).await?);
            }
            if entry.live {
                let (store, fleet) = (&self.record.folder.store, &self.manifest.name);
                pushed = Some(Arc::new(Archive::open(store, fleet, &group.name, group.reader.clone(), &known).await?));
            }
        }
        let own_files = files.into_iter().map(|(unit, files)| (unit, Source { files, ..Source::default() })).collect();
        Ok(Found { entry, group, excluded: excluded(entry)?, own_files, shared, pushed })
    }

    /// The fingerprints of the files that every cohort of a group has taken in; rising.
    async fn shared_files_taken(&self, group: &str, roster: &Roster) -> Result<Vec<u64>> {
        let members = roster.members.values().filter(|it| it.group == group && !it.is_hidden && !self.is_fresh);
        let mut taken: Option<Vec<u64>> = None;
        for id in members.map(|member| member.cohort).collect::<BTreeSet<_>>() {
            let own = &self.record.cached_head(id, self.listings.get(&id)).await?.cohort.shared_files;
            taken.get_or_insert_with(|| own.clone()).retain(|file| own.binary_search(file).is_ok());
        }
        Ok(taken.unwrap_or_default())
    }

    /// The units that release 0.1 knew, each with the position of its group, and whether it knew any.
    async fn inherited_units(&self) -> Result<(Vec<(String, usize)>, bool)> {
        let sources =
            self.manifest.groups.iter().map(|entry| fingerprint(&self.located(entry).join("\n"))).collect_vec();
        let (checkpoints, any) = self.record.folder.checkpoints().await?;
        let placed = checkpoints.into_iter().filter_map(|checkpoint| {
            let is_faulty = checkpoint.findings.iter().flat_map(|findings| &findings.incidents).any(is_open);
            let position = sources.iter().position(|&source| source == checkpoint.source_fingerprint);
            Some((checkpoint.unit, position.or(is_faulty.then_some(0))?))
        });
        Ok((placed.collect(), any))
    }

    fn check(&self, found: &Found, members: &[&str]) -> Result<()> {
        let entry = found.entry;
        // Its first readings may be yet to come.
        if entry.live {
            return Ok(());
        }
        if members.is_empty() {
            let failure = found.shared.iter().find_map(|shared| shared.new.failure.clone());
            let no_unit = || Error::invalid(format!("`data` matches no unit: {}", self.located(entry).join(", ")));
            return Err(failure.unwrap_or_else(no_unit));
        }
        let known: HashSet<_> = members.iter().copied().collect();
        match entry.unit_baselines.keys().find(|unit| !known.contains(unit.as_str()) && !found.excluded.is_match(unit))
        {
            Some(unit) => {
                Err(Error::invalid(format!("`unit_baselines` names `{unit}`, which is not one of its units")))
            }
            None => Ok(()),
        }
    }

    fn located(&self, entry: &GroupEntry) -> Vec<String> {
        entry.globs().iter().map(|glob| self.place.locate(glob)).collect()
    }
}

impl Found<'_> {
    fn units(&self) -> impl Iterator<Item = &String> {
        self.own_files
            .keys()
            .chain(self.shared.iter().flat_map(|shared| shared.new.read.keys()))
            .chain(self.pushed.iter().flat_map(|archive| archive.units()))
            .unique()
    }
}

fn about(entry: &GroupEntry, error: Error) -> Error {
    error.about(format_args!("group `{}`", entry.name))
}
