use std::net::SocketAddr;

use clap::Args;
use strum::VariantArray;
use subcool_core::Result;
use subcool_runtime::{Channel, Context, Pool, Server, ServerRole};

use crate::output::print;
use crate::settings::Settings;
use crate::wiring;

/// Serve the gRPC API, or one of the services behind it
#[derive(Debug, Args)]
pub(crate) struct Serve {
    /// What to run here; repeat it for several [default: everything]
    #[arg(long = "role", value_name = "ROLE")]
    roles: Vec<ServerRole>,

    /// The address to listen on; port 0 picks a free one
    #[arg(long, default_value = "127.0.0.1:50051", value_name = "ADDRESS")]
    listen: SocketAddr,

    /// Where the gateway finds a service, as ROLE=URL; one that is not named runs in the gateway's process
    #[arg(long = "service", value_name = "ROLE=URL")]
    services: Vec<String>,
}

impl Serve {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        let roles = if self.roles.is_empty() { ServerRole::VARIANTS } else { &self.roles };
        let locate = |role| {
            let url = self.services.iter().find_map(|service| service.strip_prefix(&format!("{role}=")));
            url.map(Channel::remote).transpose()
        };
        let routes = wiring::routes(roles, &Context { store: settings.store()?, pool: Pool::default() }, &locate)?;
        let server = Server::bind(self.listen)?;
        print(&format!("listening on http://{}", server.address()?))?;
        server.serve(routes, async { _ = tokio::signal::ctrl_c().await }).await
    }
}
