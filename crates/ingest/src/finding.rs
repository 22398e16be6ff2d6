//! Finds input files, on disk and in object storage.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use futures::TryStreamExt;
use globset::{GlobBuilder, GlobMatcher};
use object_store::path::Path as Key;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt};
use rayon::prelude::*;
use subcool_core::{Error, Result};
use subcool_store::{is_url, open_location, storage_error};
use walkdir::{DirEntry, WalkDir};

use crate::files::InputFile;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// Files that are often kept beside exports, or are still being copied.
const OTHER_ENDINGS: [&str; 13] =
    ["toml", "md", "pdf", "html", "png", "jpg", "ini", "db", "crc", "md5", "sha256", "tmp", "part"];

/// The files that a path, an object-store URL or a glob of either names, in order of name. There may be none.
///
/// `*` stays within a folder and `**` crosses folders. A local folder stands for the files directly in it.
pub async fn find_files(pattern: &str) -> Result<Vec<InputFile>> {
    if !is_url(pattern) {
        let pattern = pattern.to_owned();
        return tokio::task::spawn_blocking(move || find_local(&pattern)).await.map_err(Error::internal)?;
    }
    let (folder, glob) = split_at_wildcard(pattern);
    let (store, prefix) = open_location(folder)?;
    find_under(&store, &prefix, folder, glob).await
}

/// As [`find_files`], but `pattern` can name nothing outside `store`.
pub async fn find_objects(store: &Arc<dyn ObjectStore>, pattern: &str) -> Result<Vec<InputFile>> {
    let (folder, glob) = split_at_wildcard(pattern);
    let is_relative = !is_url(pattern) && !pattern.starts_with('/') && !pattern.split('/').any(|part| part == "..");
    let prefix = Key::parse(folder).ok().filter(|_| is_relative);
    let prefix = prefix.ok_or_else(|| Error::invalid(format!("`{pattern}` is not a path inside the store")))?;
    find_under(store, &prefix, folder, glob).await
}

async fn find_under(store: &Arc<dyn ObjectStore>, prefix: &Key, folder: &str, glob: &str) -> Result<Vec<InputFile>> {
    let file = |name: String, object: ObjectMeta| InputFile::object(name, store, object);
    if glob.is_empty() {
        return match store.head(prefix).await {
            Ok(object) => Ok(vec![file(folder.to_owned(), object)]),
            Err(object_store::Error::NotFound { .. }) => Ok(Vec::new()),
            Err(error) => Err(storage_error(error)),
        };
    }
    let (matcher, mut objects, mut files) = (matcher(glob)?, store.list(Some(prefix)), Vec::new());
    while let Some(object) = objects.try_next().await.map_err(storage_error)? {
        let key = object.location.as_ref();
        let inside = key.strip_prefix(prefix.as_ref()).unwrap_or(key).trim_start_matches('/');
        // Consoles make an empty object for each folder, and its key has lost the slash that says so.
        let is_folder = object.size == 0 && object.location.extension().is_none();
        if matcher.is_match(inside) && !(is_folder || inside.split('/').any(is_hidden) || is_no_export(inside, glob)) {
            files.push(file(format!("{folder}{inside}"), object));
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

fn find_local(pattern: &str) -> Result<Vec<InputFile>> {
    let path = Path::new(pattern);
    let (folder, glob) = match split_at_wildcard(pattern) {
        _ if path.is_dir() => (pattern, "*"),
        // A file's own name may hold brackets.
        _ if path.exists() => return Ok(vec![InputFile::local(path)?]),
        parts => parts,
    };
    let root = Path::new(if folder.is_empty() { "." } else { folder });
    if glob.is_empty() || !root.is_dir() {
        return Ok(Vec::new());
    }
    let depth = if glob.contains("**") { usize::MAX } else { glob.split('/').count() };
    let matcher = matcher(glob)?;
    let find_in = |branch: &DirEntry| {
        let mut files = Vec::new();
        for entry in walk(branch.path(), 0..=depth - 1) {
            let entry = entry?;
            let inside = entry.path().strip_prefix(root).map_err(Error::internal)?;
            if entry.file_type().is_file() && matcher.is_match(inside) && !is_no_export(&inside.to_string_lossy(), glob)
            {
                files.push(InputFile::local(&Path::new(folder).join(inside))?);
            }
        }
        Ok(files)
    };
    // A fleet has a folder for each unit, and a run can do nothing else until all are listed.
    let branches: Vec<_> = walk(root, 1..=1).collect::<Result<_>>()?;
    Ok(branches.par_iter().map(find_in).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// What lies at `depths` under `root` and is not hidden, in order of name.
fn walk(root: &Path, depths: RangeInclusive<usize>) -> impl Iterator<Item = Result<DirEntry>> {
    let walk = WalkDir::new(root).min_depth(*depths.start()).max_depth(*depths.end()).follow_links(true);
    let shown =
        walk.sort_by_file_name().into_iter().filter_entry(|entry| !is_hidden(&entry.file_name().to_string_lossy()));
    // A link that leads nowhere, or a file that has just been moved away.
    let is_gone = |error: &walkdir::Error| error.io_error().is_some_and(|it| it.kind() == std::io::ErrorKind::NotFound);
    shown.filter(move |entry| !entry.as_ref().is_err_and(is_gone)).map(|entry| entry.map_err(Error::invalid))
}

/// Hidden files, the lock file of an open workbook, and the folders in which table writers keep their own files.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$") || ["_temporary", "_delta_log", "_spark_metadata"].contains(&name)
}

/// Whether `glob` takes in a marker such as `_SUCCESS` or a document, only because it allows any ending.
fn is_no_export(path: &str, glob: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_other = match name.rsplit_once('.') {
        Some((stem, ending)) => OTHER_ENDINGS.contains(&&*ending.to_lowercase()) || stem.eq_ignore_ascii_case("readme"),
        None => name.starts_with('_') || name.ends_with("$folder$"),
    };
    is_other && glob.ends_with('*')
}

/// The folder before the first wildcard and the rest, or else the whole pattern and nothing.
fn split_at_wildcard(pattern: &str) -> (&str, &str) {
    let folder_end = |wildcard| pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1);
    pattern.split_at(pattern.find(WILDCARDS).map_or(pattern.len(), folder_end))
}

fn matcher(glob: &str) -> Result<GlobMatcher> {
    Ok(GlobBuilder::new(glob).literal_separator(true).build().map_err(Error::invalid)?.compile_matcher())
}
