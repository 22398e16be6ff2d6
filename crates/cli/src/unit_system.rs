//! The option that chooses the units of measure.

use clap::Args;
use strum::VariantNames;
use subcool_incidents::UnitSystem;

use crate::settings::one_of;

#[derive(Debug, Args)]
pub(crate) struct UnitArgs {
    /// The units of measure to show readings in: °C, kPa absolute and L/s, or °F, psig and gpm
    #[arg(long, env = "SUBCOOL_UNITS", default_value_t, ignore_case = true)]
    #[arg(value_parser = one_of::<UnitSystem>(UnitSystem::VARIANTS))]
    pub units: UnitSystem,
}
