//! The `fleet` commands that read files.

use std::path::PathBuf;

use clap::Args;
use futures::TryStreamExt;
use subcool_core::{Error, Result, now};
use subcool_monitor::{Fleet, RunOptions, conclude, recorded_run};
use subcool_proto::{FleetOutcome, Shard, UnitOutcome};

use super::results::Folder;
use super::source::ManifestArgs;
use super::summary;
use crate::output::print_result;
use crate::progress::progress_bar;
use crate::settings::Settings;
use crate::webhooks::{WebhookArgs, deliver};

/// Judge what is new since the last run, and rank the units
///
/// Each unit goes on from its record in the store, so only new files are read. The exit code is 1 if a unit failed;
/// all the other results are written first. Reading options apply to groups that do not set them.
#[derive(Debug, Args)]
#[command(after_help = "A manifest:

  name = \"campus\"

  [[group]]
  name = \"chillers\"
  data = \"exports/{unit}/*.csv\"")]
pub(crate) struct Run {
    /// Write units.csv, incidents.csv and report.html to this folder or URL; give it again for a copy
    #[arg(long, value_name = "DIR")]
    out: Vec<String>,

    /// Name the run: each unit's result is stored, and a restart skips the finished units
    #[arg(long, value_name = "ID")]
    run_id: Option<String>,

    /// Take only part I of N, counting from 0; the part that finishes last writes --out
    #[arg(long, value_name = "I/N", value_parser = parse_shard, requires = "run_id")]
    shard: Option<Shard>,

    /// Read every file again, and judge each unit's whole history again; incidents that are found again keep their ids
    #[arg(long)]
    fresh: bool,

    #[command(flatten)]
    source: ManifestArgs,

    #[command(flatten)]
    webhooks: WebhookArgs,
}

impl Run {
    pub(super) async fn run(self, settings: &Settings) -> Result<()> {
        let (folders, webhooks, start) = (Folder::open_all(&self.out)?, self.webhooks.webhooks()?, now());
        let (run_id, shard, fresh) = (self.run_id.clone(), self.shard, self.fresh);
        let manifest = self.source.load().await?;
        let options = RunOptions { run_id, shard, fresh, dry: false, now: Some(start) };
        let fleet = self.source.open(&manifest, settings, &options).await?;
        webhooks.register(fleet.record()).await?;
        let outcome = conclude(&manifest, self.run_id.as_deref().unwrap_or_default(), judge_all(&fleet).await?);
        let results = self.source.results(outcome);
        match self.run_id.filter(|_| shard.is_some()) {
            None => results.write(&folders, &fleet, fleet.first_start()).await?,
            Some(_) if folders.is_empty() && webhooks.receivers.is_empty() => {}
            Some(run_id) => {
                let run = recorded_run(&settings.store()?, &manifest, &run_id, now()).await?;
                if !run.unfinished_shards.is_empty() {
                    eprintln!(
                        "--out and webhooks are left to the last: waiting for shard {}",
                        run.unfinished_shards.join(", ")
                    );
                    return finish(settings, &results.outcome, summary::after_run);
                }
                self.source.results(run.outcome).write(&folders, &fleet, run.start).await?;
            }
        }
        let finished = finish(settings, &results.outcome, summary::after_run);
        deliver(&webhooks, fleet.record()).await;
        finished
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

    /// Write units.csv, incidents.csv and report.html to this folder or URL; give it again for a copy
    #[arg(long, value_name = "DIR")]
    out: Vec<String>,

    #[command(flatten)]
    source: ManifestArgs,
}

impl Merge {
    pub(super) async fn run(self, settings: &Settings) -> Result<()> {
        let (folders, manifest) = (Folder::open_all(&self.out)?, self.source.load().await?);
        let run = recorded_run(&settings.store()?, &manifest, &self.run_id, now()).await?;
        let results = self.source.results(run.outcome);
        if !folders.is_empty() {
            let options = RunOptions { run_id: Some(self.run_id), dry: true, ..Default::default() };
            results.write(&folders, &self.source.open(&manifest, settings, &options).await?, run.start).await?;
        }
        let finished = finish(settings, &results.outcome, summary::after_run);
        if run.unfinished_shards.is_empty() {
            return finished;
        }
        let unfinished = format!("shard {} has not finished", run.unfinished_shards.join(", "));
        Err(finished.err().map_or_else(|| Error::internal(&unfinished), |error| error.about(&unfinished)))
    }
}

/// Show one unit in full, as a run would leave it now; nothing is stored
#[derive(Debug, Args)]
pub(crate) struct OneUnit {
    #[command(flatten)]
    source: ManifestArgs,

    /// The unit's name
    unit: String,

    /// Read every file again, as `fleet run --fresh` would, to try another profile or other reading options
    #[arg(long)]
    fresh: bool,

    /// Write the unit's page, with each sensor against its expected band
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

impl OneUnit {
    pub(super) async fn run(self, settings: &Settings) -> Result<()> {
        let manifest = self.source.load().await?;
        let options = RunOptions { dry: true, fresh: self.fresh, ..Default::default() };
        let mut fleet = self.source.open(&manifest, settings, &options).await?;
        fleet.retain_siblings(&self.unit)?;
        let mut units = judge_all(&fleet).await?;
        // Whether it lags the rest of the fleet takes the rest of the fleet to tell.
        let others = fleet.record().outcome(fleet.start()).await?.units;
        let others: Vec<_> = others.into_iter().filter(|it| units.iter().all(|own| own.unit != it.unit)).collect();
        units.extend(others);
        let mut units = conclude(&manifest, "", units).units;
        units.retain(|unit| unit.unit == self.unit);
        let results = self.source.results(conclude(&manifest, "", units));
        if let Some(path) = &self.report {
            subcool_export::write_file(path, results.report(&fleet).await?.as_bytes())?;
        }
        finish(settings, &results.outcome, summary::one_unit)
    }
}

pub(crate) async fn judge_all(fleet: &Fleet) -> Result<Vec<UnitOutcome>> {
    let (progress, total) = (progress_bar(), fleet.unit_count());
    let (mut outcomes, mut units) = (fleet.run(), Vec::with_capacity(total));
    while let Some(outcome) = outcomes.try_next().await? {
        units.push(outcome);
        progress.report("judging units", units.len(), total);
    }
    Ok(units)
}

fn finish(settings: &Settings, outcome: &FleetOutcome, in_words: fn(&FleetOutcome) -> String) -> Result<()> {
    print_result(settings, outcome, in_words)?;
    match outcome.summary.as_ref().map_or(0, |summary| summary.failed) {
        0 => Ok(()),
        failed => Err(Error::internal(format!("{failed} of {} units failed", outcome.units.len()))),
    }
}

fn parse_shard(text: &str) -> Result<Shard, &'static str> {
    let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    numbers.map(|(index, count)| Shard { index, count }).ok_or("write it as I/N, such as 0/4")
}
