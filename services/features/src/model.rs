//! A healthy model whose parts are known to fit together.

use prost::Message;
use subcool_core::{Error, Millis, Result};
use subcool_hvac::{EquipmentKind, Metering, Refrigerant};
use subcool_proto::{
    FeatureMemory, FluctuationModel, HealthyModel, MeasuredSensor, Regime, RunRule, SensorResponse, SettleRule,
};

use crate::clock::MAX_TIME;
use crate::{fluctuation, level};

#[derive(Debug)]
pub(crate) struct Model {
    /// `None` if the healthy rows had no times.
    pub interval: Option<Millis>,
    pub kind: Option<EquipmentKind>,
    pub metering: Option<Metering>,
    pub refrigerant: Option<Refrigerant>,
    pub refrigerant_is_assumed: bool,
    pub measured: Vec<MeasuredSensor>,
    pub run_rule: RunRule,
    pub settle_rule: SettleRule,
    /// The sensors that have features. `evidence::rule` says which of them can show a fault.
    pub sensors: Vec<String>,
    pub method: Method,
}

#[derive(Debug)]
pub(crate) enum Method {
    Level(Vec<Regime>),
    Fluctuation(FluctuationModel),
}

impl Model {
    pub(crate) fn checked(stored: HealthyModel) -> Result<Self> {
        let damaged = || Error::damaged("the parts of the stored baseline do not fit together");
        let [kind, metering, refrigerant] =
            [&stored.kind, &stored.metering, &stored.refrigerant].map(|it| Some(it).filter(|it| !it.is_empty()));
        let model = Self {
            interval: Some(stored.interval).filter(|&interval| interval != 0),
            kind: kind.map(|name| name.parse().map_err(|_| damaged())).transpose()?,
            refrigerant: refrigerant.map(|name| name.parse().map_err(|_| damaged())).transpose()?,
            metering: metering.map(|name| name.parse().map_err(|_| damaged())).transpose()?,
            refrigerant_is_assumed: stored.refrigerant_is_assumed,
            measured: stored.measured,
            run_rule: stored.run_rule.ok_or_else(damaged)?,
            settle_rule: stored.settle_rule.ok_or_else(damaged)?,
            sensors: stored.evidence,
            method: stored.fluctuation.map_or(Method::Level(stored.regimes), Method::Fluctuation),
        };
        if model.is_consistent() { Ok(model) } else { Err(damaged()) }
    }

    pub(crate) fn into_stored(self) -> HealthyModel {
        let (regimes, fluctuation) = match self.method {
            Method::Level(regimes) => (regimes, None),
            Method::Fluctuation(model) => (Vec::new(), Some(model)),
        };
        HealthyModel {
            interval: self.interval.unwrap_or(0),
            kind: self.kind.map(|it| it.to_string()).unwrap_or_default(),
            refrigerant: self.refrigerant.map(|it| it.to_string()).unwrap_or_default(),
            metering: self.metering.map(|it| it.to_string()).unwrap_or_default(),
            refrigerant_is_assumed: self.refrigerant_is_assumed,
            measured: self.measured,
            run_rule: Some(self.run_rule),
            settle_rule: Some(self.settle_rule),
            evidence: self.sensors,
            regimes,
            fluctuation,
        }
    }

    fn is_consistent(&self) -> bool {
        let (drivers, sensors) = (self.settle_rule.drivers.len(), self.sensors.len());
        let response_fits = |it: &SensorResponse| [0, level::term_count(drivers)].contains(&it.coefficients.len());
        let regime_fits = |it: &Regime| {
            it.precision.len() == level::term_count(drivers).pow(2)
                && it.ranges.len() == drivers
                && it.responses.len() == sensors
                && it.responses.iter().all(response_fits)
        };
        let method_fits = match &self.method {
            Method::Level(regimes) => (1..=u8::MAX.into()).contains(&regimes.len()) && regimes.iter().all(regime_fits),
            Method::Fluctuation(model) => {
                fluctuation::check(model, sensors).is_ok()
                    && model.sensors.len() == sensors
                    && model.sensors.iter().all(|it| it.recurring.len() == model.slots as usize)
            }
        };
        let interval_fits = self.interval.is_none_or(|interval| (1..=2 * MAX_TIME).contains(&interval));
        method_fits && interval_fits && self.settle_rule.steps.len() == drivers
    }

    /// The memory that `state` holds or, if it is empty, that of a new series.
    pub(crate) fn memory(&self, state: &[u8]) -> Result<FeatureMemory> {
        let refuse = || Error::invalid("the state is damaged, or is another baseline's").on_field("state_token");
        let (residuals, fluctuations, ring, recent) = match &self.method {
            Method::Level(_) => (self.sensors.len(), 0, 0, 0),
            Method::Fluctuation(it) => (0, self.sensors.len(), fluctuation::ring_length(it), 2 * it.window as usize),
        };
        if state.is_empty() {
            return Ok(FeatureMemory {
                readings: vec![Default::default(); self.measured.len()],
                residuals: vec![Default::default(); residuals],
                fluctuations: vec![Default::default(); fluctuations],
                ..Default::default()
            });
        }
        let memory = FeatureMemory::decode(state).map_err(|_| refuse())?;
        let lengths = [memory.readings.len(), memory.residuals.len(), memory.fluctuations.len()];
        let fits = lengths == [self.measured.len(), residuals, fluctuations]
            && memory.fluctuations.iter().all(|it| [0, ring].contains(&it.maxima.len()) && it.readings.len() <= recent)
            && memory.clock.and_then(|clock| clock.last_time).is_none_or(|time| (-MAX_TIME..=MAX_TIME).contains(&time));
        if fits { Ok(memory) } else { Err(refuse()) }
    }
}
