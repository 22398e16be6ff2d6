//! The figures that decide what the service finds, each with its reason.
//!
//! A "deviation" is the standard deviation of a healthy sensor's residual, with an allowance for drift.

use subcool_core::{HOUR, MINUTE, Millis};

// Gaps

/// A step this many times the usual one is a gap, if it is also longer than `SHORTEST_GAP`. Loggers miss a row or two.
pub(crate) const GAP_STEPS: Millis = 3;
/// Little happens to a refrigerant circuit in less.
pub(crate) const SHORTEST_GAP: Millis = 2 * MINUTE;
/// Rows that come more slowly than the baseline's set a new pace, but none slower than an hourly log.
pub(crate) const SLOWEST_PACE: Millis = HOUR;

// Running

/// Below this share of the peak power, only heaters, pumps and controls draw.
pub(crate) const IDLE_POWER: f64 = 0.1;
/// Fans and pumps alone never draw more than this share.
pub(crate) const COMPRESSOR_POWER: f64 = 0.5;
/// In kW: less than any controller draws.
pub(crate) const NO_POWER: f64 = 1e-3;
/// A speed, load, flow or power under this share of the most is a meter's offset around zero.
pub(crate) const NEXT_TO_NOTHING: f64 = 0.01;
/// In K. No expansion device feeds with less between the condensing and the evaporating temperature.
pub(crate) const LEAST_LIFT: f64 = 4.0;
/// Pressures that close this much of the distance between them in one row are on their way to equalising.
pub(crate) const COLLAPSE: f64 = 0.25;

// Settling

/// Pressures and pipe temperatures lag by up to three minutes, and have come within 5% after this.
pub(crate) const SETTLE_TIME: Millis = 10 * MINUTE;
/// A unit that runs only briefly is judged in the rest of a usual run, where the warm-up term follows it.
pub(crate) const SETTLE_SHARE_OF_RUN: f64 = 0.6;
/// The time constant of a driver's recent mean: a little more than the readings lag behind it.
pub(crate) const DRIVER_MEMORY: f64 = 4.0 * MINUTE as f64;
/// The time constant of a start's effect, between that of the pipes and that of the compressor's shell.
pub(crate) const WARM_UP: f64 = 5.0 * MINUTE as f64;

// Instruments

/// A reading that is wrong for this much running time is a failed instrument, and no passing trouble of the logger.
pub(crate) const FAILED_AFTER: Millis = 3 * HOUR;
/// A frozen sensor has also held its value for this many times its longest healthy hold.
pub(crate) const FROZEN_HOLDS: Millis = 4;
/// A sensor that changed less often than this in the baseline is a setting, or too coarse to tell anything of.
pub(crate) const MIN_CHANGES: usize = 30;
/// No fault takes a power or a flow to this many times the top of its usual range, and every slip of units does.
pub(crate) const RESCALED: f64 = 2.0;
/// A row in which fewer than one sensor in this many has a reading says too little of the machine.
pub(crate) const ENOUGH_SENSORS: usize = 3;

// Drivers and evidence

/// The terms of the healthy model grow with the square of this, and days of readings cannot fit more.
pub(crate) const MAX_DRIVERS: usize = 8;
/// A condition that moves by less than this many K, or this share of its peak, moves no reading by a deviation.
pub(crate) const SLACK_KELVIN: f64 = 1.0;
pub(crate) const SLACK_SHARE: f64 = 0.08;
/// A fixed pump holds its flow within a few percent. One whose deciles are this far apart is varied on purpose.
pub(crate) const VARIED_FLOW: f64 = 0.15;
/// Two pressures and two temperatures are the least that show how a circuit works.
pub(crate) const ENOUGH_ROLES: usize = 4;
/// The change of weather, in K, that a baseline with no sensor for it must allow as one deviation: a spell's worth.
pub(crate) const UNSEEN_WEATHER: f64 = 3.5;
/// Cleaning the foulest condenser gains about this many K, and this share of the power.
pub(crate) const BEST_KELVIN: f64 = 12.0;
pub(crate) const BEST_SHARE: f64 = 0.35;
/// A reading that can only be wrong in one direction crosses a limit by chance half as often. By Rice's formula, at
/// about three deviations the same budget of false incidents then lets it count this much more.
pub(crate) const ONE_SIDED: f64 = 1.08;
/// A change for the better is noted once it has stood out by as many deviations as a fault must, for half a day.
pub(crate) const PLAIN_IMPROVEMENT: f64 = 3.0;
pub(crate) const LASTING_IMPROVEMENT: Millis = 12 * HOUR;

// The healthy model

/// Three drivers make twelve terms, so fewer rows than this teach nothing, whether of a unit, a mode or a sensor.
pub(crate) const MIN_ROWS: usize = 40;
/// Each regime costs a model, and a machine spends nearly all its time in a few.
pub(crate) const MAX_REGIMES: usize = 8;
/// Rows are judged this share of a driver's learnt span beyond it. Further out, the curved terms take over.
pub(crate) const RANGE_MARGIN: f64 = 0.25;
/// How far below the least healthy lift a row is still judged, in K: about the error of the expected lift.
pub(crate) const LIFT_MARGIN: f64 = 1.0;
/// The drift of a sensor with no role, as a share of its reading: the repeatability of an ordinary transmitter.
pub(crate) const PLAIN_DRIFT: f64 = 0.006;
/// A sensor that never moved has shown nothing of its noise. It gets this many times its drift, with a role and without.
pub(crate) const CONSTANT_DRIFT: (f64, f64) = (2.0, 10.0);
/// An offset under about one deviation of a single row is within what a change of noise or rounding can cause.
pub(crate) const NOISE_SHARE: f64 = 0.3;
/// Residuals have heavy tails, so a deviation is also large enough to keep this quantile within this many of itself.
pub(crate) const TAIL: (f64, f64) = (0.995, 2.5);
/// The slow smoother's memory fits this many times into the baseline, so that its spread can be measured there.
pub(crate) const SLOW_MEMORIES: Millis = 6;
/// Half a day averages the weather's daily swing, and still answers within one.
pub(crate) const LONGEST_SLOW_MEMORY: Millis = 12 * HOUR;
/// The share of a sensor's drift that is left after that smoothing.
pub(crate) const LASTING_DRIFT: f64 = 0.75;
/// Neighbouring rows are nearly copies of each other, so only a whole block makes a fair test.
pub(crate) const BLOCKS: usize = 8;
/// Ridge penalties for each row. Slopes are nearly free; curvature, which extrapolates badly, must earn its place.
pub(crate) const SLOPE_PENALTY: f64 = 1e-4;
pub(crate) const CURVE_PENALTY: f64 = 3e-3;
/// The share of a residual's variance that is the surface's own error, and so grows with a row's leverage.
pub(crate) const SURFACE_SHARE: f64 = 0.5;
/// The most by which rare conditions widen a deviation. More would hide even a grave fault.
pub(crate) const MAX_WIDENING: f64 = 4.0;
/// The further widening, at a start, for a sensor that warms four times as slowly as the rest.
pub(crate) const COLD_WIDENING: f64 = 4.0;

// Smoothing

/// The smoother remembers ten rows, or this long if that is less, but never under two rows.
pub(crate) const LONGEST_MEMORY: Millis = 15 * MINUTE;
/// Fluctuation is harder to measure than a level, and is averaged over this many times as long.
pub(crate) const JITTER_MEMORY: f64 = 3.0;
/// Residuals count up to this many deviations, so that the evidence fades soon after even a gross fault ends.
pub(crate) const SATURATION: f64 = 10.0;
/// They also count only this far beyond the smoothed level, so that the few rows before a step shows in the drivers
/// cannot raise a fault.
pub(crate) const REACH: f64 = 4.0;
/// A lone jump of this many single-row deviations is a spike, which no machine makes.
pub(crate) const SPIKE: f64 = 8.0;
/// Fluctuation at its limit counts like a residual of this many deviations.
pub(crate) const JITTER_AT_LIMIT: f64 = 3.0;
/// The slow smoother is for slight faults, and counts residuals only up to this many deviations.
pub(crate) const SLOW_SATURATION: f64 = 4.0;
/// Slow evidence counts up to this many times the fast, so that it fades once the fault has gone.
pub(crate) const AGREEMENT: f64 = 4.0;
/// Once the fast level is under this share of the slow one, the fault seems gone, and fades in `FADING`.
pub(crate) const GONE: f64 = 0.4;
pub(crate) const FADING: Millis = HOUR;
/// A slow level above this is of a plain fault, whose going cannot be chance. It is forgotten at once.
pub(crate) const PLAIN_LEVEL: f64 = 2.0;
/// A machine can take half an hour to recover from a large step, so where slow evidence is there to find the slight
/// faults, fast evidence counts only this much.
pub(crate) const FAST_SHARE: f64 = 0.85;
/// A smoother that is less full than this has seen too few rows to judge by.
pub(crate) const MIN_FILLED: f64 = 0.3;
