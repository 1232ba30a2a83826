//! One turn of a model: its calls, its text, and how it ended.
//!
//! A provider turns its response or its stream into [`Event`]s. A [`Transcript`] gathers those, and
//! `verdict` alone decides which calls were finished, the same way for every provider.

mod by_path;
mod draft;
mod finished;
mod fragments;
mod pieces;
pub(crate) mod text;
mod transcript;
mod verdict;

use std::fmt;

use serde_json::Value;

pub(crate) use self::draft::CallDraft;
pub(crate) use self::transcript::{Delivery, KnownTools, Transcript};
use crate::issue::printable;
use crate::provider::event::{BlockKey, CallHeader, CallStatus, Event};
use crate::provider::{CallOrigin, Dialect, Ending, StopReason, ToolCall};

/// What a model did in one response.
///
/// ```
/// use contract_core::{Dialect, Ending};
/// use serde_json::json;
///
/// let turn = Dialect::Anthropic.read(&json!({
///     "content": [{"type": "tool_use", "id": "1", "name": "drain", "input": {}}],
///     "stop_reason": "max_tokens",
/// }))?;
/// assert_eq!(turn.ending(), Ending::OutOfTokens);
/// assert!(!turn.calls()[0].is_runnable());
/// # Ok::<(), contract_core::ResponseError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    dialect: Dialect,
    calls: Vec<ToolCall>,
    ending: Ending,
    reason: Option<String>,
    text: String,
    unclaimed: Vec<String>,
}

impl Turn {
    /// The dialect that it was read in.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Every call that needs an answer, in order: also those that may not run.
    pub fn calls(&self) -> &[ToolCall] {
        &self.calls
    }

    /// The [calls](Self::calls), owned.
    pub fn into_calls(self) -> Vec<ToolCall> {
        self.calls
    }

    /// Keeps only some calls, to answer the others yourself.
    pub fn retain(&mut self, keep: impl FnMut(&ToolCall) -> bool) {
        self.calls.retain(keep);
    }

    /// How it ended.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// The provider's own words for the ending: its stop reason, refusal or error message.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// What the model said, without its thinking and commentary.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Argument text that a stream sent for no call that it named, so that nothing can answer it.
    pub fn unclaimed(&self) -> &[String] {
        &self.unclaimed
    }
}

/// A response that is not in the dialect it was read in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResponseError(String);

impl ResponseError {
    fn new(dialect: Dialect, response: &Value) -> Self {
        let provider = dialect.provider().label;
        let places = [
            "/error/message",
            "/error",
            "/message",
            "/promptFeedback/blockReason",
        ];
        let stated = places.iter().find_map(|at| response.pointer(at)?.as_str());
        Self(match stated {
            Some(message) => format!(
                "{provider} answered with an error: {}",
                printable(message, 400)
            ),
            None => format!(
                "not a response of {provider}: {}",
                printable(&response.to_string(), 200)
            ),
        })
    }
}

impl fmt::Display for ResponseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ResponseError {}

/// Reading responses.
impl Dialect {
    /// Reads a response, or its assistant message; for MCP, a `tools/call` request or its
    /// parameters. A bare message does not say how it ended, so give the response if you have it.
    ///
    /// # Errors
    /// If `response` is not one of this provider's, as when it is an error body.
    pub fn read(self, response: &Value) -> Result<Turn, ResponseError> {
        self.read_for(response, &KnownTools::default())
    }

    pub(crate) fn read_for(
        self,
        response: &Value,
        names: &KnownTools<'_>,
    ) -> Result<Turn, ResponseError> {
        let mut transcript = Transcript::new(self, Delivery::Whole, usize::MAX);
        (self.provider().response)(response, &mut |event| transcript.apply(event, names))
            .ok_or_else(|| ResponseError::new(self, response))?;
        Ok(transcript.finish(names))
    }

    /// The calls of [`read`](Self::read).
    ///
    /// # Errors
    /// As `read`; and if the prompt was blocked, so that the model never had its turn.
    pub fn calls(self, response: &Value) -> Result<Vec<ToolCall>, ResponseError> {
        self.calls_for(response, &KnownTools::default())
            .map(Turn::into_calls)
    }

    pub(crate) fn calls_for(
        self,
        response: &Value,
        names: &KnownTools<'_>,
    ) -> Result<Turn, ResponseError> {
        let turn = self.read_for(response, names)?;
        match turn.ending {
            Ending::Blocked => Err(ResponseError::new(self, response)),
            _ => Ok(turn),
        }
    }
}
