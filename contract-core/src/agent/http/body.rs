//! Turns the bytes of a response's body into JSON: one value, or the events of a stream.

use std::fmt;
use std::num::NonZeroUsize;

use http::header::CONTENT_TYPE;
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};
use sse_core::{SseDecoder, SseEvent};

use super::frames::FrameDecoder;
use super::{HttpError, MAX_BYTES};
use crate::agent::provider::error::marked_error;
use crate::agent::turn::stored::exact_value;

/// The most bytes that are kept of a failed response's body.
const MAX_ERROR_BYTES: usize = 64 << 10;

/// Reads the body of a provider's response, in pieces of any size.
///
/// The `content-type` says whether it is server-sent events, lines of JSON, Amazon's event stream,
/// or one JSON value. Only one event is held at a time. An event or a whole body may have 64 MiB.
///
/// ```
/// use contract_core::{BodyDecoder, CallStream, Dialect, Toolset, http};
///
/// # let tools = Toolset::<()>::new();
/// let response = http::Response::builder().header("content-type", "text/event-stream").body(())?;
/// let mut decoder = BodyDecoder::new(response.status(), response.headers());
/// let mut stream = CallStream::new(Dialect::OpenAiChat, &tools);
/// for piece in [r#"data: {"choices": [{"delta": {"con"#, "tent\": \"Hello.\"}}]}\n\n"] {
///     decoder.push(piece.as_bytes(), |event| stream.push(&event))?;
/// }
/// decoder.finish(|event| stream.push(&event))?;
/// assert_eq!(stream.into_turn().text(), "Hello.");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("SSE", "NDJSON", "eventstream"))]
pub struct BodyDecoder {
    format: Format,
    has_given_event: bool,
    /// Nothing is read after a failure: with an event missing, a call's arguments may be wrong.
    failure: Option<HttpError>,
}

/// The form of the body, with the bytes that are not yet read.
enum Format {
    Failed(StatusCode, HeaderMap, Vec<u8>),
    Whole(Vec<u8>),
    /// The flag says whether `[DONE]` has come.
    ServerSentEvents(SseDecoder, bool),
    Lines(Vec<u8>),
    Frames(FrameDecoder),
}

impl BodyDecoder {
    /// Starts on the body of a response with this status and these headers.
    #[must_use]
    pub fn new(status: StatusCode, headers: &HeaderMap) -> Self {
        const LIMIT: NonZeroUsize = NonZeroUsize::new(MAX_BYTES).unwrap();
        let content_type = headers.get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let media_type = content_type.and_then(|it| it.split(';').next());
        let format = match &*media_type.unwrap_or_default().trim().to_ascii_lowercase() {
            _ if !status.is_success() => Format::Failed(status, headers.clone(), Vec::new()),
            "text/event-stream" => Format::ServerSentEvents(SseDecoder::with_limit(LIMIT), false),
            "application/x-ndjson" | "application/ndjson" | "application/jsonl" => {
                Format::Lines(Vec::new())
            }
            "application/vnd.amazon.eventstream" => Format::Frames(FrameDecoder::default()),
            _ => Format::Whole(Vec::new()),
        };
        Self {
            format,
            has_given_event: false,
            failure: None,
        }
    }

    /// Takes the next bytes, and gives `each` the events that they complete.
    ///
    /// # Errors
    /// If an event is damaged or too large, or if the stream's first event is an error. Later calls
    /// give the same error. An error further on in a stream is an event like any other.
    pub fn push(&mut self, mut bytes: &[u8], mut each: impl FnMut(Value)) -> Result<(), HttpError> {
        while self.failure.is_none() {
            match self.next_event(&mut bytes) {
                Ok(Some(event)) => each(event),
                Ok(None) => break,
                Err(error) => self.failure = Some(error),
            }
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Ends the body, and gives its JSON if it was not a stream.
    ///
    /// A stream's last event goes to `each` if only its line break was missing. Half an event is
    /// dropped, and the turn then shows that its ending never came.
    ///
    /// # Errors
    /// If the status was not a success, if a whole body is not JSON, if a stream had no event, or
    /// if [`push`](Self::push) failed.
    pub fn finish(mut self, each: impl FnMut(Value)) -> Result<Option<Value>, HttpError> {
        self.end(each)
    }

    /// Whether the stream has ended with the `[DONE]` of Chat Completions, which is no event.
    pub(crate) fn has_said_done(&self) -> bool {
        matches!(self.format, Format::ServerSentEvents(_, true))
    }

    pub(crate) fn end(&mut self, mut each: impl FnMut(Value)) -> Result<Option<Value>, HttpError> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        let last = match &self.format {
            Format::Failed(status, headers, body) => {
                return Err(HttpError::of_status(*status, headers, body));
            }
            Format::Whole(body) => return parse_whole(body).map(Some),
            Format::ServerSentEvents(..) | Format::Lines(_) => {
                self.format.next_event(&mut &b"\n\n"[..]).ok().flatten()
            }
            Format::Frames(_) => None,
        };
        if let Some(event) = last {
            each(self.admit(event)?);
        }
        if self.has_given_event {
            Ok(None)
        } else {
            Err(HttpError::connection("the stream ended before any event"))
        }
    }

    fn next_event(&mut self, bytes: &mut &[u8]) -> Result<Option<Value>, HttpError> {
        let event = self.format.next_event(bytes)?;
        event.map(|event| self.admit(event)).transpose()
    }

    /// A provider that is overloaded may say so in the first event, after a status of 200.
    fn admit(&mut self, event: Value) -> Result<Value, HttpError> {
        if !self.has_given_event
            && let Some(error) = HttpError::in_event(&event)
        {
            return Err(error);
        }
        self.has_given_event = true;
        Ok(event)
    }
}

impl Format {
    /// Takes bytes up to the end of an event. `None` once `bytes` is used up.
    fn next_event(&mut self, bytes: &mut &[u8]) -> Result<Option<Value>, HttpError> {
        match self {
            Self::Failed(status, headers, body) => {
                let room = MAX_ERROR_BYTES - body.len();
                body.extend(bytes.iter().take(room));
                if bytes.len() > room {
                    return Err(HttpError::of_status(*status, headers, body));
                }
                Ok(None)
            }
            Self::Whole(body) => append(body, bytes).map(|()| None),
            Self::ServerSentEvents(decoder, is_done) => {
                next_server_sent_event(decoder, is_done, bytes)
            }
            Self::Lines(line) => next_line(line, bytes),
            Self::Frames(decoder) => decoder.next(bytes),
        }
    }
}

fn append(buffer: &mut Vec<u8>, bytes: &[u8]) -> Result<(), HttpError> {
    if buffer.len() + bytes.len() > MAX_BYTES {
        return Err(HttpError::too_large());
    }
    buffer.extend_from_slice(bytes);
    Ok(())
}

fn next_server_sent_event(
    decoder: &mut SseDecoder,
    is_done: &mut bool,
    bytes: &mut &[u8],
) -> Result<Option<Value>, HttpError> {
    while let Some(event) = decoder.next(bytes) {
        let SseEvent::Message(message) = event.map_err(|_| HttpError::too_large())? else {
            continue;
        };
        let data = message.data.trim();
        if message.event == "error" {
            // The event's name may be all that marks it as an error.
            let error = serde_json::from_str(data).unwrap_or_else(|_| Value::from(data));
            let is_marked = marked_error(&error).is_some();
            return Ok(Some(if is_marked {
                error
            } else {
                json!({"error": error})
            }));
        }
        *is_done |= data == "[DONE]";
        if !matches!(data, "" | "[DONE]") && message.event != "ping" {
            return parse_event(data.as_bytes()).map(Some);
        }
    }
    Ok(None)
}

fn next_line(line: &mut Vec<u8>, bytes: &mut &[u8]) -> Result<Option<Value>, HttpError> {
    while let Some(end) = bytes.iter().position(|byte| *byte == b'\n') {
        append(line, &bytes[..end])?;
        *bytes = &bytes[end + 1..];
        let line = std::mem::take(line);
        if !line.trim_ascii().is_empty() {
            return parse_event(&line).map(Some);
        }
    }
    append(line, bytes).map(|()| None)
}

/// Most providers send a call's arguments as JSON values, whose numbers must not be rounded.
fn parse(bytes: &[u8]) -> serde_json::Result<Value> {
    let exact = str::from_utf8(bytes).ok().and_then(exact_value);
    exact.map_or_else(|| serde_json::from_slice(bytes), Ok)
}

pub(super) fn parse_event(bytes: &[u8]) -> Result<Value, HttpError> {
    parse(bytes).map_err(|error| not_json("an event", &error, bytes))
}

fn parse_whole(body: &[u8]) -> Result<Value, HttpError> {
    parse(body).map_err(|error| {
        if error.is_eof() {
            HttpError::connection("the body ended early")
        } else {
            not_json("its body", &error, body)
        }
    })
}

fn not_json(what: &str, error: &serde_json::Error, bytes: &[u8]) -> HttpError {
    const SHOWN_BYTES: usize = 200;
    // A proxy's page says what is wrong. A damaged response may have the secrets of a call.
    if bytes
        .windows(2)
        .take(SHOWN_BYTES)
        .any(|pair| pair == b"\":")
    {
        return HttpError::unreadable(&format!("{what} is not JSON ({error})"));
    }
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(SHOWN_BYTES)]);
    HttpError::unreadable(&format!("{what} is not JSON ({error}): {start}"))
}

impl fmt::Debug for BodyDecoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BodyDecoder").finish_non_exhaustive()
    }
}
