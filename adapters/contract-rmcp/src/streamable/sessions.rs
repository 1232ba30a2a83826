//! rmcp's session manager, with a limit on the sessions that it holds.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::Stream;
use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::WorkerTransport;
use rmcp::transport::streamable_http_server::session::local::{
    LocalSessionManager, LocalSessionManagerError as Error, LocalSessionWorker,
};
use rmcp::transport::streamable_http_server::session::{
    RestoreOutcome, ServerSseMessage, SessionId, SessionManager,
};

use super::replay::KeptAnswers;
use super::session::{HttpSession, SessionTransport};
use crate::{internal, lock, size};

/// A session keeps its `initialize` request, and takes one more place for each such part of it.
const BYTES_PER_PLACE: usize = 16 << 10;
/// When all places are taken, a session that has been idle for this long gives up its own.
const ABANDONED_AFTER: Duration = Duration::from_secs(30);

pub(super) struct Sessions {
    local: LocalSessionManager,
    table: Mutex<Table>,
    kept: Arc<KeptAnswers>,
    max_places: usize,
}

#[derive(Default)]
struct Table {
    /// Each session with the places that it takes, which are none until it is initialized.
    sessions: HashMap<SessionId, (Arc<HttpSession>, usize)>,
    places: usize,
}

impl Table {
    fn remove(&mut self, id: &SessionId) {
        if let Some((_, places)) = self.sessions.remove(id) {
            self.places -= places;
        }
    }

    fn remove_longest_idle(&mut self) -> Option<SessionId> {
        let (_, id) = self
            .sessions
            .iter()
            .map(|(id, (session, _))| (session.idle_time(), id))
            .filter(|(idle_time, _)| *idle_time >= ABANDONED_AFTER)
            .max()?;
        let id = id.clone();
        self.remove(&id);
        Some(id)
    }
}

impl Sessions {
    pub fn new(max_sessions: usize) -> Self {
        Self {
            local: LocalSessionManager::default(),
            table: Mutex::default(),
            kept: Arc::default(),
            max_places: max_sessions,
        }
    }

    fn get(&self, id: &SessionId) -> Result<Arc<HttpSession>, Error> {
        match lock(&self.table).sessions.get(id) {
            Some((session, _)) => Ok(session.clone()),
            None => Err(Error::SessionNotFound(id.clone())),
        }
    }

    /// Starts to track a session that rmcp has made.
    async fn register(
        &self,
        id: &SessionId,
        inner: WorkerTransport<LocalSessionWorker>,
    ) -> Result<SessionTransport, Error> {
        let handle = self.local.sessions.read().await.get(id).cloned();
        let session = HttpSession::new(handle.ok_or_else(|| Error::SessionNotFound(id.clone()))?);
        let entry = (session.clone(), 0);
        lock(&self.table).sessions.insert(id.clone(), entry);
        Ok(SessionTransport {
            inner,
            session,
            kept: self.kept.clone(),
        })
    }

    /// Gives a session its places, if need be those of abandoned sessions.
    async fn admit(&self, id: &SessionId, places: usize) -> Result<(), ErrorData> {
        loop {
            let abandoned = {
                let table = &mut *lock(&self.table);
                if table.places + places <= self.max_places
                    && let Some((_, taken)) = table.sessions.get_mut(id)
                {
                    *taken += places;
                    table.places += places;
                    return Ok(());
                }
                table.remove_longest_idle()
            };
            let Some(abandoned) = abandoned else {
                return Err(internal(format!(
                    "The server has no room for another session (at most {}). Try again later.",
                    self.max_places
                )));
            };
            let closed = self.local.close_session(&abandoned).await;
            closed.map_err(internal)?;
        }
    }
}

impl SessionManager for Sessions {
    type Error = Error;
    type Transport = SessionTransport;

    async fn create_session(&self) -> Result<(SessionId, SessionTransport), Error> {
        let (id, inner) = self.local.create_session().await?;
        let transport = self.register(&id, inner).await?;
        Ok((id, transport))
    }

    async fn restore_session(
        &self,
        id: SessionId,
    ) -> Result<RestoreOutcome<SessionTransport>, Error> {
        Ok(match self.local.restore_session(id.clone()).await? {
            RestoreOutcome::Restored(inner) => {
                RestoreOutcome::Restored(self.register(&id, inner).await?)
            }
            RestoreOutcome::AlreadyPresent => RestoreOutcome::AlreadyPresent,
            _ => RestoreOutcome::NotSupported,
        })
    }

    async fn initialize_session(
        &self,
        id: &SessionId,
        message: ClientJsonRpcMessage,
    ) -> Result<ServerJsonRpcMessage, Error> {
        let places = 1 + size::as_json(&message) / BYTES_PER_PLACE;
        if let Err(refusal) = self.admit(id, places).await {
            self.close_session(id).await?;
            let request_id = message.into_request().map(|(_, id)| id);
            return Ok(ServerJsonRpcMessage::error(refusal, request_id));
        }
        self.local.initialize_session(id, message).await
    }

    async fn has_session(&self, id: &SessionId) -> Result<bool, Error> {
        Ok(lock(&self.table).sessions.contains_key(id))
    }

    async fn close_session(&self, id: &SessionId) -> Result<(), Error> {
        lock(&self.table).remove(id);
        self.local.close_session(id).await
    }

    async fn create_stream(
        &self,
        id: &SessionId,
        message: ClientJsonRpcMessage,
    ) -> Result<impl Stream<Item = ServerSseMessage> + Send + Sync + 'static, Error> {
        let session = self.get(id)?;
        if let JsonRpcMessage::Request(request) = message {
            return Ok(session.start_request(request).await?);
        }
        session.accept(message).await?;
        Ok(session.watch(futures_util::stream::empty()))
    }

    async fn accept_message(
        &self,
        id: &SessionId,
        message: ClientJsonRpcMessage,
    ) -> Result<(), Error> {
        Ok(self.get(id)?.accept(message).await?)
    }

    async fn create_standalone_stream(
        &self,
        id: &SessionId,
    ) -> Result<impl Stream<Item = ServerSseMessage> + Send + Sync + 'static, Error> {
        let events = self.local.create_standalone_stream(id).await?;
        Ok(self.get(id)?.watch(events))
    }

    async fn resume(
        &self,
        id: &SessionId,
        last_event_id: String,
    ) -> Result<impl Stream<Item = ServerSseMessage> + Send + Sync + 'static, Error> {
        let events = self.local.resume(id, last_event_id).await?;
        Ok(self.get(id)?.watch(events))
    }
}
