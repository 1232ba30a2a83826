//! A turn whose calls may wait for a person, across a restart.
//!
//! `run` takes the calls as far as they can go, `schedule` says when each may start, and `progress`
//! saves the turn while they run. `asked` decides on one call, be it a model's or a script's.
//! `script` runs a script's calls, and `journal` holds what is saved of them.

mod asked;
mod journal;
mod progress;
mod run;
mod saved;
mod schedule;
mod script;
mod shown;
mod state;
mod waiting;

use std::fmt;
use std::iter::repeat;
use std::sync::Arc;

use serde_json::Value;

pub(super) use self::progress::save_nothing;
pub(super) use self::run::TurnRun;
use self::shown::ShownCall;
pub(super) use self::state::CallState;
pub use self::waiting::{ApprovalError, Waiting, WaitsFor};
use crate::agent::provider::ToolCall;
use crate::agent::turn::Turn;
use crate::shape::MASK;
use crate::tools::hook::{ApprovalRule, ContextRule};
use crate::tools::outcome::Outcome;
use crate::tools::toolset::ArgsReader;
use crate::tools::{Call, Proposal, Toolset};

/// A [`Turn`], and how far each of its calls has come. Give it to [`Toolset::advance_saving`] until
/// that returns the results.
///
/// ```
/// use contract_core::prelude::*;
/// use contract_core::{Call, Pending};
/// use serde_json::json;
/// use std::future::ready;
///
/// /// Drain the pond.
/// #[tool]
/// fn drain(litres: u32) -> String { format!("{litres} litres gone") }
///
/// # pollster::block_on(async {
/// let tools = Toolset::new().with(drain_tool())?.with_approval(|call| call.definition().hints().may_destroy());
/// let turn = tools.read(Dialect::Anthropic, &json!({
///     "content": [{"type": "tool_use", "id": "1", "name": "drain", "input": {"litres": 40}}],
///     "stop_reason": "tool_use",
/// }))?;
///
/// let mut saved = String::new();
/// let save = |pending| ready(serde_json::to_string(&pending).map(|text| saved = text));
/// assert_eq!(tools.advance_saving(&(), &mut Pending::new(turn), &Call::new(), save).await?, None);
///
/// // Days later, in another process:
/// let mut pending: Pending = serde_json::from_str(&saved)?;
/// let waiting = &pending.waiting()[0];
/// assert_eq!((waiting.name(), waiting.arguments()), ("drain", &json!({"litres": 40})));
/// pending.approve(waiting.key())?;
/// let save = |pending| ready(serde_json::to_string(&pending).map(|text| saved = text));
/// let results = tools.advance_saving(&(), &mut pending, &Call::new(), save).await?.unwrap();
/// assert_eq!(results[0]["content"][0]["content"], "40 litres gone");
/// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
/// ```
///
/// # Saving
///
/// What is saved has a format version, and loads in every later release. Loading fails if it is
/// damaged or of a newer format. It holds the secrets that the model sent or a person edited in,
/// which the calls need, and no secret default.
///
/// Each copy runs its own approved calls, so let only one process advance a saved turn.
#[derive(Clone, PartialEq)]
#[doc(alias("DeferredToolRequests", "RunState", "interrupt", "human in the loop"))]
pub struct Pending {
    turn: Arc<Turn>,
    /// One for each of the turn's calls.
    states: Vec<CallState>,
}

impl Pending {
    /// A turn of which no call has run.
    #[must_use]
    pub fn new(turn: Turn) -> Self {
        let states = vec![CallState::New; turn.calls().len()];
        Self {
            turn: Arc::new(turn),
            states,
        }
    }

    /// The model's turn.
    #[must_use]
    pub fn turn(&self) -> &Turn {
        &self.turn
    }

    /// The calls that wait, in order, as they were left when the turn was last advanced.
    #[must_use]
    pub fn waiting(&self) -> Vec<Waiting> {
        let calls = self.states.iter().zip(self.turn.calls());
        let calls = calls.flat_map(|(state, call)| state.parts().into_iter().zip(repeat(call)));
        let waiting = calls.filter_map(|(state, call)| {
            let (shown, waits_for) = state.awaited()?;
            Some(Waiting {
                call: call.clone(),
                shown: shown.clone(),
                waits_for,
            })
        });
        waiting.collect()
    }

    /// Lets a waiting call run when the turn is next advanced, with the arguments that were shown.
    /// If its tool's contract has changed by then, the approval is void and the call waits again.
    ///
    /// # Errors
    /// If no call waits under this [key](Waiting::key), or the call is approved already and
    /// [waits for its tool](WaitsFor::Tool).
    pub fn approve(&mut self, key: &str) -> Result<(), ApprovalError> {
        match self.waiting_under(key)? {
            (state, shown, WaitsFor::Approval) => {
                *state = CallState::Approved(shown);
                Ok(())
            }
            (_, _, WaitsFor::Reply) => Ok(()),
            (_, shown, WaitsFor::Tool) => Err(ApprovalError::ToolIsAway(shown.name)),
        }
    }

    /// [`approve`](Self::approve), with `arguments` in place of the model's. They are checked now,
    /// and hooks see them when the call runs. The result tells the model what the call ran with.
    ///
    /// # Errors
    /// If no call waits under this key, its tool is not in `tools`, or the tool refuses the arguments.
    pub fn approve_edited<C: ?Sized>(
        &mut self,
        key: &str,
        arguments: &Value,
        tools: &Toolset<C>,
    ) -> Result<(), ApprovalError> {
        let (state, shown, _) = self.waiting_under(key)?;
        // A script's call may be to a tool that `prepare` keeps from direct callers.
        let (name, input) = (&shown.name, arguments.into());
        let prepared = match tools.prepare_tool(ArgsReader::Caller, tools.get(name), name, input) {
            Ok(prepared) => prepared,
            Err(Outcome::InvalidArguments(invalid)) => return Err(ApprovalError::Invalid(invalid)),
            Err(_) => return Err(ApprovalError::ToolIsAway(shown.name.clone())),
        };
        if !shown.has_contract_of(prepared.definition()) {
            return Err(ApprovalError::NotWaiting(key.to_owned()));
        }
        if has_mask(arguments) && !has_mask(&shown.arguments) && has_mask(&shown.masked) {
            return Err(ApprovalError::Masked);
        }
        let position = key
            .split_once('-')
            .and_then(|(start, _)| start.parse().ok());
        *state = CallState::Approved(ShownCall {
            is_edited: true,
            ..ShownCall::new(position.unwrap_or(0), &prepared, arguments.into())
        });
        Ok(())
    }

    /// Refuses a waiting call. The model reads `reason`.
    ///
    /// # Errors
    /// If no call waits under this [key](Waiting::key).
    pub fn deny(&mut self, key: &str, reason: &str) -> Result<(), ApprovalError> {
        let (state, ..) = self.waiting_under(key)?;
        *state = CallState::Denied(reason.to_owned());
        Ok(())
    }

    /// The state of the call that waits under `key`, what was shown of it, and why it waits.
    fn waiting_under(
        &mut self,
        key: &str,
    ) -> Result<(&mut CallState, ShownCall, WaitsFor), ApprovalError> {
        let mut states = self.states.iter_mut().flat_map(CallState::parts_mut);
        let found = states.find_map(|state| {
            let (shown, waits_for) = state.awaited().filter(|(shown, _)| shown.key == key)?;
            let shown = shown.clone();
            Some((state, shown, waits_for))
        });
        found.ok_or_else(|| ApprovalError::NotWaiting(key.to_owned()))
    }

    /// Gives each new call the result that `result_of` has for it, if any. Such a call never runs.
    pub(crate) fn finish_calls(&mut self, result_of: impl Fn(&Turn, &ToolCall) -> Option<Value>) {
        for (state, call) in self.states.iter_mut().zip(self.turn.calls()) {
            if let (CallState::New, Some(result)) = (&*state, result_of(&self.turn, call)) {
                *state = CallState::Finished(result);
            }
        }
    }

    fn results(&self) -> Option<Vec<Value>> {
        let results = self.states.iter().map(|state| match state {
            CallState::Finished(result) => Some(result.clone()),
            _ => None,
        });
        let results = results.collect::<Option<_>>()?;
        Some(self.turn.dialect().messages(results))
    }
}

fn has_mask(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_mask),
        Value::Object(entries) => entries.values().any(has_mask),
        other => other == MASK,
    }
}

impl fmt::Debug for Pending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending")
            .field("turn", &self.turn)
            .field("waiting", &self.waiting())
            .finish_non_exhaustive()
    }
}

/// Waiting for a person.
impl<C: ?Sized> Toolset<C> {
    /// Makes each call for which `needs_approval` is true wait for a person. Where nothing can
    /// wait, as in `call`, `answer_turn` and an MCP server, such a call is denied.
    #[must_use]
    #[doc(alias("requires_approval", "needsApproval"))]
    pub fn with_approval(
        mut self,
        needs_approval: impl Fn(&Proposal<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.hooks.push(Arc::new(ApprovalRule(needs_approval)));
        self
    }

    /// [`with_approval`](Self::with_approval), for a rule that looks at the context, such as the
    /// user's spending limit. [`prepare`](Self::prepare) has no context, so a call that is only
    /// prepared counts as needing approval until it is run.
    #[must_use]
    pub fn with_approval_in_context(
        mut self,
        needs_approval: impl Fn(&C, &Proposal<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.hooks.push(Arc::new(ContextRule(needs_approval)));
        self
    }

    /// Runs the calls of `pending` that can run now. Gives the messages to append once every call
    /// has its result, and `None` while some call is [waiting](Pending::waiting).
    ///
    /// `save` gets the turn before each call starts, as soon as one has ended, and at the end. So
    /// no call runs twice: one that was running at a crash gets a result which tells the model that
    /// its work may be partly done. Calls that have started go on while `save` waits, and time in
    /// which it blocks the thread does not count towards their timeouts.
    ///
    /// Each save holds the whole turn, so only its first 256 calls run. The model is told to make
    /// the others again.
    ///
    /// Concurrency and cancellation are those of [`answer_turn`](Self::answer_turn), and a call that
    /// waits counts as one that is still running.
    ///
    /// # Errors
    /// The first error of `save`. No further call starts. Those that are running finish first, and
    /// `pending` has their results.
    pub async fn advance_saving<F: Future<Output = Result<(), E>>, E>(
        &self,
        context: &C,
        pending: &mut Pending,
        call: &Call,
        mut save: impl FnMut(Pending) -> F,
    ) -> Result<Option<Vec<Value>>, E> {
        if let Some(turn) = pending.turn.unwrapped(self.catalog()) {
            pending.turn = Arc::new(turn);
        }
        let turn = &pending.turn;
        let run = TurnRun {
            tools: self,
            context,
            turn,
            call,
            can_wait: true,
        };
        let save = |states: &[CallState]| {
            save(Pending {
                turn: turn.clone(),
                states: states.to_vec(),
            })
        };
        run.advance(&mut pending.states, save).await?;
        Ok(pending.results())
    }
}
