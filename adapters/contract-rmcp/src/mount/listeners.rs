//! Who wants to hear from which server.
//!
//! rmcp hands a server's notifications to the client's handler, and `mount` is given only the
//! peer. This list, which the process shares, is how the two meet.

use std::sync::{Arc, Mutex, OnceLock};

use contract_core::{__adapter, Call};
use rmcp::model::{ElicitRequestParams, ElicitResult, ProgressToken};
use rmcp::{ErrorData, Peer, RoleClient};
use tokio::sync::{Notify, mpsc, oneshot};

use crate::lock;

static LISTENERS: Mutex<Vec<Arc<Listener>>> = Mutex::new(Vec::new());

pub(super) type ServerQuestion = (
    ElicitRequestParams,
    oneshot::Sender<Result<ElicitResult, ErrorData>>,
);

pub(super) struct Listener {
    peer: Peer<RoleClient>,
    /// `None` for a listener that waits for the server's tools to change.
    pub call: Option<RunningCall>,
    /// Notified at a call's progress, or at a change of the tools.
    pub heard: Notify,
}

pub(super) struct RunningCall {
    pub call: Call,
    pub progress_token: OnceLock<ProgressToken>,
    pub questions: mpsc::UnboundedSender<ServerQuestion>,
}

/// Keeps its listener on the list.
pub(super) struct Listening(pub Arc<Listener>);

impl Listening {
    pub fn start(peer: &Peer<RoleClient>, call: Option<RunningCall>) -> Self {
        let listener = Arc::new(Listener {
            peer: peer.clone(),
            call,
            heard: Notify::new(),
        });
        lock(&LISTENERS).push(listener.clone());
        Self(listener)
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        lock(&LISTENERS).retain(|listener| !Arc::ptr_eq(listener, &self.0));
    }
}

/// The listeners of one connection. The clones of a peer share the allocation of its information.
pub(super) fn of(peer: &Peer<RoleClient>) -> Vec<Arc<Listener>> {
    let info = peer.peer_info();
    let is_same_peer = |listener: &&Arc<Listener>| {
        let both = info.as_ref().zip(listener.peer.peer_info());
        both.is_some_and(|(ours, theirs)| Arc::ptr_eq(ours, &theirs))
    };
    lock(&LISTENERS)
        .iter()
        .filter(is_same_peer)
        .cloned()
        .collect()
}

/// The call that a log message or a question is for. Neither names its call, so there is one only
/// if all running calls have one host: otherwise one user could be shown another's question.
pub(super) fn sole_recipient(listeners: &[Arc<Listener>]) -> Option<&RunningCall> {
    let mut calls = listeners
        .iter()
        .filter_map(|listener| listener.call.as_ref());
    let first = calls.next()?;
    calls
        .all(|other| __adapter::shares_host_with(&other.call, &first.call))
        .then_some(first)
}
