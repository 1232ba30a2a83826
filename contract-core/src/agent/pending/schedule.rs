//! Decides when a call of a turn may start, and polls the calls that have.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Instant;

use crate::agent::toolset::Concurrency;
use crate::tools::Call;

struct RunningCall<F> {
    position: usize,
    is_read_only: bool,
    call: Call,
    work: Pin<Box<F>>,
}

/// The earlier calls of a turn that have not finished.
pub(super) struct Unfinished<F> {
    concurrency: Concurrency,
    running: Vec<RunningCall<F>>,
    /// How many calls cannot go on: they wait for a person, or for a call that does.
    held: usize,
    /// How many running and held calls are to a tool that is not read-only.
    writers: usize,
}

impl<F: Future> Unfinished<F> {
    pub fn new(concurrency: Concurrency) -> Self {
        Self {
            concurrency,
            running: Vec::new(),
            held: 0,
            writers: 0,
        }
    }

    pub fn lets_start(&self, is_read_only: bool) -> bool {
        let count = self.running.len() + self.held;
        count == 0
            || match self.concurrency {
                Concurrency::OneAtATime => false,
                Concurrency::UpTo(bound) => count < bound,
                Concurrency::ReadOnlyUpTo(bound) => {
                    count < bound && is_read_only && self.writers == 0
                }
            }
    }

    pub fn start(&mut self, position: usize, is_read_only: bool, call: Call, work: F) {
        self.writers += usize::from(!is_read_only);
        self.running.push(RunningCall {
            position,
            is_read_only,
            call,
            work: Box::pin(work),
        });
    }

    pub fn is_running(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn hold(&mut self, is_read_only: bool) {
        self.writers += usize::from(!is_read_only);
        self.held += 1;
    }

    /// Gives a call that has ended: its position, whether its tool is read-only, and its output.
    /// `None` if no call is running.
    pub fn poll_ended(&mut self, task: &mut Context<'_>) -> Poll<Option<(usize, bool, F::Output)>> {
        for at in 0..self.running.len() {
            if let Poll::Ready(output) = self.running[at].work.as_mut().poll(task) {
                let ended = self.running.remove(at);
                self.writers -= usize::from(!ended.is_read_only);
                return Poll::Ready(Some((ended.position, ended.is_read_only, output)));
            }
        }
        if self.is_running() {
            Poll::Pending
        } else {
            Poll::Ready(None)
        }
    }

    /// Does `work`, and moves the deadlines of the running calls by the time that it took: they
    /// share this thread, and could not go on.
    pub fn off_the_clock<T>(&self, work: impl FnOnce() -> T) -> T {
        // Reading the clock panics in a browser, so it is read only for a call that has a timeout.
        let has_timeout = |running: &RunningCall<F>| running.call.time_lost().is_some();
        let start = self.running.iter().any(has_timeout).then(Instant::now);
        let output = work();
        if let Some(taken) = start.map(|start| start.elapsed()) {
            for running in &self.running {
                if let Some(time_lost) = &mut *running.call.time_lost() {
                    *time_lost += taken;
                }
            }
        }
        output
    }
}

#[cfg(test)]
mod tests {
    use std::future::Ready;

    use super::{Concurrency, Unfinished};

    /// Whether a reader and a writer may start behind one held call.
    fn behind(concurrency: Concurrency, held_is_read_only: bool) -> [bool; 2] {
        let mut unfinished = Unfinished::<Ready<()>>::new(concurrency);
        unfinished.hold(held_is_read_only);
        [true, false].map(|is_read_only| unfinished.lets_start(is_read_only))
    }

    #[test]
    fn a_held_call_counts_as_a_running_one() {
        assert_eq!(behind(Concurrency::OneAtATime, true), [false, false]);
        assert_eq!(behind(Concurrency::UpTo(1), true), [false, false]);
        assert_eq!(behind(Concurrency::UpTo(2), false), [true, true]);
        assert_eq!(behind(Concurrency::ReadOnlyUpTo(2), true), [true, false]);
        assert_eq!(behind(Concurrency::ReadOnlyUpTo(2), false), [false, false]);
    }
}
