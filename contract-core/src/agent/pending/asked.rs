//! One call that a model or its script asked for: whether it may run now, and what comes of it.

use super::shown::ShownCall;
use super::state::CallState;
use crate::decode::Input;
use crate::tools::outcome::Outcome;
use crate::tools::toolset::ArgsReader;
use crate::tools::{Call, Prepared, Tool, Toolset};

const INTERRUPTED: &str = "The call was interrupted, and its result is lost. Its work may be partly \
    or wholly done: check before you call it again.";

pub(super) struct AskedCall<'r, 'a, C: ?Sized> {
    pub tools: &'r Toolset<C>,
    pub context: &'r C,
    /// What was found under `name`.
    pub tool: Option<&'r Tool<C>>,
    pub name: &'a str,
    pub arguments: Input<'a>,
    /// The start of the key under which the call waits.
    pub position: usize,
    /// If false, a call that would wait for a person gets an error.
    pub can_wait: bool,
}

/// What to do with a call next.
pub(super) enum NextStep<'t, C: ?Sized> {
    Run(Runnable<'t, C>),
    /// Leave it in this state, in which it waits.
    Wait(CallState),
}

/// A call to take through the hooks and, unless it was refused, its tool.
pub(super) struct Runnable<'t, C: ?Sized> {
    pub prepared: Result<Prepared<'t, C>, Outcome>,
    /// What a person approved, if one did.
    pub approved: Option<ShownCall>,
}

impl<C: ?Sized> Runnable<'_, C> {
    /// The state that is saved while the call runs.
    pub fn started(&self) -> CallState {
        CallState::Started {
            note_of_edit: self.approved.as_ref().and_then(ShownCall::note_of_edit),
        }
    }
}

/// What came of a run.
pub(super) enum Ran {
    /// The call waits in this state, and is run again later.
    Waits(CallState),
    Ended {
        outcome: Outcome,
        /// The words for a model whose arguments a person has changed.
        note_of_edit: Option<String>,
    },
}

impl<C: ?Sized> NextStep<'_, C> {
    pub fn refuse(outcome: Outcome) -> Self {
        Self::Run(Runnable {
            prepared: Err(outcome),
            approved: None,
        })
    }
}

impl<'r, C: ?Sized> AskedCall<'r, '_, C> {
    pub fn next_step(&self, state: &CallState, is_cancelled: bool) -> NextStep<'r, C> {
        let (shown, is_approved) = match state {
            CallState::Denied(reason) => return NextStep::refuse(Outcome::Denied(reason.clone())),
            CallState::Started {
                note_of_edit: Some(note),
            } => {
                return NextStep::refuse(Outcome::ToolError(format!("{INTERRUPTED}\n{note}")));
            }
            CallState::Started { .. } | CallState::Finished(_) => {
                return NextStep::refuse(Outcome::ToolError(INTERRUPTED.into()));
            }
            CallState::Script(script) => return self.resumed(script.approved.as_ref()),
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
            if is_cancelled {
                NextStep::refuse(Outcome::Cancelled)
            } else {
                NextStep::Wait(state)
            }
        };
        let prepared = match (self.prepare(shown), shown) {
            (Ok(prepared), _) => prepared,
            // The tool was there when the call was shown. Its server may not have started this time.
            (Err(Outcome::UnknownTool { .. }), Some(shown)) if is_approved => {
                return wait(CallState::AwaitsTool(shown.clone()));
            }
            (Err(Outcome::UnknownTool { .. }), Some(_)) => return wait(state.clone()),
            (Err(outcome), _) => return NextStep::refuse(outcome),
        };
        match shown {
            Some(shown) if shown.matches(&prepared) && is_approved => NextStep::Run(Runnable {
                prepared: Ok(prepared.approve()),
                approved: Some(shown.clone()),
            }),
            Some(shown) if shown.matches(&prepared) => wait(state.clone()),
            // A call that has waited goes on waiting, even if its tool now claims to be harmless.
            _ if shown.is_some() || (self.can_wait && prepared.needs_approval()) => {
                wait(CallState::AwaitsApproval(ShownCall {
                    is_edited: shown.is_some_and(|shown| shown.is_edited),
                    ..ShownCall::new(self.position, &prepared, self.input(shown))
                }))
            }
            _ => NextStep::Run(Runnable {
                prepared: Ok(prepared),
                approved: None,
            }),
        }
    }

    /// A script that was allowed to begin goes on. Each of its calls is judged by itself.
    fn resumed(&self, approved: Option<&ShownCall>) -> NextStep<'r, C> {
        if self.tool.is_some_and(|tool| tool.config.runner.is_none()) {
            return NextStep::refuse(Outcome::ToolError(INTERRUPTED.into()));
        }
        NextStep::Run(Runnable {
            prepared: self.prepare(approved).map(Prepared::approve),
            approved: approved.cloned(),
        })
    }

    /// The arguments as they were sent, or as a person edited them.
    fn input<'a>(&'a self, shown: Option<&'a ShownCall>) -> Input<'a> {
        match shown {
            Some(shown) if shown.is_edited => Input::Value(&shown.arguments),
            _ => self.arguments,
        }
    }

    /// Prepares the arguments as they were sent, which keeps their repairs. If those no longer
    /// give what was `shown`, since a default is computed anew, prepares what was shown.
    fn prepare(&self, shown: Option<&ShownCall>) -> Result<Prepared<'r, C>, Outcome> {
        let reader = if self.can_wait {
            ArgsReader::Caller
        } else {
            ArgsReader::HooksOnly
        };
        let prepare = |input| self.tools.prepare_tool(reader, self.tool, self.name, input);
        let mut prepared = prepare(self.input(shown))?;
        if let Some(shown) = shown
            && shown.has_contract_of(prepared.definition())
            && !shown.matches(&prepared)
        {
            prepared = prepare(Input::Value(&shown.arguments)).unwrap_or(prepared);
        }
        Ok(prepared.in_context(self.context))
    }

    pub async fn run(&self, runnable: Runnable<'r, C>, call: &Call) -> Ran {
        let Runnable { prepared, approved } = runnable;
        let is_approved = approved.is_some();
        // Running consumes the arguments, which a call that is postponed has to show.
        let may_be_postponed = self.can_wait && call.has_host();
        let shown = approved.or_else(|| {
            let prepared = prepared.as_ref().ok().filter(|_| may_be_postponed)?;
            Some(ShownCall::new(self.position, prepared, self.arguments))
        });
        let outcome = self
            .tools
            .finish(self.context, self.name, prepared, Some(call))
            .await;
        match (outcome, shown) {
            (Outcome::Postponed, Some(shown)) => {
                Ran::Waits(CallState::Postponed { shown, is_approved })
            }
            (Outcome::Unavailable(_), Some(shown)) if is_approved => {
                Ran::Waits(CallState::AwaitsTool(shown))
            }
            (outcome, shown) => {
                let note_of_edit = shown.as_ref().and_then(ShownCall::note_of_edit);
                Ran::Ended {
                    outcome,
                    note_of_edit,
                }
            }
        }
    }
}
