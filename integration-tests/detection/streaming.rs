//! The state token, and the stream that holds it.

use bytes::Bytes;
use futures::TryStreamExt;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use subcool_core::{ErrorKind, HOUR, MINUTE};
use subcool_hvac::EquipmentKind::Vrf;
use subcool_hvac::Role;
use subcool_proto::{DetectStreamRequest, Findings, RowDetail};
use subcool_simulator::{Defect, Fault, Unit};
use subcool_table::Table;

use super::support::*;
use crate::harness::Topology;

/// A unit with stops, gaps, spikes, a frozen sensor, a fault that ends and one that stays.
fn eventful() -> (Table, Table) {
    let after = |hours| day(FIRST_DAY) + hours * HOUR;
    let faults = vec![
        Fault::new(Defect::Charge(0.7), after(8)).repaired_at(after(16)),
        Fault::new(Defect::FrozenSensor(Role::SuctionTemp), after(60)),
        Fault::new(Defect::Charge(1.3), after(62)),
        Fault::new(Defect::Fluctuation(2.0), after(72)),
    ];
    let table = Unit { interval: 2 * MINUTE, off_at_night: true, faults, ..unit(Vrf, 4) }.simulate().unwrap();
    let (healthy, rest) = split(&table);
    let rest = edited(&rest, "discharge_temp", |row, temp| if row % 97 == 0 { temp + 40.0 } else { temp });
    (healthy, rest.take(&(0..rest.rows()).filter(|row| row % 500 < 470).collect::<Vec<_>>()))
}

#[test]
fn a_series_cut_anywhere_gives_the_results_of_one_call() {
    let (runtime, (healthy, rest)) = (tokio::runtime::Runtime::new().unwrap(), eventful());
    let _context = runtime.enter();
    for (method, detail) in
        [("auto", RowDetail::Sensors), ("auto", RowDetail::None), ("fluctuation", RowDetail::Sensors)]
    {
        let mut gateway = Gateway::start(Topology::OneProcess);
        gateway.options.detail = detail.into();
        runtime.block_on(gateway.fit(method, &healthy)).unwrap();
        let whole = runtime.block_on(gateway.judge_pieces([rest.clone()]));
        assert!(
            whole.count("fault") > 0 && (method != "auto" || whole.findings.incidents.len() == 3),
            "{:?}",
            whole.findings
        );

        let config =
            ProptestConfig { cases: 6, max_shrink_iters: 20, rng_seed: RngSeed::Fixed(1), ..Default::default() };
        let gateway = std::cell::RefCell::new(gateway);
        let outcome = TestRunner::new(config).run(&prop::collection::vec(0..rest.rows() - 1, 1..10), |cuts| {
            // Each cut also makes a piece of one row.
            let mut cuts: Vec<_> = cuts.iter().flat_map(|&cut| [cut, cut + 1]).chain([0, rest.rows()]).collect();
            cuts.sort_unstable();
            let pieces = cuts.windows(2).map(|ends| rest.slice(ends[0]..ends[1]));
            let pieced = runtime.block_on(gateway.borrow_mut().judge_pieces(pieces));
            prop_assert_eq!(&pieced.findings, &whole.findings);
            for (pieced, whole) in pieced.rows.columns().iter().zip(whole.rows.columns()) {
                prop_assert!(pieced == whole, "the column {} differs", whole.name);
            }
            Ok(())
        });
        outcome.unwrap();
    }
}

#[tokio::test]
async fn rows_sent_twice_or_out_of_order_change_nothing() {
    let ((healthy, rest), mut gateway) = (eventful(), Gateway::start(Topology::OneProcess));
    let once = gateway.compare(&healthy, &rest).await;
    let backwards = rest.take(&(900..rest.rows()).rev().collect::<Vec<_>>());
    let twice = gateway.judge_pieces([rest.slice(0..400), rest.slice(0..400), rest.slice(300..1000), backwards]).await;
    assert_eq!(twice.findings, Findings { skipped_rows: 600, ..once.findings });
    assert!(twice.rows == once.rows);
}

#[tokio::test]
async fn the_stream_matches_the_steps_in_one_process_and_in_many() {
    let (healthy, rest) = eventful();
    let mut results = Vec::new();
    for topology in Topology::BOTH {
        let mut gateway = Gateway::start(topology);
        let stepped = gateway.compare(&healthy, &rest).await;
        let request = |rows: Table, return_state_token| DetectStreamRequest {
            rows: rows.to_ipc(),
            model: gateway.model.clone(),
            unit: "unit".into(),
            return_state_token,
            ..Default::default()
        };
        let requests =
            [request(rest.slice(0..1), false), request(rest.slice(1..350), false), request(Table::default(), true)];
        let replies = gateway.client.detect_stream(futures::stream::iter(requests)).await.unwrap().into_inner();
        let replies: Vec<_> = replies.try_collect().await.unwrap();
        assert_eq!(replies.iter().map(|reply| reply.state_token.is_empty()).collect::<Vec<_>>(), [true, true, false]);
        assert!(Table::from_ipc(replies[1].rows.clone()).unwrap() == stepped.rows.slice(1..350));

        let resumed = gateway.step("unit", replies[2].state_token.clone(), &rest).await.unwrap();
        assert_eq!(resumed.findings.unwrap().incidents, stepped.findings.incidents);
        assert!(resumed.state_token.len() < 4096);
        results.push((stepped.findings, stepped.rows));
    }
    assert!(results[0] == results[1]);
}

#[tokio::test(flavor = "multi_thread")]
async fn working_ahead_in_a_stream_changes_no_reply_where_incidents_begin_and_end() {
    let ((healthy, rest), mut gateway) = (eventful(), Gateway::start(Topology::OneProcess));
    gateway.fit("auto", &healthy).await.unwrap();
    // The meter comes back just before a piece ends, so the next has to be asked for its log.
    let rest = edited(&rest, "power", |row, power| if (100..197).contains(&(row % 400)) { 0.0 } else { power });
    let pieces: Vec<_> = (0..rest.rows()).step_by(100).map(|row| rest.slice(row..rest.rows().min(row + 100))).collect();
    let request = |rows: &Table| DetectStreamRequest {
        rows: rows.to_ipc(),
        model: gateway.model.clone(),
        unit: "unit".into(),
        return_state_token: true,
        options: Some(gateway.options.clone()),
        ..Default::default()
    };
    let requests = futures::stream::iter(pieces.iter().map(request).collect::<Vec<_>>());
    let replies = gateway.client.detect_stream(requests).await.unwrap().into_inner();
    let replies: Vec<_> = replies.try_collect().await.unwrap();
    assert_eq!(replies.len(), pieces.len());
    let mut token = Bytes::new();
    for (piece, reply) in pieces.iter().zip(replies) {
        let step = gateway.step("unit", token, piece).await.unwrap();
        assert_eq!(reply.findings, step.findings);
        assert!(reply.rows == step.rows && reply.state_token == step.state_token);
        token = step.state_token;
    }
}

#[tokio::test]
async fn a_token_serves_only_its_own_unit_and_baseline() {
    let ((healthy, rest), mut gateway) = (eventful(), Gateway::start(Topology::OneProcess));
    gateway.fit("auto", &healthy).await.unwrap();
    let token = gateway.step("a", Bytes::new(), &rest).await.unwrap().state_token;
    let mut refusals =
        vec![gateway.step("b", token.clone(), &rest).await, gateway.step("a", token.slice(1..), &rest).await];
    gateway.fit("auto", &healthy.slice(0..2000)).await.unwrap();
    refusals.push(gateway.step("a", token, &rest).await);
    let refusals: Vec<_> = refusals.into_iter().map(Result::unwrap_err).collect();
    let kinds: Vec<_> = refusals.iter().map(|refusal| refusal.kind()).collect();
    assert_eq!(kinds, [ErrorKind::FailedPrecondition, ErrorKind::InvalidInput, ErrorKind::FailedPrecondition]);
    assert!(refusals.iter().all(|refusal| refusal.field() == Some("state_token")));
}
