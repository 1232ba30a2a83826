//! Reads Amazon's binary event stream, in which Bedrock streams.
//!
//! A frame is its own length, its headers' length and a checksum of those two; then the headers, a
//! payload, and a checksum of all before it. Each number has four bytes, the highest first.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::body::parse_event;
use super::{HttpError, MAX_BYTES};

const PRELUDE_BYTES: usize = 12;
const CHECKSUM_BYTES: usize = 4;

/// The part of a frame that has arrived.
#[derive(Default)]
pub(super) struct FrameDecoder {
    frame: Vec<u8>,
}

impl FrameDecoder {
    /// Takes bytes up to the end of a frame, and gives its event. `None` once `bytes` is used up.
    pub fn next(&mut self, bytes: &mut &[u8]) -> Result<Option<Value>, HttpError> {
        if !self.fill_to(PRELUDE_BYTES, bytes) {
            return Ok(None);
        }
        let prelude = checked(&self.frame[..PRELUDE_BYTES]).ok_or_else(damaged)?;
        let (length, headers_length) = (number(&prelude[..4]), number(&prelude[4..]));
        if length > MAX_BYTES {
            return Err(HttpError::too_large());
        }
        if !self.fill_to(length, bytes) {
            return Ok(None);
        }
        let frame = std::mem::take(&mut self.frame);
        let (headers, payload) = checked(&frame)
            .and_then(|frame| frame.get(PRELUDE_BYTES..)?.split_at_checked(headers_length))
            .ok_or_else(damaged)?;
        event(&text_headers(headers).ok_or_else(damaged)?, payload).map(Some)
    }

    /// Whether the frame has `length` bytes, after taking what it lacks from `bytes`.
    fn fill_to(&mut self, length: usize, bytes: &mut &[u8]) -> bool {
        let missing = length.saturating_sub(self.frame.len());
        let (taken, rest) = bytes.split_at(missing.min(bytes.len()));
        self.frame.extend_from_slice(taken);
        *bytes = rest;
        self.frame.len() >= length
    }
}

fn damaged() -> HttpError {
    HttpError::unreadable("a frame of the event stream is damaged")
}

fn number(bytes: &[u8]) -> usize {
    bytes
        .iter()
        .fold(0, |number, byte| number << 8 | usize::from(*byte))
}

/// The bytes before a final checksum, if they match it.
fn checked(bytes: &[u8]) -> Option<&[u8]> {
    let (content, checksum) = bytes.split_last_chunk::<CHECKSUM_BYTES>()?;
    (crc32fast::hash(content).to_be_bytes() == *checksum).then_some(content)
}

/// The headers whose values are text. Each header is a name, a byte for its type, and a value.
fn text_headers(mut bytes: &[u8]) -> Option<HashMap<&str, &str>> {
    const TEXT: usize = 7;
    let mut headers = HashMap::new();
    while !bytes.is_empty() {
        let mut take = |count: usize| bytes.split_off(..count);
        let name_length = number(take(1)?);
        let name = str::from_utf8(take(name_length)?).ok()?;
        let kind = number(take(1)?);
        let value_length = match kind {
            0 | 1 => 0,                   // true, false
            2 => 1,                       // byte
            3 => 2,                       // short
            4 => 4,                       // integer
            5 | 8 => 8,                   // long, timestamp
            6 | TEXT => number(take(2)?), // bytes, text
            9 => 16,                      // UUID
            _ => return None,
        };
        let value = take(value_length)?;
        if kind == TEXT {
            headers.insert(name, str::from_utf8(value).ok()?);
        }
    }
    Some(headers)
}

/// The payload under the event's name, as Amazon's SDKs give it.
fn event(headers: &HashMap<&str, &str>, payload: &[u8]) -> Result<Value, HttpError> {
    let header = |name| headers.get(name).copied();
    if let Some(name) = header(":event-type").or(header(":exception-type")) {
        return Ok(json!({name: parse_event(payload)?}));
    }
    let code = header(":error-code").ok_or_else(damaged)?;
    let message = match header(":error-message") {
        Some(message) => format!("{code}: {message}"),
        None => code.to_owned(),
    };
    Ok(json!({"error": {"code": code, "message": message}}))
}
