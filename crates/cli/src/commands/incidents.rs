//! The `incidents` commands.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use futures::TryStreamExt;
use itertools::Itertools;
use serde_json::{Value, json};
use subcool_core::{Error, Result};
use subcool_export::Format;
use subcool_incidents::incident_table;
use subcool_monitor::Moment;
use subcool_proto::time::{timestamp, timestamp_millis};
use subcool_proto::{
    Action, ActionKind, Event, GetIncidentRequest, GetIncidentResponse, Incident, ListIncidentsRequest, to_json,
};
use subcool_runtime::{answer, from_status};

use crate::incident_text::{FAULT_HEADER, fault_row, in_full};
use crate::output::{minute, print, print_result, printable, text_table};
use crate::recorded::{FleetArg, Signature};
use crate::settings::Settings;
use crate::unit_system::UnitArgs;

/// List a fleet's incidents, and record what was done about them
///
/// An action is kept with who and when, lasts through every later run, and is safe while the fleet is being run.
#[derive(Debug, Subcommand)]
pub(crate) enum IncidentsCommand {
    List(List),
    Show(Show),
    /// Say that somebody knows of it
    Acknowledge(Target),
    /// Put it off until a date, or until it gets worse
    Shelve {
        #[command(flatten)]
        target: Target,

        /// The day on which it comes back, in the site's time zone
        #[arg(long, value_name = "DATE")]
        until: Moment,
    },
    /// Say that it is no fault: it ends, and the same evidence does not raise it again
    Dismiss(Target),
    /// Say that the fault is real
    Confirm {
        #[command(flatten)]
        target: Target,

        /// The true fault, if it is another
        #[arg(long, value_name = "NAME")]
        fault: Option<String>,
    },
    /// Say that it was repaired: the readings that follow end it as fixed, or bring it back
    Repaired {
        #[command(flatten)]
        target: Target,

        /// When the work was done, such as 2026-06-01T14:00; in the site's time zone unless it names one
        #[arg(long, value_name = "TIME")]
        at: Moment,

        /// The fault that was found
        #[arg(long, value_name = "NAME")]
        fault: Option<String>,
    },
    /// Add the words of --note to it
    Note(Target),
}

#[derive(Debug, Args)]
pub(crate) struct Target {
    #[command(flatten)]
    fleet: FleetArg,

    /// The incident's id, as `incidents list` shows it
    id: String,

    #[command(flatten)]
    signature: Signature,
}

impl IncidentsCommand {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        let (target, kind, time, fault) = match self {
            Self::List(command) => return command.run(settings).await,
            Self::Show(command) => return command.run(settings).await,
            Self::Acknowledge(target) => (target, ActionKind::Acknowledge, None, None),
            Self::Shelve { target, until } => (target, ActionKind::Shelve, Some(until), None),
            Self::Dismiss(target) => (target, ActionKind::Dismiss, None, None),
            Self::Confirm { target, fault } => (target, ActionKind::Confirm, None, fault),
            Self::Repaired { target, at, fault } => (target, ActionKind::Repaired, Some(at), fault),
            Self::Note(target) => (target, ActionKind::Note, None, None),
        };
        let (fleet, fault) = (target.fleet.open(settings).await?, fault.unwrap_or_default());
        let mut action = Action { kind: kind.into(), incident_id: target.id, fault, ..Default::default() };
        if let Some(time) = time {
            action.time = Some(timestamp(fleet.instant(time, &action).await?));
        }
        fleet.act(settings, target.signature.sign(action)).await
    }
}

/// List the open incidents, those of the most urgent unit first
#[derive(Debug, Args)]
pub(crate) struct List {
    #[command(flatten)]
    fleet: FleetArg,

    /// Also those that have ended
    #[arg(long)]
    all: bool,

    /// Write them to a .csv, .parquet or .json file, with the columns of incidents.csv
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    #[command(flatten)]
    shown: UnitArgs,
}

impl List {
    async fn run(self, settings: &Settings) -> Result<()> {
        self.out.as_deref().map(Format::of).transpose()?;
        let fleet = self.fleet.open(settings).await?;
        let request = ListIncidentsRequest { fleet: fleet.fleet.clone(), all: self.all };
        let replies = answer(fleet.incidents().list_incidents(request).await)?.map_err(from_status);
        let mut incidents: Vec<_> = replies.map_ok(|reply| reply.incident.unwrap_or_default()).try_collect().await?;
        fleet.convert(&mut incidents, self.shown.units).await?;
        if let Some(path) = &self.out {
            subcool_export::write(path, &incident_table(&incidents))?;
        }
        if settings.json {
            let incidents: Vec<Value> = incidents.iter().map(to_json).try_collect().map_err(Error::internal)?;
            return print(&format!("{:#}", json!({ "incidents": incidents })));
        }
        if incidents.is_empty() {
            return print(if self.all { "There are no incidents." } else { "No incident is open." });
        }
        let row = |it: &Incident| [it.id.clone(), it.state().to_string()].into_iter().chain(fault_row(it));
        print(&printable(&text_table(["id", "state"].into_iter().chain(FAULT_HEADER), incidents.iter().map(row))))
    }
}

/// Show one incident, and all that has happened to it
#[derive(Debug, Args)]
pub(crate) struct Show {
    #[command(flatten)]
    fleet: FleetArg,

    /// The incident's id, as `incidents list` shows it
    id: String,

    #[command(flatten)]
    shown: UnitArgs,
}

impl Show {
    async fn run(self, settings: &Settings) -> Result<()> {
        let fleet = self.fleet.open(settings).await?;
        let request = GetIncidentRequest { fleet: fleet.fleet.clone(), id: self.id };
        let mut found = answer(fleet.incidents().get_incident(request).await)?;
        fleet.convert(found.incident.as_mut_slice(), self.shown.units).await?;
        print_result(settings, &found, |GetIncidentResponse { incident, timeline }| {
            let incident = incident.clone().unwrap_or_default();
            let row = |event: &Event| {
                let time = event.time.map(timestamp_millis).map(minute).unwrap_or_default();
                [time, event.kind.clone(), event.by.clone(), format!("{} {}", event.text, event.note)]
            };
            let timeline = text_table(["recorded", "event", "by", ""], timeline.iter().map(row));
            format!("{}, {}: {}\n\n{timeline}", incident.unit, incident.state(), in_full(&incident))
        })
    }
}
