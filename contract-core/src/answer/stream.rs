//! An answer as it arrives.

use serde_json::Value;

use super::{AnswerError, ResponseFormat, WRAPPER};
use crate::decode::{Decoded, Stream};
use crate::issue::Issue;
use crate::turn::{Delivery, KnownTools, Transcript};

/// Follows a streamed answer, at a cost that grows with its length and no faster.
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
    view: View<T>,
}

/// What has been shown of the text since it last started.
struct View<T> {
    value: Stream<T>,
    restarts: usize,
    /// How much of the text has been looked at.
    seen: usize,
    place: Place,
}

enum Place {
    /// The text is the value.
    Bare,
    BeforeValue,
    /// The text up to here has gone to the value.
    InValue(usize),
    /// The text does not start as the wrapper does, which the end will report.
    Astray,
}

impl<T> ResponseFormat<T> {
    /// Starts on a streamed response.
    pub fn stream(&self) -> AnswerStream<'_, T> {
        let transcript = Transcript::new(self.dialect, Delivery::Streamed, self.options.max_bytes);
        AnswerStream {
            format: self,
            transcript,
            view: self.view(0),
        }
    }

    fn view(&self, restarts: usize) -> View<T> {
        let place = if self.is_wrapped {
            Place::BeforeValue
        } else {
            Place::Bare
        };
        View {
            value: (self.stream)(&self.shape, &self.options),
            restarts,
            seen: 0,
            place,
        }
    }
}

impl<T> AnswerStream<'_, T> {
    /// Takes the next event or chunk, as JSON. Give it all of them: the last say how it ended.
    pub fn push(&mut self, event: &Value) {
        self.transcript.push(event, &KnownTools::default());
        let (text, restarts) = self.transcript.text();
        if restarts != self.view.restarts {
            self.view = self.format.view(restarts);
        }
        self.view.advance(text);
    }

    /// What has arrived, unchecked; see [`Stream::partial`].
    pub fn partial(&self) -> &Value {
        self.view.value.partial()
    }

    /// Issues that no later text can mend, so that the request can be given up early; see
    /// [`Stream::issues`].
    pub fn issues(&mut self) -> &[Issue] {
        self.view.value.issues()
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

impl<T> View<T> {
    fn advance(&mut self, text: &str) {
        let from = std::mem::replace(&mut self.seen, text.len());
        let new = &text[from..];
        if let Place::BeforeValue = self.place
            && let Some(colon) = new.find(':').map(|at| from + at)
        {
            let key = text[..colon]
                .split_once('{')
                .map(|(_, key)| key.trim().trim_matches('"'));
            self.place = if key == Some(WRAPPER) {
                Place::InValue(colon + 1)
            } else {
                Place::Astray
            };
        }
        match &mut self.place {
            Place::Bare => self.value.push(new),
            Place::InValue(given) => {
                // A last brace may be the wrapper's, and so waits until more follows it.
                let solid = new.trim_end_matches(|c: char| c.is_whitespace() || c == '`');
                let end = from + solid.strip_suffix('}').unwrap_or(solid).len();
                if !solid.is_empty() && end > *given {
                    self.value.push(&text[std::mem::replace(given, end)..end]);
                }
            }
            Place::BeforeValue | Place::Astray => {}
        }
    }
}
