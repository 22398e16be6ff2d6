//! Reaches a fleet's record through the gateway, so that `--endpoint` and a token are all that a caller needs.

use std::collections::HashMap;

use clap::Args;
use futures::TryStreamExt;
use subcool_core::{Error, ErrorKind, Millis, Result};
use subcool_incidents::UnitSystem;
use subcool_incidents::event_headline;
use subcool_ingest::Zone;
use subcool_monitor::{Manifest, Moment, all_incidents};
use subcool_proto::fleet_service_client::FleetServiceClient;
use subcool_proto::incident_service_client::IncidentServiceClient;
use subcool_proto::{Action, Event, FleetOutcome, GetFleetRequest, Incident, RecordActionRequest, UnitOutcome};
use subcool_runtime::{Channel, answer, from_status, limited};

use crate::output::print_result;
use crate::settings::Settings;

#[derive(Debug, Args)]
pub(crate) struct FleetArg {
    /// The fleet's TOML file, as a path or URL, or just the fleet's name
    manifest: String,
}

/// Who did something, and what they have to say.
#[derive(Debug, Args)]
pub(crate) struct Signature {
    /// Who did it [default: your user name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,

    /// Words to keep with it
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

pub(crate) struct Recorded {
    pub fleet: String,
    gateway: Channel,
}

impl FleetArg {
    pub(crate) async fn open(&self, settings: &Settings) -> Result<Recorded> {
        let is_name = !self.manifest.contains(['/', '\\']) && !self.manifest.ends_with(".toml");
        let fleet = match Manifest::read(&self.manifest).await {
            _ if is_name && std::path::Path::new(&self.manifest).is_dir() => self.manifest.clone(),
            Err(error) if is_name && error.kind() == ErrorKind::NotFound => self.manifest.clone(),
            manifest => manifest?.name().to_owned(),
        };
        Ok(Recorded { fleet, gateway: settings.gateway()? })
    }
}

impl Signature {
    pub(crate) fn sign(self, action: Action) -> Action {
        let user = || ["USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
        Action { by: self.by.or_else(user).unwrap_or_default(), note: self.note.unwrap_or_default(), ..action }
    }
}

impl Recorded {
    pub(crate) fn incidents(&self) -> IncidentServiceClient<Channel> {
        limited!(IncidentServiceClient::new(self.gateway.clone()))
    }

    pub(crate) async fn outcome(&self) -> Result<FleetOutcome> {
        let mut client = limited!(FleetServiceClient::new(self.gateway.clone()));
        let mut replies = answer(client.get_fleet(GetFleetRequest { fleet: self.fleet.clone() }).await)?;
        let mut fleet = FleetOutcome::default();
        while let Some(reply) = replies.try_next().await.map_err(from_status)? {
            fleet.units.extend(reply.outcome);
            fleet.summary = reply.summary;
        }
        Ok(fleet)
    }

    /// The instant of `moment`, which is in the zone of the site that `action` is about unless it names its own.
    pub(crate) async fn instant(&self, moment: Moment, action: &Action) -> Result<Millis> {
        if let Moment::Instant(time) = moment {
            return Ok(time);
        }
        let is_about = |unit: &&UnitOutcome| {
            unit.unit == action.unit || all_incidents(std::slice::from_ref(unit)).any(|it| it.id == action.incident_id)
        };
        let fleet = self.outcome().await?;
        let zone = fleet.units.iter().find(is_about).map(|unit| &unit.timezone).filter(|zone| !zone.is_empty());
        Ok(moment.start(&zone.map(|zone| zone.parse::<Zone>()).transpose()?.unwrap_or_default()))
    }

    /// Restates `incidents` in `system`, each with the air pressure of its site.
    pub(crate) async fn convert(&self, incidents: &mut [Incident], system: UnitSystem) -> Result<()> {
        if system != UnitSystem::Si {
            let units = self.outcome().await?.units.into_iter();
            let atmospheres: HashMap<_, _> =
                units.filter_map(|it| Some((it.unit, it.findings?.atmosphere_kpa?))).collect();
            for incident in incidents {
                system.convert_incident(incident, atmospheres.get(&incident.unit).copied());
            }
        }
        Ok(())
    }

    /// Records `action`, and prints its event.
    pub(crate) async fn act(&self, settings: &Settings, action: Action) -> Result<()> {
        let request = RecordActionRequest { fleet: self.fleet.clone(), action: Some(action) };
        let recorded = answer(self.incidents().record_action(request).await)?;
        let event = recorded.event.ok_or_else(|| Error::internal("the gateway gave no event"))?;
        print_result(settings, &event, |event: &Event| {
            let state = event.incident.as_ref().map(|it| format!(" {} is now {}.", it.id, it.state()));
            format!("{}. {}{}", event_headline(event), event.text, state.unwrap_or_default())
        })
    }
}
