use std::collections::HashMap;

use serde_json::Value;
use subcool_core::{DAY, MINUTE, Millis};
use subcool_proto::time::timestamp;
use subcool_proto::{DayCoverage, Findings, FleetOutcome, Incident, Severity, Symptom, UnitOutcome, UnitStatus};
use subcool_table::{Column, Table};

use super::*;

const START: Millis = 20_000 * DAY;

/// What `Detect` might give for `sensors` wavy sensors at these minutes, with `peak` added at minute 1000.
fn detected_rows(minutes: impl Iterator<Item = Millis>, sensors: usize, peak: f64) -> Table {
    let minutes: Vec<_> = minutes.collect();
    let column = |name: String, value: &dyn Fn(f64) -> f64| {
        Column::numbers(name, minutes.iter().map(|&minute| value(minute as f64)).collect::<Vec<_>>())
    };
    let expected = |minute: f64| 1234.5 + 300.0 * (minute / 229.0).sin();
    let measured = |minute: f64| expected(minute) + 40.0 * (minute * minute).sin() + f64::from(minute == 1000.0) * peak;
    let mut columns = vec![
        Column::time(minutes.iter().map(|minute| START + minute * MINUTE).collect::<Vec<_>>()),
        Column::texts("state", minutes.iter().map(|_| Some("normal")).collect()),
        column("belief_fault".into(), &|_| 0.25),
    ];
    for sensor in 0..sensors {
        columns.extend([
            column(format!("S{sensor}"), &measured),
            column(format!("belief_S{sensor}"), &|_| 0.25),
            column(format!("expected_S{sensor}"), &expected),
            column(format!("low_S{sensor}"), &|minute| expected(minute) - 55.55),
            column(format!("high_S{sensor}"), &|minute| expected(minute) + 55.55),
        ]);
    }
    Table::new(columns).unwrap()
}

fn day(index: Millis, hours: &[(&str, f64)]) -> DayCoverage {
    let seconds = hours.iter().map(|&(state, hours)| (state.to_owned(), hours * 3600.0)).collect();
    DayCoverage { start_time: Some(timestamp(START + index * DAY)), seconds }
}

/// The data that a page's script is given.
fn data(html: &str) -> Value {
    let (_, rest) = html.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn unit_data(findings: Findings, rows: Table) -> Value {
    data(&units(&[UnitDetail { name: "unit".into(), findings, rows }], false).unwrap())["units"][0].take()
}

#[test]
fn thinning_keeps_a_peak_of_one_row_and_shows_a_gap() {
    let unit = unit_data(Findings::default(), detected_rows((0..20_000).chain(21_000..40_000), 1, 5000.0));
    let history = &unit["history"];
    let measured = history["sensors"][0]["measured"].as_array().unwrap();
    assert!(measured.len() < 4000);
    assert!(measured.iter().any(|value| value.as_f64() > Some(5000.0)));
    assert_eq!(measured.iter().filter(|value| value.is_null()).count(), 1);
    assert_eq!(history["gaps"][0]["end"], START + 21_000 * MINUTE);
    assert!(history["states"].as_str().unwrap().contains("n--"));
}

#[test]
fn a_day_with_an_incident_or_hardly_a_verdict_is_not_shown_as_normal() {
    let days = vec![
        day(0, &[("learning", 4.0), ("off", 12.0), ("transient", 8.0)]),
        day(1, &[("normal", 3.0), ("off", 21.0)]),
        day(2, &[("normal", 1.0), ("out_of_range", 23.0)]),
        day(3, &[("normal", 14.0), ("fault", 10.0)]),
        day(4, &[("off", 24.0)]),
        day(5, &[("normal", 22.0), ("fault", 2.0)]),
        day(6, &[("normal", 22.0), ("fault", 2.0)]),
    ];
    let on_the_last_day = Some(timestamp(START + 6 * DAY));
    let incidents =
        vec![Incident { start_time: on_the_last_day, last_evidence_time: on_the_last_day, ..Incident::default() }];
    assert_eq!(unit_data(Findings { days, incidents, ..Findings::default() }, Table::default())["strip"], "lnrfonf");
}

#[test]
fn five_thousand_faulty_units_with_long_histories_fit_in_25_megabytes() {
    let symptom = Symptom {
        sensor: "discharge_pressure".into(),
        unit: "kPa".into(),
        measured: 2345.678,
        expected: 2123.456,
        deviations: 6.5,
    };
    let incident = |end_time| Incident {
        start_time: Some(timestamp(START)),
        last_evidence_time: Some(timestamp(START + DAY)),
        end_time,
        fault: "refrigerant_overcharge".into(),
        runner_up: "non_condensables".into(),
        severity: Severity::High.into(),
        finding: "word ".repeat(40),
        check_first: "word ".repeat(30),
        symptoms: vec![symptom.clone(); 5],
        extra_energy_kwh: Some(123.456),
        ..Incident::default()
    };
    let findings = Findings {
        incidents: [Some(timestamp(START)), Some(timestamp(START)), Some(timestamp(START)), None].map(incident).into(),
        days: (0..35).map(|index| day(index, &[("fault", 20.0), ("off", 4.0)])).collect(),
        ..Findings::default()
    };
    let unit = |number| UnitOutcome {
        unit: format!("rooftop-{number}"),
        status: UnitStatus::Faulty.into(),
        findings: Some(findings.clone()),
        ..UnitOutcome::default()
    };
    let outcome = FleetOutcome { summary: None, units: (0..5000).map(unit).collect() };
    let one_unit = UnitCharts::of(&findings, &detected_rows(0..5000, 20, 0.0));
    let charts: HashMap<_, _> =
        outcome.units[..DETAILED_UNITS].iter().map(|it| (it.unit.clone(), one_unit.clone())).collect();

    let bytes = fleet(&outcome, charts, "fleet.toml").unwrap().len();
    assert!(bytes < 25_000_000, "{bytes} bytes");
}

#[test]
fn reasons_that_differ_in_figures_are_counted_together() {
    let reasons = [
        "only 0.0 of 24.0 hours could be judged (stopped 100%)",
        "only 0.5 of 48.0 hours could be judged (stopped 90%, not settled 9%)",
        "only 0.5 of 48.0 hours could be judged (bad data 90%, stopped 9%)",
    ];
    let unit = |reason: &str| UnitOutcome { reason: reason.into(), ..UnitOutcome::default() };
    let page = fleet(&FleetOutcome { summary: None, units: reasons.map(unit).into() }, HashMap::new(), "").unwrap();
    let counts: Vec<_> = data(&page)["reasons"].as_array().unwrap().iter().map(|it| it["count"].clone()).collect();
    assert_eq!(counts, [2, 1]);
}
