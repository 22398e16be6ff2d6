use crate::harness::{Deployment, Topology};

#[test]
fn the_demo_finds_what_was_injected_and_leaves_the_store_alone() {
    let deployment = Deployment::new(Topology::OneProcess);
    let printed = deployment.run("demo --out demo");
    assert!(printed.contains("simulated data") && printed.contains("while a unit was healthy: 0."), "{printed}");

    let (truth, units) = (deployment.rows("demo/truth.csv"), deployment.rows("demo/units.csv"));
    for unit in &units {
        let injected = truth.iter().find(|fault| fault["unit"] == unit["unit"]);
        assert_eq!(unit["status"], if injected.is_some() { "faulty" } else { "healthy" }, "{unit:?}");
        if let Some(injected) = injected {
            assert_eq!(unit["fault"], injected["fault"], "{unit:?}");
        }
    }
    assert!(truth.len() >= 10 && deployment.path("demo/report.html").exists() && !deployment.path("store").exists());
}
