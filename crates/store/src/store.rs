use std::sync::Arc;

use bytes::Bytes;
use futures::TryStreamExt;
use object_store::memory::InMemory;
use object_store::path::Path as Key;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt, PutMode};
use prost::Message;
use sha2::{Digest, Sha256};
use subcool_core::{Error, Result};
use subcool_proto::StoredObject;

use crate::location::{open_location, storage_error};

/// The format that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 2;

/// A protobuf message that can be kept in a store.
pub trait Stored: prost::Name + Default {}

impl<M: prost::Name + Default> Stored for M {}

/// A folder or bucket prefix of objects that carry their own digest. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Store {
    objects: Arc<dyn ObjectStore>,
}

impl Store {
    /// Opens a local path or an `s3://`, `gs://` or `az://` URL. Nothing is created until the first write.
    pub fn open(location: &str) -> Result<Self> {
        let (backend, prefix) = open_location(location)?;
        Ok(Self { objects: Arc::new(PrefixStore::new(backend, prefix)) })
    }

    /// A store that ends with the process.
    pub fn in_memory() -> Self {
        Self { objects: Arc::new(InMemory::new()) }
    }

    /// The plain objects under the store's prefix, for inputs that are kept beside the models.
    pub fn objects(&self) -> &Arc<dyn ObjectStore> {
        &self.objects
    }

    /// Writes `message` unless `key` is taken, and says whether it did.
    pub async fn create<M: Stored>(&self, key: &Key, message: &M) -> Result<bool> {
        self.create_sealed(key, &seal(message)).await
    }

    /// Writes `message` in place of whatever is at `key`. For progress that is kept between runs, never for models.
    pub async fn replace<M: Stored>(&self, key: &Key, message: &M) -> Result<()> {
        self.write_file(key.clone(), seal(message).encode_to_vec()).await
    }

    /// Writes plain bytes, for people and other programs, in place of whatever is at `key`.
    pub async fn write_file(&self, key: impl Into<Key>, bytes: Vec<u8>) -> Result<()> {
        self.objects.put(&key.into(), bytes.into()).await.map(|_| ()).map_err(storage_error)
    }

    /// The message at `key`, checked against its digest, or `None` if there is none.
    pub async fn read<M: Stored>(&self, key: &Key) -> Result<Option<M>> {
        self.read_sealed(key).await?.map(|sealed| unseal(key, sealed)).transpose()
    }

    /// The keys of all objects below `folder`, in order. Files such as `.DS_Store` are passed over.
    pub async fn list(&self, folder: &Key) -> Result<Vec<Key>> {
        let listing = self.objects.list(Some(folder)).map_ok(|object| object.location);
        let mut keys: Vec<_> = listing.try_collect().await.map_err(storage_error)?;
        keys.retain(|key| !key.filename().is_some_and(|name| name.starts_with('.')));
        keys.sort();
        Ok(keys)
    }

    pub(crate) async fn create_sealed(&self, key: &Key, sealed: &StoredObject) -> Result<bool> {
        match self.objects.put_opts(key, sealed.encode_to_vec().into(), PutMode::Create.into()).await {
            Ok(_) => Ok(true),
            Err(object_store::Error::AlreadyExists { .. }) => Ok(false),
            Err(error) => Err(storage_error(error)),
        }
    }

    pub(crate) async fn read_sealed(&self, key: &Key) -> Result<Option<StoredObject>> {
        let bytes = match self.objects.get(key).await {
            Ok(found) => found.bytes().await.map_err(storage_error)?,
            Err(object_store::Error::NotFound { .. }) => return Ok(None),
            Err(error) => return Err(storage_error(error)),
        };
        let sealed = StoredObject::decode(bytes).ok().filter(|it| sha256(&it.payload) == it.payload_sha256);
        sealed.map(Some).ok_or_else(|| damaged(key))
    }
}

pub(crate) fn seal<M: Stored>(message: &M) -> StoredObject {
    let payload = Bytes::from(message.encode_to_vec());
    let payload_sha256 = sha256(&payload);
    StoredObject { format_version: FORMAT_VERSION, type_name: M::full_name(), payload, payload_sha256 }
}

pub(crate) fn unseal<M: Stored>(key: &Key, sealed: StoredObject) -> Result<M> {
    if sealed.format_version > FORMAT_VERSION {
        let found = sealed.format_version;
        return Err(Error::precondition(format!(
            "`{key}` has format {found}, and this release reads up to {FORMAT_VERSION}; upgrade Subcool"
        )));
    }
    if sealed.type_name != M::full_name() {
        return Err(Error::precondition(format!("`{key}` holds a {}, not a {}", sealed.type_name, M::full_name())));
    }
    M::decode(sealed.payload).map_err(|_| damaged(key))
}

pub(crate) fn damaged(key: &Key) -> Error {
    Error::damaged(format!("`{key}` in the store is damaged: it does not match its digest; restore it from a backup"))
}

fn sha256(bytes: &[u8]) -> Bytes {
    Bytes::copy_from_slice(&Sha256::digest(bytes))
}
