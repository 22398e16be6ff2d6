use serde_json::json;
use subcool_core::Progress;
use subcool_proto::classification_service_client::ClassificationServiceClient;
use subcool_proto::{EvaluateRequest, Labelling};
use subcool_runtime::call_job;

use super::{HEADER, LABELS, csv, table, with_rows, write};
use crate::harness::{Deployment, Topology};

#[test]
fn no_row_is_scored_by_a_model_that_saw_it() {
    for topology in Topology::BOTH {
        let deployment = with_rows(Deployment::new(topology));
        deployment.run("train train.csv --label label --model m --method svm");
        let mislabel = |row, cells: &mut Vec<String>| {
            if row == 241 {
                cells[4] = "Normal".into();
            }
        };
        write(&deployment, "overlap.csv", &csv(HEADER, 210..270, mislabel));
        let scored = deployment.json("evaluate overlap.csv --label label --model m");
        assert_eq!(scored["row_use"], json!({"used": 30, "left_out": {"trained_on": 30}}));
        assert_eq!(scored["evaluation"]["diagnoses"], json!(["fouling", "leak", "normal", "unknown"]));
        assert_eq!(scored["evaluation"]["classes"][2]["confusion"], json!([0, 1, 10, 0]));
        assert_eq!(scored["evaluation"]["false_alarms"], 1.0 / 11.0);

        let summary = deployment.run("evaluate train.csv --label label --model m --report report.html");
        assert!(summary.contains("The method svm, cross-validated on 5 random folds."), "{summary}");
        assert!(std::fs::read_to_string(deployment.path("report.html")).unwrap().contains("fouling"));
    }
}

#[tokio::test]
async fn a_training_gives_its_held_out_confusion_and_an_evaluation_the_rows_that_it_scored() {
    let mut deployment = with_rows(Deployment::new(Topology::OneProcess));
    let trained = deployment.json("train train.csv --label label --model m --method svm");
    assert_eq!(trained["report"]["held_out"]["classes"][1]["confusion"], json!([0, 80, 0, 0]));

    let labelling = Some(Labelling { label_column: "label".into(), ..Default::default() });
    let request = EvaluateRequest { model: "m".into(), labelling, with_rows: true, ..Default::default() };
    let mut client = ClassificationServiceClient::new(deployment.gateway());
    let (_, scored) =
        call_job(request, &table(230..243), &Progress::default(), |it| client.evaluate(it)).await.unwrap();
    assert_eq!(scored.numbers("row").unwrap()[..], [10.0, 11.0, 12.0]);
    assert!(scored.texts("diagnosis").unwrap().iter().eq(LABELS.map(Some)));
}

/// Each hour has readings of its own and a label that they do not predict, so only a leaky split scores well.
#[test]
fn neighbouring_rows_stay_on_one_side_of_a_split() {
    let deployment = Deployment::new(Topology::OneProcess);
    let by_hour = |row: usize, cells: &mut Vec<String>| {
        let hour = row / 10;
        let reading = |pace: usize| ((hour * hour * pace) as f64).sin() + 0.001 * (row as f64).sin();
        let time = format!("2026-06-{:02}T{:02}:{:02}:00Z", 1 + hour / 24, hour % 24, row % 10);
        *cells = vec![time, reading(3).to_string(), reading(7).to_string(), hour.to_string(), LABELS[hour % 2].into()];
    };
    write(&deployment, "rows.csv", &csv("time,a,b,hour,label", 0..400, by_hour));
    let score = |options: &str| {
        let scored = deployment
            .json(&format!("evaluate rows.csv --label label --method svm --costs 100 --gammas 100 {options}"));
        (scored["evaluation"]["mean_recall"].as_f64().unwrap(), scored["protocol"].as_str().unwrap().to_owned())
    };
    for (options, split) in [("--ignore hour", "blocks of time"), ("--group hour", "by `hour`")] {
        let (recall, protocol) = score(options);
        assert!(recall < 0.7 && protocol.contains(split), "{recall}: {protocol}");
    }
}
