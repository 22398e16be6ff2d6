use subcool_core::Result;
use subcool_proto::model_service_server::ModelService;
use subcool_proto::{
    GetModelRequest, GetModelResponse, ListModelsRequest, ListModelsResponse, PromoteModelRequest, PromoteModelResponse,
};
use subcool_runtime::{Context, respond};
use subcool_store::{ModelHistory, Store};
use tonic::{Request, Response, Status};

const PAGE_SIZE: usize = 500;

pub(crate) struct Models {
    store: Store,
}

impl Models {
    pub(crate) fn new(context: &Context) -> Self {
        Self { store: context.store.clone() }
    }

    async fn list(&self, request: ListModelsRequest) -> Result<ListModelsResponse> {
        let models = self.store.models(&request.page_token, PAGE_SIZE).await?;
        let next_page_token = models.get(PAGE_SIZE - 1).map(|last| last.name.clone()).unwrap_or_default();
        Ok(ListModelsResponse { models, next_page_token })
    }

    async fn get(&self, request: GetModelRequest) -> Result<GetModelResponse> {
        let model = self.store.model(&request.model).await?;
        let ModelHistory { versions, current } =
            if model.name.is_empty() { ModelHistory::default() } else { self.store.history(&model.name).await? };
        Ok(GetModelResponse { model: Some(model), versions, current_version: current.unwrap_or_default() })
    }
}

#[tonic::async_trait]
impl ModelService for Models {
    async fn list_models(&self, request: Request<ListModelsRequest>) -> Result<Response<ListModelsResponse>, Status> {
        respond(self.list(request.into_inner()).await)
    }

    async fn get_model(&self, request: Request<GetModelRequest>) -> Result<Response<GetModelResponse>, Status> {
        respond(self.get(request.into_inner()).await)
    }

    async fn promote_model(
        &self,
        request: Request<PromoteModelRequest>,
    ) -> Result<Response<PromoteModelResponse>, Status> {
        let promoted = self.store.promote(&request.into_inner().model).await;
        respond(promoted.map(|model| PromoteModelResponse { model: Some(model) }))
    }
}
