//! The envelopes of Ollama's `/api/chat`.

mod history;
mod request;
mod response;

use serde_json::json;

use super::Provider;
use super::result::marked_text;
use crate::tools::dialect::compact;

pub(super) static OLLAMA: Provider = Provider {
    reader: &response::READER,
    result: |_, call, outcome| {
        compact(
            json!({"role": "tool", "content": marked_text(outcome), "tool_name": call.name_in_history(), "tool_call_id": call.id()}),
        )
    },
    messages: |results| results,
    request: Some(&request::WRITER),
};
