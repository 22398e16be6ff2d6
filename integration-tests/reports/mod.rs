//! HTML reports, as files. `peers/test_reports.py` opens them in a browser.

use std::fs;

use serde_json::Value;

use crate::harness::{Deployment, Topology};

#[test]
fn a_units_page_holds_the_finding_and_the_readings_behind_it() {
    let deployment = Deployment::new(Topology::OneProcess);
    deployment.run("simulate --out . --units 1 --days 18 --interval 2m");
    deployment
        .run("detect data/dx/dx-0001.parquet --profile profiles/dx.toml --incidents found.json --report unit.html");
    let html = fs::read_to_string(deployment.path("unit.html")).unwrap();
    let (_, data) = html.split_once(r#"id="data">"#).unwrap();
    let page: Value = serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap();
    let unit = &page["units"][0];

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
