//! Runs a script's runner, and beside it the calls that the script asks for.
//!
//! Each of those takes the path of a model's own call. In a turn that is saved, it is saved as
//! started before it starts, and may wait for a person.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;

use serde_json::Value;

use super::asked::{AskedCall, NextStep, Ran};
use super::journal::{Journal, NestedCall, Phase, ScriptScope};
use super::schedule::Unfinished;
use super::state::CallState;
use crate::decode::Input;
use crate::tools::handler::ErasedArgs;
use crate::tools::nested::{Runner, stored_result};
use crate::tools::outcome::Outcome;
use crate::tools::supervise::{CatchPanic, panic_outcome};
use crate::tools::{Call, Tool, Toolset};

/// The calls of one script.
struct ScriptRun<'r, C: ?Sized> {
    tools: &'r Toolset<C>,
    context: &'r C,
    journal: &'r Journal,
}

impl<C: ?Sized> Toolset<C> {
    /// If `call` is cancelled, this drops the runner at once, and ends when its calls have.
    pub(crate) async fn run_script(
        &self,
        context: &C,
        runner: &dyn Runner,
        arguments: ErasedArgs,
        call: &Call,
    ) -> Outcome {
        let arguments = arguments.value.downcast().map_or(Value::Null, |it| *it);
        let journal = call.journal::<Journal>().unwrap_or_default();
        let (tools, journal) = (self, &*journal);
        let scope = ScriptScope { tools, journal };
        let run = ScriptRun {
            tools,
            context,
            journal,
        };
        let mut script = Some(CatchPanic::start(|| runner.run(arguments, &scope)));
        let mut outcome = Outcome::Cancelled;
        let mut unfinished = Unfinished::new(self.settings.concurrency);
        let mut listener = call.listener();
        poll_fn(|task| {
            loop {
                if listener.poll(task).is_ready() {
                    script = None;
                }
                if let Some(Poll::Ready(ended)) = script.as_mut().map(|it| Pin::new(it).poll(task))
                {
                    (script, outcome) = (None, ended.unwrap_or_else(panic_outcome));
                }
                if script.is_none() {
                    journal.lock().phase = Phase::Closed;
                }
                let mut has_moved = false;
                while let Some(number) = run.next_to_start(&mut unfinished, &mut has_moved) {
                    let child = call.for_call_in_script(number);
                    let work = run.run(number, child.clone());
                    unfinished.start(number, run.is_read_only(number), child, work);
                }
                while let Poll::Ready(Some((number, is_read_only, state))) =
                    unfinished.poll_ended(task)
                {
                    if !matches!(state, CallState::Finished(_)) {
                        unfinished.hold(is_read_only);
                    }
                    run.record(number, state);
                    has_moved = true;
                }
                if script.is_none() && !unfinished.is_running() {
                    return Poll::Ready(());
                }
                if !has_moved {
                    return Poll::Pending;
                }
            }
        })
        .await;
        outcome
    }

    /// The tool that a script reaches by this name.
    pub(super) fn tool_for_script(&self, name: &str) -> Option<&Tool<C>> {
        self.get(name)
            .filter(|tool| tool.definition.is_for_scripts())
    }
}

impl<'r, C: ?Sized> ScriptRun<'r, C> {
    fn is_read_only(&self, number: usize) -> bool {
        let entries = self.journal.lock();
        let tool = self
            .tools
            .tool_for_script(&entries.script.calls[number].name);
        tool.is_some_and(|tool| tool.definition.hints().read_only == Some(true))
    }

    fn asked<'a>(&self, call: &'a NestedCall, number: usize) -> AskedCall<'r, 'a, C> {
        AskedCall {
            tools: self.tools,
            context: self.context,
            tool: self.tools.tool_for_script(&call.name),
            name: &call.name,
            arguments: Input::Text(&call.arguments),
            position: number,
            can_wait: self.journal.is_saved,
        }
    }

    /// Goes through the new calls in their order, up to one that may start now.
    fn next_to_start<F: Future>(
        &self,
        unfinished: &mut Unfinished<F>,
        has_moved: &mut bool,
    ) -> Option<usize> {
        loop {
            let mut entries = self.journal.lock();
            let number = entries.examined;
            // Results that the script does not take must not pile up.
            if !entries.may_start_calls() || !entries.ended.is_empty() {
                return None;
            }
            if let CallState::Finished(_) = entries.script.calls.get(number)?.state {
                (entries.examined, *has_moved) = (number + 1, true);
                continue;
            }
            drop(entries);
            let is_read_only = self.is_read_only(number);
            let may_start = unfinished.lets_start(is_read_only);
            if !may_start && unfinished.is_running() {
                return None;
            }
            (self.journal.lock().examined, *has_moved) = (number + 1, true);
            if may_start {
                self.journal.lock().running += 1;
                return Some(number);
            }
            // It is behind a call that waits. If it needs a person too, they see both at once.
            unfinished.hold(is_read_only);
            let call = self.journal.lock().script.calls[number].clone();
            if let NextStep::Wait(state) = self.asked(&call, number).next_step(&call.state, false) {
                self.journal.lock().script.calls[number].state = state;
            }
        }
    }

    /// Gives the call's next state.
    async fn run(&self, number: usize, child: Call) -> CallState {
        let call = self.journal.lock().script.calls[number].clone();
        let asked = self.asked(&call, number);
        let runnable = match asked.next_step(&call.state, false) {
            NextStep::Wait(state) => return state,
            NextStep::Run(runnable) => runnable,
        };
        if runnable.prepared.is_ok() && !self.save_as_started(number, runnable.started()).await {
            return call.state.clone();
        }
        let prepared = runnable.prepared.as_ref().ok();
        let note_of_keys = prepared.and_then(|it| it.proposal.note());
        match asked.run(runnable, &child).await {
            Ran::Waits(state) => state,
            Ran::Ended {
                outcome,
                note_of_edit,
            } => {
                let notes = note_of_keys.into_iter().chain(note_of_edit);
                let notes = notes.map(|note| format!("{}: {note}", call.name)).collect();
                let tool = asked.tool.map(Tool::definition);
                CallState::Finished(stored_result(tool, outcome, child.has_started(), notes))
            }
        }
    }

    /// Gives false if the save failed. The turn polls its calls after each save, so no waker is needed.
    async fn save_as_started(&self, number: usize, started: CallState) -> bool {
        let version = {
            let mut entries = self.journal.lock();
            entries.script.calls[number].state = started;
            entries.version += u64::from(self.journal.is_saved);
            entries.version
        };
        poll_fn(|_| match self.journal.lock() {
            entries if entries.saved_version >= version => Poll::Ready(true),
            entries if entries.is_save_refused => Poll::Ready(false),
            _ => Poll::Pending,
        })
        .await
    }

    fn record(&self, number: usize, state: CallState) {
        let mut entries = self.journal.lock();
        entries.running -= 1;
        if let CallState::Finished(_) = state {
            entries.ended.push_back(number);
            entries.version += u64::from(self.journal.is_saved);
        } else {
            entries.has_waiting = true;
        }
        entries.script.calls[number].state = state;
    }
}
