//! Which files and rows belong to one unit, and what it is called.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use crate::frame::Frame;
use crate::meaning::Heading;
use crate::rules::Rules;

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
pub(crate) fn undated_stem(path: &str) -> String {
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
pub(crate) fn units(frames: Vec<Frame>, rules: &Rules) -> Vec<(String, Vec<Frame>)> {
    let owner = |frame: &Frame| match &frame.unit {
        Some(unit) => Owner::Named(unit.clone()),
        None => Owner::Files { folder: folder(&frame.file).to_owned(), stem: undated_stem(&frame.file) },
    };
    let mut units = group_by(frames.into_iter().map(|frame| (owner(&frame), frame)));
    let point_folders = point_folders(&units, rules);
    if !point_folders.is_empty() {
        let by_folder = units.into_iter().flat_map(|(mut owner, mut frames)| {
            if let Owner::Files { folder, stem } = &mut owner
                && point_folders.contains(folder)
            {
                name_points(&mut frames, rules);
                // The header may leave it to the file's name to say which machine the point is of.
                let machine = rules.meaning(stem.as_str()).machine.clone();
                *stem = machine.map(|machine| machine.name).unwrap_or_default();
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
pub(crate) fn name_points(frames: &mut [Frame], rules: &Rules) {
    for frame in frames {
        if let [(meaning, _)] = &mut frame.sensors[..]
            && meaning.is_nameless()
            && let Some(name) = Some(undated_stem(&frame.file)).filter(|name| !name.is_empty())
        {
            *meaning = rules.meaning(Heading::with_unit(&name, meaning.stated_unit().as_deref()));
        }
    }
}

/// The folders in which every file holds one point, of one machine or of one that it names.
fn point_folders(units: &[(Owner, Vec<Frame>)], rules: &Rules) -> Vec<String> {
    let points = units.iter().filter_map(|(owner, frames)| {
        let Owner::Files { folder, stem } = owner else { return None };
        let meanings = frames.iter().flat_map(|frame| &frame.sensors).map(|(meaning, _)| meaning);
        let meaning = meanings.unique_by(|meaning| &meaning.header).exactly_one().ok();
        let point =
            meaning.filter(|_| frames[0].times.is_some()).map(|it| if it.is_nameless() { stem } else { &it.header });
        Some((folder, point.map(|point| (point, stem))))
    });
    let holds_points = |files: &[Option<(&String, &String)>]| {
        // Two files with one point are two exports of it, or else two machines.
        let is_export = |(point, stem): &(&String, &String)| {
            rules.meaning(stem.as_str()).is_known() || rules.meaning(point.as_str()).machine.is_some()
        };
        let by_point = files.iter().flatten().into_group_map_by(|(point, _)| *point);
        files.len() > 1
            && files.iter().all(Option::is_some)
            && by_point.values().all(|files| files.len() == 1 || files.iter().any(|file| is_export(file)))
    };
    group_by(points).into_iter().filter(|(_, files)| holds_points(files)).map(|(folder, _)| folder.clone()).collect()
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
