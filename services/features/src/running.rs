//! Tells a running compressor from a stopped one.

use subcool_core::State;
use subcool_hvac::Role;
use subcool_proto::{GateMemory, RunRule};

use crate::readings::Readings;
use crate::statistics::quantile;

/// The codes that the reader gives to modes that are logged as words.
const MODES_AT_REST: [f64; 2] = [100.0, 105.0];

/// Shares of the peak power: below the first only heaters, pumps and controls draw; above the second, not fans alone.
const IDLE_POWER: f64 = 0.1;
const COMPRESSOR_POWER: f64 = 0.5;
/// In kW.
const NO_POWER: f64 = 1e-3;
/// Below this ratio the two pressures have equalised.
const EQUALISED: f64 = 1.1;
/// Pressures that close this much of the distance between them in one row are on their way to equalising.
const COLLAPSE: f64 = 0.25;

/// Pairs of temperatures, and the difference in K that only a working compressor keeps up between them.
const LIFTS: [(Role, Role, f64); 4] = [
    (Role::CondensingTemp, Role::EvaporatingTemp, 4.0),
    (Role::ChwEnteringTemp, Role::ChwLeavingTemp, 0.3),
    (Role::CwLeavingTemp, Role::CwEnteringTemp, 0.3),
    (Role::ReturnAirTemp, Role::SupplyAirTemp, 2.0),
];

/// The columns that say whether the compressor runs. Each method gives `None` where its columns are missing.
struct Signals<'a> {
    status: Option<&'a [f64]>,
    speed: Option<&'a [f64]>,
    mode: Option<&'a [f64]>,
    power: Option<&'a [f64]>,
    pressures: Option<(&'a [f64], &'a [f64])>,
    temperatures: Option<(&'a [f64], &'a [f64], f64)>,
}

impl<'a> Signals<'a> {
    fn of(readings: &'a Readings) -> Self {
        let role = |role| readings.role(role).map(AsRef::as_ref);
        Self {
            status: role(Role::RunStatus),
            speed: role(Role::CompressorSpeed),
            mode: role(Role::Mode),
            power: role(Role::Power),
            pressures: role(Role::DischargePressure).zip(role(Role::SuctionPressure)),
            temperatures: LIFTS.iter().find_map(|&(warm, cold, least)| Some((role(warm)?, role(cold)?, least))),
        }
    }

    /// What the controls say.
    fn commanded(&self, rule: &RunRule, row: usize) -> Option<bool> {
        if cell(self.mode, row).is_some_and(|mode| MODES_AT_REST.contains(&mode)) {
            return Some(false);
        }
        let said = [cell(self.status, row).map(|it| it > 0.5), cell(self.speed, row).map(|it| it > rule.min_speed)];
        said.into_iter().flatten().reduce(|a, b| a && b)
    }

    fn pressure_ratio(&self, row: usize) -> Option<f64> {
        self.pressures.map(|(high, low)| high[row] / low[row]).filter(|ratio| !ratio.is_nan())
    }

    /// Whether the machine is moving heat.
    fn working(&self, rule: &RunRule, row: usize) -> Option<bool> {
        self.pressure_ratio(row).map(|ratio| ratio > rule.min_pressure_ratio).or_else(|| {
            let (warm, cold, least) = self.temperatures?;
            Some((warm[row] - cold[row]).abs()).filter(|lift| !lift.is_nan()).map(|lift| lift > least)
        })
    }
}

fn cell(values: Option<&[f64]>, row: usize) -> Option<f64> {
    values.map(|values| values[row]).filter(|value| !value.is_nan())
}

/// Learns the levels from the unit itself, since 3 kW is idling for one machine and full load for another.
pub(crate) fn learn(readings: &Readings) -> RunRule {
    let signals = Signals::of(readings);
    let rows = || 0..readings.rows;
    let top_speed = signals.speed.and_then(|speed| quantile(speed.iter().copied(), 0.995));
    let mut rule =
        RunRule { min_speed: 0.02 * top_speed.unwrap_or(0.0), min_pressure_ratio: EQUALISED, ..RunRule::default() };

    let others = |rule: &RunRule, row| [signals.commanded(rule, row), signals.working(rule, row)];
    let has_others = rows().any(|row| others(&rule, row) != [None, None]);
    let may_run = rows().filter(|&row| !others(&rule, row).contains(&Some(false)));
    let peak = quantile(may_run.filter_map(|row| cell(signals.power, row)), 0.995);
    // A meter that reads nothing while all else says that the unit runs is not connected.
    rule.peak_power = peak.filter(|&peak| peak > NO_POWER || !has_others);
    rule.has_signals = has_others || rule.peak_power.is_some();

    if rule.peak_power.is_none() && signals.status.is_none() && signals.speed.is_none() {
        // Pressures take minutes to equalise, so alone they must be well on the way to their running ratio.
        let ratios = rows().filter_map(|row| signals.pressure_ratio(row)).filter(|&ratio| ratio > EQUALISED);
        rule.min_pressure_ratio = quantile(ratios, 0.5).map_or(EQUALISED, |usual| EQUALISED.max(0.6 + 0.4 * usual));
    }
    rule
}

/// `Normal` for a row that runs, `Off` for one that does not, and `BadData` where there is no telling.
pub(crate) fn states(readings: &Readings, rule: &RunRule, mut memory: Option<&mut GateMemory>) -> Vec<State> {
    let signals = Signals::of(readings);
    let state = |row| {
        let ratio = signals.pressure_ratio(row);
        let before = memory.as_mut().map_or(0.0, |it| std::mem::replace(&mut it.pressure_ratio, ratio.unwrap_or(0.0)));
        let collapsing = ratio.is_some_and(|ratio| ratio - 1.0 < (1.0 - COLLAPSE) * (before - 1.0));
        let power = cell(signals.power, row).zip(rule.peak_power);
        let power_share = power.map(|(power, peak)| if power > NO_POWER { power / peak } else { 0.0 });
        let runs = match (signals.commanded(rule, row), power_share, signals.working(rule, row)) {
            (Some(false), ..) => false,
            (_, Some(share), Some(false)) => share > COMPRESSOR_POWER,
            (Some(true), _, Some(true)) => true,
            (_, Some(share), _) => share > IDLE_POWER,
            (_, None, Some(working)) => working && !collapsing,
            (None, None, None) if rule.has_signals => return State::BadData,
            (_, None, None) => true,
        };
        if runs { State::Normal } else { State::Off }
    };
    (0..readings.rows).map(state).collect()
}
