//! Pushed readings are judged as files are.

use subcool_core::HOUR;
use subcool_live::Inbox;
use subcool_monitor::{Manifest, Place};
use subcool_proto::FleetOutcome;

use crate::site::*;

#[tokio::test]
async fn pushed_readings_give_the_incidents_of_files_however_they_come() {
    let mut files = Site::new();
    files.deliver("ch", &LEAKING, 0..DAYS).await;
    let found = |outcome: &FleetOutcome| {
        incidents(outcome).into_iter().map(|it| (it.fault, it.start_time, it.end_time)).collect::<Vec<_>>()
    };
    let expected = found(&files.run().await);
    assert_eq!(expected.len(), 1);

    let mut live = Site::new();
    live.manifest = MANIFEST.replace("data = \"data/{unit}/*\"", "live = true");
    let groups = Manifest::parse(&live.manifest).unwrap().live_groups(&Place::Within(live.store.clone())).await;
    let inbox = Inbox::open(&live.store, "site", groups.unwrap()).unwrap();
    // The cuts fall inside days, one piece comes late, and one comes twice.
    let cuts = [day(0), day(5) + 7 * HOUR, day(5) + 9 * HOUR, day(20) + HOUR, day(DAYS)];
    let mut new_rows = 0;
    for piece in [0, 2, 1, 3, 2] {
        let rows = between(&LEAKING, cuts[piece]..cuts[piece + 1]);
        assert_eq!(inbox.write_table("chillers", "ch", rows.to_ipc()).await.unwrap().refused, 0);
        new_rows = live.run().await.summary.unwrap().new_rows;
    }
    assert_eq!((found(&live.run().await), new_rows), (expected, 0));
}
