//! A day's judgement in the forms that are shown: by the day, by the hour and by the row.

use strum::VariantNames;
use subcool_core::{HOUR, Millis, Result, State};
use subcool_hvac::unit_of_measure;
use subcool_table::{Column, TIME, Table, Texts};

use crate::Verdict;
use crate::judging::Judged;
use crate::levels::levels;
use crate::summary::Gated;
use crate::unit::Viewed;

/// Half the width of the band around an expected value, in standard deviations.
const BAND: f64 = 2.5;
/// A sensor's belief in a fault rises from 0 to 1 between these many deviations.
const BELIEF: (f64, f64) = (2.0, 5.0);
/// The column of the hourly table that tells apart the samples of one hour.
const REGIME: &str = "regime";

/// The belief in a fault, which is a half at the threshold, and on the side of the verdict.
fn belief(judged: &Judged, state: State) -> f64 {
    let strength = match state {
        State::Fault => judged.strength.max(1.05),
        State::Normal => judged.strength.min(0.95),
        _ => f64::NAN,
    };
    strength.powi(4) / (1.0 + strength.powi(4))
}

/// For each of the day's samples, the view that speaks for it, its place there, and its state. The worst circuit speaks.
fn states(viewed: &Viewed, judged: &[Judged]) -> Vec<Option<(usize, State)>> {
    let rank = |state| {
        [State::Fault, State::BadData, State::OutOfRange, State::Learning, State::Normal]
            .iter()
            .position(|it| *it == state)
    };
    let mut states: Vec<Option<(usize, State)>> = vec![None; viewed.hours.samples.hours.len()];
    for (number, (view, judged)) in viewed.views.iter().zip(judged).enumerate() {
        for (place, &sample) in view.samples.iter().enumerate() {
            let is_before_onset = judged.fault.as_ref().is_some_and(|(_, first)| place < *first);
            let state = if is_before_onset { State::Normal } else { judged.state };
            if states[sample].is_none_or(|(_, known)| rank(state) < rank(known)) {
                states[sample] = Some((number, state));
            }
        }
    }
    states
}

pub(crate) fn verdict(viewed: &Viewed, judged: &[Judged]) -> Verdict {
    let mut seconds = viewed.hours.day.seconds.clone();
    seconds.resize(State::VARIANTS.len(), 0.0);
    seconds[State::Normal as usize] = 0.0;
    for (state, settled) in states(viewed, judged).into_iter().zip(&viewed.hours.samples.seconds) {
        seconds[state.map_or(State::BadData, |(_, state)| state) as usize] += settled;
    }
    // Of a circuit's modes, the one that ran longest stands for the day.
    let views = || {
        viewed
            .views
            .iter()
            .zip(judged)
            .filter_map(|(view, judged)| Some((view, judged.class, judged.residuals.as_ref()?)))
    };
    let main = views().filter(|(view, ..)| {
        views().all(|(other, ..)| {
            other.circuit != view.circuit
                || (other.observation.hours, other.channel) <= (view.observation.hours, view.channel)
        })
    });
    Verdict {
        seconds,
        belief_fault: judged.iter().map(|it| belief(it, it.state)).fold(f64::NAN, f64::max) as f32,
        levels: main
            .flat_map(|(view, class, residuals)| levels(class, view.circuit, residuals))
            .filter(|it| !it.measured.is_nan())
            .collect(),
    }
}

/// One row for each sample, with the columns that `Detect` gives for each row.
pub(crate) fn hourly(viewed: &Viewed, judged: &[Judged]) -> Table {
    let (samples, states) = (viewed.hours.samples, states(viewed, judged));
    let each = |cell: &dyn Fn(&Judged, State) -> f64| -> Vec<_> {
        states.iter().map(|state| state.map_or(f64::NAN, |(view, state)| cell(&judged[view], state))).collect()
    };
    // What the model does not know of these conditions is the share of the rest that is left to "either".
    let doubt = |it: &Judged| {
        it.residuals.as_ref().map_or(0.0, |it| 0.15 * (it.novelty / crate::tuning::OUT_OF_RANGE).min(1.0))
    };
    let names = states.iter().map(|state| {
        state.filter(|(_, state)| *state == State::Fault).and_then(|(view, _)| Some(&judged[view].fault.as_ref()?.0))
    });
    let regimes = samples.modes.iter().zip(&samples.circuits).map(|(&mode, &circuits)| regime(mode, circuits));
    let mut columns = vec![
        Column::time(
            samples.hours.iter().map(|&hour| viewed.hours.day.start + Millis::from(hour) * HOUR).collect::<Vec<_>>(),
        ),
        state_column(states.iter().map(|state| state.map_or(State::BadData, |(_, state)| state))),
        Column::numbers("belief_fault", each(&belief)),
        Column::numbers("belief_normal", each(&|it, state| (1.0 - belief(it, state)) * (1.0 - doubt(it)))),
        Column::numbers("ignorance", each(&|it, state| (1.0 - belief(it, state)) * doubt(it))),
        Column::texts("likely_fault", names.collect()),
        Column::numbers(REGIME, regimes.collect::<Vec<_>>()),
    ];
    let mut sensors: Vec<(String, [Vec<f64>; 5])> = Vec::new();
    for (view, judged) in viewed.views.iter().zip(judged) {
        let tolerances = judged.class.tolerances();
        for (response, level) in levels(judged.class, view.circuit, &view.residuals).enumerate() {
            let known = sensors.iter().position(|(name, _)| *name == level.sensor).unwrap_or_else(|| {
                sensors.push((level.sensor, std::array::from_fn(|_| vec![f64::NAN; states.len()])));
                sensors.len() - 1
            });
            let in_unit = |value: f64| if tolerances[response].proportional { value.exp() } else { value };
            for (place, &sample) in view.samples.iter().enumerate() {
                let reading = view.observation.readings[place][response];
                let (change, deviation) = judged.residuals.as_ref().map_or((f64::NAN, f64::NAN), |it| {
                    (it.hourly[response][place], it.whole_deviation(response).hypot(it.spreads[response]))
                });
                let belief = (((change / deviation).abs() - BELIEF.0) / (BELIEF.1 - BELIEF.0)).clamp(0.0, 1.0);
                let [reading, expected, low, high] =
                    [0.0, change, change + BAND * deviation, change - BAND * deviation]
                        .map(|less| in_unit(reading - less));
                sensors[known]
                    .1
                    .iter_mut()
                    .zip([belief, reading, expected, low, high])
                    .for_each(|(column, cell)| column[sample] = cell);
            }
        }
    }
    for (name, parts) in sensors {
        let unit = unit_of_measure(&name);
        let named = ["belief_", "", "expected_", "low_", "high_"].into_iter().zip(parts);
        columns.extend(named.map(|(part, values)| {
            Column::numbers(format!("{part}{name}"), values).with_unit(if part == "belief_" { "" } else { unit })
        }));
    }
    Table::new(columns).unwrap_or_default()
}

/// One row of results for each of a day's `rows`. A settled row has those of its sample in `hourly`, but for its own
/// readings, which with their expected values and bands are left out unless `with_levels`.
pub fn by_row(rows: &Table, hourly: &Table, with_levels: bool) -> Result<Table> {
    let (gated, hours, regimes) = (Gated::of(rows), hourly.times(TIME)?, hourly.numbers(REGIME)?);
    let sample = |(row, time): (&crate::summary::Row, &Millis)| {
        let (hour, own) = (time.div_euclid(HOUR) * HOUR, regime(row.mode as u32, row.circuits.into()));
        let found = (hours.partition_point(|&it| it < hour)..hours.len()).find(|&it| regimes[it] == own);
        found.filter(|_| row.state == State::Normal).unwrap_or(Table::NO_ROW)
    };
    let spread = hourly.take(&gated.rows.iter().zip(gated.times).map(sample).collect::<Vec<_>>());
    let states = spread
        .texts("state")?
        .iter()
        .zip(&gated.rows)
        .map(|(state, row)| state.and_then(|it| it.parse().ok()).unwrap_or(row.state));
    let mut columns = vec![Column::time(gated.times.to_vec()), state_column(states)];
    let is_result = |column: &&Column| {
        column.name.starts_with("belief_") || ["ignorance", "likely_fault"].contains(&column.name.as_str())
    };
    let rest = || spread.columns().iter().filter(|column| ![TIME, "state", REGIME].contains(&column.name.as_str()));
    columns.extend(rest().filter(is_result).cloned());
    for column in rest().filter(|column| with_levels && !is_result(column)) {
        let measured = gated.columns.0.iter().find(|it| it.column.name == column.name);
        columns.push(measured.map_or_else(
            || column.clone(),
            |it| Column::numbers(&column.name, it.values.to_vec()).with_unit(&it.column.unit),
        ));
    }
    Table::new(columns)
}

fn regime(mode: u32, circuits: u32) -> f64 {
    f64::from(mode << 8 | circuits)
}

fn state_column(states: impl Iterator<Item = State>) -> Column {
    Column::texts(
        "state",
        Texts::from_codes(states.map(|state| state as u32).collect(), State::VARIANTS.iter().copied()),
    )
}
