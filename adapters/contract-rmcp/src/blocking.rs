//! Runs sync tools on tokio's blocking threads.
//!
//! `spawn_blocking` for each call wakes or starts a thread for each, which costs more than a quick
//! tool does. Here a thread takes jobs until none is left. While any job waits, one more thread is
//! on its way, so a slow job holds up no other.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use contract_core::{Outcome, Running};
use tokio::sync::oneshot;

use crate::lock;

type Job = Box<dyn FnOnce() -> Outcome + Send>;
type Jobs = VecDeque<(Job, oneshot::Sender<Outcome>)>;

#[derive(Clone, Default)]
pub(crate) struct Threads(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    jobs: Jobs,
    is_help_coming: bool,
}

/// A thread that was sent for. It is dropped when that arrives, or by a runtime that shuts down.
struct Summons(Threads);

impl Drop for Summons {
    fn drop(&mut self) {
        lock(&self.0.0).is_help_coming = false;
    }
}

impl Threads {
    pub fn run(&self, job: Job) -> Running<'static, Outcome> {
        let (done, outcome) = oneshot::channel();
        self.change(|jobs| jobs.push_back((job, done)));
        Box::pin(async { outcome.await.unwrap_or(Outcome::Cancelled) })
    }

    fn change<T>(&self, change: impl FnOnce(&mut Jobs) -> T) -> T {
        let mut queue = lock(&self.0);
        let result = change(&mut queue.jobs);
        if !queue.jobs.is_empty() && !queue.is_help_coming {
            queue.is_help_coming = true;
            drop(queue);
            let summons = Summons(self.clone());
            tokio::task::spawn_blocking(move || {
                let threads = summons.0.clone();
                drop(summons);
                while let Some((job, done)) = threads.change(VecDeque::pop_front) {
                    drop(done.send(job()));
                }
            });
        }
        result
    }
}
