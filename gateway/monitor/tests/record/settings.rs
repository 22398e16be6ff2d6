//! Changes to the manifest, after the files have gone.

use subcool_monitor::RunOptions;
use subcool_proto::{IncidentState, Shard, UnitStatus};

use crate::site::*;

#[tokio::test]
async fn judging_afresh_does_not_learn_the_fault_as_normal() {
    let (mut site, leak) = Site::with_a_leak().await;
    site.deliver("ch", &LEAKING, REPAIR..DAYS).await;
    assert_only(&site.run_fresh().await, &leak);
    assert_eq!(site.event_kinds().await, ["opened"]);
}

#[tokio::test]
async fn a_new_price_costs_the_open_incident_and_leaves_one_that_has_ended() {
    let (mut site, leak) = Site::with_a_leak().await;
    site.manifest += "energy_price = 0.5\n";
    let priced = site.run().await;
    assert_only(&priced, &leak);
    assert_eq!(incidents(&priced)[0].extra_cost, Some(leak.extra_energy_kwh.unwrap() * 0.5));

    site.deliver("ch", &REPAIRED, REPAIR..DAYS).await;
    let ended = incidents(&site.run().await);
    assert_eq!(ended[0].state(), IncidentState::Cleared);
    site.manifest = site.manifest.replace("0.5", "2\nfalse_incidents_per_year = 100");
    assert_eq!(incidents(&site.run().await), ended);
}

#[tokio::test]
async fn a_new_baseline_leaves_earlier_incidents_as_they_were_reported() {
    let (mut site, leak) = Site::with_a_leak().await;
    site.deliver("ch", &REPAIRED, REPAIR..REPAIR + 2).await;
    site.manifest += "[group.unit_baselines]\nch = { from = 2026-06-26, to = 2026-07-20 }";
    site.run().await;
    site.deliver("ch", &REPAIRED, REPAIR + 2..DAYS).await;
    let [after] = &incidents(&site.run().await)[..] else { panic!("an incident has appeared or gone") };
    assert_eq!((&after.id, after.start_time, &after.fault), (&leak.id, leak.start_time, &leak.fault));
    assert_eq!((after.extra_energy_kwh, after.state()), (leak.extra_energy_kwh, IncidentState::Cleared));
}

#[tokio::test]
async fn a_unit_keeps_its_record_in_another_group_and_while_it_is_excluded() {
    let (mut site, leak) = Site::with_a_leak().await;
    site.deliver("other", &HEALTHY, 0..REPAIR).await;
    site.manifest += "exclude = ['ch']";
    assert_eq!([site.run().await.units.len(), site.standing().await.units.len()], [1, 1]);

    for (night, group) in (REPAIR..).zip(["renamed", "chillers", "renamed"]) {
        site.manifest = MANIFEST.replace("chillers", group);
        site.deliver("ch", &LEAKING, night..night + 1).await;
        let outcome = site.run().await;
        assert_only(&outcome, &leak);
        assert_eq!(unit(&outcome, "ch").group, group);
        assert_eq!(site.record().days("ch", day(0)..day(DAYS)).await.unwrap().len() as i64, night - 1);
    }
}

#[tokio::test]
async fn a_dry_run_shows_what_it_finds_and_stores_nothing() {
    let (mut site, _) = Site::with_a_leak().await;
    site.deliver("ch", &REPAIRED, REPAIR..DAYS).await;
    site.deliver("new", &HEALTHY, 0..DAYS).await;
    let before = site.objects("").await;
    let fleet = site.open(RunOptions { dry: true, ..Default::default() }).await.unwrap();
    assert_eq!(unit(&site.finish(&fleet).await, "ch").status(), UnitStatus::Healthy);
    assert_eq!(fleet.record().days("ch", day(0)..day(DAYS)).await.unwrap().len() as i64, DAYS - 2);
    assert!(site.objects("").await == before);
}

#[tokio::test]
async fn shards_that_disagree_on_their_number_are_refused() {
    let (mut site, _) = Site::with_a_leak().await;
    let shard = |count| RunOptions {
        run_id: Some("night".into()),
        shard: Some(Shard { index: 0, count }),
        ..Default::default()
    };
    site.run_with(shard(2)).await;
    assert!(site.open(shard(3)).await.unwrap_err().to_string().contains("started with 2 shards, not 3"));
}
