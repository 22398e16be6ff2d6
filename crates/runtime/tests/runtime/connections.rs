use std::time::Duration;

use subcool_runtime::ServerSettings;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::fixture::{Fake, Running, read, settings};

const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

async fn say_only(server: &Running, bytes: &[u8]) -> TcpStream {
    let mut socket = TcpStream::connect(server.address()).await.unwrap();
    socket.write_all(bytes).await.unwrap();
    socket
}

#[tokio::test]
async fn a_connection_that_never_starts_is_closed_and_a_quiet_client_is_not() {
    let server = Running::start(&Fake::ready());
    let channel = server.channel();
    read(&channel).await.unwrap();
    for mut socket in [say_only(&server, b"").await, say_only(&server, &PREFACE[..5]).await] {
        _ = timeout(Duration::from_secs(60), socket.read_to_end(&mut Vec::new())).await.unwrap();
    }
    read(&channel).await.unwrap();
}

#[tokio::test]
async fn draining_does_not_wait_for_connections_with_no_call() {
    let mut server = Running::with(&Fake::ready(), ServerSettings { drain_timeout: Duration::MAX, ..settings() });
    let _silent = [say_only(&server, b"").await, say_only(&server, PREFACE).await];
    read(&server.channel()).await.unwrap();
    server.drain();
    // Left to their pings, they would last 40 seconds.
    timeout(Duration::from_secs(25), &mut server.served).await.unwrap().unwrap().unwrap();
}

#[tokio::test]
async fn calls_pass_over_ipv6() {
    let address = "[::1]:0".parse().unwrap();
    if std::net::TcpListener::bind(address).is_err() {
        return eprintln!("this host has no IPv6");
    }
    let server = Running::with(&Fake::ready(), ServerSettings { address, ..settings() });
    assert!(server.url.starts_with("http://[::1]:"));
    read(&server.channel()).await.unwrap();
}
