//! Files that come late, twice, half copied, wrongly stamped or not at all.

use subcool_core::{DAY, HOUR};
use subcool_export::{Format, encode};
use subcool_monitor::RunOptions;
use subcool_proto::UnitStatus;
use subcool_table::{Column, TIME, Table};

use crate::site::*;

fn shifted(rows: &Table, by: i64) -> Table {
    let times: Vec<_> = rows.time().unwrap().iter().map(|time| time + by).collect();
    rows.select(|column| column.name != TIME).with_columns([Column::time(times)]).unwrap()
}

/// The history that the record has of the unit `ch`. A NaN in it does not equal itself, so it is compared as text.
async fn history(site: &Site) -> String {
    format!("{:?}", site.record().days("ch", day(0)..day(DAYS)).await.unwrap())
}

async fn undisturbed(readings: &Table) -> Site {
    let mut site = Site::new();
    site.deliver("ch", readings, 0..DAYS).await;
    site.run().await;
    site
}

#[tokio::test]
async fn files_that_end_at_local_midnight_and_are_deleted_give_the_history_of_one_file() {
    let mut site = Site::new();
    let mut new_rows = 0;
    for night in 0..=DAYS {
        let rows = between(&LEAKING, day(night - 1) + 5 * HOUR..day(night) + 5 * HOUR);
        site.write(&format!("data/ch/{night}.parquet"), &rows).await;
        new_rows += site.run().await.summary.unwrap().new_rows;
        site.delete("data").await;
    }
    assert_eq!(new_rows, DAYS as u64 * ROWS_A_DAY);
    assert!(history(&site).await == history(&undisturbed(&LEAKING).await).await);
    // Neither old generations nor a stretch for every night pile up.
    assert!(site.objects("fleets/site/cohorts").await.len() < 24);
}

#[tokio::test]
async fn a_week_that_comes_late_is_judged_as_if_it_had_come_in_time() {
    let (mut site, late) = (Site::new(), day(ONSET - 2) + 7 * HOUR..day(ONSET + 5) + 7 * HOUR);
    site.write("data/ch/early.parquet", &between(&LEAKING, day(0)..late.start)).await;
    site.write("data/ch/after.parquet", &between(&LEAKING, late.end..day(DAYS))).await;
    let reported = incidents(&site.run().await).remove(0);
    site.delete("data").await;
    site.write("data/ch/late.parquet", &between(&LEAKING, late)).await;

    let (found, in_time) = (incidents(&site.run().await), undisturbed(&LEAKING).await);
    let expected = incidents(&in_time.standing().await).remove(0);
    assert!(history(&site).await == history(&in_time).await);
    assert_eq!((found.len(), &found[0].id), (1, &reported.id));
    assert_eq!((found[0].start_time, found[0].extra_energy_kwh), (expected.start_time, expected.extra_energy_kwh));
    assert_eq!(site.event_kinds().await, ["opened", "backdated"]);
}

#[tokio::test]
async fn a_file_from_before_the_first_row_or_one_sent_again_leaves_the_incident() {
    let (mut site, leak) = Site::with_a_leak().await;
    site.deliver("ch", &LEAKING, 0..2).await;
    assert_only(&site.run().await, &leak);
    site.deliver("ch", &LEAKING, 2..5).await;
    let again = site.run().await;
    assert_only(&again, &leak);
    assert_eq!(again.summary.unwrap().new_rows, 0);
}

#[tokio::test]
async fn one_points_file_may_come_after_the_others() {
    let most = LEAKING.select(|column| column.name != "power");
    let few = LEAKING.select(|column| [TIME, "power", "chw_flow"].contains(&&*column.name));
    for [first, late] in [[&most, &few], [&few, &most]] {
        let mut site = Site::new();
        site.write("data/ch/first.parquet", first).await;
        site.run().await;
        site.write("data/ch/late.parquet", late).await;
        let outcome = site.run().await;
        let days = site.record().days("ch", day(0)..day(DAYS)).await.unwrap();
        assert!(days.iter().all(|it| it.day.trends.len() == LEAKING.sensors().count()), "{outcome:?}");
    }
}

#[tokio::test]
async fn a_growing_file_that_is_caught_half_copied_loses_nothing() {
    let mut site = Site::new();
    site.write("data/ch/all.csv", &days(&LEAKING, 0..REPAIR)).await;
    let leak = incidents(&site.run().await).remove(0);
    let whole = encode(Format::Csv, &LEAKING).unwrap();
    site.write_bytes("data/ch/all.csv", &whole[..whole.len() / 3]).await;
    assert_eq!(incidents(&site.run().await), std::slice::from_ref(&leak));
    site.write_bytes("data/ch/all.csv", whole).await;
    let outcome = site.run().await;
    assert_only(&outcome, &leak);
    assert_eq!(outcome.summary.unwrap().new_rows, (DAYS - REPAIR) as u64 * ROWS_A_DAY);
}

#[tokio::test]
async fn a_corrupt_file_fails_its_unit_but_hides_neither_its_incident_nor_its_other_files() {
    let (mut site, leak) = Site::with_a_leak().await;
    site.write_bytes("data/ch/empty.csv", "").await;
    assert_eq!(unit(&site.run().await, "ch").status(), UnitStatus::Faulty);

    site.write_bytes("data/ch/corrupt.parquet", "PAR1 and no more").await;
    site.deliver("ch", &LEAKING, REPAIR..REPAIR + 2).await;
    let outcome = site.run().await;
    for outcome in [&outcome, &site.run().await, &site.standing().await] {
        let unit = unit(outcome, "ch");
        assert!(unit.status() == UnitStatus::Failed && unit.reason.contains("corrupt.parquet"), "{unit:?}");
        assert_only(outcome, &leak);
    }
    assert_eq!(outcome.summary.unwrap().new_rows, 2 * ROWS_A_DAY);
    site.delete("data").await;
    assert_eq!(unit(&site.run().await, "ch").status(), UnitStatus::Faulty);
}

#[tokio::test]
async fn rows_stamped_years_away_are_set_aside_and_later_nights_are_judged() {
    let (mut site, leak) = Site::with_a_leak().await;
    let strays = [shifted(&days(&HEALTHY, 0..2), -2000 * DAY), shifted(&HEALTHY.slice(0..1), 1500 * DAY)];
    for (night, strays) in (REPAIR..).zip(strays) {
        site.write("data/ch/stray.parquet", &strays).await;
        let outcome = site.run().await;
        assert!(unit(&outcome, "ch").notes.iter().any(|note| note.contains("set aside")), "{outcome:?}");
        site.deliver("ch", &LEAKING, night..night + 1).await;
        let outcome = site.run().await;
        assert_only(&outcome, &leak);
        assert_eq!(outcome.summary.unwrap().new_rows, ROWS_A_DAY);
    }
}

#[tokio::test]
async fn when_the_whole_export_stops_no_unit_stays_healthy() {
    let mut site = Site::new();
    site.now += 400 * DAY;
    site.deliver("sound", &HEALTHY, 0..DAYS).await;
    site.deliver("ch", &LEAKING, 0..DAYS).await;
    assert_eq!(unit(&site.run().await, "sound").status(), UnitStatus::Healthy);
    site.now += 46 * HOUR;
    assert_eq!(unit(&site.run().await, "sound").status(), UnitStatus::Healthy);

    site.now += 3 * HOUR;
    let dry = RunOptions { dry: true, ..Default::default() };
    for outcome in [site.standing().await, site.run_with(dry).await, site.run().await, site.run().await] {
        let (sound, leaking) = (unit(&outcome, "sound"), unit(&outcome, "ch"));
        assert!(sound.status() == UnitStatus::NotJudged && sound.reason.contains("no readings after 2026-07-06"));
        assert!(leaking.status() == UnitStatus::Faulty && leaking.notes.contains(&sound.reason));
    }
    assert_eq!(site.event_kinds().await, ["opened", "silent", "silent"]);
}

#[tokio::test]
async fn a_point_that_is_logged_on_change_carries_over_the_night() {
    let mut site = Site::new();
    let with_status = |rows: Table, changes: &[(usize, f64)]| {
        let mut status = vec![f64::NAN; rows.rows()];
        changes.iter().for_each(|&(row, value)| status[row] = value);
        let is_kept = |column: &Column| !["run_status", "mode"].contains(&column.name.as_str());
        rows.select(is_kept).with_columns([Column::numbers("run_status", status)]).unwrap()
    };
    site.write("data/ch/0.csv", &with_status(days(&HEALTHY, 0..1), &[(0, 1.0), (3, 0.0), (20, 1.0)])).await;
    site.run().await;
    site.delete("data").await;
    site.write("data/ch/1.csv", &with_status(days(&HEALTHY, 1..2), &[])).await;
    site.run().await;
    let second = site.record().days("ch", day(1)..day(2)).await.unwrap().remove(0).day;
    let status = &second.trends.iter().find(|trend| trend.name == "run_status").unwrap().means;
    assert!(!status.is_empty() && status.iter().all(|&status| status == 1.0), "{status:?}");
}

#[tokio::test]
async fn yesterdays_run_cannot_undo_todays() {
    let mut site = Site::new();
    site.deliver("ch", &LEAKING, 0..ONSET).await;
    let yesterday = site.open(RunOptions::default()).await.unwrap();
    site.deliver("ch", &LEAKING, ONSET..REPAIR).await;
    site.run().await;
    for night in REPAIR..REPAIR + 3 {
        site.delete("data").await;
        site.deliver("ch", &LEAKING, night..night + 1).await;
        site.run().await;
    }
    let (record, today) = (site.record(), site.standing().await);
    assert!(record.claim_results("out", site.now, site.now).await.unwrap());

    assert_eq!(site.finish(&yesterday).await, today);
    assert_eq!(site.standing().await, today);
    assert_eq!(site.event_kinds().await, ["opened"]);
    assert!(!record.claim_results("out", yesterday.start(), site.now).await.unwrap());
}

#[tokio::test]
async fn units_with_odd_names_are_kept_apart_or_refused_by_name() {
    let (mut site, long) = (Site::new(), "冷".repeat(27));
    let names = ["Site 1: RTU", &long, "a@b"];
    for name in names {
        site.deliver(name, &HEALTHY, 0..8).await;
    }
    let outcome = site.run().await;
    assert!(names.iter().all(|name| unit(&outcome, name).status() == UnitStatus::Healthy), "{outcome:?}");

    site.manifest = MANIFEST.replace("data/{unit}/*", "sites/{unit}/{unit}.csv");
    for path in ["sites/north-1/ch.csv", "sites/north/1-ch.csv"] {
        site.write(path, &days(&HEALTHY, 0..1)).await;
    }
    let refusal = site.open(RunOptions::default()).await.unwrap_err().to_string();
    assert!(refusal.contains("north-1/ch.csv") && refusal.contains("north/1-ch.csv"), "{refusal}");
}

#[tokio::test]
async fn files_of_several_units_are_read_once() {
    for entry in ["data = 'all/*'\nread.unit_column = 'unit'", "data = 'all/*'\nseveral_units = true"] {
        let mut site = Site::new();
        site.manifest = MANIFEST.replace("data = \"data/{unit}/*\"", entry);
        for period in [0..ONSET, ONSET..DAYS] {
            let named = |(name, readings): (&str, &Table)| {
                let rows = days(readings, period.clone());
                let names = Column::texts("unit", vec![Some(name); rows.rows()].into_iter().collect());
                rows.with_columns([names]).unwrap()
            };
            let rows = Table::concat(&[("ch", &*LEAKING), ("sound", &*HEALTHY)].map(named)).unwrap();
            site.write(&format!("all/{}.parquet", period.start), &rows).await;
            assert_eq!(site.run().await.summary.unwrap().new_rows, rows.rows() as u64);
        }
        let outcome = site.run().await;
        assert_eq!(["ch", "sound"].map(|it| unit(&outcome, it).status()), [UnitStatus::Faulty, UnitStatus::Healthy]);
    }
}
