use std::io::Write;

use bytes::Bytes;
use chrono::{DateTime, SecondsFormat};
use itertools::Itertools;
use subcool_ingest::{InputFile, Profile, ReadOptions, Reader, Readings, UnitReadings};
use subcool_table::Table;

pub(crate) const MISSING: f64 = f64::NAN;

/// A reader with a profile given as TOML. Options go in its `[read]` table.
pub(crate) fn reader(profile: &str) -> Reader {
    Reader::new(Profile::from_toml(profile).unwrap(), ReadOptions::default())
}

pub(crate) fn file(name: &str, content: impl AsRef<[u8]>) -> InputFile {
    InputFile::in_memory(name, Bytes::copy_from_slice(content.as_ref()))
}

#[track_caller]
pub(crate) fn read_all(profile: &str, content: impl AsRef<[u8]>) -> Readings {
    reader(profile).read(&[file("unit.csv", content)]).unwrap()
}

/// The one unit in a file.
#[track_caller]
pub(crate) fn read(profile: &str, content: impl AsRef<[u8]>) -> UnitReadings {
    read_all(profile, content).series.into_iter().exactly_one().unwrap()
}

/// Checks that a file is refused as bad input, with a message that holds each of `words`.
#[track_caller]
pub(crate) fn assert_refused(profile: &str, content: impl AsRef<[u8]>, words: &[&str]) {
    let error = reader(profile).read(&[file("unit.csv", content)]).unwrap_err();
    assert!(error.is_bad_input(), "{error:?}");
    assert_mentions(&error.to_string(), &[words, &["unit.csv"]].concat());
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, words: &[&str]) {
    assert!(words.iter().all(|word| text.contains(word)), "{text:?} lacks one of {words:?}");
}

#[track_caller]
pub(crate) fn assert_readings(series: &UnitReadings, name: &str, expected: &[f64]) {
    let found = series.table.numbers(name).unwrap_or_else(|_| panic!("{name} is not in {:?}", names(&series.table)));
    let agrees = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-4 * b.abs().max(1.0) || (a.is_nan() && b.is_nan());
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(agrees),
        "{name}: {found:?} is not {expected:?}"
    );
}

pub(crate) fn names(table: &Table) -> Vec<&str> {
    table.columns().iter().map(|column| column.name.as_str()).collect()
}

pub(crate) fn times(series: &UnitReadings) -> Vec<String> {
    series.table.time().unwrap().iter().map(|&time| rfc3339(time)).collect()
}

pub(crate) fn rfc3339(time: i64) -> String {
    DateTime::from_timestamp_millis(time).unwrap().to_rfc3339_opts(SecondsFormat::AutoSi, true)
}

/// 2026-07-13 00:00 UTC, plus some minutes.
pub(crate) fn minute(minutes: usize) -> String {
    rfc3339(1_783_900_800_000 + minutes as i64 * 60_000)
}

/// CSV with a time column, and a minute between rows.
pub(crate) fn every_minute(headers: &str, rows: impl IntoIterator<Item: std::fmt::Display>) -> String {
    let rows = rows.into_iter().enumerate().map(|(row, cells)| format!("{},{cells}\n", minute(row)));
    format!("time,{headers}\n{}", rows.collect::<String>())
}

pub(crate) fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}
