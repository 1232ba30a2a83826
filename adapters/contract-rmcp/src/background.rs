//! Calls that run on after their request has ended, which a server lets finish before it exits.

use std::sync::atomic::{AtomicUsize, Ordering};

use contract_core::{BoxFuture, Outcome};

static RUNNING: AtomicUsize = AtomicUsize::new(0);

struct Counted;

impl Drop for Counted {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Runs `work` to its end, whether or not anything waits for the outcome.
pub(crate) fn spawn(
    work: impl Future<Output = Outcome> + Send + 'static,
) -> BoxFuture<'static, Outcome> {
    RUNNING.fetch_add(1, Ordering::Relaxed);
    let counted = Counted;
    let task = tokio::spawn(async move {
        let _counted = counted;
        work.await
    });
    Box::pin(async { task.await.unwrap_or(Outcome::Cancelled) })
}

#[cfg(feature = "stdio")]
pub(crate) fn is_idle() -> bool {
    RUNNING.load(Ordering::Relaxed) == 0
}
