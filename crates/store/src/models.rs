use std::time::SystemTime;

use futures::{StreamExt, TryStreamExt, stream};
use object_store::path::Path as Key;
use subcool_core::{Error, ErrorKind, Result};
use subcool_proto::{ModelKind, ModelManifest, Promotion};

use crate::location::storage_error;
use crate::name::{DIGEST_PREFIX, Name};
use crate::store::{FORMAT_VERSION, Store, Stored};

const MODELS: &str = "models";
const VERSIONS: &str = "versions";
const PROMOTIONS: &str = "promotions";
const CONCURRENT_READS: usize = 32;

/// The versions under one name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModelHistory {
    /// Rising, and empty if there is no such model.
    pub versions: Vec<u32>,
    /// The version last promoted or, if none ever was, the newest.
    pub current: Option<u32>,
}

impl Store {
    /// Checks that a model of `kind` could be published as `name`, so that a fit can fail before it stores anything.
    pub async fn check_publishable(&self, name: &str, kind: ModelKind) -> Result<()> {
        if name.is_empty() {
            return Ok(());
        }
        let first: Option<ModelManifest> = unless_damaged(self.read(&record_key(&folder(name)?, VERSIONS, 1)).await)?;
        first.map_or(Ok(()), |first| expect_kind(&first, kind).map_err(|error| error.about("choose another name")))
    }

    /// Stores `manifest` as the next version under its name or, if it has none, under its digest alone.
    ///
    /// Its stages must be stored already: the manifest is the one write that makes the model visible.
    pub async fn publish(&self, mut manifest: ModelManifest) -> Result<ModelManifest> {
        manifest.format_version = FORMAT_VERSION;
        if manifest.name.is_empty() {
            manifest.reference = self.put_artifact(&manifest).await?;
            return Ok(manifest);
        }
        self.check_publishable(&manifest.name, manifest.kind()).await?;
        manifest.create_time = Some(SystemTime::now().into());
        let numbered =
            |version| ModelManifest { version, reference: format!("{}@{version}", manifest.name), ..manifest.clone() };
        self.append(&folder(&manifest.name)?, VERSIONS, numbered).await
    }

    /// The model that `NAME`, `NAME@VERSION` or `sha256:...` stands for.
    pub async fn model(&self, reference: &str) -> Result<ModelManifest> {
        if reference.starts_with(DIGEST_PREFIX) {
            return Ok(ModelManifest { reference: reference.to_owned(), ..self.artifact(reference).await? });
        }
        let (name, version) = split_reference(reference)?;
        let version = match version {
            Some(version) => version,
            None => self.history(name).await?.current.ok_or_else(|| no_model(reference))?,
        };
        self.read(&record_key(&folder(name)?, VERSIONS, version)).await?.ok_or_else(|| no_model(reference))
    }

    /// As [`model`](Self::model), for a caller that can use only one kind.
    pub async fn model_of_kind(&self, reference: &str, kind: ModelKind) -> Result<ModelManifest> {
        let manifest = self.model(reference).await?;
        expect_kind(&manifest, kind).map(|()| manifest)
    }

    pub async fn history(&self, name: &str) -> Result<ModelHistory> {
        self.history_in(&folder(name)?).await
    }

    async fn history_in(&self, folder: &Key) -> Result<ModelHistory> {
        let keys = self.list(folder).await?;
        let versions = numbers(&keys, folder, VERSIONS);
        let promoted: Option<Promotion> = match numbers(&keys, folder, PROMOTIONS).last() {
            Some(&last) => self.read(&record_key(folder, PROMOTIONS, last)).await?,
            None => None,
        };
        let current = promoted.map(|promotion| promotion.version).or(versions.last().copied());
        Ok(ModelHistory { versions, current })
    }

    /// Makes `NAME@VERSION`, or the newest version of `NAME`, the current one.
    pub async fn promote(&self, reference: &str) -> Result<ModelManifest> {
        let (name, version) = split_reference(reference)?;
        // Earlier promotions are not read, so that a new one mends a damaged one.
        let folder = folder(name)?;
        let newest = numbers(&self.list(&folder).await?, &folder, VERSIONS).last().copied();
        let version = version.or(newest).ok_or_else(|| no_model(reference))?;
        let manifest = self.model(&format!("{name}@{version}")).await?;
        let promotion = Promotion { version, create_time: Some(SystemTime::now().into()) };
        self.append(&folder, PROMOTIONS, |_| promotion).await?;
        Ok(manifest)
    }

    /// The current version of up to `limit` models whose keys follow that of the model named `after`.
    ///
    /// A damaged model is logged and left out.
    pub async fn models(&self, after: &str, limit: usize) -> Result<Vec<ModelManifest>> {
        let listing = self.objects().list_with_delimiter(Some(&MODELS.into())).await.map_err(storage_error)?;
        let mut folders = listing.common_prefixes;
        let after = if after.is_empty() { MODELS.into() } else { folder(after)? };
        folders.retain(|folder| *folder > after);
        folders.sort();
        let current = |folder: Key| async move {
            // A writer that was killed may leave a folder with no version in it.
            let Some(version) = self.history_in(&folder).await?.current else { return Ok(None) };
            self.read(&record_key(&folder, VERSIONS, version)).await
        };
        let reads = stream::iter(folders).map(current).buffered(CONCURRENT_READS).map(unless_damaged);
        reads.try_filter_map(|found| std::future::ready(Ok(found))).take(limit).try_collect().await
    }

    /// Writes the next record of a numbered log. A writer that loses a race takes the number after.
    async fn append<M: Stored + PartialEq>(&self, folder: &Key, log: &str, record: impl Fn(u32) -> M) -> Result<M> {
        let mut number = numbers(&self.list(folder).await?, folder, log).last().copied().unwrap_or(0);
        loop {
            number += 1;
            let (key, message) = (record_key(folder, log, number), record(number));
            // A write whose answer was lost is sent again, and then finds its own record. Each holds its time.
            if self.create(&key, &message).await? || self.read::<M>(&key).await?.as_ref() == Some(&message) {
                return Ok(message);
            }
        }
    }
}

fn folder(name: &str) -> Result<Key> {
    Ok(Key::from_iter([MODELS, &Name::new("model", name)?.step()]))
}

fn unless_damaged<T>(read: Result<Option<T>>) -> Result<Option<T>> {
    read.or_else(|error| {
        if error.kind() != ErrorKind::Damaged {
            return Err(error);
        }
        tracing::warn!("{error}");
        Ok(None)
    })
}

fn record_key(folder: &Key, log: &str, number: u32) -> Key {
    folder.clone().join(log).join(format!("{number:010}"))
}

fn numbers(keys: &[Key], folder: &Key, log: &str) -> Vec<u32> {
    let log = folder.clone().join(log);
    keys.iter().filter(|key| key.prefix_matches(&log)).filter_map(|key| key.filename()?.parse().ok()).collect()
}

fn split_reference(reference: &str) -> Result<(&str, Option<u32>)> {
    let Some((name, version)) = reference.split_once('@') else { return Ok((reference, None)) };
    let refuse =
        |_| Error::invalid(format!("in `{reference:.80}`, a version number must follow the @")).on_field("model");
    Ok((name, Some(version.parse().map_err(refuse)?)))
}

/// Refuses a model of another kind than `wanted`.
pub fn expect_kind(manifest: &ModelManifest, wanted: ModelKind) -> Result<()> {
    if manifest.kind() == wanted {
        return Ok(());
    }
    let (reference, found) = (&manifest.reference, manifest.kind());
    Err(Error::precondition(format!("the model `{reference}` is of the kind {found}, not {wanted}")).on_field("model"))
}

fn no_model(reference: &str) -> Error {
    Error::not_found(format!("the store has no model `{reference}`; `subcool models list` shows what it has"))
        .on_field("model")
}
