use subcool_core::State;
use subcool_proto::time::timestamp_millis;
use subcool_proto::{DayCoverage, Incident, IncidentState};

use crate::Coverage;

/// Less than this with a verdict says nothing of a unit.
const MIN_JUDGED_HOURS: f64 = 1.0;

/// The same holds below this share of the time that the unit ran, or may have run.
const MIN_JUDGED_SHARE: f64 = 0.2;

/// A unit in fault for this share of its judged time is not healthy, even if no incident is open.
const MAX_FAULT_SHARE: f64 = 0.5;

/// What can be said of a unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Healthy,
    /// An incident is open, however old its last evidence is.
    Faulty,
    /// With the reason.
    NotJudged(String),
}

impl Status {
    /// The status after `days`, which may be just the latest ones.
    pub fn of(days: &[DayCoverage], incidents: &[Incident]) -> Self {
        if incidents.iter().any(|incident| incident.end_time.is_none()) {
            return Self::Faulty;
        }
        let coverage = Coverage::of(days);
        let (judged, observed) = (coverage.judged_hours(), coverage.observed_hours());
        let running = observed - coverage.hours(State::Off) - coverage.hours(State::Learning);
        if observed == 0.0 {
            Self::NotJudged("there are no readings with times".into())
        } else if judged < MIN_JUDGED_HOURS || judged < MIN_JUDGED_SHARE * running {
            let reasons = Some(coverage.reasons()).filter(|it| !it.is_empty()).map(|it| format!(" ({it})"));
            let reasons = reasons.unwrap_or_default();
            Self::NotJudged(format!("only {judged:.1} of {observed:.1} hours could be judged{reasons}"))
        } else if incidents.is_empty() && is_mostly_fault(&coverage) || ends_in_fault(days, incidents) {
            Self::NotJudged("there are signs of a fault, too brief so far to raise an incident".into())
        } else {
            Self::Healthy
        }
    }

    /// `healthy`, `faulty` or `not_judged`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Healthy => "healthy",
            Self::Faulty => "faulty",
            Self::NotJudged(_) => "not_judged",
        }
    }

    /// Empty unless the unit was not judged.
    pub fn reason(&self) -> &str {
        if let Self::NotJudged(reason) = self { reason } else { "" }
    }
}

fn is_mostly_fault(coverage: &Coverage) -> bool {
    coverage.hours(State::Fault) > MAX_FAULT_SHARE * coverage.judged_hours()
}

/// Whether the last two days with a verdict show a fault that is neither an incident that is over nor a dismissed one.
fn ends_in_fault(days: &[DayCoverage], incidents: &[Incident]) -> bool {
    let mut judged = days.iter().rev().filter(|&day| Coverage::of([day]).judged_hours() > 0.0);
    let Some((last, before)) = judged.next().zip(judged.next()) else { return false };
    let is_explained = |incident: &Incident| {
        let [end, start] = [incident.end_time, before.start_time].map(|time| time.map(timestamp_millis));
        incident.state() == IncidentState::Dismissed || end >= start
    };
    [last, before].iter().all(|&day| is_mostly_fault(&Coverage::of([day]))) && !incidents.iter().any(is_explained)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn status(hours: &[(&str, f64)], incidents: &[Incident]) -> Status {
        let seconds = hours.iter().map(|&(state, hours)| (state.to_owned(), hours * 3600.0)).collect();
        Status::of(&[DayCoverage { start_time: None, seconds }], incidents)
    }

    #[test]
    fn a_unit_that_could_barely_be_judged_is_not_healthy() {
        assert_eq!(status(&[("normal", 3.0), ("off", 21.0)], &[]), Status::Healthy);
        assert_eq!(
            status(&[("normal", 2.0), ("out_of_range", 16.0), ("off", 6.0)], &[]).reason(),
            "only 2.0 of 24.0 hours could be judged (outside the learnt conditions 67%, stopped 25%)"
        );
        for hours in [&[][..], &[("off", 24.0)], &[("normal", 0.5)], &[("normal", 0.5), ("fault", 0.9)]] {
            assert_eq!(status(hours, &[]).name(), "not_judged", "{hours:?}");
        }
    }

    #[test]
    fn a_unit_whose_last_days_show_a_fault_is_not_healthy_while_its_incident_is_yet_to_come() {
        let day = |state: &str| DayCoverage { start_time: None, seconds: [(state.to_owned(), 86_400.0)].into() };
        let status = |states: [&str; 6]| Status::of(&states.map(day), &[]).name();
        assert_eq!(status(["normal", "normal", "normal", "fault", "fault", "off"]), "not_judged");
        assert_eq!(status(["normal", "normal", "normal", "fault", "normal", "fault"]), "healthy");
    }

    #[test]
    fn only_an_open_incident_makes_a_unit_faulty() {
        let closed = Incident { end_time: Some(Default::default()), ..Default::default() };
        assert_eq!(status(&[("off", 24.0)], &[Incident::default()]), Status::Faulty);
        assert_eq!(status(&[("fault", 14.0), ("normal", 10.0)], &[closed]), Status::Healthy);
    }
}
