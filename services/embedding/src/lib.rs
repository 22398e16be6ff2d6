//! Mt-SNE, t-SNE and PCA maps that can place new rows.
//!
//! Every map begins with a linear projection that turns the chosen metric into Euclidean distance. PCA keeps its
//! leading components. t-SNE lays the projected rows out, and keeps them as landmarks for the rows that come later.

mod blocks;
mod map;
mod projection;
mod rpc;
mod sensor_map;
mod settings;
mod stored;
mod tsne;

use subcool_proto::embedding_service_server::EmbeddingServiceServer;
use subcool_runtime::{Context, limited};
use tonic::service::RoutesBuilder;

/// Adds this service's RPCs to a server.
pub fn add_routes(routes: &mut RoutesBuilder, context: &Context) {
    routes.add_service(limited!(EmbeddingServiceServer::new(rpc::Embedding::new(context))));
}
