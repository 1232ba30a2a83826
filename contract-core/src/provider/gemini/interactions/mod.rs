//! The envelopes of Gemini's Interactions API.

mod history;
mod request;
mod response;

use crate::provider::Provider;

pub(in crate::provider) static INTERACTIONS: Provider = Provider {
    name: "gemini-interactions",
    label: "Gemini Interactions",
    rules: &super::rules::INTERACTIONS,
    reader: &response::READER,
    result: super::result::interaction_result,
    messages: |results| results,
    request: Some(&request::WRITER),
};
