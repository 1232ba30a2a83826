//! Why a response has no typed answer.

use std::fmt;

use serde_json::Value;

use crate::agent::provider::Ending;
use crate::agent::turn::{ResponseError, Turn};
use crate::issue::{Invalid, printable};

/// Why a response has no answer.
///
/// ```
/// use contract_core::{AnswerError, Dialect, ResponseFormat};
/// use serde_json::json;
///
/// let format = ResponseFormat::<u8>::new(Dialect::Ollama);
/// let says = |text: &str, reason: &str| json!({"message": {"role": "assistant", "content": text}, "done_reason": reason});
///
/// let too_large = format.read(&says(r#"{"value": 300}"#, "stop")).unwrap_err();
/// assert!(matches!(too_large, AnswerError::Invalid { .. }) && !too_large.retry().is_empty());
///
/// let cut_off = format.read(&says(r#"{"value": 3"#, "length")).unwrap_err();
/// assert!(matches!(cut_off, AnswerError::CutOff { .. }) && cut_off.retry().is_empty());
/// ```
#[derive(Clone, PartialEq)]
#[non_exhaustive]
#[doc(alias = "UnexpectedModelBehavior", alias = "NoObjectGeneratedError")]
pub enum AnswerError {
    /// The model or a filter refused, in these words or with this reason.
    Refused(String),
    /// The answer was not finished. Asking the same again will seldom help.
    #[non_exhaustive]
    CutOff {
        /// How the turn ended.
        ending: Ending,
        /// The provider's own words for the ending.
        reason: Option<String>,
    },
    /// The answer breaks its contract, or has keys and none of its type's.
    #[non_exhaustive]
    Invalid {
        /// The answer's issues.
        invalid: Invalid,
        /// The messages to append for another try.
        retry: Vec<Value>,
    },
    /// The model called tools, and waits for their results.
    Calls,
    /// The body is the provider's error, or is not a response in this dialect.
    Response(ResponseError),
    /// The provider paused a long turn, and goes on when the turn is sent back.
    #[non_exhaustive]
    Paused {
        /// The messages to append before you ask again.
        retry: Vec<Value>,
    },
}

impl AnswerError {
    pub(super) fn cut_off(ending: Ending, turn: &Turn) -> Self {
        Self::CutOff {
            ending,
            reason: turn.reason_to_show().map(str::to_owned),
        }
    }

    /// The messages to append to the conversation for another try: the invalid answer, and what
    /// to fix in it; or the paused turn. Any other error has none.
    pub fn retry(&self) -> &[Value] {
        match self {
            Self::Invalid { retry, .. } | Self::Paused { retry } => retry,
            _ => &[],
        }
    }
}

/// The text of `invalid` without its heading, which is about a tool's arguments.
pub(super) fn issue_lines(invalid: &Invalid) -> String {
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
                write!(f, "the answer is not valid:\n{}", issue_lines(invalid))
            }
            Self::Calls => f.write_str("the model called a tool, and has not answered yet"),
            Self::Paused { .. } => {
                f.write_str("the provider paused the turn: send it back to go on")
            }
            Self::Response(error) => error.fmt(f),
        }
    }
}

/// Leaves out the messages of a retry, which repeat the answer with any secrets in it.
impl fmt::Debug for AnswerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AnswerError({self})")
    }
}

impl std::error::Error for AnswerError {}
