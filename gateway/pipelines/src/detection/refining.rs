//! A trained model's say in naming a fault. The detector decides whether there is one, and the model only which.

use std::sync::Arc;

use subcool_core::{Progress, Result, UNKNOWN};
use subcool_proto::{ModelKind, ModelManifest, Vote};
use subcool_table::{Column, Table};

use super::Detector;
use crate::classification::Classifiers;

pub(super) struct Refiner {
    classifiers: Classifiers,
    model: Arc<ModelManifest>,
    healthy_label: String,
}

impl Refiner {
    /// `None` for an empty `name`.
    pub(super) async fn load(detector: &Detector, name: &str) -> Result<Option<Self>> {
        if name.is_empty() {
            return Ok(None);
        }
        let model =
            detector.manifest(name, ModelKind::Classifier).await.map_err(|it| it.on_field("diagnosis_model"))?;
        let classifiers = Classifiers::new(&detector.context, &detector.services);
        let healthy_label = classifiers.training_of(&model).await?.healthy_label.clone();
        Ok(Some(Self { classifiers, model, healthy_label }))
    }

    /// One vote for each of `rows`. A sensor that has no column must not stop detection, so it only costs the votes.
    pub(super) async fn votes(&self, baseline: &ModelManifest, rows: Table) -> Result<Vec<Vote>> {
        let missing = self.model.sensors.iter().filter(|it| rows.column(it).is_none() && baseline.sensors.contains(it));
        let empty: Vec<_> = missing.map(|sensor| Column::numbers(sensor, vec![f64::NAN; rows.rows()])).collect();
        let (rows, progress) = (rows.with_columns(empty)?, Progress::default());
        let levels = Some(baseline).filter(|baseline| baseline.method != subcool_incidents::FLUCTUATION);
        let results = self.classifiers.diagnose_settled(&self.model, levels, &rows, &progress).await?;
        let vote = |(label, &confidence): (Option<&str>, &f64)| {
            let label = label.filter(|&label| label != self.healthy_label && label != UNKNOWN);
            Vote { label: label.unwrap_or_default().to_owned(), confidence }
        };
        Ok(results.texts("diagnosis")?.iter().zip(results.numbers("confidence")?).map(vote).collect())
    }
}
