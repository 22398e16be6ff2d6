use clap::Args;
use subcool_core::{Error, Result};

use crate::settings::Settings;

/// Not built yet
#[derive(Debug, Args)]
pub(crate) struct Train {}

impl Train {
    pub(crate) async fn run(self, _settings: &Settings) -> Result<()> {
        Err(Error::internal("this command is not built yet"))
    }
}
