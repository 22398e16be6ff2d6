//! The columns that say whose reading a row holds, and whether it is sound.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use subcool_core::{Error, Millis, Result};
use subcool_table::{NO_TIME, Texts};

use crate::grid::{Grid, Words};
use crate::layout::{Layout, LongForm};
use crate::limits;
use crate::report::Report;
use crate::rules::Rules;
use crate::spelling::flags_failure;

/// Columns, by index.
#[derive(Debug, Default)]
pub(crate) struct Keys {
    pub unit: Option<usize>,
    /// Only a long table has one.
    pub point: Option<usize>,
    /// These tell apart points of the same name.
    qualifiers: Vec<usize>,
}

impl Keys {
    /// Those that the headers settle.
    pub(crate) fn of_layout(layout: &Layout) -> Self {
        Self { unit: layout.unit, point: layout.long.as_ref().and_then(|long| long.point), qualifiers: Vec::new() }
    }

    /// Goes by the table's shape: it is long if a column's words sort the rows into series that run side by side.
    pub(crate) fn settle(&mut self, grid: &Grid, times: &[Millis], layout: &Layout, rules: &Rules) -> Result<()> {
        let Some(LongForm { value, names, called_point, .. }) = &layout.long else {
            return refuse_unclear(grid, layout, rules);
        };
        let words = |column: usize| &grid.columns[column].words;
        let names = names.iter().copied().filter(|&column| is_mostly_filled(words(column), grid.rows)).collect_vec();
        let is_only_value = layout.sensors().all(|column| column == *value || grid.columns[column].is_empty());
        let may_name_points = |&&(column, known): &&(usize, usize)| {
            (is_only_value && Some(column) == *called_point)
                || (known == 1 && words(column).names().len() == 1)
                || self.separates(grid, times, column)
        };
        if self.point.is_none() {
            let ranked = names.iter().map(|&column| (column, known_points(words(column), rules)));
            let ranked =
                ranked.sorted_by_key(|&(column, known)| (std::cmp::Reverse(known), Some(column) != *called_point));
            self.point = ranked.collect_vec().iter().find(may_name_points).map(|&(column, _)| column);
        }
        let Some(point) = self.point else { return Ok(()) };
        for column in names.into_iter().filter(|&column| column != point) {
            if !self.separates(grid, times, column) {
                continue;
            }
            // A site or a host has all the points, while a path goes with one.
            let pairs = (0..grid.rows).map(|row| (words(point).code(row), words(column).code(row))).unique().count();
            let (points, owners) = (words(point).names().len(), words(column).names().len());
            if self.unit.is_none() && 2 * pairs > 3 * points && 2 * pairs > 3 * owners {
                self.unit = Some(column);
            } else {
                self.qualifiers.push(column);
            }
        }
        Ok(())
    }

    /// The codes of a row's unit and point.
    pub(crate) fn source_of(&self, grid: &Grid, row: usize) -> (u32, u32) {
        let code = |column: Option<usize>| column.map_or(0, |column| grid.columns[column].words.code(row));
        (code(self.unit), code(self.point))
    }

    /// Whether time stands still or goes back when the word in `column` changes. A label changes as time goes on.
    fn separates(&self, grid: &Grid, times: &[Millis], column: usize) -> bool {
        let words = &grid.columns[column].words;
        let (mut last_of_source, mut last_of_word) = (HashMap::new(), HashMap::new());
        let (mut switches, mut steps) = (Vec::new(), Vec::new());
        for (row, &time) in times.iter().enumerate().filter(|(_, time)| **time != NO_TIME && words.names().len() > 1) {
            let (source, word) = (self.source_of(grid, row), words.code(row));
            let last = last_of_source.insert(source, (word, time));
            switches.extend(last.filter(|(other, _)| *other != word).map(|(_, before)| time - before));
            steps.extend(last_of_word.insert((source, word), time).map(|before| time - before).filter(|&it| it != 0));
        }
        let median = |spans: &mut [Millis]| (!spans.is_empty()).then(|| *spans.select_nth_unstable(spans.len() / 2).1);
        match (median(&mut switches), median(&mut steps)) {
            (Some(switch), Some(step)) => 4 * switch * step.signum() < 3 * step.abs(),
            (switch, _) => switch == Some(0),
        }
    }

    /// Puts its qualifiers before each name that several of one unit's points share.
    pub(crate) fn qualify_points(&self, grid: &mut Grid) {
        for (point, &column) in self.point.into_iter().cartesian_product(&self.qualifiers) {
            let paths = std::mem::take(&mut grid.columns[column].words);
            let distinct = (0..grid.rows).map(|row| (self.source_of(grid, row), paths.code(row))).unique();
            let shared: HashSet<_> = distinct.map(|(source, _)| source).duplicates().collect();
            for row in 0..grid.rows {
                let names = paths.get(row).zip(grid.columns[point].words.get(row));
                if let Some((path, name)) = names.filter(|_| shared.contains(&self.source_of(grid, row))) {
                    let qualified = format!("{path} {name}");
                    grid.columns[point].words.set(row, &qualified);
                }
            }
        }
    }

    /// The rows of each unit and point, in order of first appearance.
    pub(crate) fn groups(&self, grid: &Grid, report: &mut Report) -> Result<Vec<Vec<usize>>> {
        if self.unit.is_none() && self.point.is_none() {
            return Ok(vec![(0..grid.rows).collect()]);
        }
        let (mut places, mut groups, mut unnamed) = (HashMap::new(), Vec::<Vec<usize>>::new(), Vec::new());
        // A unit column that is empty throughout names nothing.
        let has_units = self.unit.is_some_and(|column| !grid.columns[column].words.names().is_empty());
        for (source, rows) in &(0..grid.rows).chunk_by(|&row| self.source_of(grid, row)) {
            if (has_units && source.0 == Texts::MISSING) || source.1 == Texts::MISSING {
                unnamed.extend(rows);
                continue;
            }
            let place = *places.entry(source).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].extend(rows);
        }
        if let Some(&first) = unnamed.first() {
            let (count, line) = (unnamed.len(), grid.line(first));
            let note = format!("{count} rows name no unit or point and are dropped, first on line {line}");
            if groups.is_empty() {
                return Err(Error::invalid(note));
            }
            report.unnamed_rows = count;
            report.notes.push(note);
        }
        Ok(groups)
    }
}

fn is_mostly_filled(words: &Words, rows: usize) -> bool {
    2 * words.codes().iter().filter(|&&code| code != Texts::MISSING).count() > rows
}

/// How many different points that a name or the profile makes known are among `words`.
fn known_points(words: &Words, rules: &Rules) -> usize {
    let meanings = words.names().iter().take(limits::COLUMNS).map(|name| rules.meaning(name.as_str()));
    meanings.filter(|meaning| meaning.is_known()).map(|meaning| meaning.name()).unique().count()
}

/// Read as it stands, a long table with several columns of numbers would pour all its points into each of them.
fn refuse_unclear(grid: &Grid, layout: &Layout, rules: &Rules) -> Result<()> {
    if layout.sensors().any(|column| layout.meanings[column].is_known()) {
        return Ok(());
    }
    let names_points = |&column: &usize| {
        let words = &grid.columns[column].words;
        is_mostly_filled(words, grid.rows)
            && layout.meanings[column].is_wanted(&rules.options)
            && known_points(words, rules) > (words.names().len() / 4).max(1)
    };
    layout.sensors().find(names_points).map_or(Ok(()), |column| {
        Err(Error::invalid(format!(
            "`{0}` names points, but several columns could hold their values; give --point-column '{0}', which takes \
             the last column of numbers, and --ignore any after the right one",
            layout.meanings[column].header
        )))
    })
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
