//! A map's stored form.

use subcool_core::{Error, Result};
use subcool_numerics::{Matrix, NeighbourSearch};
use subcool_proto::{StoredLayout, StoredMap};

use crate::map::{MIN_ROWS, Map};
use crate::projection::Projection;
use crate::sensor_map::SensorMap;
use crate::tsne::{DIMENSIONS, Layout};

impl SensorMap {
    pub(crate) fn to_stored(&self) -> StoredMap {
        let Map { projection, layout } = &self.map;
        StoredMap {
            sensors: self.sensors.clone(),
            mean: projection.mean.clone(),
            basis: projection.basis.values().to_vec(),
            dimensions: layout.as_ref().map_or(projection.basis.columns(), |layout| layout.points.columns()) as u32,
            layout: layout.as_ref().map(|layout| StoredLayout {
                landmarks: layout.landmarks.rows().values().to_vec(),
                points: layout.points.values().to_vec(),
                perplexity: layout.perplexity,
            }),
        }
    }

    pub(crate) fn from_stored(stored: StoredMap) -> Result<Self> {
        checked(stored).ok_or_else(|| Error::damaged("the parts of the stored map do not fit each other"))
    }
}

fn checked(StoredMap { sensors, mean, basis, dimensions, layout }: StoredMap) -> Option<SensorMap> {
    let (width, dimensions) = (sensors.len(), dimensions as usize);
    if width == 0 || mean.len() != width || !DIMENSIONS.contains(&dimensions) {
        return None;
    }
    let basis = Matrix::checked(width, if layout.is_some() { width } else { dimensions }, basis)?;
    let layout = match layout {
        Some(StoredLayout { landmarks, points, perplexity }) => {
            let rows = Some(points.len() / dimensions).filter(|&rows| rows >= MIN_ROWS && perplexity >= 1.0)?;
            let landmarks = NeighbourSearch::new(Matrix::checked(rows, width, landmarks)?);
            Some(Layout { landmarks, points: Matrix::checked(rows, dimensions, points)?, perplexity })
        }
        None => None,
    };
    Some(SensorMap { sensors, map: Map { projection: Projection { mean, basis }, layout } })
}
