//! The `fleet` commands.

mod record;
mod report;
mod results;
mod running;
mod source;
pub(super) mod summary;

use clap::Subcommand;
pub(super) use results::{Folder, Results};
pub(super) use running::judge_all;
use subcool_core::Result;

use crate::settings::Settings;

/// Judge every unit of a fleet, as a manifest describes it
#[derive(Debug, Subcommand)]
pub(crate) enum FleetCommand {
    Run(running::Run),
    Merge(running::Merge),
    Unit(running::OneUnit),
    Status(record::Status),
    Events(record::Events),
    Serviced(record::Serviced),
    Report(report::Report),
}

impl FleetCommand {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        match self {
            Self::Run(command) => command.run(settings).await,
            Self::Merge(command) => command.run(settings).await,
            Self::Unit(command) => command.run(settings).await,
            Self::Status(command) => command.run(settings).await,
            Self::Events(command) => command.run(settings).await,
            Self::Serviced(command) => command.run(settings).await,
            Self::Report(command) => command.run(settings).await,
        }
    }
}
