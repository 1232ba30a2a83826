//! Runs an adopted tool to its end, off the runtime's threads.
//!
//! rmcp never drops a tool half way, so a tool that was written for it may rely on that. And rmcp
//! gives every tool as a future, also one that blocks. So each poll is a job for the pool of sync
//! tools: a tool that is stuck holds up no other call, and one that awaits holds no thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use contract_core::{__adapter, BoxFuture, Outcome};
use tokio::sync::Notify;

use crate::{background, blocking};

#[derive(Default)]
struct Woken(Notify);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.notify_one();
    }
}

pub(crate) fn spawn(work: BoxFuture<'static, Outcome>) -> BoxFuture<'static, Outcome> {
    background::spawn(drive(work))
}

async fn drive(mut work: BoxFuture<'static, Outcome>) -> Outcome {
    let Some(mut thread) = blocking::Reservation::soon().await else {
        return blocking::busy();
    };
    let woken = Arc::<Woken>::default();
    loop {
        let waker = Waker::from(woken.clone());
        let polled = thread.run(move || {
            let poll = || work.as_mut().poll(&mut Context::from_waker(&waker));
            match catch_unwind(AssertUnwindSafe(poll)) {
                Ok(Poll::Pending) => Err(work),
                Ok(Poll::Ready(outcome)) => Ok(outcome),
                Err(payload) => Ok(__adapter::panic_outcome(payload)),
            }
        });
        work = match polled.await {
            Some(Ok(outcome)) => return outcome,
            Some(Err(unfinished)) => unfinished,
            None => return Outcome::ToolError("The server has no thread for this call.".into()),
        };
        woken.0.notified().await;
        // A tool that has begun is never refused.
        thread = blocking::Reservation::eventually().await;
    }
}
