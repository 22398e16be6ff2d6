use std::fs;

use super::{MANIFEST, chiller, results, unit_row, write_days, write_site};
use crate::harness::{Deployment, Topology};

#[test]
fn results_are_identical_in_one_process_and_in_many() {
    let [one, many] = Topology::BOTH.map(|topology| {
        let deployment = Deployment::new(topology);
        write_site(&deployment, 2);
        deployment.run("fleet run fleet.toml --out out");
        let statuses: Vec<_> = deployment.rows("out/units.csv").iter().map(|row| row["status"].clone()).collect();
        assert_eq!(statuses, ["faulty", "healthy", "healthy"]);
        assert_eq!(unit_row(&deployment, "out", "leaking")["fault"], "refrigerant_leak");
        results(&deployment, "out")
    });
    assert_eq!(one, many);
}

#[test]
fn one_corrupt_file_among_500_fails_only_its_unit() {
    let deployment = Deployment::new(Topology::OneProcess);
    let readings = chiller(1, Vec::new());
    write_days(&deployment, "healthy.parquet", &readings, 0..6);
    write_days(&deployment, "day.parquet", &readings, 6..7);
    deployment.run("baseline healthy.parquet --model shared");
    let manifest = MANIFEST.replace("{unit}/*", "{unit}").replace(r#"first = "5d""#, r#"model = "shared""#);
    fs::write(deployment.path("fleet.toml"), manifest).unwrap();
    fs::create_dir(deployment.path("data")).unwrap();
    let day = fs::read(deployment.path("day.parquet")).unwrap();
    for number in 0..500 {
        let bytes = if number == 137 { &day[..day.len() / 2] } else { &day };
        fs::write(deployment.path(&format!("data/ch-{number}.parquet")), bytes).unwrap();
    }

    deployment.run_expecting(1, "fleet run fleet.toml --out out");
    let units = deployment.rows("out/units.csv");
    assert_eq!((&*units[0]["unit"], &*units[0]["status"]), ("ch-137", "failed"));
    assert!(units[0]["reason"].contains("ch-137.parquet"), "{:?}", units[0]);
    assert_eq!(units.iter().filter(|row| row["status"] == "healthy").count(), 499);
}

#[test]
fn shards_merge_to_the_result_of_one_process_and_a_missing_one_is_named() {
    let [whole, sharded] = [(); 2].map(|()| Deployment::new(Topology::OneProcess));
    write_site(&whole, 4);
    write_site(&sharded, 4);
    // Siblings are never split among shards, so each shard is given a group.
    let group = |(name, others)| format!("[[group]]\nname = '{name}'\ndata = 'data/{{unit}}/*'\nexclude = {others}\n");
    let groups = [("a", "['l*', 'ch-[34]']"), ("b", "['ch*']"), ("c", "['l*', 'ch-[12]']")].map(group).concat();
    for site in [&whole, &sharded] {
        fs::write(site.path("fleet.toml"), format!("name = 'site'\n{groups}")).unwrap();
    }
    whole.run("fleet run fleet.toml --out out");

    sharded.run("fleet run fleet.toml --run-id night --shard 0/3 --out last");
    sharded.run("fleet run fleet.toml --run-id night --shard 2/3 --out last");
    let early = sharded.run_expecting(1, "fleet merge fleet.toml --run-id night --out early");
    assert!(String::from_utf8_lossy(&early.stderr).contains("shard 1/3 has not finished"));
    assert_eq!(unit_row(&sharded, "early", "leaking")["status"], "failed");
    assert!(!sharded.path("last").exists());

    sharded.run("fleet run fleet.toml --run-id night --shard 1/3 --out last --out latest");
    sharded.run("fleet merge fleet.toml --run-id night --out merged");
    assert_eq!(results(&sharded, "merged"), results(&whole, "out"));
    assert_eq!([results(&sharded, "last"), results(&sharded, "latest")], [(); 2].map(|()| results(&whole, "out")));

    sharded.run("fleet run fleet.toml --run-id next --out latest");
    let stale = sharded.run_expecting(0, "fleet merge fleet.toml --run-id night --out latest");
    assert!(String::from_utf8_lossy(&stale.stderr).contains("has the results of a later run"));
}

#[test]
fn a_restarted_run_skips_finished_units_and_tries_failed_ones_again() {
    let deployment = Deployment::new(Topology::OneProcess);
    write_site(&deployment, 1);
    let [leaking, healthy] = ["leaking", "ch-1"].map(|unit| deployment.path(&format!("data/{unit}/all.parquet")));
    let sound = fs::read(&healthy).unwrap();
    fs::write(&healthy, &sound[..sound.len() / 2]).unwrap();
    deployment.run_expecting(1, "fleet run fleet.toml --run-id night");

    fs::write(&healthy, sound).unwrap();
    fs::write(&leaking, "PAR1, broken after it was judged").unwrap();
    let summary = &deployment.json("fleet run fleet.toml --run-id night")["summary"];
    assert_eq!((&summary["faulty"], &summary["healthy"]), (&1.into(), &1.into()));

    fs::write(deployment.path("fleet.toml"), MANIFEST.replace("5d", "6d")).unwrap();
    assert!(deployment.refusal("fleet run fleet.toml --run-id night").contains("another manifest"));
}

#[test]
fn any_unit_can_be_shown_in_full() {
    let deployment = Deployment::new(Topology::OneProcess);
    write_site(&deployment, 1);
    assert!(deployment.run("fleet unit fleet.toml leaking --report unit.html").contains("refrigerant_leak"));
    assert!(fs::read_to_string(deployment.path("unit.html")).unwrap().contains("subcooling"));
    assert!(deployment.refusal("fleet unit fleet.toml ch-9").contains("no unit `ch-9`"));
    assert!(!deployment.path("store").exists());

    let ran = deployment.json("fleet run fleet.toml");
    let tried = deployment.json("fleet unit fleet.toml leaking --fresh --ignore liquid_line_temp,subcooling");
    assert_ne!(tried["units"][0]["findings"], ran["units"][0]["findings"]);
    assert_eq!(deployment.json("fleet status fleet.toml")["units"][0]["findings"], ran["units"][0]["findings"]);
}
