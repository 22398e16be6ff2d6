//! The constants that decide how readily a fault is found. Those of single responses are in `responses`.

/// A model judges once it has learnt from this many days, with this many settled hours among them.
pub(crate) const FIRST_DAYS: u32 = 3;
pub(crate) const FIRST_HOURS: f64 = 4.0;
/// A prediction's variance, in hourly scatters, below which its conditions are well known, and above which the
/// model has nothing to say.
pub(crate) const FAMILIAR: f64 = 3.0;
pub(crate) const OUT_OF_RANGE: f64 = 20.0;
/// Machines curve in ways that no prior foresees, so the variance of reaching out counts this many times.
pub(crate) const NOVELTY_MARGIN: f64 = 1.5;
/// Controls that no log shows change a machine's slopes from season to season. So a day whose load (as a logarithm)
/// or weather (in K) lies this far beyond all days before adds one scatter to the uncertainty.
pub(crate) const REACH: (f64, f64) = (0.3, 2.5);
/// What moves from one day to the next moves this many times as far over weeks.
pub(crate) const WANDER_MARGIN: f64 = 1.5;
/// From a start that is known to be healthy, drift takes a season to reach its full variance. This share of it is
/// allowed from the first day, for what a few days cannot show.
pub(crate) const DRIFT_DAYS: f64 = 90.0;
pub(crate) const LEAST_DRIFT: f64 = 0.25;
pub(crate) const SCATTER_MEMORY_DAYS: f64 = 30.0;
/// Loads whose logarithms differ by less than this can share one model's terms.
pub(crate) const SAME_SCALE: f64 = 1.2;
/// A valve holds the superheat within the first standard deviation, in K, and above the last level. Behind an orifice
/// it follows the weather by more than the second, or is gone.
pub(crate) const SUPERHEAT_CONTROL: (f64, f64, f64) = (1.0, 1.8, 2.5);
pub(crate) const METERING_HOURS: f64 = 30.0;
/// Two thermometers in water disagree by this many K over months, which is a large share of a small ΔT.
pub(crate) const DELTA_T_ERROR: f64 = 0.12;
/// An hour in which a fan may be off is this many times as noisy.
pub(crate) const FAN_NOISE: f64 = 30.0;

/// Residuals are averaged over about this many settled hours, which is one afternoon's worth of weather.
pub(crate) const MEMORY_HOURS: f64 = 8.0;
/// The distance from health, in standard deviations along a fault's pattern, at which it counts. Some ten patterns
/// drifting through a year pass it by chance well under once in ten years.
pub(crate) const THRESHOLD: f64 = 3.9;
/// What fits no pattern must be this many times as plain.
pub(crate) const UNKNOWN_MARGIN: f64 = 1.8;
/// An open fault stays in evidence down to this share of the threshold.
pub(crate) const HOLD: f64 = 0.6;
/// Evidence at the threshold takes this many days to raise a finding, and twice as much takes one.
pub(crate) const DAYS_TO_RAISE: f64 = 4.0;
/// A day with this many settled hours counts in full.
pub(crate) const FULL_DAY_HOURS: f64 = 2.5;
/// A fault has gone when under this share of its symptoms is left, for this many days.
pub(crate) const GONE: f64 = 0.4;
pub(crate) const DAYS_TO_END: f64 = 2.0;
/// Fans that hold the head pressure, and light loads, hide faults. A day that is easier than those on which a fault
/// showed counts this much towards its end.
pub(crate) const EASY_DAY: f64 = 0.04;
/// A response that is this many deviations better, for this many days, has a new normal.
pub(crate) const BETTER: (f64, u32) = (3.0, 3);

/// A median of fewer siblings than this could be that of faulty ones. More than the most add little.
pub(crate) const MIN_SIBLINGS: usize = 4;
pub(crate) const MAX_SIBLINGS: usize = 16;
/// A unit may be of another make than its group says. So against siblings a fault must be this many times as plain,
/// and its pattern may leave no more than this share of the difference over.
pub(crate) const SIBLING_MARGIN: f64 = 1.15;
pub(crate) const LEFT_OVER: f64 = 0.45;
/// Machines whose spread in any response is this many times that within a make are not siblings.
pub(crate) const UNLIKE: f64 = 3.0;
/// Siblings stand at other sites, so this share of a day's humidity is not seen in them.
pub(crate) const UNSHARED_WEATHER: f64 = 0.7;
/// Machines whose power differs by more, as a logarithm, are of different sizes. No usual fault moves it as far.
pub(crate) const SAME_SIZE: f64 = 0.25;
