//! A layer in front of rmcp's HTTP service, which reads each body before rmcp does.

use std::borrow::Cow;
use std::convert::Infallible;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use bytes::{Buf, BufMut, Bytes};
use contract_core::BoxFuture;
use http::request::Parts;
use http::{HeaderValue, Method, Request, StatusCode};
use http_body::Body;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use rmcp::ServerHandler;
use rmcp::model::{RequestId, ServerJsonRpcMessage};
use rmcp::transport::common::http_header::{HEADER_SESSION_ID, JSON_MIME_TYPE};
use rmcp::transport::streamable_http_server::{
    StreamableHttpService, session::local::LocalSessionManager,
};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::call::ArgumentText;
use crate::cancelled::CancelledIds;
use crate::{LiveTools, Server, ToolsOnly, lock};

type Response = http::Response<BoxBody<Bytes, Infallible>>;

/// A [`Server`]'s streamable HTTP endpoint, as a tower service.
///
/// It wraps rmcp's `StreamableHttpService`, and gives each tool its arguments exactly as the client
/// wrote them.
///
/// ```
/// use contract_core::Toolset;
/// use contract_rmcp::Server;
///
/// let server = Server::new("files", "1.0.0", Toolset::new(), ());
/// let routes: axum::Router = axum::Router::new().nest_service("/mcp", server.http_endpoint(Default::default()));
/// ```
#[doc(alias = "StreamableHttpService")]
pub struct HttpEndpoint<C = (), H = ToolsOnly>(Arc<Shared<C, H>>);

struct Shared<C, H> {
    service: StreamableHttpService<Server<C, H>, LocalSessionManager>,
    tools: LiveTools<C>,
    /// Pairs of a session's id and a request's id.
    cancelled: Mutex<CancelledIds>,
}

/// The parts of a message that this layer acts on. rmcp judges the rest.
#[derive(Deserialize)]
struct Message<'a> {
    id: Option<RequestId>,
    #[serde(borrow)]
    method: Cow<'a, str>,
    #[serde(borrow, default)]
    params: Parameters<'a>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters<'a> {
    #[serde(borrow, default)]
    name: Cow<'a, str>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    request_id: Option<RequestId>,
}

impl<C, H> HttpEndpoint<C, H> {
    pub(super) fn new(
        tools: LiveTools<C>,
        service: StreamableHttpService<Server<C, H>, LocalSessionManager>,
    ) -> Self {
        Self(Arc::new(Shared {
            service,
            tools,
            cancelled: Mutex::default(),
        }))
    }
}

impl<C: Send + Sync + 'static, H: ServerHandler> Shared<C, H> {
    async fn handle(&self, request: Request<impl Body<Error: std::fmt::Display>>) -> Response {
        let (mut head, body) = request.into_parts();
        let mut bytes = Vec::new();
        if head.method == Method::POST {
            bytes = match read(body, self.service.config.max_request_body_bytes).await {
                Ok(bytes) => bytes,
                Err((status, cause)) => return response(status, "text/plain", cause.into_bytes()),
            };
        }
        if let Ok(message) = serde_json::from_slice::<Message<'_>>(&bytes) {
            if let Some(refusal) = self.refuse_reused_id(&head, &message) {
                return refusal;
            }
            bytes = self
                .take_arguments(&mut head, &message, &bytes)
                .unwrap_or(bytes);
        }
        let request = Request::from_parts(head, Full::new(Bytes::from(bytes)));
        self.service.handle(request).await
    }

    /// Remembers a session's cancellations, and refuses a request that reuses one of their ids.
    fn refuse_reused_id(&self, head: &Parts, message: &Message<'_>) -> Option<Response> {
        let session = head.headers.get(HEADER_SESSION_ID)?;
        if message.method == "notifications/cancelled" {
            lock(&self.cancelled).insert((session, message.params.request_id.as_ref()?));
            return None;
        }
        let error = lock(&self.cancelled).refusal((session, message.id.as_ref()?))?;
        let refusal = serde_json::to_vec(&ServerJsonRpcMessage::error(error, message.id.clone()));
        Some(response(StatusCode::OK, JSON_MIME_TYPE, refusal.ok()?))
    }

    /// Copies the text of a call's arguments to the request's extensions. If rmcp has no use for
    /// the arguments, gives the body with `{}` in their place, so that rmcp cannot fail on them.
    fn take_arguments(&self, head: &mut Parts, call: &Message<'_>, body: &[u8]) -> Option<Vec<u8>> {
        let text = call.params.arguments?.get();
        if call.method != "tools/call" || !text.starts_with('{') {
            return None;
        }
        let snapshot = self.tools.snapshot();
        let tool = snapshot.tools.catalog().get(&call.params.name)?;
        head.extensions.insert(ArgumentText(text.into()));
        if snapshot.has_header_parameters(tool) {
            return None;
        }
        let start = text.as_ptr().addr() - body.as_ptr().addr();
        Some([&body[..start], b"{}", &body[start + text.len()..]].concat())
    }
}

/// `http_body_util::Limited` would ask more of the body's error type than rmcp's service does.
async fn read(
    body: impl Body<Error: std::fmt::Display>,
    max_bytes: usize,
) -> Result<Vec<u8>, (StatusCode, String)> {
    let (mut body, mut bytes) = (pin!(body), Vec::new());
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|cause| {
            let cause = format!("The request's body cannot be read: {cause}");
            (StatusCode::BAD_REQUEST, cause)
        })?;
        if let Ok(data) = frame.into_data() {
            if data.remaining() > max_bytes - bytes.len() {
                let cause = format!("The request's body is over the limit of {max_bytes} bytes.");
                return Err((StatusCode::PAYLOAD_TOO_LARGE, cause));
            }
            bytes.put(data);
        }
    }
    Ok(bytes)
}

fn response(status: StatusCode, media_type: &'static str, body: Vec<u8>) -> Response {
    let mut response = Response::new(Full::new(Bytes::from(body)).boxed());
    *response.status_mut() = status;
    let media_type = HeaderValue::from_static(media_type);
    response
        .headers_mut()
        .insert(http::header::CONTENT_TYPE, media_type);
    response
}

impl<C, H, B> tower_service::Service<Request<B>> for HttpEndpoint<C, H>
where
    C: Send + Sync + 'static,
    H: ServerHandler,
    B: Body<Data: Send, Error: std::fmt::Display> + Send + 'static,
{
    type Response = Response;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let shared = self.0.clone();
        Box::pin(async move { Ok(shared.handle(request).await) })
    }
}

impl<C, H> Clone for HttpEndpoint<C, H> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
