//! The terms that a healthy reading is a weighted sum of, and what is expected of their weights.
//!
//! Slopes are wide open, and carry into new conditions. Bumps along the outdoor temperature follow what is local,
//! such as fans that stage to hold the head pressure, and say nothing of conditions that were never seen.

use subcool_hvac::Role;

use crate::layout::{FAN, INNER, LOAD, Layout, OUTER, Sink};
use crate::model::Model;
use crate::responses::first_slopes;

/// One unit of each scaled driver: a factor of e^0.6 in load or fans, and so many K outdoors and indoors.
const UNITS: [f64; 4] = [0.6, 10.0, 5.0, 0.6];
/// The bumps stand this many K apart, and reach as far.
const BUMP_SPACING: f64 = 6.0;
const BUMPS: usize = 7;

/// A circuit's drivers in one sample: the logarithms of the load and the fan, and the two temperatures.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conditions {
    pub drivers: [f64; 4],
    pub warm_up: [f64; 2],
    /// 1 while another circuit runs too.
    pub shared: f64,
}

/// Calls `term` with each term's value at `conditions`, and its weight's spread in units of a response's scatter.
///
/// `origin` holds the drivers at which the first weight is the reading.
pub(crate) fn each(layout: &Layout, origin: &[f64; 4], conditions: &Conditions, mut term: impl FnMut(f64, f64)) {
    let [load, outer, inner, fan] = std::array::from_fn(|place| match layout.drivers[place] {
        Some(_) => (conditions.drivers[place] - origin[place]) / UNITS[place],
        None => 0.0,
    });
    term(1.0, 30.0);
    term(load, 8.0);
    term(outer, 4.0);
    term(inner, 3.0);
    term(outer * outer, 1.0);
    term(conditions.warm_up[0], 15.0);
    term(conditions.warm_up[1], 15.0);
    if layout.drivers[LOAD].is_some() {
        term(load * load, 3.0);
        term(load * load * load, 0.7);
        term(load * outer, 2.0);
        term(load * inner, 1.0);
        term(conditions.shared, 1.0);
    }
    if layout.drivers[FAN].is_some() {
        // Fans move the head by tens of kelvins, and a pump by a few.
        let reach = if layout.sink == Sink::Air { 1.0 } else { 0.3 };
        term(fan, 8.0);
        term(fan * fan, 3.0 * reach);
        term(fan * load, 3.0 * reach);
        term(fan * outer, 2.0 * reach);
    }
    if layout.drivers[OUTER].is_some() {
        // The head pressure, which is what fans answer, rises with the load as well as with the weather.
        let along =
            conditions.drivers[OUTER] + if layout.sink == Sink::Air && !layout.heats { 4.0 * load } else { 0.0 };
        let (first, height) =
            (if layout.heats { -18.0 } else { 4.0 }, if layout.sink == Sink::Air { 2.5 } else { 2.0 });
        for bump in 0..BUMPS {
            let distance = ((along - first) / BUMP_SPACING - bump as f64).abs() / 1.5;
            term(if distance < 1.0 { (1.0 - distance * distance).powi(2) } else { 0.0 }, height);
        }
    }
}

/// A response's weights before anything is learnt, but for its level.
pub(crate) fn first_weights(layout: &Layout, role: Option<Role>, count: usize) -> Vec<f64> {
    let [sink, source, load] = first_slopes(role, layout);
    let (outer, inner) = if layout.heats { (source, sink) } else { (sink, source) };
    let mut weights = vec![0.0; count];
    weights[1..4].copy_from_slice(&[load * UNITS[LOAD], outer * UNITS[OUTER], inner * UNITS[INNER]]);
    weights
}

/// How a response follows the driver at `place`, for each unit of that driver as [`Conditions`] has it.
pub(crate) fn slope(model: &Model, response: usize, place: usize) -> f64 {
    model.weight(response, 1 + place) / UNITS[place]
}

/// However steady a driver has been, it may be this far from its mean on a day when nothing shows it.
pub(crate) fn least_variance(place: usize) -> f64 {
    (0.3 * UNITS[place]).powi(2)
}
