//! Writes a turn back as the assistant message that Ollama's `/api/chat` takes.

use serde_json::Value;

use crate::agent::provider::history::{
    HistoryWriter, append, entry, is_blank, merge_entries, message_and_calls, replace_content,
};
use crate::agent::provider::{Ending, ToolCall};

pub(super) static HISTORY: HistoryWriter = HistoryWriter {
    // Without ids, Ollama pairs results with calls by their order and names.
    needs_ids: false,
    call,
    replace_text: replace_content,
    messages,
};

pub(super) fn merge_message(message: &mut Value, more: &Value) -> bool {
    if message.is_null() {
        message["role"] = "assistant".into();
    }
    merge_entries(
        message,
        more,
        &["content", "thinking"],
        &["role", "tool_calls"],
    );
    true
}

fn call(json: &mut Value, call: &ToolCall) {
    if let Some(id) = call.id() {
        json["id"] = id.into();
    }
    let function = entry(json, "function");
    *entry(function, "name") = call.echoed_name().into();
    function["arguments"] = call.echoed_object();
}

fn messages(blocks: Vec<Value>, _: Ending) -> Vec<Value> {
    let (mut message, calls) = message_and_calls(blocks);
    append(&mut message["content"], &Value::Null);
    if !calls.is_empty() {
        message["tool_calls"] = calls.into();
    } else if is_blank(&message["content"]) && is_blank(&message["thinking"]) {
        return Vec::new();
    }
    vec![message]
}
