//! One HTTP session of rmcp's, and what passes between it and its client.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::{Stream, stream};
use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, GetExtensions, JsonRpcMessage,
    JsonRpcRequest, RequestId, ServerJsonRpcMessage,
};
use rmcp::service::OriginatingRequestId;
use rmcp::transport::streamable_http_server::session::ServerSseMessage;
use rmcp::transport::streamable_http_server::session::local::{
    LocalSessionHandle, LocalSessionWorker, LocalSessionWorkerError, SessionError,
};
use rmcp::transport::{Transport, WorkerTransport};
use tokio::time::Instant;

use super::replay::KeptAnswers;
use super::requests::{Requests, RunningRequest, StreamNumber};
use crate::cancelled::answered_id;
use crate::{lock, size};

pub(super) struct HttpSession {
    handle: LocalSessionHandle,
    state: Mutex<State>,
}

struct State {
    requests: Requests,
    open_streams: usize,
    last_used: Instant,
}

impl HttpSession {
    pub fn new(handle: LocalSessionHandle) -> Arc<Self> {
        let state = Mutex::new(State {
            requests: Requests::default(),
            open_streams: 0,
            last_used: Instant::now(),
        });
        Arc::new(Self { handle, state })
    }

    /// How long the session has had neither a running request nor an open stream.
    pub fn idle_time(&self) -> Duration {
        let state = lock(&self.state);
        if state.open_streams == 0 && state.requests.is_empty() {
            state.last_used.elapsed()
        } else {
            Duration::ZERO
        }
    }

    /// Gives the stream of the request's answer, which is a refusal if its id is in use.
    pub async fn start_request(
        self: Arc<Self>,
        request: JsonRpcRequest<ClientRequest>,
    ) -> Result<EventStream, SessionError> {
        let mut channel = self.handle.establish_request_wise_channel().await?;
        let (id, stream) = (request.id.clone(), channel.http_request_id);
        let running = RunningRequest {
            stream: stream.unwrap_or_default(),
            is_tool_call: matches!(request.request, ClientRequest::CallToolRequest(_)),
            is_connected: true,
        };
        let started = lock(&self.state).requests.start(&id, running);
        if let Err(error) = started {
            self.forget_stream(running.stream).await;
            let refusal = ServerJsonRpcMessage::error(error, Some(id));
            return Ok(self.watch(stream::iter([ServerSseMessage::from_message(refusal)])));
        }
        let request = JsonRpcMessage::Request(request);
        self.handle.push_message(request, stream).await?;
        let mut events = self.watch(stream::poll_fn(move |task| channel.inner.poll_recv(task)));
        events.request = Some((id, running.stream));
        Ok(events)
    }

    /// Takes a notification or a response.
    pub async fn accept(&self, message: ClientJsonRpcMessage) -> Result<(), SessionError> {
        if let JsonRpcMessage::Notification(sent) = &message
            && let ClientNotification::CancelledNotification(cancelled) = &sent.notification
            && let Some(id) = &cancelled.params.request_id
        {
            lock(&self.state).requests.cancel(id);
        }
        self.handle.push_message(message, None).await
    }

    /// Counts the session as in use while the client has `events` open.
    pub fn watch(
        self: Arc<Self>,
        events: impl Stream<Item = ServerSseMessage> + Send + Sync + 'static,
    ) -> EventStream {
        lock(&self.state).open_streams += 1;
        EventStream {
            events: Box::pin(events),
            session: self,
            request: None,
        }
    }

    /// Frees what rmcp keeps to resume a stream. A client that is reading it still gets all of it.
    pub async fn forget_stream(&self, stream: StreamNumber) {
        // This fails only if the session has ended, and has freed everything.
        let _ = self.handle.close_request_wise_channel(stream).await;
    }
}

/// The events of one HTTP response.
pub(super) struct EventStream {
    events: Pin<Box<dyn Stream<Item = ServerSseMessage> + Send + Sync>>,
    session: Arc<HttpSession>,
    request: Option<(RequestId, StreamNumber)>,
}

impl Stream for EventStream {
    type Item = ServerSseMessage;

    fn poll_next(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let event = ready!(self.events.as_mut().poll_next(task));
        let message = event.as_ref().and_then(|event| event.message.as_deref());
        // The client may use the id again as soon as it has the answer.
        if message.and_then(answered_id).is_some()
            && let Some((id, stream)) = self.request.take()
        {
            lock(&self.session.state).requests.finish(&id, stream);
        }
        Poll::Ready(event)
    }
}

impl Drop for EventStream {
    fn drop(&mut self) {
        let mut state = lock(&self.session.state);
        state.open_streams -= 1;
        state.last_used = Instant::now();
        if let Some((id, stream)) = &self.request {
            state.requests.disconnect(id, *stream);
        }
    }
}

/// The server's end of a session. It sees every answer, also one whose client has disconnected.
pub(super) struct SessionTransport {
    pub inner: WorkerTransport<LocalSessionWorker>,
    pub session: Arc<HttpSession>,
    pub kept: Arc<KeptAnswers>,
}

impl Transport<RoleServer> for SessionTransport {
    type Error = LocalSessionWorkerError;

    fn send(
        &mut self,
        mut message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        let (session, kept) = (self.session.clone(), self.kept.clone());
        // rmcp picks the stream for a server's request by the task that makes it, and tools run on
        // other threads. Without a call's stream it would use the `GET` stream, which is optional.
        if let JsonRpcMessage::Request(sent) = &mut message
            && let extensions = sent.request.extensions_mut()
            && extensions.get::<OriginatingRequestId>().is_none()
            && let Some(id) = lock(&session.state).requests.latest_tool_call()
        {
            extensions.insert(OriginatingRequestId(id));
        }
        let answered = answered_id(&message).and_then(|id| {
            let request = lock(&session.state).requests.get(id)?;
            Some((id.clone(), request, size::of_answer(&message)))
        });
        let sending = self.inner.send(message);
        async move {
            let result = sending.await;
            if let Some((id, request, bytes)) = answered {
                lock(&session.state).requests.finish(&id, request.stream);
                kept.add(&session, request, bytes);
            }
            result
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.inner.receive().await
    }

    async fn close(&mut self) -> Result<(), Self::Error> {
        self.inner.close().await
    }
}
