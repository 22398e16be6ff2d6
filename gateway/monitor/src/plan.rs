//! Decides how a unit is judged. `detect`, the API and fleet runs all ask here.

use crate::baseline::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Plan {
    /// The watch judges its days, beside its siblings'.
    Watch,
    /// The same, and a baseline is learnt too, for those who name it in `detect` or `diagnose`.
    WatchAndLearn,
    /// A frozen baseline is learnt, and judges all its rows.
    Learn,
    /// Its frozen baseline judges all its rows that are at hand.
    JudgeAgain,
    /// Its frozen baseline goes on from the last row that it judged.
    Continue,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Facts {
    /// It has the roles that the watch needs, and enough days.
    pub can_be_watched: bool,
    /// A trained model, which reads a unit through its baseline, refines the names.
    pub is_refined: bool,
    pub has_model: bool,
    pub has_tried_to_learn: bool,
    /// A frozen baseline has been judging it, under the same rule.
    pub has_series: bool,
    pub has_late_rows: bool,
    /// All of its past is to be judged again.
    pub is_fresh: bool,
}

/// A unit stays with a frozen baseline that it once got, until the watch takes it over: see `run::unit`.
pub(crate) fn plan(rule: &Rule, facts: Facts) -> Plan {
    let is_shared = matches!(rule, Rule::Shared(_));
    if facts.can_be_watched && !rule.is_frozen() && !facts.has_series {
        let wants_model = *rule != Rule::Unstated || facts.is_refined;
        let learns = wants_model && (!facts.has_tried_to_learn || facts.is_fresh);
        if learns { Plan::WatchAndLearn } else { Plan::Watch }
    } else if !is_shared && (!facts.has_model || facts.is_fresh) {
        Plan::Learn
    } else if !facts.has_series || facts.has_late_rows || facts.is_fresh {
        Plan::JudgeAgain
    } else {
        Plan::Continue
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_situation_has_its_plan() {
        let first = |method: &str| Rule::First { span: 14 * subcool_core::DAY, method: method.into() };
        let shared = || Rule::Shared("ch@1".into());
        let watchable = Facts { can_be_watched: true, ..Facts::default() };
        let learnt = Facts { has_model: true, has_tried_to_learn: true, ..watchable };
        let frozen = Facts { has_series: true, ..learnt };
        for (rule, facts, expected) in [
            (Rule::Unstated, watchable, Plan::Watch),
            (Rule::Unstated, Facts { has_late_rows: true, is_fresh: true, ..watchable }, Plan::Watch),
            (Rule::Unstated, Facts { is_refined: true, ..watchable }, Plan::WatchAndLearn),
            (Rule::Unstated, Facts::default(), Plan::Learn),
            (first("auto"), watchable, Plan::WatchAndLearn),
            (first("auto"), learnt, Plan::Watch),
            (first("auto"), Facts { is_fresh: true, ..learnt }, Plan::WatchAndLearn),
            (first("auto"), frozen, Plan::Continue),
            (first("fluctuation"), watchable, Plan::Learn),
            (first("fluctuation"), Facts { has_late_rows: true, ..frozen }, Plan::JudgeAgain),
            (first("fluctuation"), Facts { is_fresh: true, ..frozen }, Plan::Learn),
            (shared(), watchable, Plan::JudgeAgain),
            (shared(), frozen, Plan::Continue),
            (shared(), Facts { is_fresh: true, ..frozen }, Plan::JudgeAgain),
        ] {
            assert_eq!(plan(&rule, facts), expected, "{rule:?} {facts:?}");
        }
    }
}
