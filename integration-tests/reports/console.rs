//! The console's HTTP server: who gets in, and what it refuses.

use std::fs;

use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::harness::{Deployment, ServerProcess, Topology};

const WRITER: &str = "the-token-of-a-writer";
const READER: &str = "the-token-of-a-reader";
const NEIGHBOUR: &str = "the-token-of-another-fleet";
const READS: [&str; 5] = [
    "api/session",
    "api/fleet",
    "api/unit?name=dx-0001",
    "api/detail?name=dx-0001&from=1781000000000&to=1781100000000",
    "api/report?from=2026-06-01&to=2026-06-30",
];

struct Console {
    deployment: Deployment,
    url: String,
    _server: ServerProcess,
}

impl Console {
    /// Serves a fleet of one leaking unit.
    fn start(options: &str) -> Self {
        let deployment = Deployment::new(Topology::OneProcess);
        deployment.run("simulate --out . --units 1 --days 24 --interval 10m");
        deployment.run("fleet run fleet.toml --out out");
        fs::write(deployment.path("write"), format!("{WRITER}\n{NEIGHBOUR} fleets=other")).unwrap();
        fs::write(deployment.path("read"), READER).unwrap();
        let mut serve = deployment.command(&format!("serve --fleet fleet.toml --http 127.0.0.1:0 {options}"));
        let mut server = ServerProcess::start(&mut serve);
        Self { url: server.next_url("console"), deployment, _server: server }
    }

    fn get(&self, path: &str) -> RequestBuilder {
        Client::builder().no_proxy().build().unwrap().get(format!("{}/{path}", self.url))
    }

    fn post(&self, kind: &str, action: &Value) -> RequestBuilder {
        let request = Client::builder().no_proxy().build().unwrap().post(format!("{}/api/actions", self.url));
        request.header("content-type", kind).body(action.to_string())
    }

    fn act(&self, action: &str) -> RequestBuilder {
        let id = &self.deployment.rows("out/incidents.csv")[0]["id"];
        self.post("application/json", &json!({ "action": action, "id": id, "by": "a test" }))
    }

    fn acknowledgements(&self) -> usize {
        self.deployment.run("fleet events fleet.toml").matches("subcool.incident.acknowledged").count()
    }
}

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn other_sites_can_neither_read_nor_act() {
    let console = Console::start("");
    let from_elsewhere = [
        ("origin", "https://elsewhere.example"),
        ("origin", "null"),
        ("origin", "http://127.0.0.1:1"),
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
        ("host", "rebound.example"),
        ("host", "127.0.0.1.rebound.example"),
    ];
    for (name, value) in from_elsewhere {
        for request in READS.map(|path| console.get(path)).into_iter().chain([console.act("acknowledge")]) {
            assert_eq!(status(request.header(name, value)).await, 403, "{name}: {value}");
        }
    }
    let serviced = json!({ "action": "serviced", "unit": "dx-0001", "at": "2026-06-20" });
    assert_eq!(status(console.post("text/plain", &serviced)).await, 400);
    assert_eq!(console.acknowledgements(), 0);

    for path in READS.into_iter().chain([""]) {
        let response = console.get(path).header("host", "localhost:8080").send().await.unwrap();
        assert_eq!(response.status(), 200, "{path}");
        assert_eq!(response.headers()["content-security-policy"], "frame-ancestors 'none'");
        assert!(!response.headers().contains_key("access-control-allow-origin"));
    }
    assert_eq!(status(console.act("acknowledge").header("origin", &console.url)).await, 200);
    assert_eq!(console.acknowledgements(), 1);
}

#[tokio::test]
async fn a_token_has_the_rights_that_it_has_in_the_api() {
    let console = Console::start("--write-token-file write --read-token-file read");
    for (token, reading, acting) in
        [("unknown", 401, 401), (NEIGHBOUR, 403, 403), (READER, 200, 403), (WRITER, 200, 200)]
    {
        assert_eq!(console.acknowledgements(), 0);
        for path in READS {
            assert_eq!(status(console.get(path).bearer_auth(token)).await, reading, "{token} {path}");
        }
        assert_eq!(status(console.act("acknowledge").bearer_auth(token)).await, acting, "{token}");
    }
    assert_eq!(status(console.get("api/fleet")).await, 401);
    assert_eq!(status(console.get("healthz").header("host", "a-pod:8080")).await, 200);
    let page = console.get("").send().await.unwrap().text().await.unwrap();
    assert!(page.contains("Sign in") && !page.contains("simulated-seed"));
}

#[tokio::test]
async fn bad_requests_are_refused_with_their_cause() {
    let console = Console::start("");
    let unknown = json!({ "action": "dismiss", "id": "inc-0" });
    for (request, code, cause) in [
        (console.get("api/unit?name=dx-9"), 404, "no unit `dx-9`"),
        (console.get("api/unit"), 400, "name"),
        (console.get(&format!("api/detail?name=dx-0001&from={}&to={}", i64::MIN, i64::MAX)), 400, "at most 62 days"),
        (console.get("api/report?from=June&to=2026-06-30"), 400, "`June` is not a date"),
        (console.act("delete"), 400, "`delete` is not an action"),
        (console.post("application/json", &unknown), 404, "no incident `inc-0`"),
    ] {
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), code, "{cause}");
        assert!(response.text().await.unwrap().contains(cause), "{cause}");
    }
}

#[test]
fn a_console_that_others_could_reach_needs_a_token() {
    let deployment = Deployment::new(Topology::OneProcess);
    fs::write(deployment.path("fleet.toml"), "name = 'f'\n[[group]]\nname = 'g'\ndata = '*.csv'").unwrap();
    let refusal = |options| deployment.refusal(&format!("serve --listen 127.0.0.1:0 {options}"));
    assert!(refusal("--fleet fleet.toml --http 0.0.0.0:0").contains("--write-token-file"));
    assert!(refusal("--http 127.0.0.1:0").contains("--fleet"));
    assert!(refusal("--fleet missing.toml --http 127.0.0.1:0").contains("missing.toml"));
}
