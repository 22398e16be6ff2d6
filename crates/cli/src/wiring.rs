//! Joins the gateway and the services, which know nothing of each other.

use subcool_core::Result;
use subcool_pipelines::Services;
use subcool_runtime::{Channel, Context, ServerRole};
use tonic::service::{Routes, RoutesBuilder};

/// Where a service runs, if not in this process.
pub(crate) type Locate<'a> = &'a dyn Fn(ServerRole) -> Result<Option<Channel>>;

pub(crate) fn gateway_in_memory(context: &Context) -> Result<Channel> {
    routes(&[ServerRole::Gateway], context, &|_| Ok(None)).map(Channel::in_memory)
}

/// The RPCs of `roles`. A gateway among them runs in memory each service that `locate` does not find.
pub(crate) fn routes(roles: &[ServerRole], context: &Context, locate: Locate) -> Result<Routes> {
    let mut builder = RoutesBuilder::default();
    for role in roles {
        match role {
            ServerRole::Gateway => {
                subcool_pipelines::add_routes(&mut builder, context, &services(context, locate)?);
                let gateway = Channel::in_memory(builder.clone().routes()).patient();
                subcool_api::add_routes(&mut builder, context, gateway);
            }
            ServerRole::Features => subcool_features::add_routes(&mut builder, context),
            ServerRole::EvidenceFusion => subcool_evidence_fusion::add_routes(&mut builder, context),
            ServerRole::Augmentation => subcool_augmentation::add_routes(&mut builder, context),
            ServerRole::Embedding => subcool_embedding::add_routes(&mut builder, context),
            ServerRole::Diagnosis => subcool_diagnosis::add_routes(&mut builder, context),
        }
    }
    Ok(builder.routes())
}

fn services(context: &Context, locate: Locate) -> Result<Services> {
    let channel = |role| locate(role)?.map_or_else(|| routes(&[role], context, locate).map(Channel::in_memory), Ok);
    Ok(Services {
        features: channel(ServerRole::Features)?,
        evidence_fusion: channel(ServerRole::EvidenceFusion)?,
        augmentation: channel(ServerRole::Augmentation)?,
        embedding: channel(ServerRole::Embedding)?,
        diagnosis: channel(ServerRole::Diagnosis)?,
    })
}
