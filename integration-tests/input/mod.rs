//! Reading exports, through `subcool inspect`.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::harness::{Deployment, Topology};

const EXPORT: &str = "Trend export\n\
    Time,Suction Temp (°F),Suction Pressure (psig),Subcooling (°F),Superheat (°F),=Note\n\
    7/13/2026 8:00 AM,50,100,9,18,1\n\
    7/13/2026 8:05 AM,No Data,100,9,18,2\n\
    7/13/2026 8:10 AM,59,100,9,18,3\n\
    garbled,59,100,9,18,4\n\
    7/13/2026 9:10 AM,68,100,9,18,5\n";

fn with_file(topology: Topology, text: &str) -> Deployment {
    let deployment = Deployment::new(topology);
    fs::write(deployment.path("rtu.csv"), text).unwrap();
    deployment
}

fn text_of(deployment: &Deployment, name: &str) -> String {
    fs::read_to_string(deployment.path(name)).unwrap()
}

#[test]
fn inspect_shows_what_was_understood() {
    for topology in Topology::BOTH {
        let deployment = with_file(topology, EXPORT);
        let shown = deployment.run("inspect rtu.csv");
        for words in
            ["rtu (dx", "every 5m", "Gaps: 1", "10 to 20 °C", "1 × No Data", "line 6", "as UTC", "refrigerant_leak"]
        {
            assert!(shown.contains(words), "{words} is not in\n{shown}");
        }
        let unit = &deployment.json("inspect rtu.csv --timezone America/Chicago")["units"][0];
        assert_eq!(
            (&unit["start"], &unit["rows"], &unit["garbled_times"]),
            (&json!("2026-07-13T13:00:00Z"), &json!(4), &json!(1))
        );
        let is_detectable = |name: &str| {
            unit["faults"].as_array().unwrap().iter().any(|fault| fault["fault"] == name && fault["detectable"] == true)
        };
        assert!(is_detectable("refrigerant_leak") && !is_detectable("low_condenser_flow"));
        assert!(!deployment.path("store").exists());
    }
}

#[test]
fn clean_readings_read_back_the_same_in_either_units_and_any_format() {
    let deployment = with_file(Topology::OneProcess, EXPORT);
    deployment.run("inspect rtu.csv --out clean.csv");
    let clean = text_of(&deployment, "clean.csv");
    assert!(clean.starts_with(
        "time,suction_temp,suction_pressure,subcooling,suction_superheat,'=Note\n2026-07-13T08:00:00Z,10,790.80"
    ));
    assert!(deployment.run("inspect rtu.csv --units us --out us.csv").contains("50 to 68 °F"));
    assert!(text_of(&deployment, "us.csv").contains("suction_pressure (psig),subcooling (°F)"));
    deployment.run("inspect rtu.csv --out clean.parquet");
    deployment.run("inspect rtu.csv --out clean.json");
    for copy in ["clean.csv", "us.csv", "clean.parquet", "clean.json"] {
        deployment.run(&format!("inspect {copy} --out again.csv"));
        assert_eq!(text_of(&deployment, "again.csv"), clean, "{copy}");
    }
}

#[test]
fn a_drafted_profile_is_corrected_and_reused() {
    let deployment = with_file(Topology::OneProcess, &EXPORT.replace("psig", "psi"));
    assert!(deployment.refusal("inspect rtu.csv --out clean.csv").contains("gauge or absolute"));
    assert!(!deployment.path("clean.csv").exists());
    deployment.run("inspect rtu.csv --write-profile rtu.toml");
    assert!(deployment.refusal("inspect rtu.csv --profile rtu.toml --write-profile rtu.toml").contains("input file"));
    fs::write(deployment.path("rtu.toml"), text_of(&deployment, "rtu.toml").replace("\"psi\"", "\"psi gauge\""))
        .unwrap();
    assert!(deployment.run("inspect rtu.csv --profile rtu.toml").contains("790.8 to 790.8 kPa"));
}

#[test]
fn globs_and_standard_input_are_read() {
    let deployment = with_file(Topology::OneProcess, EXPORT);
    fs::write(deployment.path("other.csv"), EXPORT).unwrap();
    let mut command = deployment.command("inspect *.csv - --out all.jsonl");
    let mut process = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    process.stdin.take().unwrap().write_all(EXPORT.as_bytes()).unwrap();
    assert!(process.wait().unwrap().success());
    let rows = text_of(&deployment, "all.jsonl");
    assert_eq!(["other", "rtu", "stdin"].map(|unit| rows.matches(&format!("\"unit\":\"{unit}\"")).count()), [4; 3]);
}

#[test]
fn bad_usage_names_its_cause_and_loses_nothing() {
    let deployment = with_file(Topology::OneProcess, EXPORT);
    for (words, cause) in [
        ("absent.csv", "absent.csv: there is no such file"),
        ("rtu.csv --out clean.xlsx", ".parquet"),
        ("rtu.csv --out ./rtu.csv", "input file"),
        ("*.csv --write-profile rtu.csv", "input file"),
        ("rtu.csv --profile rp1044", "rp1043"),
        ("rtu.csv --timezone Chicago", "America/Chicago"),
        ("rtu.csv --interval 10", "10s"),
    ] {
        assert!(deployment.refusal(&format!("inspect {words}")).contains(cause), "{words}");
    }
    assert_eq!(text_of(&deployment, "rtu.csv"), EXPORT);
}

#[test]
fn no_command_writes_over_its_input_or_another_result() {
    let deployment = with_file(Topology::OneProcess, EXPORT);
    for command in [
        "detect rtu.csv --out",
        "detect . --incidents",
        "diagnose rtu.csv --model m --out",
        "train *.csv --label fault --model m --export-trees",
        "evaluate rtu.csv --label fault --report",
        "augment rtu.csv --label fault --out",
        "embed rtu.csv --out",
        "fleet unit rtu.csv ch-1 --report",
    ] {
        assert!(deployment.refusal(&format!("{command} ./rtu.csv")).contains("input file"), "{command}");
    }
    assert_eq!(text_of(&deployment, "rtu.csv"), EXPORT);
    assert!(deployment.refusal("detect rtu.csv --out a.csv --incidents ./a.csv").contains("one file"));
}
