//! The options that name webhooks. Only an operator can set them: no manifest or request can.

use std::path::PathBuf;

use clap::Args;
use subcool_api::{Webhook, Webhooks};
use subcool_core::{Error, Result};
use subcool_monitor::Record;

use crate::output::printable;

/// A secret has no option of its own, because other users of a machine can read a command line.
pub(crate) const SECRET_VARIABLE: &str = "SUBCOOL_WEBHOOK_SECRET";

#[derive(Debug, Args)]
#[command(next_help_heading = "Webhooks")]
pub(crate) struct WebhookArgs {
    /// Post each event to this URL, as a CloudEvent; put slack+ or teams+ before it for those formats
    #[arg(long, env = "SUBCOOL_WEBHOOK", value_name = "URL", value_delimiter = ' ', hide_env_values = true)]
    webhook: Vec<String>,

    /// A file with the whsec_ secret to sign them with; SUBCOOL_WEBHOOK_SECRET may hold the secret itself
    #[arg(long, env = "SUBCOOL_WEBHOOK_SECRET_FILE", value_name = "FILE")]
    webhook_secret_file: Option<PathBuf>,
}

impl WebhookArgs {
    pub(crate) fn webhooks(&self) -> Result<Webhooks> {
        // Parsed here, since clap would quote a URL that it refuses, with the secret in it.
        let urls = self.webhook.iter().filter(|url| !url.is_empty());
        let receivers = urls.map(|url| url.parse()).collect::<Result<Vec<Webhook>>>()?;
        let secret = match &self.webhook_secret_file {
            Some(path) => Some(std::fs::read_to_string(path).map_err(|it| Error::from(it).about(path.display()))?),
            None => std::env::var(SECRET_VARIABLE).ok().filter(|secret| !secret.is_empty()),
        };
        Ok(Webhooks { receivers, secret: secret.map(|secret| secret.parse()).transpose()? })
    }
}

/// Posts what the receivers have not had, and says which of them are left waiting.
pub(crate) async fn deliver(webhooks: &Webhooks, record: &Record) {
    webhooks.deliver(record).await.iter().for_each(|problem| eprintln!("note: {}", printable(problem)));
}
