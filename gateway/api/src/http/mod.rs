//! The HTTP server of one fleet.

mod console;
mod failure;
mod guard;
mod write;

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::Html;
use axum::routing::get;
use bytes::Bytes;
use subcool_console::Console;
use subcool_core::Result;
use subcool_runtime::{Access, Listener};

pub(crate) use self::failure::Failure;
pub use self::write::write_routes;
use crate::ServedFleet;

/// Serves the console, and `more` behind the same guard, until `shutdown` and the end of the open requests.
pub async fn serve_http(
    listener: Listener,
    fleet: Arc<ServedFleet>,
    more: Router,
    access: Access,
    shutdown: impl Future<Output = ()> + Send + 'static,
) -> Result<()> {
    let page = Html(Bytes::from(Console::page()?));
    let router = console::routes(fleet)
        .merge(more)
        .route_layer(from_fn_with_state(access.clone(), guard::admit))
        // The page holds nothing of the fleet, and is where a token is asked for.
        .route("/", get(page))
        .route("/healthz", get("ok"))
        .route("/ping", get(StatusCode::NO_CONTENT))
        .layer(from_fn_with_state(access, guard::refuse_other_names))
        .layer(map_response(guard::protect));
    Ok(axum::serve(listener, router).with_graceful_shutdown(shutdown).await?)
}
