//! Splits and thins labelled rows.

use std::collections::{BTreeMap, BTreeSet};

use rand::seq::SliceRandom;
use subcool_core::{Error, Result};
use subcool_numerics::{dot, seeded};

use super::labelled::{Labelled, Split};
use super::listed;

pub(super) const FOLD_RANGE: std::ops::RangeInclusive<u32> = 2..=20;

/// Folds that each leave rows of every class to fit on.
pub(super) struct Folds {
    /// `None` for the only row of a class, which is always fitted on.
    pub of_row: Vec<Option<usize>>,
    /// How the rows were split, in words.
    pub description: String,
}

impl Folds {
    /// At most `count` folds.
    pub(super) fn new(labelled: &Labelled, count: usize, seed: u64) -> Result<Self> {
        let mut of_row = match &labelled.split {
            Split::Groups(_) => by_group(labelled, count, seed),
            Split::Time | Split::Random => vec![None; labelled.rows.len()],
        };
        let count = of_row.iter().flatten().max().map_or(count, |&last| if last == 0 { count } else { last + 1 });
        let (mut generator, mut confined) = (seeded(seed, 1), Vec::new());
        for (class, mut rows) in labelled.rows_by_class().into_iter().enumerate() {
            if rows.iter().any(|&row| of_row[row] != of_row[rows[0]]) {
                continue;
            }
            match labelled.split {
                Split::Random => rows.shuffle(&mut generator),
                _ => rows.sort_by_key(|&row| labelled.rows[row].time),
            }
            for (place, &row) in rows.iter().enumerate() {
                of_row[row] = (rows.len() > 1).then_some(place * count / rows.len());
            }
            confined.extend((rows.len() > 1).then_some(&labelled.classes[class]));
        }
        let mut folds = Self { of_row, description: String::new() };
        let count = folds.numbers().len();
        folds.description = match &labelled.split {
            _ if count == 0 => {
                return Err(
                    Error::invalid("no class has two rows: one to learn from, and one to check on").on_field("rows")
                );
            }
            Split::Groups(column) if confined.is_empty() => format!("{count} folds by `{column}`"),
            Split::Groups(column) => format!(
                "{count} folds by `{column}`, but by blocks of rows, which flatters, for what lies in one fold: {}",
                listed(&confined)
            ),
            Split::Time => format!("{count} folds by blocks of time"),
            Split::Random => format!("{count} random folds"),
        };
        Ok(folds)
    }

    fn numbers(&self) -> BTreeSet<usize> {
        self.of_row.iter().flatten().copied().collect()
    }

    /// For each fold, the rows to fit on and the rows held out.
    pub(super) fn splits(&self) -> Vec<(Vec<usize>, Vec<usize>)> {
        let split = |fold| (0..self.of_row.len()).partition(|&row| self.of_row[row] != Some(fold));
        self.numbers().into_iter().map(split).collect()
    }
}

/// Gives each group, the largest first, to the fold that so far has least of its classes.
fn by_group(labelled: &Labelled, count: usize, seed: u64) -> Vec<Option<usize>> {
    let sizes: Vec<usize> = labelled.rows_by_class().iter().map(Vec::len).collect();
    let mut shares: BTreeMap<u32, Vec<f64>> = BTreeMap::new();
    for row in &labelled.rows {
        shares.entry(row.group).or_insert_with(|| vec![0.0; sizes.len()])[row.class] += 1.0 / sizes[row.class] as f64;
    }
    let total = |shares: &[f64]| shares.iter().sum::<f64>();
    let mut groups: Vec<(u32, Vec<f64>)> = shares.into_iter().collect();
    groups.shuffle(&mut seeded(seed, 0));
    groups.sort_by(|a, b| total(&b.1).total_cmp(&total(&a.1)));

    let (mut folds, mut fold_of_group) = (vec![vec![0.0; sizes.len()]; count], BTreeMap::new());
    for (group, shares) in groups {
        let load = |fold: usize| dot(&folds[fold], &shares) + 1e-9 * total(&folds[fold]);
        let lightest = (0..count).min_by(|&a, &b| load(a).total_cmp(&load(b))).unwrap_or(0);
        folds[lightest].iter_mut().zip(&shares).for_each(|(sum, share)| *sum += share);
        fold_of_group.insert(group, lightest);
    }
    labelled.rows.iter().map(|row| fold_of_group.get(&row.group).copied()).collect()
}

/// At most `limit` of `rows`, in order, but at least one of each class. The largest classes are thinned first.
pub(super) fn thin(labelled: &Labelled, rows: &[usize], limit: usize, seed: u64) -> Vec<usize> {
    let mut by_class = vec![Vec::new(); labelled.classes.len()];
    rows.iter().for_each(|&row| by_class[labelled.rows[row].class].push(row));
    by_class.sort_by_key(Vec::len);
    let (mut generator, mut kept, classes) = (seeded(seed, 2), Vec::new(), by_class.len());
    for (place, mut rows) in by_class.into_iter().enumerate() {
        let share = (limit.saturating_sub(kept.len()) / (classes - place)).max(1).min(rows.len());
        kept.extend_from_slice(rows.partial_shuffle(&mut generator, share).0);
    }
    kept.sort_unstable();
    kept
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use subcool_table::Table;

    use super::super::labelled::Row;
    use super::*;

    fn labelled(rows: &[(usize, u32)], split: Split) -> Labelled {
        let row =
            |(time, &(class, group)): (usize, &(usize, u32))| Row { class, group, time: time as i64, ..Row::default() };
        Labelled {
            readings: Table::default(),
            classes: ["a", "b", "c"].map(String::from).to_vec(),
            healthy_label: String::new(),
            rows: rows.iter().enumerate().map(row).collect(),
            split,
            units: Vec::new(),
            own_residuals: None,
        }
    }

    fn classes_of(labelled: &Labelled, rows: &[usize]) -> BTreeSet<usize> {
        rows.iter().map(|&row| labelled.rows[row].class).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(0), ..Default::default() })]

        #[test]
        fn every_class_is_left_to_fit_on(rows in prop::collection::vec((0..3_usize, 0..6_u32), 4..40), count in 2..8_usize) {
            for split in [Split::Groups("group".into()), Split::Time, Split::Random] {
                let labelled = labelled(&rows, split);
                let all = classes_of(&labelled, &labelled.rows_where(|_| true));
                for (fitted, _) in Folds::new(&labelled, count, 0).unwrap().splits() {
                    prop_assert_eq!(&classes_of(&labelled, &fitted), &all);
                    prop_assert_eq!(&classes_of(&labelled, &thin(&labelled, &fitted, 3, 0)), &all);
                }
            }
        }
    }

    #[test]
    fn groups_and_blocks_of_time_stay_whole() {
        let rows: Vec<(usize, u32)> = (0..36).map(|row| (row % 3, row as u32 / 6)).collect();
        let by_group = Folds::new(&labelled(&rows, Split::Groups("group".into())), 3, 0).unwrap();
        assert!(by_group.of_row.chunks(6).all(|group| group.iter().all(|fold| *fold == group[0])));
        assert_eq!(by_group.description, "3 folds by `group`");
        let by_time = Folds::new(&labelled(&rows, Split::Time), 3, 0).unwrap();
        assert_eq!(by_time.splits()[1].1, (12..24).collect::<Vec<_>>());
    }
}
