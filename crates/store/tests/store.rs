#![cfg(test)]

use std::fs;

use prost::Message;
use subcool_core::ErrorKind;
use subcool_proto::{ModelKind, ModelManifest, Promotion, StoredObject};
use subcool_store::Store;
use tempfile::{TempDir, tempdir};

fn local_store() -> (TempDir, Store) {
    let folder = tempdir().unwrap();
    let store = Store::open(folder.path().join("my models/../store").to_str().unwrap()).unwrap();
    (folder, store)
}

fn baseline(name: &str, seed: u64) -> ModelManifest {
    ModelManifest { name: name.into(), kind: ModelKind::Baseline.into(), seed, ..Default::default() }
}

#[tokio::test]
async fn the_newest_version_is_current_until_one_is_promoted() {
    let (_folder, store) = local_store();
    for seed in [10, 20] {
        store.publish(baseline("冷机 #1", seed)).await.unwrap();
    }
    assert_eq!(store.model("冷机 #1").await.unwrap().seed, 20);

    store.promote("冷机 #1@1").await.unwrap();
    store.publish(baseline("冷机 #1", 30)).await.unwrap();
    assert_eq!(store.model("冷机 #1").await.unwrap().seed, 10);
    assert_eq!(store.model("冷机 #1@2").await.unwrap().seed, 20);

    store.promote("冷机 #1").await.unwrap();
    assert_eq!(store.models("", 10).await.unwrap()[0].reference, "冷机 #1@3");
    assert_eq!(store.promote("冷机 #1@4").await.unwrap_err().kind(), ErrorKind::NotFound);
}

#[tokio::test(flavor = "multi_thread")]
async fn racing_publishers_get_distinct_versions() {
    let (_folder, store) = local_store();
    let published = futures::future::try_join_all((0..12).map(|seed| store.publish(baseline("a", seed)))).await;
    for manifest in published.unwrap() {
        assert_eq!(store.model(&manifest.reference).await.unwrap(), manifest);
    }
    assert_eq!(store.history("a").await.unwrap().versions, (1..=12).collect::<Vec<_>>());
}

#[tokio::test]
async fn models_are_listed_in_pages() {
    let store = Store::in_memory();
    for name in ["c", "a", "b"] {
        store.publish(baseline(name, 0)).await.unwrap();
    }
    let names = async |after| store.models(after, 2).await.unwrap().into_iter().map(|it| it.name).collect::<Vec<_>>();
    assert_eq!(names("").await, ["a", "b"]);
    assert_eq!(names("b").await, ["c"]);
}

#[tokio::test]
async fn a_model_with_no_name_is_found_by_its_digest_and_not_listed() {
    let store = Store::in_memory();
    let published = store.publish(baseline("", 7)).await.unwrap();
    assert_eq!(store.model(&published.reference).await.unwrap(), published);
    assert_eq!(store.models("", 10).await.unwrap(), []);
}

#[tokio::test]
async fn one_name_holds_one_kind_of_model() {
    let store = Store::in_memory();
    store.publish(baseline("a", 0)).await.unwrap();
    let classifier = ModelManifest { kind: ModelKind::Classifier.into(), ..baseline("a", 0) };
    assert!(store.publish(classifier).await.unwrap_err().to_string().contains("baseline, not classifier"));
}

#[tokio::test]
async fn names_cannot_leave_the_prefix_and_a_refusal_writes_nothing() {
    let (folder, store) = local_store();
    for name in ["..", "../x", "a/b", "/etc/x", "a\\b", "a\0", "sha256:1", &"x".repeat(1025)] {
        assert!(store.publish(baseline(name, 0)).await.unwrap_err().is_bad_input(), "{name}");
        assert!(store.model(name).await.unwrap_err().is_bad_input(), "{name}");
    }
    assert!(store.model("sha256:../../x").await.unwrap_err().is_bad_input());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn damaged_swapped_and_newer_artifacts_are_refused() {
    let (folder, store) = local_store();
    let file = |digest: &str| folder.path().join(format!("store/artifacts/{}/{}", &digest[7..9], &digest[7..]));
    let digest = store.put_artifact(&Promotion { version: 1, create_time: None }).await.unwrap();
    let other = store.put_artifact(&Promotion { version: 2, create_time: None }).await.unwrap();
    let sound = StoredObject::decode(&*fs::read(file(&digest)).unwrap()).unwrap();

    for (bytes, expected) in [
        (Vec::new(), ErrorKind::Damaged),
        (StoredObject { payload: vec![8, 3].into(), ..sound.clone() }.encode_to_vec(), ErrorKind::Damaged),
        (fs::read(file(&other)).unwrap(), ErrorKind::Damaged),
        (StoredObject { format_version: 99, ..sound }.encode_to_vec(), ErrorKind::FailedPrecondition),
    ] {
        fs::write(file(&digest), bytes).unwrap();
        assert_eq!(store.artifact::<Promotion>(&digest).await.unwrap_err().kind(), expected);

        store.put_artifact(&Promotion { version: 1, create_time: None }).await.unwrap();
        let is_mended = store.artifact::<Promotion>(&digest).await.is_ok();
        assert_eq!(is_mended, expected == ErrorKind::Damaged);
    }
}

#[tokio::test]
async fn long_names_and_names_with_colons_are_kept_apart() {
    let (_folder, store) = local_store();
    let names = ["Site 1: RTU".into(), "冷".repeat(26), "冷".repeat(27), "冷".repeat(28), "#".repeat(1024)];
    for (seed, name) in (0..).zip(&names) {
        store.publish(baseline(name, seed)).await.unwrap();
    }
    for (seed, name) in (0..).zip(&names) {
        assert_eq!(store.model(&format!("{name}@1")).await.unwrap().seed, seed);
    }
    let mut after = String::new();
    for _ in &names {
        after = store.models(&after, 1).await.unwrap().remove(0).name;
    }
    assert_eq!(store.models(&after, 1).await.unwrap(), []);
}

#[tokio::test]
async fn stray_files_and_damaged_manifests_hide_no_other_model() {
    let (folder, store) = local_store();
    for name in ["damaged", "first-damaged", "first-damaged", "misled", "sound"] {
        store.publish(baseline(name, 0)).await.unwrap();
    }
    store.promote("misled").await.unwrap();
    let strays = [".DS_Store", "sound/.DS_Store", "sound/versions/.DS_Store", "sound/versions/._0000000001"];
    let damaged =
        ["damaged/versions", "first-damaged/versions", "misled/promotions"].map(|it| format!("{it}/0000000001"));
    for file in strays.into_iter().chain(damaged.iter().map(String::as_str)) {
        fs::write(folder.path().join("store/models").join(file), "Bud1").unwrap();
    }
    let listed = async || store.models("", 10).await.unwrap().into_iter().map(|it| it.reference).collect::<Vec<_>>();
    assert_eq!(listed().await, ["first-damaged@2", "sound@1"]);
    assert_eq!(store.list(&"models/sound".into()).await.unwrap().len(), 1);

    store.publish(baseline("damaged", 0)).await.unwrap();
    store.promote("misled").await.unwrap();
    assert_eq!(listed().await, ["damaged@2", "first-damaged@2", "misled@1", "sound@1"]);
}
