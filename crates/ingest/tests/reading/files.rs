use std::sync::Arc;

use itertools::Itertools;
use object_store::memory::InMemory;
use object_store::{ObjectStore, ObjectStoreExt};
use subcool_ingest::{InputFile, find_files, find_objects};

use crate::support::*;

const NAMES: [&str; 5] = ["site/.hidden.csv", "site/a.csv", "site/b 1.csv", "site/old/c.csv", "top.csv"];

const PATTERNS: [(&str, &str); 6] = [
    ("site/*.csv", "site/a.csv,site/b 1.csv"),
    ("**/[ac].csv", "site/a.csv,site/old/c.csv"),
    ("*/*/?.csv", "site/old/c.csv"),
    ("top.csv", "top.csv"),
    ("site/none.csv", ""),
    ("none/*.csv", ""),
];

async fn check(found: Vec<InputFile>, root: &str, expected: &str) {
    assert_eq!(found.iter().map(|file| file.name.strip_prefix(root).unwrap()).join(","), expected);
    for file in found {
        assert!(file.size == 4 && file.modified > 0);
        assert_readings(&reader("").read_unit("unit", &[file.load().await.unwrap()]).unwrap(), "x", &[1.0]);
    }
}

#[tokio::test]
async fn globs_find_local_files_by_path_and_by_url() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("site/old")).unwrap();
    NAMES.iter().for_each(|name| std::fs::write(folder.path().join(name), "x\n1\n").unwrap());
    let root = format!("{}/", folder.path().display());
    for (root, (pattern, expected)) in [root.clone(), format!("file://{root}")].into_iter().cartesian_product(PATTERNS)
    {
        check(find_files(&format!("{root}{pattern}")).await.unwrap(), &root, expected).await;
    }
    check(find_files(&format!("{root}site")).await.unwrap(), &root, PATTERNS[0].1).await;
    std::fs::write(folder.path().join("copy [1].csv"), "x\n1\n").unwrap();
    check(find_files(&format!("{root}copy [1].csv")).await.unwrap(), &root, "copy [1].csv").await;
}

#[tokio::test]
async fn globs_over_a_store_stay_inside_it() {
    let store: Arc<dyn ObjectStore> = Arc::new(InMemory::new());
    for name in NAMES {
        store.put(&name.into(), "x\n1\n".into()).await.unwrap();
    }
    for (pattern, expected) in PATTERNS {
        check(find_objects(&store, pattern).await.unwrap(), "", expected).await;
    }
    for pattern in ["../top.csv", "site/*/../../*", "/site/*.csv", "file:///site/a.csv"] {
        assert!(find_objects(&store, pattern).await.unwrap_err().is_bad_input(), "{pattern}");
    }
}

#[tokio::test]
async fn markers_and_documents_are_no_exports() {
    let (store, folder): (Arc<dyn ObjectStore>, _) = (Arc::new(InMemory::new()), tempfile::tempdir().unwrap());
    store.put(&"2026".into(), "".into()).await.unwrap();
    for name in ["_SUCCESS", "2026_$folder$", "README.txt", "profile.toml", "Thumbs.db", "_a.csv"] {
        store.put(&name.into(), "x\n1\n".into()).await.unwrap();
        std::fs::write(folder.path().join(name), "x\n1\n").unwrap();
    }
    check(find_objects(&store, "*").await.unwrap(), "", "_a.csv").await;
    let root = format!("{}/", folder.path().display());
    check(find_files(&root).await.unwrap(), &root, "_a.csv").await;
}

#[test]
fn stacked_units_keep_only_the_equipment_that_they_share() {
    use subcool_hvac::{Equipment, EquipmentKind, Refrigerant};
    let with = |refrigerant| Equipment { kind: Some(EquipmentKind::Dx), refrigerant, metering: None };
    let unit = |fluid| subcool_table::Table::default().with_equipment(with(Some(fluid)));
    let stacked = |fluids: [Refrigerant; 2]| subcool_ingest::stack(&fluids.map(unit)).unwrap().equipment();
    assert_eq!(stacked([Refrigerant::R32; 2]), with(Some(Refrigerant::R32)));
    assert_eq!(stacked([Refrigerant::R32, Refrigerant::R410A]), with(None));
}
