//! What a server remembers of one connection.

use std::sync::{Arc, Mutex};

use contract_core::Level;
use rmcp::{Peer, RoleServer};
use tokio::task::JoinSet;

use crate::live::Changes;
use crate::lock;

pub(crate) struct Session<C> {
    /// The least that a client before 2026-07-28 wants in its log. It may change during a call.
    pub level: Arc<Mutex<Level>>,
    /// Taken before a subscription is acknowledged, so that a change right after is not missed.
    pub subscribed: Mutex<Option<Changes<C>>>,
    /// Ends with the session.
    telling: Mutex<JoinSet<()>>,
}

impl<C> Session<C> {
    pub fn new() -> Self {
        Self {
            level: Arc::new(Mutex::new(Level::Info)),
            subscribed: Mutex::new(None),
            telling: Mutex::default(),
        }
    }
}

impl<C: Send + Sync + 'static> Session<C> {
    /// Tells a client before 2026-07-28, which does not subscribe, of each change of the tools.
    pub fn tell(&self, peer: Peer<RoleServer>, mut changes: Changes<C>) {
        lock(&self.telling).spawn(async move {
            while changes.changed().await.is_ok() && !peer.is_transport_closed() {
                // Over HTTP the client may have no stream open for this one, and one for the next.
                let _ = peer.notify_tool_list_changed().await;
            }
        });
    }
}
