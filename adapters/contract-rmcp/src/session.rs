//! What a server remembers of one connection.

use std::sync::{Arc, Mutex, OnceLock};

use contract_core::Level;
use rmcp::{Peer, RoleServer};
use tokio::task::JoinSet;

use crate::live::Changes;
use crate::lock;

pub(crate) struct Session<C> {
    /// Known once rmcp has accepted the client, and has passed on its first request.
    pub peer: OnceLock<Peer<RoleServer>>,
    /// The minimum log level that a client before 2026-07-28 has set. It may change during a call.
    pub level: Arc<Mutex<Level>>,
    /// Starts to watch the tools before a subscription is acknowledged, so that a change right
    /// after the acknowledgement is not missed.
    pub subscribed: Mutex<Option<Changes<C>>>,
    /// The task that sends `list_changed`. Dropping the session aborts the task.
    announcer: Mutex<JoinSet<()>>,
}

impl<C> Session<C> {
    pub fn new() -> Self {
        Self {
            peer: OnceLock::new(),
            level: Arc::new(Mutex::new(Level::Info)),
            subscribed: Mutex::new(None),
            announcer: Mutex::default(),
        }
    }
}

impl<C: Send + Sync + 'static> Session<C> {
    /// Tells a client before 2026-07-28, which does not subscribe, of each change of the tools.
    pub fn announce_changes(&self, peer: Peer<RoleServer>, mut changes: Changes<C>) {
        lock(&self.announcer).spawn(async move {
            while changes.changed().await.is_ok() && !peer.is_transport_closed() {
                // Over HTTP the client may have no stream open now, but open one before the next change.
                let _ = peer.notify_tool_list_changed().await;
            }
        });
    }
}
