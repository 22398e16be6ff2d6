//! Finds a group's units from the names of its files, so that a manifest need not list them.

use std::collections::BTreeMap;

use globset::{Glob, GlobBuilder, GlobSet};
use itertools::Itertools;
use regex::bytes::Regex;
use subcool_core::{Error, Result};
use subcool_ingest::InputFile;

use crate::manifest::GroupEntry;
use crate::place::Place;

const UNIT: &str = "{unit}";

/// The group's files, by the name of their unit. Excluded ones are still among them.
///
/// Files that `hold_several` units may well give the same name, which is then not used.
pub(crate) async fn discover(
    entry: &GroupEntry,
    place: &Place,
    hold_several: bool,
) -> Result<BTreeMap<String, Vec<InputFile>>> {
    let mut units = BTreeMap::<String, (Vec<String>, BTreeMap<String, InputFile>)>::new();
    for glob in entry.globs() {
        let naming = Naming::of(glob)?;
        for file in place.find(&glob.replace(UNIT, "*")).await? {
            let Some(marks) = naming.marks(&file.name) else { continue };
            let unit = marks.join("-");
            let (known_marks, files) = units.entry(unit.clone()).or_insert_with(|| (marks.clone(), BTreeMap::new()));
            let is_another = !glob.contains(UNIT) || known_marks.len() == marks.len() && *known_marks != marks;
            if let Some(other) = files.keys().next().filter(|_| is_another && !hold_several)
                && !files.contains_key(&file.name)
            {
                return Err(Error::invalid(format!(
                    "`{other}` and `{}` would both be the unit `{unit}`; mark what tells them apart in `data` with \
                     {UNIT}, or rename one",
                    file.name
                )));
            }
            files.insert(file.name.clone(), file);
        }
    }
    Ok(units.into_iter().map(|(unit, (_, files))| (unit, files.into_values().collect())).collect())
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

    /// The parts of the unit's name.
    fn marks(&self, path: &str) -> Option<Vec<String>> {
        match self {
            Self::FileStem => {
                let stem = std::path::Path::new(path.strip_suffix(".gz").unwrap_or(path)).file_stem()?;
                Some(vec![stem.to_string_lossy().into_owned()])
            }
            Self::Marked(regex) => {
                let marks = regex.captures(path.as_bytes())?;
                Some(
                    marks
                        .iter()
                        .skip(1)
                        .flatten()
                        .map(|mark| String::from_utf8_lossy(mark.as_bytes()).into())
                        .collect(),
                )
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
            assert_eq!(Naming::of(glob).unwrap().marks(path).unwrap().join("-"), unit, "{glob}");
        }
    }
}
