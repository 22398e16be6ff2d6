//! Finds the running, settled rows of readings that have no model, by rules learnt from those readings.

use subcool_core::{MINUTE, Millis, Result, State};
use subcool_hvac::{Equipment, EquipmentKind, Refrigerant};
use subcool_proto::{ClockMemory, GateMemory, MeasuredSensor, ReadingMemory, RunRule, SettleRule};
use subcool_table::{Column, Table};

use crate::clock::{self, Tick};
use crate::instruments::Doubts;
use crate::readings::Readings;
use crate::vote::Running;
use crate::{derived, drivers, instruments, running, screen, settling};

/// Readings that were screened and gated by rules learnt from themselves.
pub(crate) struct Gated {
    /// The measured sensors, without their impossible readings.
    pub screened: Vec<Column>,
    pub running: Running,
    /// Those, without the readings of dead meters and stopped circuits, and then the derived sensors.
    pub readings: Readings,
    pub measured: Vec<MeasuredSensor>,
    pub doubts: Doubts,
    pub interval: Option<Millis>,
    /// Empty for rows with no times.
    pub ticks: Vec<Tick>,
    pub warm_up: Vec<f64>,
    pub kind: Option<EquipmentKind>,
    pub refrigerant: Option<Refrigerant>,
    pub run_rule: RunRule,
    pub settle_rule: SettleRule,
}

pub(crate) fn gate(table: &Table) -> Result<Gated> {
    let times = clock::checked_times(table)?;
    let interval = times.map(|times| clock::usual_interval(times).unwrap_or(MINUTE));
    let ticks = clock::ticks(times.unwrap_or(&[]), interval.unwrap_or(0), &mut ClockMemory::default());

    let (mut readings, mut measured) = (Readings { rows: table.rows(), ..Readings::default() }, Vec::new());
    let mut doubts = Doubts::default();
    for column in Readings::of(table)?.columns {
        let values = table.numbers(&column.name)?;
        let sensor = screen::learn(&column.name, &column.unit, values, times.is_some());
        let (values, _) = screen::clean(values, &sensor, times.and(Some(&mut ReadingMemory::default())), &mut doubts);
        readings.push(&sensor.name, &sensor.unit, values);
        measured.push(sensor);
    }

    let screened = readings.columns.clone();
    let (run_rule, mut memory) = (running::learn(&readings, &measured), GateMemory::default());
    let mut running = running::vote(&mut readings, &measured, &run_rule, times.and(Some(&mut memory)), &mut doubts);
    doubts.set_aside(&mut readings);
    let running_rows = rows_in(&running.states, State::Normal);
    for sensor in &mut measured {
        let values = readings.get_or_empty(&sensor.name);
        sensor.frozen_after = instruments::learn_frozen_after(&sensor.name, &values, &ticks, &running.states);
    }

    let Equipment { kind, refrigerant, .. } = table.equipment();
    let kind = kind.or_else(|| EquipmentKind::of_roles(readings.points().map(|(point, _)| point.role)));
    let refrigerant = refrigerant.or_else(|| derived::likely_refrigerant(&readings, &running_rows));
    derived::add_derived(&mut readings, refrigerant);
    let drivers = drivers::choose(kind, &readings, &running_rows);

    let settle_rule = settling::learn(&readings, drivers, &run_rule, &ticks, &running.states);
    let mut warm_up = settling::mark_transients(&readings, &settle_rule, &ticks, &mut running, &mut memory);
    warm_up.resize(readings.rows, 0.0);
    Ok(Gated {
        screened,
        running,
        readings,
        measured,
        doubts,
        interval,
        ticks,
        warm_up,
        kind,
        refrigerant,
        run_rule,
        settle_rule,
    })
}

pub(crate) fn rows_in(states: &[State], wanted: State) -> Vec<usize> {
    (0..states.len()).filter(|&row| states[row] == wanted).collect()
}
