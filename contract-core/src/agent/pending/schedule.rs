//! Decides when a call of a turn may start, and polls the calls that have.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;

use crate::agent::toolset::Concurrency;

/// The earlier calls of a turn that have not finished.
pub(super) struct Unfinished<F> {
    concurrency: Concurrency,
    /// Each running call: its position, whether its tool is read-only, and its future.
    running: Vec<(usize, bool, Pin<Box<F>>)>,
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

    pub fn start(&mut self, position: usize, is_read_only: bool, work: F) {
        self.writers += usize::from(!is_read_only);
        self.running.push((position, is_read_only, Box::pin(work)));
    }

    pub fn hold(&mut self, is_read_only: bool) {
        self.writers += usize::from(!is_read_only);
        self.held += 1;
    }

    /// Waits for a running call to end, and gives its position. `None` if no call is running.
    pub async fn next_ended(&mut self) -> Option<(usize, F::Output)> {
        poll_fn(|task| {
            for at in 0..self.running.len() {
                if let Poll::Ready(output) = self.running[at].2.as_mut().poll(task) {
                    let (position, is_read_only, _) = self.running.remove(at);
                    self.writers -= usize::from(!is_read_only);
                    return Poll::Ready(Some((position, output)));
                }
            }
            if self.running.is_empty() {
                Poll::Ready(None)
            } else {
                Poll::Pending
            }
        })
        .await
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
