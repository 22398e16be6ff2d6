use subcool_proto::model_service_client::ModelServiceClient;
use subcool_proto::{GetModelRequest, ModelKind, ModelManifest};
use subcool_store::Store;
use tonic_types::StatusExt;

use crate::harness::{Deployment, Topology};

#[tokio::test]
async fn a_model_is_listed_shown_and_rolled_back() {
    for topology in Topology::BOTH {
        let deployment = Deployment::new(topology);
        let store = Store::open(deployment.path("store").to_str().unwrap()).unwrap();
        let manifest = ModelManifest { name: "ch-1".into(), kind: ModelKind::Baseline.into(), ..Default::default() };
        for _ in 0..2 {
            store.publish(manifest.clone()).await.unwrap();
        }
        assert!(deployment.run("models list").contains("ch-1@2"));
        deployment.run("models promote ch-1@1");
        assert_eq!(deployment.json("models show ch-1")["model"]["reference"], "ch-1@1");
        assert!(deployment.refusal("models show ch-2").contains("no model `ch-2`"));
    }
}

#[tokio::test]
async fn a_refusal_names_its_field() {
    let mut deployment = Deployment::new(Topology::OneProcess);
    let request = GetModelRequest { model: "../x".into() };
    let status = ModelServiceClient::new(deployment.gateway()).get_model(request).await.unwrap_err();
    assert_eq!(status.code(), tonic::Code::InvalidArgument);
    assert_eq!(status.get_details_bad_request().unwrap().field_violations[0].field, "model");
}
