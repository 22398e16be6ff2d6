use strum::VariantArray;
use subcool_core::State;
use subcool_proto::DayCoverage;

/// Observed time by state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Coverage {
    seconds: [f64; State::VARIANTS.len()],
}

impl Coverage {
    pub fn of<'a>(days: impl IntoIterator<Item = &'a DayCoverage>) -> Self {
        let mut coverage = Self::default();
        for (name, seconds) in days.into_iter().flat_map(|day| &day.seconds) {
            if let Ok(state) = name.parse::<State>() {
                coverage.seconds[state as usize] += seconds;
            }
        }
        coverage
    }

    pub fn hours(&self, state: State) -> f64 {
        self.seconds[state as usize] / 3600.0
    }

    pub fn observed_hours(&self) -> f64 {
        State::VARIANTS.iter().map(|&state| self.hours(state)).sum()
    }

    /// The hours that got a verdict.
    pub fn judged_hours(&self) -> f64 {
        self.hours(State::Normal) + self.hours(State::Fault)
    }

    /// The share of the observed time that got a verdict, or 0 if none was observed.
    pub fn judged_share(&self) -> f64 {
        self.judged_hours() / self.observed_hours().max(f64::MIN_POSITIVE)
    }

    /// Why the rest got none, the commonest reason first, such as `stopped 60%, not settled 12%`.
    pub fn reasons(&self) -> String {
        let mut reasons: Vec<_> = REASONS.iter().map(|&(state, words)| (self.hours(state), words)).collect();
        reasons.retain(|(hours, _)| *hours > 0.0);
        reasons.sort_by(|a, b| b.0.total_cmp(&a.0));
        let describe = |(hours, words): (f64, &str)| match 100.0 * hours / self.observed_hours() {
            percent if percent < 1.0 => format!("{words} under 1%"),
            percent => format!("{words} {percent:.0}%"),
        };
        reasons.into_iter().map(describe).collect::<Vec<_>>().join(", ")
    }
}

const REASONS: [(State, &str); 5] = [
    (State::Off, "stopped"),
    (State::Transient, "not settled"),
    (State::Learning, "learning"),
    (State::OutOfRange, "outside the learnt conditions"),
    (State::BadData, "bad data"),
];
