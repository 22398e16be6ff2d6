use std::net::TcpListener;
use std::process::Stdio;

use crate::harness::{Deployment, ServerProcess, Topology};

/// The test holds the port on loopback, so the server could not listen on every address even if it tried.
#[test]
fn no_role_listens_beyond_loopback_unguarded() {
    let held = TcpListener::bind("127.0.0.1:0").unwrap();
    let listen = format!("--listen 0.0.0.0:{}", held.local_addr().unwrap().port());
    for role in ["", "--role gateway", "--role features"] {
        let message = Deployment::new(Topology::OneProcess).refusal(&format!("serve {role} {listen}"));
        assert!(message.contains("--write-token-file") && message.contains("--client-ca"), "{message}");
    }
}

#[test]
fn a_wrong_option_is_refused_with_the_right_ones() {
    let deployment = Deployment::new(Topology::OneProcess);
    std::fs::write(deployment.path("short"), "hunter2\n").unwrap();
    std::fs::write(deployment.path("empty"), "\n").unwrap();
    let cases = [
        ("--role featurs", "evidence-fusion"),
        ("--service featurs=http://127.0.0.1:1", "features, evidence-fusion"),
        ("--service features=127.0.0.1:1", "http://HOST:PORT"),
        ("--service features=http://127.0.0.1:1 --service features=http://127.0.0.1:2", "twice"),
        ("--role features --service diagnosis=http://127.0.0.1:1", "--role gateway"),
        ("--write-tokens-file tokens", "--write-token-file"),
        ("--log-format jsn", "text, json"),
        ("--write-token-file absent", "absent"),
        ("--write-token-file empty", "holds no token"),
        ("--write-token-file short", "at least 16"),
        ("--tls-cert short", "--tls-key"),
    ];
    for (options, expected) in cases {
        let message = deployment.refusal(&format!("serve --listen 127.0.0.1:0 {options}"));
        assert!(message.contains(expected) && !message.contains("hunter2"), "{options}: {message}");
    }
}

#[test]
fn a_misspelt_variable_is_refused_with_the_right_ones() {
    let deployment = Deployment::new(Topology::OneProcess);
    for (words, name) in [("serve --listen 127.0.0.1:0", "SUBCOOL_AUTH"), ("models list", "SUBCOOL_STROE")] {
        let output = deployment.command(words).env(name, "secret").output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(message.contains(name) && message.contains("SUBCOOL_WRITE_TOKEN_FILE") && !message.contains("secret"));
    }
    assert!(deployment.command("models list").env("SUBCOOL_REPORT_FOLDER", "x").output().unwrap().status.success());

    // What Kubernetes sets beside a Service called `subcool`.
    let links = ["SERVICE_HOST", "SERVICE_PORT_GRPC", "PORT", "PORT_50051_TCP_ADDR"];
    let links = links.map(|name| (format!("SUBCOOL_{name}"), "tcp://127.0.0.1:1"));
    ServerProcess::start(deployment.command("serve").envs(links));
}

#[cfg(unix)]
#[test]
fn tokens_decide_what_a_command_may_do_and_are_never_logged() {
    let deployment = Deployment::new(Topology::OneProcess);
    let [writer, reader, stranger] = ["writer", "reader", "stranger"].map(|name| {
        std::fs::write(deployment.path(name), format!("{name}-0123456789abcdef\r\n")).unwrap();
        format!("--token-file {name}")
    });
    let mut serve = deployment.command("serve --write-token-file writer --read-token-file reader --log-level debug");
    let server = ServerProcess::start(serve.stderr(Stdio::piped()));
    let cases = [
        (writer.as_str(), "promote unit", 2, "no model `unit`"),
        (&reader, "promote unit", 1, "read-only"),
        (&reader, "list", 0, ""),
        (&stranger, "list", 1, "does not know the token"),
        ("", "list", 1, "needs a token"),
    ];
    for (token, command, exit_code, expected) in cases {
        let words = format!("models {command} {token} --endpoint {} --log-level debug", server.url);
        let message = String::from_utf8(deployment.run_expecting(exit_code, &words).stderr).unwrap();
        assert!(message.contains(expected) && !message.contains("456789abc"), "{words}: {message}");
    }
    server.terminate();
    let log = String::from_utf8(server.wait().stderr).unwrap();
    assert!(log.contains("UNAUTHENTICATED") && log.contains("trace_id=") && !log.contains("456789abc"), "{log}");
}
