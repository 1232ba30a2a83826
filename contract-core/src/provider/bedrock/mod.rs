//! The envelopes of Bedrock's Converse API.

mod response;
mod result;
mod rules;

use serde_json::json;

use super::Provider;
use super::result::user_message;
use crate::provider::AnswerEnvelope;

pub(super) static BEDROCK: Provider = Provider {
    name: "bedrock",
    label: "Bedrock",
    rules: &rules::RULES,
    response: response::response,
    stream: response::stream,
    has_namespaces: false,
    result: result::result,
    messages: |results| user_message("content", results),
    answers: Some(AnswerEnvelope {
        fields: |name, answer| {
            let structure =
                json!({"jsonSchema": {"name": name, "schema": answer.schema.to_string()}});
            json!({"outputConfig": {"textFormat": {"type": "json_schema", "structure": structure}}})
        },
        model_says: |text| json!({"role": "assistant", "content": [{"text": text}]}),
        user_says: |text| json!({"role": "user", "content": [{"text": text}]}),
    }),
};
