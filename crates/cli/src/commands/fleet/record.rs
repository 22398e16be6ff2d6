//! The `fleet` commands that need only the record.

use std::path::PathBuf;

use clap::Args;
use futures::TryStreamExt;
use subcool_core::Result;
use subcool_export::Format;
use subcool_incidents::cloud_event;
use subcool_monitor::{Moment, unit_table};
use subcool_proto::time::timestamp;
use subcool_proto::{Action, ActionKind, StreamEventsRequest};
use subcool_runtime::{answer, from_status};

use super::{Results, summary};
use crate::output::{print_result, print_while_read};
use crate::recorded::{FleetArg, Signature};
use crate::settings::Settings;
use crate::unit_system::UnitArgs;

/// Show how the fleet stands, without reading or judging anything
#[derive(Debug, Args)]
pub(crate) struct Status {
    #[command(flatten)]
    fleet: FleetArg,

    /// Write the units to a .csv, .parquet or .json file, with the columns of units.csv
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    #[command(flatten)]
    shown: UnitArgs,
}

impl Status {
    pub(super) async fn run(self, settings: &Settings) -> Result<()> {
        self.out.as_deref().map(Format::of).transpose()?;
        let outcome = Results::new(self.fleet.open(settings).await?.outcome().await?, self.shown.units, "").outcome;
        if let Some(path) = &self.out {
            subcool_export::write(path, &unit_table(&outcome.units))?;
        }
        print_result(settings, &outcome, summary::standing)
    }
}

/// Print what runs have found and people have done, in order, as one CloudEvent on each line
#[derive(Debug, Args)]
pub(crate) struct Events {
    #[command(flatten)]
    fleet: FleetArg,

    /// Only the events after the one with this id
    #[arg(long, value_name = "CURSOR")]
    after: Option<String>,

    /// Go on printing events as they come
    #[arg(long)]
    follow: bool,
}

impl Events {
    pub(super) async fn run(self, settings: &Settings) -> Result<()> {
        let (fleet, after) = (self.fleet.open(settings).await?, self.after.unwrap_or_default());
        let request = StreamEventsRequest { fleet: fleet.fleet.clone(), after, follow: self.follow };
        let mut replies = answer(fleet.incidents().stream_events(request).await)?;
        while let Some(reply) = replies.try_next().await.map_err(from_status)? {
            if !print_while_read(&cloud_event(&reply.event.unwrap_or_default()).to_string())? {
                break;
            }
        }
        Ok(())
    }
}

/// Say that a unit was serviced, so that the evidence from before no longer counts
#[derive(Debug, Args)]
pub(crate) struct Serviced {
    #[command(flatten)]
    fleet: FleetArg,

    /// The unit's name
    unit: String,

    /// When the work was done, such as 2026-06-01T14:00; in the site's time zone unless it names one
    #[arg(long, value_name = "TIME")]
    at: Moment,

    #[command(flatten)]
    signature: Signature,
}

impl Serviced {
    pub(super) async fn run(self, settings: &Settings) -> Result<()> {
        let fleet = self.fleet.open(settings).await?;
        let mut action = Action { kind: ActionKind::Serviced.into(), unit: self.unit, ..Default::default() };
        action.time = Some(timestamp(fleet.instant(self.at, &action).await?));
        fleet.act(settings, self.signature.sign(action)).await
    }
}
