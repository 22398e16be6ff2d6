//! Any number of rows made small enough for a page, as they pass.

use std::collections::BTreeMap;

use itertools::Itertools;
use subcool_core::{DAY, HOUR, MINUTE, Millis, SECOND, State};
use subcool_hvac::is_error_code;
use subcool_table::{Column, NO_TIME, Table};

use super::gaps::Gaps;
use super::layer::{Layer, in_percent};
use super::span::{Mean, PointTally, Span, Tally};
use crate::states::prevailing;

/// Each is a multiple of the one before, so that spans merge whole. Past the last, and for rows with no times, they
/// double.
#[rustfmt::skip]
const WIDTHS: [Millis; 17] = [
    1, 10, 100, 500, SECOND, 5 * SECOND, 10 * SECOND, 30 * SECOND, MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR,
    3 * HOUR, 6 * HOUR, 12 * HOUR, DAY,
];

/// The columns of results that say something of a point begin with these.
const ABOUT_A_POINT: [&str; 4] = ["expected_", "low_", "high_", "belief_"];
const FUSED: [&str; 3] = ["belief_fault", "belief_normal", "ignorance"];

/// Pools one unit's rows into at most a set number of spans, which widen as more rows come. Its memory stays flat.
#[derive(Clone, Debug)]
pub struct Thinner {
    most_spans: usize,
    width: Millis,
    spans: BTreeMap<Millis, Span>,
    /// Each point's name and unit.
    points: Vec<(String, String)>,
    /// Rows with no times go by their numbers.
    pub(super) untimed_rows: Millis,
    pub(super) gaps: Gaps,
}

impl Thinner {
    pub(crate) fn new(most_spans: usize) -> Self {
        let (spans, points, gaps) = Default::default();
        Self { most_spans, width: 1, spans, points, untimed_rows: 0, gaps }
    }

    /// Takes the next rows of `results`, which are in the columns of `Detect` or are plain readings. Results leave out
    /// the readings of a frozen sensor, so those are taken from `readings`, the rows that were judged.
    pub fn push(&mut self, results: &Table, readings: &Table) {
        let times = self.times(results);
        let states = states(results);
        let shows_all = !states.iter().any(|&state| is_settled(state)) && results.time().is_none();
        let fused = results.numbers("belief_fault").ok();
        let points = results.sensors().filter(|(column, _)| is_point(results, &column.name));
        let points = points
            .map(|(column, values)| (self.place_of(column), PointColumns::of(column, values, results, readings)))
            .collect_vec();

        for (row, (&time, &state)) in times.iter().zip(&states).enumerate().filter(|(_, (time, _))| **time != NO_TIME) {
            let span = self.spans.entry(time - time.rem_euclid(self.width));
            let span = span.or_insert_with(|| Span { first_time: time, ..Span::default() });
            span.rows[state as usize] += 1;
            span.belief.merge(Tally::of(fused.filter(|_| state.is_verdict()).map_or(f64::NAN, |it| it[row])));
            if is_settled(state) || shows_all {
                span.points.resize(self.points.len(), PointTally::default());
                let reading_row = || readings.time().map_or(Some(row), |times| times.binary_search(&time).ok());
                points.iter().for_each(|(place, point)| span.points[*place].merge(point.tally(row, reading_row)));
            }
            self.thin_to(self.most_spans);
        }
    }

    fn times(&mut self, rows: &Table) -> Vec<Millis> {
        let Some(times) = rows.time() else {
            let first = self.untimed_rows + 1;
            self.untimed_rows += rows.rows() as Millis;
            return (first..=self.untimed_rows).collect();
        };
        let known = times.iter().copied().filter(|&time| time != NO_TIME).sorted_unstable().collect_vec();
        let mut steps = known.iter().tuple_windows().map(|(before, time)| time - before).collect_vec();
        let middle = steps.len() / 2;
        let usual = if steps.is_empty() { DAY } else { *steps.select_nth_unstable(middle).1 };
        known.into_iter().for_each(|time| self.gaps.note(time, time, usual));
        times.to_vec()
    }

    fn place_of(&mut self, column: &Column) -> usize {
        self.points.iter().position(|(name, _)| *name == column.name).unwrap_or_else(|| {
            self.points.push((column.name.clone(), column.unit.clone()));
            self.points.len() - 1
        })
    }

    pub(super) fn thin_to(&mut self, most_spans: usize) {
        while self.spans.len() > most_spans {
            let next = WIDTHS.into_iter().find(|&width| width > self.width && self.untimed_rows == 0);
            self.width = next.unwrap_or(2 * self.width);
            for (start, span) in std::mem::take(&mut self.spans) {
                let wider = start - start.rem_euclid(self.width);
                match self.spans.get_mut(&wider) {
                    Some(earlier) => earlier.merge(span),
                    None => drop(self.spans.insert(wider, span)),
                }
            }
        }
    }

    /// The rows themselves, if no two had to share a span.
    pub(crate) fn layer(&self) -> Layer {
        let is_pooled = self.spans.values().any(|span| span.rows.iter().sum::<u32>() > 1);
        let times = self.spans.iter().map(|(&start, span)| if is_pooled { start } else { span.first_time });
        let mut layer = Layer::new(if is_pooled { self.width } else { 0 }, &times.collect_vec());
        for (index, span) in self.spans.values().enumerate() {
            layer.states.push(prevailing(|state| span.rows[state as usize].into()));
            layer.belief.set(index, in_percent(span.belief.mean.value()));
            layer.peak.set(index, in_percent(span.belief.most));
        }
        for (place, (name, unit)) in self.points.iter().enumerate() {
            let track = layer.track(name, unit);
            for (index, span) in self.spans.values().enumerate() {
                let Some(PointTally { readings, compared, expected, margin, belief }) = span.points.get(place) else {
                    continue;
                };
                track.measured.set(index, readings.mean.value().into());
                track.measured.set(index, compared.value().into());
                track.expected.set(index, expected.value().into());
                track.margin.set(index, margin.value().into());
                track.belief.set(index, in_percent(belief.value()));
                if is_pooled {
                    track.spread.set(index, [readings.least.into(), readings.most.into()]);
                }
            }
        }
        layer
    }
}

fn is_settled(state: State) -> bool {
    !matches!(state, State::Off | State::Transient)
}

/// Plain readings count as settled, so that all of them are drawn.
fn states(rows: &Table) -> Vec<State> {
    let Ok(states) = rows.texts("state") else { return vec![State::Learning; rows.rows()] };
    let known = states.names().iter().map(|name| name.parse().ok()).collect_vec();
    states.codes().iter().map(|&code| known.get(code as usize).copied().flatten().unwrap_or(State::BadData)).collect()
}

fn is_point(rows: &Table, name: &str) -> bool {
    let subject = ABOUT_A_POINT.iter().find_map(|prefix| name.strip_prefix(prefix));
    !FUSED.contains(&name) && subject.is_none_or(|point| rows.column(point).is_none())
}

/// All that a chunk says of one point. What it lacks is empty.
struct PointColumns<'a> {
    checked: &'a [f64],
    about: [&'a [f64]; ABOUT_A_POINT.len()],
    as_read: &'a [f64],
}

impl<'a> PointColumns<'a> {
    fn of(column: &Column, checked: &'a [f64], results: &'a Table, readings: &'a Table) -> Self {
        let numbers =
            |table: &'a Table, name: &str| table.column(name).and_then(Column::as_numbers).map_or(&[][..], |it| it);
        let about = ABOUT_A_POINT.map(|prefix| numbers(results, &format!("{prefix}{}", column.name)));
        Self { checked, about, as_read: numbers(readings, &column.name) }
    }

    fn tally(&self, row: usize, reading_row: impl Fn() -> Option<usize>) -> PointTally {
        let [expected, low, high, belief] = self.about.map(|values| values.get(row).copied().unwrap_or(f64::NAN));
        let frozen = || match self.as_read.get(reading_row()?.checked_sub(1)?..)? {
            [before, reading, ..] if before == reading && !is_error_code(*reading) => Some(*reading),
            _ => None,
        };
        let reading = Some(self.checked[row]).filter(|it| !it.is_nan()).or_else(frozen).unwrap_or(f64::NAN);
        let if_compared =
            |value| if reading.is_finite() && expected.is_finite() { Mean::of(value) } else { Mean::default() };
        PointTally {
            readings: Tally::of(reading),
            compared: if_compared(reading),
            expected: if_compared(expected),
            margin: if_compared((high - low) / 2.0),
            belief: Mean::of(belief),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn rows(times: &[Millis], values: &[f64]) -> Table {
        Table::new(vec![Column::time(times.to_vec()), Column::numbers("a", values.to_vec())]).unwrap()
    }

    fn track(thinner: &Thinner) -> serde_json::Value {
        serde_json::to_value(thinner.layer()).unwrap()["tracks"]["a"].take()
    }

    #[test]
    fn a_frozen_reading_is_drawn_and_a_wild_one_is_not() {
        let (times, gap) = ([0, 1, 2, 3, 4].map(|minute| minute * MINUTE), f64::NAN);
        let mut thinner = Thinner::new(10);
        thinner.push(&rows(&times, &[4.0, gap, 5.0, gap, gap]), &rows(&times, &[4.0, 900.0, 5.0, 5.0, 5.0]));
        assert_eq!(track(&thinner), serde_json::json!({ "measured": [4, null, 5, 5, 5] }));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

        #[test]
        fn each_span_has_the_mean_and_extremes_of_its_rows_however_they_come(
            steps in vec((1..10_000_000i64, -1e3..1e3f64), 1..400),
            most in 2..50usize,
            chunk in 1..100usize,
        ) {
            let times = steps.iter().scan(0, |time, (step, _)| { *time += step; Some(*time) }).collect_vec();
            let values = steps.iter().map(|(_, value)| *value).collect_vec();
            let mut thinner = Thinner::new(most);
            for (times, values) in times.chunks(chunk).zip(values.chunks(chunk)) {
                thinner.push(&rows(times, values), &Table::default());
                prop_assert!(thinner.spans.len() <= most);
            }
            let by_span = times.iter().map(|time| time / thinner.width * thinner.width).zip(values).into_group_map();
            prop_assert_eq!(by_span.len(), thinner.spans.len());
            for (start, values) in by_span {
                let Tally { mean, least, most } = thinner.spans[&start].points[0].readings;
                prop_assert!((f64::from(mean.value()) - values.iter().sum::<f64>() / values.len() as f64).abs() < 0.01);
                prop_assert_eq!([least, most], [f64::min, f64::max].map(|it| values.iter().copied().reduce(it).unwrap() as f32));
            }
        }
    }
}
