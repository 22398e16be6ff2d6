//! What each released format stored must still do its job. `make` writes the folders, from simulated readings.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use subcool_store::FORMAT_VERSION;

use crate::harness::{Deployment, Topology};

const LAST_NIGHT: &str = "last-night.csv --profile profiles/chiller.toml";

fn released() -> impl Iterator<Item = Deployment> {
    (1..=FORMAT_VERSION).map(|version| {
        let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../integration-tests/stored/v{version}"));
        let deployment = Deployment::new(Topology::OneProcess);
        copy(&fixture, &deployment.path(""));
        deployment
    })
}

fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        fs::copy(from, to).unwrap();
        return;
    }
    fs::create_dir_all(to).unwrap();
    from.read_dir().unwrap().map(Result::unwrap).for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
}

/// The commonest text in one column of `out.csv`, after `command` has written it.
fn commonest(deployment: &Deployment, command: &str, column: &str) -> String {
    deployment.run(&format!("{command} --out out.csv"));
    let cells = deployment.rows("out.csv").into_iter().map(|row| row[column].clone()).filter(|cell| !cell.is_empty());
    cells.counts().into_iter().max_by_key(|(_, count)| *count).unwrap().0
}

#[test]
fn every_stored_model_still_works() {
    for deployment in released() {
        let fault = deployment.rows("truth.csv").remove(0).remove("fault").unwrap();
        let models = deployment.json("models list")["models"].as_array().unwrap().clone();
        assert_eq!(models.len(), 14);
        for model in models {
            let [name, kind, method] = ["reference", "kind", "method"].map(|field| model[field].as_str().unwrap());
            let output = |command: &str, column| commonest(&deployment, &format!("{command} --model {name}"), column);
            match kind {
                // The fault is a steady one, which the published method does not see.
                "MODEL_KIND_BASELINE" if method == "fluctuation" => {
                    assert!(output(&format!("detect {LAST_NIGHT}"), "belief_fault").parse::<f64>().unwrap() < 0.5);
                }
                "MODEL_KIND_BASELINE" => assert_eq!(output(&format!("detect {LAST_NIGHT}"), "likely_fault"), fault),
                "MODEL_KIND_CLASSIFIER" => {
                    assert_eq!(output(&format!("diagnose {LAST_NIGHT}"), "diagnosis"), fault, "{name}");
                }
                "MODEL_KIND_GENERATOR" => assert_eq!(output("augment", "label"), fault),
                _ => assert!(output(&format!("embed {LAST_NIGHT} --place"), "x2").parse::<f64>().unwrap().is_finite()),
            }
        }
    }
}

#[test]
fn a_stored_fleet_goes_on_with_its_open_incident() {
    for deployment in released() {
        fs::create_dir_all(deployment.path("data/chillers/chiller-0001")).unwrap();
        fs::rename(deployment.path("last-night.csv"), deployment.path("data/chillers/chiller-0001/last.csv")).unwrap();
        deployment.run("fleet merge fleet.toml --run-id first --out first");
        assert_eq!(deployment.json("fleet run fleet.toml --out next")["summary"]["new_rows"], 144);

        let [first, next] = ["first", "next"].map(|run| deployment.rows(&format!("{run}/incidents.csv")).remove(0));
        assert_eq!((&next["id"], &*next["end"]), (&first["id"], ""));
        assert!(next["last_evidence"] > first["last_evidence"]);
    }
}

#[test]
fn an_incident_of_format_1_is_kept_with_no_files_and_no_baseline_key_and_can_be_acted_on() {
    let deployment = released().next().unwrap();
    let manifest = fs::read_to_string(deployment.path("fleet.toml")).unwrap();
    deployment.run("incidents list fleet.toml --out before.csv");
    let before = deployment.rows("before.csv").remove(0);
    deployment.run(&format!("incidents acknowledge fleet.toml {}", before["id"]));

    fs::write(deployment.path("fleet.toml"), manifest.replace("baseline = { first = \"5d\" }", "")).unwrap();
    deployment.run("fleet run fleet.toml --out out");
    fs::create_dir_all(deployment.path("data/chillers/chiller-0001")).unwrap();
    fs::rename(deployment.path("last-night.csv"), deployment.path("data/chillers/chiller-0001/last.csv")).unwrap();
    for options in ["", "--fresh", "--units us"] {
        deployment.run(&format!("fleet run fleet.toml --out out {options}"));
        let [after] = &deployment.rows("out/incidents.csv")[..] else { panic!("{options}") };
        assert_eq!(
            [&after["id"], &after["start"], &after["fault"]],
            [&before["id"], &before["start"], &before["fault"]]
        );
        assert_eq!([&after["state"], &after["end"]], ["acknowledged", ""]);
    }
}
