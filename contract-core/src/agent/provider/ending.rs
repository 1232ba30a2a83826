//! How a turn ended, and what that says of its calls.

use serde_json::Value;

use super::error::error_message;
use super::event::non_empty;

/// How a [`Turn`](crate::Turn) ended.
///
/// ```
/// use contract_core::{Dialect, Ending};
/// use serde_json::json;
///
/// let response = json!({"choices": [{"message": {"content": "Hel"}, "finish_reason": "length"}]});
/// # let tools = contract_core::Toolset::<()>::new();
/// assert_eq!(tools.read(Dialect::OpenAiChat, &response)?.ending(), Ending::OutOfTokens);
/// # Ok::<(), contract_core::ResponseError>(())
/// ```
#[doc(alias = "finish_reason", alias = "stop_reason", alias = "FinishReason")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ending {
    /// The model finished: with its answer, or with calls whose results it waits for.
    Done,
    /// The model refused, or a filter stopped it.
    Refused,
    /// The provider refused the prompt, and the model never saw it.
    Blocked,
    /// The output or the context ran out of tokens.
    OutOfTokens,
    /// The model made a call that could not be read, or that the provider does not allow. If the
    /// turn has no calls, [`Turn::correction`](crate::Turn::correction) asks the model for it again.
    MalformedCall,
    /// The provider paused. Send the conversation again, with this turn, to go on.
    Paused,
    /// An error, a cancellation or a deadline ended the turn, or the turn is still being written.
    /// A stream whose events are not of its dialect ends this way too.
    Interrupted,
    /// No known reason was given: a bare message, or a stream that just stopped.
    Unstated,
}

impl Ending {
    pub(crate) const ALL: [Self; 8] = [
        Self::Done,
        Self::Refused,
        Self::Blocked,
        Self::OutOfTokens,
        Self::MalformedCall,
        Self::Paused,
        Self::Interrupted,
        Self::Unstated,
    ];

    /// The ending as a word for logs, such as `out_of_tokens`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Refused => "refused",
            Self::Blocked => "blocked",
            Self::OutOfTokens => "out_of_tokens",
            Self::MalformedCall => "malformed_call",
            Self::Paused => "paused",
            Self::Interrupted => "interrupted",
            Self::Unstated => "unstated",
        }
    }
}

/// What an ending says of the calls before it, from the least to the most harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Truncation {
    /// Nothing either way, so the arguments must speak for themselves.
    Unknown,
    Clean,
    /// What was being written may be unfinished.
    CutsLast,
    CutsAll,
}

/// An ending as a provider stated it.
#[derive(Clone, Debug)]
pub(crate) struct StopReason {
    pub ending: Ending,
    pub truncation: Truncation,
    /// The provider's own words.
    pub reason: Option<String>,
    /// The provider says that the turn ends in calls.
    pub expects_calls: bool,
    /// The provider reported an error.
    pub is_error: bool,
}

impl StopReason {
    pub fn new(ending: Ending, reason: &Value) -> Self {
        let truncation = match ending {
            Ending::Done => Truncation::Clean,
            Ending::Paused | Ending::Unstated => Truncation::Unknown,
            Ending::Refused | Ending::Blocked => Truncation::CutsAll,
            Ending::OutOfTokens | Ending::MalformedCall | Ending::Interrupted => {
                Truncation::CutsLast
            }
        };
        Self {
            ending,
            truncation,
            reason: non_empty(reason).map(str::to_owned),
            expects_calls: false,
            is_error: false,
        }
    }

    pub fn unstated() -> Self {
        Self::new(Ending::Unstated, &Value::Null)
    }

    /// A clean ending whose reason says that the model waits for the results of calls.
    pub fn in_calls(reason: &Value) -> Self {
        Self {
            expects_calls: true,
            ..Self::new(Ending::Done, reason)
        }
    }

    /// From an error object, or the text of an error.
    pub fn error(error: &Value) -> Self {
        Self {
            reason: Some(error_message(error)),
            is_error: true,
            ..Self::new(Ending::Interrupted, &Value::Null)
        }
    }

    /// Takes in a later ending of the same turn. The worse one stands, as some servers follow
    /// `length` with `stop`. But an error after a clean ending cuts off nothing, and only casts
    /// doubt on that ending.
    pub fn follow_with(&mut self, next: Self) {
        let is_late_error = self.truncation == Truncation::Clean && next.is_error;
        if self.is_error && next.is_error {
            // The first error is the cause, and may only be repeated here.
        } else if is_late_error {
            *self = next.with_truncation(Truncation::Unknown);
        } else if next.truncation > self.truncation || self.ending == Ending::Unstated {
            *self = next;
        } else {
            self.expects_calls |= next.expects_calls;
        }
    }

    /// Whether the provider gave a reason, which it does only at the end of a turn.
    pub fn is_stated(&self) -> bool {
        !self.is_error && (self.ending != Ending::Unstated || self.reason.is_some())
    }

    /// Forgets a clean ending, since the model is writing again. Some servers state one after
    /// each call.
    pub fn reopen(&mut self) {
        if self.truncation == Truncation::Clean {
            *self = Self::unstated();
        }
    }

    pub fn with_truncation(self, truncation: Truncation) -> Self {
        Self { truncation, ..self }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn after(first: StopReason, next: StopReason) -> (Ending, Truncation) {
        let mut stop = first;
        stop.follow_with(next);
        (stop.ending, stop.truncation)
    }

    #[test]
    fn the_worse_of_two_endings_stands_but_a_late_error_cuts_nothing() {
        let stop = |ending| StopReason::new(ending, &Value::Null);
        let cut = (Ending::OutOfTokens, Truncation::CutsLast);
        assert_eq!(after(stop(Ending::OutOfTokens), stop(Ending::Done)), cut);
        assert_eq!(after(stop(Ending::Done), stop(Ending::OutOfTokens)), cut);
        assert_eq!(
            after(stop(Ending::Done), StopReason::error(&json!("Gone."))),
            (Ending::Interrupted, Truncation::Unknown)
        );
    }
}
