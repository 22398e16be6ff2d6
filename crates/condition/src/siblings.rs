//! What the other circuits of a class say that one should read.
//!
//! Each one's healthy model is asked about this circuit's conditions, so siblings need not share their weather or load.

use subcool_hvac::{Metering, Role};

use crate::channel::{Channel, HUMIDITY};
use crate::class::{Class, Observation};
use crate::residuals::Residuals;
use crate::statistics::{Few, centre_and_spread, median};
use crate::tuning::*;

/// One channel on the day that is being judged.
#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub channel: &'a Channel,
    pub observation: &'a Observation,
    /// Against its own past.
    pub residuals: &'a Residuals,
    pub metering: Option<Metering>,
    /// Whether its unit has no open finding.
    pub is_sound: bool,
}

/// The day against the circuit's own past, less what the weather did to all, and against its siblings.
pub(crate) struct Compared {
    pub past: Residuals,
    pub siblings: Option<Residuals>,
}

/// `others` are the rest of the class, the nearest by name first.
pub(crate) fn compare<'a>(class: &Class, own: Member, others: impl Iterator<Item = Member<'a>>) -> Compared {
    let (terms, tolerances) = (&own.observation.mean_terms, class.tolerances());
    let size = class.layout.position(Role::Power).map(|power| {
        let change = if own.channel.is_ready() { 0.0 } else { own.residuals.changes[power] };
        (power, own.residuals.expected[power] + change)
    });
    let is_same_size = |other: &Member| {
        size.is_none_or(|(power, own)| (other.channel.model.predict(power, terms) - own).abs() <= SAME_SIZE)
    };
    let knows = |other: &Member| other.channel.is_ready() && other.channel.model.uncertainty(terms) < FAMILIAR;
    let (mut siblings, mut alike) = (Vec::with_capacity(3 * MAX_SIBLINGS), 0);
    for other in others.filter(is_same_size).filter(knows).take(3 * MAX_SIBLINGS) {
        siblings.push(other);
        alike += usize::from(other.metering == own.metering);
        if alike == MAX_SIBLINGS {
            break;
        }
    }
    if alike >= 2 * MIN_SIBLINGS {
        siblings.retain(|it| it.metering == own.metering);
    }
    siblings.truncate(MAX_SIBLINGS);

    let witnesses: Vec<_> = siblings.iter().filter(|it| it.is_sound && it.residuals.novelty < FAMILIAR).collect();
    let mut past = own.residuals.clone();
    let mut shared = vec![0.0; tolerances.len()];
    if witnesses.len() >= MIN_SIBLINGS {
        for (response, (shared, tolerance)) in shared.iter_mut().zip(&tolerances).enumerate() {
            // All may gather dirt together, so only as much is put down to the weather as weather can do.
            let limit = 2.5 * past.disturbances[HUMIDITY][response].abs() + tolerance.drift;
            *shared =
                median(witnesses.iter().map(|it| it.residuals.changes[response])).unwrap_or(0.0).clamp(-limit, limit);
        }
        past.disturbances[HUMIDITY].iter_mut().for_each(|change| *change *= UNSHARED_WEATHER);
        past.expect(past.expected.iter().zip(&shared).map(|(own, shared)| own + shared).collect());
    }
    let siblings = (siblings.len() >= MIN_SIBLINGS)
        .then(|| against_siblings(class, Member { residuals: &past, ..own }, &siblings, &shared))
        .flatten();
    Compared { past, siblings }
}

/// `None` if they are not of one make, or if the circuit is like a minority of them, which are then another.
fn against_siblings(class: &Class, own: Member, siblings: &[Member], shared: &[f64]) -> Option<Residuals> {
    let (terms, hours) = (&own.observation.mean_terms, own.observation.hours);
    let (mut expected, mut deviations, mut offsets) = (Vec::new(), Vec::new(), vec![Few::new(); siblings.len()]);
    // The spread of a few is itself uncertain.
    let margin = 1.0 + 3.0 / siblings.len() as f64;
    for (response, tolerance) in class.tolerances().iter().enumerate() {
        let said: Few = siblings.iter().map(|it| it.channel.model.predict(response, terms)).collect();
        let (centre, spread) = centre_and_spread(said.iter().copied()).unwrap_or((f64::NAN, f64::NAN));
        if spread > UNLIKE * tolerance.make {
            return None;
        }
        offsets.iter_mut().zip(said).for_each(|(offsets, said)| offsets.push(said - centre));
        let noise = own.channel.scatter(response) * (0.5 + 1.0 / hours.max(0.25)).sqrt();
        expected.push(centre + shared[response] + own.channel.excused[response]);
        deviations.push((margin * spread).max(tolerance.make).hypot(noise));
    }
    let mut residuals = Residuals { deviations, ..own.residuals.clone() };
    residuals.expect(expected);
    let is_alike = |offsets: &&Few| residuals.along(&class.layout, &residuals.changes, |it| offsets[it]).0 > 0.6;
    let is_far = residuals.distance(&class.layout, &residuals.changes) > HOLD * THRESHOLD;
    let is_another_make = is_far && offsets.iter().filter(is_alike).count() >= (siblings.len() / 4).max(2);
    (!is_another_make).then_some(residuals)
}
