use std::path::Path;

use subcool_core::{Error, Result};
use subcool_ingest::{InputFile, find_files, find_objects};
use subcool_store::{Store, is_url};

/// Where the paths in a manifest lead.
#[derive(Clone, Debug)]
pub enum Place {
    /// Anywhere that this process can read. A relative path starts at this folder or URL.
    Beside(String),
    /// Only to objects under a store, as a server must insist.
    Within(Store),
}

impl Place {
    /// The place of the manifest at `location`, a path or a URL.
    pub fn of_manifest(location: &str) -> Result<Self> {
        let folder = Path::new(location).parent().unwrap_or(Path::new(""));
        let folder = if is_url(location) { folder.to_owned() } else { Path::new(".").join(folder).canonicalize()? };
        Ok(Self::Beside(folder.to_string_lossy().into_owned()))
    }

    /// The text of a manifest, profile or pattern file.
    pub async fn read_text(&self, path: &str) -> Result<String> {
        let found = self.find(&globset::escape(path)).await?;
        let file = found.first().ok_or_else(|| Error::not_found(format!("there is no file `{path}`")))?;
        file.load().await?.text()
    }

    pub(crate) async fn find(&self, glob: &str) -> Result<Vec<InputFile>> {
        match self {
            Self::Beside(_) => find_files(&self.locate(glob)).await,
            Self::Within(_) if is_absolute(glob) || glob.split(['/', '\\']).any(|step| step == "..") => {
                Err(Error::invalid(format!("`{glob}` must be the key of an object under the server's store")))
            }
            Self::Within(store) => find_objects(store.objects(), glob).await,
        }
    }

    /// `glob` in a form that does not depend on the working folder.
    pub(crate) fn locate(&self, glob: &str) -> String {
        let (mut folder, mut glob) = match self {
            Self::Beside(folder) if !is_absolute(glob) => (Path::new(folder), glob.trim_start_matches("./")),
            _ => return glob.to_owned(),
        };
        // Neither an object's key nor the wildcard part of a glob can step up a folder.
        while let Some((rest, parent)) = glob.strip_prefix("../").zip(folder.file_name().and(folder.parent())) {
            (folder, glob) = (parent, rest);
        }
        format!("{}/{glob}", globset::escape(folder.to_string_lossy().trim_end_matches('/')))
    }
}

fn is_absolute(path: &str) -> bool {
    is_url(path) || Path::new(path).has_root()
}
