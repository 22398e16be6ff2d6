//! The requests that the console's page makes.

use std::io::Write;
use std::sync::Arc;

use axum::extract::rejection::{JsonRejection, QueryRejection};
use axum::extract::{DefaultBodyLimit, Query, Request, State};
use axum::http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE, HeaderMap};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use serde_json::json;
use subcool_console::{customer_report, known_faults};
use subcool_core::{Error, Millis};
use subcool_ingest::Zone;
use subcool_monitor::Moment;
use subcool_proto::time::timestamp;
use subcool_proto::{Action, ActionKind};
use subcool_runtime::{Caller, Right};

use super::Failure;
use crate::ServedFleet;

const MAX_ACTION_BYTES: usize = 64 << 10;

type Fleet = State<Arc<ServedFleet>>;
type Asked<T> = Result<Query<T>, QueryRejection>;
type Answer = Result<Response, Failure>;

pub(super) fn routes(fleet: Arc<ServedFleet>) -> Router {
    Router::new()
        .route("/api/session", get(session))
        .route("/api/fleet", get(whole_fleet))
        .route("/api/unit", get(unit))
        .route("/api/detail", get(detail))
        .route("/api/report", get(report))
        .route("/api/actions", post(act).layer(DefaultBodyLimit::max(MAX_ACTION_BYTES)))
        .route_layer(from_fn_with_state(Arc::clone(&fleet), check_right))
        .with_state(fleet)
}

async fn check_right(
    State(fleet): Fleet,
    Extension(caller): Extension<Caller>,
    request: Request,
    next: Next,
) -> Answer {
    caller.check(if request.method().is_safe() { Right::Read } else { Right::Write }, fleet.name())?;
    Ok(next.run(request).await)
}

async fn session(State(fleet): Fleet, Extension(caller): Extension<Caller>) -> Answer {
    let snapshot = fleet.console().snapshot().await?;
    let session = json!({
        "can_act": caller.check(Right::Write, fleet.name()).is_ok(),
        "version": snapshot.version.to_string(),
        "problem": fleet.problem(!snapshot.outcome.units.is_empty()),
        "faults": known_faults(),
    });
    Ok(Json(session).into_response())
}

async fn whole_fleet(State(fleet): Fleet, headers: HeaderMap) -> Answer {
    packed(fleet.console().snapshot().await?.json.clone(), &headers).await
}

#[derive(Deserialize)]
struct OneUnit {
    name: String,
}

async fn unit(State(fleet): Fleet, headers: HeaderMap, query: Asked<OneUnit>) -> Answer {
    packed(to_json(&fleet.console().unit(&asked(query)?.name).await?)?, &headers).await
}

#[derive(Deserialize)]
struct UnitPeriod {
    name: String,
    from: Millis,
    to: Millis,
}

async fn detail(State(fleet): Fleet, headers: HeaderMap, query: Asked<UnitPeriod>) -> Answer {
    let UnitPeriod { name, from, to } = asked(query)?;
    packed(to_json(&fleet.console().detail(&name, from..to).await?)?, &headers).await
}

#[derive(Deserialize)]
struct ReportPeriod {
    from: String,
    to: String,
    group: Option<String>,
}

async fn report(State(fleet): Fleet, query: Asked<ReportPeriod>) -> Answer {
    let ReportPeriod { from, to, group } = asked(query)?;
    let (snapshot, group) = (fleet.console().snapshot().await?, group.filter(|name| !name.is_empty()));
    Ok(Html(customer_report(&snapshot.outcome, from.parse()?, to.parse()?, group.as_deref())?).into_response())
}

/// An action in the words of the command line. Times with no offset are in UTC.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ActionRequest {
    action: String,
    id: String,
    unit: String,
    by: String,
    note: String,
    fault: String,
    #[serde(alias = "until")]
    at: Option<String>,
}

async fn act(State(fleet): Fleet, request: Result<Json<ActionRequest>, JsonRejection>) -> Answer {
    let ActionRequest { action, id, unit, by, note, fault, at } =
        request.map_err(|it| Error::invalid(it.body_text()))?.0;
    let kind = ActionKind::from_str_name(&format!("ACTION_KIND_{}", action.to_uppercase()));
    let kind = kind.ok_or_else(|| Error::invalid(format!("`{action:.40}` is not an action")))?;
    let time = at.map(|text| text.parse::<Moment>()).transpose()?.map(|it| timestamp(it.start(&Zone::default())));
    let event = fleet.act(Action { kind: kind.into(), incident_id: id, unit, by, note, fault, time }).await?;
    Ok(Json(json!({ "id": event.id, "text": event.text })).into_response())
}

fn asked<T>(query: Asked<T>) -> Result<T, Error> {
    query.map(|query| query.0).map_err(|rejection| Error::invalid(rejection.body_text()))
}

fn to_json(value: &impl Serialize) -> Result<Bytes, Error> {
    serde_json::to_vec(value).map(Bytes::from).map_err(Error::internal)
}

/// A large fleet's JSON shrinks about tenfold, which matters on a phone.
async fn packed(json: Bytes, request: &HeaderMap) -> Answer {
    let is_json = [(CONTENT_TYPE, "application/json")];
    let accepted = request.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !accepted.split(',').any(|encoding| encoding.trim() == "gzip") {
        return Ok((is_json, json).into_response());
    }
    let pack = move || {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&json).and_then(|()| encoder.finish())
    };
    let body = tokio::task::spawn_blocking(pack).await.map_err(Error::internal)?.map_err(Error::from)?;
    Ok((is_json, [(CONTENT_ENCODING, "gzip")], body).into_response())
}
