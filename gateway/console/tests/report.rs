#![cfg(test)]

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use subcool_console::{Buckets, FleetPage, Reason, Rounded, Unit, evaluation, peaks};
use subcool_proto::{ClassScore, EvaluateResponse, Evaluation};

const MARKUP: &str = "</script><!--<img src=x>";

fn fleet(statuses: &[&str]) -> String {
    let unit = |status: &&str| Unit { status: (*status).to_owned(), ..Unit::default() };
    FleetPage { units: statuses.iter().map(unit).collect(), ..FleetPage::default() }.render().unwrap()
}

#[test]
fn the_headline_never_passes_over_units_with_no_verdict() {
    assert!(fleet(&["healthy", "healthy"]).contains("All 2 units are healthy"));
    assert!(fleet(&["healthy", "failed", "not_judged"]).contains("but 2 of 3 units could not be judged"));
    assert!(fleet(&["not_judged", "failed"]).contains("No unit could be judged"));
    assert!(fleet(&["faulty", "healthy"]).contains("1 of 2 units needs a technician"));
}

#[test]
fn names_stay_text() {
    let fleet = FleetPage {
        name: MARKUP.into(),
        reasons: vec![Reason { count: 1, example_unit: MARKUP.into(), example: MARKUP.into() }],
        units: vec![Unit { name: MARKUP.into(), ..Unit::default() }],
        ..FleetPage::default()
    };
    let classes = vec![ClassScore { label: MARKUP.into(), confusion: vec![1], ..ClassScore::default() }];
    let scores = Evaluation { diagnoses: vec![MARKUP.into()], classes, ..Evaluation::default() };
    let response = EvaluateResponse { evaluation: Some(scores), notes: vec![MARKUP.into()], ..Default::default() };
    for html in [fleet.render().unwrap(), evaluation(&response, None, &[MARKUP.into()]).unwrap()] {
        assert!(!html.contains("<img") && !html.contains("<!--"));
        assert_eq!(html.matches("</script>").count(), 2);
    }
}

#[test]
fn rounding_follows_the_scale_of_the_series() {
    let json = |values: &[f64]| serde_json::to_string(&Rounded(values.to_vec())).unwrap();
    assert_eq!(json(&[21.123_456, f64::NAN, 48.987_654]), "[21.12,null,48.99]");
    assert_eq!(json(&[5_000.012_345_6, 5_000.023_456_7]), "[5000.01235,5000.02346]");
    assert_eq!(json(&[0.0, 0.0]), "[0.0,0.0]");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn thinning_covers_every_row_and_keeps_the_extremes(
        rows in vec((1..100_000i64, -1e3..1e3f64), 1..400),
        most in 1..50usize,
    ) {
        let times: Vec<_> = rows.iter().scan(0, |time, (step, _)| { *time += step; Some(*time) }).collect();
        let buckets = Buckets::over(&times, most);
        prop_assert!(buckets.rows.len() <= most);
        prop_assert!(buckets.rows.iter().cloned().flatten().eq(0..rows.len()));

        let value = |row: usize| rows[row].1;
        let kept: Vec<_> = buckets.rows.into_iter().flat_map(|rows| peaks(rows, value, |_| f64::NAN)).collect();
        for extreme in [f64::min, f64::max] {
            prop_assert_eq!(kept.iter().copied().map(value).reduce(extreme), (0..rows.len()).map(value).reduce(extreme));
        }
    }
}
