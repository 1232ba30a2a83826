//! Bounds the memory of the server's own requests and notifications.
//!
//! rmcp starts a task for each, and keeps each answer until the server reads it. So a message is
//! charged from its arrival until it has been handled, and its answer until that has left.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde::Serialize;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use super::json::parsed_size;

const MAX_BYTES: usize = 32 << 20;
/// What rmcp's task and bookkeeping take for the smallest message.
const OVERHEAD_BYTES: usize = 4 << 10;
/// How long the backlog may stay full before the server is given up.
const MAX_STALL: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Backlog {
    shared: Arc<Shared>,
    /// Kept here, since rmcp drops and restarts the wait at each of its other events.
    give_up_at: Option<Instant>,
}

#[derive(Default)]
struct Shared {
    bytes: AtomicUsize,
    shrunk: Notify,
}

/// Counts towards the backlog until it is dropped.
pub(super) struct Charge(Arc<Shared>, usize);

impl Backlog {
    pub fn charge(&self, message: &impl Serialize) -> Charge {
        let text = serde_json::to_vec(message).unwrap_or_default();
        let bytes = OVERHEAD_BYTES + parsed_size(&text);
        self.shared.bytes.fetch_add(bytes, Ordering::Relaxed);
        Charge(self.shared.clone(), bytes)
    }

    /// Waits until another message may be read. The error says why none may.
    pub async fn room(&mut self) -> Result<(), String> {
        while self.shared.bytes.load(Ordering::Relaxed) > MAX_BYTES {
            let deadline = *self.give_up_at.get_or_insert(Instant::now() + MAX_STALL);
            let shrunk = timeout_at(deadline, self.shared.shrunk.notified());
            if shrunk.await.is_err() {
                return Err(format!(
                    "it was disconnected, as more than {} MiB of its own messages, or of answers \
                     that it does not read, were waiting",
                    MAX_BYTES >> 20
                ));
            }
        }
        self.give_up_at = None;
        Ok(())
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.0.bytes.fetch_sub(self.1, Ordering::Relaxed);
        self.0.shrunk.notify_one();
    }
}
