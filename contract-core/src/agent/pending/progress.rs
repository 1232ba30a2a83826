//! The states of a turn's calls while some of them run, and when those states are saved.

use std::convert::Infallible;
use std::future::{Ready, poll_fn, ready};
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use super::journal::Journal;
use super::schedule::Unfinished;
use super::state::CallState;
use crate::agent::toolset::Concurrency;

/// What a call's future gives.
pub(super) struct Ended {
    pub state: CallState,
    /// Whether later calls must wait for this one.
    pub holds_up: bool,
}

pub(super) struct TurnProgress<'s, W, S> {
    pub states: &'s mut [CallState],
    pub unfinished: Unfinished<W>,
    save: S,
    /// Whether a tool has ended since the last save began.
    has_unsaved_result: bool,
    /// The scripts that are running, by position. Each asks for saves of its own.
    scripts: Vec<(usize, Arc<Journal>)>,
}

pub(crate) fn save_nothing(_: &[CallState]) -> Ready<Result<(), Infallible>> {
    ready(Ok(()))
}

impl<'s, W, S, F, E> TurnProgress<'s, W, S>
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
            scripts: Vec::new(),
        }
    }

    /// Saves a script with the turn, until its call has ended.
    pub fn watch(&mut self, position: usize, journal: Arc<Journal>) {
        self.scripts.push((position, journal));
    }

    /// Saves the states. Running calls go on meanwhile, since `save` may wait for a lock that one
    /// of them holds.
    pub async fn save(&mut self) -> Result<(), E> {
        self.has_unsaved_result = false;
        let mut versions = Vec::new();
        for (position, journal) in &self.scripts {
            let entries = journal.lock();
            self.states[*position] = CallState::Script(Box::new(entries.script.clone()));
            versions.push((journal.clone(), entries.version));
        }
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
        .await?;
        for (journal, version) in versions {
            journal.lock().saved_version = version;
        }
        Ok(())
    }

    /// Waits until `is_enough`, or until no call runs. A result never waits unsaved for another
    /// call. If there is no wait, the save before the next call starts will have it.
    pub async fn wait_until(
        &mut self,
        is_enough: impl Fn(&Unfinished<W>) -> bool,
    ) -> Result<(), E> {
        while !is_enough(&self.unfinished) && self.unfinished.is_running() {
            if self.has_unsaved_result || self.script_wants_save() {
                self.save().await?;
            } else {
                self.wait_for_one().await;
            }
        }
        Ok(())
    }

    /// Lets the running calls end, and saves nothing.
    pub async fn drain(&mut self) {
        for (_, journal) in &self.scripts {
            journal.lock().is_save_refused = true;
        }
        while self.unfinished.is_running() {
            self.wait_for_one().await;
        }
    }

    fn script_wants_save(&self) -> bool {
        let mut journals = self.scripts.iter().map(|(_, journal)| journal);
        journals.any(|journal| journal.lock().wants_save())
    }

    /// Waits until a call ends, or a script wants to be saved.
    async fn wait_for_one(&mut self) {
        let ended = poll_fn(|task| match self.unfinished.poll_ended(task) {
            Poll::Pending if self.script_wants_save() => Poll::Ready(None),
            other => other,
        });
        if let Some(ended) = ended.await {
            self.record(ended);
        }
    }

    fn record(&mut self, (position, is_read_only, ended): (usize, bool, Ended)) {
        // A refusal comes out the same after a crash, so it is worth no save of its own.
        self.has_unsaved_result |= matches!(
            self.states[position],
            CallState::Started { .. } | CallState::Script(_)
        );
        self.scripts.retain(|(script, _)| *script != position);
        self.states[position] = ended.state;
        if ended.holds_up {
            self.unfinished.hold(is_read_only);
        }
    }
}
