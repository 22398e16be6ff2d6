use std::path::PathBuf;

use clap::Args;
use subcool_console::customer_report;
use subcool_core::Result;
use subcool_export::write_file;
use subcool_monitor::Moment;

use crate::recorded::FleetArg;
use crate::settings::Settings;

/// Write a page for a customer: what was found, fixed and saved in a period, and what is still open
///
/// It reads the fleet's record, and judges nothing.
#[derive(Debug, Args)]
pub(crate) struct Report {
    #[command(flatten)]
    fleet: FleetArg,

    /// The first day, in the sites' zone
    #[arg(long, value_name = "DATE")]
    from: Moment,

    /// The last day
    #[arg(long, value_name = "DATE")]
    to: Moment,

    /// Only this group's units; the page names no others
    #[arg(long, value_name = "NAME")]
    group: Option<String>,

    /// The page to write
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
}

impl Report {
    pub(super) async fn run(self, settings: &Settings) -> Result<()> {
        let outcome = self.fleet.open(settings).await?.outcome().await?;
        write_file(&self.out, customer_report(&outcome, self.from, self.to, self.group.as_deref())?.as_bytes())
    }
}
