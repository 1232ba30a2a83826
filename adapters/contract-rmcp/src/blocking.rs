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

type SyncTool = Box<dyn FnOnce() -> Outcome + Send>;

struct Job {
    tool: SyncTool,
    /// The tool may use the runtime of its call, as it could on tokio's own blocking threads.
    runtime: Handle,
    reply_to: oneshot::Sender<Outcome>,
    _permit: SemaphorePermit<'static>,
}

pub(crate) fn run(tool: SyncTool) -> BoxFuture<'static, Outcome> {
    Box::pin(async {
        let permit = match PERMITS.try_acquire() {
            Ok(permit) => permit,
            Err(_) => match Box::pin(timeout(MAX_WAIT, PERMITS.acquire())).await {
                Ok(Ok(permit)) => permit,
                _ => return busy(),
            },
        };
        let (reply_to, outcome) = oneshot::channel();
        submit(Job {
            tool,
            runtime: Handle::current(),
            reply_to,
            _permit: permit,
        });
        outcome.await.unwrap_or_else(|_| busy())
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

fn busy() -> Outcome {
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
        drop(self.reply_to.send((self.tool)()));
    }
}
