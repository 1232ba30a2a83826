//! The envelopes of Chat Completions, as OpenAI and the servers that copy it write them.

mod history;
pub(in crate::agent::provider) mod request;
mod response;

use serde_json::json;

use crate::agent::provider::Provider;
use crate::agent::provider::result::marked_text;

pub(in crate::agent::provider) static CHAT: Provider = Provider {
    reader: &response::READER,
    result: |_, call, outcome| json!({"role": "tool", "tool_call_id": call.id(), "content": marked_text(outcome)}),
    messages: |results| results,
    request: Some(&request::WRITER),
};
