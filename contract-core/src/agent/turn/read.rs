//! Reads a complete (not streamed) response into a `Turn`: its text, calls and ending.

use std::fmt;

use serde_json::Value;

use super::{Delivery, KnownTools, StopReason, Transcript, Turn};
use crate::agent::provider::error::{any_error, error_message, marked_error};
use crate::issue::{printable, quote};
use crate::tools::dialect::Dialect;

/// A body that is the provider's error, or is not a response of the dialect that it was read in.
///
/// ```
/// use contract_core::Dialect;
/// use serde_json::json;
///
/// # let tools = contract_core::Toolset::<()>::new();
/// let error = tools.read(Dialect::Anthropic, &json!({"error": {"message": "Bad key."}})).unwrap_err();
/// assert_eq!(error.to_string(), "Anthropic answered with an error: Bad key.");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResponseError(String);

impl ResponseError {
    fn reported(dialect: Dialect, message: &str) -> Self {
        Self(format!(
            "{} answered with an error: {}",
            dialect.label(),
            printable(message, 400)
        ))
    }

    /// The error for JSON of the wrong form. `what` names the expected form, as in "a response".
    ///
    /// It gives keys and no values, as another dialect's response may have a call's secrets.
    pub(super) fn foreign(dialect: Dialect, what: &str, json: &Value) -> Self {
        let found = match json {
            Value::Object(entries) if !entries.is_empty() => {
                let keys: Vec<_> = entries.keys().take(12).map(|key| quote(key)).collect();
                format!("an object with {}", keys.join(", "))
            }
            Value::Array(items) if !items.is_empty() => "a list".to_owned(),
            other => printable(&other.to_string(), 200),
        };
        Self(format!("not {what} of {}: {found}", dialect.label()))
    }
}

impl fmt::Display for ResponseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ResponseError {}

impl Dialect {
    pub(crate) fn read_for(
        self,
        response: &Value,
        tools: &KnownTools<'_>,
    ) -> Result<Turn, ResponseError> {
        let mut transcript = Transcript::new(self, Delivery::Whole, usize::MAX);
        if !transcript.read_whole(response, tools) {
            return Err(match any_error(response) {
                Some(error) => ResponseError::reported(self, &error_message(error)),
                None => ResponseError::foreign(self, "a response", response),
            });
        }
        if let Some(error) =
            marked_error(response).filter(|_| response.is_object() && !transcript.stop.is_error)
        {
            transcript.stop.follow_with(StopReason::error(error));
        }
        // After a provider error, the turn is still returned if it has any text or calls.
        let has_failed = transcript.stop.is_error;
        let turn = transcript.finish(tools);
        if has_failed && turn.calls.is_empty() && turn.text.is_empty() {
            Err(ResponseError::reported(
                self,
                turn.reason().unwrap_or_default(),
            ))
        } else {
            Ok(turn)
        }
    }
}
