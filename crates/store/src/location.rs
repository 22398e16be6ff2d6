use std::sync::Arc;

use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{ObjectStore, parse_url_opts};
use subcool_core::{Error, ErrorKind, Result};
use url::Url;

/// Whether `location` names object storage rather than a local path.
pub fn is_url(location: &str) -> bool {
    location.contains("://")
}

/// The backend of a local path or an `s3://`, `gs://` or `az://` URL, and the path inside it.
///
/// Credentials, regions and endpoints come from the providers' usual environment variables. Nothing is created.
pub fn open_location(location: &str) -> Result<(Arc<dyn ObjectStore>, Path)> {
    let refuse = |cause: &dyn std::fmt::Display| Error::invalid(format!("cannot use `{location}`: {cause}"));
    let url = if is_url(location) {
        Url::parse(location).map_err(|error| refuse(&error))?
    } else {
        let path = std::path::absolute(location).map_err(|error| refuse(&error))?;
        let url = Url::from_file_path(path).map_err(|()| refuse(&"it is not a path"))?;
        // Parsing resolves `..`, which an object's path may not hold.
        Url::parse(url.as_str()).map_err(|error| refuse(&error))?
    };
    let prefix = match url.scheme() {
        "file" => {
            let path = Path::from_url_path(url.path()).map_err(|error| refuse(&error))?;
            return Ok((Arc::new(LocalFileSystem::new().with_fsync(true)), path));
        }
        "s3" => "AWS_",
        "gs" => "GOOGLE_",
        "az" => "AZURE_",
        _ => return Err(refuse(&"give a path, or a URL that starts with s3://, gs:// or az://")),
    };
    let variables = std::env::vars_os().filter_map(|(key, value)| key.into_string().ok().zip(value.into_string().ok()));
    let (backend, path) =
        parse_url_opts(&url, variables.filter(|(key, _)| key.starts_with(prefix))).map_err(|error| refuse(&error))?;
    Ok((backend.into(), path))
}

pub fn storage_error(error: object_store::Error) -> Error {
    use object_store::Error::*;
    let kind = match &error {
        NotFound { .. } => ErrorKind::NotFound,
        InvalidPath { .. } => ErrorKind::InvalidInput,
        PermissionDenied { .. } | Unauthenticated { .. } | Generic { store: "LocalFileSystem", .. } => {
            ErrorKind::Internal
        }
        _ => ErrorKind::Unavailable,
    };
    Error::new(kind, format!("storage failed: {error}"))
}
