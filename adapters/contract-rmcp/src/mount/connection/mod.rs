//! The transport under a mounted server. rmcp's own drop a line that they cannot parse, round
//! numbers, and keep all that a server sends. This one reads exactly, within limits.
//!
//! | File | Job |
//! |---|---|
//! | `link` | the queues to the task that does the input and output |
//! | `lines`, `process`, `http` | that task: for a byte stream, a program and a URL |
//! | `message`, `json` | a message to and from its text |
//! | `backlog` | how much the server may send unasked |

mod backlog;
mod http;
mod json;
mod lines;
mod link;
mod message;
mod process;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, GetExtensions, GetMeta, ProtocolVersion, RequestId,
    ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleClient};
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot};

use self::backlog::Backlog;
pub(super) use self::http::{Endpoint, InputSchema};
pub(super) use self::json::parsed_size;
pub(super) use self::link::CLOSED;
use self::link::{Inbox, Incoming, Link, Outgoing, SendError};
use self::message::{Kind, as_we_wrote_it};
pub(super) use self::message::{MAX_LISTING_BYTES, NO_ANSWER, NOT_SENT, ReadAs, json_of};
pub(super) use self::process::Program;
use crate::outline::Outline;

/// How long closing waits for the server to end.
const CLOSING_TIME: Duration = Duration::from_secs(2);

/// A connection to a server. It is public only as the result of a sealed trait's method.
pub struct Connection {
    /// `None` once the connection has ended.
    outbox: Option<mpsc::UnboundedSender<Outgoing>>,
    inbox: mpsc::Receiver<Incoming>,
    /// What comes before the inbox: the rest of a batch, and errors of our own.
    ready: VecDeque<Incoming>,
    /// Our requests that have no answer yet.
    waiting: HashMap<RequestId, Option<ReadAs>>,
    backlog: Backlog,
    revision: Option<ProtocolVersion>,
}

impl Connection {
    /// Spawns the task that does the input and output.
    pub(super) fn open<F>(task: impl FnOnce(Link) -> F) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let ((outgoing, outbox), (inbox, incoming)) = (mpsc::unbounded_channel(), mpsc::channel(1));
        let inbox = Inbox(inbox);
        tokio::spawn(task(Link { outbox, inbox }));
        Self {
            outbox: Some(outgoing),
            inbox: incoming,
            ready: VecDeque::new(),
            waiting: HashMap::new(),
            backlog: Backlog::default(),
            revision: None,
        }
    }

    fn enqueue(&mut self, message: ClientJsonRpcMessage) -> oneshot::Receiver<SendError> {
        let mut charge = None;
        match &message {
            ClientJsonRpcMessage::Request(request) => {
                let read_as = message::extension(&message).copied();
                self.waiting.insert(request.id.clone(), read_as);
                let stated = request.request.get_meta().protocol_version();
                self.revision = stated.or(self.revision.take());
            }
            ClientJsonRpcMessage::Notification(_) => {
                if let Some(id) = cancelled_by(&message) {
                    self.waiting.remove(id);
                }
            }
            _ => charge = Some(self.backlog.charge(&message)),
        }
        let (receipt, has_left) = oneshot::channel();
        let outgoing = Outgoing {
            message,
            revision: self.revision.clone(),
            receipt,
            charge,
        };
        let id = outgoing.request_id();
        let outbox = self.outbox.as_ref();
        let is_queued = outbox.is_some_and(|outbox| outbox.send(outgoing).is_ok());
        if let Some(id) = id.filter(|_| !is_queued) {
            self.fail(id, ErrorData::new(NOT_SENT, CLOSED, None));
        }
        has_left
    }

    fn fail(&mut self, id: RequestId, error: ErrorData) {
        self.waiting.remove(&id);
        let message = ServerJsonRpcMessage::error(error, Some(id));
        self.ready.push_back(Incoming::Parsed(Box::new(message)));
    }

    /// `None` once the connection has ended, and every request has been told why.
    async fn next_incoming(&mut self) -> Option<Incoming> {
        if let Some(incoming) = self.ready.pop_front() {
            return Some(incoming);
        }
        self.outbox.as_ref()?;
        if let Err(cause) = self.backlog.room().await {
            self.inbox.close();
            return Some(Incoming::Ended(cause));
        }
        let incoming = self.inbox.recv().await;
        Some(incoming.unwrap_or_else(|| Incoming::Ended(CLOSED.into())))
    }

    fn end(&mut self, cause: &str) {
        self.outbox = None;
        for id in std::mem::take(&mut self.waiting).into_keys() {
            self.fail(id, ErrorData::new(NO_ANSWER, cause.to_owned(), None));
        }
    }

    /// `None` for a text that rmcp need not see, such as a banner or an answer that comes too late.
    fn read(&mut self, text: &[u8]) -> Option<ServerJsonRpcMessage> {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let text = text.trim_ascii();
        if !text.starts_with(b"{") {
            let messages = message::batch(text)?.into_iter().map(RawValue::get);
            let messages = messages.filter(|message| message.starts_with('{'));
            self.ready
                .extend(messages.map(|message| Incoming::Text(message.into())));
            return None;
        }
        match Kind::of(&Outline::of(text)) {
            Kind::Answer(id) => {
                let read_as = self.waiting.remove(&id)?;
                Some(message::read_answer(text, id, read_as))
            }
            Kind::Request(id) => {
                let refuse = |cause| {
                    let error = ErrorData::invalid_request(cause, None);
                    self.enqueue(ClientJsonRpcMessage::error(error, Some(id)));
                };
                message::read(text).map_err(refuse).ok()
            }
            Kind::Notification => message::read(text).ok(),
            Kind::Noise => None,
        }
    }

    /// Notes what a message changes, before rmcp gets it.
    fn admit(&mut self, message: &mut ServerJsonRpcMessage) {
        let answered = match message {
            ServerJsonRpcMessage::Request(request) => {
                let charge = Arc::new(self.backlog.charge(request));
                request.request.extensions_mut().insert(charge);
                None
            }
            ServerJsonRpcMessage::Notification(notice) => {
                let charge = Arc::new(self.backlog.charge(notice));
                notice.notification.extensions_mut().insert(charge);
                None
            }
            ServerJsonRpcMessage::Response(response) => {
                if let ServerResult::InitializeResult(result) = &response.result {
                    self.revision = Some(result.protocol_version.clone());
                }
                Some(response.id.clone())
            }
            ServerJsonRpcMessage::Error(error) => error.id.clone(),
        };
        if let Some(id) = answered {
            self.waiting.remove(&as_we_wrote_it(id));
        }
    }
}

impl Transport<RoleClient> for Connection {
    type Error = SendError;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), SendError>> + Send + 'static {
        let has_left = self.enqueue(message);
        async { has_left.await.map_or(Ok(()), Err) }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let message = match self.next_incoming().await? {
                Incoming::Text(text) => self.read(&text),
                Incoming::Parsed(message) => Some(*message),
                Incoming::Ended(cause) => {
                    self.end(&cause);
                    None
                }
            };
            if let Some(mut message) = message {
                self.admit(&mut message);
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> Result<(), SendError> {
        self.outbox = None;
        let task_ended = async { while self.inbox.recv().await.is_some() {} };
        let _ = tokio::time::timeout(CLOSING_TIME, task_ended).await;
        Ok(())
    }
}

/// The request that the message cancels.
fn cancelled_by(message: &ClientJsonRpcMessage) -> Option<&RequestId> {
    let ClientJsonRpcMessage::Notification(notice) = message else {
        return None;
    };
    match &notice.notification {
        ClientNotification::CancelledNotification(cancel) => cancel.params.request_id.as_ref(),
        _ => None,
    }
}
