//! Who gets in, and what keeps other sites from using a visitor's browser to get in.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::http::uri::Authority;
use axum::middleware::Next;
use axum::response::Response;
use subcool_core::{Error, ErrorKind, Result};
use subcool_runtime::Access;

use super::Failure;

/// No other site may frame an answer or load it as a script, and no cache may keep it.
const PROTECTIONS: [(&str, &str); 6] = [
    ("content-security-policy", "frame-ancestors 'none'"),
    ("x-frame-options", "DENY"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub(super) async fn protect(mut response: Response) -> Response {
    for (name, value) in PROTECTIONS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Gives the request its `Caller`. Each handler checks that caller's right.
pub(super) async fn admit(State(access): State<Access>, mut request: Request, next: Next) -> Result<Response, Failure> {
    check_site(request.headers())?;
    let caller = access.admit(request.headers())?;
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

/// A site can point its own name at loopback, and then counts as this server's origin. So a server that asks for no
/// proof answers only to names that no site can own.
pub(super) async fn refuse_other_names(
    State(access): State<Access>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    if access.is_open() && !text(request.headers(), header::HOST.as_str()).is_some_and(is_loopback) {
        let problem = "with no token file, this server answers only to `localhost` and loopback addresses";
        return Err(Error::new(ErrorKind::PermissionDenied, problem).into());
    }
    Ok(next.run(request).await)
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let address = authority.host().trim_matches(['[', ']']).parse::<IpAddr>();
        authority.host().eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
    })
}

/// Browsers say where a request comes from: newer ones by `Sec-Fetch-Site`, and all by `Origin` on whatever can change
/// or read something. Other clients send neither.
fn check_site(headers: &HeaderMap) -> Result<()> {
    let is_own = match (text(headers, "sec-fetch-site"), text(headers, header::ORIGIN.as_str())) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => {
            origin.split_once("://").is_some_and(|(_, host)| Some(host) == text(headers, header::HOST.as_str()))
        }
        (None, None) => true,
    };
    if is_own { Ok(()) } else { Err(Error::new(ErrorKind::PermissionDenied, "requests from other sites are refused")) }
}

/// A header that is not text is there, and matches nothing.
fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}
