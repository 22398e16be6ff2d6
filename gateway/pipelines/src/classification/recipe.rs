//! Training settings, checked, and what each method is made of.

use subcool_core::{Error, Result};
use subcool_proto::{ClassifierMethod, Learner, MapMethod, MapMetric, MapSettings, TrainingSettings};

use super::cleaning::Suspects;
use super::folds::FOLD_RANGE;

/// An SVM's fit grows faster than its rows, and more than these add little.
const DEFAULT_MAX_ROWS: u32 = 50_000;
const PUBLISHED_DIMENSIONS: u32 = 8;

#[derive(Clone)]
pub(super) struct Recipe {
    pub method: ClassifierMethod,
    pub settings: TrainingSettings,
    /// Whether held-out rows are weighed with the hours around them.
    pub pools_rows: bool,
}

impl Recipe {
    pub(super) fn new(settings: TrainingSettings) -> Result<Self> {
        let method = match ClassifierMethod::try_from(settings.method) {
            Ok(ClassifierMethod::Unspecified) => ClassifierMethod::Auto,
            other => other.map_err(|error| Error::invalid(error).on_field("method"))?,
        };
        check_range("folds", settings.folds, FOLD_RANGE)?;
        check_range("max_rows", settings.max_rows, 100..=200_000)?;
        check_range("dimensions", settings.dimensions, 2..=PUBLISHED_DIMENSIONS)?;
        let recipe = Self { method, settings, pools_rows: false };
        let grid = recipe.settings.grid.clone().unwrap_or_default();
        let has_grid = matches!(recipe.learner(), Learner::SvmOneVersusOne | Learner::SvmOneVersusRest);
        let has_steps =
            matches!(method, ClassifierMethod::ClcganSvm | ClassifierMethod::MtsneSvm | ClassifierMethod::TsneSvm);
        let settings = [
            ("grid", grid != Default::default(), has_grid),
            ("iterations", recipe.settings.iterations > 0, has_steps),
            ("dimensions", recipe.settings.dimensions > 0, recipe.map().is_some()),
        ];
        if let Some((name, ..)) = settings.into_iter().find(|&(_, is_given, applies)| is_given && !applies) {
            return Err(Error::invalid(format!("the method {method} has no {name} to set")).on_field(name));
        }
        // The diagnosis service would refuse these too, but only after a map is stored.
        if [grid.costs, grid.gammas]
            .iter()
            .any(|list| list.len() > 16 || !list.iter().all(|it| (1e-9..=1e9).contains(it)))
        {
            return Err(
                Error::invalid("a grid takes up to 16 costs and 16 gammas, each from 1e-9 to 1e9").on_field("grid")
            );
        }
        Ok(recipe)
    }

    pub(super) fn learner(&self) -> Learner {
        use ClassifierMethod::*;
        match self.method {
            Unspecified | Auto => Learner::Blend,
            Svm | MtsneSvm | TsneSvm | PcaSvm => Learner::SvmOneVersusOne,
            ClcganSvm => Learner::SvmOneVersusRest,
            Xgboost | XgboostSelect => Learner::Xgboost,
            Adaboost => Learner::Adaboost,
        }
    }

    pub(super) fn map(&self) -> Option<MapSettings> {
        let (method, metric) = match self.method {
            ClassifierMethod::MtsneSvm => (MapMethod::Tsne, MapMetric::Mahalanobis),
            ClassifierMethod::TsneSvm => (MapMethod::Tsne, MapMetric::Euclidean),
            ClassifierMethod::PcaSvm => (MapMethod::Pca, MapMetric::Euclidean),
            _ => return None,
        };
        Some(MapSettings {
            method: method.into(),
            metric: metric.into(),
            dimensions: or_default(self.settings.dimensions, PUBLISHED_DIMENSIONS),
            seed: self.settings.seed,
            iterations: self.settings.iterations,
            ..Default::default()
        })
    }

    pub(super) fn folds(&self) -> usize {
        use ClassifierMethod::*;
        let usual = match self.method {
            ClcganSvm | MtsneSvm | TsneSvm => 3,
            Xgboost | XgboostSelect | Adaboost => 10,
            Unspecified | Auto | Svm | PcaSvm => 5,
        };
        or_default(self.settings.folds, usual) as usize
    }

    pub(super) fn max_rows(&self) -> usize {
        or_default(self.settings.max_rows, DEFAULT_MAX_ROWS) as usize
    }

    pub(super) fn suspects(&self) -> Suspects {
        if self.method == ClassifierMethod::XgboostSelect { Suspects::Drop } else { Suspects::Keep }
    }
}

pub(super) fn or_default(value: u32, default: u32) -> u32 {
    if value == 0 { default } else { value }
}

/// Zero stands for the default, and passes.
pub(super) fn check_range(field: &str, value: u32, range: std::ops::RangeInclusive<u32>) -> Result<()> {
    if value == 0 || range.contains(&value) {
        return Ok(());
    }
    Err(Error::invalid(format!("{field} must be from {} to {}, not {value}", range.start(), range.end()))
        .on_field(field))
}
