//! One request of a conversation, and the turn that answers it.

use std::borrow::Cow;
use std::fmt;

use serde_json::Value;

use super::{Conversation, ConversationError, Stage};
use crate::agent::pending::Pending;
use crate::agent::provider::Ending;
use crate::agent::request::Request;
use crate::agent::turn::Turn;
use crate::tools::Toolset;

/// A request to the model, which also takes the response.
///
/// With an HTTP client, use [`send`](Self::send) or [`send_blocking`](Self::send_blocking). With a
/// provider's SDK or a scripted model, use [`body`](Self::body) and [`receive`](Self::receive).
/// If it is dropped, the next step asks for the same request again.
#[must_use = "the conversation goes on only once this has its response"]
pub struct Exchange<'c, C: ?Sized = ()> {
    pub(super) conversation: &'c mut Conversation,
    pub(super) tools: &'c Toolset<C>,
    pub(super) request: Cow<'c, Request>,
}

impl<'c, C: ?Sized> Exchange<'c, C> {
    pub(super) fn new(
        conversation: &'c mut Conversation,
        tools: &'c Toolset<C>,
        request: &'c Request,
    ) -> Self {
        let carried = &conversation.record.carried;
        let request = if carried.is_empty() {
            Cow::Borrowed(request)
        } else {
            Cow::Owned(request.with_fields(carried))
        };
        Self {
            conversation,
            tools,
            request,
        }
    }

    /// The request's body, with the history.
    #[must_use]
    pub fn body(&self) -> Value {
        self.request.body(self.conversation.history())
    }

    /// Takes the model's turn, which you have [read](Toolset::read) or [made](Turn::new) yourself.
    ///
    /// # Errors
    /// If the turn is in another dialect, the provider broke it off before any call, or its only
    /// call is of a kind that cannot be answered.
    pub fn receive(self, mut turn: Turn) -> Result<(), ConversationError> {
        let conversation = self.conversation;
        conversation.check_dialect(turn.dialect())?;
        conversation.count_usage(&turn);
        conversation.failures = 0;
        // Such a turn is not over, or has a call that can get no result. So it stays out of the
        // history, and can be asked for again.
        if matches!(turn.ending(), Ending::Interrupted | Ending::MalformedCall) && turn.is_final() {
            return Err(ConversationError::unfinished(&turn));
        }
        turn.continue_text(&conversation.record.paused_text);
        conversation.record.turns += 1;
        conversation.stage = Stage::Answering(Pending::new(turn));
        Ok(())
    }
}

impl Conversation {
    pub(super) fn count_usage(&mut self, turn: &Turn) {
        self.record.usage += turn.usage().unwrap_or_default();
    }
}

impl<C: ?Sized> fmt::Debug for Exchange<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exchange")
            .field("conversation", &self.conversation)
            .finish_non_exhaustive()
    }
}
