//! `baseline`, `detect` and `patterns`.

use std::fs;

use subcool_core::{DAY, MINUTE};
use subcool_hvac::EquipmentKind::Chiller;
use subcool_simulator::{Defect, Unit};
use subcool_table::{Column, Table, Texts};

use super::support::*;
use crate::harness::{Deployment, Topology};

fn readings(defect: Defect) -> Table {
    Unit { interval: 5 * MINUTE, ..faulty(Chiller, 3, defect) }.simulate().unwrap()
}

/// Writes `healthy.csv`, and `later.csv` with `defect` in it.
fn deployment_with(topology: Topology, defect: Defect) -> Deployment {
    let (deployment, (healthy, later)) = (Deployment::new(topology), split(&readings(defect)));
    subcool_export::write(&deployment.path("healthy.csv"), &healthy).unwrap();
    subcool_export::write(&deployment.path("later.csv"), &later).unwrap();
    fs::write(deployment.path("chiller.toml"), "refrigerant = 'R-134a'").unwrap();
    deployment
}

fn read(deployment: &Deployment, name: &str) -> String {
    fs::read_to_string(deployment.path(name)).unwrap()
}

fn fault(deployment: &Deployment, words: &str) -> serde_json::Value {
    deployment.json(words)["units"][0]["findings"]["incidents"][0]["fault"].clone()
}

#[test]
fn a_leak_is_written_as_rows_incidents_and_a_report() {
    for topology in Topology::BOTH {
        let deployment = deployment_with(topology, Defect::Charge(0.7));
        assert!(deployment.run("baseline healthy.csv --model ch").contains("the pressures suggest R-134a"));
        deployment.run("baseline healthy.csv --model ch --profile chiller.toml");
        let summary = deployment.run("detect later.csv --model ch --out rows.csv --incidents found.csv");
        assert!(summary.starts_with("later is faulty.") && summary.contains("Likely a refrigerant leak"), "{summary}");
        let rows = read(&deployment, "rows.csv");
        assert!(rows.starts_with("time,state,belief_fault,belief_normal,ignorance,likely_fault,belief_suction_temp,"));
        assert_eq!(rows.lines().count(), 1 + 3 * 288);
        let incidents = read(&deployment, "found.csv");
        assert!(incidents.starts_with("id,unit,start,end,fault,confidence,"));
        assert!(incidents.contains(",later,2026-06-08T") && incidents.contains(",,refrigerant_leak,"), "{incidents}");

        assert_eq!(deployment.run("detect later.csv --model ch --report page.html"), summary);
        assert!(read(&deployment, "page.html").contains("refrigerant_leak"));
    }
}

#[test]
fn a_long_file_gives_the_same_rows_whether_or_not_it_is_in_time_order() {
    let deployment = deployment_with(Topology::OneProcess, Defect::Charge(0.7));
    let rows = faulty(Chiller, 50, Defect::Charge(0.7)).simulate().unwrap();
    assert!(rows.chunks().count() > 6);
    let backwards: Vec<_> = (0..rows.rows()).rev().collect();
    subcool_export::write(&deployment.path("rising.parquet"), &rows).unwrap();
    subcool_export::write(&deployment.path("falling.parquet"), &rows.take(&backwards)).unwrap();
    deployment.run("baseline healthy.csv --model ch --profile chiller.toml");
    let [rising, falling] = ["rising", "falling"].map(|name| {
        deployment.run(&format!("detect {name}.parquet --model ch --out {name}.csv"));
        read(&deployment, &format!("{name}.csv"))
    });
    assert_eq!(rising.lines().count(), 1 + rows.rows());
    assert!(rising.lines().skip(1).eq(falling.lines().rev().take(rows.rows())));
}

#[test]
fn a_new_baseline_is_a_new_version_and_the_old_one_is_kept() {
    let deployment = deployment_with(Topology::OneProcess, Defect::Charge(1.3));
    deployment.run("baseline healthy.csv --model ch --profile chiller.toml");
    assert!(
        deployment
            .run("baseline later.csv --profile chiller.toml --from 2026-06-08T01:00:00Z --model ch")
            .starts_with("Stored ch@2")
    );
    assert_eq!(fault(&deployment, "detect later.csv --model ch@1"), "refrigerant_overcharge");
    assert_ne!(fault(&deployment, "detect later.csv --model ch"), "refrigerant_overcharge");
}

#[test]
fn with_no_model_it_learns_from_the_input_and_stores_nothing() {
    let deployment = Deployment::new(Topology::OneProcess);
    subcool_export::write(&deployment.path("all.csv"), &readings(Defect::CondenserFouling(0.5))).unwrap();
    let summary = deployment.run("detect all.csv --out rows.csv");
    assert!(summary.contains("its own past") && summary.contains("condenser_fouling"), "{summary}");
    assert!(read(&deployment, "rows.csv").contains("2026-06-02T12:00:00Z,learning,"));

    // Under six days are compared with their own start, row by row.
    subcool_export::write(&deployment.path("all.csv"), &readings(Defect::ExcessOil(0.6))).unwrap();
    let summary = deployment.run("detect all.csv --from 2026-06-04 --to 2026-06-08 --out rows.csv");
    assert!(
        summary.contains("2026-06-04 00:00 UTC to 2026-06-05 11:55 UTC") && summary.contains("excess_oil"),
        "{summary}"
    );
    assert_eq!(read(&deployment, "rows.csv").lines().count(), 1 + 5 * 288);
    assert!(!deployment.path("store").exists());
}

#[test]
fn a_word_in_place_of_a_reading_is_dropped_and_counted() {
    let deployment = deployment_with(Topology::OneProcess, Defect::Charge(1.0));
    let text = read(&deployment, "later.csv");
    let line = text.lines().nth(150).unwrap();
    let mut cells: Vec<_> = line.split(',').collect();
    cells[1] = "Comm Fail";
    fs::write(deployment.path("later.csv"), text.replace(line, &cells.join(","))).unwrap();
    deployment.run("baseline healthy.csv --model ch");
    let output = deployment.run_expecting(0, "detect later.csv --model ch");
    let (summary, notes) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert!(summary.starts_with("later is healthy.") && notes.contains("Comm Fail"), "{summary}\n{notes}");
}

#[test]
fn the_printed_patterns_can_be_edited_and_passed_back() {
    let deployment = deployment_with(Topology::OneProcess, Defect::ExcessOil(0.6));
    deployment.run("baseline healthy.csv --model ch");
    let pattern = "[[pattern]]\nfault = 'vibration'\nchange.vibration = [1, 2]\n";
    let patterns = deployment.run("patterns").replace("too much oil", "an overfilled sump") + pattern;
    fs::write(deployment.path("own.toml"), patterns).unwrap();
    assert!(deployment.run("detect later.csv --model ch --patterns own.toml").contains("Likely an overfilled sump"));
    fs::write(deployment.path("own.toml"), "[[pattern]]\nfalt = 'x'").unwrap();
    assert!(deployment.refusal("detect healthy.csv --model ch --patterns own.toml").contains("unknown field `falt`"));
}

#[test]
fn a_trained_model_refines_the_likely_fault() {
    let deployment = deployment_with(Topology::OneProcess, Defect::ExcessOil(0.6));
    let labelled = |defect, label| {
        let rows = without(&readings(defect), &["time"]);
        let rows = rows.take(&(rows.rows() - 500..rows.rows()).step_by(4).collect::<Vec<_>>());
        rows.with_columns([Column::texts("label", Texts::from_codes(vec![0; 125], [label]))]).unwrap()
    };
    let classes = [(Defect::Charge(1.0), "normal"), (Defect::Charge(0.7), "leak"), (Defect::ExcessOil(0.6), "hot_oil")];
    let training = Table::concat(&classes.map(|(defect, label)| labelled(defect, label))).unwrap();
    subcool_export::write(&deployment.path("labelled.csv"), &training).unwrap();
    deployment.run("train labelled.csv --label label --model faults --method svm");
    deployment.run("baseline healthy.csv --model ch");
    let found = deployment.json("detect later.csv --model ch --diagnosis-model faults");
    let incident = &found["units"][0]["findings"]["incidents"][0];
    assert_eq!([&incident["fault"], &incident["runner_up"]], ["hot_oil", "excess_oil"]);
}

#[test]
fn an_experts_references_replace_the_learnt_ones() {
    let deployment = deployment_with(Topology::OneProcess, Defect::Charge(1.0));
    let warnings = |references: &str| {
        deployment.run(&format!("baseline healthy.csv --model ch --method fluctuation {references}"));
        deployment.run("detect later.csv --model ch --out rows.csv");
        let rows = read(&deployment, "rows.csv");
        let column = rows.split(',').position(|name| name == "belief_suction_temp").unwrap();
        rows.lines().filter(|row| row.split(',').nth(column).unwrap().parse().is_ok_and(|it: f64| it > 0.0)).count()
    };
    let counts = ["--reference suction_temp=5,10", "", "--reference suction_temp=0,0.001"].map(warnings);
    assert!(counts[0] == 0 && counts[1] > 0 && counts[2] > 4 * counts[1], "{counts:?}");
}

#[test]
fn bad_settings_are_refused_before_anything_is_stored() {
    let deployment = deployment_with(Topology::OneProcess, Defect::Charge(1.0));
    for (words, cause) in [
        ("--window 5", "need the method `fluctuation`"),
        ("--method fluctuation --smoothing 2", "above 0 and below 1"),
        ("--method fluctuation --reference power=2,1", "power: the normal reference"),
        ("--method fluctuation --weight pwer=0.5", "`pwer`, but the sensors are"),
        ("--until 2026-06-01T01:00:00Z", "at least 40 rows"),
    ] {
        let refusal = deployment.refusal(&format!("baseline healthy.csv --model ch {words}"));
        assert!(refusal.contains(cause), "{refusal}");
        assert!(!deployment.path("store/artifacts").exists(), "{words}");
    }
    deployment.run("baseline healthy.csv --model ch");
    assert!(deployment.refusal("detect later.csv --model ch --ignore chw_flow").contains("missing: chw_flow"));
    assert!(deployment.refusal("detect later.csv --model ch --false-incidents-per-year 0").contains("budget"));
}

#[test]
fn a_unit_whose_last_week_could_not_be_judged_is_not_healthy() {
    let (deployment, week) = (Deployment::new(Topology::OneProcess), day(20)..day(40));
    let stopped = Unit { length: 28 * DAY, interval: 15 * MINUTE, shutdowns: vec![week], ..Unit::new(Chiller, 1) };
    subcool_export::write(&deployment.path("ch.parquet"), &stopped.simulate().unwrap()).unwrap();
    assert!(deployment.run("detect ch.parquet --to 2026-06-18").starts_with("ch is healthy"));
    assert!(deployment.run("detect ch.parquet").contains("only 0.0 of 168.0 hours could be judged"));
}

#[test]
fn a_baselines_period_is_in_the_zone_of_its_readings() {
    let deployment = deployment_with(Topology::OneProcess, Defect::Charge(0.7));
    let rows = |words: &str| deployment.json(&format!("baseline healthy.csv --model ch {words}"))["row_count"].clone();
    assert_eq!(rows("--until 2026-06-04 --timezone America/Chicago"), rows("--until 2026-06-04T05:00:00Z"));
    assert_ne!(rows("--until 2026-06-04"), rows("--until 2026-06-04T05:00:00Z"));
}
