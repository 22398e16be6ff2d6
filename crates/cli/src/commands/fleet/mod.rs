//! The `fleet` commands.

mod results;
pub(super) mod summary;

use std::path::PathBuf;
use std::pin::pin;

use clap::{Args, Subcommand};
use futures::TryStreamExt;
pub(super) use results::Results;
use subcool_core::{Error, Result};
use subcool_monitor::{Fleet, Manifest, Place, RunOptions, conclude, recorded_run};
use subcool_proto::{FleetOutcome, Shard, UnitOutcome};
use subcool_store::Store;

use crate::input::ReadingArgs;
use crate::output::print_result;
use crate::progress::progress_bar;
use crate::settings::Settings;
use crate::unit_system::UnitArgs;

/// Judge every unit of a fleet, as a manifest describes it
#[derive(Debug, Subcommand)]
pub(crate) enum FleetCommand {
    Run(Run),
    Merge(Merge),
    Unit(OneUnit),
}

impl FleetCommand {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        match self {
            Self::Run(command) => command.run(settings).await,
            Self::Merge(command) => command.run(settings).await,
            Self::Unit(command) => command.run(settings).await,
        }
    }
}

/// Judge what is new since the last run, and rank the units
///
/// Each unit goes on from the state that the last run left in the store, so only new files are read. The exit code is
/// 1 if a unit failed; all the other results are written first. Reading options apply to groups that do not set them.
#[derive(Debug, Args)]
#[command(after_help = "A manifest:

  name = \"campus\"

  [[group]]
  name = \"chillers\"
  data = \"exports/{unit}/*.csv\"
  baseline = { first = \"14d\" }")]
pub(crate) struct Run {
    /// Write units.csv, incidents.csv and report.html to this folder or URL
    #[arg(long, value_name = "DIR")]
    out: Option<String>,

    /// Name the run: each unit's result is stored, and a restart skips the finished units
    #[arg(long, value_name = "ID")]
    run_id: Option<String>,

    /// Take only part I of N, counting from 0; the part that finishes last writes --out
    #[arg(long, value_name = "I/N", value_parser = parse_shard, requires = "run_id")]
    shard: Option<Shard>,

    /// Forget the units' stored state, and judge all their readings again
    #[arg(long)]
    fresh: bool,

    #[command(flatten)]
    source: ManifestArgs,
}

impl Run {
    async fn run(self, settings: &Settings) -> Result<()> {
        let options = RunOptions { run_id: self.run_id.clone(), shard: self.shard, fresh: self.fresh };
        let out = self.out.as_deref().map(Store::open).transpose()?;
        let (manifest, fleet) = self.source.open(settings, &options).await?;
        let outcome = conclude(&manifest, self.run_id.as_deref().unwrap_or_default(), judge_all(&fleet).await?);
        let results = self.source.results(outcome);
        match (&out, self.run_id.filter(|_| self.shard.is_some())) {
            (None, _) => {}
            (Some(out), None) => results.write(out, &fleet).await?,
            (Some(out), Some(run_id)) => match recorded_run(&settings.store()?, &manifest, &run_id).await? {
                whole if whole.unfinished_shards.is_empty() => {
                    self.source.results(whole.outcome).write(out, &fleet).await?
                }
                part => eprintln!("--out is not written yet: waiting for shard {}", part.unfinished_shards.join(", ")),
            },
        }
        finish(settings, &results.outcome)
    }
}

/// Gather the results of a named run's shards
///
/// The units of a shard that has not finished are listed as failed, and the exit code is 1.
#[derive(Debug, Args)]
pub(crate) struct Merge {
    /// The id that the shards were run with
    #[arg(long, value_name = "ID")]
    run_id: String,

    /// Write units.csv, incidents.csv and report.html to this folder or URL
    #[arg(long, value_name = "DIR")]
    out: Option<String>,

    #[command(flatten)]
    source: ManifestArgs,
}

impl Merge {
    async fn run(self, settings: &Settings) -> Result<()> {
        let out = self.out.as_deref().map(Store::open).transpose()?;
        let (manifest, _) = self.source.load().await?;
        let run = recorded_run(&settings.store()?, &manifest, &self.run_id).await?;
        let results = self.source.results(run.outcome);
        if let Some(out) = &out {
            let options = RunOptions { run_id: Some(self.run_id), ..Default::default() };
            let (_, fleet) = self.source.open(settings, &options).await?;
            results.write(out, &fleet).await?;
        }
        finish(settings, &results.outcome).map_err(|error| match run.unfinished_shards.join(", ") {
            shards if shards.is_empty() => error,
            shards => error.about(format_args!("shard {shards} has not finished")),
        })
    }
}

/// Bring one unit up to date, and show it in full
#[derive(Debug, Args)]
pub(crate) struct OneUnit {
    #[command(flatten)]
    source: ManifestArgs,

    /// The unit's name
    unit: String,

    /// Write the unit's page, with each sensor against its expected band
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

impl OneUnit {
    async fn run(self, settings: &Settings) -> Result<()> {
        let (manifest, mut fleet) = self.source.open(settings, &RunOptions::default()).await?;
        fleet.retain_unit(&self.unit)?;
        let results = self.source.results(conclude(&manifest, "", judge_all(&fleet).await?));
        if let Some(path) = &self.report {
            subcool_export::write_file(path, results.report(&fleet).await?.as_bytes())?;
        }
        finish(settings, &results.outcome)
    }
}

#[derive(Debug, Args)]
struct ManifestArgs {
    /// The fleet's TOML file, as a path or URL; paths in it start at its folder
    manifest: String,

    #[command(flatten)]
    shown: UnitArgs,

    #[command(flatten)]
    defaults: ReadingArgs,
}

impl ManifestArgs {
    fn results(&self, outcome: FleetOutcome) -> Results<'_> {
        Results::new(outcome, self.shown.units, &self.manifest)
    }

    async fn load(&self) -> Result<(Manifest, Place)> {
        let text = Place::Beside(".".into()).read_text(&self.manifest).await?;
        let mut manifest = Manifest::parse(&text).map_err(|error| error.about(&self.manifest))?;
        manifest.fill_in(self.defaults.profile.as_deref(), &self.defaults.options());
        Ok((manifest, Place::of_manifest(&self.manifest)?))
    }

    async fn open(&self, settings: &Settings, options: &RunOptions) -> Result<(Manifest, Fleet)> {
        let (manifest, place) = self.load().await?;
        let fleet = Fleet::open(&manifest, &place, &settings.gateway()?, &settings.store()?, options).await;
        Ok((manifest, fleet.map_err(|error| error.about(&self.manifest))?))
    }
}

pub(super) async fn judge_all(fleet: &Fleet) -> Result<Vec<UnitOutcome>> {
    let (progress, total) = (progress_bar(), fleet.unit_count());
    let (mut outcomes, mut units) = (pin!(fleet.run()), Vec::with_capacity(total));
    while let Some(outcome) = outcomes.try_next().await? {
        units.push(outcome);
        progress.report("judging units", units.len(), total);
    }
    Ok(units)
}

fn finish(settings: &Settings, outcome: &FleetOutcome) -> Result<()> {
    print_result(settings, outcome, summary::describe)?;
    match outcome.summary.as_ref().map_or(0, |summary| summary.failed) {
        0 => Ok(()),
        failed => Err(Error::internal(format!("{failed} of {} units failed", outcome.units.len()))),
    }
}

fn parse_shard(text: &str) -> Result<Shard, &'static str> {
    let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    numbers.map(|(index, count)| Shard { index, count }).ok_or("write it as I/N, such as 0/4")
}
