//! The envelopes of Gemini's `generateContent` and of its Live API.

mod history;
pub(super) mod interactions;
mod request;
mod response;
mod result;
mod rules;

use super::Provider;

pub(super) static JSON_SCHEMA: Provider = Provider {
    name: "gemini",
    label: "Gemini",
    rules: &rules::JSON_SCHEMA,
    reader: &response::READER,
    result: result::result,
    messages: result::messages,
    request: Some(&request::WRITER),
};

pub(super) static OPEN_API: Provider = Provider {
    name: "gemini-openapi",
    label: "Gemini's `parameters`",
    rules: &rules::OPEN_API,
    ..JSON_SCHEMA
};

/// The note on a call that came in a Live message.
const LIVE: &str = "live";
