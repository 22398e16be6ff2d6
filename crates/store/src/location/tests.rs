use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use object_store::{ClientConfigKey, ObjectStoreExt, PutMode};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::*;

const BRIEF: Patience = Patience { retry_span: Duration::from_secs(2), silence: Duration::from_secs(1) };
const HEAD: &str = "HTTP/1.1 200 OK\r\netag: \"1\"\r\nlast-modified: Mon, 01 Jun 2026 00:00:00 GMT\r\ncontent-length:";

/// A stand-in for S3 on loopback, and its count of connections. `answer` gets each connection with its number.
async fn s3<Done: Future<Output = ()> + Send + 'static>(
    location: &str,
    answer: impl Fn(usize, TcpStream) -> Done + Send + 'static,
) -> (Arc<dyn ObjectStore>, Path, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let connections = Arc::new(AtomicUsize::new(0));
    let count = Arc::clone(&connections);
    tokio::spawn(async move {
        while let Ok((mut socket, _)) = listener.accept().await {
            _ = socket.read(&mut [0; 4096]).await;
            tokio::spawn(answer(count.fetch_add(1, Ordering::SeqCst), socket));
        }
    });
    let variables = [
        ("AWS_ENDPOINT", endpoint.as_str()),
        ("AWS_ALLOW_HTTP", "true"),
        ("AWS_ACCESS_KEY_ID", "dummy"),
        ("AWS_SECRET_ACCESS_KEY", "dummy"),
    ];
    let variables = variables.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned()));
    let (store, key) = open(location, variables, BRIEF).unwrap();
    (store, key, connections)
}

async fn freeze(_: usize, _socket: TcpStream) {
    std::future::pending().await
}

#[tokio::test]
async fn a_key_is_taken_letter_for_letter() {
    for key in ["plant#1", "plant#2", "a%20b/50%", "why?/x=1", "冷机 1"] {
        assert_eq!(s3(&format!("s3://b/{key}"), freeze).await.1.as_ref(), key);
    }
    for location in ["s3://", "s3://b#1/x", "ftp://b/x"] {
        assert!(open(location, std::iter::empty(), BRIEF).unwrap_err().is_bad_input(), "{location}");
    }
    for location in ["/data/plant#1?", "file:///data/plant#1?"] {
        assert!(open_location(location).unwrap().1.as_ref().ends_with("data/plant#1?"));
    }
}

#[tokio::test]
async fn a_frozen_store_is_given_up_when_the_time_is_up() {
    let (store, key, connections) = s3("s3://b/x", freeze).await;
    let error = storage_error(store.get(&key).await.unwrap_err());
    assert!(error.is_transient() && error.to_string().contains("said nothing"), "{error}");
    assert!(connections.load(Ordering::SeqCst) <= 2);
}

#[tokio::test]
async fn a_create_only_write_outlasts_a_short_freeze() {
    let thaw = async |number, mut socket: TcpStream| match number {
        0 => freeze(number, socket).await,
        _ => socket.write_all(format!("{HEAD} 0\r\n\r\n").as_bytes()).await.unwrap(),
    };
    let (store, key, _) = s3("s3://b/x", thaw).await;
    store.put_opts(&key, Vec::new().into(), PutMode::Create.into()).await.unwrap();
}

#[tokio::test]
async fn a_steady_download_may_take_any_time_and_a_stalled_one_may_not() {
    let trickle = async |_, mut socket: TcpStream| {
        socket.write_all(format!("{HEAD} 80\r\n\r\n").as_bytes()).await.unwrap();
        for _ in 0..80 {
            tokio::time::sleep(Duration::from_millis(50)).await;
            socket.write_all(b"x").await.unwrap();
        }
    };
    let (store, key, _) = s3("s3://b/x", trickle).await;
    assert_eq!(store.get(&key).await.unwrap().bytes().await.unwrap().len(), 80);
    assert_eq!(Patience::client_options().get_config_value(&ClientConfigKey::Timeout), None);

    let stall = async |number, mut socket: TcpStream| {
        if number == 0 {
            socket.write_all(format!("{HEAD} 80\r\n\r\nx").as_bytes()).await.unwrap();
        }
        freeze(number, socket).await
    };
    let (store, key, _) = s3("s3://b/x", stall).await;
    assert!(storage_error(store.get(&key).await.unwrap().bytes().await.unwrap_err()).is_transient());
}
