//! Memory and descriptors, as Linux accounts for each server.

use std::collections::HashSet;
use std::ops::Range;

use futures::{StreamExt, future, stream};
use prost::Message;
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_proto::{DetectOptions, DetectRequest, DetectStreamRequest, RowDetail};
use subcool_runtime::{Channel, limited};
use subcool_table::Table;
use tonic::Code;

use super::{code_of, fit, framed, readings, step};
use crate::harness::{Deployment, ServerProcess, Topology};

const MB: usize = 1_000_000;

/// The most memory that the server has held at any time.
fn peak_bytes(server: &ServerProcess) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.id)).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim().trim_end_matches(" kB").parse::<usize>().unwrap() * 1024
}

fn descriptors(server: &ServerProcess) -> usize {
    std::fs::read_dir(format!("/proc/{}/fd", server.id)).unwrap().count()
}

fn each(deployment: &Deployment, measure: fn(&ServerProcess) -> usize) -> Vec<usize> {
    deployment.servers().map(measure).collect()
}

fn readings_of(megabytes: usize) -> Table {
    let day = readings(1);
    readings((megabytes * MB).div_ceil(day.rows() * day.columns().len() * size_of::<f64>()) as i64)
}

#[track_caller]
fn assert_growth_under(limit: usize, before: &[usize], after: &[usize]) {
    assert!(before.iter().zip(after).all(|(before, after)| *after < before + limit), "{before:?} became {after:?}");
}

#[tokio::test]
async fn a_100_mb_table_passes_every_hop_in_bounded_memory() {
    let mut deployment = Deployment::new(Topology::Separate);
    let rows = readings_of(100);
    fit(&deployment.gateway(), &rows.slice(0..10_000)).await.unwrap();
    subcool_export::write(&deployment.path("tenth.parquet"), &rows.slice(0..rows.rows() / 10)).unwrap();
    subcool_export::write(&deployment.path("whole.parquet"), &rows).unwrap();

    deployment.run("detect tenth.parquet --model unit --out rows.parquet");
    let before = each(&deployment, peak_bytes);
    deployment.run("detect whole.parquet --model unit --out rows.parquet");
    // Each thread that takes a turn keeps a heap of its own, so the peak varies, but by less than the table.
    assert_growth_under(80 * MB, &before, &each(&deployment, peak_bytes));
}

/// A server with a budget of 256 MiB for messages, its baseline, and `megabytes` of rows.
async fn budgeted(deployment: &Deployment, megabytes: usize) -> (ServerProcess, DetectRequest) {
    let server = ServerProcess::start(&mut deployment.command("serve --max-step-mib 256"));
    let rows = readings_of(megabytes);
    let model = fit(&server.channel(), &rows.slice(0..5000)).await.unwrap();
    let request = step(&model, &rows);
    (server, request)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hundred_large_calls_at_once_stay_inside_the_budget() {
    let deployment = Deployment::new(Topology::OneProcess);
    let (server, request) = budgeted(&deployment, 14).await;
    let before = peak_bytes(&server);
    // A plain client, which sends each call once and holds one copy of the bytes for all of them.
    let channel = tonic::transport::Endpoint::from_shared(server.url.clone()).unwrap().connect_lazy();
    let request = framed(&request.encode_to_vec());
    let call = |_| code_of(channel.clone(), "/subcool.v1.DetectionService/Detect", "unasked", request.clone());
    let codes: HashSet<_> = future::join_all((0..100).map(call)).await.into_iter().collect();
    assert_growth_under(512 * MB, &[before], &[peak_bytes(&server)]);
    assert_eq!(codes, [Code::Ok, Code::ResourceExhausted].into());
}

#[tokio::test(flavor = "multi_thread")]
async fn streams_whose_readers_stall_stay_inside_the_budget() {
    let deployment = Deployment::new(Topology::OneProcess);
    let (server, DetectRequest { model, rows, .. }) = budgeted(&deployment, 2).await;
    let (before, channel) = (peak_bytes(&server), server.channel());
    let options = Some(DetectOptions { detail: RowDetail::Sensors.into(), ..Default::default() });
    let request = DetectStreamRequest { model: model.clone(), rows, options, ..Default::default() };
    let open = async |channel: &Channel| {
        let requests = stream::iter([request.clone()]).chain(stream::pending());
        limited!(DetectionServiceClient::new(channel.clone())).detect_stream(requests).await.map(|it| it.into_inner())
    };
    let mut stalled = Vec::new();
    for _ in 0..80 {
        stalled.push(open(&channel).await.unwrap());
    }
    let mut client = limited!(DetectionServiceClient::new(channel));
    client.detect(step(&model, &readings(1).slice(0..10))).await.unwrap();

    let mut codes = HashSet::new();
    for answers in &mut stalled {
        codes.insert(answers.message().await.map_or_else(|status| status.code(), |_| Code::Ok));
    }
    assert_growth_under(512 * MB, &[before], &[peak_bytes(&server)]);
    assert_eq!(codes, [Code::Ok, Code::ResourceExhausted].into());
}

#[tokio::test]
async fn steady_calls_leave_memory_and_descriptors_flat() {
    let mut deployment = Deployment::new(Topology::Separate);
    let rows = readings(4);
    let model = fit(&deployment.gateway(), &rows).await.unwrap();
    let mut state_token = DetectRequest::default().state_token;
    let mut feed = async |deployment: &mut Deployment, minutes: Range<usize>| {
        for minutes in Vec::from_iter(minutes).chunks(20) {
            // Clients come and go, and some of their calls fail.
            let mut client = limited!(DetectionServiceClient::new(deployment.gateway()));
            client.detect(step("absent", &Table::default())).await.unwrap_err();
            for &minute in minutes {
                let request = step(&model, &rows.slice(minute..minute + 1));
                let request = DetectRequest { state_token: state_token.clone(), ..request };
                state_token = client.detect(request).await.unwrap().into_inner().state_token;
            }
        }
    };
    feed(&mut deployment, 0..500).await;
    let (memory, open) = (each(&deployment, peak_bytes), each(&deployment, descriptors));
    feed(&mut deployment, 500..4500).await;
    assert_growth_under(16 * MB, &memory, &each(&deployment, peak_bytes));
    assert_growth_under(5, &open, &each(&deployment, descriptors));
}
