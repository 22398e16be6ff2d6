use std::pin::pin;
use std::time::{Duration, Instant};

use futures::channel::mpsc;
use rand::{RngExt, SeedableRng};
use subcool_proto::DetectStreamRequest;
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_store::Store;
use tokio::net::TcpStream;

use super::{fit, readings, step};
use crate::harness::{Deployment, ServerProcess, Topology};

#[tokio::test(flavor = "multi_thread")]
async fn sigterm_closes_the_port_and_lets_an_open_stream_finish() {
    let deployment = Deployment::new(Topology::OneProcess);
    let (server, rows) = (ServerProcess::start(&mut deployment.command("serve")), readings(3));
    let model = fit(&server.channel(), &rows).await.unwrap();
    let (feed, requests) = mpsc::unbounded();
    let send = |range| {
        let rows = rows.slice(range).to_ipc();
        feed.unbounded_send(DetectStreamRequest { model: model.clone(), rows, ..Default::default() }).unwrap();
    };
    send(0..10);
    let mut client = DetectionServiceClient::new(server.channel());
    let mut answers = client.detect_stream(requests).await.unwrap().into_inner();
    answers.message().await.unwrap().unwrap();

    server.terminate();
    while TcpStream::connect(server.url.trim_start_matches("http://")).await.is_ok() {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    send(10..30);
    let findings = answers.message().await.unwrap().unwrap().findings.unwrap();
    assert_eq!(findings.row_counts.values().sum::<u64>(), 20);
    drop(feed);
    assert_eq!(answers.message().await.unwrap(), None);
    assert!(server.wait().status.success());
}

#[tokio::test]
async fn readers_see_a_whole_model_whenever_its_writer_is_killed() {
    let mut deployment = Deployment::new(Topology::OneProcess);
    let (reader, rows) = (deployment.gateway(), readings(4));
    // Each fit has other rows, so that it has new artifacts to write before its manifest.
    let mut starts = 0..;
    let mut publish = async |gateway: &_| {
        let start = starts.next().unwrap();
        fit(gateway, &rows.slice(start..start + 1500)).await
    };
    let started = Instant::now();
    publish(&reader).await.unwrap();
    let (one_fit, mut dice) = (started.elapsed(), rand::rngs::StdRng::seed_from_u64(0));

    let (mut client, sample) = (DetectionServiceClient::new(reader), rows.slice(0..100));
    for _ in 0..20 {
        let writer = ServerProcess::start(&mut deployment.command("serve"));
        let channel = writer.channel();
        // Pinned here, so that the call is still open when its server dies.
        let keep_publishing = pin!(async { while publish(&channel).await.is_ok() {} });
        tokio::time::timeout(one_fit.mul_f64(dice.random_range(0.3..2.0)), keep_publishing).await.unwrap_err();
        drop(writer);
        client.detect(step("unit", &sample)).await.unwrap();
    }

    let versions =
        Store::open(deployment.path("store").to_str().unwrap()).unwrap().history("unit").await.unwrap().versions;
    assert_eq!(versions, Vec::from_iter(1..=versions.len() as u32));
    for version in versions {
        client.detect(step(&format!("unit@{version}"), &sample)).await.unwrap();
    }
}
