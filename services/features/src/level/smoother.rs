//! Smooths residuals into evidence of a lasting offset, or of growing fluctuation.
//!
//! A fast smoother answers a plain fault in minutes. A slow one averages away the model's errors at each condition, and
//! so finds a fault that is slighter than those but always there.

use std::hint::select_unpredictable as pick;

use subcool_core::Millis;
use subcool_numerics::vectorised;
use subcool_proto::{FeatureMemory, Regime, ResidualMemory, SensorResponse};

use crate::clock::Tick;
use crate::statistics::{greater, lesser};
use crate::tuning::{
    AGREEMENT, FADING, FAST_SHARE, GONE, JITTER_AT_LIMIT, JITTER_MEMORY, LONGEST_MEMORY, MIN_FILLED, PLAIN_LEVEL,
    REACH, SATURATION, SLOW_SATURATION, SPIKE,
};

/// Each row waits on the one before, so it is sensors that share a vector instruction, this many at a time.
const LANES: usize = 8;
type Lanes = [f64; LANES];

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
    /// In standard deviations: the level or, where that says more, the fluctuation.
    pub scores: Vec<f64>,
    pub spike_rows: Vec<usize>,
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

/// One sensor's residuals, in standard deviations.
pub(super) struct Residuals<'a> {
    pub values: &'a [f64],
    /// For each regime.
    pub responses: Vec<&'a SensorResponse>,
    pub memory: &'a mut ResidualMemory,
}

/// The thresholds in one regime, in standard deviations.
struct Limits {
    spike: Lanes,
    usual_change: Lanes,
    /// Scales the excess change so that it is 1 at the limit.
    per_excess: Lanes,
    /// How much smaller the slow deviation is than the fast one. NaN if there is no slow evidence.
    slow_advantage: Lanes,
}

impl Limits {
    fn of(sensors: &[Residuals], regime: usize) -> Self {
        let each = |limit: fn(&SensorResponse) -> f64| lanes(sensors, |sensor| limit(sensor.responses[regime]));
        Self {
            spike: each(|it| SPIKE * it.row_deviation / it.deviation),
            usual_change: each(|it| it.jitter / it.deviation),
            per_excess: each(|it| {
                let room = it.jitter_limit - it.jitter;
                if room > 0.0 { it.deviation / room } else { 0.0 }
            }),
            slow_advantage: each(|it| {
                if it.slow_deviation > 0.0 { it.deviation / it.slow_deviation - 1.0 } else { f64::NAN }
            }),
        }
    }
}

/// The fields of `ResidualMemory`, with 1 for true.
struct Smoothers {
    level: Lanes,
    jitter: Lanes,
    last: Lanes,
    guarded: Lanes,
    slow_level: Lanes,
}

/// What one row gave, with 1 for true.
#[derive(Default)]
struct Row {
    scores: Lanes,
    spike: Lanes,
    fluctuating: Lanes,
}

impl Smoothers {
    /// Works out every case and then picks, because a branch would keep the lanes from sharing instructions.
    #[inline(always)]
    fn advance(&mut self, residuals: &Lanes, limits: &Limits, pace: &Pace) -> Row {
        let mut row = Row::default();
        for (lane, &residual) in residuals.iter().enumerate() {
            let (level, jitter, slow_level) = (self.level[lane], self.jitter[lane], self.slow_level[lane]);
            let (change, spike, is_present) =
                ((residual - self.last[lane]).abs(), limits.spike[lane], !residual.is_nan());
            let is_spike = (self.guarded[lane] > 0.0) & (change > spike) & (residual.abs() > spike);
            let taken = |new, old| pick(is_present & !is_spike, new, old);

            let reach = lesser(level.abs() * pace.boost + REACH, SATURATION);
            let level = taken(level + pace.gain * (lesser(greater(residual, -reach), reach) - level), level);
            let excess = (change - limits.usual_change[lane]) * limits.per_excess[lane];
            let excess = lesser(pick(pace.follows, excess, lesser(jitter, 0.0)), SATURATION / JITTER_AT_LIMIT);
            let jitter = taken(jitter + pace.gain * (1.0 / JITTER_MEMORY) * (excess - jitter), jitter);
            let slow_level = taken(follow_slowly(slow_level, level, residual, pace), slow_level);
            (self.level[lane], self.jitter[lane], self.slow_level[lane]) = (level, jitter, slow_level);
            self.last[lane] = taken(residual, self.last[lane]);
            self.guarded[lane] = taken(1.0, pick(is_spike, 0.0, self.guarded[lane]));

            let (fast, swing, advantage) = (level * pace.boost, jitter * JITTER_AT_LIMIT, limits.slow_advantage[lane]);
            let slow = slow_level * (pace.slow_boost + advantage * pace.advantage_boost);
            let joint = greater(FAST_SHARE * fast.abs(), lesser(slow * 1f64.copysign(fast), AGREEMENT * fast.abs()));
            let size = pick(advantage.is_nan(), fast.abs(), joint);
            row.scores[lane] = pick(is_present, greater(size, swing).copysign(fast), f64::NAN);
            row.spike[lane] = pick(is_spike, 1.0, 0.0);
            row.fluctuating[lane] = pick(is_present & (swing > 0.75 * JITTER_AT_LIMIT), 1.0, 0.0);
        }
        row
    }
}

pub(super) fn smooth(sensors: &mut [Residuals], paces: &[Pace]) -> Vec<Smoothed> {
    sensors.chunks_mut(LANES).flat_map(|sensors| smooth_together(sensors, paces)).collect()
}

fn smooth_together(sensors: &mut [Residuals], paces: &[Pace]) -> Vec<Smoothed> {
    let limits: Vec<_> = (0..sensors[0].responses.len()).map(|regime| Limits::of(sensors, regime)).collect();
    let mut smoothers = Smoothers {
        level: lanes(sensors, |it| it.memory.level),
        jitter: lanes(sensors, |it| it.memory.jitter),
        last: lanes(sensors, |it| it.memory.last),
        guarded: lanes(sensors, |it| it.memory.guarded.into()),
        slow_level: lanes(sensors, |it| it.memory.slow_level),
    };
    let blank = || Smoothed { scores: vec![f64::NAN; paces.len()], ..Smoothed::default() };
    let mut smoothed: Vec<_> = sensors.iter().map(|_| blank()).collect();
    let columns = lanes(sensors, |sensor| sensor.values);
    vectorised(
        #[inline(always)]
        || {
            for (index, pace) in paces.iter().enumerate().filter(|(_, pace)| pace.gain > 0.0) {
                let residuals = std::array::from_fn(|lane| columns[lane][index]);
                let row = smoothers.advance(&residuals, &limits[usize::from(pace.regime)], pace);
                for (lane, smoothed) in smoothed.iter_mut().enumerate() {
                    smoothed.scores[index] = row.scores[lane];
                    if row.spike[lane] > 0.0 {
                        smoothed.spike_rows.push(index);
                    }
                    if row.fluctuating[lane] > 0.0 {
                        smoothed.fluctuating_rows.push(index);
                    }
                }
            }
        },
    );
    for (lane, sensor) in sensors.iter_mut().enumerate() {
        let Smoothers { level, jitter, last, guarded, slow_level } = &smoothers;
        let [level, jitter, last, guarded, slow_level] = [level, jitter, last, guarded, slow_level].map(|it| it[lane]);
        *sensor.memory = ResidualMemory { level, jitter, last, guarded: guarded > 0.0, slow_level, ..*sensor.memory };
    }
    smoothed
}

#[inline(always)]
fn follow_slowly(slow: f64, fast: f64, residual: f64, pace: &Pace) -> f64 {
    let seems_gone = fast * slow < GONE * slow * slow;
    let gain = pick(seems_gone, pace.fading, pace.slow_gain);
    let counted = lesser(greater(residual, -SLOW_SATURATION), SLOW_SATURATION);
    pick(seems_gone & (slow.abs() > PLAIN_LEVEL), 0.0, slow + gain * (counted - slow))
}

/// Spare lanes repeat the last sensor.
fn lanes<'a, T>(sensors: &[Residuals<'a>], value: impl Fn(&Residuals<'a>) -> T) -> [T; LANES] {
    std::array::from_fn(|lane| value(&sensors[lane.min(sensors.len() - 1)]))
}
