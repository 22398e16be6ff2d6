//! One module for each command: its options, and how it runs.

mod augment;
mod baseline;
mod demo;
mod detect;
mod diagnose;
mod embed;
mod evaluate;
mod fleet;
mod incidents;
mod inspect;
mod models;
mod patterns;
mod select_features;
mod serve;
mod serve_fleet;
mod simulate;
mod train;

use clap::Subcommand;
use subcool_core::Result;

use crate::settings::Settings;

#[derive(Debug, Subcommand)]
#[allow(clippy::large_enum_variant, reason = "one value is made in each process")]
pub(crate) enum Command {
    Demo(demo::Demo),
    Simulate(simulate::Simulate),
    Inspect(inspect::Inspect),
    Baseline(baseline::Baseline),
    Detect(detect::Detect),
    Patterns(patterns::Patterns),
    Train(train::Train),
    Diagnose(diagnose::Diagnose),
    Evaluate(evaluate::Evaluate),
    Augment(augment::Augment),
    Embed(embed::Embed),
    SelectFeatures(select_features::SelectFeatures),
    #[command(subcommand)]
    Fleet(fleet::FleetCommand),
    #[command(subcommand)]
    Incidents(incidents::IncidentsCommand),
    #[command(subcommand)]
    Models(models::Models),
    Serve(serve::Serve),
}

impl Command {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        match self {
            Self::Demo(command) => command.run(settings).await,
            Self::Simulate(command) => command.run(settings).await,
            Self::Inspect(command) => command.run(settings).await,
            Self::Baseline(command) => command.run(settings).await,
            Self::Detect(command) => command.run(settings).await,
            Self::Patterns(command) => command.run(settings).await,
            Self::Train(command) => command.run(settings).await,
            Self::Diagnose(command) => command.run(settings).await,
            Self::Evaluate(command) => command.run(settings).await,
            Self::Augment(command) => command.run(settings).await,
            Self::Embed(command) => command.run(settings).await,
            Self::SelectFeatures(command) => command.run(settings).await,
            Self::Fleet(command) => command.run(settings).await,
            Self::Incidents(command) => command.run(settings).await,
            Self::Models(command) => command.run(settings).await,
            Self::Serve(command) => command.run(settings).await,
        }
    }
}
