//! Which files and rows belong to one unit, and what it is called.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use crate::frame::Frame;
use crate::layout::names_value;
use crate::sensor::{Header, Measure};

const SEPARATORS: [char; 4] = ['-', '_', '.', ' '];

/// A file's name without its folder and extensions.
pub(crate) fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let name = name.strip_suffix(".gz").unwrap_or(name);
    name.rsplit_once('.')
        .filter(|(stem, extension)| !stem.is_empty() && extension.starts_with(char::is_alphabetic))
        .map_or(name, |(stem, _)| stem)
}

fn folder(path: &str) -> &str {
    path.rfind(['/', '\\']).map_or("", |end| &path[..end])
}

/// A file's stem without a date such as 2026-07, 2026-07-13 or 20260713.
fn undated_stem(path: &str) -> String {
    let stem = stem(path);
    let Some(date) = (0..stem.len()).find_map(|start| date_at(stem.as_bytes(), start)) else { return stem.to_owned() };
    [stem[..date.start].trim_end_matches(SEPARATORS), &stem[date.end..]].concat().trim_matches(SEPARATORS).to_owned()
}

fn date_at(text: &[u8], start: usize) -> Option<Range<usize>> {
    let is_number = |at: usize| text.get(at).is_some_and(u8::is_ascii_digit);
    let fits = |shape: &&str| {
        let matches = |(at, mark): (usize, u8)| match mark {
            b'-' => text.get(start + at).is_some_and(|byte| b"-_.".contains(byte)),
            b'9' => is_number(start + at),
            b'1' => matches!(text.get(start + at), Some(b'0' | b'1')),
            _ => text.get(start + at) == Some(&mark),
        };
        shape.bytes().enumerate().all(matches) && !is_number(start + shape.len()) && !is_number(start.wrapping_sub(1))
    };
    ["2099-19-99", "20991999", "2099-19"].into_iter().find(fits).map(|shape| start..start + shape.len())
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Owner {
    /// A unit column names it, in whatever file.
    Named(String),
    /// Files in one folder whose stems differ by a date at most.
    Files { folder: String, stem: String },
}

/// Groups frames by unit, in order of first appearance.
pub(crate) fn units(frames: Vec<Frame>) -> Vec<(String, Vec<Frame>)> {
    let owner = |frame: &Frame| match &frame.unit {
        Some(unit) => Owner::Named(unit.clone()),
        None => Owner::Files { folder: folder(&frame.file).to_owned(), stem: undated_stem(&frame.file) },
    };
    let mut units = group_by(frames.into_iter().map(|frame| (owner(&frame), frame)));
    let point_folders = point_folders(&units);
    if !point_folders.is_empty() {
        let by_folder = units.into_iter().flat_map(|(mut owner, mut frames)| {
            if let Owner::Files { folder, stem } = &mut owner
                && point_folders.contains(folder)
            {
                name_points(&mut frames);
                stem.clear();
            }
            frames.into_iter().map(move |frame| (owner.clone(), frame))
        });
        units = group_by(by_folder);
    }
    let name = |(owner, frames): &(Owner, Vec<Frame>)| match owner {
        Owner::Named(name) => name.clone(),
        Owner::Files { .. } if frames.iter().map(|frame| &frame.file).all_equal() => stem(&frames[0].file).to_owned(),
        Owner::Files { folder, stem } if stem.is_empty() => folder
            .rsplit(['/', '\\'])
            .next()
            .filter(|name| !name.trim_matches('.').is_empty())
            .unwrap_or("unit")
            .to_owned(),
        Owner::Files { stem, .. } => stem.clone(),
    };
    let names = units.iter().map(name).collect_vec();
    let counts = names.iter().counts();
    let distinct = |name: &String, (owner, frames)| match owner {
        Owner::Files { folder, .. } if counts[name] > 1 && !folder.is_empty() => (format!("{folder}/{name}"), frames),
        _ => (name.clone(), frames),
    };
    names.iter().zip(units).map(|(name, unit)| distinct(name, unit)).collect()
}

/// Gives each column that is only called "Value" the name of its file, where files are joined.
pub(crate) fn name_points(frames: &mut [Frame]) {
    for frame in frames {
        if let [(header, _)] = &mut frame.sensors[..]
            && names_value(header)
        {
            *header = with_measure(&undated_stem(&frame.file), Header::parse(header).measure);
        }
    }
}

/// A point's name, followed by `measure` unless it states its own.
pub(crate) fn with_measure(name: &str, measure: Option<Measure>) -> String {
    let measure = measure.filter(|_| Header::parse(name).measure.is_none());
    measure.map_or_else(|| name.to_owned(), |measure| format!("{name} ({measure})"))
}

/// The folders in which every file holds one point, and a different one.
fn point_folders(units: &[(Owner, Vec<Frame>)]) -> Vec<String> {
    let points = units.iter().filter_map(|(owner, frames)| {
        let Owner::Files { folder, stem } = owner else { return None };
        let header = frames.iter().flat_map(|frame| &frame.sensors).map(|(header, _)| header).all_equal_value().ok();
        let point =
            header.filter(|_| frames[0].times.is_some()).map(|header| if names_value(header) { stem } else { header });
        Some((folder, point))
    });
    let holds_points = |points: &[Option<&String>]| {
        points.len() > 1 && points.iter().all(Option::is_some) && points.iter().all_unique()
    };
    group_by(points).into_iter().filter(|(_, points)| holds_points(points)).map(|(folder, _)| folder.clone()).collect()
}

fn group_by<K: Clone + Eq + std::hash::Hash, V>(items: impl Iterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let (mut places, mut groups) = (HashMap::new(), Vec::<(K, Vec<V>)>::new());
    for (key, value) in items {
        let place = *places.entry(key.clone()).or_insert(groups.len());
        match groups.get_mut(place) {
            Some((_, values)) => values.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}
