//! The columns that say whose reading a row holds, and whether it is sound.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use subcool_core::{Error, Result};
use subcool_table::Texts;

use crate::Report;
use crate::grid::Grid;
use crate::layout::Layout;
use crate::vocabulary::flags_failure;

/// The codes of a row's unit and point.
pub(crate) fn source_of(grid: &Grid, layout: &Layout, row: usize) -> (u32, u32) {
    let code = |column: Option<usize>| column.map_or(0, |column| grid.columns[column].words.code(row));
    (code(layout.unit), code(layout.point))
}

/// The rows of each unit and point, in order of first appearance.
pub(crate) fn groups(grid: &Grid, layout: &Layout, report: &mut Report) -> Result<Vec<Vec<usize>>> {
    if layout.unit.is_none() && layout.point.is_none() {
        return Ok(vec![(0..grid.rows).collect()]);
    }
    let (mut places, mut groups, mut unnamed) = (HashMap::new(), Vec::<Vec<usize>>::new(), Vec::new());
    // A unit column that is empty throughout names nothing.
    let has_units = layout.unit.is_some_and(|column| !grid.columns[column].words.names().is_empty());
    for row in 0..grid.rows {
        let source = source_of(grid, layout, row);
        if (has_units && source.0 == Texts::MISSING) || source.1 == Texts::MISSING {
            unnamed.push(row);
            continue;
        }
        let place = *places.entry(source).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(row);
    }
    if let Some(&first) = unnamed.first() {
        let note =
            format!("{} rows name no unit or point and are dropped, first on line {}", unnamed.len(), grid.line(first));
        if groups.is_empty() {
            return Err(Error::invalid(note));
        }
        report.notes.push(note);
    }
    Ok(groups)
}

/// Replaces each reading whose flag reports a failure by that flag.
pub(crate) fn apply_flags(grid: &mut Grid, layout: &Layout) {
    for &(flag, sensor) in &layout.flags {
        let flags = std::mem::take(&mut grid.columns[flag].words);
        let failure = |name: &String| flags_failure(name).then(|| format!("{{{}}}", name.trim_matches(['{', '}'])));
        let failures = flags.names().iter().map(failure).collect_vec();
        for (row, &code) in flags.codes().iter().enumerate() {
            if let Some(Some(failure)) = failures.get(code as usize) {
                grid.columns[sensor].words.set(row, failure);
            }
        }
    }
}

/// Puts the path before each name that several of one unit's points share.
pub(crate) fn qualify_points(grid: &mut Grid, layout: &Layout) {
    let Some((point, path)) = layout.point.zip(layout.path) else { return };
    let paths = std::mem::take(&mut grid.columns[path].words);
    let distinct = (0..grid.rows).map(|row| (source_of(grid, layout, row), paths.code(row))).unique();
    let shared: HashSet<_> = distinct.map(|(source, _)| source).duplicates().collect();
    for row in (0..grid.rows).take_while(|_| !shared.is_empty()) {
        let names = paths.get(row).zip(grid.columns[point].words.get(row));
        if let Some((path, name)) = names.filter(|_| shared.contains(&source_of(grid, layout, row))) {
            let qualified = format!("{path} {name}");
            grid.columns[point].words.set(row, &qualified);
        }
    }
}
