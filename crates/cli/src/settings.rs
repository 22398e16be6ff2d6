//! Options that every command takes.

use clap::Args;
use etcetera::BaseStrategy;
use subcool_core::{Error, Result};
use subcool_runtime::{Channel, Context, Pool};
use subcool_store::Store;

use crate::wiring;

#[derive(Debug, Args)]
#[command(next_help_heading = "Common options")]
pub(crate) struct Settings {
    /// Where models are kept: a path, or an s3://, gs:// or az:// URL [default: your data folder]
    #[arg(long, global = true, env = "SUBCOOL_STORE", value_name = "URL")]
    store: Option<String>,

    /// A running gateway, such as http://127.0.0.1:50051 [default: everything runs in this process]
    #[arg(long, global = true, env = "SUBCOOL_ENDPOINT", value_name = "URL")]
    endpoint: Option<String>,

    /// The seed of all randomness; the same seed gives the same result
    #[arg(long, global = true, default_value_t = 0, value_name = "N")]
    pub seed: u64,

    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl Settings {
    pub(crate) fn store(&self) -> Result<Store> {
        if let Some(location) = &self.store {
            return Store::open(location);
        }
        let home = etcetera::base_strategy::choose_native_strategy()
            .map_err(|_| Error::invalid("there is no home folder to keep models in; give --store"))?;
        Store::open(&home.data_dir().join("subcool").to_string_lossy())
    }

    /// The gateway at `--endpoint`, or else one in this process.
    pub(crate) fn gateway(&self) -> Result<Channel> {
        self.gateway_over(|| self.store())
    }

    /// As [`gateway`](Self::gateway), but one in this process keeps its models in `store`.
    pub(crate) fn gateway_over(&self, store: impl FnOnce() -> Result<Store>) -> Result<Channel> {
        match &self.endpoint {
            Some(url) => Channel::remote(url),
            None => wiring::gateway_in_memory(&Context { store: store()?, pool: Pool::default() }),
        }
    }
}
