//! Actions and events, by the command line and so through `IncidentService`.

use std::fs;

use serde_json::Value;

use super::{MANIFEST, write_site};
use crate::harness::{Deployment, Topology};

fn events(deployment: &Deployment, options: &str) -> Vec<Value> {
    let lines = deployment.run(&format!("fleet events fleet.toml {options}"));
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_action_is_kept_with_who_did_it_and_told_as_an_event() {
    for topology in Topology::BOTH {
        let deployment = Deployment::new(topology);
        write_site(&deployment, 1);
        fs::write(deployment.path("fleet.toml"), format!("{MANIFEST}read.timezone = 'America/Chicago'")).unwrap();
        assert!(deployment.refusal("incidents list fleet.toml").contains("no record of the fleet `site`"));
        assert!(deployment.run("fleet run fleet.toml").starts_with("Since the last run: 1 opened."));
        let id = deployment.json("incidents list site")["incidents"][0]["id"].as_str().unwrap().to_owned();

        for (action, options, state) in [
            ("acknowledge", "", "acknowledged"),
            ("note", "--note ordered", "acknowledged"),
            ("shelve", "--until 2200-01-01", "shelved"),
            ("confirm", "--fault schrader_leak", "shelved"),
            ("repaired", "--at 2026-06-12T14:00", "verifying"),
        ] {
            let printed = deployment.run(&format!("incidents {action} fleet.toml {id} --by Ops {options}"));
            assert!(printed.contains(&format!("is now {state}")), "{printed}");
        }
        deployment.run("fleet serviced fleet.toml ch-1 --at 2026-06-10");
        assert!(deployment.run("fleet run fleet.toml --out out").starts_with("Since the last run: no change."));
        deployment.run("incidents list fleet.toml --out listed.csv");
        let listed = deployment.rows("listed.csv");
        assert_eq!(listed, deployment.rows("out/incidents.csv"));
        let cells = ["state", "confirmed_fault", "repaired"].map(|column| &*listed[0][column]);
        assert_eq!(cells, ["verifying", "schrader_leak", "2026-06-12T19:00:00Z"]);
        assert!(deployment.run(&format!("incidents show fleet.toml {id}")).contains("ordered"));

        deployment.run(&format!("incidents dismiss fleet.toml {id}"));
        assert_eq!(deployment.run("incidents list fleet.toml").trim(), "No incident is open.");
        assert!(deployment.run("incidents list fleet.toml --all").contains("dismissed"));
        assert_eq!(deployment.json("fleet status fleet.toml")["summary"]["faulty"], 0);

        let all = events(&deployment, "");
        let types: Vec<_> =
            all.iter().map(|it| it["type"].as_str().unwrap().replace("subcool.incident.", "")).collect();
        assert_eq!(
            types.join(" "),
            "opened acknowledged noted shelved confirmed repaired subcool.unit.serviced dismissed"
        );
        assert_eq!([&all[1]["specversion"], &all[1]["subject"], &all[1]["data"]["by"]], ["1.0", &*id, "Ops"]);
        assert_eq!(events(&deployment, &format!("--after {}", all[5]["id"].as_str().unwrap())), all[6..]);
    }
}

#[test]
fn an_action_that_makes_no_sense_is_refused_and_leaves_no_trace() {
    let deployment = Deployment::new(Topology::OneProcess);
    write_site(&deployment, 0);
    deployment.run("fleet run fleet.toml --out out");
    let id = deployment.rows("out/incidents.csv").remove(0).remove("id").unwrap();
    for (command, cause) in [
        ("incidents acknowledge fleet.toml inc-0".to_owned(), "no incident `inc-0`"),
        (format!("incidents note fleet.toml {id}"), "a note needs some words"),
        (format!("incidents shelve fleet.toml {id} --until 2020-01-01"), "has passed"),
        (format!("incidents repaired fleet.toml {id} --at 2200-01-01"), "in the future"),
        (format!("incidents repaired fleet.toml {id} --at 2020-01-01"), "after that repair"),
        (format!("incidents repaired fleet.toml {id} --at yesterday"), "not a date or time"),
        ("fleet serviced fleet.toml ch-9 --at 2026-06-10".into(), "no unit `ch-9`"),
        ("fleet events fleet.toml --after yesterday".into(), "not a cursor"),
        ("incidents list other.toml".into(), "no file `other.toml`"),
    ] {
        let refusal = deployment.refusal(&command);
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert_eq!(events(&deployment, "").len(), 1);
}

#[test]
fn a_list_of_confirmed_incidents_is_a_file_of_labels() {
    let deployment = Deployment::new(Topology::OneProcess);
    write_site(&deployment, 1);
    deployment.run("fleet run fleet.toml --out results");
    let train = "train data/*/all.parquet --labels incidents.csv --model m --method svm";
    deployment.run("incidents list fleet.toml --all --out incidents.csv");
    assert!(deployment.refusal(train).contains("no row names a fault under `confirmed_fault`"));

    let id = deployment.rows("incidents.csv").remove(0).remove("id").unwrap();
    deployment.run(&format!("incidents confirm fleet.toml {id} --fault schrader_leak"));
    deployment.run("incidents list fleet.toml --all --out incidents.csv");
    let trained = deployment.json(train);
    assert_eq!(trained["model"]["classes"], serde_json::json!(["normal", "schrader_leak"]));
    let leak = &trained["report"]["held_out"]["classes"][1];
    assert!(leak["row_count"].as_f64().unwrap() > 1400.0 && leak["recall"].as_f64().unwrap() > 0.95, "{trained}");
}
