//! Objects in the store that are damaged or do not belong there.

use subcool_proto::UnitStatus;

use crate::site::*;

/// Two groups of one unit, over two nights, with a third night's files waiting.
async fn two_groups() -> Site {
    let mut site = Site::new();
    site.manifest += "exclude = ['other']\n[[group]]\nname = 'others'\ndata = 'data/{unit}/*'\nexclude = ['ch']";
    for (night, period) in [0..REPAIR, REPAIR..REPAIR + 1, REPAIR + 1..REPAIR + 2].into_iter().enumerate() {
        site.deliver("ch", &LEAKING, period.clone()).await;
        site.deliver("other", &HEALTHY, period).await;
        if night < 2 {
            site.run().await;
        }
    }
    site
}

#[tokio::test]
async fn any_one_damaged_object_is_got_over_while_the_files_are_there() {
    let mut calm = two_groups().await;
    let count = calm.objects("fleets").await.len();
    let leak = incidents(&calm.run().await).remove(0);
    for position in 0..count {
        let mut site = two_groups().await;
        let key = site.objects("fleets").await.into_keys().nth(position).unwrap();
        site.write_bytes(key.as_ref(), "damaged").await;
        site.write_bytes("fleets/site/cohorts/0/.DS_Store", "").await;
        site.run().await;
        // A row from long ago makes the run read all of the history.
        site.write("data/ch/again.parquet", &days(&chiller(0, Vec::new()), 1..2)).await;
        let outcome = site.run().await;
        assert_eq!(
            ["ch", "other"].map(|it| unit(&outcome, it).status()),
            [UnitStatus::Faulty, UnitStatus::Healthy],
            "{key}"
        );
        assert_eq!(incidents(&outcome), std::slice::from_ref(&leak), "{key}");
    }
}

#[tokio::test]
async fn a_history_that_is_lost_fails_its_unit_keeps_its_incident_and_can_be_restored() {
    let mut site = two_groups().await;
    let leak = incidents(&site.run().await).remove(0);
    site.delete("data").await;
    let mut packs = site.objects("fleets/site/cohorts/0").await;
    packs.retain(|key, _| key.extension() == Some("pack"));
    for key in packs.keys() {
        site.write_bytes(key.as_ref(), "damaged").await;
    }
    site.deliver("ch", &LEAKING, REPAIR + 2..DAYS).await;
    site.deliver("other", &HEALTHY, REPAIR + 2..DAYS).await;
    let outcome = site.run().await;
    assert_eq!(["ch", "other"].map(|it| unit(&outcome, it).status()), [UnitStatus::Failed, UnitStatus::Healthy]);
    assert!(unit(&outcome, "ch").reason.contains("is damaged"));
    assert_only(&outcome, &leak);

    for (key, bytes) in packs {
        site.write_bytes(key.as_ref(), bytes).await;
    }
    let restored = site.run().await;
    assert_only(&restored, &leak);
    assert_eq!((unit(&restored, "ch").status(), unit(&restored, "ch").new_rows), (UnitStatus::Faulty, 9 * ROWS_A_DAY));
}
