//! Finding, naming and following real faults.

use subcool_core::{DAY, HOUR, MINUTE};
use subcool_hvac::EquipmentKind::{Chiller, Dx, Vrf};
use subcool_incidents::Status;
use subcool_proto::time::duration_millis;
use subcool_proto::{ListDetectableFaultsRequest, Severity};
use subcool_simulator::{Defect, Fault, Fleet, Unit};

use super::support::*;
use crate::harness::Topology;

#[tokio::test]
async fn each_fault_is_found_and_named_with_no_labels() {
    use Defect::*;
    let common = [Charge(0.75), Charge(1.3), CondenserFouling(0.4), LowEvaporatorFlow(0.35), CompressorWear(0.25)];
    let chiller = [NonCondensables(0.08), ExcessOil(0.5), LowCondenserFlow(0.25)];
    let mut gateway = Gateway::start(Topology::OneProcess);
    for (kind, more) in [(Dx, &[Fluctuation(1.0)][..]), (Vrf, &[Fluctuation(1.0)]), (Chiller, &chiller)] {
        let readings = |defect| split(&Unit { interval: 2 * MINUTE, ..faulty(kind, 4, defect) }.simulate().unwrap());
        gateway.fit("auto", &readings(common[0]).0).await.unwrap();
        for &defect in common.iter().chain(more) {
            let judged = gateway.judge(&readings(defect).1).await;
            let incident = judged.only_incident();
            assert_eq!((incident.fault.as_str(), judged.status()), (defect.name(kind), Status::Faulty), "{incident:?}");
            assert!((0..DAY).contains(&(millis(incident.start_time) - day(FIRST_DAY + 1))), "{incident:?}");
        }
    }
}

#[tokio::test]
async fn an_incident_gives_its_symptoms_energy_and_cost() {
    let (healthy, sound) = split(&unit(Chiller, 3).simulate().unwrap());
    let rest = split(&faulty(Chiller, 3, Defect::NonCondensables(0.1)).simulate().unwrap()).1;
    let mut gateway = Gateway::start(Topology::OneProcess);
    gateway.options.energy_price = Some(0.25);
    let judged = gateway.compare(&healthy, &rest).await;
    let incident = judged.only_incident();

    let energy = |table: &subcool_table::Table| table.numbers("power").unwrap().iter().sum::<f64>() / 60.0;
    let (wasted, found) = (energy(&rest) - energy(&sound), incident.extra_energy_kwh.unwrap());
    assert!((found / wasted - 1.0).abs() < 0.15, "{found} kWh against {wasted}");
    assert_eq!(incident.extra_cost, Some(0.25 * found));
    assert!(duration_millis(incident.fault_duration.unwrap()) > 40 * HOUR);
    let approach = incident.symptoms.iter().find(|symptom| symptom.sensor == "cond_approach").unwrap();
    assert!(approach.unit == "K" && approach.measured > approach.expected + 2.0);
    assert!(incident.severity() == Severity::High && incident.check_first.contains("purge"));
}

#[tokio::test]
async fn a_slow_leak_is_one_incident_that_stays_open() {
    let leak = Fault::new(Defect::Charge(0.76), day(FIRST_DAY)).over(120 * DAY);
    let table = Unit { interval: 5 * MINUTE, faults: vec![leak], ..unit(Vrf, 120) }.simulate().unwrap();
    let judged = judge(&table).await;
    let incident = judged.only_incident();
    assert_eq!((incident.fault.as_str(), incident.end_time), ("refrigerant_leak", None));
    assert!(millis(incident.raise_time) < day(FIRST_DAY + 40));
}

#[tokio::test]
async fn a_slight_fault_stays_one_incident_through_a_night_of_rare_conditions() {
    let (healthy, rest) = member_of(&Fleet { seed: 1, ..Fleet::default() }, "vrf-0049");
    let judged = Gateway::start(Topology::OneProcess).compare(&healthy, &rest).await;
    let incident = judged.only_incident();
    assert_eq!((incident.fault.as_str(), incident.end_time), ("refrigerant_overcharge", None));
}

#[tokio::test]
async fn a_recharge_ends_the_incident() {
    let leak = Fault::new(Defect::Charge(0.7), day(FIRST_DAY + 1)).repaired_at(day(FIRST_DAY + 4));
    let judged = judge(&Unit { faults: vec![leak], ..unit(Vrf, 6) }.simulate().unwrap()).await;
    let incident = judged.only_incident();
    assert!((0..3 * HOUR).contains(&(millis(incident.end_time) - day(FIRST_DAY + 4))), "{incident:?}");
    assert_eq!((incident.fault.as_str(), judged.status()), ("refrigerant_leak", Status::Healthy));
}

#[tokio::test]
async fn an_incident_outlasts_five_months_switched_off() {
    let winter = day(FIRST_DAY + 3)..day(1000);
    let unit = Unit { interval: 15 * MINUTE, shutdowns: vec![winter], ..faulty(Chiller, 153, Defect::Charge(0.7)) };
    let judged = judge(&unit.simulate().unwrap()).await;
    let incident = judged.only_incident();
    assert_eq!((incident.end_time, judged.status()), (None, Status::Faulty));
    assert!((0..DAY).contains(&(day(FIRST_DAY + 3) - millis(incident.last_evidence_time))));
}

#[tokio::test]
async fn a_larger_budget_finds_slighter_faults() {
    let (healthy, rest) = split(&faulty(Dx, 3, Defect::Charge(0.98)).simulate().unwrap());
    let mut gateway = Gateway::start(Topology::OneProcess);
    let mut flagged = Vec::new();
    for budget in [0.0001, 0.1, 10.0] {
        gateway.options.false_incidents_per_year = Some(budget);
        flagged.push(gateway.compare(&healthy, &rest).await.count("fault"));
    }
    assert!(flagged.is_sorted() && flagged[2] > 2 * flagged[0], "{flagged:?}");
}

#[tokio::test]
async fn rows_with_no_times_are_judged_one_by_one() {
    let (healthy, rest) = split(&faulty(Chiller, 2, Defect::ExcessOil(0.7)).simulate().unwrap());
    let samples = without(&rest.take(&[700, 2100, 701]), &["time"]);
    let judged = Gateway::start(Topology::OneProcess).compare(&without(&healthy, &["time"]), &samples).await;
    let names: Vec<_> = judged.rows.texts("likely_fault").unwrap().iter().collect();
    assert_eq!((names, judged.findings.incidents.len()), (vec![None, Some("excess_oil"), None], 0));
}

#[tokio::test]
async fn the_faults_that_sensors_can_reveal_are_listed() {
    let sensors = ["discharge_pressure", "liquid_line_temp", "cw_entering_temp"].map(String::from).into();
    let request = ListDetectableFaultsRequest { sensors, ..Default::default() };
    let mut gateway = Gateway::start(Topology::OneProcess);
    let listed = gateway.client.list_detectable_faults(request).await.unwrap().into_inner();
    assert_eq!(listed.derived_sensors, ["condensing_temp", "subcooling"]);
    let fault = |name| listed.faults.iter().find(|it| it.fault == name).unwrap();
    assert!(fault("refrigerant_leak").detectable && !fault("excess_oil").detectable);
    assert_eq!(fault("excess_oil").missing, ["oil_feed_temp", "oil_sump_temp"]);
}

#[tokio::test]
async fn an_air_cooled_chiller_is_not_offered_the_faults_of_a_water_loop() {
    let mut gateway = Gateway::start(Topology::OneProcess);
    for (sink, is_listed) in [("cw_entering_temp", true), ("outdoor_temp", false)] {
        let sensors = ["discharge_pressure", "chw_leaving_temp", "chw_entering_temp", sink].map(String::from).into();
        let request = ListDetectableFaultsRequest { sensors, ..Default::default() };
        let faults = gateway.client.list_detectable_faults(request).await.unwrap().into_inner().faults;
        assert_eq!(faults.iter().any(|it| it.fault == "low_condenser_flow"), is_listed, "{sink}");
    }
}
