//! Follows a server whose tools change.

use std::borrow::Borrow;
use std::time::Duration;

use contract_core::Toolset;
use rmcp::model::SubscriptionFilter;
use rmcp::service::Subscription;
use rmcp::{Peer, RoleClient};

use super::listeners::Listening;
use super::{MountError, PATIENCE, mount};

/// Gives a server's tools again each time that the server says they have changed.
///
/// Before revision 2026-07-28, this needs a connection made with a [`MountClient`](crate::MountClient).
/// Start to watch before you [`mount`], so that no change falls in between.
///
/// ```no_run
/// use contract_rmcp::{LiveTools, ToolChanges};
///
/// # async fn follow(peer: contract_rmcp::rmcp::Peer<contract_rmcp::rmcp::RoleClient>, served: LiveTools) -> Result<(), contract_rmcp::MountError> {
/// let mut changes = ToolChanges::watch(&peer).await?;
/// while let Some(tools) = changes.next().await {
///     served.replace(tools?);
/// }
/// # Ok(()) }
/// ```
#[doc(alias = "list_changed")]
pub struct ToolChanges {
    peer: Peer<RoleClient>,
    source: ChangeSource,
}

enum ChangeSource {
    Notifications(Listening),
    Subscription(Box<Subscription>),
}

impl ToolChanges {
    /// Starts to watch the server at `peer`.
    ///
    /// # Errors
    /// If the server speaks 2026-07-28, and refuses the subscription or does not answer.
    pub async fn watch(peer: impl Borrow<Peer<RoleClient>>) -> Result<Self, MountError> {
        let peer = peer.borrow().clone();
        let source = if peer
            .peer_info()
            .is_none_or(|info| info.protocol_version.has_initialize())
        {
            ChangeSource::Notifications(Listening::start(&peer, None))
        } else {
            let mut filter = SubscriptionFilter::default();
            filter.tools_list_changed = Some(true);
            let subscribed = tokio::time::timeout(PATIENCE, peer.listen(filter))
                .await
                .map_err(MountError::new)?;
            ChangeSource::Subscription(Box::new(subscribed.map_err(MountError::new)?))
        };
        Ok(Self { peer, source })
    }

    /// Waits for a change, and mounts the tools anew. `None` once the connection has closed.
    pub async fn next(&mut self) -> Option<Result<Toolset, MountError>> {
        match &mut self.source {
            ChangeSource::Subscription(subscription) => drop(subscription.next().await.ok()??),
            // A peer cannot be awaited for its closing.
            ChangeSource::Notifications(listening) => {
                while tokio::time::timeout(Duration::from_millis(250), listening.0.heard.notified())
                    .await
                    .is_err()
                {
                    if self.peer.is_transport_closed() {
                        return None;
                    }
                }
            }
        }
        Some(mount(&self.peer).await)
    }
}

impl std::fmt::Debug for ToolChanges {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ToolChanges").finish_non_exhaustive()
    }
}
