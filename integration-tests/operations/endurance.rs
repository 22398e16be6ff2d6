//! Memory and descriptors, as Linux accounts for each server.

use std::ops::Range;

use subcool_proto::DetectRequest;
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_runtime::limited;
use subcool_table::Table;

use super::{fit, readings, step};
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

#[track_caller]
fn assert_growth_under(limit: usize, before: &[usize], after: &[usize]) {
    assert!(before.iter().zip(after).all(|(before, after)| *after < before + limit), "{before:?} became {after:?}");
}

#[tokio::test]
async fn a_100_mb_table_passes_every_hop_in_bounded_memory() {
    let mut deployment = Deployment::new(Topology::Separate);
    let day = readings(1);
    let rows = readings((100 * MB).div_ceil(day.rows() * day.columns().len() * size_of::<f64>()) as i64);
    fit(&deployment.gateway(), &rows.slice(0..10_000)).await.unwrap();
    subcool_export::write(&deployment.path("tenth.parquet"), &rows.slice(0..rows.rows() / 10)).unwrap();
    subcool_export::write(&deployment.path("whole.parquet"), &rows).unwrap();

    deployment.run("detect tenth.parquet --model unit --out rows.parquet");
    let before = each(&deployment, peak_bytes);
    deployment.run("detect whole.parquet --model unit --out rows.parquet");
    // Each thread that takes a turn keeps a heap of its own, so the peak varies, but by less than the table.
    assert_growth_under(80 * MB, &before, &each(&deployment, peak_bytes));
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
