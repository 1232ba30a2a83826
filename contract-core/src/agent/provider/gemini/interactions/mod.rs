//! The envelopes of Gemini's Interactions API.

mod history;
mod request;
mod response;

use crate::agent::provider::Provider;

pub(in crate::agent::provider) static INTERACTIONS: Provider = Provider {
    reader: &response::READER,
    result: super::result::interaction_result,
    messages: |results| results,
    request: Some(&request::WRITER),
};
