use std::fmt;
use std::sync::Arc;

use object_store::path::Path as Key;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use subcool_core::{Error, ErrorKind, Result};

use crate::name::DIGEST_PREFIX;
use crate::store::{Store, Stored, damaged, seal, unseal};

/// Encoded bytes that one cache may hold.
const CACHE_BYTES: u64 = 128 << 20;

impl Store {
    /// Stores `artifact` under its digest, which is returned. Equal artifacts are stored once, and a damaged
    /// copy is replaced.
    pub async fn put_artifact<M: Stored>(&self, artifact: &M) -> Result<String> {
        let sealed = seal(artifact);
        let digest = format!("{DIGEST_PREFIX}{}", const_hex::encode(&sealed.payload_sha256));
        let key = artifact_key(&digest)?;
        if self.create_sealed(&key, &sealed).await? {
            return Ok(digest);
        }
        match self.read_sealed(&key).await {
            Ok(Some(stored)) if stored.payload_sha256 == sealed.payload_sha256 => Ok(digest),
            Err(error) if error.kind() != ErrorKind::Damaged => Err(error),
            _ => self.replace(&key, artifact).await.map(|()| digest),
        }
    }

    /// Loads an artifact and checks it against `digest`.
    pub async fn artifact<M: Stored>(&self, digest: &str) -> Result<M> {
        let key = artifact_key(digest)?;
        let sealed = self.read_sealed(&key).await?.ok_or_else(|| {
            Error::not_found(format!("the store has no artifact {digest}; every service must use the same store"))
        })?;
        if !digest.ends_with(&const_hex::encode(&sealed.payload_sha256)) {
            return Err(damaged(&key));
        }
        unseal(&key, sealed)
    }
}

fn artifact_key(digest: &str) -> Result<Key> {
    match digest.strip_prefix(DIGEST_PREFIX) {
        Some(hex) if hex.len() == 64 && hex.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f')) => {
            Ok(Key::from_iter(["artifacts", &hex[..2], hex]))
        }
        _ => Err(Error::invalid(format!("`{digest:.80}` is not `sha256:` and 64 hexadecimal digits"))),
    }
}

/// Loaded artifacts of one type, by digest. A digest's contents never change, so nothing goes stale.
pub struct ArtifactCache<T> {
    store: Store,
    loaded: Arc<Cache<String, (Arc<T>, u64), ByEncodedSize>>,
}

impl<T> ArtifactCache<T> {
    pub fn new(store: Store) -> Self {
        Self { store, loaded: Arc::new(Cache::with_weighter(64, CACHE_BYTES, ByEncodedSize)) }
    }

    /// The artifact as a `T`. On first use it is loaded, and `check` turns the stored message into a `T`.
    pub async fn get<M: Stored>(&self, digest: &str, check: impl FnOnce(M) -> Result<T>) -> Result<Arc<T>> {
        let load = async {
            let message: M = self.store.artifact(digest).await?;
            let size = message.encoded_len() as u64;
            Ok((Arc::new(check(message)?), size))
        };
        self.loaded.get_or_insert_async(digest, load).await.map(|(artifact, _)| artifact)
    }
}

impl<T> Clone for ArtifactCache<T> {
    fn clone(&self) -> Self {
        Self { store: self.store.clone(), loaded: Arc::clone(&self.loaded) }
    }
}

impl<T> fmt::Debug for ArtifactCache<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ArtifactCache").field("len", &self.loaded.len()).finish_non_exhaustive()
    }
}

#[derive(Clone)]
struct ByEncodedSize;

impl<T> Weighter<String, (T, u64)> for ByEncodedSize {
    fn weight(&self, digest: &String, (_, size): &(T, u64)) -> u64 {
        digest.len() as u64 + size
    }
}
