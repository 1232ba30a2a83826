//! The envelopes of Chat Completions, as OpenAI and the servers that copy it write them.

mod history;
pub(in crate::provider) mod request;
mod response;

use serde_json::json;

use super::rules;
use crate::provider::Provider;
use crate::provider::result::marked_text;

pub(in crate::provider) static CHAT: Provider = Provider {
    name: "openai-chat",
    label: "OpenAI Chat",
    rules: &rules::CHAT,
    reader: &response::READER,
    result: |_, call, outcome| json!({"role": "tool", "tool_call_id": call.id(), "content": marked_text(outcome)}),
    messages: |results| results,
    request: Some(&request::WRITER),
};
