//! Takes the calls of one turn as far as they can go.

use std::convert::Infallible;
use std::future::{Ready, ready};

use super::schedule::Unfinished;
use super::state::{CallState, ShownCall};
use crate::agent::provider::ToolCall;
use crate::agent::turn::Turn;
use crate::tools::outcome::Outcome;
use crate::tools::toolset::ArgsReader;
use crate::tools::{Call, Prepared, Toolset};

const INTERRUPTED: &str = "The call was interrupted, and its result is lost. Its work may be partly \
    or wholly done: check before you call it again.";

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
    /// Take it through the hooks and, unless it was refused, its tool. `is_approved` tells whether
    /// a person approved it.
    Run {
        prepared: Result<Prepared<'t, C>, Outcome>,
        is_approved: bool,
    },
    AskForApproval(ShownCall),
}

/// A call's state after a run, and whether later calls must wait for it.
type AfterRun = (CallState, bool);

pub(crate) fn save_nothing(_: &[CallState]) -> Ready<Result<(), Infallible>> {
    ready(Ok(()))
}

impl<'r, C: ?Sized> TurnRun<'r, C> {
    pub async fn advance<F: Future<Output = Result<(), E>>, E>(
        &self,
        states: &mut [CallState],
        mut save: impl FnMut(&[CallState]) -> F,
    ) -> Result<(), E> {
        let mut unfinished = Unfinished::new(self.tools.settings.concurrency);
        // The last round starts no call, and waits for the calls that still run.
        for position in 0..=states.len() {
            let state = states.get(position);
            if let Some(CallState::Finished(_)) = state {
                continue;
            }
            let is_read_only = state.map(|_| self.is_read_only(position));
            while !is_read_only.is_some_and(|is_read_only| unfinished.lets_start(is_read_only))
                && let Some((ended, (state, holds_up))) = unfinished.next_ended().await
            {
                states[ended] = state;
                if holds_up {
                    unfinished.hold(self.is_read_only(ended));
                }
                save(states).await?;
            }
            let Some(is_read_only) = is_read_only else {
                break;
            };
            match self.next_step(position, &states[position]) {
                NextStep::AskForApproval(shown) => {
                    states[position] = CallState::AwaitsApproval(shown);
                    unfinished.hold(is_read_only);
                }
                NextStep::Run { .. }
                    if !unfinished.lets_start(is_read_only) && !self.call.is_cancelled() =>
                {
                    unfinished.hold(is_read_only);
                }
                NextStep::Run {
                    prepared,
                    is_approved,
                } => {
                    let before = std::mem::replace(&mut states[position], CallState::Started);
                    if let Err(error) = save(states).await {
                        states[position] = before;
                        return Err(error);
                    }
                    unfinished.start(
                        position,
                        is_read_only,
                        self.run(position, prepared, is_approved),
                    );
                }
            }
        }
        save(states).await
    }

    fn is_read_only(&self, position: usize) -> bool {
        let asked = &self.turn.calls()[position];
        let tool = self.tools.catalog().get_for_model(asked.name());
        tool.is_some_and(|tool| tool.hints().read_only == Some(true))
    }

    fn next_step(&self, position: usize, state: &CallState) -> NextStep<'r, C> {
        let asked = &self.turn.calls()[position];
        let refused = |outcome| NextStep::Run {
            prepared: Err(outcome),
            is_approved: false,
        };
        let (approved, was_asked_about) = match state {
            CallState::Denied(reason) => return refused(Outcome::Denied(reason.clone())),
            CallState::Started | CallState::Finished(_) => {
                return refused(Outcome::ToolError(INTERRUPTED.into()));
            }
            CallState::New
            | CallState::Postponed {
                is_approved: false, ..
            } => (None, None),
            CallState::AwaitsApproval(shown) => (None, Some(shown)),
            CallState::Approved(shown)
            | CallState::Postponed {
                shown,
                is_approved: true,
            } => (Some(shown), Some(shown)),
        };
        let prepared = match self.prepare(asked, was_asked_about) {
            Ok(prepared) => prepared,
            Err(outcome) => return refused(outcome),
        };
        if approved.is_some_and(|shown| shown.matches(&prepared)) {
            return NextStep::Run {
                prepared: Ok(prepared.approve()),
                is_approved: true,
            };
        }
        // A call that has waited goes on waiting, even if its tool now claims to be harmless.
        let must_wait = self.can_wait && (prepared.needs_approval() || was_asked_about.is_some());
        match must_wait {
            true if self.call.is_cancelled() => refused(Outcome::Cancelled),
            true => NextStep::AskForApproval(ShownCall::of(&prepared)),
            false => NextStep::Run {
                prepared: Ok(prepared),
                is_approved: false,
            },
        }
    }

    /// Prepares the arguments as they were sent, which keeps their repairs. If those no longer
    /// give what was `shown`, since a default is computed anew, prepares what was shown.
    fn prepare(
        &self,
        asked: &ToolCall,
        shown: Option<&ShownCall>,
    ) -> Result<Prepared<'r, C>, Outcome> {
        let tool = self.tools.tool_for_model(self.turn.dialect(), asked);
        let reader = if self.can_wait {
            ArgsReader::Caller
        } else {
            ArgsReader::HooksOnly
        };
        let prepare = |input| self.tools.prepare_tool(reader, tool, asked.name(), input);
        let prepared = prepare(asked.arguments())?;
        match shown.filter(|shown| shown.has_contract_of(&prepared) && !shown.matches(&prepared)) {
            Some(shown) => prepare((&shown.arguments).into()).or(Ok(prepared)),
            None => Ok(prepared),
        }
    }

    async fn run(
        &self,
        position: usize,
        prepared: Result<Prepared<'r, C>, Outcome>,
        is_approved: bool,
    ) -> AfterRun {
        let (asked, dialect) = (&self.turn.calls()[position], self.turn.dialect());
        let lacks_approval = prepared.as_ref().is_ok_and(Prepared::needs_approval);
        // Running consumes the arguments, which a call that is postponed has to show.
        let may_be_postponed = self.can_wait && self.call.has_host();
        let shown = prepared
            .as_ref()
            .ok()
            .filter(|_| may_be_postponed)
            .map(|prepared| ShownCall::of(prepared));
        let call = self.call.for_call_in_turn(asked.id());
        let outcome = self
            .tools
            .finish(self.context, asked.name(), prepared, Some(&call))
            .await;
        let is_postponed = matches!(outcome, Outcome::Postponed);
        match shown.filter(|_| is_postponed) {
            Some(shown) => (CallState::Postponed { shown, is_approved }, true),
            None => {
                let result = self.tools.result_for_model(dialect, asked, &outcome);
                (
                    CallState::Finished(result),
                    !self.can_wait && (is_postponed || lacks_approval),
                )
            }
        }
    }
}
