//! The features of the method `fluctuation`.

use std::time::Duration;

use subcool_core::{Error, Millis, Result, State};
use subcool_proto::{FeatureMemory, FluctuationModel};
use subcool_table::Column;

use super::Step;
use crate::clock::usual_interval;
use crate::fluctuation::Periods;
use crate::model::Model;
use crate::sensor::absolute_offset;

/// Fewer rows than this do not show a pace.
const ROWS_FOR_PACE: usize = 20;

/// The method's windows count rows, so at another pace its features are on another scale.
pub(super) fn check_pace(times: Option<&[Millis]>, learnt: Millis) -> Result<()> {
    let refuse = |problem| Err(Error::precondition(problem).on_field("rows"));
    let Some(times) = times else { return refuse("a baseline of the method `fluctuation` needs a time column".into()) };
    let start = &times[..times.len().min(10 * ROWS_FOR_PACE)];
    match usual_interval(start).filter(|_| times.len() >= ROWS_FOR_PACE) {
        Some(found) if found > 2 * learnt || 2 * found < learnt => {
            let [found, learnt] =
                [found, learnt].map(|it| humantime::format_duration(Duration::from_millis(it as u64)));
            refuse(format!(
                "the rows are {found} apart, and the baseline's were {learnt} apart; the method `fluctuation` needs \
                 the same interval, so fit a baseline at this one or use the method `auto`"
            ))
        }
        _ => Ok(()),
    }
}

impl Step {
    pub(super) fn measure_fluctuation(
        &mut self,
        model: &Model,
        settings: &FluctuationModel,
        last_time: Option<Millis>,
        memory: &mut FeatureMemory,
    ) {
        let periods = Periods::new(settings, self.ticks.as_deref().unwrap_or_default(), last_time);
        let sensors = model.sensors.iter().zip(&settings.sensors);
        let mut features: Vec<_> = (sensors.clone().zip(&mut memory.fluctuations))
            .map(|((sensor, healthy), memory)| periods.features(&self.readings.get_or_empty(sensor), healthy, memory))
            .collect();

        let sparse = self.sparse_rows(model.sensors.iter(), std::iter::repeat(model.sensors.len()));
        for (row, state) in self.running.states.iter_mut().enumerate().filter(|(_, state)| **state == State::Normal) {
            if sparse[row] {
                *state = State::BadData;
            } else if features.iter().all(|features| features[row].is_nan()) {
                *state = State::Learning;
            }
        }
        // Adding this empties the rows that cannot be judged.
        let mask: Vec<_> =
            self.running.states.iter().map(|&state| if state == State::Normal { 0.0 } else { f64::NAN }).collect();

        for ((sensor, healthy), mut features) in sensors.zip(features.drain(..)) {
            features.iter_mut().zip(&mask).for_each(|(feature, mask)| *feature += mask);
            let (readings, offset) = (self.readings.get_or_empty(sensor), absolute_offset(sensor));
            let absolute: Vec<_> = readings.iter().zip(&mask).map(|(reading, mask)| reading + offset + mask).collect();
            self.absolute_readings.push(Column::numbers(sensor, absolute));
            let unusual = (0..features.len()).filter(|&row| features[row] > healthy.usual);
            self.levels.sensors.push((sensor.clone(), unusual.collect()));
            self.keep_readings(sensor);
            self.features.push(Column::numbers(sensor, features));
        }
    }
}
