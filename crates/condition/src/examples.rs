//! Faults that people have confirmed, as patterns for the circuits of the same class.

use serde::{Deserialize, Serialize};
use subcool_patterns::{Move, Pattern};

use crate::class::Class;
use crate::episode::Episode;

/// Another case of one fault moves each response by within this share of the example's, and this many drifts.
const LEEWAY: (f64, f64) = (0.25, 0.7);
/// The prior of an example that a later job has borne out, or whose fault no pattern knows.
const PRIOR: f64 = 5.0;
/// One job may have been a rare case, so until then it only adds to its fault's pattern, with this many times its prior.
const ON_TRIAL: f64 = 2.0;
const MAX_EXAMPLES: usize = 64;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Examples(Vec<Example>);

#[derive(Clone, Debug, Deserialize, Serialize)]
struct Example {
    class: usize,
    fault: String,
    changes: Vec<f64>,
    /// The later confirmations that bore it out, less those that showed it wrong.
    record: i32,
}

impl Examples {
    /// An example is kept only where the name given was wrong, and is withdrawn once it is wrong more often than right.
    pub(crate) fn confirm(&mut self, episode: &Episode, fault: &str, classes: &[Class]) {
        let was_right = episode.finding.fault == fault;
        for signature in &episode.signatures {
            if episode.finding.named_by == "model" {
                let gave_it =
                    self.0.iter_mut().filter(|it| it.class == signature.class && it.fault == episode.finding.fault);
                gave_it.for_each(|example| example.record += if was_right { 1 } else { -1 });
            }
            if !was_right && signature.class < classes.len() {
                let is_like = |it: &&mut Example| it.class == signature.class && it.fault == fault;
                self.0.iter_mut().filter(is_like).for_each(|example| example.record += 1);
                self.0.push(Example {
                    class: signature.class,
                    fault: fault.to_owned(),
                    changes: signature.seen.clone(),
                    record: 0,
                });
            }
        }
        self.0.retain(|example| example.record >= 0);
        self.0.drain(..self.0.len().saturating_sub(MAX_EXAMPLES));
    }

    /// `known` patterns lend their words.
    pub(crate) fn patterns(&self, (number, class): (usize, &Class), known: &[&Pattern]) -> Vec<Pattern> {
        let pattern = |example: &Example| {
            let moves = class.layout.names().zip(class.tolerances()).zip(&example.changes).map(
                |((name, tolerance), &change)| {
                    let (change, scale) =
                        (if change.is_nan() { 0.0 } else { change }, if tolerance.proportional { 100.0 } else { 1.0 });
                    let leeway = LEEWAY.0 * change.abs() + LEEWAY.1 * tolerance.drift;
                    (
                        name,
                        Move {
                            least: scale * (change - leeway),
                            most: scale * (change + leeway),
                            in_percent: tolerance.proportional,
                        },
                    )
                },
            );
            let known = known.iter().copied().find(|it| it.fault == example.fault);
            let prior = known.filter(|_| example.record == 0).map_or(PRIOR, |it| ON_TRIAL * it.prior.unwrap_or(1.0));
            Pattern::learnt(&example.fault, known, moves, prior)
        };
        self.0.iter().filter(|example| example.class == number).map(pattern).collect()
    }
}
