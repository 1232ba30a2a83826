//! An answer as it arrives.

use serde_json::Value;

use super::{AnswerError, PartialAnswer, ResponseFormat};
use crate::agent::turn::{Delivery, KnownTools, Transcript};
use crate::decode::Decoded;
use crate::issue::Issue;

/// Follows a streamed answer, at a cost that is linear in its length. This is for a request without
/// tools: a [`CallStream`](crate::CallStream) follows calls and an answer together.
///
/// ```
/// use contract_core::{Dialect, ResponseFormat};
/// use serde_json::json;
///
/// let format = ResponseFormat::<Vec<String>>::new(Dialect::Ollama);
/// let mut answer = format.stream();
/// answer.push(&json!({"message": {"content": r#"{"value": ["tea", "mi"#}}));
/// assert_eq!(answer.partial(), &json!(["tea", "mi"]));
/// answer.push(&json!({"message": {"content": r#"lk"]}"#}, "done_reason": "stop"}));
/// assert_eq!(answer.finish()?.value, ["tea", "milk"]);
/// # Ok::<(), contract_core::AnswerError>(())
/// ```
pub struct AnswerStream<'f, T> {
    format: &'f ResponseFormat<T>,
    transcript: Transcript,
    answer: PartialAnswer<T>,
}

impl<T> ResponseFormat<T> {
    /// Starts on a streamed response.
    pub fn stream(&self) -> AnswerStream<'_, T> {
        let transcript = Transcript::new(self.dialect, Delivery::Streamed, self.options.max_bytes);
        AnswerStream {
            format: self,
            transcript,
            answer: PartialAnswer::new(self, self.stream),
        }
    }
}

impl<T> AnswerStream<'_, T> {
    /// Takes the next event or chunk, as JSON. Push every event: the last ones say how the response
    /// ended.
    pub fn push(&mut self, event: &Value) {
        self.transcript.push(event, &KnownTools::default());
        let (text, restarts) = self.transcript.text();
        self.answer.advance(text, restarts);
    }

    /// What has arrived, unchecked; see [`Stream::partial`](crate::Stream::partial). Nothing is
    /// shown from thinking, nor after prose, which may turn out to be thinking.
    pub fn partial(&self) -> &Value {
        self.answer.partial()
    }

    /// Issues that no later text can correct, so that the request can be given up early; see
    /// [`Stream::issues`](crate::Stream::issues). Lenient reading has none before the end, since a
    /// valid answer may yet follow an invalid one.
    pub fn issues(&mut self) -> &[Issue] {
        self.answer.issues()
    }

    /// Exactly what [`read`](ResponseFormat::read) gives for the whole response.
    ///
    /// # Errors
    /// As `read`.
    pub fn finish(self) -> Result<Decoded<T>, AnswerError> {
        self.format
            .read_turn(&self.transcript.finish(&KnownTools::default()))
    }
}
