use serde_json::Value;

use super::event::non_empty;

/// How a [`Turn`](crate::Turn) ended.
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
    /// The model wrote a call that the provider could not parse or does not allow.
    MalformedCall,
    /// The provider paused. Send the conversation again, with this turn, to go on.
    Paused,
    /// An error, a cancellation or a deadline ended it, or it is still being written.
    Interrupted,
    /// No known reason was given: a bare message, or a stream that just stopped.
    Unstated,
}

impl Ending {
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
    pub(crate) ending: Ending,
    pub(crate) truncation: Truncation,
    pub(crate) reason: Option<String>,
}

impl StopReason {
    pub fn new(ending: Ending, reason: &Value) -> Self {
        let truncation = match ending {
            Ending::Done => Truncation::Clean,
            Ending::Paused | Ending::Unstated => Truncation::Unknown,
            _ => Truncation::CutsLast,
        };
        Self {
            ending,
            truncation,
            reason: non_empty(reason).map(str::to_owned),
        }
    }

    /// An error object, or the text of one.
    pub fn error(error: &Value) -> Self {
        Self::new(Ending::Interrupted, error.get("message").unwrap_or(error))
    }

    /// The worst stands, as some servers follow `length` with `stop`. But an error after a clean
    /// ending cuts off nothing, and only casts doubt on that ending.
    pub(crate) fn follow_with(&mut self, next: Self) {
        if self.truncation == Truncation::Clean && next.ending == Ending::Interrupted {
            *self = next.vouching_for_no_call();
        } else if next.truncation > self.truncation || self.ending == Ending::Unstated {
            *self = next;
        }
    }

    /// Some servers state a clean ending after each call. It says nothing of what comes after it.
    pub(crate) fn reopen(&mut self) {
        if self.truncation == Truncation::Clean {
            *self = Self::new(Ending::Unstated, &Value::Null);
        }
    }

    pub fn vouching_for_no_call(self) -> Self {
        Self {
            truncation: Truncation::Unknown,
            ..self
        }
    }

    pub fn cutting_last_call(self) -> Self {
        Self {
            truncation: Truncation::CutsLast,
            ..self
        }
    }

    pub fn voiding_all_calls(self) -> Self {
        Self {
            truncation: Truncation::CutsAll,
            ..self
        }
    }
}
