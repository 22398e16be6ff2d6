//! The part of `serve` that looks after one fleet.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use futures::FutureExt;
use futures::future::{self, OptionFuture};
use subcool_api::{ServedFleet, serve_http, with_live_service, write_routes};
use subcool_core::{Error, Result};
use subcool_live::Inbox;
use subcool_monitor::{Manifest, Place};
use subcool_runtime::{Access, Channel, Listener, Protocol};
use subcool_store::Store;
use tokio::time::sleep;
use tonic::service::Routes;

use crate::unit_system::UnitArgs;
use crate::webhooks::WebhookArgs;

#[derive(Debug, Args)]
#[command(next_help_heading = "Fleet")]
pub(super) struct FleetArgs {
    /// The fleet to look after: its TOML file, as a path or URL
    #[arg(long, env = "SUBCOOL_FLEET", value_name = "MANIFEST")]
    fleet: Option<String>,

    /// Serve its console, and take line protocol, at this address, such as 127.0.0.1:8080
    #[arg(long, env = "SUBCOOL_HTTP", value_name = "ADDRESS", requires = "fleet")]
    http: Option<SocketAddr>,

    /// Run it at the start and then this often, such as 15m [default: only show what `fleet run` stores]
    #[arg(long, env = "SUBCOOL_EVERY", value_name = "DURATION", requires = "fleet", value_parser = interval)]
    every: Option<Duration>,

    #[command(flatten)]
    shown: UnitArgs,

    #[command(flatten)]
    webhooks: WebhookArgs,
}

/// A fleet whose manifest is sound, and whose console's socket is bound.
pub(super) struct FleetServer {
    fleet: Arc<ServedFleet>,
    inbox: Arc<Inbox>,
    every: Option<Duration>,
    listener: Option<Listener>,
    access: Access,
}

impl FleetArgs {
    /// `None` if no fleet is named.
    pub(super) async fn bind(
        &self,
        gateway: impl FnOnce() -> Result<Channel>,
        store: &Store,
        access: Access,
    ) -> Result<Option<FleetServer>> {
        let Some(path) = &self.fleet else {
            return match self.webhooks.webhooks()?.receivers[..] {
                [] => Ok(None),
                _ => Err(Error::invalid("--webhook needs --fleet, whose events it gets")),
            };
        };
        let (manifest, webhooks) = (Manifest::read(path).await?, self.webhooks.webhooks()?);
        let listener = self.http.map(|address| Listener::bind(address, &access, Protocol::Http)).transpose()?;
        let fleet =
            ServedFleet::new(path, manifest.name(), gateway()?, store.clone(), webhooks, self.shown.units).await?;
        let inbox = Inbox::open(store, manifest.name(), manifest.live_groups(&Place::of_manifest(path)?).await?)?;
        Ok(Some(FleetServer { fleet: Arc::new(fleet), inbox: Arc::new(inbox), every: self.every, listener, access }))
    }
}

impl FleetServer {
    /// `routes`, and those that take this fleet's readings.
    pub(super) fn add_to(&self, routes: Routes) -> Routes {
        with_live_service(routes, Arc::clone(&self.inbox))
    }

    pub(super) fn console_url(&self) -> Option<String> {
        self.listener.as_ref().map(Listener::url)
    }

    /// Serves until `delay` after `shutdown`, and then gives the open requests `timeout` to finish. A run that is cut
    /// off loses nothing: the next one goes on from what it stored.
    pub(super) async fn serve(
        self,
        shutdown: impl Future<Output = ()> + Send + 'static,
        delay: Duration,
        timeout: Duration,
    ) -> Result<()> {
        let Self { fleet, inbox, every, listener, access } = self;
        let closed = shutdown.then(move |()| sleep(delay)).shared();
        let time_is_up = closed.clone().then(|()| sleep(timeout));
        let chores = future::join3(
            fleet.keep_posting(),
            OptionFuture::from(every.map(|every| fleet.keep_running(every))),
            OptionFuture::from(listener.is_some().then(|| fleet.keep_console_ready())),
        );
        let served = async {
            let Some(listener) = listener else { return closed.map(Ok).await };
            serve_http(listener, Arc::clone(&fleet), write_routes(inbox), access, closed).await
        };
        tokio::select! {
            served = served => served,
            () = time_is_up => Ok(()),
            _ = chores => Err(Error::internal("the fleet is no longer looked after")),
        }
    }
}

fn interval(text: &str) -> Result<Duration, String> {
    match humantime::parse_duration(text).map_err(|error| error.to_string())? {
        every if (Duration::from_secs(1)..=Duration::from_hours(24 * 366)).contains(&every) => Ok(every),
        _ => Err("it must be from a second to a year".to_owned()),
    }
}
