//! Cancellation and deadlines, with no executor.

use std::cell::Cell;
use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use futures_timer::Delay;

use super::Call;

thread_local! {
    static CANCELLATION_WAITS: Cell<u64> = const { Cell::new(0) };
}

/// A count that rises whenever this thread makes or polls a `Call::cancelled` future.
///
/// If it rises while a tool is polled, that tool waits for its cancellation. A flag in the `Call`
/// could not tell the tool from its caller, from a task that it spawned, or from another tool that
/// shares the `Call`.
pub(crate) fn cancellation_waits() -> u64 {
    CANCELLATION_WAITS.get()
}

fn count_cancellation_wait() {
    CANCELLATION_WAITS.set(cancellation_waits().wrapping_add(1));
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
    /// A tool that has used this, as in a `select!`, is not dropped at that moment. It gets a
    /// [grace time](crate::Toolset::with_grace) in which to clean up and return. The outcome is
    /// `Cancelled` or `TimedOut`, whatever the tool returns. A task that the tool spawned may wait
    /// here too, but gains the tool no grace time.
    pub fn cancelled(&self) -> impl Future<Output = ()> + Send + Sync + '_ {
        // `select!` may not poll this branch, if another is ready first.
        count_cancellation_wait();
        let mut listener = self.listener();
        poll_fn(move |task| {
            count_cancellation_wait();
            listener.poll(task)
        })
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
