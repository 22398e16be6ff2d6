use clap::Args;
use subcool_core::Result;
use subcool_proto::GetPatternsRequest;
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_runtime::{answer, limited};

use crate::output::print_result;
use crate::settings::Settings;

/// Print the built-in fault patterns, as a model for your own
#[derive(Debug, Args)]
pub(crate) struct Patterns {}

impl Patterns {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        let mut client = limited!(DetectionServiceClient::new(settings.gateway_storing(false)?));
        let response = answer(client.get_patterns(GetPatternsRequest {}).await)?;
        print_result(settings, &response, |response| response.patterns.clone())
    }
}
