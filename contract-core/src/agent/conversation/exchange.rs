//! One request of a conversation, and the response to it.

use std::borrow::Cow;
use std::fmt;

use http::{HeaderMap, StatusCode};
use serde_json::Value;

use super::{Conversation, ConversationError, Stage};
use crate::agent::http::{BodyDecoder, HttpError};
use crate::agent::pending::Pending;
use crate::agent::provider::Ending;
use crate::agent::request::{Request, RequestError};
use crate::agent::stream::CallStream;
use crate::agent::turn::{Turn, UNCLOSED};
use crate::tools::Toolset;

/// A request to send, which also takes the response.
///
/// With an HTTP client, send [`http`](Self::http), and then call [`begin`](Self::begin),
/// [`push`](Self::push) and [`finish`](Self::finish). That is the same for a whole response and a
/// stream. With a provider's SDK or a scripted model, use [`body`](Self::body) and
/// [`receive`](Self::receive). If it is dropped, the next step asks for the same request again.
#[must_use = "the conversation goes on only once this has its response"]
pub struct Exchange<'c, C: ?Sized = ()> {
    conversation: &'c mut Conversation,
    tools: &'c Toolset<C>,
    request: Cow<'c, Request>,
    decoder: BodyDecoder,
    stream: CallStream<'c, C>,
}

impl<'c, C: ?Sized> Exchange<'c, C> {
    pub(super) fn new(
        conversation: &'c mut Conversation,
        tools: &'c Toolset<C>,
        request: &'c Request,
    ) -> Self {
        let mut stream = CallStream::new(request.dialect(), tools);
        if let Some(format) = request.answer_format() {
            stream = stream.with_answer(format);
        }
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
            decoder: BodyDecoder::new(StatusCode::OK, &HeaderMap::new()),
            stream,
        }
    }

    /// The request with its URL and headers; see [`Request::http`].
    ///
    /// # Errors
    /// If the request has no [endpoint](crate::RequestBuilder::endpoint).
    pub fn http(&self) -> Result<http::Request<String>, RequestError> {
        self.request.http(self.conversation.history())
    }

    /// The request's body alone.
    #[must_use]
    pub fn body(&self) -> Value {
        self.request.body(self.conversation.history())
    }

    /// Starts on the response. Its headers say whether it is a stream.
    pub fn begin(&mut self, status: StatusCode, headers: &HeaderMap) {
        self.decoder = BodyDecoder::new(status, headers);
    }

    /// Takes the next bytes of the response's body. False means that more are of no use, since the
    /// response has failed or is over its limit: stop reading, and [`finish`](Self::finish).
    pub fn push(&mut self, bytes: &[u8]) -> bool {
        let read = self.decoder.push(bytes, |event| self.stream.push(&event));
        read.is_ok() && !self.stream.is_over_limit()
    }

    /// What a stream has brought so far, to show: new text and thinking, calls, and a partial answer.
    pub fn stream(&mut self) -> &mut CallStream<'c, C> {
        &mut self.stream
    }

    /// Ends the response, and gives the text that [`new_text`](CallStream::new_text) has not given.
    /// For a whole response, that is all of it.
    ///
    /// A failure that is worth a retry is no error: the next step asks for the request again. That
    /// includes a stream which lacks its closing event, so its text may be shown twice.
    ///
    /// # Errors
    /// If the request has failed for good, or the provider broke the turn off. The conversation
    /// is then as it was before the request.
    pub fn finish(self) -> Result<String, ConversationError> {
        let (conversation, mut stream) = (self.conversation, self.stream);
        let (turn, text) = match self.decoder.finish(|event| stream.push(&event)) {
            Err(error) => return conversation.fail(error).map(|()| String::new()),
            Ok(Some(response)) => {
                let turn = self.tools.read(self.request.dialect(), &response);
                let turn = turn.map_err(ConversationError::Response)?;
                let text = turn.text().to_owned();
                (turn, text)
            }
            Ok(None) => {
                let text = stream.new_text().to_owned();
                let turn = stream.into_turn();
                if turn.reason() == Some(UNCLOSED) {
                    conversation.count_usage(&turn);
                    return conversation
                        .fail(HttpError::connection(UNCLOSED))
                        .map(|()| text);
                }
                // A typed answer shows by itself whether it is whole. A text does not.
                let is_text = turn.is_final() && self.request.answer_format().is_none();
                if is_text && turn.ending() == Ending::Unstated && turn.reason().is_none() {
                    conversation.count_usage(&turn);
                    return Err(ConversationError::unfinished(&turn));
                }
                (turn, text)
            }
        };
        conversation.receive(turn).map(|()| text)
    }

    /// Says that your HTTP client could not send the request, or lost the response. The next step
    /// asks for the request again.
    ///
    /// # Errors
    /// If the request has had all its retries.
    pub fn fail(self, cause: impl fmt::Display) -> Result<(), ConversationError> {
        self.conversation.fail(HttpError::connection(cause))
    }

    /// Takes the model's turn, which you have [read](Toolset::read) or [made](Turn::new) yourself.
    ///
    /// # Errors
    /// If the turn is in another dialect, or the provider broke it off before any call.
    pub fn receive(self, turn: Turn) -> Result<(), ConversationError> {
        self.conversation.receive(turn)
    }
}

impl Conversation {
    fn receive(&mut self, mut turn: Turn) -> Result<(), ConversationError> {
        self.check_dialect(turn.dialect())?;
        self.count_usage(&turn);
        self.failures = 0;
        // The model did not end such a turn, so it stays out of the history and can be asked for again.
        if turn.ending() == Ending::Interrupted && turn.is_final() {
            return Err(ConversationError::unfinished(&turn));
        }
        turn.continue_text(&self.record.paused_text);
        self.record.turns += 1;
        self.stage = Stage::Answering(Pending::new(turn));
        Ok(())
    }

    fn count_usage(&mut self, turn: &Turn) {
        self.record.usage += turn.usage().unwrap_or_default();
    }

    fn fail(&mut self, error: HttpError) -> Result<(), ConversationError> {
        self.retry_delay = error.retry_delay(self.failures);
        if self.retry_delay.is_none() {
            self.failures = 0;
            return Err(ConversationError::Http(error));
        }
        self.failures += 1;
        Ok(())
    }
}

impl<C: ?Sized> fmt::Debug for Exchange<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exchange")
            .field("conversation", &self.conversation)
            .finish_non_exhaustive()
    }
}
