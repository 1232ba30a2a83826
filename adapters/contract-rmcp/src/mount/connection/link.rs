//! The two queues between a connection and the task that does its input and output.

use std::error::Error;
use std::fmt;

use rmcp::model::{
    ClientJsonRpcMessage, ErrorCode, ProtocolVersion, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleClient};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use super::backlog::Charge;
use super::message::{NO_ANSWER, NOT_SENT};

pub(super) struct Outgoing {
    pub message: ClientJsonRpcMessage,
    /// The revision of MCP that has been agreed.
    pub revision: Option<ProtocolVersion>,
    /// Dropped when the message has left.
    pub receipt: oneshot::Sender<SendError>,
    /// An answer to the server counts towards its backlog until it has left.
    pub charge: Option<Charge>,
}

impl Outgoing {
    /// The id, if the message is a request.
    pub fn request_id(&self) -> Option<RequestId> {
        match &self.message {
            ClientJsonRpcMessage::Request(request) => Some(request.id.clone()),
            _ => None,
        }
    }
}

pub(super) enum Incoming {
    Text(Vec<u8>),
    Parsed(Box<ServerJsonRpcMessage>),
    /// Nothing more will come, for this reason.
    Ended(String),
}

/// The task's end of the queue of incoming messages. It holds one, so that a server can send no
/// faster than we read.
#[derive(Clone)]
pub(super) struct Inbox(pub mpsc::Sender<Incoming>);

impl Inbox {
    /// If the connection is gone, the message is dropped and the task is about to end.
    pub async fn put(&self, incoming: Incoming) {
        drop(self.0.send(incoming).await);
    }

    /// Gives the request an error in the place of its answer.
    pub async fn refuse(&self, id: RequestId, error: ErrorData) {
        let message = ServerJsonRpcMessage::error(error, Some(id));
        self.put(Incoming::Parsed(Box::new(message))).await;
    }

    /// Reports a failure of a message, if it is a request and so has someone who waits.
    pub async fn fail(&self, id: Option<RequestId>, code: ErrorCode, cause: impl fmt::Display) {
        let error = ErrorData::new(code, cause.to_string(), None);
        if let Some(id) = id {
            self.refuse(id, error).await;
        }
    }
}

pub(super) type Outbox = mpsc::UnboundedReceiver<Outgoing>;

/// The task's ends of both queues.
pub(in crate::mount) struct Link {
    pub(super) outbox: Outbox,
    pub(super) inbox: Inbox,
}

impl Link {
    /// Fails the requests that have not left, and then tells the connection that it is over.
    pub(super) async fn end(&mut self, cause: String) {
        self.outbox.close();
        while let Some(outgoing) = self.outbox.recv().await {
            let id = outgoing.request_id();
            drop(outgoing);
            self.inbox.fail(id, NOT_SENT, &cause).await;
        }
        self.inbox.put(Incoming::Ended(cause)).await;
    }

    /// Carries the messages over one of rmcp's transports, which parses them itself.
    pub(in crate::mount) async fn over_transport(
        mut self,
        mut transport: impl Transport<RoleClient>,
    ) {
        let mut sending = JoinSet::new();
        loop {
            let receive = async {
                let room = self.inbox.0.reserve().await.ok()?;
                room.send(Incoming::Parsed(Box::new(transport.receive().await?)));
                Some(())
            };
            let outgoing = tokio::select! {
                outgoing = self.outbox.recv() => outgoing,
                Some(_) = sending.join_next() => continue,
                received = receive => if received.is_some() { continue } else { None },
            };
            let Some(outgoing) = outgoing else { break };
            let (id, inbox) = (outgoing.request_id(), self.inbox.clone());
            let send = transport.send(outgoing.message);
            sending.spawn(async move {
                let _charge = outgoing.charge;
                if let Err(error) = send.await {
                    let cause = error.to_string();
                    drop(outgoing.receipt.send(SendError(Box::new(error))));
                    inbox.fail(id, NO_ANSWER, cause).await;
                }
            });
        }
        sending.shutdown().await;
        self.end(CLOSED.into()).await;
        drop(transport.close().await);
    }
}

pub(in crate::mount) const CLOSED: &str = "the connection is closed";

/// The error of one of rmcp's transports. rmcp looks in its source for a demand to log in.
#[derive(Debug)]
pub struct SendError(Box<dyn Error + Send + Sync>);

impl fmt::Display for SendError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Error for SendError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&*self.0)
    }
}
