use crate::harness::{Deployment, Topology};

#[test]
fn the_demo_finds_a_born_fault_and_a_repair_with_no_baseline_and_leaves_the_store_alone() {
    let deployment = Deployment::new(Topology::OneProcess);
    let printed = deployment.run("demo --out demo");
    assert!(printed.contains("simulated data") && printed.contains("while a unit was healthy: 0."), "{printed}");
    assert!(!std::fs::read_to_string(deployment.path("demo/fleet.toml")).unwrap().contains("baseline"));

    let (truth, incidents) = (deployment.rows("demo/truth.csv"), deployment.rows("demo/incidents.csv"));
    for injected in &truth {
        let found = incidents.iter().find(|it| it["unit"] == injected["unit"] && it["fault"] == injected["fault"]);
        let found = found.unwrap_or_else(|| panic!("{injected:?} was not found:\n{printed}"));
        assert_eq!(found["end"].is_empty(), injected["end"].is_empty(), "{found:?}");
    }
    assert!(truth.iter().any(|it| it["start"].as_str() < "2026-06") && truth.iter().any(|it| !it["end"].is_empty()));
    assert!(deployment.path("demo/report.html").exists() && !deployment.path("store").exists());
}
