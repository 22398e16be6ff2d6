use std::path::Path;
use std::time::Duration;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa};
use subcool_core::{ErrorKind, Result};
use subcool_runtime::{Access, Channel, Credentials, KeyPair, Resolver, Server, ServerSettings, Token};
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::fixture::{Fake, Running, failure, job, read, settings, write};

const WRITER: &str = "writer-0123456789";
const READER: &str = "reader-0123456789";

fn token(text: &str) -> Token {
    Token::new(text).unwrap()
}

fn guarded() -> ServerSettings {
    let write_tokens = vec![token("retired-0123456789"), token(WRITER)];
    let access = Access { write_tokens, read_tokens: vec![token(READER)], ..Access::default() };
    ServerSettings { access, ..settings() }
}

fn bearing(text: &str) -> Credentials {
    Credentials { token: Some(token(text)), ..Credentials::default() }
}

fn connect(url: &str, credentials: &Credentials) -> Result<Channel> {
    // Every name leads to the address that the tests' servers use, whatever else the machine calls `localhost`.
    let resolver = Resolver::new(Duration::MAX, async |_, port| Ok(vec![([127, 0, 0, 1], port).into()]));
    Channel::remote_with(url, credentials, resolver)
}

/// Writes `name.ca`, and gives a pair for `localhost` that it signed.
fn issue(folder: &Path, name: &str) -> KeyPair {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(authority, rcgen::KeyPair::generate().unwrap()).unwrap();
    let key = rcgen::KeyPair::generate().unwrap();
    let certificate = CertificateParams::new(["localhost".to_owned()]).unwrap().signed_by(&key, &authority).unwrap();
    let save = |extension, text| {
        let file = folder.join(name).with_extension(extension);
        std::fs::write(&file, text).map(|()| file).unwrap()
    };
    save("ca", authority.pem());
    KeyPair { certificate: save("crt", certificate.pem()), key: save("key", key.serialize_pem()) }
}

#[tokio::test]
async fn a_read_only_token_calls_only_what_is_marked_as_storing_nothing() {
    let fake = Fake::ready();
    let server = Running::with(&fake, guarded());
    let (denied, unknown) = (Some(ErrorKind::PermissionDenied), Some(ErrorKind::Unauthenticated));
    let cases = [
        (bearing(WRITER), [None; 3]),
        (bearing(READER), [None, denied, denied]),
        (bearing("writer-012345678"), [unknown; 3]),
        (Credentials::default(), [unknown; 3]),
    ];
    for (credentials, expected) in cases {
        let channel = connect(&server.url, &credentials).unwrap();
        let outcomes = [read(&channel).await, write(&channel).await, job(&channel).await];
        assert_eq!(outcomes.map(|outcome| outcome.err().map(|error| error.kind())), expected);
    }
    assert_eq!(fake.calls(), 4);
}

#[tokio::test]
async fn the_health_port_is_open_and_serves_nothing_else() {
    let fake = Fake::ready();
    let server = Running::with(&fake, guarded());
    let probes = Channel::remote(&server.health_url).unwrap();
    let check = async |channel: &Channel, service: &str| {
        let request = HealthCheckRequest { service: service.into() };
        HealthClient::new(channel.clone()).check(request).await.err().map(|status| status.code())
    };
    assert_eq!(check(&probes, "").await, None);
    assert_eq!(check(&probes, "subcool.v1.ModelService").await, None);
    assert_eq!(check(&probes, "subcool.v1.DetectionService").await, Some(Code::NotFound));
    assert_eq!(check(&server.channel(), "").await, Some(Code::Unauthenticated));
    assert_eq!(check(&connect(&server.url, &bearing(READER)).unwrap(), "").await, None);
    read(&probes).await.unwrap_err();
    assert_eq!(fake.calls(), 0);
}

#[tokio::test]
async fn mutual_tls_checks_both_ends() {
    let folder = tempfile::tempdir().unwrap();
    let [own, clients, strangers] = ["server", "client", "stranger"].map(|name| issue(folder.path(), name));
    let authority = |name: &str| Some(folder.path().join(name));
    let fake = Fake::ready();
    let access = Access { identity: Some(own), client_authority: authority("client.ca"), ..Access::default() };
    let server = Running::with(&fake, ServerSettings { access, ..settings() });
    let call = async |url: String, trusted, identity: Option<&KeyPair>| {
        let credentials =
            Credentials { authority: authority(trusted), identity: identity.cloned(), ..Credentials::default() };
        read(&connect(&url, &credentials)?).await
    };
    let named = || server.url.replace("127.0.0.1", "localhost");
    call(named(), "server.ca", Some(&clients)).await.unwrap();
    let refused = futures::future::join_all([
        call(named(), "server.ca", None),
        call(named(), "server.ca", Some(&strangers)),
        call(named(), "stranger.ca", Some(&clients)),
        call(server.url.clone(), "server.ca", Some(&clients)),
        call(server.url.replace("https", "http"), "server.ca", Some(&clients)),
    ]);
    assert_eq!(refused.await.into_iter().map(failure).collect::<Vec<_>>(), [ErrorKind::Unavailable; 5]);
    assert_eq!(fake.calls(), 1);
}

#[tokio::test]
async fn unusable_keys_are_refused_before_listening() {
    let folder = tempfile::tempdir().unwrap();
    let [one, other] = ["one", "other"].map(|name| issue(folder.path(), name));
    let refusal = |identity, client_authority| {
        let access = Access { identity, client_authority, ..Access::default() };
        Server::bind(ServerSettings { access, ..settings() }).unwrap_err().to_string()
    };
    assert!(refusal(Some(KeyPair { key: other.key, ..one.clone() }), None).contains("cannot set up TLS"));
    assert!(refusal(Some(one.clone()), Some(one.key)).contains("one.key: the file holds no CERTIFICATE"));
    assert!(refusal(None, Some(one.certificate)).contains("needs --tls-cert"));
}

/// Making a channel opens no connection, and none of these is ever called.
#[test]
fn a_token_does_not_leave_the_machine_in_clear_by_accident() {
    let credentials = bearing(WRITER);
    for url in ["http://127.0.0.1:1", "http://[::1]:1", "http://localhost:1"] {
        connect(url, &credentials).unwrap();
    }
    let elsewhere = "http://gateway.invalid:1";
    assert!(connect(elsewhere, &credentials).unwrap_err().to_string().contains("in clear"));
    connect(elsewhere, &Credentials { allow_plaintext: true, ..credentials.clone() }).unwrap();
    assert!(!format!("{credentials:?} {:?}", guarded()).contains("0123456789"));
}

#[test]
fn a_url_that_would_not_reach_a_server_is_refused() {
    for url in
        ["localhost:50051", "grpc://localhost:1", "http://localhost:99999", "http://localhost/v1", "http://a:b@c"]
    {
        assert_eq!(Channel::remote(url).unwrap_err().kind(), ErrorKind::InvalidInput, "{url}");
    }
}
