//! The envelopes of Chat Completions, as OpenAI and the servers that copy it write them.

mod history;
mod response;
use serde_json::json;

use super::rules;
use crate::provider::AnswerEnvelope;
use crate::provider::Provider;
use crate::provider::result::marked_text;

pub(in crate::provider) static CHAT: Provider = Provider {
    name: "openai-chat",
    label: "OpenAI Chat",
    rules: &rules::CHAT,
    reader: &response::READER,
    result: |_, call, outcome| json!({"role": "tool", "tool_call_id": call.id(), "content": marked_text(outcome)}),
    messages: |results| results,
    answers: Some(AnswerEnvelope::in_plain_messages(|name, answer| {
        let format = json!({"name": name, "schema": answer.schema, "strict": answer.is_strict});
        json!({"response_format": {"type": "json_schema", "json_schema": format}})
    })),
};
