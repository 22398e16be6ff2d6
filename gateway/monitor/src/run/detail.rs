//! One unit's readings and results over a period, for charts.

use std::ops::Range;

use itertools::Itertools;
use strum::VariantArray;
use subcool_condition::Level;
use subcool_core::{Millis, Result, State};
use subcool_proto::{DetectOptions, Findings, RowDetail};
use subcool_table::{Column, Table};

use super::Fleet;
use crate::frozen::Series;
use crate::period::within;
use crate::record::history::JudgedDay;
use crate::watch::unit_of_measure;

/// Half the width of the band around an expected value, in healthy deviations.
const BAND: f32 = 3.0;

type Part = fn(&Level) -> f32;

impl Fleet {
    /// A unit's rows in `period`, from the files that are still there.
    pub async fn readings(&self, unit: &str, period: Range<Millis>) -> Result<Table> {
        Ok(within(&self.run.read_since(self.unit(unit)?, period.start).await?.table, period))
    }

    /// Results in the columns of `Detect` under `ROW_DETAIL_SENSORS`: a row for each day from the history or, for a
    /// unit that a frozen baseline judges, a row for each reading that is still there.
    pub async fn detail(&self, unit: &str, period: Range<Millis>) -> Result<(Findings, Table)> {
        let (days, view) =
            (self.record().days(unit, period.clone()).await?, self.record().unit(unit, self.start()).await?);
        let findings = view.outcome.findings.unwrap_or_default();
        if findings.model.is_empty() || days.iter().any(|day| !day.verdict.levels.is_empty()) {
            return Ok((findings, daily_table(&days)?));
        }
        let options = DetectOptions { detail: RowDetail::Sensors.into(), ..self.unit(unit)?.group.options.clone() };
        let (mut series, mut results) = (Series::new(unit, &findings.model, &options), Vec::new());
        let mut keep = |rows, _: &Table| {
            results.push(rows);
            Ok(())
        };
        series.judge(&self.run.gateway, &self.readings(unit, period).await?, &mut keep).await?;
        Ok((Findings { evidence: series.findings.evidence, ..findings }, Table::concat(&results)?))
    }
}

fn daily_table(days: &[JudgedDay]) -> Result<Table> {
    let state = |JudgedDay { verdict, .. }: &JudgedDay| {
        let observed = State::VARIANTS.iter().zip(&verdict.seconds).filter(|(_, seconds)| **seconds > 0.0);
        let rank =
            |(state, seconds): &(&State, &f32)| (state.is_verdict(), **state == State::Learning, **seconds as u32);
        observed.max_by_key(rank).map(|(&state, _)| <&str>::from(state))
    };
    let mut columns = vec![
        Column::time(days.iter().map(|it| it.day.first_time.midpoint(it.day.last_time)).collect_vec()),
        Column::texts("state", days.iter().map(state).collect()),
        Column::numbers("belief_fault", days.iter().map(|it| f64::from(it.verdict.belief_fault)).collect_vec()),
    ];
    let parts: [(&str, Part); 5] = [
        ("belief_", |it| ((it.measured - it.expected).abs() / (BAND * it.deviation) - 1.0).clamp(0.0, 1.0)),
        ("", |it| it.measured),
        ("expected_", |it| it.expected),
        ("low_", |it| it.expected - BAND * it.deviation),
        ("high_", |it| it.expected + BAND * it.deviation),
    ];
    for sensor in days.iter().flat_map(|day| &day.verdict.levels).map(|level| &level.sensor).unique() {
        let levels = days.iter().map(|day| day.verdict.levels.iter().find(|it| it.sensor == *sensor)).collect_vec();
        for (prefix, part) in parts {
            let values = levels.iter().map(|level| level.map_or(f32::NAN, part).into()).collect::<Vec<f64>>();
            let unit = if prefix == "belief_" { "" } else { unit_of_measure(sensor) };
            columns.push(Column::numbers(format!("{prefix}{sensor}"), values).with_unit(unit));
        }
    }
    Table::new(columns)
}
