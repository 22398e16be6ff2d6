use super::{has_stored_anything, labelled_csv, lines, with_one_and_three_threads, write};
use crate::harness::{Deployment, Topology};

#[test]
fn a_stored_map_places_each_new_row_as_if_it_came_alone() {
    for topology in Topology::BOTH {
        let deployment = Deployment::new(topology);
        write(&deployment, "known.csv", &labelled_csv(0..300));
        write(&deployment, "new.csv", &labelled_csv(300..400));
        write(&deployment, "one.csv", &labelled_csv(350..351));
        let fitted =
            deployment.json("embed known.csv --label label --dims 3 --model map --out map.csv --report map.html");
        assert_eq!(fitted["model"]["method"], "tsne, mahalanobis");
        assert_eq!(lines(&deployment, "map.csv")[0], "label,x1,x2,x3");
        assert!(lines(&deployment, "map.html").concat().contains("fouling"));

        deployment.run("embed new.csv --model map --place --out all.csv");
        deployment.run("embed one.csv --model map --place --out alone.csv");
        assert_eq!(lines(&deployment, "all.csv")[51], lines(&deployment, "alone.csv")[1]);

        write(&deployment, "narrow.csv", "a,c\n1,2\n");
        assert!(deployment.refusal("embed narrow.csv --model map --place --out no.csv").contains("lack: b"));
        assert!(deployment.refusal("augment --model map --out no.csv").contains("not generator"));
    }
}

#[test]
fn the_map_is_the_same_on_any_number_of_threads_and_nothing_is_stored() {
    let deployment = Deployment::new(Topology::OneProcess);
    write(&deployment, "rows.csv", &labelled_csv(0..1500));
    let [one, three] = with_one_and_three_threads(&deployment, "embed rows.csv --iterations 100 --out out.csv");
    assert_eq!(one, three);
    assert!(!has_stored_anything(&deployment));
}

#[test]
fn rows_keep_the_files_order_and_a_bad_reading_costs_only_its_row() {
    let deployment = Deployment::new(Topology::OneProcess);
    let row = |minute: u32| {
        let b = if minute == 20 { "-9999".to_owned() } else { (minute % 7).to_string() };
        let rare = if minute.is_multiple_of(19) { "4" } else { "" };
        format!("2024-05-01T10:{minute:02}:00Z,{minute},{b},{rare}\n")
    };
    write(&deployment, "rows.csv", &format!("time,a,b,rare\n{}", (0..40).rev().map(row).collect::<String>()));
    let summary = deployment.run("embed rows.csv --method pca --hold-limit 1s --out map.csv");
    assert!(summary.contains("39 of 40 rows") && summary.contains("most rows have no reading: rare"), "{summary}");
    let map = lines(&deployment, "map.csv");
    assert!(map[1].contains("10:39") && map[20].contains("10:20") && map[20].ends_with(",,"), "{map:?}");
}

#[test]
fn a_refusal_names_its_cause_and_leaves_nothing_behind() {
    let deployment = Deployment::new(Topology::OneProcess);
    write(&deployment, "few.csv", &labelled_csv(0..4));
    for (options, cause) in [
        ("", "use the euclidean metric"),
        ("--metric within-class", "--label"),
        ("--label fault", "fault"),
        ("--perplexity 500", "from 2 to 100"),
        ("--place --dims 3", "--dims"),
    ] {
        let message = deployment.refusal(&format!("embed few.csv --model map --out map.csv {options}"));
        assert!(message.contains(cause), "{message}");
    }
    assert!(!has_stored_anything(&deployment) && !deployment.path("map.csv").exists());
}
