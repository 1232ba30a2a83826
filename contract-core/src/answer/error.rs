use std::fmt;

use serde_json::Value;

use crate::issue::{Invalid, printable};
use crate::provider::Ending;
use crate::turn::{ResponseError, Turn};

/// Why a response has no answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum AnswerError {
    /// The model or a filter refused, in these words or with this reason.
    Refused(String),
    /// The answer was not finished. Asking the same again will seldom help.
    #[non_exhaustive]
    CutOff {
        /// How the turn ended.
        ending: Ending,
        /// The provider's own words for that.
        reason: Option<String>,
    },
    /// The answer breaks its contract.
    #[non_exhaustive]
    Invalid {
        /// Its issues.
        invalid: Invalid,
        /// The messages to append for another try.
        retry: Vec<Value>,
    },
    /// The model called tools, and waits for their results.
    Calls,
    /// The response is not one of the provider's, or is its error.
    Response(ResponseError),
}

impl AnswerError {
    pub(super) fn cut_off(ending: Ending, turn: &Turn) -> Self {
        Self::CutOff {
            ending,
            reason: turn.reason().map(str::to_owned),
        }
    }

    /// The messages to append to the conversation for another try: the invalid answer, and what
    /// to fix in it. Any other error has none.
    pub fn retry(&self) -> &[Value] {
        match self {
            Self::Invalid { retry, .. } => retry,
            _ => &[],
        }
    }
}

/// The message without its first line, which speaks of a call.
pub(super) fn lines(invalid: &Invalid) -> String {
    invalid
        .to_string()
        .split_once('\n')
        .unwrap_or_default()
        .1
        .to_owned()
}

impl fmt::Display for AnswerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(reason) => write!(f, "the model refused: {}", printable(reason, 400)),
            Self::CutOff {
                ending: Ending::OutOfTokens,
                ..
            } => f.write_str("the answer was cut off: it ran out of tokens"),
            Self::CutOff {
                reason: Some(reason),
                ..
            } => write!(f, "the answer was cut off: {}", printable(reason, 400)),
            Self::CutOff { .. } => f.write_str("the answer was cut off"),
            Self::Invalid { invalid, .. } => {
                write!(f, "the answer is not valid:\n{}", lines(invalid))
            }
            Self::Calls => f.write_str("the model called a tool, and has not answered yet"),
            Self::Response(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for AnswerError {}
