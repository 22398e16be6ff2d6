//! A generator's stored form.

use subcool_core::{Error, Result};
use subcool_numerics::Matrix;
use subcool_proto::{StoredFrame, StoredGan, StoredGenerator, StoredLayer, StoredSeverities, stored_generator};

use crate::bounds::Bounds;
use crate::gan::{Frame, Gan, Layer, Network};
use crate::generator::{Generator, Source};
use crate::severities::Severities;

impl Generator {
    pub(crate) fn into_stored(self) -> StoredGenerator {
        let Self { sensors, units, bounds, label_column, faults, source } = self;
        let (lowest, highest) = bounds.iter().map(|bounds| (bounds.lowest, bounds.highest)).unzip();
        let layer =
            |Layer { weights, biases }| StoredLayer { weights: weights.into_values(), biases: biases.into_values() };
        let frame = |Frame { mean, colouring }| StoredFrame { mean, colouring: colouring.into_values() };
        let source = match source {
            Source::Gan(Gan { network, frames }) => stored_generator::Source::Gan(StoredGan {
                layers: network.layers.into_iter().map(layer).collect(),
                frames: frames.into_iter().map(frame).collect(),
            }),
            Source::Severities(Severities { healthy, residuals, pair_counts }) => {
                let pair_counts = pair_counts.iter().map(|&count| count as u32).collect();
                let (healthy, residuals) = (healthy.into_values(), residuals.into_values());
                stored_generator::Source::Severities(StoredSeverities { healthy, residuals, pair_counts })
            }
        };
        StoredGenerator { sensors, units, label_column, faults, source: Some(source), lowest, highest }
    }

    pub(crate) fn from_stored(stored: StoredGenerator) -> Result<Self> {
        let StoredGenerator { sensors, units, label_column, faults, source, lowest, highest } = stored;
        let source = source.filter(|_| units.len() == sensors.len()).and_then(|source| match source {
            stored_generator::Source::Gan(gan) => checked_gan(gan, faults.len(), sensors.len()),
            stored_generator::Source::Severities(it) => checked_severities(it, faults.len(), sensors.len()),
        });
        let source = source.ok_or_else(|| Error::damaged("the parts of the stored generator do not fit each other"))?;
        let mut bounds: Vec<_> = sensors.iter().zip(&units).map(|(name, unit)| Bounds::of(name, unit)).collect();
        for (bounds, (lowest, highest)) in bounds.iter_mut().zip(lowest.into_iter().zip(highest)) {
            *bounds = bounds.between(lowest, highest);
        }
        Ok(Self { sensors, units, bounds, label_column, faults, source })
    }
}

fn checked_gan(gan: StoredGan, faults: usize, sensors: usize) -> Option<Source> {
    let layer = |StoredLayer { weights, biases }| {
        let outputs = biases.len().checked_div(faults)?;
        Some(Layer { weights: with_columns(outputs, weights)?, biases: Matrix::checked(faults, outputs, biases)? })
    };
    let layers: Vec<_> = gan.layers.into_iter().map(layer).collect::<Option<_>>()?;
    let outputs = layers.last()?.weights.columns();
    let frame = |StoredFrame { mean, colouring }| {
        Some(Frame { colouring: Matrix::checked(outputs, sensors, colouring).filter(|_| mean.len() == sensors)?, mean })
    };
    let frames: Vec<_> = gan.frames.into_iter().map(frame).collect::<Option<_>>()?;
    let is_chained = layers.array_windows().all(|[before, after]| before.weights.columns() == after.weights.rows());
    (is_chained && sensors > 0 && frames.len() == faults)
        .then_some(Source::Gan(Gan { network: Network { layers }, frames }))
}

fn checked_severities(stored: StoredSeverities, faults: usize, sensors: usize) -> Option<Source> {
    let (healthy, residuals) = (with_columns(sensors, stored.healthy)?, with_columns(sensors, stored.residuals)?);
    let pair_counts: Vec<_> = stored.pair_counts.iter().map(|&count| count as usize).collect();
    let pairs: usize = pair_counts.iter().sum();
    let is_paired =
        pair_counts.len() == faults && !pair_counts.contains(&0) && [healthy.rows(), residuals.rows()] == [pairs; 2];
    let fits = is_paired || (pair_counts.is_empty() && residuals.rows() == faults);
    (fits && faults > 0).then_some(Source::Severities(Severities { healthy, residuals, pair_counts }))
}

/// A matrix that is not empty.
fn with_columns<T: Copy + Default>(columns: usize, values: Vec<T>) -> Option<Matrix<T>> {
    Matrix::checked(values.len().checked_div(columns).filter(|&rows| rows > 0)?, columns, values)
}
