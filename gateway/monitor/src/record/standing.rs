//! What a unit's record says of it.

use strum::VariantArray;
use subcool_core::{DAY, Millis, State, date};
use subcool_incidents::Status;
use subcool_proto::time::timestamp;
use subcool_proto::{DayCoverage, Findings, UnitOutcome, UnitStatus};

use super::stored::{RecentDay, Roster, UnitRecord};
use crate::outcome::{recent_days, with_status};

/// An export that has brought nothing for this long has stopped, rather than missed a night.
const SILENT_AFTER: Millis = 2 * DAY;

impl UnitRecord {
    /// Says so if no new reading has come for too long by the wall clock. Old files that have just come are no silence.
    pub(crate) fn silence(&self, now: Millis) -> Option<String> {
        let last_row = self.intake.last_row?;
        let is_silent = now - last_row.max(self.intake.last_arrival) > SILENT_AFTER;
        is_silent.then(|| format!("it has no readings after {}, and none have come for over two days", date(last_row)))
    }

    pub(crate) fn outcome(&self, unit: &str, roster: &Roster, now: Millis) -> UnitOutcome {
        let mut findings = self.findings(now);
        let (silence, awaited) = (self.silence(now), &self.baseline.awaited);
        let status = match (Status::of(recent_days(&findings), &findings.incidents), &silence) {
            (Status::Faulty, _) => Status::Faulty,
            (_, Some(silence)) => Status::NotJudged(silence.clone()),
            _ if self.intake.last_row.is_none() => Status::NotJudged("it has no readings yet".into()),
            _ if !awaited.is_empty() => Status::NotJudged(awaited.clone()),
            (status, None) => status,
        };
        let mut notes = [&*self.remarks, &self.intake.notes, &findings.notes].concat();
        notes.extend(silence.filter(|_| status == Status::Faulty));
        let group = roster.members.get(unit).map(|member| member.group.clone()).unwrap_or_default();
        findings.atmosphere_kpa = roster.atmospheres.get(&group).copied();
        let mut outcome = UnitOutcome {
            timezone: roster.zones.get(&group).cloned().unwrap_or_default(),
            group,
            notes,
            findings: self.intake.last_row.map(|_| findings),
            ..with_status(unit, &status)
        };
        if !self.damage.is_empty() || !self.failure.is_empty() {
            outcome.set_status(UnitStatus::Failed);
            outcome.reason = match &*self.damage {
                "" => self.failure.clone(),
                damage => format!("{damage}; --fresh goes on with what is left, and the files that are there"),
            };
        }
        outcome
    }

    fn findings(&self, now: Millis) -> Findings {
        let judged = self.series.as_ref().map(|series| series.findings.clone()).unwrap_or_else(|| Findings {
            model: self.baseline.model.clone(),
            days: self.recent_days.iter().map(|day| coverage(day.start, &day.seconds)).collect(),
            row_counts: row_counts(&self.recent_days).map(|(state, count)| (state.to_string(), count)).collect(),
            dropped_readings: self.intake.dropped_readings.clone(),
            ..Default::default()
        });
        let last_row = self.intake.last_row;
        Findings { incidents: self.ledger.incidents(now, last_row), last_row_time: last_row.map(timestamp), ..judged }
    }
}

/// `seconds` are those of each `State`.
pub(crate) fn coverage(start: Millis, seconds: &[f32]) -> DayCoverage {
    let observed = State::VARIANTS.iter().zip(seconds).filter(|(_, seconds)| **seconds > 0.0);
    let seconds = observed.map(|(state, &seconds)| (state.to_string(), f64::from(seconds))).collect();
    DayCoverage { start_time: Some(timestamp(start)), seconds }
}

/// A day's rows are shared out as its time is.
pub(crate) fn row_counts<'a>(days: impl IntoIterator<Item = &'a RecentDay>) -> impl Iterator<Item = (State, u64)> {
    let mut counts = [0.0; State::VARIANTS.len()];
    for day in days {
        let rows_a_second = day.rows as f32 / day.seconds.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let observed = counts.iter_mut().zip(&day.seconds).filter(|(_, seconds)| **seconds > 0.0);
        observed.for_each(|(count, seconds)| *count += f64::from(seconds * rows_a_second));
    }
    State::VARIANTS.iter().copied().zip(counts.map(|count| count.round() as u64)).filter(|(_, count)| *count > 0)
}
