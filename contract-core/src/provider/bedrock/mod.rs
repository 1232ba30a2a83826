//! The envelopes of Bedrock's Converse API.

mod history;
mod response;
mod result;
mod rules;

use serde_json::json;

use super::Provider;
use crate::provider::AnswerEnvelope;

pub(super) static BEDROCK: Provider = Provider {
    name: "bedrock",
    label: "Bedrock",
    rules: &rules::RULES,
    reader: &response::READER,
    result: result::result,
    messages: result::messages,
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
