use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use futures::future::BoxFuture;
use futures::{FutureExt, Stream, TryStreamExt};
use subcool_core::{Error, ErrorKind, Result};
use subcool_proto::model_service_client::ModelServiceClient;
use subcool_proto::model_service_server::{ModelService, ModelServiceServer};
use subcool_proto::*;
use subcool_runtime::{Access, Channel, Server, ServerSettings, answer, from_status, respond, serve_job};
use subcool_table::Table;
use tokio::runtime::Runtime;
use tokio::sync::oneshot;
use tonic::body::Body;
use tonic::server::NamedService;
use tonic::service::Routes;
use tonic::{Request, Response, Status};
use tonic_prost::ProstCodec;

/// What the made-up services do for each call. Its text is the answer.
type Act = Arc<dyn Fn() -> BoxFuture<'static, Result<String>> + Send + Sync>;

/// `ModelService`, for unary calls with the product's own marks, and `test.Jobs`, a job with no mark.
#[derive(Clone)]
pub(crate) struct Fake {
    act: Act,
    calls: Arc<AtomicUsize>,
}

impl Fake {
    pub(crate) fn new<F>(act: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<String>> + Send + 'static,
    {
        Self { act: Arc::new(move || act().boxed()), calls: Arc::default() }
    }

    pub(crate) fn ready() -> Self {
        Self::new(|| async { Ok("done".into()) })
    }

    pub(crate) fn calls(&self) -> usize {
        self.calls.load(Ordering::SeqCst)
    }

    pub(crate) fn routes(&self) -> Routes {
        Routes::new(ModelServiceServer::new(self.clone())).add_service(self.clone())
    }

    async fn act(&self) -> Result<String> {
        self.calls.fetch_add(1, Ordering::SeqCst);
        (self.act)().await
    }
}

#[tonic::async_trait]
impl ModelService for Fake {
    async fn list_models(&self, _: Request<ListModelsRequest>) -> Result<Response<ListModelsResponse>, Status> {
        respond(self.act().await.map(|text| ListModelsResponse { models: Vec::new(), next_page_token: text }))
    }

    async fn get_model(&self, _: Request<GetModelRequest>) -> Result<Response<GetModelResponse>, Status> {
        respond(self.act().await.map(|_| GetModelResponse::default()))
    }

    async fn promote_model(&self, _: Request<PromoteModelRequest>) -> Result<Response<PromoteModelResponse>, Status> {
        respond(self.act().await.map(|_| PromoteModelResponse::default()))
    }
}

#[derive(Clone, PartialEq, prost::Message)]
pub(crate) struct Note {
    #[prost(string, tag = "1")]
    pub text: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub rows: Bytes,
}

impl Envelope for Note {
    fn rows_mut(&mut self) -> Option<&mut Bytes> {
        Some(&mut self.rows)
    }
}

impl NamedService for Fake {
    const NAME: &str = "test.Jobs";
}

impl tower::Service<http::Request<Body>> for Fake {
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        let fake = self.clone();
        let run = tower::service_fn(move |request| {
            let fake = fake.clone();
            std::future::ready(serve_job(request, |_: Note, _, _| async move {
                Ok((Note { text: fake.act().await?, ..Note::default() }, Table::default()))
            }))
        });
        async move { Ok(tonic::server::Grpc::new(ProstCodec::<Note, Note>::default()).streaming(run, request).await) }
            .boxed()
    }
}

/// A call that stores nothing, and so may be repeated.
pub(crate) async fn read(channel: &Channel) -> Result<String> {
    let listed = ModelServiceClient::new(channel.clone()).list_models(ListModelsRequest::default()).await;
    answer(listed).map(|page| page.next_page_token)
}

/// A call that must not be repeated.
pub(crate) async fn write(channel: &Channel) -> Result<String> {
    answer(ModelServiceClient::new(channel.clone()).promote_model(PromoteModelRequest::default()).await)?;
    Ok("done".into())
}

pub(crate) async fn job(channel: &Channel) -> Result<String> {
    job_of(channel, Request::new(tokio_stream::once(Note::default()))).await
}

pub(crate) async fn job_of(
    channel: &Channel,
    requests: Request<impl Stream<Item = Note> + Send + 'static>,
) -> Result<String> {
    let mut client = tonic::client::Grpc::new(channel.clone());
    client.ready().await.map_err(from_status)?;
    let call = client.streaming(requests, "/test.Jobs/Run".parse().unwrap(), ProstCodec::<Note, Note>::default());
    let notes: Vec<_> = answer(call.await)?.try_collect().await.map_err(from_status)?;
    notes.into_iter().last().map(|note| note.text).ok_or_else(|| Error::internal("no result"))
}

#[track_caller]
pub(crate) fn failure(outcome: Result<String>) -> ErrorKind {
    outcome.unwrap_err().kind()
}

pub(crate) fn settings() -> ServerSettings {
    ServerSettings {
        address: "127.0.0.1:0".parse().unwrap(),
        health_address: Some("127.0.0.1:0".parse().unwrap()),
        access: Access::default(),
        max_calls: 100,
        max_job_bytes: 1 << 20,
        max_step_bytes: 64 << 20,
        timeout: None,
        drain_delay: Duration::ZERO,
        drain_timeout: Duration::from_secs(60),
    }
}

/// A server on a runtime of its own, so that dropping it cuts its connections as a crash would.
pub(crate) struct Running {
    pub url: String,
    pub health_url: String,
    runtime: Option<Runtime>,
    stop: Option<oneshot::Sender<()>>,
    pub served: tokio::task::JoinHandle<Result<()>>,
}

impl Running {
    pub(crate) fn start(fake: &Fake) -> Self {
        Self::with(fake, settings())
    }

    pub(crate) fn with(fake: &Fake, settings: ServerSettings) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let server = {
            let _entered = runtime.enter();
            Server::bind(settings).unwrap()
        };
        let (url, health_url) = (server.url(), server.health_url().unwrap());
        let (stop, stopped) = oneshot::channel();
        let served = runtime.spawn(server.serve(fake.routes(), async { stopped.await.unwrap_or_default() }));
        Self { url, health_url, runtime: Some(runtime), stop: Some(stop), served }
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.url.split_once("//").unwrap().1.parse().unwrap()
    }

    pub(crate) fn channel(&self) -> Channel {
        Channel::remote(&self.url).unwrap()
    }

    pub(crate) fn drain(&mut self) {
        self.stop.take();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let runtime = self.runtime.take();
        // A runtime may not be dropped inside another.
        std::thread::spawn(move || drop(runtime)).join().unwrap();
    }
}

/// Waits for something that another task is about to do.
pub(crate) async fn until(mut condition: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !condition().await {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), wait).await.expect("the condition comes true");
}
