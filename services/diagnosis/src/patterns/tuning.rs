//! The figures that decide when evidence is an incident, and how grave, each with its reason.
//!
//! A "deviation" is the standard deviation of a healthy sensor's residual, with an allowance for drift.

use subcool_core::{DAY, HOUR, Millis};

// Raising and ending

/// A normal row with more belief in a fault than this is in the deadband, where a fault may be hiding.
pub(super) const DEADBAND: f64 = 0.02;
/// Such rows count this little towards an ending, so that a slight fault does not end and return with the weather.
pub(super) const DEADBAND_SHARE: f64 = 0.05;
/// Evidence of this strength raises an incident in one on-delay. Weaker evidence could be a few hours of unusual weather
/// or load, and takes longer by the fourth power, up to `SLOWEST` times as long, which is a whole day's weather.
pub(super) const PLAIN: f64 = 2.25;
pub(super) const SLOWEST: f64 = 24.0;
/// However slowly a unit is logged, it takes this many rows to raise or end an incident, so that a few odd ones cannot.
pub(super) const MIN_ROWS: f64 = 6.0;
/// Evidence that has not become an incident lapses after this long with no more of it. A week holds every routine.
pub(super) const LAPSE: Millis = 7 * DAY;
/// A failed instrument must work for as much running time as it took to be called failed.
pub(super) const MENDED_AFTER: f64 = 3.0 * HOUR as f64;

// Averaging

/// Older rows fade with this much time in fault, so that the averages follow a fault that grows.
pub(super) const MEMORY: f64 = 6.0 * HOUR as f64;
/// What is known of a sensor fades this many times as fast while it has no reading, since the others move on.
pub(super) const FORGETTING: f64 = 20.0;
/// A sensor with less than this share of the episode's weight has no averages: they would be of other rows.
pub(super) const MIN_SHARE: f64 = 0.2;
/// Averages with this much weight span about four hours, and can be named in place of earlier ones.
pub(super) const RIPE: f64 = 0.5;
/// The least departure from the expected value that is a symptom, in deviations: where belief in a fault nearly begins.
pub(super) const SYMPTOM: f64 = 1.5;
/// A row that shows less than this share of an episode's symptoms, by their squares, cannot tell whether it has ended.
pub(super) const MIN_VISIBLE: f64 = 0.2;

// Describing

/// A trained model's label stands once it has a majority of an episode's votes.
pub(super) const MIN_VOTES: f64 = 0.5;
/// A name rests on an assumed refrigerant if sensors derived with it show more than this share of the symptoms, by their
/// squares. That they have not moved is true of any refrigerant.
pub(super) const MAX_ASSUMED: f64 = 0.1;
/// Where each severity begins, in deviations: about twice and four times what it takes to be found.
pub(super) const MEDIUM: f64 = 6.0;
pub(super) const HIGH: f64 = 12.0;
/// Extra power, as a share of the expected, that soon pays for a visit, and so makes any fault severe.
pub(super) const WASTEFUL: f64 = 0.1;
