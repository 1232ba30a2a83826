//! The envelopes of the Responses API.

mod history;
mod response;
mod result;

use serde_json::json;

use super::rules;
use crate::provider::AnswerEnvelope;
use crate::provider::Provider;

pub(in crate::provider) static RESPONSES: Provider = Provider {
    name: "openai-responses",
    label: "OpenAI Responses",
    rules: &rules::RESPONSES,
    reader: &response::READER,
    result: result::result,
    messages: |results| results,
    answers: Some(AnswerEnvelope::in_plain_messages(|name, answer| {
        let (schema, strict) = (&answer.schema, answer.is_strict);
        let format =
            json!({"type": "json_schema", "name": name, "schema": schema, "strict": strict});
        json!({"text": {"format": format}})
    })),
};
