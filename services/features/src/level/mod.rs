//! Level evidence: how far each sensor is from what a healthy unit reads at the same conditions.

mod learn;
mod lift;
mod regression;
mod smoother;
mod surface;

pub(crate) use learn::{Healthy, learn};
use subcool_core::{Millis, State};
use subcool_hvac::Role;
use subcool_proto::{FeatureMemory, Regime, SensorResponse};
pub(crate) use surface::term_count;

pub(crate) use self::smoother::Smoothed;
use self::smoother::{Pace, Residuals};
use self::surface::Terms;
use crate::clock::Tick;
use crate::readings::Readings;

/// Whether the sensor has a model. Drivers do not.
pub(crate) fn models(regimes: &[Regime], sensor: usize) -> bool {
    regimes.iter().any(|regime| !regime.responses[sensor].coefficients.is_empty())
}

/// The operating conditions of each row, as the model sees them.
pub(crate) struct Conditions<'a> {
    regimes: &'a [Regime],
    /// For each regime, the terms of every row.
    terms: Vec<Terms>,
    /// `None` for a mode, or a set of circuits, that was not learnt.
    regime_of_row: Vec<Option<u8>>,
    /// How far the drivers are outside their learnt ranges, as a share of the margin. NaN where one is missing.
    overshoot: Vec<f64>,
}

impl<'a> Conditions<'a> {
    pub(crate) fn new(
        readings: &Readings,
        (drivers, sensors): (&[String], &[String]),
        warm_up: &[f64],
        circuits: &[u8],
        regimes: &'a [Regime],
    ) -> Self {
        let drivers: Vec<_> = drivers.iter().map(|driver| readings.get_or_empty(driver)).collect();
        let terms_of = |regime: &Regime| {
            let mut terms = Terms::new(&drivers, warm_up, &regime.ranges);
            terms.widen_where_rare(&regime.precision);
            lift::exclude_low(&mut terms, regime, sensors);
            terms
        };
        let terms: Vec<_> = regimes.iter().map(terms_of).collect();
        let modes = readings.role(Role::Mode);
        let regime_of = |row: usize| {
            let fits = |regime: &Regime| {
                regime.mode.is_none_or(|mode| modes.is_some_and(|modes| modes[row] == mode))
                    && [0, circuits[row].into()].contains(&regime.circuits)
            };
            regimes.iter().position(fits).map(|index| index as u8)
        };
        let regime_of_row: Vec<_> = (0..readings.rows).map(regime_of).collect();
        let overshoot = |(row, regime): (usize, &Option<u8>)| match regime {
            Some(regime) => terms[usize::from(*regime)].overshoot[row],
            None if regimes[0].mode.is_some() && modes.is_none_or(|modes| modes[row].is_nan()) => f64::NAN,
            None => f64::INFINITY,
        };
        let overshoot = regime_of_row.iter().enumerate().map(overshoot).collect();
        Self { regimes, terms, regime_of_row, overshoot }
    }

    /// What keeps the row from being compared with the model, if anything does.
    pub(crate) fn obstacle(&self, row: usize) -> Option<State> {
        match self.overshoot[row] {
            overshoot if overshoot.is_nan() => Some(State::BadData),
            overshoot => (overshoot > 1.0).then_some(State::OutOfRange),
        }
    }

    /// For each row, how many of `sensors` its regime has a model for.
    pub(crate) fn count_modelled(&self, sensors: &[usize]) -> Vec<usize> {
        let count = |regime| sensors.iter().filter(|&&sensor| models(std::slice::from_ref(regime), sensor)).count();
        let counts: Vec<_> = self.regimes.iter().map(count).collect();
        self.regime_of_row.iter().map(|regime| regime.map_or(1, |regime| counts[usize::from(regime)])).collect()
    }

    /// The sensor's healthy reading in each row.
    pub(crate) fn expected(&self, sensor: usize) -> Vec<f64> {
        self.by_regime(sensor, |terms, response| terms.predict(&response.coefficients))
    }

    /// One standard deviation of the sensor called `name` in each row, for a smoothed residual or a single one.
    pub(crate) fn deviations(&self, sensor: usize, name: &str, smoothed: bool) -> Vec<f64> {
        self.by_regime(sensor, |terms, it| {
            terms.deviations(name, if smoothed { it.deviation } else { it.row_deviation })
        })
    }

    /// The plan for smoothing the rows that are `compared`.
    pub(crate) fn paces(
        &self,
        ticks: &[Tick],
        compared: &[bool],
        interval: Millis,
        memory: &mut FeatureMemory,
    ) -> Vec<Pace> {
        smoother::paces(ticks, compared, &self.regime_of_row, self.regimes, interval, memory)
    }

    /// Smooths the residuals of `sensors`, whose numbers rise. They are in standard deviations.
    pub(crate) fn smooth(
        &self,
        sensors: &[usize],
        residuals: &[Vec<f64>],
        paces: &[Pace],
        memory: &mut FeatureMemory,
    ) -> Vec<Smoothed> {
        let modelled = memory.residuals.iter_mut().enumerate().filter(|(sensor, _)| sensors.contains(sensor));
        let sensors = modelled.zip(residuals).map(|((sensor, memory), values)| {
            let responses = self.regimes.iter().map(|regime| &regime.responses[sensor]).collect();
            Residuals { values, responses, memory }
        });
        smoother::smooth(&mut sensors.collect::<Vec<_>>(), paces)
    }

    fn by_regime(&self, sensor: usize, column: impl Fn(&Terms, &SensorResponse) -> Vec<f64>) -> Vec<f64> {
        let mut columns: Vec<_> = self
            .terms
            .iter()
            .zip(self.regimes)
            .map(|(terms, regime)| column(terms, &regime.responses[sensor]))
            .collect();
        if let [Regime { mode: None, circuits: 0, .. }] = self.regimes {
            return columns.swap_remove(0);
        }
        let cell = |(row, regime): (usize, &Option<u8>)| regime.map_or(f64::NAN, |it| columns[usize::from(it)][row]);
        self.regime_of_row.iter().enumerate().map(cell).collect()
    }
}
