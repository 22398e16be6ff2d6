//! Thins one unit's detected rows into charts.

use std::cmp::Reverse;
use std::ops::Range;

use crate::{BeliefTrace, Buckets, Evidence, History, Period, SensorTrace, peaks};
use itertools::Itertools;
use strum::VariantArray;
use subcool_core::{MINUTE, Millis, SECOND, State};
use subcool_proto::Findings;
use subcool_table::{Column, NO_TIME, Table};

use crate::words::{difference_unit, sensor_name};

/// No readings for this long, and for several of the usual intervals, make a gap.
const SHORTEST_GAP: Millis = 15 * MINUTE;
const LISTED_GAPS: usize = 5;
const NO_READINGS: char = '-';

/// How much of a unit's rows a page can afford.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Resolution {
    buckets: usize,
    sensors: usize,
}

impl Resolution {
    pub(crate) const AMONG_MANY: Self = Self { buckets: 224, sensors: 12 };
    pub(crate) const ALONE: Self = Self { buckets: 1200, sensors: 40 };
}

/// A unit's charts. They are small, so that a fleet run can hold many.
#[derive(Clone, Debug)]
pub struct UnitCharts(pub(crate) Option<History>);

impl UnitCharts {
    /// `rows` are those of `Detect` under `ROW_DETAIL_SENSORS`.
    pub fn of(findings: &Findings, rows: &Table) -> Self {
        Self(history(findings, rows, Resolution::AMONG_MANY))
    }
}

/// `None` if there are no rows.
pub(crate) fn history(findings: &Findings, rows: &Table, resolution: Resolution) -> Option<History> {
    let (rows, times): (_, Vec<Millis>) = match rows.time() {
        Some(times) => {
            let order = (0..times.len()).filter(|&row| times[row] != NO_TIME).sorted_by_key(|&row| times[row]);
            let order = order.dedup_by(|&a, &b| times[a] == times[b]).collect_vec();
            (rows.take(&order), order.iter().map(|&row| times[row]).collect())
        }
        None => (rows.clone(), (1..=rows.rows() as Millis).collect()),
    };
    let states = rows.texts("state").ok().filter(|_| !times.is_empty())?;
    let known = states.names().iter().map(|name| name.parse().ok()).collect_vec();
    let states = states.codes().iter().map(|&code| known.get(code as usize).copied().flatten());
    let series = Series {
        states: states.map(|state| state.unwrap_or(State::BadData)).collect(),
        buckets: Buckets::over(&times, resolution.buckets),
        times,
        rows: &rows,
    };

    let sensors = series.most_telling(findings);
    let mut gaps = series.gaps();
    let gap_count = gaps.len();
    gaps.sort_by_key(|gap| Reverse(gap.end - gap.start));
    gaps.truncate(LISTED_GAPS);
    gaps.sort_by_key(|gap| gap.start);
    let charted = &sensors[..sensors.len().min(resolution.sensors)];
    let evidence = charted.iter().filter_map(|sensor| findings.evidence.iter().find(|it| it.sensor == sensor.name));
    let evidence = evidence.map(|it| Evidence {
        sensor: sensor_name(&it.sensor),
        weight: it.weight as f32,
        reliability: it.reliability as f32,
        dependence: it.dependence as f32,
    });
    Some(History {
        timed: rows.time().is_some(),
        start: series.buckets.start,
        bucket: series.buckets.width,
        states: series.buckets.rows.iter().map(|rows| series.letter(rows.clone())).collect(),
        fused: series.belief("belief_fault"),
        sensors: charted.iter().map(|sensor| series.trace(sensor)).collect(),
        sensors_left_out: sensors.len() - charted.len(),
        evidence: evidence.collect(),
        gaps,
        gap_count,
    })
}

pub(crate) fn letter(state: State) -> char {
    match state {
        State::Normal => 'n',
        State::Fault => 'f',
        State::Off => 'o',
        State::Transient => 't',
        State::Learning => 'l',
        State::OutOfRange => 'r',
        State::BadData => 'b',
    }
}

/// The letter that stands for a stretch in which each state had `amount` of the time. A verdict is shown only if a
/// fair part of the running time had one.
pub(crate) fn prevailing(amount: impl Fn(State) -> f64) -> char {
    let judged = amount(State::Normal) + amount(State::Fault);
    let running = State::VARIANTS.iter().filter(|&&state| state != State::Off).map(|&state| amount(state)).sum::<f64>();
    if judged > 0.0 && judged >= 0.2 * running {
        return letter(if amount(State::Fault) >= 0.25 * judged { State::Fault } else { State::Normal });
    }
    // A cycling unit spends most of its baseline stopped or settling.
    if amount(State::Learning) > 0.0 {
        return letter(State::Learning);
    }
    let others = State::VARIANTS.iter().filter(|&&state| !state.is_verdict() && amount(state) > 0.0);
    others.max_by(|&&a, &&b| amount(a).total_cmp(&amount(b))).map_or(NO_READINGS, |&state| letter(state))
}

/// Detected rows in order of time.
struct Series<'a> {
    rows: &'a Table,
    times: Vec<Millis>,
    states: Vec<State>,
    buckets: Buckets,
}

impl Series<'_> {
    /// NaN throughout if there is no such column.
    fn values(&self, name: &str) -> impl Fn(usize) -> f64 + use<'_> {
        let values = self.rows.numbers(name).ok();
        move |row| values.map_or(f64::NAN, |values| values[row])
    }

    fn letter(&self, rows: Range<usize>) -> char {
        let mut counts = [0.0; State::VARIANTS.len()];
        self.states[rows].iter().for_each(|&state| counts[state as usize] += 1.0);
        prevailing(|state| counts[state as usize])
    }

    /// The sensors that give evidence: first the incidents' symptoms, then by their belief in a fault.
    fn most_telling(&self, findings: &Findings) -> Vec<&Column> {
        let symptoms = findings.incidents.iter().rev().flat_map(|incident| &incident.symptoms).collect_vec();
        let ranked = self.rows.sensors().filter_map(|(column, _)| {
            let beliefs = self.rows.numbers(&format!("belief_{}", column.name)).ok()?;
            let belief: f64 = beliefs.iter().filter(|belief| belief.is_finite()).sum();
            let place = symptoms.iter().position(|symptom| symptom.sensor == column.name).unwrap_or(usize::MAX);
            Some((place, belief, column))
        });
        ranked.sorted_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1))).map(|(.., column)| column).collect()
    }

    fn belief(&self, column: &str) -> BeliefTrace {
        let belief = self.values(column);
        let summarise = |rows: &Range<usize>| {
            let judged = rows.clone().filter(|&row| self.states[row].is_verdict());
            let beliefs = judged.map(&belief).filter(|belief| belief.is_finite()).collect_vec();
            let percent = |belief: f64| (!beliefs.is_empty()).then(|| (100.0 * belief).round() as u8);
            let mean = beliefs.iter().sum::<f64>() / beliefs.len() as f64;
            (percent(mean), percent(beliefs.iter().copied().fold(0.0, f64::max)))
        };
        let (mean, peak) = self.buckets.rows.iter().map(summarise).unzip();
        BeliefTrace { mean, peak }
    }

    /// Keeps whole rows, so that each reading is drawn against its own expected value.
    fn trace(&self, sensor: &Column) -> SensorTrace {
        let name = &sensor.name;
        let [reading, expected, low, high] =
            ["", "expected_", "low_", "high_"].map(|prefix| self.values(&format!("{prefix}{name}")));
        let is_settled = |state: &State| !matches!(state, State::Off | State::Transient);
        let ever_settled = self.states.iter().any(is_settled);
        let shown = |row: usize| if is_settled(&self.states[row]) || !ever_settled { reading(row) } else { f64::NAN };

        let start = self.buckets.start;
        let on_grid = |tick: &Millis| self.times.iter().all(|time| (time - start) % tick == 0);
        let tick = [MINUTE, SECOND].into_iter().find(on_grid).unwrap_or(1);
        let mut trace = SensorTrace {
            name: sensor_name(name),
            unit: sensor.unit.clone(),
            difference_unit: difference_unit(&sensor.unit),
            tick,
            belief: self.belief(&format!("belief_{name}")),
            ..SensorTrace::default()
        };
        let mut last_time = start;
        for rows in &self.buckets.rows {
            let kept = peaks(rows.clone(), shown, |row| (reading(row) - expected(row)).abs());
            if kept.is_empty() && trace.measured.0.last().is_some_and(|last| !last.is_nan()) {
                trace.push(0, f64::NAN, f64::NAN, f64::NAN);
            }
            for row in kept {
                trace.push(
                    (self.times[row] - last_time) / tick,
                    reading(row),
                    expected(row),
                    (high(row) - low(row)) / 2.0,
                );
                last_time = self.times[row];
            }
        }
        trace
    }

    fn gaps(&self) -> Vec<Period> {
        let shortest = SHORTEST_GAP.max(5 * self.buckets.usual_interval);
        let steps = self.times.windows(2).map(|pair| Period { start: pair[0], end: pair[1] });
        steps.filter(|step| step.end - step.start > shortest).collect()
    }
}
