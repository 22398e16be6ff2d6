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

    /// Siblings of eight makes through the seasons, with wear, repairs and faults from the first day, and no baseline
    #[arg(long, conflicts_with = "baseline_days")]
    in_service: bool,

    /// How many units; one in three gets a fault [default: 36, or 48 in service]
    #[arg(long, value_name = "N")]
    units: Option<usize>,

    /// How many days, from 1 June 2026 [default: 28, or 365 in service]
    #[arg(long, value_name = "N")]
    days: Option<u32>,

    /// Put in no faults
    #[arg(long)]
    healthy: bool,

    /// How many days at the start stay healthy and make the baseline. With it, more --days extend the same
    /// faults [default: a third of --days]
    #[arg(long, value_name = "N")]
    baseline_days: Option<u32>,

    /// The time between rows, such as 10s or 15m [default: 1m, or 15m in service]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    interval: Option<Duration>,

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
        let usual = if self.in_service { Fleet::in_service() } else { Fleet::default() };
        let fleet = Fleet {
            seed: settings.seed,
            units: self.units.unwrap_or(usual.units),
            days: self.days.unwrap_or(usual.days),
            baseline_days: self.baseline_days,
            interval: self.interval.map_or(usual.interval, |it| it.as_millis().try_into().unwrap_or(Millis::MAX)),
            kinds: self.kind,
            healthy: self.healthy,
            in_service: self.in_service,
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
        let counts = members.iter().counts_by(|member| member.make);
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
