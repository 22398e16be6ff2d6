//! An input file, wherever it lies.

use std::io::{Read, Write};
use std::path::Path;
use std::str::Utf8Chunk;
use std::sync::Arc;

use bytes::Bytes;
use chrono::{DateTime, Utc};
use futures::TryStreamExt;
use object_store::path::Path as Key;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt};
use subcool_core::{Error, Millis, Result};
use subcool_store::storage_error;

use crate::content::{Content, IN_MEMORY_BYTES, Spool};
use crate::limits;

#[derive(Clone, Debug)]
pub struct InputFile {
    /// The path or URL, starting as the pattern that found it does.
    pub name: String,
    pub size: u64,
    /// When it last changed, or 0 if that is not known.
    pub modified: Millis,
    place: Place,
}

#[derive(Clone, Debug)]
enum Place {
    Here(Content),
    Object(Arc<dyn ObjectStore>, Key),
}

impl InputFile {
    pub fn in_memory(name: impl Into<String>, bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        Self { name: name.into(), size: bytes.len() as u64, modified: 0, place: Place::Here(Content::Memory(bytes)) }
    }

    /// Takes in a stream, such as standard input.
    pub fn from_stream(name: &str, stream: impl Read) -> Result<Self> {
        let content = Content::copy_of(stream, limits::FILE_BYTES).map_err(|error| error.about(name))?;
        Ok(Self { name: name.to_owned(), size: content.size()?, modified: 0, place: Place::Here(content) })
    }

    /// Fetches an object, so that a [`Reader`](crate::Reader) can read it. Any other file is ready as it is.
    pub async fn load(&self) -> Result<Self> {
        let Place::Object(store, key) = &self.place else { return Ok(self.clone()) };
        let content = fetch(store, key).await.map_err(|error| error.about(&self.name))?;
        Ok(Self { place: Place::Here(content), ..self.clone() })
    }

    /// The text of a loaded profile or manifest, in whatever encoding it was saved.
    pub fn text(&self) -> Result<String> {
        self.content().and_then(|content| content.text()).map_err(|error| error.about(&self.name))
    }

    pub(crate) fn content(&self) -> Result<Content> {
        limits::check(self.size, limits::FILE_BYTES, "bytes in a file")?;
        match &self.place {
            // One read costs less than a seek and a read for each Parquet page.
            Place::Here(Content::File(path)) if self.size <= IN_MEMORY_BYTES => {
                Ok(Content::Memory(std::fs::read(path)?.into()))
            }
            Place::Here(content) => Ok(content.clone()),
            Place::Object(..) => Err(Error::internal("the object was not loaded before it was read")),
        }
    }

    pub(crate) fn object(name: String, store: &Arc<dyn ObjectStore>, object: ObjectMeta) -> Self {
        let (size, modified) = (object.size, object.last_modified.timestamp_millis());
        Self { name, size, modified, place: Place::Object(Arc::clone(store), object.location) }
    }

    pub(crate) fn local(path: &Path) -> Result<Self> {
        // Names that differ only in bytes that are not UTF-8 must stay apart.
        let escaped = |chunk: Utf8Chunk| {
            chunk.invalid().iter().fold(chunk.valid().to_owned(), |text, byte| format!("{text}%{byte:02X}"))
        };
        let name: String = path.as_os_str().as_encoded_bytes().utf8_chunks().map(escaped).collect();
        let about = |error| Error::from(error).about(&name);
        let metadata = path.metadata().map_err(about)?;
        if !metadata.is_file() {
            return Self::from_stream(&name, std::fs::File::open(path).map_err(about)?);
        }
        let modified = metadata.modified().map_or(0, |time| DateTime::<Utc>::from(time).timestamp_millis());
        Ok(Self { name, size: metadata.len(), modified, place: Place::Here(Content::File(path.to_owned())) })
    }
}

async fn fetch(store: &Arc<dyn ObjectStore>, key: &Key) -> Result<Content> {
    let object = store.get(key).await.map_err(storage_error)?;
    limits::check(object.meta.size, limits::FILE_BYTES, "bytes in a file")?;
    if object.meta.size <= IN_MEMORY_BYTES {
        return Ok(Content::Memory(object.bytes().await.map_err(storage_error)?));
    }
    let (mut parts, mut spool) = (object.into_stream(), Spool::new(limits::FILE_BYTES));
    while let Some(part) = parts.try_next().await.map_err(storage_error)? {
        spool.write_all(&part)?;
    }
    spool.finish()
}
