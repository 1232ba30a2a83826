//! One turn of a model: its calls, its text, how it ended, and what goes back.
//!
//! A provider turns its response or its stream into [`Event`]s, and a [`Transcript`] gathers them:
//! the calls in `drafts`, the text in `words`, the provider's own JSON in `blocks`. At the end,
//! `verdict` alone decides which calls may run, in the same way for every provider.

mod blocks;
mod by_path;
mod checksum;
mod draft;
mod drafts;
mod finished;
mod fragments;
mod ids;
mod in_text;
mod known;
mod made;
mod pieces;
mod random;
mod read;
mod repeats;
mod restarts;
mod saved;
mod size;
pub(crate) mod stored;
pub(crate) mod text;
mod transcript;
mod verdict;
mod words;

use std::fmt;

use serde_json::{Map, Value};

pub(crate) use self::checksum::Checksum;
pub(crate) use self::draft::CallDraft;
pub(crate) use self::known::KnownTools;
use self::random::TurnId;
pub(crate) use self::random::random_id;
pub use self::read::ResponseError;
pub(crate) use self::saved::{load_usage, save_usage};
pub(crate) use self::transcript::Transcript;
pub(crate) use self::verdict::UNCLOSED;
use crate::agent::provider::event::{BlockKey, CallEvent, CallHeader, CallStatus, Event};
use crate::agent::provider::{CallOrigin, Ending, StopReason, TokenUsage, ToolCall};
use crate::tools::dialect::Dialect;

/// Whether a response came at once or as a stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Delivery {
    Whole,
    Streamed,
}

/// What a model did in one response.
///
/// ```
/// use contract_core::{Dialect, Ending};
/// use serde_json::json;
///
/// # let tools = contract_core::Toolset::<()>::new();
/// let turn = tools.read(Dialect::Anthropic, &json!({
///     "content": [{"type": "tool_use", "id": "1", "name": "drain", "input": {}}],
///     "stop_reason": "max_tokens",
/// }))?;
/// assert_eq!(turn.ending(), Ending::OutOfTokens);
/// assert!(!turn.calls()[0].is_runnable());
/// assert_eq!(turn.messages()[0]["content"][0]["id"], "1");
/// # Ok::<(), contract_core::ResponseError>(())
/// ```
///
/// # Saving
///
/// A turn implements `Serialize` and `Deserialize`, for JSON and other self-describing formats. A
/// loaded turn runs and answers exactly as the saved one, in this release and in every later one.
/// Loading fails if the turn is damaged, or was saved in a newer format.
///
/// A saved turn holds the secrets that the model sent, since it goes back to the provider with them.
#[derive(Clone, PartialEq)]
#[doc(alias = "ModelResponse", alias = "AssistantMessage")]
pub struct Turn {
    id: TurnId,
    dialect: Dialect,
    calls: Vec<ToolCall>,
    ending: Ending,
    reason: Option<String>,
    text: String,
    thinking: String,
    messages: Vec<Value>,
    correction: Option<String>,
    usage: Option<TokenUsage>,
    container: Option<String>,
    /// The fields with which the next request goes on from a pause.
    continuation: Map<String, Value>,
    unclaimed: Vec<String>,
}

impl Turn {
    /// The dialect that the turn was read in.
    pub(crate) fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Every call that needs an answer, in order, including the calls that may not run. Equal calls
    /// that have no ids are two calls.
    pub fn calls(&self) -> &[ToolCall] {
        &self.calls
    }

    /// The [idempotency key](crate::Call::idempotency_key) of the call at this position.
    pub(crate) fn key_of_call(&self, position: usize) -> String {
        format!("{}-{position}", self.id.0)
    }

    /// Keeps only some calls, so that a loop of your own can answer the others.
    /// [`messages`](Self::messages) still has all of them.
    pub fn retain(&mut self, mut keep: impl FnMut(&ToolCall) -> bool) {
        let mut position = 0;
        self.calls.retain(|call| {
            let is_kept = keep(call);
            if !is_kept {
                // Later calls move up, and must not take over this call's idempotency key.
                self.id.renew(position);
            }
            position += 1;
            is_kept
        });
    }

    /// The turn as the provider takes it back: append these to the conversation, and then the
    /// calls' results.
    ///
    /// This is the provider's own JSON, with its thinking, signatures and citations, less what the
    /// provider would refuse. Its calls are [`calls`](Self::calls), in the same order and with the
    /// same ids. Arguments that are not a JSON object go back as `{}`.
    ///
    /// Empty if the model said nothing, and for MCP and Gemini's Live API.
    #[doc(alias = "to_param", alias = "history")]
    pub fn messages(&self) -> Vec<Value> {
        self.messages.clone()
    }

    /// A user message that asks the model to make its call again. There is one if the turn ended
    /// as [`Ending::MalformedCall`] and has no call whose result could say so.
    pub fn correction(&self) -> Option<Value> {
        Some((self.dialect.provider().request?.user_says)(
            self.correction.as_deref()?,
        ))
    }

    /// Whether an agent's loop should stop here. It should go on if the turn has calls, has a
    /// [correction](Self::correction) or is paused, but never after a refusal.
    pub fn is_final(&self) -> bool {
        match self.ending {
            Ending::Refused | Ending::Blocked => true,
            Ending::Paused => false,
            _ => self.calls.is_empty() && self.correction.is_none(),
        }
    }

    /// How the turn ended.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// Words for the ending: the provider's stop reason, refusal or error message, or what we
    /// could not read.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// The [reason](Self::reason), unless it may quote a malformed call. That of a final turn only
    /// names the call's kind.
    pub(crate) fn reason_to_show(&self) -> Option<&str> {
        self.reason()
            .filter(|_| self.ending != Ending::MalformedCall || self.is_final())
    }

    /// What the model said, without its thinking and commentary.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The model's thinking, or the provider's summary of it, where the provider marks it as such.
    #[doc(alias = "reasoning")]
    pub fn thinking(&self) -> &str {
        &self.thinking
    }

    /// The tokens that the turn took, if the provider said.
    pub fn usage(&self) -> Option<TokenUsage> {
        self.usage
    }

    /// The id of the container in which Anthropic runs the model's code. If that code made the
    /// calls, the next request must have this id, which [`Request::after`](crate::Request::after) sees to.
    pub fn container(&self) -> Option<&str> {
        self.container.as_deref()
    }

    /// The fields that the next request must have.
    pub(crate) fn carried(&self) -> Map<String, Value> {
        let mut fields = self.continuation.clone();
        // A container expires, so it is named only while the model's code may wait in it.
        if let Some(id) = self.container().filter(|_| !self.is_final()) {
            fields.insert("container".to_owned(), id.into());
        }
        fields
    }

    /// The text that the next turn goes on with, if the provider paused in the middle of it.
    pub(crate) fn text_to_continue(&self) -> &str {
        if self.continuation.is_empty() {
            ""
        } else {
            &self.text
        }
    }

    /// Puts the start of the text, which came in earlier turns, before this turn's part.
    pub(crate) fn continue_text(&mut self, start: &str) {
        self.text.insert_str(0, start);
    }

    /// Argument text that a stream sent for no call that it named, so that nothing can answer it.
    pub fn unclaimed(&self) -> &[String] {
        &self.unclaimed
    }
}

/// Leaves out all that the model wrote. Its text too may hold secrets, in a call or a typed answer.
impl fmt::Debug for Turn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Turn")
            .field("dialect", &self.dialect)
            .field("ending", &self.ending)
            .field("reason", &self.reason_to_show())
            .field("calls", &self.calls)
            .finish_non_exhaustive()
    }
}
