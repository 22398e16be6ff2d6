//! The lift, from the evaporating to the condensing temperature, below which an air-cooled unit is not judged.
//!
//! In cool weather its controls slow the fan or flood the condenser to hold the head pressure up. The surface cannot
//! know where that begins, and would take it for too much refrigerant. A water-cooled unit holds its head by the
//! entering water, which is a driver.

use subcool_hvac::Role;
use subcool_proto::Regime;

use super::surface::Terms;
use crate::readings::Readings;
use crate::statistics::quantile;
use crate::tuning::LIFT_MARGIN;

/// `None` unless both temperatures are known.
pub(super) fn least(readings: &Readings, rows: &[usize]) -> Option<f64> {
    let (condensing, evaporating) = (readings.role(Role::CondensingTemp)?, readings.role(Role::EvaporatingTemp)?);
    quantile(rows.iter().map(|&row| condensing[row] - evaporating[row]), 0.002)
}

/// Puts out of range the rows whose expected lift is too low. A measured one may be low through a fault.
pub(super) fn exclude_low(terms: &mut Terms, regime: &Regime, sensors: &[String]) {
    let Some(least) = regime.least_lift else { return };
    let expected = |role: Role| {
        let sensor = sensors.iter().position(|sensor| sensor == role.name())?;
        Some(terms.predict(&regime.responses[sensor].coefficients))
    };
    let Some((condensing, evaporating)) = expected(Role::CondensingTemp).zip(expected(Role::EvaporatingTemp)) else {
        return;
    };
    for ((overshoot, condensing), evaporating) in terms.overshoot.iter_mut().zip(condensing).zip(evaporating) {
        if condensing - evaporating < least - LIFT_MARGIN {
            *overshoot = f64::INFINITY;
        }
    }
}
