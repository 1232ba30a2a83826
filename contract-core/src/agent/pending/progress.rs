//! The states of a turn's calls while some of them run, and when those states are saved.

use std::convert::Infallible;
use std::future::{Ready, poll_fn, ready};
use std::pin::pin;
use std::task::Poll;

use super::schedule::Unfinished;
use super::state::CallState;
use crate::agent::toolset::Concurrency;

/// What a call's future gives.
pub(super) struct Ended {
    pub state: CallState,
    /// Whether later calls must wait for this one.
    pub holds_up: bool,
}

pub(super) struct Progress<'s, W, S> {
    pub states: &'s mut [CallState],
    pub unfinished: Unfinished<W>,
    save: S,
    /// Whether a tool has ended since the last save began.
    has_unsaved_result: bool,
}

pub(crate) fn save_nothing(_: &[CallState]) -> Ready<Result<(), Infallible>> {
    ready(Ok(()))
}

impl<'s, W, S, F, E> Progress<'s, W, S>
where
    W: Future<Output = Ended>,
    S: FnMut(&[CallState]) -> F,
    F: Future<Output = Result<(), E>>,
{
    pub fn new(states: &'s mut [CallState], concurrency: Concurrency, save: S) -> Self {
        Self {
            states,
            unfinished: Unfinished::new(concurrency),
            save,
            has_unsaved_result: false,
        }
    }

    /// Saves the states. Running calls go on meanwhile, since `save` may wait for a lock that one
    /// of them holds.
    pub async fn save(&mut self) -> Result<(), E> {
        self.has_unsaved_result = false;
        let mut saving = pin!(self.unfinished.off_the_clock(|| (self.save)(self.states)));
        poll_fn(|task| {
            let saved = self.unfinished.off_the_clock(|| saving.as_mut().poll(task));
            if saved.is_pending() {
                while let Poll::Ready(Some(ended)) = self.unfinished.poll_ended(task) {
                    self.record(ended);
                }
            }
            saved
        })
        .await
    }

    /// Waits until `is_enough`, or until no call runs. A result never waits unsaved for another
    /// call. If there is no wait, the save before the next call starts will have it.
    pub async fn wait_until(
        &mut self,
        is_enough: impl Fn(&Unfinished<W>) -> bool,
    ) -> Result<(), E> {
        while !is_enough(&self.unfinished) && self.unfinished.is_running() {
            if self.has_unsaved_result {
                self.save().await?;
            } else {
                self.wait_for_one().await;
            }
        }
        Ok(())
    }

    /// Lets the running calls end, and saves nothing.
    pub async fn drain(&mut self) {
        while self.unfinished.is_running() {
            self.wait_for_one().await;
        }
    }

    async fn wait_for_one(&mut self) {
        if let Some(ended) = poll_fn(|task| self.unfinished.poll_ended(task)).await {
            self.record(ended);
        }
    }

    fn record(&mut self, (position, is_read_only, ended): (usize, bool, Ended)) {
        // A refusal comes out the same after a crash, so it is worth no save of its own.
        self.has_unsaved_result |= matches!(self.states[position], CallState::Started);
        self.states[position] = ended.state;
        if ended.holds_up {
            self.unfinished.hold(is_read_only);
        }
    }
}
