//! What happened to a fleet's incidents within a period.

use std::ops::Range;

use subcool_core::{DAY, Millis};
use subcool_proto::time::timestamp_millis;
use subcool_proto::{Incident, IncidentState, UnitOutcome};

/// One incident, as it stood at the end of a period.
#[derive(Clone, Copy, Debug)]
pub(super) struct Case<'a> {
    pub unit: &'a UnitOutcome,
    pub incident: &'a Incident,
    pub found: Millis,
    pub standing: Standing,
    /// The share of all that its repair has saved that falls in the period.
    saved_share: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Open,
    Fixed,
    Cleared,
    Dismissed,
    /// It only counts for what its repair goes on saving.
    EndedBefore,
}

impl<'a> Case<'a> {
    /// `None` for an incident that was found after `period`.
    pub(super) fn of(unit: &'a UnitOutcome, incident: &'a Incident, period: &Range<Millis>) -> Option<Self> {
        let found = incident.raise_time.or(incident.start_time).map(timestamp_millis).filter(|&it| it < period.end)?;
        let standing = match (incident.end_time.map(timestamp_millis), incident.state()) {
            (Some(end), _) if end < period.start => Standing::EndedBefore,
            // What turned out to be no fault was never one.
            (_, IncidentState::Dismissed) => Standing::Dismissed,
            (None, _) => Standing::Open,
            (Some(end), _) if end >= period.end => Standing::Open,
            (_, IncidentState::Fixed) => Standing::Fixed,
            _ => Standing::Cleared,
        };
        Some(Self { unit, incident, found, standing, saved_share: saved_share(incident, period).unwrap_or(0.0) })
    }

    pub(super) fn saved_kwh(&self) -> f64 {
        self.saved_share * self.incident.saved_energy_kwh.unwrap_or(0.0)
    }

    pub(super) fn saved_cost(&self) -> f64 {
        self.saved_share * self.incident.saved_cost.unwrap_or(0.0)
    }
}

/// A repair saves the same each day, from when it was made.
fn saved_share(incident: &Incident, period: &Range<Millis>) -> Option<f64> {
    let daily = incident.saved_kwh_per_day.filter(|&daily| daily > 0.0)?;
    let length = Some(incident.saved_energy_kwh? / daily * DAY as f64).filter(|&length| length > 0.0)?;
    let repaired = timestamp_millis(incident.repair_time?);
    let elapsed = |time: Millis| ((time - repaired) as f64).clamp(0.0, length);
    Some((elapsed(period.end) - elapsed(period.start)) / length)
}

#[cfg(test)]
mod tests {
    use subcool_proto::time::timestamp;

    use super::*;

    #[test]
    fn a_fixed_incident_is_told_by_the_period_and_saves_only_within_it() {
        let on = |day| Some(timestamp(day * DAY));
        let incident = Incident {
            raise_time: on(10),
            repair_time: on(20),
            end_time: on(22),
            state: IncidentState::Fixed.into(),
            saved_kwh_per_day: Some(50.0),
            saved_energy_kwh: Some(2000.0),
            saved_cost: Some(300.0),
            ..Incident::default()
        };
        let unit = UnitOutcome::default();
        let within = |from, to| {
            let case = Case::of(&unit, &incident, &(from * DAY..to * DAY));
            case.map(|it| (it.standing, it.saved_kwh(), it.saved_cost()))
        };
        assert_eq!(within(0, 10), None);
        assert_eq!(within(0, 15), Some((Standing::Open, 0.0, 0.0)));
        assert_eq!(within(0, 30), Some((Standing::Fixed, 500.0, 75.0)));
        assert_eq!(within(30, 90), Some((Standing::EndedBefore, 1500.0, 225.0)));
        assert_eq!(within(60, 90), Some((Standing::EndedBefore, 0.0, 0.0)));
    }
}
