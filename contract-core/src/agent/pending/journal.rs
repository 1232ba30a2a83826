//! What a script has done so far. Its runner, the calls that it makes and the saving of its turn
//! all share this, on one task.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use super::shown::ShownCall;
use super::state::CallState;
use crate::issue::Issue;
use crate::tools::Toolset;
use crate::tools::nested::{
    CallProgress, CallRecord, CallResult, Next, PartialArguments, RunnerScope,
};

/// A script as it is saved.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct ScriptState {
    /// What a person approved, if the script itself needed that.
    pub approved: Option<ShownCall>,
    /// The runner's own record, by which it replays the script.
    pub log: Vec<String>,
    pub calls: Vec<NestedCall>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct NestedCall {
    pub name: String,
    /// JSON text, as the script sent it.
    pub arguments: String,
    /// A finished call holds its [`stored_result`](crate::tools::nested::stored_result).
    pub state: CallState,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Phase {
    /// No call may start yet.
    #[default]
    Replaying,
    Running,
    /// The script has ended. Its calls go on, but none can wait.
    Finishing,
    /// No further call starts.
    Closed,
}

#[derive(Default)]
pub(crate) struct Journal {
    /// Whether this is saved with a turn. Only then can a call wait.
    pub(super) is_saved: bool,
    inner: Mutex<JournalState>,
}

#[derive(Default)]
pub(super) struct JournalState {
    pub script: ScriptState,
    pub phase: Phase,
    /// The calls that have ended, and that the runner has not seen yet.
    pub ended: VecDeque<usize>,
    /// The calls before this one have started, or wait.
    pub examined: usize,
    pub running: usize,
    pub has_waiting: bool,
    /// Counts the changes that must be saved, and how many of them are.
    pub version: u64,
    pub saved_version: u64,
    /// A save has failed, so nothing more may start.
    pub is_save_refused: bool,
}

impl Journal {
    pub(super) fn saved(script: ScriptState) -> Self {
        let entries = JournalState {
            script,
            ..JournalState::default()
        };
        Self {
            is_saved: true,
            inner: Mutex::new(entries),
        }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, JournalState> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl JournalState {
    pub fn wants_save(&self) -> bool {
        self.version > self.saved_version && !self.is_save_refused
    }

    pub fn may_start_calls(&self) -> bool {
        matches!(self.phase, Phase::Running | Phase::Finishing) && !self.is_save_refused
    }
}

pub(super) struct ScriptScope<'s, C: ?Sized> {
    pub tools: &'s Toolset<C>,
    pub journal: &'s Journal,
}

impl<C: ?Sized> RunnerScope for ScriptScope<'_, C> {
    fn check(&self, name: &str, arguments: &PartialArguments<'_>) -> Vec<Issue> {
        self.tools.certain_issues(name, arguments)
    }

    fn is_saved(&self) -> bool {
        self.journal.is_saved
    }

    fn log(&self) -> Vec<String> {
        self.journal.lock().script.log.clone()
    }

    fn record(&self, entry: String) {
        if self.journal.is_saved {
            self.journal.lock().script.log.push(entry);
        }
    }

    fn call(&self, number: usize, name: &str, arguments: String) -> bool {
        let calls = &mut self.journal.lock().script.calls;
        if let Some(earlier) = calls.get(number) {
            return earlier.name == name && earlier.arguments == arguments;
        }
        calls.push(NestedCall {
            name: name.to_owned(),
            arguments,
            state: CallState::New,
        });
        true
    }

    fn open(&self) {
        self.journal.lock().phase = Phase::Running;
    }

    fn close(&self, finishes_calls: bool) {
        let mut entries = self.journal.lock();
        entries.phase = match entries.phase {
            Phase::Running if finishes_calls => Phase::Finishing,
            _ => Phase::Closed,
        };
    }

    fn next(&self) -> Next {
        let mut entries = self.journal.lock();
        let has_new = entries.examined < entries.script.calls.len();
        match entries.ended.pop_front() {
            Some(number) => Next::Ended(number),
            None if entries.running > 0 || (has_new && entries.may_start_calls()) => Next::Running,
            None if entries.has_waiting || entries.is_save_refused => Next::Waiting,
            None => Next::Idle,
        }
    }

    fn take_result(&self, number: usize) -> Option<CallResult> {
        match &mut self.journal.lock().script.calls.get_mut(number)?.state {
            CallState::Finished(stored) if self.journal.is_saved => {
                Some(CallResult::take_from(&mut stored.clone()))
            }
            CallState::Finished(stored) => Some(CallResult::take_from(stored)),
            _ => None,
        }
    }

    fn calls(&self) -> Vec<CallRecord> {
        let record = |call: &NestedCall| CallRecord {
            name: call.name.clone(),
            progress: call.progress(),
            has_result: matches!(call.state, CallState::Finished(_)),
        };
        self.journal
            .lock()
            .script
            .calls
            .iter()
            .map(record)
            .collect()
    }

    fn masked_arguments(&self, number: usize) -> String {
        let entries = self.journal.lock();
        let masked = entries.script.calls.get(number).and_then(|call| {
            let arguments: Value = serde_json::from_str(&call.arguments).ok()?;
            Some(
                self.tools
                    .get(&call.name)?
                    .definition
                    .input()
                    .masked(&arguments),
            )
        });
        masked.map_or_else(|| "{…}".to_owned(), |masked| masked.to_string())
    }
}

impl NestedCall {
    pub(super) fn progress(&self) -> CallProgress {
        match &self.state {
            CallState::Finished(stored) => CallProgress::of_stored(stored),
            CallState::Started { .. } => CallProgress::MayHaveRun,
            _ => CallProgress::NotRun,
        }
    }
}
