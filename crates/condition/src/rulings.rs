//! What people's words do to a unit's findings and models.

use subcool_core::{DAY, Millis};

use crate::class::Class;
use crate::examples::Examples;
use crate::residuals::Recent;
use crate::unit::Unit;
use crate::{Ruling, UnitDay};

impl Unit {
    /// Applies what was said since the last day that was judged, up to the end of this one.
    pub(crate) fn heed(&mut self, UnitDay { day, notes, .. }: &UnitDay, classes: &[Class], examples: &mut Examples) {
        let new = self.judged_until.replace(day.start + DAY).unwrap_or(Millis::MIN)..day.start + DAY;
        if let Some(period) = notes.healthy.iter().find(|period| new.contains(&period.start)) {
            self.episodes.iter_mut().for_each(|episode| episode.end_at(period.start));
            (self.channels, self.is_vouched_for) = (Vec::new(), true);
        }
        // The day of a service is judged up to it, so that nothing reported of those hours is taken back.
        let is_due = |time: &Millis| new.start.saturating_sub(DAY) < *time && *time <= day.start;
        if let Some(time) = notes.services.iter().copied().filter(is_due).max() {
            self.forget_recent_evidence();
            self.episodes.iter_mut().for_each(|episode| episode.expect_repair(time));
        }
        for ruling in notes.rulings.iter().filter(|ruling| new.contains(&ruling.time)) {
            self.apply(ruling, classes, examples);
        }
        self.retire_episodes();
    }

    fn forget_recent_evidence(&mut self) {
        for channel in &mut self.channels {
            (channel.against_past, channel.against_siblings) = (Recent::default(), Recent::default());
        }
    }

    fn apply(&mut self, ruling: &Ruling, classes: &[Class], examples: &mut Examples) {
        let here = self.episodes.iter_mut().filter(|it| {
            it.is_raised() && (&it.finding.circuit, &it.finding.point) == (&ruling.circuit, &ruling.point)
        });
        let Some(episode) = here.max_by_key(|it| it.finding.fault == ruling.fault) else { return };
        if let Some(fault) = &ruling.confirmed {
            examples.confirm(episode, fault, classes);
            episode.confirm(fault);
            return;
        }
        episode.end_at(ruling.time);
        if !episode.check.is_empty() {
            self.dismissed.insert(episode.check.clone(), episode.strength);
        }
        // What was seen becomes normal, so that only worse evidence raises it again.
        let circuit = episode.finding.circuit.chars().next();
        for channel in self.channels.iter_mut().filter(|channel| channel.circuit == circuit) {
            let Some(signature) = episode.signatures.iter().find(|it| it.class == channel.class) else { continue };
            for (response, &change) in signature.changes.iter().enumerate() {
                channel.excused[response] += change;
                if !signature.by_siblings {
                    channel.model.shift(response, change);
                }
            }
        }
        self.forget_recent_evidence();
    }

    /// Moves the findings that have ended out of the episodes, and drops the suspicions that have lapsed.
    pub(crate) fn retire_episodes(&mut self) {
        let over = self.episodes.extract_if(.., |episode| episode.is_over());
        self.ended.extend(over.filter(|episode| episode.is_raised()).map(|episode| episode.finding));
    }
}
