use std::path::Path;
use std::time::Duration;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa};
use subcool_core::{ErrorKind, Result};
use subcool_runtime::{Access, Channel, Credentials, KeyPair, Resolver, Right, Server, ServerSettings, Tokens};
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::fixture::{Fake, Running, failure, job, read, settings, until, write};

const WRITER: &str = "writer-0123456789";
const READER: &str = "reader-0123456789";
const CUSTOMER: &str = "customer-0123456789";

fn token(text: &str) -> Option<Tokens> {
    Some(Tokens::new(text).unwrap())
}

fn guarded() -> ServerSettings {
    let write_tokens = token(&format!("retired-0123456789\n{WRITER}\n{CUSTOMER} fleets=north, south side"));
    let access =
        Access { write_tokens, read_tokens: token(&format!("{READER}\n{CUSTOMER} fleets=east")), ..Access::default() };
    ServerSettings { access, ..settings() }
}

fn bearing(text: &str) -> Credentials {
    Credentials { token: token(text), ..Credentials::default() }
}

fn connect(url: &str, credentials: &Credentials) -> Result<Channel> {
    // Every name leads to the address that the tests' servers use, whatever else the machine calls `localhost`.
    let resolver = Resolver::new(Duration::ZERO, async |_, port| Ok(vec![([127, 0, 0, 1], port).into()]));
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
        (bearing(CUSTOMER), [denied; 3]),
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

#[test]
fn a_token_may_be_limited_to_fleets_however_it_is_sent() {
    let access = guarded().access;
    // The last is `me:customer-0123456789`.
    for header in
        [format!("Bearer {CUSTOMER}"), format!("Token {CUSTOMER}"), "Basic bWU6Y3VzdG9tZXItMDEyMzQ1Njc4OQ==".into()]
    {
        let headers = [(http::header::AUTHORIZATION, header.parse().unwrap())].into_iter().collect();
        let caller = access.admit(&headers).unwrap();
        let allowed =
            |right| ["north", "south side", "east", "west", ""].map(|fleet| caller.check(right, fleet).is_ok());
        assert_eq!(allowed(Right::Read), [true, true, true, false, false]);
        assert_eq!(allowed(Right::Write), [true, true, false, false, false]);
    }
    let reader = access.admit_token(Some(READER)).unwrap();
    assert_eq!([Right::Read, Right::Write].map(|right| reader.check(right, "west").is_ok()), [true, false]);
    for limit in ["fleets=", "fleet=north", "north", "fleets=north,"] {
        let message = Tokens::new(&format!("{WRITER} {limit}")).unwrap_err().to_string();
        assert!(message.contains("line 1: only `fleets=") && !message.contains(WRITER), "{message}");
    }
}

#[tokio::test]
async fn both_ends_follow_their_token_files() {
    let folder = tempfile::tempdir().unwrap();
    let [accepted, sent] = ["accepted", "sent"].map(|name| folder.path().join(name));
    let in_file = |file: &Path| std::fs::write(file, WRITER).map(|()| Tokens::in_file(file).unwrap()).ok();
    let access = Access { write_tokens: in_file(&accepted), ..Access::default() };
    let server = Running::with(&Fake::ready(), ServerSettings { access, ..settings() });
    let channel = connect(&server.url, &Credentials { token: in_file(&sent), ..Credentials::default() }).unwrap();
    let is_refused = async || read(&channel).await.is_err_and(|error| error.kind() == ErrorKind::Unauthenticated);
    read(&channel).await.unwrap();

    std::fs::write(&accepted, format!("a slip\n{READER}")).unwrap();
    until(is_refused).await;
    std::fs::write(&sent, READER).unwrap();
    until(async || read(&channel).await.is_ok()).await;
    // With its last token withdrawn, a server is closed and not open.
    std::fs::write(&accepted, "").unwrap();
    until(is_refused).await;
    assert_eq!(failure(read(&server.channel()).await), ErrorKind::Unauthenticated);
}

#[tokio::test]
async fn both_ends_follow_their_certificates() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    let [own, clients] = ["server", "client"].map(|name| issue(folder.path(), name));
    let access = Access { identity: Some(own), client_authority: Some(file("client.ca")), ..Access::default() };
    let server = Running::with(&Fake::ready(), ServerSettings { access, ..settings() });
    let url = server.url.replace("127.0.0.1", "localhost");
    let credentials = Credentials { authority: Some(file("server.ca")), identity: Some(clients), ..Default::default() };
    let (long_lived, fresh) = (connect(&url, &credentials).unwrap(), || connect(&url, &credentials).unwrap());

    // Half of a renewal leaves the old pair in use.
    std::fs::copy(issue(folder.path(), "other").certificate, file("server.crt")).unwrap();
    tokio::time::sleep(Duration::from_millis(1100)).await;
    read(&fresh()).await.unwrap();

    _ = ["server", "client"].map(|name| issue(folder.path(), name));
    until(async || read(&fresh()).await.is_ok()).await;
    until(async || read(&long_lived).await.is_ok()).await;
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
