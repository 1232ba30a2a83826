//! The task that keeps one server running, and follows its tools.
//!
//! It holds nothing that keeps itself alive: it ends when the last [`Supervised`] is dropped.

use std::sync::Weak;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use rmcp::model::ProtocolVersion;
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, RunningService, serve_client_with_lifecycle,
};
use rmcp::{Peer, RoleClient};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep, timeout};

use super::{Address, Entry, Shared, Slot};
use crate::mount::call::{Route, Upstream};
use crate::mount::changes::{self, Listings};
use crate::mount::connection::{CLOSED, Connection, NO_ANSWER, NOT_SENT};
use crate::mount::{MountClient, MountError, PATIENCE, listing};

/// The pause before a server is started again. It doubles each time that the server ends early.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// After this many early ends in a row, only a call starts the server again.
const MAX_RESTARTS: u32 = 5;
/// A server that has run for this long has not ended early.
const STEADY: Duration = Duration::from_secs(30);

/// The way to a supervisor.
#[derive(Clone)]
pub(in crate::mount) struct Supervised {
    requests: mpsc::UnboundedSender<PeerRequest>,
    is_stopped: watch::Sender<bool>,
}

/// One connection to the server. Each has a higher number than the last.
#[derive(Clone)]
pub(in crate::mount) struct Lease {
    pub peer: Peer<RoleClient>,
    pub number: u64,
}

struct PeerRequest {
    /// The number of the connection that the caller has found dead.
    dead: Option<u64>,
    reply: oneshot::Sender<Result<Lease, String>>,
}

impl Supervised {
    /// A connection other than the `dead` one, for which the server is started if need be.
    pub async fn lease(&self, dead: Option<u64>) -> Result<Lease, String> {
        let (reply, lease) = oneshot::channel();
        drop(self.requests.send(PeerRequest { dead, reply }));
        lease.await.unwrap_or_else(|_| Err(CLOSED.into()))
    }

    pub async fn stop(&self) {
        self.is_stopped.send_replace(true);
        self.requests.closed().await;
    }
}

pub(super) struct Supervisor {
    entry: Entry,
    shared: Weak<Shared>,
    slot: usize,
    requests: mpsc::UnboundedReceiver<PeerRequest>,
    /// Callers that wait for the next connection.
    waiting: Vec<PeerRequest>,
    is_stopped: watch::Receiver<bool>,
    connections: u64,
}

struct Session {
    client: RunningService<RoleClient, MountClient>,
    changes: Listings,
    entries: Vec<Value>,
}

pub(super) fn new(entry: Entry, shared: Weak<Shared>, slot: usize) -> (Supervised, Supervisor) {
    let (sender, requests) = mpsc::unbounded_channel();
    let (stop, is_stopped) = watch::channel(false);
    let handle = Supervised {
        requests: sender,
        is_stopped: stop,
    };
    let supervisor = Supervisor {
        entry,
        shared,
        slot,
        requests,
        waiting: Vec::new(),
        is_stopped,
        connections: 0,
    };
    (handle, supervisor)
}

impl Supervisor {
    /// Returns once the server's tools or its problem are known. A server that never starts is not
    /// tried again, since its entry is the likely cause.
    pub async fn start(self) {
        match open(&self.entry.address).await {
            Ok(mut session) => {
                self.publish(
                    session.client.peer(),
                    Ok(std::mem::take(&mut session.entries)),
                );
                tokio::spawn(self.run(session));
            }
            Err(problem) => self.update(|slot| slot.problem = Some(problem)),
        }
    }

    async fn run(mut self, mut session: Session) {
        let mut early_ends = 0;
        loop {
            let started = Instant::now();
            self.serve(session).await;
            if started.elapsed() > STEADY {
                early_ends = 0;
            }
            let Some(next) = self.restart(&mut early_ends).await else {
                return;
            };
            session = next;
            self.publish(
                session.client.peer(),
                Ok(std::mem::take(&mut session.entries)),
            );
        }
    }

    /// Hands out the connection until it is dead or no longer wanted, and then closes it.
    async fn serve(&mut self, mut session: Session) {
        self.connections += 1;
        let lease = Lease {
            peer: session.client.peer().clone(),
            number: self.connections,
        };
        for request in self.waiting.drain(..) {
            drop(request.reply.send(Ok(lease.clone())));
        }
        let closer = session.client.cancellation_token();
        let mut ended = Box::pin(session.client.waiting());
        loop {
            tokio::select! {
                _ = &mut ended => return,
                () = stopped(&mut self.is_stopped) => break,
                Some(entries) = session.changes.next() => self.publish(&lease.peer, entries),
                Some(request) = self.requests.recv() => {
                    if request.dead == Some(lease.number) {
                        self.waiting.push(request);
                        break;
                    }
                    drop(request.reply.send(Ok(lease.clone())));
                }
            }
        }
        closer.cancel();
        drop(ended.await);
    }

    /// `None` once the server is no longer wanted.
    async fn restart(&mut self, early_ends: &mut u32) -> Option<Session> {
        let mut problem = MountError::new("it has ended");
        loop {
            self.update(|slot| slot.problem = Some(problem));
            let pause = FIRST_PAUSE * 2_u32.pow(MAX_RESTARTS.min(*early_ends));
            let is_due = *early_ends < MAX_RESTARTS;
            *early_ends = early_ends.saturating_add(1);
            let attempt = async {
                if self.waiting.is_empty() {
                    tokio::select! {
                        () = sleep(pause), if is_due => {}
                        request = self.requests.recv() => self.waiting.extend(request),
                    }
                }
                open(&self.entry.address).await
            };
            problem = tokio::select! {
                biased;
                () = stopped(&mut self.is_stopped) => return None,
                opened = attempt => match opened {
                    Ok(session) => return Some(session),
                    Err(problem) => problem,
                },
            };
            // One failed start answers every call that has come in the meantime.
            while let Ok(request) = self.requests.try_recv() {
                self.waiting.push(request);
            }
            for request in self.waiting.drain(..) {
                drop(request.reply.send(Err(problem.to_string())));
            }
        }
    }

    fn publish(&self, peer: &Peer<RoleClient>, entries: Result<Vec<Value>, MountError>) {
        let Some(shared) = self.shared.upgrade() else {
            return;
        };
        let upstream = Upstream {
            route: Route::Supervised(shared.running[&self.slot].clone()),
            runtime: Handle::current(),
        };
        let tools = entries.and_then(|entries| crate::mount::toolset(entries, peer, upstream));
        let tools = tools.map(|tools| self.entry.apply_to(tools));
        self.update(|slot| slot.problem = tools.map(|tools| slot.tools = tools).err());
    }

    fn update(&self, change: impl FnOnce(&mut Slot)) {
        if let Some(shared) = self.shared.upgrade() {
            shared
                .slots
                .send_modify(|slots| change(&mut slots[self.slot]));
        }
    }
}

/// Ends when the server is told to stop, or when nothing is left that could call it.
async fn stopped(is_stopped: &mut watch::Receiver<bool>) {
    drop(is_stopped.wait_for(|is_stopped| *is_stopped).await);
}

async fn open(address: &Address) -> Result<Session, MountError> {
    let client = timeout(PATIENCE, shake_hands(address)).await;
    let client = client.unwrap_or_else(|_| Err(format!("no answer within {PATIENCE:?}")));
    let client =
        client.map_err(|cause| MountError::new(format_args!("cannot connect: {cause}")))?;
    let peer = client.peer();
    // A server whose tools never change may refuse a subscription, and works without one.
    let changes = changes::listings(peer.clone()).await;
    let changes = changes.unwrap_or_else(|_| stream::empty().boxed());
    let has_tools = peer
        .peer_info()
        .is_some_and(|info| info.capabilities.tools.is_some());
    let entries = match listing::fetch(peer).await {
        Err(_) if !has_tools => Vec::new(),
        entries => entries?,
    };
    Ok(Session {
        client,
        changes,
        entries,
    })
}

/// `initialize` comes first, as older servers exit or fall silent at any other opening. A server
/// that refuses it may hang up, so 2026-07-28 is tried on a new connection.
async fn shake_hands(address: &Address) -> Result<RunningService<RoleClient, MountClient>, String> {
    let attempt = |lifecycle| {
        let connection = connect(address)?;
        Ok::<_, String>(serve_client_with_lifecycle(
            MountClient::new(),
            connection,
            lifecycle,
        ))
    };
    let refusal = match attempt(ClientLifecycleMode::Initialize)?.await {
        Ok(client) => return Ok(client),
        Err(ClientInitializeError::JsonRpcError(error)) => error,
        Err(error) => return Err(error.to_string()),
    };
    if [NOT_SENT, NO_ANSWER].contains(&refusal.code) {
        return Err(refusal.message.into());
    }
    let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
    let discovered = attempt(ClientLifecycleMode::Discover { preferred_versions })?.await;
    discovered.map_err(|_| refusal.message.into())
}

fn connect(address: &Address) -> Result<Connection, String> {
    match address {
        Address::Program(program) => program.connect(),
        Address::Url(endpoint) => endpoint.connect().map_err(|cause| cause.to_string()),
    }
}
