//! Runs a user's future: catches its panics, and stops it when its call ends.

use std::any::Any;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_timer::Delay;

use super::{BoxFuture, Call};
use crate::tools::outcome::Outcome;

/// The longest grace time, since a `Delay` panics if its end does not fit in an `Instant`.
const A_YEAR: Duration = Duration::from_secs(365 * 24 * 60 * 60);

pub(crate) type PanicPayload = Box<dyn Any + Send>;

pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, PanicPayload> {
    catch_unwind(AssertUnwindSafe(work))
}

pub(crate) fn panic_outcome(payload: PanicPayload) -> Outcome {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let message = formatted.or(payload.downcast_ref::<&str>().copied());
    Outcome::Panic(message.unwrap_or("(no message)").to_owned())
}

/// A tool's or a hook's future. A panic while it is polled becomes an `Err`, and a panic while it
/// is dropped is ignored.
pub(crate) struct CatchPanic<'a, T>(Option<BoxFuture<'a, T>>);

impl<'a, T> CatchPanic<'a, T> {
    pub fn new(work: BoxFuture<'a, T>) -> Self {
        Self(Some(work))
    }

    /// Makes the future with `start`, which may panic too.
    pub fn start(start: impl FnOnce() -> BoxFuture<'a, T>) -> Self
    where
        T: 'a,
    {
        let rethrow = |payload| -> BoxFuture<'a, T> {
            Box::pin(async { std::panic::resume_unwind(payload) })
        };
        Self::new(catch_panic(start).unwrap_or_else(rethrow))
    }
}

impl<T> Future for CatchPanic<'_, T> {
    type Output = Result<T, PanicPayload>;

    fn poll(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Self::Output> {
        let work = self.0.as_mut().expect("only `drop` takes the future");
        match catch_panic(|| work.as_mut().poll(task)) {
            Ok(step) => step.map(Ok),
            Err(payload) => Poll::Ready(Err(payload)),
        }
    }
}

impl<T> Drop for CatchPanic<'_, T> {
    fn drop(&mut self) {
        // The call already has its outcome, and the panic hook has reported the message.
        drop(catch_panic(|| self.0 = None));
    }
}

/// Runs `work`, or gives `None` once the call is cancelled, out of time or postponed.
///
/// Work that has called `Call::cancelled` first gets `grace` to finish.
pub(crate) fn until_call_ends<'a, T>(
    mut work: CatchPanic<'a, T>,
    call: &'a Call,
    grace: Duration,
) -> impl Future<Output = Option<Result<T, PanicPayload>>> {
    let mut listener = call.listener();
    let mut grace_timer = None;
    poll_fn(move |task| {
        if grace_timer.is_none() {
            if !call.is_cancelled() {
                if let Poll::Ready(result) = Pin::new(&mut work).poll(task) {
                    return Poll::Ready(Some(result));
                }
                if call.is_postponed() {
                    return Poll::Ready(None);
                }
                if call.is_placeholder() || listener.poll(task).is_pending() {
                    return Poll::Pending;
                }
            }
            if !call.has_asked_for_grace() || grace.is_zero() {
                return Poll::Ready(None);
            }
        }
        let timer = grace_timer.get_or_insert_with(|| Delay::new(grace.min(A_YEAR)));
        let has_finished = Pin::new(&mut work).poll(task).is_ready();
        if has_finished || call.is_postponed() || Pin::new(timer).poll(task).is_ready() {
            Poll::Ready(None)
        } else {
            Poll::Pending
        }
    })
}
