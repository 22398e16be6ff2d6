//! What a training leaves in the store, and what it does when nobody waits for it.

use std::sync::Arc;
use std::time::Duration;

use subcool_core::Progress;
use subcool_proto::classification_service_client::ClassificationServiceClient;
use subcool_proto::{ClassifierMethod, Labelling, TrainRequest, TrainingSettings};
use subcool_runtime::call_job;
use tokio::sync::Notify;

use super::{HEADER, LABELS, csv, diagnose, readings, table, with_rows, write};
use crate::harness::{Deployment, ServerProcess, Topology};

#[test]
fn files_can_be_labelled_by_their_names() {
    let deployment = with_rows(Deployment::new(Topology::OneProcess));
    for (class, label) in LABELS.iter().enumerate() {
        for (ending, rows) in [("-1", 0..120), ("_2026-07-01", 120..240)] {
            let lines =
                rows.filter(|row| row % 3 == class).map(|row| readings(row, 1.0).map(|it| it.to_string()).join(","));
            let text = format!("weather,cool,warm,noise\n{}", lines.collect::<Vec<_>>().join("\n"));
            write(&deployment, &format!("{label}{ending}.txt"), &text);
        }
    }
    deployment.run("train *.txt --label-by-file --model m --method svm");
    let named = diagnose(&deployment, "test.csv --model m");
    assert!(named.iter().map(|row| &row["diagnosis"]).eq(LABELS.iter().cycle().take(60)));
}

#[test]
fn a_version_pins_every_stage_whatever_is_trained_later() {
    let deployment = with_rows(Deployment::new(Topology::OneProcess));
    let trained = deployment.json("train train.csv --label label --model m --method pca-svm");
    let mut stages: Vec<&String> = trained["model"]["stages"].as_object().unwrap().keys().collect();
    stages.sort();
    assert_eq!(stages, ["classifier", "embedding", "features", "training", "training_rows"]);
    let first = diagnose(&deployment, "test.csv --model m");

    write(&deployment, "swapped.csv", &csv(HEADER, 0..240, |_, cells| cells.swap(1, 2)));
    deployment.run("train swapped.csv --label label --model m --method pca-svm");
    assert_ne!(diagnose(&deployment, "test.csv --model m"), first);
    assert_eq!(diagnose(&deployment, "test.csv --model m@1"), first);
}

#[test]
fn stopped_rows_are_neither_learnt_from_nor_given_a_fault() {
    let deployment = Deployment::new(Topology::OneProcess);
    let stop_some = |row: usize, cells: &mut Vec<String>| {
        let is_running = row % 10 < 9;
        cells.push(u8::from(is_running).to_string());
        if !is_running {
            cells[4] = "idle".into();
        }
    };
    write(&deployment, "rows.csv", &csv(&format!("{HEADER},run_status"), 0..240, stop_some));
    let trained = deployment.json("train rows.csv --label label --model m");
    assert_eq!(trained["report"]["row_use"], serde_json::json!({"used": 216, "left_out": {"off": 24}}));
    assert_eq!(trained["model"]["classes"], serde_json::json!(["fouling", "leak", "normal"]));
    let rows = diagnose(&deployment, "rows.csv --model m");
    assert_eq!([9, 10].map(|row| [&rows[row]["state"], &rows[row]["diagnosis"]]), [["off", ""], ["fault", "leak"]]);
}

#[tokio::test]
async fn a_training_reports_progress_and_stops_when_its_caller_leaves() {
    // The generators of the three folds take every worker, so a later training waits for them to stop.
    let deployment = Deployment::new(Topology::OneProcess);
    let server = ServerProcess::start(&mut deployment.command("serve --workers 3"));
    let mut client = ClassificationServiceClient::new(server.channel());
    let rows = table(0..240);
    let request = |method: ClassifierMethod, iterations| TrainRequest {
        model: "m".into(),
        labelling: Some(Labelling { label_column: "label".into(), ..Default::default() }),
        settings: Some(TrainingSettings { method: method.into(), iterations, ..Default::default() }),
        ..Default::default()
    };

    let started = Arc::new(Notify::new());
    let notifier = Arc::clone(&started);
    let progress = Progress::new(move |stage, done, _| {
        if stage == "Training the generator" && done > 0 {
            notifier.notify_one();
        }
    });
    let endless = request(ClassifierMethod::ClcganSvm, 1_000_000);
    tokio::select! {
        _ = call_job(endless, &rows, &progress, |upload| client.train(upload)) => panic!("the training ended"),
        () = started.notified() => {}
    }
    let later = call_job(request(ClassifierMethod::Svm, 0), &rows, &progress, |upload| client.train(upload));
    let (trained, _) = tokio::time::timeout(Duration::from_secs(60), later).await.unwrap().unwrap();
    assert_eq!(trained.model.unwrap().reference, "m@1");
}
