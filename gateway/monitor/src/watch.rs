//! Takes siblings through the watch day by day, and turns what it finds into incidents.

use std::collections::BTreeMap;

use itertools::Itertools;
use prost::Message;
use subcool_condition::{Finding, Level, Notes, UnitDay, Verdict, Watch};
use subcool_core::{Millis, Result, incident_id};
use subcool_hvac::unit_of_measure;
use subcool_incidents::finding_in_words;
use subcool_proto::time::{duration, timestamp};
use subcool_proto::{Incident, Symptom};

use crate::record::stored::Entry;

/// One unit's days to be judged.
#[derive(Debug)]
pub(crate) struct Track<'a> {
    pub unit: &'a str,
    pub notes: Notes,
    /// Rising. Each gets its verdict.
    pub entries: &'a mut [Entry],
}

/// Calls `judge` for each day, rising, with the units that have it, by name, and with the positions of their tracks.
pub(crate) fn each_day(
    tracks: &mut [Track],
    mut judge: impl FnMut(Millis, &[UnitDay], &[usize]) -> Result<Vec<Verdict>>,
) -> Result<()> {
    let mut days = BTreeMap::<Millis, (Vec<usize>, Vec<usize>)>::new();
    for (position, track) in tracks.iter().enumerate().sorted_by_key(|(_, track)| track.unit) {
        for (index, entry) in track.entries.iter().enumerate() {
            days.entry(entry.start).or_default().extend([(position, index)]);
        }
    }
    for (start, (positions, indices)) in days {
        let places = || positions.iter().copied().zip(indices.iter().copied());
        let summaries: Vec<_> =
            places().map(|(track, index)| tracks[track].entries[index].decode_day()).try_collect()?;
        let units = positions.iter().map(|&track| &tracks[track]).zip(&summaries);
        let units = units.map(|(track, day)| UnitDay { name: track.unit, day, notes: &track.notes }).collect_vec();
        for ((track, index), verdict) in places().zip(judge(start, &units, &positions)?) {
            tracks[track].entries[index].verdict = verdict.encode_to_vec().into();
        }
    }
    Ok(())
}

/// A unit's findings, by their start, each with an id that the same days would give it again.
pub(crate) fn incidents(watch: &Watch, unit: &str) -> Vec<Incident> {
    let mut incidents: Vec<Incident> = Vec::new();
    for finding in watch.findings(unit).into_iter().sorted_by_key(|finding| (finding.start, finding.number)) {
        let mut id = incident_id(unit, finding.start, &format!("{}{}", finding.circuit, finding.point));
        while incidents.iter().any(|other| other.id == id) {
            id = incident_id(unit, finding.start, &id);
        }
        incidents.push(Incident { id, unit: unit.to_owned(), ..describe(finding) });
    }
    incidents
}

fn describe(finding: Finding) -> Incident {
    let symptom = |Level { sensor, measured, expected, deviation, .. }: Level| Symptom {
        unit: unit_of_measure(&sensor).to_owned(),
        sensor,
        measured: measured.into(),
        expected: expected.into(),
        deviations: ((measured - expected) / deviation).into(),
    };
    let mut incident = Incident {
        start_time: Some(timestamp(finding.start)),
        raise_time: Some(timestamp(finding.raised)),
        last_evidence_time: Some(timestamp(finding.last_evidence)),
        end_time: finding.end.map(timestamp),
        fault: finding.fault,
        confidence: finding.confidence,
        runner_up: finding.runner_up,
        runner_up_confidence: finding.runner_up_confidence,
        severity: finding.severity.cast_signed(),
        check_first: finding.check_first,
        symptoms: finding.symptoms.into_iter().map(symptom).collect(),
        fault_duration: Some(duration(finding.fault_time)),
        extra_energy_kwh: finding.extra_energy,
        circuit: finding.circuit,
        point: finding.point,
        description: finding.description,
        signs: finding.signs,
        energy_basis: finding.energy_basis,
        named_by: finding.named_by,
        ..Default::default()
    };
    incident.finding = finding_in_words(&incident);
    incident
}
