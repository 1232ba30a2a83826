//! Cancellation and deadlines, with no executor.

use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use futures_timer::Delay;

use super::Call;

/// Whether one run of a tool has asked for a grace time, which it does with `Call::cancelled`.
/// Only the handle that the tool was given has this, so its caller cannot ask in its place.
pub(super) struct GraceRequest {
    is_made: AtomicBool,
    /// Of the tool that called this one. Dropping that tool would drop this one with it.
    outer: Option<Arc<GraceRequest>>,
}

impl GraceRequest {
    pub fn inside(outer: Option<Arc<Self>>) -> Arc<Self> {
        let is_made = AtomicBool::new(false);
        Arc::new(Self { is_made, outer })
    }
}

/// A flag, and the tasks to wake when it is set.
#[derive(Default)]
pub(super) struct Cancellation {
    is_set: AtomicBool,
    wakers: Mutex<HashMap<u64, Waker>>,
    next_key: AtomicU64,
}

impl Cancellation {
    fn wakers(&self) -> MutexGuard<'_, HashMap<u64, Waker>> {
        self.wakers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Waits until a call is cancelled or its deadline passes. It costs nothing until it is polled.
pub(crate) struct CancelListener<'c> {
    call: &'c Call,
    /// This listener's entry in `Cancellation::wakers`.
    key: Option<u64>,
    /// The deadline that the timer was set for, which may have moved since.
    timer: Option<(Instant, Delay)>,
}

impl CancelListener<'_> {
    pub fn poll(&mut self, task: &mut Context<'_>) -> Poll<()> {
        let cancellation = &self.call.state.cancellation;
        let next_key = || cancellation.next_key.fetch_add(1, Ordering::Relaxed);
        let key = *self.key.get_or_insert_with(next_key);
        // The waker is stored before the flag is read, so that no cancellation falls in between.
        cancellation.wakers().insert(key, task.waker().clone());
        let is_due = self.call.deadline().is_some_and(|deadline| {
            self.timer.take_if(|(set_for, _)| *set_for != deadline);
            let start = || Delay::new(deadline.saturating_duration_since(Instant::now()));
            let (_, timer) = self.timer.get_or_insert_with(|| (deadline, start()));
            Pin::new(timer).poll(task).is_ready()
        });
        if is_due || self.call.was_cancelled() {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    }
}

impl Drop for CancelListener<'_> {
    fn drop(&mut self) {
        if let Some(key) = self.key {
            self.call.state.cancellation.wakers().remove(&key);
        }
    }
}

/// Cancelling.
impl Call {
    /// Ends the call, from any task or thread.
    ///
    /// An async tool is dropped where it waits, unless it waits on [`cancelled`](Self::cancelled).
    /// A sync tool runs on until it checks [`is_cancelled`](Self::is_cancelled).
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
                .deadline()
                .is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Waits until the call is cancelled or its time is up.
    ///
    /// Calling this, as in a `select!`, asks for a [grace time](crate::Toolset::with_grace): the
    /// tool is not dropped at that moment, and may clean up and return. The outcome is `Cancelled`
    /// or `TimedOut`, whatever the tool returns.
    pub fn cancelled(&self) -> impl Future<Output = ()> + Send + Sync + '_ {
        let requests = std::iter::successors(self.grace.as_deref(), |it| it.outer.as_deref());
        for request in requests {
            request.is_made.store(true, Ordering::SeqCst);
        }
        let mut listener = self.listener();
        poll_fn(move |task| listener.poll(task))
    }

    pub(crate) fn has_asked_for_grace(&self) -> bool {
        let request = self.grace.as_deref();
        request.is_some_and(|request| request.is_made.load(Ordering::SeqCst))
    }

    /// When the tool's time is up, if it has a timeout.
    pub fn deadline(&self) -> Option<Instant> {
        self.deadline?
            .checked_add(self.time_lost().unwrap_or_default())
    }

    /// Adding to this moves the deadline, for time in which our own caller blocked the tool's thread.
    pub(crate) fn time_lost(&self) -> MutexGuard<'_, Option<Duration>> {
        let time_lost = &self.state.time_lost;
        time_lost.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn listener(&self) -> CancelListener<'_> {
        CancelListener {
            call: self,
            key: None,
            timer: None,
        }
    }

    /// Whether `cancel` was called. Unlike `is_cancelled`, this ignores the deadline.
    pub(crate) fn was_cancelled(&self) -> bool {
        self.state.cancellation.is_set.load(Ordering::SeqCst)
    }
}
