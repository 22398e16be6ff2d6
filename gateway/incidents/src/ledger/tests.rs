use subcool_proto::{Action, ActionKind, Severity};

use super::*;

const NOW: Millis = 1000 * DAY;

/// Raised a day after `start`, and with evidence up to `last`.
fn finding(fault: &str, start: Millis, last: Millis) -> Incident {
    Incident {
        id: subcool_core::incident_id("ch", start * DAY, ""),
        unit: "ch".into(),
        fault: fault.into(),
        start_time: Some(timestamp(start * DAY)),
        raise_time: Some(timestamp((start + 1) * DAY)),
        last_evidence_time: Some(timestamp(last * DAY)),
        severity: Severity::Medium.into(),
        extra_energy_kwh: Some(10.0 * (last - start) as f64),
        ..Default::default()
    }
}

fn ended(finding: Incident) -> Incident {
    Incident { end_time: finding.last_evidence_time, ..finding }
}

fn severe(finding: Incident) -> Incident {
    Incident { severity: Severity::High.into(), ..finding }
}

/// The kinds of the events, after a run that read `days`.
fn judge(ledger: &mut Ledger, findings: &[Incident], days: Range<Millis>) -> Vec<String> {
    let new_days: Vec<_> = days.clone().map(|day| day * DAY).collect();
    let (findings, last_row) = (findings.to_vec(), days.end * DAY);
    let judgement = Judgement { findings, since: 0, last_row, new_days: &new_days, is_fresh: false, now: NOW };
    let kind = |event: Event| if event.historic { format!("({})", event.kind) } else { event.kind };
    ledger.reconcile(judgement).into_iter().map(kind).collect()
}

fn leaking() -> Ledger {
    let mut ledger = Ledger::default();
    assert_eq!(judge(&mut ledger, &[finding("leak", 10, 20)], 0..20), ["opened"]);
    ledger
}

fn act(ledger: &mut Ledger, kind: ActionKind, day: Millis, fault: &str) -> Result<Event, subcool_core::Error> {
    let (incident_id, time) = (first(ledger).id, Some(timestamp(day * DAY)));
    let action = Action { kind: kind.into(), incident_id, time, fault: fault.into(), ..Default::default() };
    check_action(&action)?;
    ledger.allow(&action, NOW, 20 * DAY)?;
    Ok(ledger.apply(&action, NOW, 20 * DAY))
}

fn first(ledger: &Ledger) -> Incident {
    ledger.incidents(NOW, Some(50 * DAY)).remove(0)
}

#[test]
fn an_incident_keeps_its_id_and_start_when_the_past_is_judged_otherwise() {
    let mut ledger = leaking();
    let reported = first(&ledger);
    let again = [ended(finding("fouling", 2, 5)), severe(finding("restriction", 12, 21))];
    assert_eq!(judge(&mut ledger, &again, 20..21), ["renamed", "escalated"]);
    assert!(judge(&mut ledger, &again, 20..21).is_empty());
    let [now] = &ledger.incidents(NOW, None)[..] else { panic!("{ledger:?}") };
    assert_eq!((&now.id, now.start_time, &*now.fault), (&reported.id, reported.start_time, "restriction"));
}

#[test]
fn late_readings_may_add_to_the_past_and_each_change_is_told() {
    let mut ledger = leaking();
    let again = [ended(finding("fouling", 2, 5)), finding("leak", 7, 20)];
    assert_eq!(judge(&mut ledger, &again, 1..9), ["opened", "ended", "backdated"]);
    assert_eq!(judge(&mut ledger, &[], 20..21), ["ended"]);
    assert_eq!(judge(&mut ledger, &[finding("leak", 7, 22)], 21..22), ["reopened"]);
    assert_eq!((ledger.incidents(NOW, None).len(), ledger.timeline().len()), (2, 6));
}

#[test]
fn what_ended_long_before_it_was_found_is_historic() {
    let findings = [ended(finding("fouling", 2, 5)), ended(finding("leak", 90, 97))];
    assert_eq!(judge(&mut Ledger::default(), &findings, 0..100), ["(opened)", "(ended)", "opened", "ended"]);
}

#[test]
fn a_repair_is_fixed_with_its_saving_or_fails() {
    let mut ledger = leaking();
    act(&mut ledger, ActionKind::Repaired, 20, "").unwrap();
    assert!(judge(&mut ledger, &[finding("leak", 10, 21)], 20..22).is_empty());
    assert_eq!(first(&ledger).state(), IncidentState::Verifying);

    let mut failed = ledger.clone();
    assert_eq!(judge(&mut failed, &[finding("leak", 10, 24)], 22..25), ["repair_failed"]);
    assert_eq!(first(&failed).state(), IncidentState::New);

    assert_eq!(judge(&mut ledger, &[ended(finding("leak", 10, 20))], 22..25), ["ended"]);
    ledger.reprice(Some(0.5));
    ledger.reprice(Some(9.0));
    let fixed = first(&ledger);
    // 10 kWh a day, for the 30 days from the repair to the last reading.
    assert_eq!(
        (fixed.state(), fixed.saved_energy_kwh, fixed.saved_cost),
        (IncidentState::Fixed, Some(300.0), Some(150.0))
    );
}

#[test]
fn a_dismissed_finding_comes_back_only_when_it_is_worse() {
    let mut ledger = leaking();
    act(&mut ledger, ActionKind::Dismiss, 0, "").unwrap();
    assert!(judge(&mut ledger, &[finding("leak", 10, 25)], 20..25).is_empty());
    assert!(judge(&mut ledger, &[finding("leak", 11, 26)], 25..26).is_empty());
    assert!(act(&mut ledger, ActionKind::Acknowledge, 0, "").unwrap_err().to_string().contains("ended as dismissed"));
    assert_eq!(judge(&mut ledger, &[severe(finding("leak", 10, 30))], 26..30), ["opened"]);
    assert!(judge(&mut ledger, &[severe(finding("leak", 10, 31))], 30..31).is_empty());
    let [dismissed, worse] = &ledger.incidents(NOW, None)[..] else { panic!("{ledger:?}") };
    assert!(dismissed.id != worse.id && !is_open(dismissed) && is_open(worse));
}

#[test]
fn a_confirmed_name_stands_and_shelving_runs_out() {
    let mut ledger = leaking();
    act(&mut ledger, ActionKind::Confirm, 0, "stuck_valve").unwrap();
    assert!(act(&mut ledger, ActionKind::Shelve, 999, "").is_err());
    act(&mut ledger, ActionKind::Shelve, 1005, "").unwrap();
    assert!(judge(&mut ledger, &[finding("restriction", 10, 21)], 20..21).is_empty());
    let shelved = first(&ledger);
    assert_eq!((&*shelved.fault, shelved.state()), ("stuck_valve", IncidentState::Shelved));
    assert_eq!(ledger.incidents(1005 * DAY, None)[0].state(), IncidentState::New);
    assert_eq!([1004, 1005, 1006].map(|day| ledger.unshelve(day * DAY).len()), [0, 1, 0]);
}
