use clap::Subcommand;
use itertools::Itertools;
use subcool_core::Result;
use subcool_proto::model_service_client::ModelServiceClient;
use subcool_proto::time::{duration_millis, timestamp_millis};
use subcool_proto::{
    GetModelRequest, GetModelResponse, ListModelsRequest, ListModelsResponse, ModelManifest, PromoteModelRequest,
};
use subcool_runtime::{answer, limited};

use crate::output::{minute, print_result, text_table};
use crate::settings::Settings;

/// List, describe and promote stored models
#[derive(Debug, Subcommand)]
pub(crate) enum Models {
    /// List the current version of every model
    List,
    /// Describe one version of a model
    Show {
        /// NAME for the current version, or NAME@VERSION
        model: String,
    },
    /// Make a version the current one; an older version rolls back
    ///
    /// Until a name's first promotion, its newest version is the current one. From then on a new version waits to be
    /// promoted.
    Promote {
        /// NAME@VERSION, or NAME for the newest version
        model: String,
    },
}

impl Models {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        let mut client = limited!(ModelServiceClient::new(settings.gateway()?));
        match self {
            Self::List => {
                let mut all = ListModelsResponse::default();
                loop {
                    let request = ListModelsRequest { page_token: all.next_page_token };
                    let page = answer(client.list_models(request).await)?;
                    all.models.extend(page.models);
                    all.next_page_token = page.next_page_token;
                    if all.next_page_token.is_empty() {
                        return print_result(settings, &all, list);
                    }
                }
            }
            Self::Show { model } => {
                print_result(settings, &answer(client.get_model(GetModelRequest { model }).await)?, describe)
            }
            Self::Promote { model } => {
                let promoted = answer(client.promote_model(PromoteModelRequest { model }).await)?;
                let model = promoted.model.unwrap_or_default();
                print_result(settings, &model, |model| format!("{} is now the current version.", model.reference))
            }
        }
    }
}

fn list(all: &ListModelsResponse) -> String {
    if all.models.is_empty() {
        return "The store has no models. `subcool baseline` and `subcool train` make them.".into();
    }
    let row = |model: &ModelManifest| {
        let (kind, rows) = (model.kind().to_string(), model.row_count.to_string());
        [model.reference.clone(), kind, model.method.clone(), rows, created(model)]
    };
    text_table(["model", "kind", "method", "rows", "created"], all.models.iter().map(row))
}

fn describe(found: &GetModelResponse) -> String {
    let model = found.model.clone().unwrap_or_default();
    let interval = model.sampling_interval.map(|interval| format!("{} s", duration_millis(interval) as f64 / 1e3));
    let facts = [
        ("kind", model.kind().to_string()),
        ("method", model.method.clone()),
        ("created", created(&model)),
        ("versions", format!("{} (current: {})", found.versions.iter().join(", "), found.current_version)),
        ("rows", model.row_count.to_string()),
        ("interval", interval.unwrap_or_default()),
        ("sensors", model.sensors.chunks(5).map(|line| line.join(", ")).join(",\n")),
        ("classes", model.classes.chunks(5).map(|line| line.join(", ")).join(",\n")),
        ("seed", model.seed.to_string()),
        ("data", model.data_digest.clone()),
        ("format", model.format_version.to_string()),
    ];
    let facts = facts.into_iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| [name.to_owned(), value]);
    let stages = model.stages.iter().map(|(stage, digest)| [format!("stage {stage}"), digest.clone()]);
    let scores = model.scores.iter().map(|(score, value)| [score.clone(), format!("{value:.4}")]);
    let table = text_table(["model", &model.reference], facts.chain(stages).chain(scores));
    format!("{table}\n\n{}", model.notes.join("\n"))
}

fn created(model: &ModelManifest) -> String {
    model.create_time.map(timestamp_millis).map(minute).unwrap_or_default()
}
