//! How a provider is asked for a typed answer.

use serde_json::{Value, json};

/// What a request says of the answer, beside its name.
pub(crate) struct AnswerFields<'a> {
    pub schema: &'a Value,
    pub is_strict: bool,
}

/// How one provider is asked for an answer, and told what was wrong with it.
#[derive(Clone, Copy)]
pub(crate) struct AnswerEnvelope {
    /// The fields of the request, from a name and a schema.
    pub fields: fn(&str, &AnswerFields<'_>) -> Value,
    pub model_says: fn(&str) -> Value,
    pub user_says: fn(&str) -> Value,
}

impl AnswerEnvelope {
    /// For a provider whose messages are a role and a string.
    pub const fn in_plain_messages(fields: fn(&str, &AnswerFields<'_>) -> Value) -> Self {
        Self {
            fields,
            model_says: |text| json!({"role": "assistant", "content": text}),
            user_says: |text| json!({"role": "user", "content": text}),
        }
    }
}
