//! The calls that wait for a person's reply between two requests of 2026-07-28.
//!
//! Each has a ticket, which the client brings back and which can be used once. A client never says
//! that it has given up, so a call that waits too long, or is in the way, is cancelled.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use rmcp::ErrorData;
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout};

use super::run::Run;
use super::state::LIFETIME;
use crate::lock;

/// A sync tool keeps its thread while it waits, so this leaves half of the threads to other calls.
const DEFAULT_MAX_CALLS: usize = 256;
/// The limit on the requests that the waiting calls keep.
const MAX_BYTES: usize = 64 << 20;
/// When there is no room, a call that has waited this long gives up its place.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

/// Tickets are signed with one key in a process, so no two tables may give the same one.
static NEXT_TICKET: AtomicU64 = AtomicU64::new(0);

pub(crate) struct WaitingCalls {
    max_calls: usize,
    lifetime: Duration,
    /// The oldest comes first.
    calls: Mutex<BTreeMap<u64, Waiting>>,
}

struct Waiting {
    /// `None` if the call has ended with an adopted tool's own input request.
    run: Option<Run>,
    since: Instant,
    bytes: usize,
    /// Dropping this stops the timer.
    _timer: oneshot::Sender<()>,
}

/// Ends a call's wait when its time is up, or its runtime shuts down.
struct Expiry(Arc<WaitingCalls>, u64);

impl Drop for Expiry {
    fn drop(&mut self) {
        lock(&self.0.calls).remove(&self.1);
    }
}

impl WaitingCalls {
    pub fn new(max_calls: usize, lifetime: Duration) -> Arc<Self> {
        Arc::new(Self {
            max_calls,
            lifetime,
            calls: Mutex::default(),
        })
    }

    /// Servers share this by default, as a host may build a server for each request.
    pub fn of_process() -> Arc<Self> {
        static SHARED: LazyLock<Arc<WaitingCalls>> =
            LazyLock::new(|| WaitingCalls::new(DEFAULT_MAX_CALLS, LIFETIME));
        SHARED.clone()
    }

    /// An empty table with the same limits.
    #[cfg(feature = "stdio")]
    pub fn another(&self) -> Arc<Self> {
        Self::new(self.max_calls, self.lifetime)
    }

    #[cfg(feature = "stdio")]
    pub fn cancel_all(&self) {
        lock(&self.calls).clear();
    }

    /// The ticket for a call that keeps this many bytes, if there is room for it.
    pub(super) fn admit(self: &Arc<Self>, bytes: usize) -> Option<u64> {
        if bytes > MAX_BYTES {
            return None;
        }
        let mut calls = lock(&self.calls);
        let mut total = bytes + calls.values().map(|call| call.bytes).sum::<usize>();
        while calls.len() >= self.max_calls || total > MAX_BYTES {
            let oldest = calls.first_entry()?;
            if oldest.get().since.elapsed() < ABANDONED_AFTER {
                return None;
            }
            total -= oldest.remove().bytes;
        }
        let ticket = NEXT_TICKET.fetch_add(1, Ordering::Relaxed);
        let (timer, stopped) = oneshot::channel();
        let waiting = Waiting {
            run: None,
            since: Instant::now(),
            bytes,
            _timer: timer,
        };
        calls.insert(ticket, waiting);
        drop(calls);
        let (expiry, lifetime) = (Expiry(self.clone(), ticket), self.lifetime);
        tokio::spawn(async move {
            let _ = timeout(lifetime, stopped).await;
            drop(expiry);
        });
        Some(ticket)
    }

    pub(super) fn keep(&self, ticket: u64, run: Run) {
        if let Some(waiting) = lock(&self.calls).get_mut(&ticket) {
            waiting.run = Some(run);
        }
    }

    /// Uses up a ticket, and gives its call. If `resume` fails, the call goes on waiting.
    pub(super) fn take(
        &self,
        ticket: u64,
        resume: impl FnOnce(&mut Run) -> Result<(), ErrorData>,
    ) -> Result<Option<Run>, ErrorData> {
        let mut calls = lock(&self.calls);
        let Some(waiting) = calls.get_mut(&ticket) else {
            let cause = "No call waits for this reply: it has had one already, or has waited too long and was cancelled.";
            return Err(ErrorData::invalid_params(cause, None));
        };
        if let Some(run) = &mut waiting.run {
            resume(run)?;
        }
        Ok(calls.remove(&ticket).and_then(|waiting| waiting.run))
    }
}
