//! Reads what a unit's page needs from its fleet's record and files.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures::future::try_join_all;
use itertools::Itertools;
use subcool_core::{DAY, Millis, Result, day_of};
use subcool_incidents::UnitSystem;
use subcool_monitor::{Fleet, Record, UnitView};
use subcool_proto::time::timestamp_millis;
use subcool_proto::{Event, Findings, UnitOutcome};

use crate::charts::{History, Resolution, Thinner, Verdicts};

/// A unit is drawn beside at most this many of its siblings.
const SIBLINGS: usize = 10;
/// An onset is shown with this much of the time before it.
const LEAD_IN: Millis = 28 * DAY;
/// A frozen baseline keeps no expected values, so this much of the end of a unit's files is judged again for them.
const JUDGED_AGAIN: Millis = 91 * DAY;

pub(crate) struct Archive {
    record: Record,
    files: Option<Arc<Fleet>>,
    resolution: Resolution,
    units: UnitSystem,
    /// Siblings share most of their siblings.
    verdicts: Mutex<HashMap<(String, Millis), Arc<Verdicts>>>,
}

impl Archive {
    pub(crate) async fn new(
        record: &Record,
        files: Option<Arc<Fleet>>,
        resolution: Resolution,
        units: UnitSystem,
    ) -> Result<Self> {
        Ok(Self { record: record.snapshot().await?, files, resolution, units, verdicts: Mutex::default() })
    }

    /// A unit's timeline and charts.
    pub(crate) async fn unit(&self, outcome: &UnitOutcome, now: Millis) -> Result<(Vec<Event>, Option<History>)> {
        let UnitView { siblings, timeline, .. } = self.record.unit(&outcome.unit, now).await?;
        let Some(findings) = &outcome.findings else { return Ok((timeline, None)) };
        let from = start(findings, self.resolution.days);
        let days = self.record.days(&outcome.unit, from..Millis::MAX).await?;
        if days.iter().all(|day| day.verdict.levels.is_empty())
            && let Some(history) = self.judged_again(&outcome.unit, findings).await
        {
            return Ok((timeline, Some(history)));
        }
        let siblings = try_join_all(siblings.iter().take(SIBLINGS).map(|name| self.verdicts(name, from))).await?;
        let is_judged = |verdicts: &&Verdicts| verdicts.values().any(|verdict| !verdict.levels.is_empty());
        let siblings = siblings.iter().map(Arc::as_ref).filter(is_judged).collect_vec();
        Ok((timeline, History::of_days(&days, &siblings, findings, self.resolution, self.units)?))
    }

    /// `None` for a unit with no frozen baseline, or whose files are gone or unreadable. Its stored days then serve.
    async fn judged_again(&self, unit: &str, findings: &Findings) -> Option<History> {
        let files = self.files.as_ref().filter(|_| !findings.model.is_empty())?;
        let period = start(findings, Some(JUDGED_AGAIN))..Millis::MAX;
        let (evidence, results, readings) = files.detail(unit, &findings.model, period).await.ok()?;
        let mut rows = Thinner::new(self.resolution.spans);
        rows.push(&results, &readings);
        History::of_rows(rows, &Findings { evidence, ..findings.clone() }, self.resolution, self.units)
    }

    async fn verdicts(&self, unit: &str, from: Millis) -> Result<Arc<Verdicts>> {
        let (key, known) = ((unit.to_owned(), from), || self.verdicts.lock().expect("no holder panics"));
        if let Some(verdicts) = known().get(&key) {
            return Ok(Arc::clone(verdicts));
        }
        let verdicts = Arc::new(self.record.verdicts(unit, from..Millis::MAX).await?.into_iter().collect());
        known().insert(key, Arc::clone(&verdicts));
        Ok(verdicts)
    }
}

/// Where charts of the last `length` of a unit's history begin. They always reach back past each open incident's onset.
fn start(findings: &Findings, length: Option<Millis>) -> Millis {
    let Some((length, last)) = length.zip(findings.last_row_time.map(timestamp_millis)) else { return Millis::MIN };
    let onsets = findings.incidents.iter().filter(|it| it.end_time.is_none()).filter_map(|it| it.start_time);
    day_of(onsets.map(|onset| timestamp_millis(onset) - LEAD_IN).fold(last - length, Millis::min))
}
