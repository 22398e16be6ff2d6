use std::collections::BTreeMap;
use std::ops::AddAssign;

use subcool_proto::Findings;
use subcool_proto::time::timestamp_millis;

/// Adds the findings of the next step of a series to those of the steps before.
pub fn merge(total: &mut Findings, next: Findings) {
    for incident in next.incidents {
        match total.incidents.iter_mut().rfind(|known| known.id == incident.id) {
            Some(known) => *known = incident,
            None => total.incidents.push(incident),
        }
    }
    // A slow fault may be raised after one that started later.
    total.incidents.sort_by_key(|it| [it.start_time, it.raise_time].map(|time| time.map(timestamp_millis)));
    for day in next.days {
        match total.days.last_mut().filter(|last| last.start_time == day.start_time) {
            Some(last) => add(&mut last.seconds, day.seconds),
            None => total.days.push(day),
        }
    }
    add(&mut total.row_counts, next.row_counts);
    add(&mut total.dropped_readings, next.dropped_readings);
    total.skipped_rows += next.skipped_rows;
    total.last_row_time = next.last_row_time.or(total.last_row_time);
    total.notes.extend(next.notes);
    total.notes.sort_unstable();
    total.notes.dedup();
    total.model = next.model;
    total.evidence = next.evidence;
    total.missing_sensors = next.missing_sensors;
}

fn add<T: AddAssign + Default>(total: &mut BTreeMap<String, T>, more: BTreeMap<String, T>) {
    for (name, amount) in more {
        *total.entry(name).or_default() += amount;
    }
}
