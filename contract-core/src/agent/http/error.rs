//! Why a request failed, and whether to send it again.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime};

use http::{HeaderMap, StatusCode};
use serde_json::Value;

use crate::agent::provider::error::{any_error, error_message, marked_error};
use crate::agent::provider::event::field;
use crate::issue::printable;
use crate::shape::MASK;

const MAX_RETRIES: u32 = 4;
const FIRST_DELAY: Duration = Duration::from_secs(1);
/// A provider that asks for a longer wait is not asked again.
const LONGEST_DELAY: Duration = Duration::from_secs(120);
const MAX_MESSAGE_CHARS: usize = 600;

/// The errors in a stream that pass by themselves, in Anthropic's, OpenAI's and Bedrock's words.
const RETRYABLE_ERRORS: [&str; 9] = [
    "api_error",
    "overloaded_error",
    "rate_limit_error",
    "rate_limit_exceeded",
    "server_error",
    "internalServerException",
    "modelStreamErrorException",
    "serviceUnavailableException",
    "throttlingException",
];

/// A request that got no usable response. [`retry_delay`](Self::retry_delay) says whether to send
/// it again.
///
/// ```
/// use std::time::Duration;
/// use contract_core::{BodyDecoder, http};
///
/// let response = http::Response::builder().status(429).header("retry-after", "7").body(())?;
/// let mut decoder = BodyDecoder::new(response.status(), response.headers());
/// decoder.push(br#"{"error": {"message": "Slow down."}}"#, drop)?;
///
/// let error = decoder.finish(drop).unwrap_err();
/// assert_eq!(error.to_string(), "the provider answered 429 Too Many Requests: Slow down.");
/// assert_eq!(error.retry_delay(0), Some(Duration::from_secs(7)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias("retry", "backoff", "rate limit"))]
pub struct HttpError {
    status: Option<StatusCode>,
    message: String,
    is_retryable: bool,
    /// How long the provider asks us to wait.
    asked_delay: Option<Duration>,
}

impl HttpError {
    /// For a request that your HTTP client could not send, or whose response broke off. It is worth
    /// a retry, since asking a model runs none of your tools.
    pub fn connection(cause: impl fmt::Display) -> Self {
        Self::new("the connection failed", &cause.to_string(), true)
    }

    /// The response's status, if that was not a success.
    #[must_use]
    pub fn status(&self) -> Option<StatusCode> {
        self.status
    }

    /// How long to wait before sending the same request again, given how many `retries` it has had.
    /// `None` means to give up.
    ///
    /// Worth up to four retries are a failed connection, 408, 409, 429 and 5xx but 501 and 505,
    /// and such an error in a body. `x-should-retry` overrides the status. A used-up
    /// quota is not retried.
    ///
    /// The wait is what `retry-after-ms`, `retry-after` or Gemini's `retryDelay` asks for, but past
    /// two minutes the answer is `None`. Without those it doubles from one second, less up to a
    /// quarter at random, so that many clients do not all return at once.
    #[must_use]
    pub fn retry_delay(&self, retries: u32) -> Option<Duration> {
        if !self.is_retryable || retries >= MAX_RETRIES {
            return None;
        }
        if let Some(delay) = self.asked_delay {
            return (delay <= LONGEST_DELAY).then_some(delay);
        }
        let random = RandomState::new().hash_one(()).to_le_bytes()[0];
        let share = 1.0 - f64::from(random) / f64::from(u8::MAX) / 4.0;
        Some((FIRST_DELAY * (1 << retries)).mul_f64(share))
    }

    fn new(what: &str, cause: &str, is_retryable: bool) -> Self {
        let message = match cause.trim() {
            "" => what.to_owned(),
            cause => format!("{what}: {}", printable(cause, MAX_MESSAGE_CHARS)),
        };
        Self {
            status: None,
            message,
            is_retryable,
            asked_delay: None,
        }
    }

    /// Masks the API key, which some providers repeat when they refuse it.
    pub(crate) fn without_key(mut self, key: Option<&str>) -> Self {
        // A shorter one is a local server's placeholder, such as "ollama", and may be any word.
        const SHORTEST_KEY: usize = 8;
        if let Some(key) = key.filter(|key| key.len() >= SHORTEST_KEY) {
            self.message = self.message.replace(key, MASK);
        }
        self
    }

    /// A successful response whose body cannot be read.
    pub(super) fn unreadable(cause: &str) -> Self {
        Self::new("the response cannot be read", cause, false)
    }

    pub(super) fn too_large() -> Self {
        let mebibytes = super::MAX_BYTES >> 20;
        Self::unreadable(&format!("its body or an event is over {mebibytes} MiB"))
    }

    /// A response whose status is not a success.
    pub(super) fn of_status(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        let error = any_error(&json).unwrap_or(&Value::Null);
        let cause = if status.is_redirection() {
            "a redirect is not followed, as the key is for this URL alone".to_owned()
        } else if error.is_null() {
            String::from_utf8_lossy(body).into_owned()
        } else {
            error_message(error)
        };
        let is_retryable = match header(headers, "x-should-retry") {
            Some("true") => true,
            Some("false") => false,
            _ => {
                is_retryable_status(status.as_u16().into()) && error["code"] != "insufficient_quota"
            }
        };
        let reason = status.canonical_reason().unwrap_or_default();
        let what = format!("the provider answered {} {reason}", status.as_str());
        Self {
            status: Some(status),
            asked_delay: delay_in_headers(headers).or_else(|| delay_in_error(error)),
            ..Self::new(what.trim_end(), &cause, is_retryable)
        }
    }

    /// The error that an event of a stream or a whole response reports, if it does.
    pub(crate) fn in_event(event: &Value) -> Option<Self> {
        // The Responses API has it in the failed response, and OpenRouter in the choice.
        let places = [event, field(event, "response"), field(event, "choices")];
        let error = places.into_iter().find_map(marked_error)?;
        let is_named = |name: &&str| {
            error["type"] == *name || error["code"] == *name || event.get(name).is_some()
        };
        let is_retryable = RETRYABLE_ERRORS.iter().any(is_named)
            || error["code"].as_u64().is_some_and(is_retryable_status);
        let what = "the provider answered with an error";
        Some(Self {
            asked_delay: delay_in_error(error),
            ..Self::new(what, &error_message(error), is_retryable)
        })
    }
}

fn is_retryable_status(status: u64) -> bool {
    // 501 and 505 say that the server will never take such a request.
    matches!(status, 408 | 409 | 429 | 500 | 502..=504 | 506..=599)
}

fn header<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

/// A count of `unit`s, which is infinite if it is too large to hold.
fn duration(count: &str, unit: Duration) -> Option<Duration> {
    let count = count.parse::<f64>().ok().filter(|count| *count >= 0.0)?;
    Some(Duration::try_from_secs_f64(count * unit.as_secs_f64()).unwrap_or(Duration::MAX))
}

fn delay_in_headers(headers: &HeaderMap) -> Option<Duration> {
    let count = |name, unit| duration(header(headers, name)?, unit);
    let date = |name| httpdate::parse_http_date(header(headers, name)?).ok();
    count("retry-after-ms", Duration::from_millis(1))
        .or_else(|| count("retry-after", Duration::from_secs(1)))
        .or_else(|| {
            let until = date("retry-after")?;
            // The server's own clock, as ours may differ.
            let now = date("date").unwrap_or_else(SystemTime::now);
            until.duration_since(now).ok()
        })
}

/// Google's errors have the wait among their details, as in `"retryDelay": "17s"`.
fn delay_in_error(error: &Value) -> Option<Duration> {
    let mut details = error["details"].as_array()?.iter();
    let delay = details.find_map(|detail| detail["retryDelay"].as_str())?;
    duration(delay.strip_suffix('s')?, Duration::from_secs(1))
}

impl fmt::Display for HttpError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for HttpError {}
