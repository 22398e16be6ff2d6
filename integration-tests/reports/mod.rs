//! The pages, as files and served. The tests in `peers` open them in a browser.

mod console;
mod customer;

use std::fs;

use serde_json::Value;

use crate::harness::{Deployment, Topology};

fn first_unit(deployment: &Deployment, report: &str) -> Value {
    let html = fs::read_to_string(deployment.path(report)).unwrap();
    let (_, data) = html.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str::<Value>(data.split_once("</script>").unwrap().0).unwrap()["units"][0].take()
}

/// A point's place among the charts, its unit, and a function that gives the last value of each of its lines.
fn charted<'a>(unit: &'a Value, name: &'a str) -> (usize, &'a Value, impl Fn(&str) -> f64) {
    let points = unit["history"]["points"].as_array().unwrap();
    let place = points.iter().position(|point| point["name"] == name).unwrap();
    let track = &unit["history"]["layers"][0]["tracks"][points[place]["key"].as_str().unwrap()];
    let last = move |line: &str| track[line].as_array().unwrap().iter().rev().find_map(Value::as_f64).unwrap();
    (place, &points[place]["unit"], last)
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

    let (place, symbol, last) = charted(&unit, "Subcooling");
    assert!(place < 3 && symbol == "K");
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
        let [(_, symbol, in_us), (_, _, in_si)] = [&us, &si].map(|it| charted(it, sensor));
        assert_eq!(symbol, unit);
        assert!((in_us("measured") - (in_si("measured") * scale + offset)).abs() < 1.0, "{sensor}");
    }
    let [(.., in_us), (.., in_si)] = [&us, &si].map(|it| charted(it, "Subcooling"));
    assert!(["expected", "margin"].iter().all(|line| (in_us(line) / in_si(line) - 1.8).abs() < 0.02));
    let finding = |folder| deployment.rows(&format!("{folder}/incidents.csv")).remove(0).remove("finding").unwrap();
    assert!(
        finding("us").contains(" °F where") && !finding("us").contains(" K ") && finding("si").contains(" K where")
    );
    let detected = deployment.run("detect data/dx/dx-0001.parquet --profile profiles/dx.toml --units us");
    assert!(detected.contains(" °F where") && !detected.contains("°C"), "{detected}");
}
