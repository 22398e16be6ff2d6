//! Brings a unit's ledger up to date with what its detector now finds.

use itertools::Itertools;
use subcool_core::{Error, Millis, Result, day_after};
use subcool_incidents::{EventKind, Judgement};
use subcool_proto::Event;
use subcool_runtime::{count_incident, count_rows};

use super::update::Update;
use super::{Run, Unit};
use crate::period::within;
use crate::record::standing::row_counts;
use crate::refining::{ballot, vote};

impl Run {
    /// Lets the group's trained model vote on each finding of the watch that has new evidence.
    pub(super) async fn refine(&self, unit: &Unit, update: &mut Update) -> Result<()> {
        let (model, record) = (&unit.group.options.diagnosis_model, &mut update.record);
        let Some((findings, _)) = update.findings.as_mut().filter(|_| record.series.is_none()) else { return Ok(()) };
        record.refinements.retain(|id, _| !model.is_empty() && findings.iter().any(|finding| finding.id == *id));
        let periods = findings.iter().map(|it| ballot(it, findings).filter(|_| !model.is_empty())).collect_vec();
        let mut outcome = Ok(());
        for (finding, period) in findings.iter_mut().zip(periods) {
            let is_new = |end: Millis| update.new_days.iter().any(|&day| (day..day_after(day)).contains(&(end - 1)));
            if let Some(period) = period.filter(|period| is_new(period.end) && outcome.is_ok()) {
                let voted = async {
                    let rows = within(&self.read_since(unit, period.start).await?.table, period);
                    if rows.rows() > 0 {
                        match vote(&self.gateway, model, &record.baseline.model, &rows).await? {
                            Some(refinement) => record.refinements.insert(finding.id.clone(), refinement),
                            None => record.refinements.remove(&finding.id),
                        };
                    }
                    Ok::<_, Error>(())
                };
                outcome = voted.await.map_err(|error| error.about("its diagnosis model"));
            }
            record.refinements.get(&finding.id).inspect(|refinement| refinement.apply(finding));
        }
        outcome
    }

    /// Brings the unit's ledger up to date, and gives the events.
    pub(super) fn conclude(&self, unit: &Unit, update: &mut Update) -> Vec<Event> {
        let (now, price, record) = (self.now, unit.group.options.energy_price, &mut update.record);
        let mut events = record.ledger.unshelve(now);
        if let Some((mut findings, since)) = update.findings.take() {
            findings
                .iter_mut()
                .for_each(|it| it.extra_cost = it.extra_energy_kwh.zip(price).map(|(kwh, price)| kwh * price));
            let (last_row, new_days) = (record.intake.last_row.unwrap_or(now), &update.new_days);
            let judgement = Judgement { findings, since, last_row, new_days, is_fresh: self.is_fresh, now };
            events.append(&mut record.ledger.reconcile(judgement));
        }
        // `Detect` does its own counting.
        if record.series.is_none() {
            let new_days = record.recent_days.iter().filter(|day| update.new_days.binary_search(&day.start).is_ok());
            row_counts(new_days).for_each(|(state, count)| count_rows(state.into(), count as usize));
            let opened = events.iter().filter(|event| event.kind.parse() == Ok(EventKind::Opened));
            opened.flat_map(|event| &event.incident).for_each(|incident| count_incident(&incident.fault));
        }
        record.ledger.reprice(price);
        if let Some(silence) = record.silence(now).filter(|_| !record.intake.is_told_silent) {
            record.intake.is_told_silent = true;
            events.push(record.ledger.tell_of_unit(
                &unit.name,
                EventKind::Silent,
                format!("The unit is silent: {silence}."),
                now,
            ));
        }
        events
    }
}
