//! The options that say which fleet is meant, and how to read and show it.

use clap::Args;
use subcool_core::Result;
use subcool_monitor::{Fleet, Manifest, Place, RunOptions};
use subcool_proto::FleetOutcome;

use super::Results;
use crate::input::ReadingArgs;
use crate::settings::Settings;
use crate::unit_system::UnitArgs;

#[derive(Debug, Args)]
pub(super) struct ManifestArgs {
    /// The fleet's TOML file, as a path or URL; paths in it start at its folder
    manifest: String,

    #[command(flatten)]
    shown: UnitArgs,

    #[command(flatten)]
    defaults: ReadingArgs,
}

impl ManifestArgs {
    pub(super) fn results(&self, outcome: FleetOutcome) -> Results<'_> {
        Results::new(outcome, self.shown.units, &self.manifest)
    }

    pub(super) async fn load(&self) -> Result<Manifest> {
        let mut manifest = Manifest::read(&self.manifest).await?;
        manifest.fill_in(self.defaults.profile.as_deref(), &self.defaults.options());
        Ok(manifest)
    }

    pub(super) async fn open(&self, manifest: &Manifest, settings: &Settings, options: &RunOptions) -> Result<Fleet> {
        let place = Place::of_manifest(&self.manifest)?;
        let fleet = Fleet::open(manifest, &place, &settings.gateway()?, &settings.store()?, options).await;
        fleet.map_err(|error| error.about(&self.manifest))
    }
}
