//! A layer in front of rmcp's HTTP service, which reads each body before rmcp does.

use std::borrow::Cow;
use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::{Buf, BufMut, Bytes};
use futures_util::future::BoxFuture;
use futures_util::stream::select_all;
use http::request::Parts;
use http::{HeaderValue, Method, Request, StatusCode};
use http_body::Body;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, BodyStream, Full, StreamBody};
use rmcp::ServerHandler;
use rmcp::model::ServerJsonRpcMessage;
use rmcp::transport::common::http_header::{
    EVENT_STREAM_MIME_TYPE, HEADER_MCP_PROTOCOL_VERSION, JSON_MIME_TYPE,
};
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::sessions::Sessions;
use crate::call::ArgumentText;
use crate::{LiveTools, Server, ToolsOnly, batch};

type Response = http::Response<BoxBody<Bytes, Infallible>>;

/// A [`Server`]'s streamable HTTP endpoint, as a tower service.
///
/// It wraps rmcp's `StreamableHttpService`. It gives each tool its arguments exactly as the client
/// wrote them, refuses a request id that is in use, and limits the memory that sessions take.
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
    service: StreamableHttpService<Server<C, H>, Sessions>,
    tools: LiveTools<C>,
    /// Why nothing is served.
    refusal: Option<&'static str>,
}

/// The parts of a message that this layer acts on. rmcp judges the rest.
#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    method: Cow<'a, str>,
    #[serde(borrow)]
    params: Parameters<'a>,
}

#[derive(Deserialize)]
struct Parameters<'a> {
    #[serde(borrow)]
    name: Cow<'a, str>,
    #[serde(borrow)]
    arguments: &'a RawValue,
}

impl<C: Send + Sync + 'static, H: ServerHandler> HttpEndpoint<C, H> {
    pub(super) fn new(server: Server<C, H>, config: StreamableHttpServerConfig) -> Self {
        let (tools, refusal) = (server.tools(), server.refusal_to_share());
        let sessions = Arc::new(Sessions::new(server.settings.max_sessions));
        // rmcp checks no `Origin` unless it is told to, which lets any web page call a local server.
        let config = config.enforce_origin_validation();
        let service = StreamableHttpService::new(move || Ok(server.clone()), sessions, config);
        Self(Arc::new(Shared {
            service,
            tools,
            refusal,
        }))
    }
}

impl<C: Send + Sync + 'static, H: ServerHandler> Shared<C, H> {
    async fn handle(&self, request: Request<impl Body<Error: std::fmt::Display>>) -> Response {
        if let Some(cause) = self.refusal {
            return response(
                StatusCode::INTERNAL_SERVER_ERROR,
                "text/plain",
                cause.into(),
            );
        }
        let (head, body) = request.into_parts();
        let mut bytes = Vec::new();
        if head.method == Method::POST {
            bytes = match read(body, self.service.config.max_request_body_bytes).await {
                Ok(bytes) => bytes,
                Err((status, cause)) => return response(status, "text/plain", cause.into_bytes()),
            };
        }
        if bytes.trim_ascii_start().starts_with(b"[") {
            return Box::pin(self.handle_batch(head, &bytes)).await;
        }
        self.handle_message(head, bytes).await
    }

    async fn handle_message(&self, mut head: Parts, body: Vec<u8>) -> Response {
        let body = self.take_arguments(&mut head, &body).unwrap_or(body);
        let request = Request::from_parts(head, Full::new(Bytes::from(body)));
        self.service.handle(request).await
    }

    /// Serves each message as a `POST` of its own, and gives all their events in one stream.
    async fn handle_batch(&self, head: Parts, body: &[u8]) -> Response {
        // The header came after the revision that has batches, so its absence means that revision.
        let revision = head.headers.get(HEADER_MCP_PROTOCOL_VERSION);
        let split = if revision.is_none_or(|revision| revision == batch::REVISION) {
            batch::split(body)
        } else {
            Err(batch::wrong_revision())
        };
        let messages = match split {
            Ok(messages) => messages,
            Err(error) => {
                let refusal = serde_json::to_vec(&ServerJsonRpcMessage::error(error, None));
                let refusal = refusal.unwrap_or_default();
                return response(StatusCode::BAD_REQUEST, JSON_MIME_TYPE, refusal);
            }
        };
        let mut streams = Vec::new();
        let mut joined = response(StatusCode::ACCEPTED, "text/plain", Vec::new());
        for message in messages {
            let answer = self.handle_message(head.clone(), message.get().into());
            let (answer_head, body) = answer.await.into_parts();
            let media_type = answer_head.headers.get(http::header::CONTENT_TYPE);
            if media_type.is_some_and(|media_type| media_type == EVENT_STREAM_MIME_TYPE) {
                joined = Response::from_parts(answer_head, BoxBody::default());
                streams.push(BodyStream::new(body));
            } else if media_type.is_some_and(|media_type| media_type == JSON_MIME_TYPE) {
                let Ok(json) = body.collect().await;
                let event = [b"data: ", &json.to_bytes()[..], b"\n\n"].concat();
                joined = response(StatusCode::OK, EVENT_STREAM_MIME_TYPE, Vec::new());
                streams.push(BodyStream::new(Full::new(Bytes::from(event)).boxed()));
            } else if !answer_head.status.is_success() && streams.is_empty() {
                // Such as for a wrong host or session, which the other messages share.
                return Response::from_parts(answer_head, body);
            }
        }
        joined.map(|_| BoxBody::new(StreamBody::new(select_all(streams))))
    }

    /// Copies the text of a call's arguments to the request's extensions. If rmcp has no use for
    /// the arguments, gives the body with `{}` in their place, so that rmcp cannot fail on them.
    fn take_arguments(&self, head: &mut Parts, body: &[u8]) -> Option<Vec<u8>> {
        let call: Message<'_> = serde_json::from_slice(body).ok()?;
        let text = call.params.arguments.get();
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
