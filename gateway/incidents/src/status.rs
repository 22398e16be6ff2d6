use subcool_core::State;
use subcool_proto::{DayCoverage, Incident};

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
        } else if incidents.is_empty() && coverage.hours(State::Fault) > MAX_FAULT_SHARE * judged {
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
    fn only_an_open_incident_makes_a_unit_faulty() {
        let closed = Incident { end_time: Some(Default::default()), ..Default::default() };
        assert_eq!(status(&[("off", 24.0)], &[Incident::default()]), Status::Faulty);
        assert_eq!(status(&[("fault", 14.0), ("normal", 10.0)], &[closed]), Status::Healthy);
    }
}
