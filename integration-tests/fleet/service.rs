use std::fs;

use futures::TryStreamExt;
use subcool_proto::fleet_service_client::FleetServiceClient;
use subcool_proto::{RunFleetRequest, RunFleetResponse};
use tonic::{Code, Status};

use super::{MANIFEST, write_site};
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
