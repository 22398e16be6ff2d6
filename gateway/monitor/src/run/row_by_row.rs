//! A fleet's frozen baselines: learning them, and judging by them the units that the watch does not.

use prost::Message;
use strum::VariantArray;
use subcool_core::{DAY, HOUR, Millis, Result, State, day_of};
use subcool_incidents::Coverage;
use subcool_proto::time::timestamp_millis;
use subcool_table::Table;

use super::update::Update;
use super::{Run, Unit};
use crate::baseline::{Learner, model_name};
use crate::days::bare_verdict;
use crate::frozen::Series;
use crate::period::{times, within};
use crate::plan::Plan;
use crate::record::history::RECENT_DAYS;
use crate::record::packs::{Packs, Part};
use crate::record::stored::{Period, StoredSeries, UnitRecord};
use crate::source::{Rows, Wanted};

const NOT_JUDGED_AGAIN: &str = "its earlier rows were not judged again, because its frozen baseline needs the files \
                                that came after them too, and some are gone";

impl Run {
    /// Learns the baseline of a unit that the watch judges, once its period is over.
    pub(super) async fn learn_beside(&self, unit: &Unit, record: &mut UnitRecord, rows: Rows) -> Result<()> {
        if self.is_dry || !is_period_over(unit, record) {
            return Ok(());
        }
        let rows = self.all_rows(unit, record, rows).await?;
        self.learn(unit, record, &rows.table).await.map(drop)
    }

    /// `new` is what was read tonight, and where the unit's readings had ended before.
    pub(super) async fn judge_rows(
        &self,
        unit: &Unit,
        update: &mut Update,
        packs: &Packs,
        plan: Plan,
        (mut rows, known_to): (Rows, Option<Millis>),
    ) -> Result<()> {
        let record = &mut update.record;
        if plan == Plan::Learn && record.baseline.model.is_empty() && !is_period_over(unit, record) {
            let (first, last) = record.intake.first_row.zip(record.intake.last_row).unwrap_or_default();
            let hours = (last - first) / HOUR;
            record.baseline.awaited =
                format!("still learning: its {hours} hours of readings end inside the baseline period");
            return Ok(());
        }
        let judged_to = record.series.as_ref().and_then(|it| it.findings.last_row_time).map(timestamp_millis);
        if plan != Plan::Continue || judged_to < known_to {
            rows = self.all_rows(unit, record, rows).await?;
        }
        let may_restart =
            plan != Plan::Continue && (record.series.is_none() || is_complete(update, packs, &rows.table).await?);
        let record = &mut update.record;
        if plan == Plan::Learn && may_restart {
            record.baseline.awaited = self.learn(unit, record, &rows.table).await?;
        }
        if record.baseline.model.is_empty() {
            return Ok(());
        }
        record.baseline.awaited.clear();

        let mut series = Series::new(&unit.name, &record.baseline.model, &unit.group.options);
        series.learnt_from = record.baseline.learnt_from.map(|it| it.start..=it.end);
        let mut table = rows.table.clone();
        if let Some(stored) = &record.series {
            if may_restart {
                let first_day = times(&table).first().copied().map_or(Millis::MAX, day_of);
                let earlier =
                    stored.findings.days.iter().filter(|it| it.start_time.map_or(0, timestamp_millis) < first_day);
                series.findings.days = earlier.cloned().collect();
            } else {
                series.token = if let Some(token) = stored.token {
                    packs.read(token).await?
                } else {
                    stored.inherited_token.clone()
                };
                series.findings = stored.findings.clone();
                table = within(&table, judged_to.map_or(Millis::MIN, |last| last + 1)..Millis::MAX);
                record.intake.notes.extend((plan != Plan::Continue && !self.is_fresh).then(|| NOT_JUDGED_AGAIN.into()));
                record.intake.notes.dedup();
            }
        }
        if table.rows() > 0 {
            series.judge(&self.gateway, &table, &mut |_, _| Ok(())).await?;
            update.take_series(series);
        }
        Ok(())
    }

    async fn all_rows(&self, unit: &Unit, record: &UnitRecord, rows: Rows) -> Result<Rows> {
        if rows.is_all {
            return Ok(rows);
        }
        drop(rows);
        self.read_believable(unit, record, Wanted::All).await
    }

    /// Gives the reason if it cannot. A baseline that the unit has is kept unless its period is still among `rows`.
    async fn learn(&self, unit: &Unit, record: &mut UnitRecord, rows: &Table) -> Result<String> {
        let (rule, baseline) = (unit.group.rule_of(&unit.name), &mut record.baseline);
        let (start, ends) = rule.learning_periods(baseline.origin.unwrap_or_default());
        let is_reached = |&end: &Millis| Some(end) <= record.intake.last_row;
        // Once the early files are gone, the weeks that are left may be the faulty ones.
        let needed_from = start.max(record.intake.first_row.unwrap_or(start)) + DAY;
        let reaches_back = times(rows).first().is_some_and(|&first| first < needed_from);
        let tries = if reaches_back { ends.len() } else { usize::from(baseline.model.is_empty()) };
        let rows = within(rows, start..Millis::MAX);
        let times = times(&rows);
        let counts =
            ends.into_iter().take(tries).take_while(is_reached).map(|end| times.partition_point(|&it| it < end));

        let name = if self.is_dry { String::new() } else { model_name(self.record.fleet(), &unit.name) };
        let learner = Learner { gateway: &self.gateway, name: &name, method: rule.method(), refits: self.is_fresh };
        let learnt = learner.learn_from_start(&rows, &counts.collect::<Vec<_>>()).await;
        let learnt = learnt.map_err(|error| error.about("its baseline"))?;
        baseline.is_tried = true;
        Ok(match learnt {
            Ok((model, count)) => {
                baseline.model = model.reference;
                baseline.learnt_from = Some(Period { start: times[0], end: times[count - 1] });
                String::new()
            }
            Err(refusal) => format!("no baseline: {refusal}"),
        })
    }
}

impl Update {
    fn take_series(&mut self, Series { token, mut findings, .. }: Series) {
        let mut days = findings.days.iter().peekable();
        for entry in &mut self.entries {
            while days.next_if(|day| day.start_time.map_or(0, timestamp_millis) < entry.start).is_some() {}
            if let Some(day) = days.next_if(|day| day.start_time.map(timestamp_millis) == Some(entry.start)) {
                let coverage = Coverage::of([day]);
                let seconds = State::VARIANTS.iter().map(|&state| (3600.0 * coverage.hours(state)) as f32);
                entry.verdict = bare_verdict(seconds.collect()).encode_to_vec().into();
            }
        }
        findings.days.drain(..findings.days.len().saturating_sub(RECENT_DAYS));
        // A series reports every incident that is open, so one that it leaves out is over.
        self.findings = Some((std::mem::take(&mut findings.incidents), Millis::MIN));
        self.record.series = Some(StoredSeries { findings, ..Default::default() });
        self.token = Some(Part::new(token));
    }
}

fn is_period_over(unit: &Unit, record: &UnitRecord) -> bool {
    let (_, ends) = unit.group.rule_of(&unit.name).learning_periods(record.baseline.origin.unwrap_or_default());
    record.intake.last_row >= Some(ends[0])
}

/// Whether `rows` hold all that has been read since their first, and since any open incident began.
async fn is_complete(update: &Update, packs: &Packs, rows: &Table) -> Result<bool> {
    let Some(&first) = times(rows).first() else { return Ok(false) };
    let stored = update.record.entries(packs, day_of(first) + DAY..Millis::MAX).await?;
    let is_there = |start: Millis, count: u32| within(rows, start..start + DAY).rows() >= count as usize;
    Ok(stored.iter().chain(&update.entries).all(|entry| is_there(entry.start, entry.rows))
        && times(rows).last().copied() >= update.record.intake.last_row
        && update.new_days.first().is_none_or(|&day| day >= day_of(first))
        && update.record.ledger.open_since().is_none_or(|since| since >= first))
}
