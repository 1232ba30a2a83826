//! Takes the calls of one turn as far as they can go.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::asked::{AskedCall, NextStep, Ran, Runnable};
use super::journal::{Journal, ScriptState};
use super::progress::{Ended, TurnProgress};
use super::state::CallState;
use crate::agent::turn::Turn;
use crate::tools::content::Content;
use crate::tools::outcome::Outcome;
use crate::tools::{Call, Prepared, Toolset, nested};

/// The most calls that run of a turn that is saved. The whole turn is saved for each, so without a
/// limit the time would grow with the square of their number.
const MAX_SAVED_CALLS: usize = 256;

pub(crate) struct TurnRun<'r, C: ?Sized> {
    pub tools: &'r Toolset<C>,
    pub context: &'r C,
    pub turn: &'r Turn,
    pub call: &'r Call,
    /// If false, a call that would wait for a person gets an error. It still holds up later calls.
    pub can_wait: bool,
}

impl<'r, C: ?Sized> TurnRun<'r, C> {
    pub async fn advance<F: Future<Output = Result<(), E>>, E>(
        &self,
        states: &mut [CallState],
        save: impl FnMut(&[CallState]) -> F,
    ) -> Result<(), E> {
        let mut progress = TurnProgress::new(states, self.tools.settings.concurrency, save);
        let started = async {
            for (position, asked) in self.turn.calls().iter().enumerate() {
                if let CallState::Finished(_) = progress.states[position] {
                    continue;
                }
                let is_read_only = self.is_read_only(asked.name());
                progress
                    .wait_until(|unfinished| unfinished.lets_start(is_read_only))
                    .await?;
                let may_start =
                    progress.unfinished.lets_start(is_read_only) || self.call.is_cancelled();
                match self.next_step(position, &progress.states[position]) {
                    NextStep::Wait(state) => {
                        progress.states[position] = state;
                        progress.unfinished.hold(is_read_only);
                    }
                    NextStep::Run(_) if !may_start => progress.unfinished.hold(is_read_only),
                    NextStep::Run(runnable) => {
                        let journal = self.journal_for(&runnable, &progress.states[position]);
                        if let Some(journal) = &journal {
                            // Its calls are saved as they start, and until then it can run again.
                            progress.watch(position, journal.clone());
                        } else if runnable.prepared.is_ok() {
                            // A refused call does nothing, so it is never left as perhaps done.
                            let state = &mut progress.states[position];
                            let before = std::mem::replace(state, runnable.started());
                            if let Err(error) = progress.save().await {
                                progress.states[position] = before;
                                return Err(error);
                            }
                        }
                        let key = self.turn.key_of_call(position);
                        let call = self.call.for_call_in_turn(asked.id(), key);
                        let work = self.run(position, runnable, journal, call.clone());
                        progress
                            .unfinished
                            .start(position, is_read_only, call, work);
                    }
                }
            }
            progress.wait_until(|_| false).await
        };
        if let Err(error) = started.await {
            progress.drain().await;
            return Err(error);
        }
        progress.save().await
    }

    fn is_read_only(&self, name: &str) -> bool {
        let tool = self.tools.catalog().get_for_model(name);
        tool.is_some_and(|tool| tool.hints().read_only == Some(true))
    }

    fn asked(&self, position: usize) -> AskedCall<'r, 'r, C> {
        let asked = &self.turn.calls()[position];
        AskedCall {
            tools: self.tools,
            context: self.context,
            tool: self.tools.tool_for_model(self.turn.dialect(), asked),
            name: asked.name(),
            arguments: asked.arguments(),
            position,
            can_wait: self.can_wait,
        }
    }

    fn next_step(&self, position: usize, state: &CallState) -> NextStep<'r, C> {
        let is_cancelled = self.call.is_cancelled();
        match state {
            CallState::New if self.can_wait && position >= MAX_SAVED_CALLS => {
                NextStep::refuse(Outcome::Denied(format!(
                    "Only the first {MAX_SAVED_CALLS} calls of a turn run. Make this one again."
                )))
            }
            CallState::Script(script) if !is_cancelled && self.lacks_tools_of(script) => {
                let mut script = script.clone();
                for call in &mut script.calls {
                    if let CallState::Approved(shown) = &call.state {
                        call.state = CallState::AwaitsTool(shown.clone());
                    }
                }
                NextStep::Wait(CallState::Script(script))
            }
            _ => self.asked(position).next_step(state, is_cancelled),
        }
    }

    /// Whether a script must go on waiting, since a server of its tools has not started this time.
    fn lacks_tools_of(&self, script: &ScriptState) -> bool {
        let has_waited = |state: &CallState| {
            state.awaited().is_some() || matches!(state, CallState::Approved(_))
        };
        let calls = || script.calls.iter();
        calls().any(|call| has_waited(&call.state))
            && calls().any(|call| self.tools.tool_for_script(&call.name).is_none())
    }

    /// The journal of a script that is saved with this turn.
    fn journal_for(&self, runnable: &Runnable<'r, C>, state: &CallState) -> Option<Arc<Journal>> {
        let is_script = |prepared: &Prepared<'r, C>| prepared.tool.config.runner.is_some();
        let script = match state {
            CallState::Script(script) => ScriptState::clone(script),
            _ if self.can_wait && runnable.prepared.as_ref().is_ok_and(is_script) => ScriptState {
                approved: runnable.approved.clone(),
                ..ScriptState::default()
            },
            _ => return None,
        };
        Some(Arc::new(Journal::saved(script)))
    }

    async fn run(
        &self,
        position: usize,
        runnable: Runnable<'r, C>,
        journal: Option<Arc<Journal>>,
        call: Call,
    ) -> Ended {
        let lacks_approval = runnable
            .prepared
            .as_ref()
            .is_ok_and(Prepared::needs_approval);
        if let Some(journal) = &journal {
            call.set_journal(journal.clone());
        }
        let ran = self.asked(position).run(runnable, &call).await;
        let script = journal.map(|journal| std::mem::take(&mut journal.lock().script));
        let script = script.filter(|script| !script.log.is_empty());
        let is_postponed = matches!(
            ran,
            Ran::Waits(_)
                | Ran::Ended {
                    outcome: Outcome::Postponed,
                    ..
                }
        );
        let state = match (ran, script) {
            (_, Some(script)) if is_postponed => CallState::Script(Box::new(script)),
            (Ran::Waits(state), _) => state,
            (
                Ran::Ended {
                    mut outcome,
                    note_of_edit,
                },
                script,
            ) => {
                let note_of_calls = script.and_then(|script| note_of_calls(&script, &outcome));
                for note in note_of_calls.into_iter().chain(note_of_edit) {
                    outcome = with_note(outcome, note);
                }
                let asked = &self.turn.calls()[position];
                CallState::Finished(self.turn.dialect().result(asked, &outcome))
            }
        };
        Ended {
            holds_up: !matches!(state, CallState::Finished(_))
                || (!self.can_wait && (is_postponed || lacks_approval)),
            state,
        }
    }
}

/// A script that was cancelled, or refused when it was resumed, gives no account of its own.
fn note_of_calls(script: &ScriptState, outcome: &Outcome) -> Option<String> {
    let made = script
        .calls
        .iter()
        .filter(|call| call.progress() != nested::CallProgress::NotRun);
    let names: BTreeSet<_> = made.map(|call| call.name.as_str()).collect();
    let names: Vec<_> = names.into_iter().collect();
    let has_account = matches!(outcome, Outcome::Success { .. } | Outcome::Failed(_));
    (!has_account && !names.is_empty())
        .then(|| format!("The script had already called {}.", names.join(", ")))
}

fn with_note(mut outcome: Outcome, note: String) -> Outcome {
    match outcome {
        Outcome::Success { ref mut output, .. } => {
            let extras = output.extras.get_or_insert_default();
            extras.content.push(Content::text(note));
            outcome
        }
        error => Outcome::ToolError(format!("{}\n{note}", error.text())),
    }
}
