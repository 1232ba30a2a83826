//! A turn whose calls may wait for a person, across a restart.

mod run;
mod saved;
mod schedule;
mod state;

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

pub(super) use self::run::{TurnRun, save_nothing};
pub(super) use self::state::CallState;
use self::state::ShownCall;
use crate::agent::provider::ToolCall;
use crate::agent::turn::Turn;
use crate::issue::quote;
use crate::tools::hook::ApprovalRule;
use crate::tools::{Call, Proposal, Toolset};

/// A [`Turn`], and how far each of its calls has come. Give it to [`Toolset::advance`] until that
/// returns the results. (A [`PendingCall`](crate::PendingCall) is unrelated: it is still streaming in.)
///
/// ```
/// use contract_core::prelude::*;
/// use contract_core::{Call, Pending};
/// use serde_json::json;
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
/// let mut pending = Pending::new(turn);
/// assert_eq!(tools.advance(&(), &mut pending, &Call::new()).await, None);
/// let saved = serde_json::to_string(&pending)?;
///
/// // Days later, in another process:
/// let mut pending: Pending = serde_json::from_str(&saved)?;
/// let waiting = &pending.waiting()[0];
/// assert_eq!((waiting.name(), waiting.arguments()), ("drain", &json!({"litres": 40})));
/// pending.approve(waiting.key())?;
/// let results = tools.advance(&(), &mut pending, &Call::new()).await.unwrap();
/// assert_eq!(results[0]["content"][0]["content"], "40 litres gone");
/// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
/// ```
///
/// # Saving
///
/// What is saved has a format version, and loads in every later release. Loading fails if it is
/// damaged or of a newer format. It holds the calls' arguments as they were sent, secrets included.
///
/// Each copy runs its own approved calls, so let only one process advance a saved turn.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias("DeferredToolRequests", "RunState", "interrupt", "human in the loop"))]
pub struct Pending {
    turn: Arc<Turn>,
    /// One for each of the turn's calls.
    states: Vec<CallState>,
}

/// A call that waits for a person: what to show, and the key to answer under.
///
/// ```
/// # use contract_core::Pending;
/// fn show(pending: &Pending) {
///     for waiting in pending.waiting() {
///         println!("{}: {} {}", waiting.key(), waiting.name(), waiting.masked_arguments());
///     }
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Waiting {
    key: String,
    call: ToolCall,
    shown: ShownCall,
    needs_approval: bool,
}

impl Waiting {
    /// What [`Pending::approve`] and [`Pending::deny`] take. It stands for this call with exactly
    /// these arguments and this contract, so it can be sent to a person and back.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The call as the model made it.
    pub fn call(&self) -> &ToolCall {
        &self.call
    }

    /// The tool's own name, which a listing may have replaced for the model.
    pub fn name(&self) -> &str {
        &self.shown.name
    }

    /// What the tool will get; see [`Proposal::arguments`].
    pub fn arguments(&self) -> &Value {
        &self.shown.arguments
    }

    /// The [arguments](Self::arguments) with each `secret` value masked.
    pub fn masked_arguments(&self) -> &Value {
        &self.shown.masked
    }

    /// False if the call waits for something else: its tool or a hook [asked](Call::ask) a question,
    /// and the host postponed it. The next `advance` runs such a call again from its start.
    pub fn needs_approval(&self) -> bool {
        self.needs_approval
    }
}

/// A key under which no call waits: the call was already decided, or its tool has changed since.
///
/// ```
/// # use contract_core::{Dialect, Pending};
/// # let turn = Dialect::Anthropic.read(&serde_json::json!({"content": []})).unwrap();
/// let error = Pending::new(turn).approve("0-stale").unwrap_err();
/// assert!(error.to_string().starts_with(r#"no call waits under the key "0-stale""#));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NotWaiting(String);

impl fmt::Display for NotWaiting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "no call waits under the key {}: it was decided, or its tool has changed",
            quote(&self.0)
        )
    }
}

impl std::error::Error for NotWaiting {}

impl Pending {
    /// A turn of which no call has run.
    pub fn new(turn: Turn) -> Self {
        let states = vec![CallState::New; turn.calls().len()];
        Self {
            turn: Arc::new(turn),
            states,
        }
    }

    /// The model's turn.
    pub fn turn(&self) -> &Turn {
        &self.turn
    }

    /// The calls that wait for a person, in order, as the last `advance` left them.
    pub fn waiting(&self) -> Vec<Waiting> {
        let calls = self.states.iter().zip(self.turn.calls()).enumerate();
        let waiting = calls.filter_map(|(position, (state, call))| {
            let shown = state.awaited()?;
            Some(Waiting {
                key: shown.key(position),
                call: call.clone(),
                shown: shown.clone(),
                needs_approval: matches!(state, CallState::AwaitsApproval(_)),
            })
        });
        waiting.collect()
    }

    /// Lets a waiting call run at the next `advance`, with the arguments that were shown. If its
    /// tool's contract has changed by then, the approval is void and the call waits again.
    ///
    /// # Errors
    /// If no call waits under this [key](Waiting::key).
    pub fn approve(&mut self, key: &str) -> Result<(), NotWaiting> {
        let state = self.waiting_under(key)?;
        if let CallState::AwaitsApproval(shown) = state {
            *state = CallState::Approved(shown.clone());
        }
        Ok(())
    }

    /// Refuses a waiting call. The model reads `reason`.
    ///
    /// # Errors
    /// If no call waits under this [key](Waiting::key).
    pub fn deny(&mut self, key: &str, reason: &str) -> Result<(), NotWaiting> {
        *self.waiting_under(key)? = CallState::Denied(reason.to_owned());
        Ok(())
    }

    fn waiting_under(&mut self, key: &str) -> Result<&mut CallState, NotWaiting> {
        let position = key
            .split_once('-')
            .and_then(|(position, _)| position.parse().ok());
        let found = position.and_then(|position: usize| {
            let state = self.states.get_mut(position)?;
            (state.awaited()?.key(position) == key).then_some(state)
        });
        found.ok_or_else(|| NotWaiting(key.to_owned()))
    }

    fn results(&self) -> Option<Vec<Value>> {
        let results = self.states.iter().map(|state| match state {
            CallState::Finished(result) => Some(result.clone()),
            _ => None,
        });
        Some(
            self.turn
                .dialect()
                .messages(results.collect::<Option<_>>()?),
        )
    }
}

/// Waiting for a person.
impl<C: ?Sized> Toolset<C> {
    /// Makes each call for which `needs_approval` is true wait for a person, in [`advance`](Self::advance).
    /// Where nothing can wait, as in `call`, `answer_turn` and an MCP server, such a call is denied.
    #[must_use]
    #[doc(alias("requires_approval", "needsApproval"))]
    pub fn with_approval(
        mut self,
        needs_approval: impl Fn(&Proposal<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.hooks.push(Arc::new(ApprovalRule(needs_approval)));
        self
    }

    /// Runs the calls of `pending` that can run now. Gives the messages to append once every call
    /// has its result, and `None` while some call is [waiting](Pending::waiting).
    ///
    /// Concurrency and cancellation are those of [`answer_turn`](Self::answer_turn), and a call that
    /// waits counts as one that is still running. A finished call never runs again.
    ///
    /// If the process dies in here, the saved turn does not know which calls had started, and they
    /// run again when it is advanced. [`advance_saving`](Self::advance_saving) prevents that.
    pub async fn advance(
        &self,
        context: &C,
        pending: &mut Pending,
        call: &Call,
    ) -> Option<Vec<Value>> {
        let run = TurnRun {
            tools: self,
            context,
            turn: &pending.turn,
            call,
            can_wait: true,
        };
        let Ok(()) = run.advance(&mut pending.states, save_nothing).await;
        pending.results()
    }

    /// [`advance`](Self::advance), which gives `save` the turn before each call starts and after
    /// each change. No call then runs twice: one that was running at a crash gets a result which
    /// tells the model that its work may be partly done.
    ///
    /// # Errors
    /// The first error of `save`. No further call starts, and the running calls are dropped.
    pub async fn advance_saving<F: Future<Output = Result<(), E>>, E>(
        &self,
        context: &C,
        pending: &mut Pending,
        call: &Call,
        mut save: impl FnMut(Pending) -> F,
    ) -> Result<Option<Vec<Value>>, E> {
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
