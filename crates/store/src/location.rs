use std::fmt::Display;
use std::sync::Arc;

use object_store::ObjectStore;
use object_store::aws::AmazonS3Builder;
use object_store::azure::MicrosoftAzureBuilder;
use object_store::gcp::GoogleCloudStorageBuilder;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use subcool_core::{Error, ErrorKind, Result};
use url::Url;

use crate::waiting::Patience;

/// Whether `location` names object storage rather than a local path.
pub fn is_url(location: &str) -> bool {
    location.contains("://")
}

/// The backend of a local path or an `s3://`, `gs://` or `az://` URL, and the path inside it.
///
/// All that follows the bucket is the key, letter for letter, as the providers' own tools take it. Credentials,
/// regions and endpoints come from their usual environment variables. Nothing is created.
pub fn open_location(location: &str) -> Result<(Arc<dyn ObjectStore>, Path)> {
    let variables = std::env::vars_os().filter_map(|(key, value)| key.into_string().ok().zip(value.into_string().ok()));
    open(location, variables, Patience::USUAL).map_err(|error| error.about(format_args!("cannot use `{location}`")))
}

fn open(
    location: &str,
    variables: impl Iterator<Item = (String, String)>,
    patience: Patience,
) -> Result<(Arc<dyn ObjectStore>, Path)> {
    let Some((scheme, rest)) = location.split_once("://") else {
        let url = Url::from_file_path(std::path::absolute(location).map_err(Error::invalid)?);
        return open_folder(url.map_err(|()| Error::invalid("it is not a path"))?);
    };
    let (scheme, (bucket, key)) = (scheme.to_ascii_lowercase(), rest.split_once('/').unwrap_or((rest, "")));
    // The three builders have the same methods but no trait in common.
    macro_rules! cloud {
        ($builder:ty, $prefix:literal) => {{
            let builder = <$builder>::new()
                .with_url(format!("{scheme}://{bucket}"))
                .with_client_options(Patience::client_options())
                .with_retry(patience.retries())
                .with_http_connector(patience);
            let own = variables.filter(|(name, _)| name.starts_with($prefix));
            let settings = own.filter_map(|(name, value)| Some((name.to_ascii_lowercase().parse().ok()?, value)));
            let builder = settings.fold(builder, |builder, (name, value)| builder.with_config(name, value));
            Arc::new(builder.build().map_err(Error::invalid)?)
        }};
    }
    let backend: Arc<dyn ObjectStore> = match scheme.as_str() {
        "file" => return open_folder(location),
        _ if bucket.is_empty() || bucket.contains(['#', '?', '%']) => {
            return Err(Error::invalid("a bucket's name must follow the ://"));
        }
        "s3" => cloud!(AmazonS3Builder, "AWS_"),
        "gs" => cloud!(GoogleCloudStorageBuilder, "GOOGLE_"),
        "az" => cloud!(MicrosoftAzureBuilder, "AZURE_"),
        _ => return Err(Error::invalid("give a path, or a URL that starts with s3://, gs:// or az://")),
    };
    Ok((backend, Path::parse(key).map_err(Error::invalid)?))
}

fn open_folder(url: impl Display) -> Result<(Arc<dyn ObjectStore>, Path)> {
    // Parsing resolves `..`, which an object's path may not hold.
    let url = Url::parse(&url.to_string().replace('#', "%23").replace('?', "%3F")).map_err(Error::invalid)?;
    let path = Path::from_url_path(url.path()).map_err(Error::invalid)?;
    Ok((Arc::new(LocalFileSystem::new().with_fsync(true)), path))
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
    // Retries are not counted, so their number has no limit worth showing.
    Error::new(kind, format!("storage failed: {error}").replace(&format!(" max_retries: {},", usize::MAX), ""))
}

#[cfg(test)]
mod tests;
