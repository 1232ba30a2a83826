//! Why a conversation did not go on.

use std::error::Error;
use std::fmt;

use crate::agent::answer::AnswerError;
use crate::agent::http::HttpError;
use crate::agent::provider::Ending;
use crate::agent::request::RequestError;
use crate::agent::turn::{ResponseError, Turn};
use crate::issue::printable;
use crate::tools::dialect::Dialect;

/// Why a [`Conversation`](crate::Conversation) did not go on. It stays whole after each of these:
/// mend the cause and step again, or have the user [say](crate::Conversation::say) something.
#[derive(Debug)]
#[non_exhaustive]
pub enum ConversationError {
    /// A request or a turn is in another dialect than the history, which is never converted.
    #[non_exhaustive]
    OtherDialect {
        /// The conversation's dialect.
        history: Dialect,
        /// The request's or the turn's.
        given: Dialect,
    },
    /// The model has had this many turns since the user spoke, and has not answered.
    TooManyTurns(u64),
    /// The conversation has used up this limit on its tokens.
    TooManyTokens(u64),
    /// The model refused, or its last turn was cut off.
    #[non_exhaustive]
    Unfinished {
        /// How the turn ended.
        ending: Ending,
        /// The provider's own words for the ending.
        reason: Option<String>,
    },
    /// The typed answer was still not valid after two retries.
    Answer(AnswerError),
    /// The request failed, and is not worth another retry.
    Http(HttpError),
    /// The response is not in the conversation's dialect.
    Response(ResponseError),
    /// The request has no endpoint to be sent to.
    Request(RequestError),
    /// The history or the user's message is empty, so the model has nothing to answer.
    NothingSaid,
    /// The user spoke while the model's last turn had calls without results.
    Unanswered,
    /// The step's [`Call`](crate::Call) was cancelled.
    Cancelled,
    /// The error of `save`. No call was started after it.
    Save(Box<dyn Error + Send + Sync>),
}

impl ConversationError {
    pub(super) fn unfinished(turn: &Turn) -> Self {
        Self::Unfinished {
            ending: turn.ending(),
            reason: turn.reason_to_show().map(str::to_owned),
        }
    }
}

impl fmt::Display for ConversationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OtherDialect { history, given } => write!(
                f,
                "the conversation is in the dialect {history}, and cannot go on in {given}"
            ),
            Self::TooManyTurns(turns) => {
                write!(f, "the model was still calling tools after {turns} turns")
            }
            Self::TooManyTokens(tokens) => {
                write!(f, "the conversation has used up its {tokens} tokens")
            }
            Self::Unfinished { ending, reason } => write!(
                f,
                "the model did not finish: {} ({})",
                ending.as_str(),
                printable(reason.as_deref().unwrap_or("no reason was given"), 400)
            ),
            Self::Answer(error) => error.fmt(f),
            Self::Http(error) => error.fmt(f),
            Self::Response(error) => error.fmt(f),
            Self::Request(error) => error.fmt(f),
            Self::NothingSaid => f.write_str("nothing was said: give the model a task"),
            Self::Unanswered => f.write_str(
                "the model's last turn is still being answered: decide on the calls that wait, and go on first",
            ),
            Self::Cancelled => f.write_str("the conversation was cancelled"),
            Self::Save(error) => write!(f, "the conversation could not be saved: {error}"),
        }
    }
}

impl Error for ConversationError {}
