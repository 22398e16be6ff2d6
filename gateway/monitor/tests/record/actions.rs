//! From a finding to a verified repair.

use subcool_core::{DAY, ErrorKind, HOUR, Millis};
use subcool_monitor::RunOptions;
use subcool_proto::time::timestamp;
use subcool_proto::{Action, ActionKind, Incident, IncidentState, UnitStatus};
use subcool_table::Table;

use crate::site::*;

fn action(kind: ActionKind, incident: &Incident, time: Millis) -> Action {
    let (incident_id, by) = (incident.id.clone(), "technician".into());
    Action { kind: kind.into(), incident_id, by, time: Some(timestamp(time)), ..Default::default() }
}

async fn act(site: &Site, action: Action) -> IncidentState {
    site.record().act(action, site.now).await.unwrap().incident.unwrap().state()
}

#[tokio::test]
async fn a_repair_is_verified_by_the_readings_that_follow() {
    let (mut site, leak) = Site::with_a_leak().await;
    assert_eq!(act(&site, action(ActionKind::Repaired, &leak, day(REPAIR))).await, IncidentState::Verifying);
    assert_eq!(incidents(&site.run().await)[0].state(), IncidentState::Verifying);
    site.deliver("ch", &REPAIRED, REPAIR..DAYS).await;
    for outcome in [site.run().await, site.run_fresh().await] {
        let [fixed] = &incidents(&outcome)[..] else { panic!("{outcome:?}") };
        assert_eq!((&fixed.id, fixed.state()), (&leak.id, IncidentState::Fixed));
        // It leaked for nine days, and has been sound for eleven.
        let share = fixed.saved_energy_kwh.unwrap() / fixed.extra_energy_kwh.unwrap();
        assert!((1.1..1.5).contains(&share), "{fixed:?}");
    }
    assert_eq!(site.event_kinds().await, ["opened", "repaired", "ended"]);
}

#[tokio::test]
async fn a_repair_that_changed_nothing_comes_back() {
    let (mut site, leak) = Site::with_a_leak().await;
    act(&site, action(ActionKind::Repaired, &leak, day(REPAIR) + 9 * HOUR)).await;
    site.deliver("ch", &LEAKING, REPAIR..DAYS).await;
    let outcome = site.run().await;
    assert_only(&outcome, &leak);
    assert_eq!(incidents(&outcome)[0].state(), IncidentState::New);
    assert_eq!(site.event_kinds().await, ["opened", "repaired", "repair_failed"]);
}

#[tokio::test]
async fn a_dismissed_finding_does_not_return_on_the_same_evidence() {
    let (mut site, leak) = Site::with_a_leak().await;
    act(&site, action(ActionKind::Dismiss, &leak, 0)).await;
    assert_eq!(unit(&site.run().await, "ch").status(), UnitStatus::Healthy);
    site.deliver("ch", &LEAKING, REPAIR..DAYS).await;
    for outcome in [site.run().await, site.run_fresh().await] {
        assert_eq!(unit(&outcome, "ch").status(), UnitStatus::Healthy);
        assert_eq!(incidents(&outcome).iter().map(Incident::state).collect::<Vec<_>>(), [IncidentState::Dismissed]);
    }
}

#[tokio::test]
async fn dismissing_an_incident_that_has_ended_leaves_a_later_one_open() {
    let twice = [days(&LEAKING, 0..21), days(&HEALTHY, 21..28), days(&LEAKING, 28..DAYS)];
    let (mut site, twice) = (Site::new(), Table::concat(&twice).unwrap());
    site.deliver("ch", &twice, 0..DAYS - 3).await;
    let found = incidents(&site.run().await);
    let [open, ended] = &found[..] else { panic!("{found:?}") };
    assert_eq!((open.end_time.is_none(), ended.end_time.is_some()), (true, true));
    act(&site, action(ActionKind::Dismiss, ended, 0)).await;
    site.deliver("ch", &twice, DAYS - 3..DAYS).await;
    let outcome = site.run().await;
    assert_eq!(unit(&outcome, "ch").status(), UnitStatus::Faulty);
    assert!(incidents(&outcome).iter().any(|it| it.id == open.id && it.end_time.is_none()));
}

#[tokio::test]
async fn actions_beside_a_running_job_and_beside_each_other_are_all_kept() {
    let (mut site, leak) = Site::with_a_leak().await;
    site.deliver("ch", &LEAKING, REPAIR..DAYS).await;
    let job = site.open(RunOptions::default()).await.unwrap();
    let note = |number: usize| Action { note: number.to_string(), ..action(ActionKind::Note, &leak, 0) };
    futures::future::join_all((0..5).map(|number| act(&site, note(number)))).await;
    act(&site, action(ActionKind::Shelve, &leak, site.now + DAY)).await;
    site.finish(&job).await;

    for outcome in [site.standing().await, site.run().await] {
        assert_eq!(incidents(&outcome)[0].state(), IncidentState::Shelved);
    }
    let timeline = site.record().incident(&leak.id, site.now).await.unwrap().timeline;
    assert_eq!(timeline.iter().filter(|event| event.kind == "noted" && event.by == "technician").count(), 5);
    site.now += DAY;
    assert_eq!(incidents(&site.run().await)[0].state(), IncidentState::New);
    assert_eq!(site.event_kinds().await[5..], ["noted", "shelved", "unshelved"]);
}

#[tokio::test]
async fn events_go_on_from_any_cursor() {
    let (mut site, leak) = Site::with_a_leak().await;
    act(&site, action(ActionKind::Acknowledge, &leak, 0)).await;
    site.deliver("ch", &REPAIRED, REPAIR..DAYS).await;
    site.deliver("second", &REPAIRED, 0..DAYS).await;
    site.run().await;
    let all = site.events("").await;
    assert!(all.len() >= 5, "{all:?}");
    for (position, event) in all.iter().enumerate() {
        assert_eq!(site.events(&event.id).await, all[position + 1..]);
    }
    for cursor in ["yesterday", "0000000099-000001-00000000"] {
        assert_eq!(site.record().events(cursor).await.err().unwrap().kind(), ErrorKind::InvalidInput);
    }
}
