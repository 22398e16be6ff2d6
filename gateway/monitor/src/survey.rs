//! Judges one input as a fleet's first run would, and keeps nothing.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use futures::future::BoxFuture;
use itertools::Itertools;
use rayon::prelude::*;
use subcool_condition::{Notes, Settings, Watch, by_row};
use subcool_core::{Millis, Result, State, day_after};
use subcool_incidents::{AUTO, Ledger, Status, check_options};
use subcool_ingest::{Readings, UnitReadings, stack};
use subcool_proto::time::timestamp;
use subcool_proto::{DetectOptions, Findings, ModelManifest, RowDetail, UnitOutcome};
use subcool_runtime::Channel;
use subcool_table::{Column, Table, Texts};

use crate::baseline::{LEARNING_TIME, Learner, Rule};
use crate::days::{Known, Merged, merge};
use crate::frozen::Series;
use crate::outcome::{recent_days, with_status};
use crate::period::{times, within};
use crate::plan::{Facts, Plan, plan};
use crate::record::roster::COHORT_UNITS;
use crate::record::standing::coverage;
use crate::refining::{ballot, vote};
use crate::watch::{self, Track, each_day};

/// The watch takes some days to learn a unit, so a shorter input is better served row by row.
const FEWEST_WATCHED_DAYS: usize = 6;

/// The shares of the rows to learn a frozen baseline from. The next is tried if the unit ran too little.
const LEARNING_SHARES: [f64; 3] = [0.3, 0.5, 0.75];

const NO_ROLES: &str = "none of its columns has a role, so a change can be found but not named; `subcool inspect` \
                        shows how to give them roles";

/// Takes a unit's position in the input, the results of its next rows, and then those rows.
type Sink<'a> = &'a mut (dyn FnMut(usize, Table, &Table) -> Result<()> + Send);

#[derive(Debug)]
pub struct Survey {
    gateway: Channel,
    rule: Rule,
    options: DetectOptions,
    settings: Settings,
    units: Vec<Unit>,
    by_name: HashMap<String, usize>,
}

/// What was made of one unit.
#[derive(Clone, Debug)]
pub struct Surveyed {
    /// It always has `findings`, whose `model` is empty if the watch judged the unit.
    pub outcome: UnitOutcome,
    /// The frozen baseline that was learnt from the start of the input, if one was.
    pub learnt: Option<ModelManifest>,
    /// The times of the rows that it was learnt from, if they have any.
    pub learnt_from: Option<RangeInclusive<Millis>>,
}

/// The results for each row of one input, gathered.
#[derive(Debug, Default)]
pub struct RowResults(BTreeMap<usize, Vec<Table>>);

impl RowResults {
    pub fn push(&mut self, position: usize, results: Table) {
        self.0.entry(position).or_default().push(results);
    }

    /// One row for each row of the input, with a column `unit` if it has several.
    pub fn in_input_order(mut self, input: &Readings) -> Result<Table> {
        let mut units = Vec::new();
        for (position, unit) in input.series.iter().enumerate() {
            let rows = stack(&self.0.remove(&position).unwrap_or_default())?;
            let names = Column::texts("unit", Texts::from_codes(vec![0; rows.rows()], [&unit.name]));
            units.push(if input.series.len() > 1 { rows.with_columns([names])? } else { rows });
        }
        input.in_input_order(&units)
    }
}

#[derive(Debug)]
struct Unit {
    name: String,
    /// Only its findings are used if the watch judges the unit.
    series: Series,
    learnt: Option<ModelManifest>,
    notes: Vec<String>,
}

impl Survey {
    /// `model` is a stored baseline, or empty.
    pub fn new(gateway: Channel, model: &str, options: DetectOptions) -> Result<Self> {
        check_options(&options)?;
        let settings = Settings::new(options.false_incidents_per_year, &options.patterns)?;
        let rule = if model.is_empty() { Rule::Unstated } else { Rule::Shared(model.to_owned()) };
        Ok(Self { gateway, rule, options, settings, units: Vec::new(), by_name: HashMap::new() })
    }

    pub fn has_stored_baseline(&self) -> bool {
        matches!(self.rule, Rule::Shared(_))
    }

    /// Judges `input`, which has to be the whole of it unless there is a stored baseline.
    ///
    /// Unless the options ask for no rows, `sink` gets a result for every row, each unit's in order.
    pub fn judge<'a>(&'a mut self, input: &'a [UnitReadings], sink: Sink<'a>) -> BoxFuture<'a, Result<()>> {
        Box::pin(self.judge_units(input, sink))
    }

    async fn judge_units(&mut self, input: &[UnitReadings], sink: Sink<'_>) -> Result<()> {
        let (wants_rows, is_refined) =
            (self.options.detail() != RowDetail::None, !self.options.diagnosis_model.is_empty());
        let mut sink =
            |position, results, rows: &Table| if wants_rows { sink(position, results, rows) } else { Ok(()) };
        let summarise = |unit: &UnitReadings| match self.rule {
            Rule::Unstated => merge(&unit.table, &Known::default(), false).map_err(|error| error.about(&unit.name)),
            _ => Ok(Merged::default()),
        };
        let days: Vec<_> = blocking(|| input.par_iter().map(summarise).collect::<Result<_>>())?;
        let mut watched = Vec::new();
        for (position, (readings, days)) in input.iter().zip(days).enumerate() {
            let (index, about) = (self.meet(readings), |error: subcool_core::Error| error.about(&readings.name));
            let can_be_watched = days.has_roles && days.entries.len() >= FEWEST_WATCHED_DAYS;
            let plan = plan(&self.rule, Facts { can_be_watched, is_refined, ..Facts::default() });
            if matches!(plan, Plan::Learn | Plan::WatchAndLearn) {
                self.learn(index, &readings.table, plan == Plan::Learn).await.map_err(about)?;
            }
            if matches!(plan, Plan::Watch | Plan::WatchAndLearn) {
                watched.push((position, days));
                continue;
            }
            let mut sink = |results, rows: &Table| sink(position, results, rows);
            self.units[index].judge_rows(&self.gateway, &readings.table, &mut sink).await.map_err(about)?;
        }

        watched.sort_by_key(|(position, _)| &input[*position].name);
        let size = watched.len().div_ceil(watched.len().div_ceil(COHORT_UNITS).max(1));
        for cohort in watched.chunks_mut(size.max(1)) {
            blocking(|| self.watch(input, cohort, &mut sink))?;
        }
        for readings in watched.iter().map(|(position, _)| &input[*position]).filter(|_| is_refined).collect_vec() {
            self.refine(readings).await.map_err(|error| error.about(&readings.name))?;
        }
        Ok(())
    }

    /// The units, in the order in which they were met.
    pub fn finish(self) -> Vec<Surveyed> {
        let finish = |Unit { name, series, learnt, notes }| {
            let Series { mut findings, learnt_from, .. } = series;
            let mut ledger = Ledger::inherit(std::mem::take(&mut findings.incidents));
            ledger.reprice(self.options.energy_price);
            findings.incidents = ledger.incidents(0, None);
            let status = Status::of(recent_days(&findings), &findings.incidents);
            let outcome = UnitOutcome { findings: Some(findings), notes, ..with_status(&name, &status) };
            Surveyed { outcome, learnt, learnt_from }
        };
        self.units.into_iter().map(finish).collect()
    }

    fn meet(&mut self, UnitReadings { name, table, .. }: &UnitReadings) -> usize {
        let index = *self.by_name.entry(name.clone()).or_insert(self.units.len());
        if index == self.units.len() {
            let model = if let Rule::Shared(model) = &self.rule { model } else { "" };
            let notes = Vec::from_iter(table.points().next().is_none().then(|| NO_ROLES.to_owned()));
            self.units.push(Unit {
                name: name.clone(),
                series: Series::new(name, model, &self.options),
                learnt: None,
                notes,
            });
        }
        index
    }

    async fn learn(&mut self, index: usize, rows: &Table, is_needed: bool) -> Result<()> {
        let (times, mut counts) = (times(rows), LEARNING_SHARES.map(|it| (it * rows.rows() as f64).ceil() as usize));
        if let Some(first) = times.first() {
            counts[0] = counts[0].min(times.partition_point(|time| time - first < LEARNING_TIME));
        }
        let learner = Learner { gateway: &self.gateway, name: "", method: AUTO, refits: false };
        let unit = &mut self.units[index];
        match learner.learn_from_start(rows, &counts).await? {
            Ok((model, count)) => {
                unit.series.findings.model.clone_from(&model.reference);
                unit.series.learnt_from = times.get(count - 1).filter(|_| is_needed).map(|&last| times[0]..=last);
                unit.learnt = is_needed.then_some(model);
            }
            Err(refusal) if is_needed => return Err(refusal.about("learning from the start of the input")),
            Err(_) => {}
        }
        Ok(())
    }

    fn watch(&mut self, input: &[UnitReadings], cohort: &mut [(usize, Merged)], sink: Sink) -> Result<()> {
        let (positions, mut watch) = (cohort.iter().map(|(position, _)| *position).collect_vec(), Watch::default());
        let mut tracks = Vec::new();
        for (position, days) in cohort.iter_mut() {
            tracks.push(Track { unit: &input[*position].name, notes: Notes::default(), entries: &mut days.entries });
        }
        let (mut found, with_levels) =
            (vec![Findings::default(); tracks.len()], self.options.detail() == RowDetail::Sensors);
        each_day(&mut tracks, |start, units, tracks| {
            let (verdicts, hours): (Vec<_>, Vec<_>) =
                watch.advance_in_detail(units, &self.settings).into_iter().unzip();
            for ((&track, verdict), hourly) in tracks.iter().zip(&verdicts).zip(hours) {
                let rows = within(&input[positions[track]].table, start..day_after(start));
                let results = by_row(&rows, &hourly, with_levels)?;
                found[track].days.push(coverage(start, &verdict.seconds));
                count_states(results.texts("state")?, &mut found[track].row_counts);
                sink(positions[track], results, &rows)?;
            }
            Ok(verdicts)
        })?;
        for ((position, days), findings) in cohort.iter_mut().zip(found) {
            let UnitReadings { name, table, .. } = &input[*position];
            let unit = &mut self.units[self.by_name[name]];
            unit.notes.extend(watch.remarks(name));
            unit.series.findings = Findings {
                model: std::mem::take(&mut unit.series.findings.model),
                incidents: watch::incidents(&watch, name),
                last_row_time: times(table).last().copied().map(timestamp),
                dropped_readings: std::mem::take(&mut days.dropped_readings),
                ..findings
            };
        }
        Ok(())
    }

    async fn refine(&mut self, UnitReadings { name, table, .. }: &UnitReadings) -> Result<()> {
        let findings = &mut self.units[self.by_name[name]].series.findings;
        let baseline = std::mem::take(&mut findings.model);
        let periods = findings.incidents.iter().map(|it| ballot(it, &findings.incidents)).collect_vec();
        for (incident, period) in findings.incidents.iter_mut().zip(periods) {
            let Some(period) = period else { continue };
            let refinement =
                vote(&self.gateway, &self.options.diagnosis_model, &baseline, &within(table, period)).await?;
            refinement.inspect(|refinement| refinement.apply(incident));
        }
        Ok(())
    }
}

impl Unit {
    async fn judge_rows(&mut self, gateway: &Channel, rows: &Table, sink: crate::frozen::Sink<'_>) -> Result<()> {
        // With no times to tell the gateway which rows it learnt from, they are kept from it.
        let learnt = self.learnt.as_ref().filter(|_| rows.time().is_none()).map_or(0, |it| it.row_count as usize);
        if learnt > 0 {
            let states = Texts::from_codes(vec![0; learnt], [State::Learning.to_string()]);
            count_states(&states, &mut self.series.findings.row_counts);
            sink(Table::new(vec![Column::texts("state", states)])?, &rows.slice(0..learnt))?;
        }
        self.series.judge(gateway, &rows.slice(learnt..rows.rows()), sink).await
    }
}

fn count_states(states: &Texts, counts: &mut BTreeMap<String, u64>) {
    for (code, state) in states.names().iter().enumerate() {
        match states.codes().iter().filter(|&&it| it as usize == code).count() {
            0 => {}
            count => *counts.entry(state.clone()).or_default() += count as u64,
        }
    }
}

/// Lets a server's other calls go on meanwhile. The work borrows its input, so it cannot move to another thread.
fn blocking<T>(work: impl FnOnce() -> T) -> T {
    match tokio::runtime::Handle::current().runtime_flavor() {
        tokio::runtime::RuntimeFlavor::MultiThread => tokio::task::block_in_place(work),
        _ => work(),
    }
}
