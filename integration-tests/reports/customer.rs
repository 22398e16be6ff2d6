//! `fleet report`.

use std::fs;

use crate::harness::{Deployment, Topology};

#[test]
fn a_verified_repair_is_reported_with_what_it_saved() {
    let deployment = Deployment::new(Topology::OneProcess);
    let simulate = "simulate --units 3 --interval 10m --baseline-days 8 --kind chiller --daily-files";
    deployment.run(&format!("{simulate} --out . --days 24"));
    deployment.run(&format!("{simulate} --out healthy --days 40 --healthy"));
    let manifest = fs::read_to_string(deployment.path("fleet.toml")).unwrap();
    fs::write(deployment.path("fleet.toml"), format!("energy_price = 0.25\ncurrency = '€'\n{manifest}")).unwrap();
    deployment.run("fleet run fleet.toml --out out");
    let id = deployment.rows("out/incidents.csv").remove(0).remove("id").unwrap();
    deployment
        .run(&format!("incidents repaired fleet.toml {id} --at 2026-06-25T00:00:00Z --by night-shift --note private"));
    for unit in fs::read_dir(deployment.path("healthy/data/chillers")).unwrap().map(Result::unwrap) {
        for file in fs::read_dir(unit.path()).unwrap().map(Result::unwrap) {
            let place = deployment.path("data/chillers").join(unit.file_name()).join(file.file_name());
            if !place.exists() {
                fs::rename(file.path(), place).unwrap();
            }
        }
    }
    deployment.run("fleet run fleet.toml --out out");
    let incident = deployment.rows("out/incidents.csv").into_iter().find(|row| row["id"] == id).unwrap();
    assert_eq!(incident["state"], "fixed");

    let report = |options: &str| {
        deployment.run(&format!("fleet report fleet.toml --out report.html {options}"));
        fs::read_to_string(deployment.path("report.html")).unwrap()
    };
    let saved = |html: &str| -> f64 {
        let (_, rest) = html.split_once("<span>Saved</span><b>").unwrap();
        rest.split_once(" kWh").unwrap().0.replace(',', "").parse().unwrap()
    };
    let whole = report("--from 2026-06-01 --to 2026-07-31 --group chillers");
    assert!(whole.contains("1 fault found, 1 fixed, 0 still open") && whole.contains("worth €"));
    assert!(whole.contains("The readings end on 10 Jul 2026") && whole.contains("Simulated data"));
    assert!(["<script", "night-shift", "private"].iter().all(|it| !whole.contains(it)));
    assert!(
        saved(&whole) > 100.0 && (saved(&whole) - incident["saved_energy_kwh"].parse::<f64>().unwrap()).abs() <= 0.5
    );

    // Ten of the sixteen days since the repair are in July.
    let july = report("--from 2026-07-01 --to 2026-07-31");
    assert!(july.contains("0 faults found") && (saved(&july) / saved(&whole) - 10.0 / 16.0).abs() < 0.01);
    assert!(report("--from 2026-06-01 --to 2026-06-24").contains("1 fault found, 0 fixed, 1 still open"));

    let refusal = |options: &str| deployment.refusal(&format!("fleet report fleet.toml --out no.html {options}"));
    assert!(refusal("--from 2026-06-01 --to 2026-06-30 --group south").contains("it has chillers"));
    assert!(refusal("--from 2026-06-30 --to 2026-06-01").contains("ends before it begins"));
}
