//! The envelopes of the Responses API.

mod history;
mod request;
mod response;
mod result;

use super::rules;
use crate::provider::Provider;

pub(in crate::provider) static RESPONSES: Provider = Provider {
    name: "openai-responses",
    label: "OpenAI Responses",
    rules: &rules::RESPONSES,
    reader: &response::READER,
    result: result::result,
    messages: |results| results,
    request: Some(&request::WRITER),
};
