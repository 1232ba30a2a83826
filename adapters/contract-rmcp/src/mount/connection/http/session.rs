//! The HTTP requests of one session.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, Url};
use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, ClientNotification, ClientRequest, RequestId};
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::client::{self, failure, is_stream, no_answer};
use super::events::Events;
use super::{Endpoint, InputSchema};
use crate::lock;
use crate::mount::connection::link::{Inbox, Incoming, Outgoing};
use crate::mount::connection::message::{self, Kind, NOT_SENT};
use crate::outline::Outline;

const SESSION: &str = "mcp-session-id";
const REVISION: &str = "mcp-protocol-version";
const STREAM_ENDED: &str = "it ended its stream";
/// How many answers and notifications may be on their way at once, each with a socket.
const MAX_NOTICES: usize = 8;
/// How long to wait for a request that the session can do without.
const SHORT_WAIT: Duration = Duration::from_secs(1);

pub(super) struct Session {
    client: Client,
    url: Url,
    /// The user's headers, the session's id and the revision.
    headers: Mutex<HeaderMap>,
    /// Where to post to a server of 2024-11-05, which gives all its answers on one stream.
    old_endpoint: OnceLock<Url>,
    notices: Semaphore,
    inbox: Inbox,
}

impl Session {
    pub fn new(client: Client, endpoint: Endpoint, inbox: Inbox) -> Self {
        Self {
            client,
            url: endpoint.url,
            headers: Mutex::new(endpoint.headers),
            old_endpoint: OnceLock::new(),
            notices: Semaphore::new(MAX_NOTICES),
            inbox,
        }
    }

    /// Posts the message and passes on what comes of it. Gives a reason if the session is over.
    pub async fn deliver(self: Arc<Self>, outgoing: Outgoing) -> Option<String> {
        let revision = outgoing.revision.as_ref();
        if let Some(revision) = revision.and_then(|it| HeaderValue::from_str(it.as_str()).ok()) {
            lock(&self.headers).insert(REVISION, revision);
        }
        let Some(id) = outgoing.request_id() else {
            return self.notify(outgoing).await;
        };
        let (response, is_handshake) = (self.post(&outgoing).await, is_handshake(&outgoing));
        let is_refused = response
            .as_ref()
            .is_ok_and(|it| matches!(it.status().as_u16(), 400 | 404 | 405));
        if is_handshake
            && is_refused
            && let Ok(Some(events)) = timeout(5 * SHORT_WAIT, self.open_old_stream()).await
        {
            let posted = self.post(&outgoing).await;
            drop(outgoing);
            self.relay(id, posted).await;
            return Some(self.follow_old_stream(events).await);
        }
        drop(outgoing);
        self.relay(id, response).await;
        None
    }

    fn request(&self, method: Method, url: &Url) -> RequestBuilder {
        let request = self.client.request(method, url.clone());
        request.headers(lock(&self.headers).clone())
    }

    async fn post(&self, outgoing: &Outgoing) -> Result<Response, ErrorData> {
        let body = serde_json::to_vec(&outgoing.message).map_err(crate::internal)?;
        let mut request = self
            .request(Method::POST, self.old_endpoint.get().unwrap_or(&self.url))
            .header("accept", "application/json, text/event-stream")
            .header("content-type", "application/json");
        if is_stateless(outgoing) {
            let schema = message::extension::<InputSchema>(&outgoing.message);
            let schema = schema.map_or(&Value::Null, |schema| &schema.0);
            for (name, value) in
                contract_core::__adapter::mcp_headers(&json!(outgoing.message), schema)
            {
                request = request.header(name, value);
            }
        }
        let response = request.body(body).send().await.map_err(failure)?;
        let mut headers = lock(&self.headers);
        if response.status() == StatusCode::NOT_FOUND && headers.contains_key(SESSION) {
            return Err(ErrorData::new(NOT_SENT, "it has ended the session", None));
        }
        if let Some(id) = response
            .headers()
            .get(SESSION)
            .filter(|_| response.status().is_success())
        {
            headers.insert(SESSION, id.clone());
        }
        Ok(response)
    }

    /// Passes on the answer to the request `id`, or the reason why there is none.
    async fn relay(&self, id: RequestId, response: Result<Response, ErrorData>) {
        let relayed = match response {
            Ok(response) if !response.status().is_success() => Err(client::refusal(response).await),
            Ok(_) if self.old_endpoint.get().is_some() => Ok(()),
            Ok(response) if is_stream(&response) => self.relay_stream(&id, response).await,
            Ok(response) => self.relay_body(&id, response).await,
            Err(error) => Err(error),
        };
        if let Err(error) = relayed {
            self.inbox.refuse(id, error).await;
        }
    }

    async fn relay_body(&self, id: &RequestId, response: Response) -> Result<(), ErrorData> {
        let status = response.status();
        let body = client::body(response).await?;
        if !answers(&body, id) {
            return Err(no_answer(format!(
                "its HTTP {status} has no JSON-RPC answer"
            )));
        }
        self.inbox.put(Incoming::Text(body)).await;
        Ok(())
    }

    async fn relay_stream(&self, id: &RequestId, response: Response) -> Result<(), ErrorData> {
        let mut events = Events::new(response);
        while !self
            .pass_on(&mut events, Some(id))
            .await
            .map_err(no_answer)?
        {
            // A server may close a stream whose events have ids, and expect to be asked for the rest.
            let last_id = events.last_id().ok_or_else(|| no_answer(STREAM_ENDED))?;
            sleep(events.retry).await;
            let rest = self.get_stream(Some(last_id)).await;
            events.resume(rest.ok_or_else(|| no_answer(STREAM_ENDED))?);
        }
        Ok(())
    }

    /// Passes on the messages of a stream, and says whether it stopped at the answer to `until`.
    async fn pass_on(
        &self,
        events: &mut Events,
        until: Option<&RequestId>,
    ) -> Result<bool, String> {
        while let Some(event) = events.next().await? {
            if event.event == "message" {
                let is_last = until.is_some_and(|id| answers(event.data.as_bytes(), id));
                self.inbox.put(Incoming::Text(event.data.into())).await;
                if is_last {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    async fn get_stream(&self, last_id: Option<&str>) -> Option<Response> {
        let mut request = self.request(Method::GET, &self.url);
        if let Some(id) = last_id {
            request = request.header("last-event-id", id);
        }
        let response = request.header("accept", "text/event-stream").send().await;
        response
            .ok()
            .filter(|it| it.status().is_success() && is_stream(it))
    }

    /// Posts a notification or an answer. After the handshake's last message it goes on to listen.
    async fn notify(&self, outgoing: Outgoing) -> Option<String> {
        let turn = self.notices.acquire().await;
        drop(timeout(crate::mount::PATIENCE, self.post(&outgoing)).await);
        drop(turn);
        if !ends_handshake(&outgoing) || self.old_endpoint.get().is_some() {
            return None;
        }
        // The first request waits for the stream, so that no change of the tools falls in between.
        let mut opening = std::pin::pin!(self.get_stream(None));
        let early = timeout(SHORT_WAIT, &mut opening).await;
        drop(outgoing);
        let mut events = Events::new(match early {
            Ok(response) => response?,
            Err(_) => opening.await?,
        });
        loop {
            drop(self.pass_on(&mut events, None).await);
            sleep(events.retry).await;
            // Calls may still work without this stream, and one that does not ends the session.
            let rest = self.get_stream(events.last_id()).await?;
            events.resume(rest);
        }
    }

    async fn open_old_stream(&self) -> Option<Events> {
        let mut events = Events::new(self.get_stream(None).await?);
        let first = events.next().await.ok()??;
        let endpoint = self.url.join(first.data.trim()).ok()?;
        if first.event != "endpoint" || endpoint.origin() != self.url.origin() {
            return None;
        }
        self.old_endpoint.set(endpoint).ok()?;
        Some(events)
    }

    async fn follow_old_stream(&self, mut events: Events) -> String {
        let ended = self.pass_on(&mut events, None).await;
        ended.err().unwrap_or_else(|| STREAM_ENDED.into())
    }

    /// Ends the session. This is a courtesy, so it does not matter how the server answers.
    pub async fn delete(&self) {
        if lock(&self.headers).contains_key(SESSION) {
            drop(timeout(SHORT_WAIT, self.request(Method::DELETE, &self.url).send()).await);
        }
    }
}

/// Whether the text is the answer to `id`, or a batch that has it.
fn answers(text: &[u8], id: &RequestId) -> bool {
    let is_answer =
        |text: &[u8]| matches!(Kind::of(&Outline::of(text)), Kind::Answer(it) if it == *id);
    match message::batch(text.trim_ascii()) {
        Some(batch) => batch.iter().any(|it| is_answer(it.get().as_bytes())),
        None => is_answer(text),
    }
}

pub(super) fn is_stateless(outgoing: &Outgoing) -> bool {
    let revision = outgoing.revision.as_ref();
    revision.is_some_and(|revision| !revision.has_initialize())
}

fn is_handshake(outgoing: &Outgoing) -> bool {
    matches!(&outgoing.message, ClientJsonRpcMessage::Request(it)
        if matches!(it.request, ClientRequest::InitializeRequest(_)))
}

fn ends_handshake(outgoing: &Outgoing) -> bool {
    matches!(&outgoing.message, ClientJsonRpcMessage::Notification(it)
        if matches!(it.notification, ClientNotification::InitializedNotification(_)))
}
