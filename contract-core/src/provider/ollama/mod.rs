//! The envelopes of Ollama's `/api/chat`.

mod history;
mod response;
mod rules;

use serde_json::json;

use super::result::marked_text;
use super::{Provider, compact};
use crate::provider::AnswerEnvelope;

pub(super) static OLLAMA: Provider = Provider {
    name: "ollama",
    label: "Ollama",
    rules: &rules::RULES,
    reader: &response::READER,
    result: |_, call, outcome| {
        compact(
            json!({"role": "tool", "content": marked_text(outcome), "tool_name": call.name(), "tool_call_id": call.id()}),
        )
    },
    messages: |results| results,
    answers: Some(AnswerEnvelope::in_plain_messages(
        |_, answer| json!({"format": answer.schema}),
    )),
};
