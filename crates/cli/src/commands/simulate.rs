use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use serde_json::json;
use subcool_core::{Millis, Result, Work};
use subcool_hvac::EquipmentKind;
use subcool_simulator::{Fleet, Layout, MANIFEST, TRUTH};

use crate::output;
use crate::progress::progress_bar;
use crate::settings::Settings;

/// Write a simulated fleet: its manifest, its readings and the faults put into it
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  subcool simulate --out fleet\n  subcool fleet run fleet/fleet.toml --out results")]
pub(crate) struct Simulate {
    /// The folder to write; an earlier simulation in it is replaced
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// How many units; one in three gets a fault
    #[arg(long, value_name = "N", default_value_t = Fleet::default().units)]
    units: usize,

    /// How many days, from 1 June 2026
    #[arg(long, value_name = "N", default_value_t = Fleet::default().days)]
    days: u32,

    /// Put in no faults
    #[arg(long)]
    healthy: bool,

    /// How many days at the start stay healthy and make the baseline. With it, more --days extend the same
    /// faults [default: a third of --days]
    #[arg(long, value_name = "N")]
    baseline_days: Option<u32>,

    /// The time between rows, such as 10s or 15m
    #[arg(long, value_name = "DURATION", default_value = "1m", value_parser = humantime::parse_duration)]
    interval: Duration,

    /// The kinds of equipment, which the units take in turn
    #[arg(long, value_delimiter = ',', default_value = "dx,vrf,chiller", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(["dx", "vrf", "chiller"]).try_map(|it| it.parse::<EquipmentKind>()))]
    kind: Vec<EquipmentKind>,

    /// The format of the readings
    #[arg(long, default_value = "parquet", value_parser = ["parquet", "csv"])]
    format: String,

    /// Write a file for each unit and day, as a nightly export would
    #[arg(long)]
    daily_files: bool,
}

impl Simulate {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        let fleet = Fleet {
            seed: settings.seed,
            units: self.units,
            days: self.days,
            baseline_days: self.baseline_days,
            interval: self.interval.as_millis().try_into().unwrap_or(Millis::MAX),
            kinds: self.kind,
            healthy: self.healthy,
        };
        let layout = Layout { extension: &self.format, daily_files: self.daily_files };
        let rows = fleet.write(&self.out, layout, &Work::new(progress_bar()))?;

        let members = fleet.members()?;
        let faults: usize = members.iter().map(|member| member.unit.faults.len()).sum();
        let [manifest, truth] = [MANIFEST, TRUTH].map(|name| self.out.join(name).display().to_string());
        if settings.json {
            let result = json!({
                "simulated": true, "units": fleet.units, "days": fleet.days, "rows": rows, "faults": faults,
                "manifest": manifest, "truth": truth,
            });
            return output::print(&format!("{result:#}"));
        }
        let counts = members.iter().counts_by(|member| member.unit.kind.to_string());
        let kinds = counts.iter().sorted().map(|(kind, count)| format!("{count} {kind}")).join(", ");
        output::print(&format!(
            "Simulated units:  {} ({kinds})\n\
             Days:             {} ({rows} rows)\n\
             Injected faults:  {faults}, listed in {truth}\n\n\
             To look for them: subcool fleet run {manifest} --out results",
            fleet.units, fleet.days
        ))
    }
}
