//! One unit's readings and results over a period, for charts.

use std::ops::Range;

use futures::future::BoxFuture;
use subcool_core::{Millis, Result, State};
use subcool_proto::time::timestamp;
use subcool_proto::{DetectOptions, EvidenceParameters, RowDetail};
use subcool_table::Table;

use super::Fleet;
use crate::frozen::Series;
use crate::period::within;
use crate::record::history::JudgedDay;

impl Fleet {
    /// A unit's rows in `period`, from the files that are still there.
    pub fn readings<'a>(&'a self, unit: &'a str, period: Range<Millis>) -> BoxFuture<'a, Result<Table>> {
        Box::pin(async move { Ok(within(&self.run.read_since(self.unit(unit)?, period.start).await?.table, period)) })
    }

    /// Judges the rows of `period` again by the frozen baseline `model`, under `ROW_DETAIL_SENSORS`. Gives the
    /// evidence's parameters, the results and those rows.
    pub async fn detail(
        &self,
        unit: &str,
        model: &str,
        period: Range<Millis>,
    ) -> Result<(Vec<EvidenceParameters>, Table, Table)> {
        let days = self.record().days(unit, period.clone()).await?;
        let has = |day: &JudgedDay, state: State| day.verdict.seconds.get(state as usize).is_some_and(|&it| it > 0.0);
        let unjudged = days.iter().take_while(|day| !has(day, State::Normal) && !has(day, State::Fault));
        let learnt = unjudged.filter(|day| has(day, State::Learning)).last();
        let options = DetectOptions {
            detail: RowDetail::Sensors.into(),
            learning_end_time: learnt.map(|it| timestamp(it.day.last_time)),
            ..self.unit(unit)?.group.options.clone()
        };
        let readings = self.readings(unit, period).await?;
        let (mut series, mut results) = (Series::new(unit, model, &options), Vec::new());
        let mut keep = |rows, _: &Table| {
            results.push(rows);
            Ok(())
        };
        series.judge(&self.run.gateway, &readings, &mut keep).await?;
        Ok((series.findings.evidence, Table::concat(&results)?, readings))
    }
}
