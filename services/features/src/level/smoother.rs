//! Smooths residuals into evidence of a lasting offset, or of growing fluctuation.
//!
//! A fast smoother answers a plain fault in minutes. A slow one averages away the model's errors at each condition, and
//! so finds a fault that is slighter than those but always there.

use subcool_core::{HOUR, MINUTE, Millis};
use subcool_proto::{FeatureMemory, Regime, ResidualMemory, SensorResponse};

use crate::clock::Tick;
use crate::statistics::{greater, lesser};

/// The smoother remembers ten rows, or this long if that is less, but never under two rows.
const LONGEST_MEMORY: Millis = 15 * MINUTE;
/// Fluctuation is harder to measure than a level, and is averaged over this many times as long.
pub(super) const JITTER_MEMORY: f64 = 3.0;
/// Residuals count up to this many deviations, so that the evidence fades soon after even a gross fault ends.
pub(crate) const SATURATION: f64 = 10.0;
/// They also count only this far beyond the smoothed level, so that the few rows before a step shows in the drivers
/// cannot raise a fault.
const REACH: f64 = 4.0;
/// A lone jump of this many single-row deviations is a wild reading.
pub(super) const WILD: f64 = 8.0;
/// Fluctuation at its limit counts like a residual of this many deviations.
const JITTER_AT_LIMIT: f64 = 3.0;
/// The slow smoother is for slight faults, and counts residuals only up to this many deviations.
const SLOW_SATURATION: f64 = 4.0;
/// Slow evidence counts up to this many times the fast.
const AGREEMENT: f64 = 4.0;
/// Once the fast level is under this share of the slow one, the fault seems gone, and fades in `FADING`.
const GONE: f64 = 0.4;
const FADING: Millis = HOUR;
/// A slow level above this is of a plain fault, whose going cannot be chance. It is forgotten at once.
const PLAIN: f64 = 2.0;
/// A machine can take half an hour to recover from a large step, so where slow evidence is there to find the slight
/// faults, fast evidence counts only this much.
const FAST_SHARE: f64 = 0.85;
/// A smoother that is less full than this has seen too few rows to judge by.
const MIN_FILLED: f64 = 0.3;

/// How one row enters the smoothers of all sensors.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pace {
    /// The row's weight; 0 if it is not compared with the model.
    gain: f64,
    /// Makes up for the rows that a young smoother has not seen.
    boost: f64,
    slow_gain: f64,
    slow_boost: f64,
    /// The root of that. A young slow smoother is no better than the fast one, and gains its advantage as it fills.
    advantage_boost: f64,
    fading: f64,
    /// Whether the change from the row before is one that the baseline has seen the like of.
    follows: bool,
    regime: u8,
}

impl Pace {
    pub(crate) fn is_learning(&self) -> bool {
        self.gain > 0.0 && self.boost > 1.0 / MIN_FILLED
    }
}

#[derive(Debug, Default)]
pub(crate) struct Smoothed {
    /// In healthy deviations: the level or, where that says more, the fluctuation.
    pub scores: Vec<f64>,
    pub wild_rows: Vec<usize>,
    pub fluctuating_rows: Vec<usize>,
}

/// The weight of one row when rows come every `interval`.
pub(super) fn gain(interval: Millis) -> f64 {
    (interval as f64 / LONGEST_MEMORY as f64).clamp(0.1, 0.5)
}

/// Rows that come faster than the baseline's weigh less, and slower ones weigh no more. Either way the smoothed
/// residual is no noisier than the one whose deviation was learnt.
pub(super) fn paces(
    ticks: &[Tick],
    compared: &[bool],
    regime_of_row: &[Option<u8>],
    regimes: &[Regime],
    interval: Millis,
    memory: &mut FeatureMemory,
) -> Vec<Pace> {
    let full_gain = gain(interval);
    let pace = |((tick, &compared), regime): ((&Tick, &bool), &Option<u8>)| {
        let follows = std::mem::replace(&mut memory.compared, compared) && !tick.after_gap;
        let Some(regime) = regime.filter(|_| compared) else { return Pace::default() };
        let gain = full_gain * (tick.observed.max(1) as f64 / interval as f64).min(1.0);
        memory.filled += gain * (1.0 - memory.filled);
        let share_of = |span: Millis| (tick.observed.max(1) as f64 / span as f64).min(gain);
        let slow_gain = share_of(regimes[usize::from(regime)].slow_memory);
        memory.slow_filled += slow_gain * (1.0 - memory.slow_filled);
        Pace {
            gain,
            boost: 1.0 / memory.filled,
            slow_gain,
            slow_boost: 1.0 / memory.slow_filled,
            advantage_boost: 1.0 / memory.slow_filled.sqrt(),
            fading: share_of(FADING).max(slow_gain),
            follows: follows && tick.observed <= 2 * interval,
            regime,
        }
    };
    ticks.iter().zip(compared).zip(regime_of_row).map(pace).collect()
}

/// One sensor's thresholds in one regime, in healthy deviations.
struct Limits {
    wild: f64,
    usual_change: f64,
    /// Scales the excess change so that it is 1 at the limit.
    per_excess: f64,
    /// How much smaller the slow deviation is than the fast one. `None` if there is no slow evidence.
    slow_advantage: Option<f64>,
}

impl Limits {
    fn of(response: &SensorResponse) -> Self {
        let room = response.jitter_limit - response.jitter;
        Self {
            wild: WILD * response.row_deviation / response.deviation,
            usual_change: response.jitter / response.deviation,
            per_excess: if room > 0.0 { response.deviation / room } else { 0.0 },
            slow_advantage: (response.slow_deviation > 0.0).then(|| response.deviation / response.slow_deviation - 1.0),
        }
    }
}

pub(super) fn smooth(
    residuals: &[f64],
    paces: &[Pace],
    responses: &[&SensorResponse],
    memory: &mut ResidualMemory,
) -> Smoothed {
    let limits: Vec<_> = responses.iter().map(|response| Limits::of(response)).collect();
    let mut smoothed = Smoothed { scores: vec![f64::NAN; residuals.len()], ..Smoothed::default() };
    let ResidualMemory { mut level, mut jitter, mut last, mut guarded, mut slow_level } = *memory;
    for (row, ((&residual, pace), score)) in residuals.iter().zip(paces).zip(&mut smoothed.scores).enumerate() {
        if pace.gain == 0.0 || residual.is_nan() {
            continue;
        }
        let (limits, change) = (&limits[usize::from(pace.regime)], (residual - last).abs());
        if guarded && change > limits.wild && residual.abs() > limits.wild {
            guarded = false;
            smoothed.wild_rows.push(row);
        } else {
            let reach = lesser(level.abs() * pace.boost + REACH, SATURATION);
            level += pace.gain * (lesser(greater(residual, -reach), reach) - level);
            let excess =
                if pace.follows { (change - limits.usual_change) * limits.per_excess } else { jitter.min(0.0) };
            jitter += pace.gain * (1.0 / JITTER_MEMORY) * (lesser(excess, SATURATION / JITTER_AT_LIMIT) - jitter);
            slow_level = follow_slowly(slow_level, level, residual, pace);
            (last, guarded) = (residual, true);
        }
        let (fast, swing) = (level * pace.boost, jitter * JITTER_AT_LIMIT);
        let size = limits.slow_advantage.map_or(fast.abs(), |advantage| {
            let slow = slow_level * (pace.slow_boost + advantage * pace.advantage_boost);
            greater(FAST_SHARE * fast.abs(), lesser(slow * 1f64.copysign(fast), AGREEMENT * fast.abs()))
        });
        *score = greater(size, swing).copysign(fast);
        if swing > 0.75 * JITTER_AT_LIMIT {
            smoothed.fluctuating_rows.push(row);
        }
    }
    *memory = ResidualMemory { level, jitter, last, guarded, slow_level };
    smoothed
}

fn follow_slowly(slow: f64, fast: f64, residual: f64, pace: &Pace) -> f64 {
    let seems_gone = fast * slow < GONE * slow * slow;
    if seems_gone && slow.abs() > PLAIN {
        return 0.0;
    }
    let gain = if seems_gone { pace.fading } else { pace.slow_gain };
    slow + gain * (residual.clamp(-SLOW_SATURATION, SLOW_SATURATION) - slow)
}
