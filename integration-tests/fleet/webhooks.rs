//! Webhooks, against a receiver of the test's own on loopback.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::{MANIFEST, write_site};
use crate::harness::{Deployment, Topology};

#[derive(Default)]
struct Inbox {
    /// How many more posts it takes before it answers 503.
    room: usize,
    posts: Vec<(BTreeMap<String, String>, Value)>,
}

fn receiver() -> (String, Arc<Mutex<Inbox>>) {
    let (listener, inbox) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Inbox>>::default());
    let (url, shared) = (format!("http://{}/secret-path", listener.local_addr().unwrap()), Arc::clone(&inbox));
    std::thread::spawn(move || {
        for connection in listener.incoming() {
            let mut connection = BufReader::new(connection.unwrap());
            let lines = (&mut connection).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_owned(), value.to_owned()));
            let headers: BTreeMap<_, _> = lines.filter_map(header).collect();
            let mut body = vec![0; headers["content-length"].parse().unwrap()];
            connection.read_exact(&mut body).unwrap();
            let mut inbox = shared.lock().unwrap();
            let status = if inbox.room > 0 { 204 } else { 503 };
            inbox.posts.extend((status == 204).then(|| (headers, serde_json::from_slice(&body).unwrap())));
            inbox.room = inbox.room.saturating_sub(1);
            write!(connection.get_mut(), "HTTP/1.1 {status} \r\nconnection: close\r\n\r\n").unwrap();
        }
    });
    (url, inbox)
}

#[test]
fn a_receiver_that_was_down_gets_every_event_in_order_and_fails_no_run() {
    let (deployment, (url, inbox)) = (Deployment::new(Topology::OneProcess), receiver());
    write_site(&deployment, 0);
    fs::write(deployment.path("secret"), "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw\n").unwrap();
    let run = format!("fleet run fleet.toml --out out --webhook {url} --webhook-secret-file secret");
    let notes = String::from_utf8(deployment.run_expecting(0, &run).stderr).unwrap();
    assert!(notes.contains("503") && !notes.contains("secret-path"), "{notes}");

    let id = deployment.rows("out/incidents.csv").remove(0).remove("id").unwrap();
    deployment.run(&format!("incidents acknowledge fleet.toml {id}"));
    deployment.run(&format!("incidents note fleet.toml {id} --note ordered"));
    for room in [2, 9, 9] {
        inbox.lock().unwrap().room = room;
        deployment.run(&run);
    }
    let (events, inbox) = (deployment.run("fleet events fleet.toml"), inbox.lock().unwrap());
    assert_eq!(
        inbox.posts.iter().map(|(_, body)| body.to_string()).collect::<Vec<_>>(),
        Vec::from_iter(events.lines())
    );
    assert_eq!(inbox.posts.len(), 3);
    for (headers, body) in &inbox.posts {
        assert_eq!(
            (&*headers["content-type"], &headers["webhook-id"].clone().into()),
            ("application/cloudevents+json", &body["id"])
        );
        assert!(headers["webhook-signature"].starts_with("v1,") && headers.contains_key("webhook-timestamp"));
    }
}

#[test]
fn a_new_receiver_gets_only_what_is_new_and_a_manifest_cannot_name_one() {
    let (deployment, (url, inbox)) = (Deployment::new(Topology::OneProcess), receiver());
    inbox.lock().unwrap().room = 9;
    write_site(&deployment, 0);
    deployment.run("fleet run fleet.toml");
    let run = format!("fleet run fleet.toml --webhook slack+{url}");
    deployment.run(&run);
    deployment.run("fleet serviced fleet.toml leaking --at 2026-06-12T23:00");
    deployment.run(&run);
    assert_eq!(
        Vec::from_iter(inbox.lock().unwrap().posts.iter().map(|(_, body)| &body["text"])),
        ["leaking: serviced"]
    );

    fs::write(deployment.path("fleet.toml"), format!("webhook = '{url}'\n{MANIFEST}")).unwrap();
    assert!(deployment.refusal("fleet run fleet.toml").contains("unknown field `webhook`"));
}
