//! Finds a group's units from the names of its files, so that a manifest need not list them.

use std::collections::BTreeMap;

use globset::{Glob, GlobBuilder, GlobSet};
use itertools::Itertools;
use regex::bytes::Regex;
use subcool_core::{Error, Result};
use subcool_ingest::{InputFile, Reader};
use subcool_table::Table;

use crate::Place;
use crate::manifest::GroupEntry;

const UNIT: &str = "{unit}";

/// Where one unit's readings are.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    Files(Vec<InputFile>),
    /// Its share of files that hold several units, which have to be read to find the units at all.
    Rows(Table),
}

/// The group's units, by name. Excluded ones are still among them.
pub(crate) async fn discover(entry: &GroupEntry, reader: &Reader, place: &Place) -> Result<BTreeMap<String, Source>> {
    let mut files_by_unit: BTreeMap<String, Vec<InputFile>> = BTreeMap::new();
    for glob in entry.globs() {
        let naming = Naming::of(glob)?;
        for file in place.find(&glob.replace(UNIT, "*")).await? {
            let Some(unit) = naming.unit(&file.name) else { continue };
            let files = files_by_unit.entry(unit.clone()).or_default();
            match files.iter().find(|other| other.name == file.name || !glob.contains(UNIT)) {
                None => files.push(file),
                Some(other) if other.name == file.name => {}
                Some(_) if reader.options().unit_column.is_some() => files.push(file),
                Some(other) => {
                    return Err(Error::invalid(format!(
                        "`{}` and `{}` would both be the unit `{unit}`; mark the unit's name in `data` with {UNIT}",
                        other.name, file.name
                    )));
                }
            }
        }
    }
    if reader.options().unit_column.is_none() || files_by_unit.is_empty() {
        return Ok(files_by_unit.into_iter().map(|(unit, files)| (unit, Source::Files(files))).collect());
    }
    let (files, reader) = (load(files_by_unit.values().flatten()).await?, reader.clone());
    let readings = tokio::task::spawn_blocking(move || reader.read(&files)).await.map_err(Error::internal)??;
    Ok(readings.series.into_iter().map(|series| (series.name, Source::Rows(series.table))).collect())
}

pub(crate) async fn load<'a>(files: impl IntoIterator<Item = &'a InputFile>) -> Result<Vec<InputFile>> {
    let mut loaded = Vec::new();
    for file in files {
        loaded.push(file.load().await?);
    }
    Ok(loaded)
}

/// The names that a group leaves out.
pub(crate) fn excluded(entry: &GroupEntry) -> Result<GlobSet> {
    let globs: Vec<_> = entry.exclude.iter().map(|glob| Glob::new(glob)).try_collect().map_err(Error::invalid)?;
    GlobSet::new(globs).map_err(Error::invalid)
}

/// How a file's path gives its unit's name.
enum Naming {
    FileStem,
    Marked(Regex),
}

impl Naming {
    fn of(glob: &str) -> Result<Self> {
        // Survives globset's translation to a regular expression unchanged.
        const MARK: &str = "UNITNAMEMARK";
        if !glob.contains(UNIT) {
            return Ok(Self::FileStem);
        }
        // A found file's name may start with a folder that the glob leaves out, and has no `.` or `..`.
        let steps: Vec<_> = glob.split('/').collect();
        let start = steps.iter().rposition(|step| matches!(*step, "" | "." | "..")).map_or(0, |last| last + 1);
        let tail = format!("**/{}", steps[start..].join("/").replace(UNIT, MARK));
        let glob = GlobBuilder::new(&tail).literal_separator(true).build().map_err(Error::invalid)?;
        Regex::new(&glob.regex().replace(MARK, "([^/]+)")).map(Self::Marked).map_err(Error::invalid)
    }

    fn unit(&self, path: &str) -> Option<String> {
        match self {
            Self::FileStem => {
                let stem = std::path::Path::new(path.strip_suffix(".gz").unwrap_or(path)).file_stem()?;
                Some(stem.to_string_lossy().into_owned())
            }
            Self::Marked(regex) => {
                let marks = regex.captures(path.as_bytes())?;
                Some(marks.iter().skip(1).flatten().map(|mark| String::from_utf8_lossy(mark.as_bytes())).join("-"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_gives_its_unit() {
        for (glob, path, unit) in [
            ("data/*.csv.gz", "/a/data/ch.1.csv.gz", "ch.1"),
            ("../data/{unit}.parquet", "/data/冷机 1.parquet", "冷机 1"),
            ("data/{unit}/*.csv", "/a/data/rtu-7/2026-07-01.csv", "rtu-7"),
            ("data/{unit}/**/*.csv", "/a/data/rtu-7/2026/07/01.csv", "rtu-7"),
            ("*/trend_{unit}-????-??-??.csv", "s3://b/july/trend_ch-1-2026-07-01.csv", "ch-1"),
            ("sites/{unit}/hvac/{unit}.csv", "sites/leeds/hvac/ch1.csv", "leeds-ch1"),
        ] {
            assert_eq!(Naming::of(glob).unwrap().unit(path).as_deref(), Some(unit), "{glob}");
        }
    }
}
