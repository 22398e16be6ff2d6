//! From one unit's frames to its table.

use itertools::Itertools;
use subcool_core::{Error, Millis, Result};
use subcool_hvac::{Equipment, EquipmentKind};
use subcool_numerics::count;
use subcool_table::{Column, NO_TIME, Table, Texts};

use crate::align::Axis;
use crate::frame::Frame;
use crate::held::Held;
use crate::hold::hold_slow_points;
use crate::options::ReadOptions;
use crate::readings::UnitReadings;
use crate::report::{Report, SensorReport};
use crate::rules::Rules;
use crate::sensor::{self, FAILED};
use crate::time::Clock;
use crate::{limits, plausibility, strays};

/// What one chunk of a unit's rows leaves for the next.
#[derive(Debug, Default)]
pub(crate) struct Carry {
    last_time: Option<Millis>,
    pub held: Held,
}

impl Carry {
    /// For the start of a file.
    pub(crate) fn after(held: Held) -> Self {
        Self { last_time: None, held }
    }
}

/// A unit's readings, and for each frame the places of its rows in the input and in the table.
pub(crate) type Built = (UnitReadings, Vec<(Vec<usize>, Vec<usize>)>);

pub(crate) fn build(name: String, mut frames: Vec<Frame>, carry: &mut Carry, rules: &Rules) -> Result<Built> {
    let Rules { profile, options, .. } = rules;
    let mut report = Report::default();
    frames.iter_mut().for_each(|frame| report.absorb(std::mem::take(&mut frame.report)));
    if options.interval.is_none() && !options.stacked_runs {
        strays::set_aside(&mut frames, &mut report);
    }
    let mut sensors = sensor::read_all(&mut frames, rules, &mut carry.held.has_circuits, &mut report)?;
    let is_timed = frames.iter().any(|frame| frame.times.is_some()) || options.interval.is_some();
    let mut axis = Axis::new(frame_times(&mut frames, carry, options)?);
    limits::check(axis.times.len() * sensors.len(), limits::CELLS, "cells for one unit, once its points are aligned")?;
    let mut readings = sensors.iter_mut().map(|sensor| axis.place(std::mem::take(&mut sensor.parts))).collect_vec();
    axis.settle_conflicts(&mut report)?;
    if !frames.iter().any(|frame| frame.is_long) && sensors.iter().all(|sensor| sensor.frames == frames.len()) {
        report.repeated_rows =
            report.input_rows.saturating_sub(report.garbled_times + report.stray_rows + axis.times.len());
    }
    if is_timed {
        hold_slow_points(&mut axis, &mut sensors, &mut readings, &mut carry.held, options.hold_limit);
    }
    carry.last_time = axis.times.last().copied().or(carry.last_time);

    let texts = text_columns(&frames, &axis);
    let mut columns = Vec::from_iter(is_timed.then(|| Column::time(axis.times)));
    for (sensor, mut readings) in sensors.into_iter().zip(readings) {
        if count(&readings, |reading| reading == FAILED) > 0 {
            readings.iter_mut().filter(|reading| **reading == FAILED).for_each(|reading| *reading = f64::NAN);
        }
        columns.push(Column::numbers(&sensor.report.name, readings).with_unit(sensor.unit));
        report.sensors.push(sensor.report);
    }
    columns.extend(texts);
    let table = Table::new(columns)?;
    let (stated, in_file) = (profile.equipment(), frames[0].equipment);
    let kind = stated
        .kind
        .or(in_file.kind)
        .or_else(|| EquipmentKind::of_roles(report.sensors.iter().filter_map(SensorReport::role)));
    let (refrigerant, metering) = (stated.refrigerant.or(in_file.refrigerant), stated.metering.or(in_file.metering));
    let table = table.with_equipment(Equipment { kind, refrigerant, metering });
    if profile.0.check_mapping != Some(false) {
        let doubts = plausibility::doubts(&table, &report.sensors);
        report.mapping_errors.extend(doubts.wrong_units);
        if carry.held.is_checked { &mut report.notes } else { &mut report.mapping_errors }.extend(doubts.implausible);
        carry.held.is_checked |= doubts.has_run && report.mapping_errors.is_empty();
    }
    if !report.mapping_errors.is_empty() && !options.report_mapping_errors {
        return Err(report.mapping_error());
    }
    Ok((UnitReadings { name, table, report }, frames.into_iter().map(|frame| frame.origins).zip(axis.places).collect()))
}

/// Each frame's times. Rows with no time at all are numbered, which keeps them as they are.
fn frame_times(frames: &mut [Frame], carry: &Carry, options: &ReadOptions) -> Result<Vec<Vec<Millis>>> {
    if options.interval.is_none() && !frames.iter().map(|frame| frame.times.is_some()).all_equal() {
        return Err(Error::invalid("some of the unit's files have a time column and some have none"));
    }
    let step = options.interval.unwrap_or(1).max(1);
    let mut next = carry.last_time.map(|last| last + step);
    let continues_a_file = next.is_some();
    let is_one_table = frames.iter().all(|frame| !frame.is_long && frame.sensors.len() > 1);
    let times = |frame: &mut Frame| match (frame.times.take(), options.interval) {
        (Some(times), None) => times,
        (times, _) => {
            let first = times.iter().flatten().find_position(|&&time| time != NO_TIME);
            let own_start = first.filter(|_| !continues_a_file).map(|(row, time)| time - row as Millis * step);
            let (start, rows) = (own_start.or(next).unwrap_or(Clock::ARBITRARY_START), frame.origins.len() as Millis);
            if is_one_table || options.interval.is_none() {
                next = Some(start + rows * step);
            }
            (0..rows).map(|row| start + row * step).collect()
        }
    };
    Ok(frames.iter_mut().map(times).collect())
}

fn text_columns(frames: &[Frame], axis: &Axis) -> Vec<Column> {
    let names = frames.iter().flat_map(|frame| &frame.texts).map(|(name, _)| name).unique();
    let column = |name: &String| {
        let mut cells = vec![None; axis.times.len()];
        for (frame, places) in frames.iter().zip(&axis.places) {
            let Some((_, words)) = frame.texts.iter().find(|(own, _)| own == name) else { continue };
            for (row, &place) in places.iter().enumerate().filter(|(_, place)| **place != Table::NO_ROW) {
                cells[place] = cells[place].or(words.get(row));
            }
        }
        Column::texts(name, Texts::from_iter(cells))
    };
    names.map(column).collect()
}
