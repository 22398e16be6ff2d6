use serde_json::{Value, json};
use subcool_core::{DAY, MINUTE};
use subcool_incidents::UnitSystem;
use subcool_proto::UnitStatus::{Failed, Faulty, Healthy, NotJudged};
use subcool_proto::time::timestamp;
use subcool_proto::{DayCoverage, Findings, FleetSummary, Incident, Severity, Symptom};
use subcool_table::{Column, Table};

use super::*;
use crate::charts::{History, Resolution, Thinner};

const START: Millis = 20_000 * DAY;

/// What `Detect` might give for `sensors` wavy sensors at these minutes, with `peak` added at minute 1000.
fn history(
    minutes: impl Iterator<Item = Millis>,
    sensors: usize,
    peak: f64,
    resolution: Resolution,
) -> Option<History> {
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
    let mut thinner = Thinner::new(resolution.spans);
    thinner.push(&Table::new(columns).unwrap(), &Table::default());
    History::of_rows(thinner, &Findings::default(), resolution, UnitSystem::Si)
}

fn day(index: Millis, hours: &[(&str, f64)]) -> DayCoverage {
    let seconds = hours.iter().map(|&(state, hours)| (state.to_owned(), hours * 3600.0)).collect();
    DayCoverage { start_time: Some(timestamp(START + index * DAY)), seconds }
}

fn unit(status: UnitStatus, reason: &str, days: Vec<DayCoverage>) -> UnitOutcome {
    let findings = Some(Findings { days, ..Findings::default() });
    UnitOutcome { status: status.into(), reason: reason.into(), findings, ..UnitOutcome::default() }
}

fn page(units: impl IntoIterator<Item = UnitOutcome>) -> FleetPage {
    FleetPage::new(&FleetOutcome { summary: None, units: units.into_iter().collect() }, [].iter(), None)
}

fn data(units: impl IntoIterator<Item = UnitOutcome>) -> Value {
    serde_json::to_value(page(units)).unwrap()
}

#[test]
fn the_headline_never_passes_over_units_with_no_verdict() {
    let of = |statuses: &[UnitStatus]| page(statuses.iter().map(|&status| unit(status, "", vec![]))).headline;
    assert_eq!(of(&[Healthy, Healthy]), "All 2 units are healthy");
    assert_eq!(of(&[Healthy, Failed, NotJudged]), "No open fault, but 2 of 3 units could not be judged");
    assert_eq!(of(&[NotJudged, Failed]), "No unit could be judged");
    assert_eq!(of(&[Faulty, Healthy]), "1 of 2 units needs a technician");
}

#[test]
fn names_stay_text() {
    let markup = "</script><!--<img src=x>";
    let units = vec![UnitOutcome { unit: markup.into(), ..unit(Failed, markup, vec![]) }];
    let summary = Some(FleetSummary { fleet: markup.into(), ..FleetSummary::default() });
    let html = FleetPage::new(&FleetOutcome { summary, units }, [].iter(), Some(markup)).render().unwrap();
    assert!(!html.contains("<img") && !html.contains("<!--"));
    assert_eq!(html.matches("</script>").count(), 2);
}

#[test]
fn thinning_keeps_a_peak_of_one_row_and_shows_a_gap() {
    let history = history((0..20_000).chain(21_000..40_000), 1, 5000.0, Resolution::among(1));
    let history = serde_json::to_value(history).unwrap();
    let greatest = history["layers"][0]["tracks"]["S0"]["spread"][1].as_array().unwrap();
    assert!(greatest.len() <= 3000 && greatest.iter().any(|value| value.as_f64() > Some(5000.0)));
    assert_eq!(history["points"].as_array().unwrap().len(), 1);
    assert_eq!(history["gaps"], json!([{ "start": START + 19_999 * MINUTE, "end": START + 21_000 * MINUTE }]));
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
    let findings = Some(Findings { days, incidents, ..Findings::default() });
    assert_eq!(data([UnitOutcome { findings, ..UnitOutcome::default() }])["units"][0]["strip"], "lnrfonf");
}

#[test]
fn the_strips_end_with_the_latest_days_unless_only_a_stray_clock_has_them() {
    let over = |days: std::ops::Range<Millis>| unit(Healthy, "", days.map(|it| day(it, &[("normal", 24.0)])).collect());
    let last_day = |units: &[UnitOutcome]| (strip_days(units)[STRIP_DAYS - 1] - START) / DAY;
    assert_eq!(last_day(&[over(0..60), over(0..60), over(0..90)]), 89);
    assert_eq!(last_day(&[vec![over(0..60); 20], vec![over(900..990)]].concat()), 59);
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
    let mut page = page(vec![UnitOutcome { findings: Some(findings), ..unit(Faulty, "", vec![]) }; 5000]);
    let charts = history(0..5000, 20, 0.0, Resolution::among(5000));
    page.units[..60].iter_mut().for_each(|unit| unit.fill_in(&UnitOutcome::default(), &[], charts.clone()));
    let bytes = page.render().unwrap().len();
    assert!(bytes < 25_000_000, "{bytes} bytes");
}

#[test]
fn units_with_no_verdict_are_counted_by_reason_and_get_a_next_step() {
    let stopped = |hours| vec![day(0, &[("off", hours)])];
    let data = data([
        unit(NotJudged, "only 0.0 of 24.0 hours could be judged (stopped 100%)", stopped(24.0)),
        unit(NotJudged, "only 0.0 of 12.0 hours could be judged (stopped 100%)", stopped(12.0)),
        unit(NotJudged, "it has no readings after 2026-06-01", stopped(24.0)),
        unit(Failed, "ch.csv: no column in `\u{0}\u{fffd}\u{7}PK\u{3}` holds times", vec![]),
    ]);
    let reasons = data["reasons"].as_array().unwrap();
    assert_eq!(reasons.iter().map(|it| &it["count"]).collect_vec(), [2, 1, 1]);
    for (unit, advice) in data["units"].as_array().unwrap().iter().zip(["hardly run", "hardly run", "logger", "mend"]) {
        assert!(unit["next_step"].as_str().unwrap().contains(advice), "{unit}");
    }
    assert_eq!(data["units"][3]["reason"], "ch.csv: no column in `…PK…` holds times");
}
