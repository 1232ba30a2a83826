//! A server at a URL: Streamable HTTP, or the HTTP with SSE of 2024-11-05.

mod client;
mod events;
mod session;

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;

use reqwest::Url;
use reqwest::header::HeaderMap;
use rmcp::model::RequestId;
use serde_json::Value;
use tokio::task::{AbortHandle, JoinSet};

use self::session::Session;
use super::link::{CLOSED, Link};
use super::{Connection, cancelled_by};

/// An extension of a call whose tool has parameters that go into headers too.
#[derive(Clone)]
pub(in crate::mount) struct InputSchema(pub Arc<Value>);

#[derive(Clone)]
pub(in crate::mount) struct Endpoint {
    pub url: Url,
    pub headers: HeaderMap,
}

impl Endpoint {
    pub fn connect(&self) -> Result<Connection, Box<dyn Error>> {
        let (client, endpoint) = (client::new(&self.url)?, self.clone());
        Ok(Connection::open(|link| {
            let session = Session::new(client, endpoint, link.inbox.clone());
            run(Arc::new(session), link)
        }))
    }
}

/// Each message is a task, which gives a reason if the whole session is over.
async fn run(session: Arc<Session>, mut link: Link) {
    let mut tasks: JoinSet<Option<String>> = JoinSet::new();
    let mut requests: HashMap<RequestId, AbortHandle> = HashMap::new();
    let cause = loop {
        let outgoing = tokio::select! {
            outgoing = link.outbox.recv() => outgoing,
            Some(ended) = tasks.join_next() => match ended {
                Ok(Some(cause)) => break cause,
                _ => continue,
            },
        };
        let Some(outgoing) = outgoing else {
            break CLOSED.into();
        };
        if let Some(request) = cancelled_by(&outgoing.message).and_then(|id| requests.remove(id)) {
            request.abort();
            // Without sessions, to close the request's stream is to cancel it.
            if session::is_stateless(&outgoing) {
                continue;
            }
        }
        let id = outgoing.request_id();
        let task = tasks.spawn(session.clone().deliver(outgoing));
        if let Some(id) = id {
            requests.retain(|_, request| !request.is_finished());
            requests.insert(id, task);
        }
    };
    tasks.shutdown().await;
    link.end(cause).await;
    session.delete().await;
}
