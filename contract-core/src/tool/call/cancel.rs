//! Cancellation and deadlines, with no executor.

use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use futures_timer::Delay;

use super::Call;

#[derive(Default)]
pub(super) struct Cancellation {
    is_set: AtomicBool,
    wakers: Mutex<HashMap<u64, Waker>>,
    next_slot: AtomicU64,
}

impl Cancellation {
    fn wakers(&self) -> MutexGuard<'_, HashMap<u64, Waker>> {
        self.wakers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A place among those who wait, which is given up with the future that holds it.
struct WakerSlot<'c>(&'c Cancellation, u64);

impl Drop for WakerSlot<'_> {
    fn drop(&mut self) {
        self.0.wakers().remove(&self.1);
    }
}

/// Cancelling.
impl Call {
    /// Ends the call, from any task or thread. An async tool is dropped where it waits; a sync
    /// one runs on until it looks at [`is_cancelled`](Self::is_cancelled).
    pub fn cancel(&self) {
        let cancellation = &self.state.cancellation;
        cancellation.is_set.store(true, Ordering::SeqCst);
        let wakers = std::mem::take(&mut *cancellation.wakers());
        wakers.into_values().for_each(Waker::wake);
    }

    /// Whether the result is no longer wanted: the call was cancelled, or its time is up.
    pub fn is_cancelled(&self) -> bool {
        self.was_cancelled()
            || self
                .deadline
                .is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Waits until [`is_cancelled`](Self::is_cancelled): for work that a tool has spawned.
    pub async fn cancelled(&self) {
        let cancellation = &*self.state.cancellation;
        let slot = WakerSlot(
            cancellation,
            cancellation.next_slot.fetch_add(1, Ordering::Relaxed),
        );
        let left = self
            .deadline
            .map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let mut timer = left.map(Delay::new);
        poll_fn(|task| {
            // The waker goes in first, so that a cancellation just now is not missed.
            cancellation.wakers().insert(slot.1, task.waker().clone());
            let is_due = timer
                .as_mut()
                .is_some_and(|timer| Pin::new(timer).poll(task).is_ready());
            if is_due || self.was_cancelled() {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        })
        .await;
    }

    /// By someone, and not by the clock.
    pub(in crate::tool) fn was_cancelled(&self) -> bool {
        self.state.cancellation.is_set.load(Ordering::SeqCst)
    }

    /// The same call, for a tool that has this long from now.
    pub(in crate::tool) fn with_timeout(&self, timeout: Duration) -> Self {
        let deadlines = Instant::now()
            .checked_add(timeout)
            .into_iter()
            .chain(self.deadline);
        Self {
            deadline: deadlines.min(),
            ..self.clone()
        }
    }
}
