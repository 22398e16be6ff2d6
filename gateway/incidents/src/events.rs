//! Events, as other systems are told of them.

use chrono::{DateTime, SecondsFormat};
use serde_json::{Value, json};
use strum::{Display, EnumString};
use subcool_proto::time::timestamp_millis;
use subcool_proto::{Event, Incident};

use crate::severity_name;

#[derive(Clone, Copy, Debug, Display, EnumString, PartialEq, Eq, PartialOrd, Ord)]
#[strum(serialize_all = "snake_case")]
pub enum EventKind {
    Opened,
    Reopened,
    RepairFailed,
    Escalated,
    Renamed,
    Backdated,
    Unshelved,
    Ended,
    Silent,
    Acknowledged,
    Shelved,
    Dismissed,
    Confirmed,
    Repaired,
    Noted,
    Serviced,
}

/// An event as a CloudEvents 1.0 JSON object.
pub fn cloud_event(event: &Event) -> Value {
    let (about, subject) = match &*event.incident_id {
        "" => ("unit", &event.unit),
        _ => ("incident", &event.incident_id),
    };
    // The source is a URI reference, and a fleet's name may hold anything.
    let escape = |byte: u8| match byte {
        b'-' | b'.' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    json!({
        "specversion": "1.0",
        "id": event.id,
        "source": format!("/subcool/fleets/{}", event.fleet.bytes().map(escape).collect::<String>()),
        "type": format!("subcool.{about}.{}", event.kind),
        "subject": subject,
        "time": instant(event.time),
        "datacontenttype": "application/json",
        "cursor": event.id,
        "data": {
            "fleet": event.fleet,
            "unit": event.unit,
            "text": event.text,
            "by": event.by,
            "note": event.note,
            "historic": event.historic,
            "incident": event.incident.as_ref().map(incident_json),
        },
    })
}

/// One line that says what an event is about, such as `ch-7: refrigerant_leak (high) opened`.
pub fn event_headline(event: &Event) -> String {
    let kind = event.kind.replace('_', " ");
    match &event.incident {
        Some(it) => format!("{}: {} ({}) {kind}", event.unit, it.fault, severity_name(it.severity())),
        None => format!("{}: {kind}", event.unit),
    }
}

/// With the names and the words of `incidents.csv`.
fn incident_json(incident: &Incident) -> Value {
    json!({
        "id": incident.id,
        "state": incident.state().to_string(),
        "fault": incident.fault,
        "confidence": incident.confidence,
        "severity": severity_name(incident.severity()),
        "circuit": incident.circuit,
        "point": incident.point,
        "start": instant(incident.start_time),
        "last_evidence": instant(incident.last_evidence_time),
        "end": instant(incident.end_time),
        "finding": incident.finding,
        "check_first": incident.check_first,
        "extra_energy_kwh": incident.extra_energy_kwh,
        "extra_cost": incident.extra_cost,
        "saved_kwh_per_day": incident.saved_kwh_per_day,
        "saved_energy_kwh": incident.saved_energy_kwh,
    })
}

fn instant(time: Option<prost_types::Timestamp>) -> Option<String> {
    Some(DateTime::from_timestamp_millis(timestamp_millis(time?))?.to_rfc3339_opts(SecondsFormat::AutoSi, true))
}
