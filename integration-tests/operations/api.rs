use std::collections::BTreeSet;

use futures::stream;
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_proto::{DetectRequest, FitBaselineRequest};
use subcool_runtime::{Channel, MAX_MESSAGE_BYTES};
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_reflection::pb::{v1, v1alpha};
use tonic_types::StatusExt;

use super::{fit, readings, step};
use crate::harness::{Deployment, Topology};

/// The services that one version of reflection lists.
macro_rules! listed {
    ($version:ident, $channel:expr) => {{
        use $version::server_reflection_request::MessageRequest;
        use $version::server_reflection_response::MessageResponse;
        let message_request = Some(MessageRequest::ListServices(String::new()));
        let request = $version::ServerReflectionRequest { message_request, ..Default::default() };
        let mut client = $version::server_reflection_client::ServerReflectionClient::new($channel);
        let mut responses = client.server_reflection_info(stream::iter([request])).await.unwrap().into_inner();
        match responses.message().await.unwrap().unwrap().message_response {
            Some(MessageResponse::ListServicesResponse(list)) => list.service.into_iter().map(|it| it.name).collect(),
            other => panic!("{other:?}"),
        }
    }};
}

async fn own_services(channel: Channel) -> BTreeSet<String> {
    let (mut names, alpha): (BTreeSet<_>, _) = (listed!(v1, channel.clone()), listed!(v1alpha, channel.clone()));
    assert_eq!(names, alpha);
    names.retain(|name| name.starts_with("subcool."));
    for service in names.iter().cloned().chain([String::new()]) {
        let health = HealthClient::new(channel.clone()).check(HealthCheckRequest { service }).await.unwrap();
        assert_eq!(health.into_inner().status(), ServingStatus::Serving);
    }
    names
}

#[tokio::test]
async fn each_server_lists_its_own_services_and_reports_their_health() {
    let (apart, mut found) = (Deployment::new(Topology::Separate), Vec::new());
    for server in apart.servers() {
        found.push(own_services(server.channel()).await);
    }
    let public = ["Classification", "Detection", "Exploration", "Fleet", "Incident", "Model", "Monitor"];
    assert_eq!(found[0], public.map(|name| format!("subcool.v1.{name}Service")).into());
    assert!(found.iter().all(|services| !services.is_empty()), "{found:?}");

    let mut one_process = Deployment::new(Topology::OneProcess);
    let together = own_services(one_process.gateway()).await;
    let mut found: Vec<_> = found.into_iter().flatten().collect();
    found.sort();
    assert_eq!(found, Vec::from_iter(together));
}

#[test]
fn a_command_sent_to_an_inner_service_is_told_so() {
    let deployment = Deployment::new(Topology::Separate);
    let words = format!("models list --endpoint {}", deployment.servers().last().unwrap().url);
    let message = String::from_utf8(deployment.run_expecting(1, &words).stderr).unwrap();
    assert!(message.contains("does not run `subcool.v1.ModelService`"), "{message}");
}

#[tokio::test]
async fn a_bad_request_is_told_its_cause_and_the_server_carries_on() {
    for topology in Topology::BOTH {
        let mut deployment = Deployment::new(topology);
        let (gateway, rows) = (deployment.gateway(), readings(3));
        let good = step(&fit(&gateway, &rows).await.unwrap(), &rows.slice(0..600));
        let mut client = DetectionServiceClient::new(gateway);
        let first = client.detect(good.clone()).await.unwrap().into_inner();

        let with_rows = |rows| DetectRequest { rows, ..good.clone() };
        let with_token = |state_token| DetectRequest { state_token, ..good.clone() };
        let token = first.state_token.clone();
        let cases = [
            (with_rows("time,power\n".into()), Code::InvalidArgument, "Arrow"),
            (with_rows(good.rows.slice(..good.rows.len() / 2)), Code::InvalidArgument, "cut short"),
            (with_rows(vec![0; MAX_MESSAGE_BYTES].into()), Code::OutOfRange, "too large"),
            (with_token("not a token".into()), Code::InvalidArgument, "token"),
            (with_token(token.slice(..token.len() / 2)), Code::InvalidArgument, "token"),
            (DetectRequest { unit: "another".into(), ..with_token(token) }, Code::FailedPrecondition, "token"),
        ];
        for (request, code, cause) in cases {
            let status = client.detect(request).await.unwrap_err();
            assert!(status.code() == code && status.message().contains(cause), "{status}");
            assert!(code == Code::OutOfRange || status.get_details_bad_request().is_some(), "{status}");
        }

        let upload = stream::iter([FitBaselineRequest { rows: "time,power\n".into(), ..Default::default() }]);
        let status = client.fit_baseline(upload).await.unwrap().into_inner().message().await.unwrap_err();
        assert_eq!(status.get_details_bad_request().unwrap().field_violations[0].field, "rows");
        assert_eq!(client.detect(good).await.unwrap().into_inner(), first);
    }
}
