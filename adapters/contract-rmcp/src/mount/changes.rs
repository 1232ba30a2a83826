//! Follows a server whose tools change.

use std::borrow::Borrow;
use std::time::Duration;

use contract_core::Toolset;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt};
use rmcp::model::SubscriptionFilter;
use rmcp::service::Subscription;
use rmcp::{Peer, RoleClient};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::time::{sleep, timeout};

use super::call::Upstream;
use super::error::cause_of;
use super::listeners::Listening;
use super::{MountError, PATIENCE, listing};

/// A peer cannot be awaited for its closing, so it is looked at this often.
const POLL: Duration = Duration::from_millis(250);
/// The pause before a subscription is renewed. It doubles while they end without a word.
const FIRST_PAUSE: Duration = Duration::from_millis(50);

/// Gives a server's tools again each time that the server says they have changed.
///
/// Before revision 2026-07-28, this needs a connection made with a [`MountClient`](crate::MountClient).
/// Start to watch before you [`mount`](crate::mount), so that no change falls in between.
///
/// ```no_run
/// use contract_rmcp::{LiveTools, ToolChanges};
///
/// # async fn follow(peer: contract_rmcp::rmcp::Peer<contract_rmcp::rmcp::RoleClient>, served: LiveTools) -> Result<(), contract_rmcp::MountError> {
/// let mut changes = ToolChanges::watch(&peer).await?;
/// while let Some(tools) = changes.next().await {
///     // The hooks, approvals and filters of the served set hold for the new tools.
///     served.replace(tools?);
/// }
/// # Ok(()) }
/// ```
#[doc(alias = "list_changed")]
pub struct ToolChanges {
    peer: Peer<RoleClient>,
    listings: Listings,
}

impl ToolChanges {
    /// Starts to watch the server at `peer`.
    ///
    /// # Errors
    /// If the server speaks 2026-07-28, and refuses the subscription or does not answer.
    pub async fn watch(peer: impl Borrow<Peer<RoleClient>>) -> Result<Self, MountError> {
        let peer = peer.borrow().clone();
        let listings = listings(peer.clone()).await?;
        Ok(Self { peer, listings })
    }

    /// Waits for a change, and mounts the tools anew. `None` once the connection has closed.
    ///
    /// It is cancel-safe: if the future is dropped, the next call gives that change.
    pub async fn next(&mut self) -> Option<Result<Toolset, MountError>> {
        let entries = self.listings.next().await?;
        let upstream = Upstream::fixed(self.peer.clone(), Handle::current());
        Some(entries.and_then(|entries| super::toolset(entries, &self.peer, upstream)))
    }
}

impl std::fmt::Debug for ToolChanges {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ToolChanges").finish_non_exhaustive()
    }
}

/// The server's entries after each change. A stream keeps its work when a wait for it is dropped.
pub(super) type Listings = BoxStream<'static, Result<Vec<Value>, MountError>>;

pub(super) async fn listings(peer: Peer<RoleClient>) -> Result<Listings, MountError> {
    let info = peer.peer_info();
    let source = if info.is_none_or(|info| info.protocol_version.has_initialize()) {
        Source::Notifications(Listening::start(&peer, None))
    } else {
        Source::Subscription(Box::new(subscribe(&peer).await?), FIRST_PAUSE)
    };
    let listings = stream::unfold((peer, source), |(peer, mut source)| async {
        let entries = match source.changed(&peer).await? {
            Ok(()) => listing::fetch(&peer).await,
            Err(error) => Err(error),
        };
        Some((entries, (peer, source)))
    });
    Ok(listings.fuse().boxed())
}

enum Source {
    Notifications(Listening),
    /// With the pause before it is renewed.
    Subscription(Box<Subscription>, Duration),
}

impl Source {
    /// Waits until the tools may have changed. `None` once the connection has closed.
    async fn changed(&mut self, peer: &Peer<RoleClient>) -> Option<Result<(), MountError>> {
        match self {
            Self::Notifications(listening) => {
                while timeout(POLL, listening.0.heard.notified()).await.is_err() {
                    if peer.is_transport_closed() {
                        return None;
                    }
                }
                Some(Ok(()))
            }
            Self::Subscription(subscription, pause) => {
                if let Ok(Some(_)) = subscription.next().await {
                    // One listing answers all the notifications that wait.
                    while let Some(Ok(Some(_))) = subscription.next().now_or_never() {}
                    *pause = FIRST_PAUSE;
                    return Some(Ok(()));
                }
                // Either side may end a subscription, and a change may fall before the next one.
                sleep(*pause).await;
                *pause = PATIENCE.min(*pause * 2);
                let renewed = subscribe(peer).await.map(|new| **subscription = new);
                (!peer.is_transport_closed()).then_some(renewed)
            }
        }
    }
}

async fn subscribe(peer: &Peer<RoleClient>) -> Result<Subscription, MountError> {
    let mut filter = SubscriptionFilter::default();
    filter.tools_list_changed = Some(true);
    let cause = match timeout(PATIENCE, peer.listen(filter)).await {
        Ok(Ok(subscription)) => return Ok(subscription),
        Ok(Err(error)) => cause_of(&error),
        Err(_) => format!("no answer within {PATIENCE:?}"),
    };
    Err(MountError::new(format_args!(
        "cannot follow the server's tools: {cause}"
    )))
}
