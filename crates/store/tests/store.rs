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
    for name in ["..", "../x", "a/b", "/etc/x", "a\\b", "a\0", &"x".repeat(300)] {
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
    }
}
