//! The options that say how to train.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use subcool_proto::{ClassifierMethod, SvmGrid, TrainingSettings};

const TUNING: &str = "Tuning";

#[derive(Debug, Args)]
pub(crate) struct MethodArgs {
    /// How to train; `auto` blends the candidates that hold up in cross-validation [default: auto]
    #[arg(long, value_parser = method_parser())]
    method: Option<ClassifierMethod>,

    /// Folds of the grid search [default: 10 for trees, 3 with a GAN or t-SNE, otherwise 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..=20), help_heading = TUNING)]
    search_folds: Option<u32>,

    /// The most rows to fit on; the largest classes are thinned [default: 50000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = TUNING)]
    max_rows: Option<u32>,

    /// The values of C for an SVM's grid search [default: 1,10,100,1000,10000]
    #[arg(long, value_name = "C", value_delimiter = ',', help_heading = TUNING)]
    costs: Vec<f64>,

    /// The values of gamma for an SVM's grid search, each divided by the number of inputs [default: 0.003,0.03,0.3,3;
    /// on a map, a hundred times those]
    #[arg(long, value_name = "GAMMA", value_delimiter = ',', help_heading = TUNING)]
    gammas: Vec<f64>,

    /// Steps of the GAN or of t-SNE
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = TUNING)]
    iterations: Option<u32>,

    /// Dimensions of the map [default: 8]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..=8), help_heading = TUNING)]
    dims: Option<u32>,
}

impl MethodArgs {
    pub(crate) const IDS: [&str; 7] = ["method", "search_folds", "max_rows", "costs", "gammas", "iterations", "dims"];

    pub(crate) fn settings(&self, seed: u64) -> TrainingSettings {
        TrainingSettings {
            method: self.method.unwrap_or(ClassifierMethod::Auto).into(),
            seed,
            folds: self.search_folds.unwrap_or_default(),
            max_rows: self.max_rows.unwrap_or_default(),
            grid: Some(SvmGrid { costs: self.costs.clone(), gammas: self.gammas.clone() }),
            iterations: self.iterations.unwrap_or_default(),
            dimensions: self.dims.unwrap_or_default(),
        }
    }
}

fn method_parser() -> impl TypedValueParser<Value = ClassifierMethod> {
    const NAMES: [&str; 9] =
        ["auto", "svm", "clcgan-svm", "mtsne-svm", "tsne-svm", "pca-svm", "xgboost", "xgboost-select", "adaboost"];
    PossibleValuesParser::new(NAMES).map(|name| {
        let mut methods = (1..).map_while(|number| ClassifierMethod::try_from(number).ok());
        methods.find(|method| method.to_string() == name).expect("each name is a method's")
    })
}
