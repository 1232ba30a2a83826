//! The envelopes of Gemini's `generateContent` and of its Live API.

mod history;
pub(super) mod interactions;
mod request;
mod response;
mod result;

use super::Provider;

pub(super) static GEMINI: Provider = Provider {
    reader: &response::READER,
    result: result::result,
    messages: result::messages,
    request: Some(&request::WRITER),
};

/// The note on a call that came in a Live message.
const LIVE: &str = "live";
