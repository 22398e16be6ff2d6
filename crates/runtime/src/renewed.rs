//! Values that follow their files, as tokens and certificates must when they are renewed.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use subcool_core::Result;

use crate::lock::lock;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// A value that is loaded again when one of its files has changed. Cloning is cheap.
///
/// Contents are compared, and not times, because Kubernetes renews a Secret by swapping a link above the file.
pub(crate) struct Renewed<T>(Arc<Source<T>>);

struct Source<T> {
    files: Vec<PathBuf>,
    load: Box<dyn Fn() -> Result<T> + Send + Sync>,
    loaded: Mutex<Loaded<T>>,
}

struct Loaded<T> {
    value: Arc<T>,
    digests: Vec<Option<[u8; 32]>>,
    checked_at: Instant,
}

impl<T> Renewed<T> {
    pub(crate) fn new(files: Vec<PathBuf>, load: impl Fn() -> Result<T> + Send + Sync + 'static) -> Result<Self> {
        let loaded = Loaded { digests: digests(&files), value: Arc::new(load()?), checked_at: Instant::now() };
        Ok(Self(Arc::new(Source { files, load: Box::new(load), loaded: Mutex::new(loaded) })))
    }

    /// The newest value that could be loaded. A certificate whose key has not arrived yet does not displace the last.
    pub(crate) fn get(&self) -> Arc<T> {
        let Source { files, load, loaded } = &*self.0;
        let mut loaded = lock(loaded);
        if loaded.checked_at.elapsed() >= CHECK_INTERVAL {
            loaded.checked_at = Instant::now();
            let found = digests(files);
            if found != loaded.digests {
                loaded.digests = found;
                match load() {
                    Ok(value) => {
                        loaded.value = Arc::new(value);
                        tracing::info!(?files, "loaded again");
                    }
                    Err(error) => tracing::warn!(?files, "what was loaded before stays in use: {error}"),
                }
            }
        }
        Arc::clone(&loaded.value)
    }
}

fn digests(files: &[PathBuf]) -> Vec<Option<[u8; 32]>> {
    // A pipe, as in `--token-file <(...)`, can be read only once.
    let digest = |file: &PathBuf| Some(Sha256::digest(std::fs::read(file.is_file().then_some(file)?).ok()?).into());
    files.iter().map(digest).collect()
}

impl<T> Clone for Renewed<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> fmt::Debug for Renewed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renewed").field("files", &self.0.files).finish_non_exhaustive()
    }
}
