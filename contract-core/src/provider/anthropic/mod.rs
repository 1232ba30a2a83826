//! The envelopes of Anthropic's Messages API.

mod history;
mod response;
mod result;
pub(super) mod rules;

use serde_json::json;

use super::Provider;
use super::result::user_message;
use crate::provider::AnswerEnvelope;

pub(super) static ANTHROPIC: Provider = Provider {
    name: "anthropic",
    label: "Anthropic",
    rules: &rules::RULES,
    reader: &response::READER,
    result: result::result,
    messages: |results| user_message("content", results),
    answers: Some(AnswerEnvelope::in_plain_messages(
        |_, answer| json!({"output_config": {"format": {"type": "json_schema", "schema": answer.schema}}}),
    )),
};
