//! The envelopes of Gemini's `generateContent` and of its Live API.

mod history;
pub(super) mod interactions;
mod response;
mod result;
mod rules;

use serde_json::json;

use super::Provider;
use crate::provider::AnswerEnvelope;

pub(super) static JSON_SCHEMA: Provider = Provider {
    name: "gemini",
    label: "Gemini",
    rules: &rules::JSON_SCHEMA,
    reader: &response::READER,
    result: result::result,
    messages: result::messages,
    answers: Some(AnswerEnvelope {
        fields: |_, answer| {
            let config = json!({"responseMimeType": "application/json", "responseJsonSchema": answer.schema});
            json!({"generationConfig": config})
        },
        model_says: |text| json!({"role": "model", "parts": [{"text": text}]}),
        user_says: |text| json!({"role": "user", "parts": [{"text": text}]}),
    }),
};

pub(super) static OPEN_API: Provider = Provider {
    name: "gemini-openapi",
    label: "Gemini's `parameters`",
    rules: &rules::OPEN_API,
    ..JSON_SCHEMA
};

/// The note on a call that came in a Live message.
const LIVE: &str = "live";
