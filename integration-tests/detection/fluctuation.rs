//! The published method, on an air conditioner with four sensors that runs without a stop.

use subcool_core::DAY;
use subcool_hvac::EquipmentKind::Dx;
use subcool_simulator::{Defect, Fault, Unit};
use subcool_table::Table;

use super::support::*;
use crate::harness::Topology;

const SENSORS: [&str; 4] = ["suction_temp", "discharge_temp", "suction_pressure", "discharge_pressure"];

fn air_conditioner(days: i64, faults: Vec<Fault>) -> Table {
    only(&Unit { mean_outdoor_temp: 42.0, faults, ..unit(Dx, days) }.simulate().unwrap(), &SENSORS)
}

async fn judge(table: &Table) -> Judged {
    let ((healthy, rest), mut gateway) = (split(table), Gateway::start(Topology::OneProcess));
    gateway.fit("fluctuation", &healthy).await.unwrap();
    gateway.judge(&rest).await
}

fn warnings(judged: &Judged, rows: std::ops::Range<usize>) -> usize {
    let beliefs = SENSORS.map(|sensor| judged.rows.numbers(&format!("belief_{sensor}")).unwrap());
    rows.filter(|&row| judged.state(row) == "normal" && beliefs.iter().any(|beliefs| beliefs[row] > 0.5)).count()
}

#[tokio::test]
async fn single_sensors_warn_before_the_verdict_turns() {
    let growing = Fault::new(Defect::Fluctuation(2.0), day(FIRST_DAY + 2)).over(8 * DAY);
    let judged = judge(&air_conditioner(10, vec![growing])).await;
    let incident = judged.only_incident();
    let raised = ((millis(incident.raise_time) - day(FIRST_DAY)) / 60_000) as usize;
    assert!(raised > 2880 && incident.finding.contains("more fluctuation"), "{incident:?}");
    let (while_healthy, just_before) = (warnings(&judged, 0..720), warnings(&judged, raised - 720..raised));
    assert!(just_before > 3 * while_healthy.max(1), "{just_before} against {while_healthy}");
}

#[tokio::test]
async fn one_sensors_spike_does_not_turn_the_verdict() {
    let (table, spike) = (air_conditioner(1, vec![]), FIRST_DAY as usize * 1440 + 800);
    for (sensor, jump) in SENSORS.into_iter().zip([3.0, 8.0, 60.0, 200.0]) {
        let judged =
            judge(&edited(&table, sensor, |row, reading| reading + if row == spike { jump } else { 0.0 })).await;
        assert_eq!(judged.rows.numbers(&format!("belief_{sensor}")).unwrap()[800], 1.0, "{sensor}");
        assert_eq!(judged.state(800), "normal", "{sensor}");
    }
}

#[tokio::test]
async fn an_event_turns_the_verdict_unless_it_recurs_daily() {
    let table = air_conditioner(2, vec![]);
    let with_event = |happens: fn(usize) -> bool| {
        let jolt = |table: Table, (sensor, jump): (&str, f64)| {
            edited(&table, sensor, |row, reading| reading + if happens(row) { jump } else { 0.0 })
        };
        SENSORS.into_iter().zip([3.0, 8.0, 60.0, 200.0]).fold(table.clone(), jolt)
    };
    let once = judge(&with_event(|row| row == FIRST_DAY as usize * 1440 + 800)).await;
    assert_eq!(once.state(800), "fault");
    let daily = judge(&with_event(|row| row % 1440 == 800)).await;
    assert_eq!([daily.state(800), daily.state(1440 + 800)], ["normal"; 2]);
    daily.assert_healthy();
}
