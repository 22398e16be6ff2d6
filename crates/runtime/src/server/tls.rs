use std::path::Path;
use std::sync::Arc;

use subcool_core::{Error, Result};
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use super::access::Access;
use crate::keys::{KeyPair, read_certificates, tls_files, unusable};
use crate::renewed::Renewed;

/// The TLS that `access` asks for, offering the protocol called `alpn`.
pub(super) fn configure(access: &Access, alpn: &'static str) -> Result<Option<Renewed<ServerConfig>>> {
    let authority = access.client_authority.clone();
    let Some(identity) = access.identity.clone() else {
        return authority.map_or(Ok(None), |_| Err(Error::invalid("--client-ca needs --tls-cert and --tls-key")));
    };
    let files = tls_files(Some(&identity), authority.as_ref());
    Renewed::new(files, move || load(&identity, authority.as_deref(), alpn)).map(Some)
}

fn load(identity: &KeyPair, client_authority: Option<&Path>, alpn: &str) -> Result<ServerConfig> {
    let provider = Arc::new(aws_lc_rs::default_provider());
    let clients = match client_authority {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(file) => {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(certificates(&read_certificates(file)?)?);
            WebPkiClientVerifier::builder_with_provider(roots.into(), Arc::clone(&provider))
                .build()
                .map_err(unusable)?
        }
    };
    let (chain, key) = identity.read()?;
    let key = PrivateKeyDer::from_pem_slice(key.as_bytes()).map_err(unusable)?;
    let builder = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = builder.map_err(unusable)?.with_client_cert_verifier(clients);
    let mut config = builder.with_single_cert(certificates(&chain)?, key).map_err(unusable)?;
    config.alpn_protocols = vec![alpn.into()];
    Ok(config)
}

fn certificates(pem: &str) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<_, _>>().map_err(unusable)
}
