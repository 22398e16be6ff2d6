//! Training from service tickets, on simulated VRF systems.

use subcool_core::DAY;
use subcool_simulator::START;
use subcool_table::{Column, Table};

use super::mean_recall;
use super::units::history;
use crate::harness::{Deployment, Topology};

#[test]
fn tickets_teach_a_model_that_names_the_faults_of_another_unit() {
    let deployment = Deployment::new(Topology::OneProcess);
    let save = |name: &str, table: &Table| subcool_export::write(&deployment.path(name), table).unwrap();
    for unit in 0..2 {
        save(&format!("vrf-0{unit}.parquet"), &history(unit, [0.8, 1.2]).select(|column| column.name != "label"));
    }
    let texts = |name, cells: [&str; 4]| Column::texts(name, cells.map(Some).into_iter().collect());
    let days = |name, days: [i64; 4]| Column::times(name, days.map(|day| START + day * DAY).to_vec());
    let tickets = vec![
        texts("unit", ["VRF 0", "VRF 0", "vrf-01", "vrf-01"]),
        days("from", [6, 8, 6, 8]),
        days("to", [8, 10, 8, 10]),
        texts("fault", ["under", "over", "Under", "OVER"]),
    ];
    let tickets = Table::new(tickets).unwrap();
    save("tickets.csv", &tickets);
    save("tickets.parquet", &tickets);

    let summary = deployment.run("train vrf-*.parquet --labels tickets.csv --model m --ignore eev_position");
    // Of each unit's ten days, four lie in tickets, and half of the six before them in the margin.
    assert!(
        summary.contains("1152 rows lie in a ticket with a fault. 864 others were taken as healthy, and 864"),
        "{summary}"
    );
    assert!(summary.contains("3 classes") && summary.contains("2 folds by `unit`"), "{summary}");
    let scored = deployment.run("evaluate vrf-*.parquet --labels tickets.parquet --margin 0s --method svm");
    assert!(scored.contains("1728 others were taken as healthy"), "{scored}");

    let (table, baseline_rows) = (history(10, [0.85, 1.15]), 4 * 144);
    save("healthy.parquet", &table.slice(0..baseline_rows));
    save("later.parquet", &table.slice(baseline_rows..table.rows()));
    deployment.run("baseline healthy.parquet --model own");
    assert!(mean_recall(&deployment, "later.parquet --model m --baseline own") > 0.95);
}
