//! HTML reports, as files. `peers/test_reports.py` opens them in a browser.

use std::fs;

use serde_json::Value;

use crate::harness::{Deployment, Topology};

fn first_unit(deployment: &Deployment, report: &str) -> Value {
    let html = fs::read_to_string(deployment.path(report)).unwrap();
    let (_, data) = html.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str::<Value>(data.split_once("</script>").unwrap().0).unwrap()["units"][0].take()
}

#[test]
fn a_units_page_holds_the_finding_and_the_readings_behind_it() {
    let deployment = Deployment::new(Topology::OneProcess);
    deployment.run("simulate --out . --units 1 --days 18 --interval 2m");
    deployment
        .run("detect data/dx/dx-0001.parquet --profile profiles/dx.toml --incidents found.json --report unit.html");
    let unit = first_unit(&deployment, "unit.html");

    let found: Vec<Value> = serde_json::from_slice(&fs::read(deployment.path("found.json")).unwrap()).unwrap();
    assert_eq!(unit["status"], "faulty");
    assert_eq!(unit["incidents"][0]["fault"], "Refrigerant leak");
    assert_eq!(unit["incidents"][0]["finding"], found.last().unwrap()["finding"]);
    let strip = unit["strip"].as_str().unwrap();
    assert!(strip.starts_with('l') && strip.ends_with('f') && strip.len() == 18, "{strip}");

    let sensors = unit["history"]["sensors"].as_array().unwrap();
    let subcooling = sensors.iter().take(3).find(|sensor| sensor["name"] == "Subcooling").unwrap();
    let last = |line: &str| subcooling[line].as_array().unwrap().iter().rev().find_map(Value::as_f64).unwrap();
    assert_eq!(subcooling["unit"], "K");
    assert!(last("measured") < last("expected") - last("margin"));
}

#[test]
fn findings_and_charts_can_be_shown_in_us_units() {
    let deployment = Deployment::new(Topology::OneProcess);
    deployment.run("simulate --out . --units 1 --days 18 --interval 2m");
    let [us, si] = ["us", "si"].map(|units| {
        deployment.run(&format!("fleet run fleet.toml --out {units} --units {units}"));
        first_unit(&deployment, &format!("{units}/report.html"))
    });
    for (sensor, unit, scale, offset) in [
        ("Subcooling", "°F", 1.8, 0.0),
        ("Liquid line temperature", "°F", 1.8, 32.0),
        ("Discharge pressure", "psig", 0.145_038, -14.696),
    ] {
        let named = |list: &Value, key| list.as_array().unwrap().iter().find(|it| it[key] == sensor).unwrap().clone();
        let [in_us, in_si] = [&us, &si].map(|it| named(&it["history"]["sensors"], "name"));
        let last = |trace: &Value| trace["expected"].as_array().unwrap().iter().rev().find_map(Value::as_f64).unwrap();
        assert_eq!(in_us["unit"], unit);
        assert!((last(&in_us) - (last(&in_si) * scale + offset)).abs() < 1.0, "{sensor}");
    }
    let finding = |folder| deployment.rows(&format!("{folder}/incidents.csv")).remove(0).remove("finding").unwrap();
    assert!(
        finding("us").contains(" °F where") && !finding("us").contains(" K ") && finding("si").contains(" K where")
    );
    let detected = deployment.run("detect data/dx/dx-0001.parquet --profile profiles/dx.toml --units us");
    assert!(detected.contains(" °F where") && !detected.contains("°C"), "{detected}");
}
