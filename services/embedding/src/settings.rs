//! Checks the settings of a request, and fills in their defaults.

use subcool_core::{Error, Result};
use subcool_numerics::setting;
use subcool_proto::{MapMethod, MapMetric, MapSettings};

use crate::map::{Method, Settings};
use crate::tsne;

/// Gives the checked settings, and writes the defaults that they use into `wire`.
pub(crate) fn resolve(wire: &mut MapSettings) -> Result<Settings> {
    let unknown = |field: &str| Error::invalid(format!("unknown {field}")).on_field(format!("settings.{field}"));
    let is_pca = MapMethod::try_from(wire.method).map_err(|_| unknown("method"))? == MapMethod::Pca;
    let refuse = |message| Err(Error::invalid(message).on_field("settings.metric"));
    match MapMetric::try_from(wire.metric).map_err(|_| unknown("metric"))? {
        MapMetric::Unspecified => wire.set_metric(if is_pca { MapMetric::Euclidean } else { MapMetric::Mahalanobis }),
        MapMetric::Mahalanobis if is_pca => {
            return refuse("the mahalanobis metric leaves no direction wider than another, so PCA cannot use it");
        }
        MapMetric::WithinClass if wire.label_column.is_empty() => {
            return refuse("the within-class metric needs a label column");
        }
        _ => {}
    }
    let dimensions = *tsne::DIMENSIONS.start() as u32..=*tsne::DIMENSIONS.end() as u32;
    wire.dimensions = setting("dimensions", wire.dimensions, 2, dimensions)?;
    let method = if is_pca { Method::Pca } else { Method::Tsne(resolve_tsne(wire)?) };
    Ok(Settings { method, dimensions: wire.dimensions as usize, seed: wire.seed })
}

fn resolve_tsne(wire: &mut MapSettings) -> Result<tsne::Settings> {
    wire.set_method(MapMethod::Tsne);
    wire.iterations = setting("iterations", wire.iterations, 750, 1..=100_000)?;
    wire.perplexity = setting("perplexity", wire.perplexity, 30.0, 2.0..=100.0)?;
    wire.momentum = setting("momentum", wire.momentum, 0.8, 0.0..=0.99)?;
    wire.learning_rate = setting("learning_rate", wire.learning_rate, 0.0, 0.0..=1e7)?;
    Ok(tsne::Settings {
        iterations: wire.iterations as usize,
        perplexity: wire.perplexity as f32,
        learning_rate: (wire.learning_rate > 0.0).then_some(wire.learning_rate as f32),
        momentum: wire.momentum as f32,
    })
}
