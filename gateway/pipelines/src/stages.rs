use subcool_core::{Error, Result};
use subcool_proto::ModelManifest;

/// The digest of one of a model's stages.
pub(crate) fn artifact<'a>(model: &'a ModelManifest, stage: &str) -> Result<&'a str> {
    let lacking = || Error::damaged(format!("the model `{}` has no stage `{stage}`", model.reference));
    model.stages.get(stage).map(String::as_str).ok_or_else(lacking)
}
