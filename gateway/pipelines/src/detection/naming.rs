//! Names episodes by their patterns and, where there is one, by a trained model.

use std::collections::BTreeMap;

use subcool_core::Result;
use subcool_proto::{FaultAdvice, MatchPatternsRequest};
use subcool_runtime::answer;
use subcool_table::Table;

use super::Detector;
use super::trends::Snapshots;

pub(super) const SENSOR_FAULT: &str = "sensor_fault";
pub(super) const UNKNOWN: &str = "unknown";

/// A trained model's label stands once it has this share of an episode's votes.
const MIN_VOTES: f64 = 0.5;

#[derive(Default)]
pub(super) struct Names {
    /// The diagnosis service's row for each snapshot.
    matches: Table,
    advice: BTreeMap<String, FaultAdvice>,
    favourites: Vec<Option<(String, f64)>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Name<'a> {
    pub fault: &'a str,
    pub confidence: f64,
    /// Empty if there is none.
    pub runner_up: &'a str,
    pub runner_up_confidence: f64,
    /// Empty if the fault has no pattern, or its pattern has no such words.
    pub description: &'a str,
    pub check_first: &'a str,
}

impl Detector {
    pub(super) async fn name(&self, snapshots: Snapshots, kind: &str, patterns: &str) -> Result<Names> {
        let (mut parts, mut advice) = (Vec::new(), BTreeMap::new());
        for chunk in snapshots.to_table()?.chunks() {
            let request = MatchPatternsRequest { rows: chunk.to_ipc(), kind: kind.into(), patterns: patterns.into() };
            let response = answer(self.patterns().match_patterns(request).await)?;
            parts.push(Table::from_ipc(response.rows)?);
            advice = response.advice;
        }
        Ok(Names { matches: Table::concat(&parts)?, advice, favourites: snapshots.favourites })
    }
}

impl Names {
    pub(super) fn get(&self, snapshot: usize) -> Result<Name<'_>> {
        let text = |column| self.matches.texts(column).map(|texts| texts.get(snapshot).unwrap_or_default());
        let number = |column| self.matches.numbers(column).map(|numbers| numbers[snapshot]);
        let matched = Name {
            fault: text("fault")?,
            confidence: number("confidence")?,
            runner_up: text("runner_up")?,
            runner_up_confidence: number("runner_up_confidence")?,
            description: text("description")?,
            check_first: text("check_first")?,
        };
        let favourite = self.favourites[snapshot].as_ref().filter(|(_, share)| *share >= MIN_VOTES);
        Ok(favourite.map_or(matched, |(label, share)| self.refine(matched, label, *share)))
    }

    /// A classifier takes every reading as true, so it has no say against a failed sensor.
    fn refine<'a>(&'a self, matched: Name<'a>, label: &'a str, share: f64) -> Name<'a> {
        if matched.fault == SENSOR_FAULT {
            return matched;
        }
        if matched.fault == label {
            let confidence = matched.confidence.max(share);
            return Name {
                confidence,
                runner_up_confidence: matched.runner_up_confidence.min(1.0 - confidence),
                ..matched
            };
        }
        let rivals = [(matched.fault, matched.confidence), (matched.runner_up, matched.runner_up_confidence)];
        let (runner_up, odds) = rivals.into_iter().find(|(it, _)| ![UNKNOWN, label].contains(it)).unwrap_or(("", 0.0));
        let advice = self.advice.get(label);
        Name {
            fault: label,
            confidence: share,
            runner_up,
            runner_up_confidence: odds * (1.0 - share),
            description: advice.map_or("", |advice| &advice.description),
            check_first: advice.map_or("", |advice| &advice.check_first),
        }
    }
}
