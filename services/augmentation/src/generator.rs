//! A fitted generator of named sensors and faults, which gives tables.

use rayon::prelude::*;
use subcool_core::{Error, Result, Work};
use subcool_numerics::{Matrix, seeded};
use subcool_table::{Column, Table, Texts};

use crate::bounds::{Bounds, clamp, is_possible};
use crate::gan::Gan;
use crate::severities::Severities;

/// The column that marks generated rows.
pub(crate) const ORIGIN: &str = "origin";

const MAX_CELLS: usize = 50_000_000;

/// Rows drawn at once, each such block from a random stream of its own.
const BLOCK: usize = 512;

/// An impossible row is drawn again, which keeps the relations between sensors. After so many tries, as where a sensor
/// rests at its limit, its readings are moved to the nearest possible ones.
const REDRAWS: usize = 8;

/// Possible rows of one fault.
pub(crate) struct Sample {
    pub rows: Matrix,
    /// For severities, the healthy row behind each.
    pub sources: Vec<usize>,
    /// The share of rows that were impossible when first drawn.
    pub corrected: f64,
}

#[derive(Debug)]
pub(crate) struct Generator {
    pub sensors: Vec<String>,
    pub units: Vec<String>,
    pub bounds: Vec<Bounds>,
    pub label_column: String,
    pub faults: Vec<String>,
    pub source: Source,
}

#[derive(Debug)]
pub(crate) enum Source {
    Gan(Gan),
    Severities(Severities),
}

impl Generator {
    /// `count` rows of each fault and, for severities, the healthy row behind each.
    pub(crate) fn generate(&self, count: usize, seed: u64, work: &Work) -> Result<(Table, Vec<usize>)> {
        expect_bounded(count, self.faults.len(), self.sensors.len())?;
        let blocks =
            (0..self.faults.len()).flat_map(|fault| (0..count).step_by(BLOCK).map(move |first| (fault, first)));
        let draw = |(fault, first): (usize, usize)| {
            work.check().map(|()| self.source.sample(fault, first..count.min(first + BLOCK), &self.bounds, seed))
        };
        let blocks = blocks.collect::<Vec<_>>().into_par_iter().map(draw).collect::<Result<Vec<_>>>()?;

        let sensors = self.sensors.iter().zip(&self.units).enumerate().map(|(column, (name, unit))| {
            let readings: Vec<_> = blocks.iter().flat_map(|block| block.rows.column(column)).collect();
            Column::numbers(name, readings).with_unit(unit)
        });
        let faults: Vec<_> =
            (0..self.faults.len() as u32).flat_map(|fault| std::iter::repeat_n(fault, count)).collect();
        let origin = Column::texts(ORIGIN, Texts::from_codes(vec![0; faults.len()], ["generated"]));
        let labels = Column::texts(&self.label_column, Texts::from_codes(faults, &self.faults));
        let table = Table::new(sensors.chain([labels, origin]).collect())?;
        Ok((table, blocks.into_iter().flat_map(|block| block.sources).collect()))
    }
}

impl Source {
    /// The fault's rows with the given numbers.
    pub(crate) fn sample(&self, fault: usize, numbers: std::ops::Range<usize>, bounds: &[Bounds], seed: u64) -> Sample {
        let mut random = seeded(seed, (fault as u64 + 1) << 32 | numbers.start as u64);
        let (mut rows, mut sources) = self.draw(fault, numbers.len(), &mut random);
        let mut impossible: Vec<usize> =
            (0..rows.rows()).filter(|&row| !is_possible(rows.row_mut(row), bounds)).collect();
        let corrected = impossible.len() as f64 / rows.rows() as f64;
        for _ in 0..REDRAWS {
            if impossible.is_empty() {
                break;
            }
            let (again, sources_again) = self.draw(fault, impossible.len(), &mut random);
            impossible.iter().zip(again.iter_rows()).for_each(|(&row, again)| rows.row_mut(row).copy_from_slice(again));
            impossible.iter().zip(sources_again).for_each(|(&row, source)| sources[row] = source);
            impossible.retain(|&row| !is_possible(rows.row_mut(row), bounds));
        }
        clamp(&mut rows, bounds);
        Sample { rows, sources, corrected }
    }

    /// Rows that may be impossible.
    pub(crate) fn draw(
        &self,
        fault: usize,
        count: usize,
        random: &mut subcool_numerics::Generator,
    ) -> (Matrix, Vec<usize>) {
        match self {
            Self::Gan(gan) => (gan.sample(fault, count, random), Vec::new()),
            Self::Severities(severities) => severities.sample(fault, count, random),
        }
    }
}

pub(crate) fn expect_bounded(count: usize, faults: usize, sensors: usize) -> Result<()> {
    /// Each row's source takes up to 4 bytes of the last response.
    const MAX_ROWS: usize = 4_000_000;
    let most = MAX_ROWS.min(MAX_CELLS / sensors) / faults;
    if count <= most {
        return Ok(());
    }
    let message = format!("at most {most} rows of each of these {faults} faults can be generated at once, not {count}");
    Err(Error::invalid(message).on_field("rows_per_class"))
}
