//! The envelopes of Gemini's Interactions API.

mod history;
mod response;

use serde_json::json;

use crate::provider::{AnswerEnvelope, Provider};

pub(in crate::provider) static INTERACTIONS: Provider = Provider {
    name: "gemini-interactions",
    label: "Gemini Interactions",
    rules: &super::rules::JSON_SCHEMA,
    reader: &response::READER,
    result: super::result::interaction_result,
    messages: |results| results,
    answers: Some(AnswerEnvelope {
        fields: |_, answer| json!({"response_format": {"type": "text", "mime_type": "application/json", "schema": answer.schema}}),
        model_says: |text| json!({"type": "model_output", "content": [{"type": "text", "text": text}]}),
        user_says: |text| json!({"type": "user_input", "content": [{"type": "text", "text": text}]}),
    }),
};
