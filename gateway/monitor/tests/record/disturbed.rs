//! However the readings are cut, delivered and run, nothing that was reported is lost, and the result is the same.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use subcool_core::{DAY, MINUTE, Millis};
use subcool_monitor::RunOptions;
use subcool_proto::{FleetOutcome, Incident, Shard};
use subcool_simulator::{Defect, Fault};
use subcool_store::Key;
use subcool_table::Table;

use crate::site::*;

const SEEDS: u64 = 12;
const NIGHTS: usize = 10;

const TWO_GROUPS: &str = "exclude = ['b-*']\n[[group]]\nname = 'b'\ndata = 'data/{unit}/*'\nexclude = ['a-*']";

fn units() -> Vec<(&'static str, Table)> {
    let fouled = chiller(2, vec![Fault::new(Defect::CondenserFouling(0.5), day(20))]);
    let units = [("a-leaking", LEAKING.clone()), ("a-sound", chiller(1, Vec::new())), ("b-repaired", REPAIRED.clone())];
    units.into_iter().chain([("b-fouled", fouled)]).collect()
}

/// Cuts each unit's readings anywhere, and gives each piece the nights on which it comes: some late, and some twice.
fn deliveries(units: &[(&str, Table)], dice: &mut Pcg64) -> Vec<Vec<(String, Table)>> {
    let mut nights = vec![Vec::new(); NIGHTS];
    for (unit, readings) in units {
        let cuts = (0..dice.random_range(3..12)).map(|_| dice.random_range(day(1)..day(DAYS - 1)) / MINUTE * MINUTE);
        let cuts: Vec<Millis> = cuts.chain([day(0), day(DAYS)]).sorted().collect();
        for (number, (&from, &to)) in cuts.iter().tuple_windows().enumerate() {
            let overlap = if dice.random_bool(0.3) { dice.random_range(0..2 * DAY) } else { 0 };
            let due = if number == 0 { 0 } else { ((to - day(0) - 1) * NIGHTS as i64 / (DAYS * DAY)) as usize };
            for copy in 0..dice.random_range(1..=2) {
                let delay = if dice.random_bool(0.3) && number + copy > 0 { dice.random_range(1..5) } else { 0 };
                let file = (format!("data/{unit}/{number}-{copy}.parquet"), between(readings, from - overlap..to));
                nights[(due + delay).min(NIGHTS - 1)].push(file);
            }
        }
    }
    nights
}

/// Runs, and then leaves in the store only what a run that was killed part of the way through its writes would have.
async fn run_and_kill(site: &mut Site, dice: &mut Pcg64) {
    let before = site.objects("fleets").await;
    site.run().await;
    let step = |key: &Key| match key.extension() {
        _ if key.as_ref().contains("/rosters/") => 0,
        Some("pack") => 1,
        Some("head") => 2,
        Some("copy") => 4,
        _ => 3,
    };
    let (mut written, steps) = (site.objects("fleets").await, dice.random_range(0..=4));
    written.retain(|key, _| step(key) <= steps);
    site.delete("fleets").await;
    for (key, bytes) in before.into_iter().chain(written) {
        site.write_bytes(key.as_ref(), bytes).await;
    }
}

async fn run_in_shards(site: &mut Site, night: usize, dice: &mut Pcg64) {
    let count = dice.random_range(2..4);
    let mut shards = (0..count).collect_vec();
    shards.shuffle(dice);
    for index in shards {
        let (run_id, shard) = (Some(night.to_string()), Some(Shard { index, count }));
        site.run_with(RunOptions { run_id, shard, ..Default::default() }).await;
    }
}

/// All that an open incident says, but for what the record gives it once and for all.
fn open_ones(outcome: &FleetOutcome) -> Vec<Incident> {
    let open = incidents(outcome).into_iter().filter(|incident| incident.end_time.is_none());
    let open = open.map(|it| Incident { id: String::new(), start_time: None, raise_time: None, ..it });
    open.sorted_by_key(|it| (it.unit.clone(), it.fault.clone(), it.point.clone())).collect()
}

#[tokio::test]
async fn no_disturbance_loses_an_incident_or_changes_the_open_ones() {
    let (units, mut calm) = (units(), Site::new());
    calm.manifest += TWO_GROUPS;
    for (unit, readings) in &units {
        calm.deliver(unit, readings, 0..DAYS).await;
    }
    let expected = open_ones(&calm.run().await);
    assert_eq!(expected.iter().map(|it| &*it.unit).dedup().collect_vec(), ["a-leaking", "b-fouled"]);

    for seed in 0..SEEDS {
        let (mut dice, mut site) = (Pcg64::seed_from_u64(seed), Site::new());
        site.manifest += TWO_GROUPS;
        let (mut reported, mut paused) = (BTreeMap::new(), Vec::new());
        for (night, files) in deliveries(&units, &mut dice).into_iter().enumerate() {
            for (path, rows) in files {
                site.write(&path, &rows).await;
            }
            match dice.random_range(0..5) {
                0 => run_and_kill(&mut site, &mut dice).await,
                1 => paused.push(site.open(RunOptions::default()).await.unwrap()),
                _ => {}
            }
            match dice.random_range(0..8) {
                0 | 1 => run_in_shards(&mut site, night, &mut dice).await,
                2 => drop(site.run_fresh().await),
                _ => drop(site.run().await),
            }
            if dice.random_bool(0.6) {
                site.delete("data").await;
            }
            if let Some(overtaken) = paused.pop_if(|_| dice.random_bool(0.5)) {
                site.finish(&overtaken).await;
            }

            let standing: BTreeMap<_, _> =
                incidents(&site.standing().await).into_iter().map(|it| (it.id, it.raise_time)).collect();
            assert!(reported.iter().all(|(id, raised)| standing.get(id) == Some(raised)), "seed {seed}, night {night}");
            reported = standing;
        }
        let outcome = site.standing().await;
        assert_eq!(open_ones(&outcome), expected, "seed {seed}");
        assert_eq!(outcome.summary.unwrap().failed, 0, "seed {seed}");
        let opened = site.events("").await.into_iter().filter(|event| event.kind == "opened");
        let opened = opened.map(|event| event.incident_id).sorted().collect_vec();
        assert_eq!(opened, Vec::from_iter(BTreeSet::from_iter(reported.into_keys())), "seed {seed}");
    }
}
