use std::fs;

use futures::TryStreamExt;
use subcool_core::Progress;
use subcool_proto::fleet_service_client::FleetServiceClient;
use subcool_proto::monitor_service_client::MonitorServiceClient;
use subcool_proto::{ExamineRequest, RunFleetRequest, RunFleetResponse, to_json};
use subcool_runtime::call_job;
use subcool_table::{Column, Table};
use tonic::{Code, Status};

use super::{MANIFEST, chiller, leak_on_day, write_site};
use crate::harness::{Deployment, Topology};

async fn run_fleet(deployment: &mut Deployment, manifest: &str) -> Result<Vec<RunFleetResponse>, Status> {
    let request = RunFleetRequest { manifest: manifest.to_owned(), ..Default::default() };
    FleetServiceClient::new(deployment.gateway()).run_fleet(request).await?.into_inner().try_collect().await
}

#[tokio::test]
async fn the_gateway_streams_each_unit_and_then_a_summary() {
    for topology in Topology::BOTH {
        let mut deployment = Deployment::new(topology);
        write_site(&deployment, 2);
        fs::create_dir(deployment.path("store")).unwrap();
        fs::rename(deployment.path("data"), deployment.path("store/data")).unwrap();

        let replies = run_fleet(&mut deployment, MANIFEST).await.unwrap();
        let outcomes = replies.iter().filter_map(|reply| reply.outcome.as_ref());
        let mut statuses: Vec<_> = outcomes.map(|it| format!("{}: {}", it.unit, it.status())).collect();
        statuses.sort();
        assert_eq!(statuses, ["ch-1: healthy", "ch-2: healthy", "leaking: faulty"]);
        assert_eq!(replies.last().unwrap().summary.as_ref().map(|it| (it.faulty, it.healthy)), Some((1, 2)));
    }
}

#[tokio::test]
async fn a_request_reads_nothing_outside_the_store() {
    let mut deployment = Deployment::new(Topology::OneProcess);
    write_site(&deployment, 0);
    let outside = deployment.path("data").display().to_string();
    for folder in ["data", "../data", "{..,x}/data", "x/../../data", &outside, &format!("file://{outside}")] {
        let manifest = MANIFEST.replace("\"data/", &format!("\"{folder}/"));
        assert_eq!(run_fleet(&mut deployment, &manifest).await.unwrap_err().code(), Code::InvalidArgument, "{folder}");
    }
    let profile = run_fleet(&mut deployment, &format!("{MANIFEST}profile = \"../fleet.toml\"")).await.unwrap_err();
    assert!(profile.message().contains("under the server's store"), "{profile}");
}

#[tokio::test]
async fn rows_sent_with_no_model_get_the_answer_of_the_command_line() {
    let mut deployment = Deployment::new(Topology::OneProcess);
    let readings = chiller(0, vec![leak_on_day(7)]).with_equipment(Default::default());
    subcool_export::write(&deployment.path("ch.parquet"), &readings).unwrap();
    let printed = deployment.json("detect ch.parquet")["units"][0].take();

    let client = MonitorServiceClient::new(deployment.gateway());
    let examine = async |rows: &Table| {
        let (request, mut client) = (ExamineRequest { unit: "ch".into(), ..Default::default() }, client.clone());
        call_job(request, rows, &Progress::default(), |upload| client.examine(upload)).await
    };
    let (answer, rows) = examine(&readings).await.unwrap();
    assert_eq!((&*answer.units[0].status().to_string(), rows.rows()), ("faulty", readings.rows()));
    assert_eq!(to_json(answer.units[0].findings.as_ref().unwrap()).unwrap(), printed["findings"]);

    let in_fahrenheit = |column: &Column| match column.as_numbers().filter(|_| column.unit == "°C") {
        Some(values) => Column::numbers(&column.name, values.iter().map(|it| 1.8 * it + 32.0).collect::<Vec<_>>()),
        None => column.clone(),
    };
    let refusal = examine(&Table::new(readings.columns().iter().map(in_fahrenheit).collect()).unwrap()).await;
    assert!(refusal.unwrap_err().to_string().contains("°F"));
}
