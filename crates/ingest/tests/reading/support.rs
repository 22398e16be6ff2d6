use subcool_ingest::{Profile, ReadOptions, Reader};

/// A reader with a profile given as TOML. Options go in its `[read]` table.
pub(crate) fn reader(profile: &str) -> Reader {
    Reader::new(Profile::from_toml(profile).unwrap(), ReadOptions::default())
}
