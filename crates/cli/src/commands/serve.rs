use std::net::SocketAddr;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use futures::FutureExt;
use futures::future::OptionFuture;
use itertools::Itertools;
use strum::{VariantArray, VariantNames};
use subcool_core::{Error, Result};
use subcool_runtime::{Access, Channel, Context, Pool, Server, ServerRole, ServerSettings, Tokens};

use super::serve_fleet::FleetArgs;
use crate::output::print;
use crate::settings::{Connection, Settings, one_of};
use crate::signals::StopSignals;
use crate::wiring;

/// Serve the gRPC API or one of the services behind it, and a fleet's console
///
/// On any address but loopback it needs a token file or --client-ca. SIGTERM or Ctrl-C drains it, and a second one
/// stops it at once.
#[derive(Debug, Args)]
pub(crate) struct Serve {
    /// What to run here; repeat it for several [default: everything]
    #[arg(long = "role", env = "SUBCOOL_ROLES", value_name = "ROLE", value_delimiter = ',')]
    #[arg(value_parser = one_of::<ServerRole>(<ServerRole as VariantNames>::VARIANTS))]
    roles: Vec<ServerRole>,

    /// The address to listen on; port 0 picks a free one, and [::] is every IPv4 and IPv6 address
    #[arg(long, env = "SUBCOOL_LISTEN", default_value = "127.0.0.1:50051", value_name = "ADDRESS")]
    listen: SocketAddr,

    /// A second address that serves only health, with no token or TLS, for probes
    #[arg(long, env = "SUBCOOL_HEALTH_LISTEN", value_name = "ADDRESS")]
    health_listen: Option<SocketAddr>,

    /// Where the gateway finds a service; one that is not named runs in the gateway's process
    #[arg(long = "service", env = "SUBCOOL_SERVICES", value_name = "ROLE=URL", value_delimiter = ',')]
    #[arg(value_parser = service_location)]
    services: Vec<(ServerRole, String)>,

    /// A file of tokens, one on each line, that may call everything; `TOKEN fleets=A,B` limits one to those fleets
    #[arg(long, env = "SUBCOOL_WRITE_TOKEN_FILE", value_name = "FILE")]
    write_token_file: Option<PathBuf>,

    /// A file of tokens that may call only what stores nothing
    #[arg(long, env = "SUBCOOL_READ_TOKEN_FILE", value_name = "FILE")]
    read_token_file: Option<PathBuf>,

    /// Require client certificates signed by this authority, as PEM; needs --tls-cert and --tls-key
    #[arg(long, env = "SUBCOOL_CLIENT_CA", value_name = "FILE")]
    client_ca: Option<PathBuf>,

    /// Refuse calls beyond this many open ones
    #[arg(long, env = "SUBCOOL_MAX_CALLS", default_value = "1024", value_name = "N")]
    max_calls: NonZero<usize>,

    /// The MiB of rows that all open jobs may hold together; allow about eight times as much memory
    #[arg(long, env = "SUBCOOL_MAX_JOB_MIB", default_value = "2048", value_name = "N")]
    max_job_mib: NonZero<usize>,

    /// The MiB that all open calls may take, each counted as 16 times its largest request
    #[arg(long, env = "SUBCOOL_MAX_STEP_MIB", default_value = "1024", value_name = "N")]
    max_step_mib: NonZero<usize>,

    /// How many short steps, and how many long fits, run at once [default: the number of cores]
    #[arg(long, env = "SUBCOOL_WORKERS", value_name = "N")]
    workers: Option<NonZero<usize>>,

    /// How long to go on taking calls after SIGTERM, while clients learn that this server is leaving
    #[arg(long, env = "SUBCOOL_DRAIN_DELAY", default_value = "0s", value_name = "DURATION")]
    #[arg(value_parser = humantime::parse_duration)]
    drain_delay: Duration,

    /// How long open calls then have to finish
    #[arg(long, env = "SUBCOOL_DRAIN_TIMEOUT", default_value = "25s", value_name = "DURATION")]
    #[arg(value_parser = humantime::parse_duration)]
    drain_timeout: Duration,

    #[command(flatten)]
    fleet: FleetArgs,
}

impl Serve {
    /// What this server is called in telemetry.
    pub(crate) fn name(&self) -> String {
        std::iter::once("subcool".to_owned()).chain(self.roles.iter().map(ServerRole::to_string)).join("-")
    }

    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        let roles = self.checked_roles()?;
        let locate = |role| {
            let location = self.services.iter().find(|(service, _)| *service == role);
            location.map(|(_, url)| settings.connection.to(url)).transpose()
        };
        let context = Context { store: settings.store()?, pool: Pool::with_threads(self.workers) };
        let routes = wiring::routes(&roles, &context, &locate)?;
        let server = Server::bind(self.server_settings(&settings.connection)?)?;
        let gateway = || Ok(Channel::in_memory(wiring::routes(&[ServerRole::Gateway], &context, &locate)?).patient());
        let fleet = self.fleet.bind(gateway, &context.store, self.access(&settings.connection)?).await?;
        let routes = fleet.iter().fold(routes, |routes, fleet| fleet.add_to(routes));

        let (mut drain, mut stop) = (StopSignals::new()?, StopSignals::new()?);
        let drain = async move { drain.next().await }.shared();
        let console = fleet.as_ref().and_then(|it| it.console_url()).map(|url| format!("console on {url}\n"));
        let fleet =
            OptionFuture::from(fleet.map(|fleet| fleet.serve(drain.clone(), self.drain_delay, self.drain_timeout)));
        let health = server.health_url().map(|url| format!("health on {url}")).unwrap_or_default();
        print(&format!("listening on {}\n{}{health}", server.url(), console.unwrap_or_default()))?;
        tokio::select! {
            served = futures::future::try_join(server.serve(routes, drain), fleet.map(Option::transpose)) => served.map(drop),
            () = async { stop.next().await; stop.next().await } => Ok(()),
        }
    }

    fn checked_roles(&self) -> Result<Vec<ServerRole>> {
        let all = <ServerRole as VariantArray>::VARIANTS;
        let roles: Vec<_> = all.iter().copied().filter(|it| self.roles.is_empty() || self.roles.contains(it)).collect();
        if !self.services.is_empty() && !roles.contains(&ServerRole::Gateway) {
            return Err(Error::invalid("only the gateway calls services, so --service needs --role gateway"));
        }
        match self.services.iter().map(|(role, _)| role.to_string()).duplicates().next() {
            Some(role) => Err(Error::invalid(format!("--service names {role} twice; give replicas one DNS name"))),
            None => Ok(roles),
        }
    }

    fn access(&self, connection: &Connection) -> Result<Access> {
        let tokens = |file: &Option<PathBuf>| file.as_deref().map(Tokens::in_file).transpose();
        Ok(Access {
            write_tokens: tokens(&self.write_token_file)?,
            read_tokens: tokens(&self.read_token_file)?,
            identity: connection.identity()?,
            client_authority: self.client_ca.clone(),
        })
    }

    fn server_settings(&self, connection: &Connection) -> Result<ServerSettings> {
        let access = self.access(connection)?;
        if access.is_open() && self.services.is_empty() && connection.token()?.is_some() {
            tracing::warn!("this server asks for no token: it is --write-token-file that sets the ones it accepts");
        }
        Ok(ServerSettings {
            address: self.listen,
            health_address: self.health_listen,
            access,
            max_calls: self.max_calls.get(),
            max_job_bytes: self.max_job_mib.get().saturating_mul(1 << 20),
            max_step_bytes: self.max_step_mib.get().saturating_mul(1 << 20),
            timeout: connection.timeout,
            drain_delay: self.drain_delay,
            drain_timeout: self.drain_timeout,
        })
    }
}

fn service_location(text: &str) -> Result<(ServerRole, String), String> {
    let location = text.split_once('=').and_then(|(role, url)| Some((role.trim().parse().ok()?, url.to_owned())));
    location.filter(|(role, _)| *role != ServerRole::Gateway).ok_or_else(|| {
        let services = <ServerRole as VariantArray>::VARIANTS.iter().filter(|role| **role != ServerRole::Gateway);
        format!("give ROLE=URL, where ROLE is one of {}", services.format(", "))
    })
}
