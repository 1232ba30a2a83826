//! The pool of threads that runs sync tools.
//!
//! tokio's blocking pool does not fit. A runtime waits for its blocking threads when it shuts down,
//! so one stuck tool would keep the process alive; and stuck tools would take the threads that
//! `tokio::fs` needs. It also wakes a thread for every job, which costs more than a quick tool does.
//!
//! Here a thread takes jobs until none is left. While any job waits, one more thread is on its way,
//! so a slow job holds up no other job.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use contract_core::{BoxFuture, Outcome};
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, SemaphorePermit, oneshot};
use tokio::time::timeout;

use crate::lock;

/// How many sync tools may run at once in a process.
const MAX_THREADS: u32 = 512;
/// How long a call waits for one of those threads before it is refused.
const MAX_WAIT: Duration = Duration::from_millis(500);
/// A thread ends after this long without a job.
const IDLE_LIFETIME: Duration = Duration::from_secs(10);

static PERMITS: Semaphore = Semaphore::const_new(MAX_THREADS as usize);
static WAKE: Condvar = Condvar::new();
static QUEUE: Mutex<Queue> = Mutex::new(Queue {
    jobs: VecDeque::new(),
    idle_threads: 0,
    is_thread_coming: false,
});

struct Queue {
    jobs: VecDeque<Job>,
    idle_threads: usize,
    /// A thread has been woken or started, and has not looked at the queue yet.
    is_thread_coming: bool,
}

struct Job {
    work: Box<dyn FnOnce() + Send>,
    /// The tool may use the runtime of its call, as it could on tokio's own blocking threads.
    runtime: Handle,
    _reservation: Reservation,
}

/// The right to one of the threads, for one job.
pub(crate) struct Reservation {
    _permit: SemaphorePermit<'static>,
}

impl Reservation {
    /// `None` if all the threads stay busy for a while.
    pub async fn soon() -> Option<Self> {
        match PERMITS.try_acquire() {
            Ok(permit) => Some(Self { _permit: permit }),
            Err(_) => Box::pin(timeout(MAX_WAIT, Self::eventually())).await.ok(),
        }
    }

    pub async fn eventually() -> Self {
        let permit = PERMITS.acquire().await.expect("nothing closes `PERMITS`");
        Self { _permit: permit }
    }

    /// `None` if the system has no thread to give.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let (reply_to, result) = oneshot::channel();
        submit(Job {
            work: Box::new(move || drop(reply_to.send(work()))),
            runtime: Handle::current(),
            _reservation: self,
        });
        result.await.ok()
    }
}

pub(crate) fn run(tool: Box<dyn FnOnce() -> Outcome + Send>) -> BoxFuture<'static, Outcome> {
    Box::pin(async {
        match Reservation::soon().await {
            Some(thread) => thread.run(tool).await.unwrap_or_else(busy),
            None => busy(),
        }
    })
}

/// Waits until no sync tool is running.
#[cfg(feature = "stdio")]
pub(crate) async fn all_finished() {
    while PERMITS.available_permits() < MAX_THREADS as usize {
        // Acquiring every permit would make the calls of any other server in this process wait.
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

pub(crate) fn busy() -> Outcome {
    Outcome::ToolError(format!(
        "The server is busy with too many other calls (at most {MAX_THREADS} at once), so this one did not run. Try again later."
    ))
}

fn submit(job: Job) {
    let mut queue = lock(&QUEUE);
    queue.jobs.push_back(job);
    send_thread_if_needed(queue);
}

fn send_thread_if_needed(mut queue: MutexGuard<'_, Queue>) {
    if queue.jobs.is_empty() || queue.is_thread_coming {
        return;
    }
    queue.is_thread_coming = true;
    let has_idle_thread = queue.idle_threads > 0;
    drop(queue);
    if has_idle_thread {
        return WAKE.notify_one();
    }
    let builder = thread::Builder::new().name("sync-tool".into());
    if builder.spawn(work).is_err() {
        // The system has no more threads. Dropping the waiting jobs refuses their calls.
        let mut queue = lock(&QUEUE);
        queue.is_thread_coming = false;
        queue.jobs.clear();
    }
}

fn work() {
    let mut queue = lock(&QUEUE);
    loop {
        queue.is_thread_coming = false;
        while let Some(job) = queue.jobs.pop_front() {
            send_thread_if_needed(queue);
            job.run();
            queue = lock(&QUEUE);
        }
        queue.idle_threads += 1;
        let woken = WAKE.wait_timeout(queue, IDLE_LIFETIME);
        let wait;
        (queue, wait) = woken.unwrap_or_else(PoisonError::into_inner);
        queue.idle_threads -= 1;
        if wait.timed_out() && queue.jobs.is_empty() {
            queue.is_thread_coming = false;
            return;
        }
    }
}

impl Job {
    fn run(self) {
        let _entered = self.runtime.enter();
        (self.work)();
    }
}
