//! Tokens that are limited to named fleets.

use prost::Message;
use prost::encoding::string;
use prost_types::FileDescriptorSet;
use tonic::Code;

use super::{code_of, framed};
use crate::harness::{Deployment, ServerProcess, Topology};

const TOKEN: &str = "customer-0123456789";

/// The gate lets through any RPC whose request names a fleet, so a handler that forgot its check would show here.
#[tokio::test]
async fn a_limited_token_reaches_its_own_fleet_and_nothing_else_by_any_rpc() {
    let deployment = Deployment::new(Topology::OneProcess);
    std::fs::write(deployment.path("tokens"), format!("{TOKEN} fleets=north")).unwrap();
    let server = ServerProcess::start(&mut deployment.command("serve --write-token-file tokens"));
    let files = FileDescriptorSet::decode(subcool_proto::DESCRIPTORS).unwrap().file;
    let messages: Vec<_> = files.iter().flat_map(|file| &file.message_type).collect();

    let mut reached = 0;
    for service in files.iter().flat_map(|file| &file.service) {
        for rpc in &service.method {
            let path = format!("/subcool.v1.{}/{}", service.name(), rpc.name());
            let input = messages.iter().find(|it| rpc.input_type() == format!(".subcool.v1.{}", it.name())).unwrap();
            let field = input.field.iter().find(|field| field.name() == "fleet");
            let call = async |fleet: &str| {
                let mut message = Vec::new();
                field.inspect(|field| string::encode(field.number() as u32, &fleet.to_owned(), &mut message));
                code_of(server.channel(), &path, TOKEN, framed(&message)).await
            };
            let refusal = call("south").await;
            // Some services run only with `--fleet`.
            if refusal == Code::Unimplemented {
                continue;
            }
            assert_eq!(refusal, Code::PermissionDenied, "{path}");
            if field.is_some() {
                assert_ne!(call("north").await, Code::PermissionDenied, "{path}");
                reached += 1;
            }
        }
    }
    assert!(reached >= 5);
}
