//! Writes lines to a pipe without ever waiting for its reader.

use std::io::Write;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{mem, thread};

/// The backlog is updated after each piece of this size, so that a slow reader shows progress.
const PIECE: usize = 1 << 16;

#[cfg(unix)]
pub trait Pipe: Write + std::os::fd::AsFd + Send + 'static {}
#[cfg(unix)]
impl<T: Write + std::os::fd::AsFd + Send + 'static> Pipe for T {}
#[cfg(not(unix))]
pub trait Pipe: Write + Send + 'static {}
#[cfg(not(unix))]
impl<T: Write + Send + 'static> Pipe for T {}

/// A line goes straight into the pipe if it fits, which saves waking a thread. Otherwise it waits
/// in a queue, which a thread empties.
#[derive(Clone)]
pub struct Outbox(Arc<(Mutex<Queue>, Condvar)>);

#[derive(Default)]
struct Queue {
    /// `None` while the thread is writing, and once the pipe is closed.
    pipe: Option<Box<dyn Pipe>>,
    waiting: Vec<u8>,
    being_written: usize,
    is_closed: bool,
}

impl Queue {
    fn backlog(&self) -> usize {
        self.waiting.len() + self.being_written
    }
}

impl Outbox {
    pub fn new(pipe: impl Pipe) -> Self {
        let queue = Queue {
            pipe: Some(Box::new(pipe)),
            ..Queue::default()
        };
        let outbox = Self(Arc::new((Mutex::new(queue), Condvar::new())));
        let writer = outbox.clone();
        thread::spawn(move || writer.drain());
        outbox
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_while(&self, condition: impl FnMut(&mut Queue) -> bool) -> MutexGuard<'_, Queue> {
        let woken = self.0.1.wait_while(self.queue(), condition);
        woken.unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a line break if the line has none. After the pipe is closed, the line is dropped.
    pub fn send(&self, line: impl AsRef<[u8]>) {
        let (line, queue) = (line.as_ref(), &mut *self.queue());
        if queue.is_closed {
            return;
        }
        queue.waiting.extend_from_slice(line);
        if !line.ends_with(b"\n") {
            queue.waiting.push(b'\n');
        }
        if let Some(pipe) = &mut queue.pipe
            && has_room(&**pipe, queue.waiting.len())
            && pipe.write_all(&queue.waiting).is_ok()
        {
            queue.waiting.clear();
        } else {
            self.0.1.notify_all();
        }
    }

    fn drain(&self) {
        loop {
            let mut queue = self.wait_while(|queue| queue.waiting.is_empty() && !queue.is_closed);
            let Some(mut pipe) = queue.pipe.take().filter(|_| !queue.waiting.is_empty()) else {
                return;
            };
            let bytes = mem::take(&mut queue.waiting);
            queue.being_written = bytes.len();
            drop(queue);
            let written = bytes.chunks(PIECE).try_for_each(|piece| {
                pipe.write_all(piece)
                    .map(|()| self.queue().being_written -= piece.len())
            });
            let mut queue = self.queue();
            queue.being_written = 0;
            match written {
                Ok(()) => queue.pipe = Some(pipe),
                Err(_) => (queue.is_closed, queue.waiting) = (true, Vec::new()),
            }
            self.0.1.notify_all();
        }
    }

    /// How many bytes are not in the pipe yet.
    pub fn backlog(&self) -> usize {
        self.queue().backlog()
    }

    pub fn wait_for_backlog_under(&self, bytes: usize) {
        drop(self.wait_while(|queue| queue.backlog() >= bytes));
    }

    /// Waits until the backlog is under `bytes`, but no longer than `timeout`. Returns the backlog.
    pub fn backlog_after_waiting(&self, bytes: usize, timeout: Duration) -> usize {
        let is_full = |queue: &mut Queue| queue.backlog() >= bytes;
        let woken = self.0.1.wait_timeout_while(self.queue(), timeout, is_full);
        woken.unwrap_or_else(PoisonError::into_inner).0.backlog()
    }

    /// Closes the pipe after what is queued.
    pub fn close(&self) {
        self.queue().is_closed = true;
        self.0.1.notify_all();
    }

    /// Whether [`close`](Self::close) was called, or the reader has closed its end.
    pub fn is_closed(&self) -> bool {
        self.queue().is_closed
    }
}

/// A pipe that is ready for writing takes `PIPE_BUF` bytes without blocking.
#[cfg(unix)]
fn has_room(pipe: &dyn Pipe, bytes: usize) -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    const PIPE_BUF: usize = if cfg!(target_os = "linux") { 4096 } else { 512 };
    let mut polled = [PollFd::from_borrowed_fd(pipe.as_fd(), PollFlags::OUT)];
    bytes <= PIPE_BUF
        && poll(&mut polled, Some(&Timespec::default())).is_ok()
        && polled[0].revents() == PollFlags::OUT
}

#[cfg(not(unix))]
fn has_room(_: &dyn Pipe, _: usize) -> bool {
    false
}
