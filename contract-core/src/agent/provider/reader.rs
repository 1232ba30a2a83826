//! The table with which a provider's responses are read.

use serde_json::Value;

use super::event::{EventSink, RestartClue};
use super::history::HistoryWriter;

/// How one provider's turns are read, and written back into the conversation.
pub(crate) struct TurnReader {
    /// Reads a whole response. `None` if the value is not one of this provider's responses.
    pub response: fn(&Value, EventSink<'_>) -> Option<()>,
    /// Reads one event of a stream. `None` if the value is not one of this provider's events.
    pub stream: fn(&Value, EventSink<'_>) -> Option<()>,
    pub restart_clue: fn(&Value) -> RestartClue<'_>,
    /// Whether every stream has a closing event, so that a stream without one was cut off.
    pub always_closes: bool,
    /// Whether a request can list its tools under a namespace.
    pub has_namespaces: bool,
    pub history: &'static HistoryWriter,
}
