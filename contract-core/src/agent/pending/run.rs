//! Takes the calls of one turn as far as they can go.

use super::progress::{Ended, Progress};
use super::shown::ShownCall;
use super::state::CallState;
use crate::agent::turn::Turn;
use crate::decode::Input;
use crate::tools::content::Content;
use crate::tools::outcome::Outcome;
use crate::tools::toolset::ArgsReader;
use crate::tools::{Call, Prepared, Toolset};

const INTERRUPTED: &str = "The call was interrupted, and its result is lost. Its work may be partly \
    or wholly done: check before you call it again.";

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

/// What to do with a call next.
enum NextStep<'t, C: ?Sized> {
    /// Take it through the hooks and, unless it was refused, its tool.
    Run {
        prepared: Result<Prepared<'t, C>, Outcome>,
        /// What a person approved, if one did.
        approved: Option<ShownCall>,
    },
    /// Leave it in this state, in which it waits.
    Wait(CallState),
}

impl<C: ?Sized> NextStep<'_, C> {
    fn refuse(outcome: Outcome) -> Self {
        Self::Run {
            prepared: Err(outcome),
            approved: None,
        }
    }
}

impl<'r, C: ?Sized> TurnRun<'r, C> {
    pub async fn advance<F: Future<Output = Result<(), E>>, E>(
        &self,
        states: &mut [CallState],
        save: impl FnMut(&[CallState]) -> F,
    ) -> Result<(), E> {
        let mut progress = Progress::new(states, self.tools.settings.concurrency, save);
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
                    NextStep::Run { .. } if !may_start => progress.unfinished.hold(is_read_only),
                    NextStep::Run { prepared, approved } => {
                        // A refused call does nothing, so a crash must not leave it as perhaps done.
                        if prepared.is_ok() {
                            let state = &mut progress.states[position];
                            let before = std::mem::replace(state, CallState::Started);
                            if let Err(error) = progress.save().await {
                                progress.states[position] = before;
                                return Err(error);
                            }
                        }
                        let key = self.turn.key_of_call(position);
                        let call = self.call.for_call_in_turn(asked.id(), key);
                        let work = self.run(position, prepared, approved, call.clone());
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

    fn next_step(&self, position: usize, state: &CallState) -> NextStep<'r, C> {
        let (shown, is_approved) = match state {
            CallState::Denied(reason) => return NextStep::refuse(Outcome::Denied(reason.clone())),
            CallState::Started | CallState::Finished(_) => {
                return NextStep::refuse(Outcome::ToolError(INTERRUPTED.into()));
            }
            CallState::New if self.can_wait && position >= MAX_SAVED_CALLS => {
                return NextStep::refuse(Outcome::Denied(format!(
                    "Only the first {MAX_SAVED_CALLS} calls of a turn run. Make this one again."
                )));
            }
            CallState::New
            | CallState::Postponed {
                is_approved: false, ..
            } => (None, false),
            CallState::AwaitsApproval(shown) => (Some(shown), false),
            CallState::Approved(shown)
            | CallState::AwaitsTool(shown)
            | CallState::Postponed {
                shown,
                is_approved: true,
            } => (Some(shown), true),
        };
        let wait = |state| {
            if self.call.is_cancelled() {
                NextStep::refuse(Outcome::Cancelled)
            } else {
                NextStep::Wait(state)
            }
        };
        let prepared = match (self.prepare(position, shown), shown) {
            (Ok(prepared), _) => prepared,
            // The tool was there when the call was shown. Its server may not have started this time.
            (Err(Outcome::UnknownTool { .. }), Some(shown)) if is_approved => {
                return wait(CallState::AwaitsTool(shown.clone()));
            }
            (Err(Outcome::UnknownTool { .. }), Some(_)) => return wait(state.clone()),
            (Err(outcome), _) => return NextStep::refuse(outcome),
        };
        match shown {
            Some(shown) if shown.matches(&prepared) && is_approved => NextStep::Run {
                prepared: Ok(prepared.approve()),
                approved: Some(shown.clone()),
            },
            Some(shown) if shown.matches(&prepared) => wait(state.clone()),
            // A call that has waited goes on waiting, even if its tool now claims to be harmless.
            _ if shown.is_some() || (self.can_wait && prepared.needs_approval()) => {
                wait(CallState::AwaitsApproval(ShownCall {
                    is_edited: shown.is_some_and(|shown| shown.is_edited),
                    ..ShownCall::new(position, &prepared, self.input(position, shown))
                }))
            }
            _ => NextStep::Run {
                prepared: Ok(prepared),
                approved: None,
            },
        }
    }

    /// The arguments as the model sent them, or as a person edited them.
    fn input<'a>(&'a self, position: usize, shown: Option<&'a ShownCall>) -> Input<'a> {
        match shown {
            Some(shown) if shown.is_edited => Input::Value(&shown.arguments),
            _ => self.turn.calls()[position].arguments(),
        }
    }

    /// Prepares the arguments as they were sent, which keeps their repairs. If those no longer
    /// give what was `shown`, since a default is computed anew, prepares what was shown.
    fn prepare(
        &self,
        position: usize,
        shown: Option<&ShownCall>,
    ) -> Result<Prepared<'r, C>, Outcome> {
        let asked = &self.turn.calls()[position];
        let tool = self.tools.tool_for_model(self.turn.dialect(), asked);
        let reader = if self.can_wait {
            ArgsReader::Caller
        } else {
            ArgsReader::HooksOnly
        };
        let prepare = |input| self.tools.prepare_tool(reader, tool, asked.name(), input);
        let mut prepared = prepare(self.input(position, shown))?;
        if let Some(shown) = shown
            && shown.has_contract_of(prepared.definition())
            && !shown.matches(&prepared)
        {
            prepared = prepare(Input::Value(&shown.arguments)).unwrap_or(prepared);
        }
        Ok(prepared.in_context(self.context))
    }

    async fn run(
        &self,
        position: usize,
        prepared: Result<Prepared<'r, C>, Outcome>,
        approved: Option<ShownCall>,
        call: Call,
    ) -> Ended {
        let (asked, dialect) = (&self.turn.calls()[position], self.turn.dialect());
        let lacks_approval = prepared.as_ref().is_ok_and(Prepared::needs_approval);
        let is_approved = approved.is_some();
        // Running consumes the arguments, which a call that is postponed has to show.
        let may_be_postponed = self.can_wait && call.has_host();
        let shown = approved.or_else(|| {
            let prepared = prepared.as_ref().ok().filter(|_| may_be_postponed)?;
            Some(ShownCall::new(position, prepared, asked.arguments()))
        });
        let outcome = self
            .tools
            .finish(self.context, asked.name(), prepared, Some(&call))
            .await;
        let is_postponed = matches!(outcome, Outcome::Postponed);
        let state = match (outcome, shown) {
            (Outcome::Postponed, Some(shown)) => CallState::Postponed { shown, is_approved },
            (Outcome::Unavailable(_), Some(shown)) if is_approved => CallState::AwaitsTool(shown),
            (mut outcome, shown) => {
                if let Some(shown) = shown.filter(|shown| shown.is_edited) {
                    outcome = with_note_of_edit(outcome, &shown);
                }
                CallState::Finished(dialect.result(asked, &outcome))
            }
        };
        Ended {
            holds_up: state.awaited().is_some()
                || (!self.can_wait && (is_postponed || lacks_approval)),
            state,
        }
    }
}

/// The history has the model's own arguments, so without a note it would believe that those ran.
fn with_note_of_edit(mut outcome: Outcome, shown: &ShownCall) -> Outcome {
    let note = format!("The user changed the call's arguments to {}.", shown.masked);
    match outcome {
        Outcome::Success { ref mut output, .. } => {
            let extras = output.extras.get_or_insert_default();
            extras.content.push(Content::text(note));
            outcome
        }
        error => Outcome::ToolError(format!("{}\n{note}", error.text())),
    }
}
