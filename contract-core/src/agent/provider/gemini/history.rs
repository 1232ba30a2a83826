//! Writes a turn back as the model's content that Gemini's `generateContent` takes.

use serde_json::{Value, json};

use crate::agent::provider::ToolCall;
use crate::agent::provider::event::field;
use crate::agent::provider::history::{HistoryWriter, append, entry, one_message, replace_blocks};

pub(super) static HISTORY: HistoryWriter = HistoryWriter {
    // Without ids, Gemini pairs results with calls by their order.
    needs_ids: false,
    call,
    replace_text: |parts, text| {
        replace_blocks(
            parts,
            |part| is_plain_text(part) && part["thought"] != true,
            json!({"text": text}),
        );
    },
    messages: |mut parts, _| {
        // Gemini refuses an empty part. An empty text that carries a signature is not one.
        parts.retain(|part| *part != json!({}) && !(is_plain_text(part) && part["text"] == ""));
        one_message("model", "parts", parts)
    },
};

/// Text or thinking, with no signature or any other key.
fn is_plain_text(part: &Value) -> bool {
    let mut keys = part.as_object().into_iter().flat_map(|part| part.keys());
    field(part, "text").is_string() && keys.all(|key| key == "text" || key == "thought")
}

/// A signature holds only for the part that it came on, so only plain text is joined.
pub(super) fn merge_part(block: &mut Value, part: &Value) -> bool {
    if block.is_null() {
        *block = part.clone();
    } else if is_plain_text(block)
        && is_plain_text(part)
        && field(block, "thought") == field(part, "thought")
    {
        append(entry(block, "text"), field(part, "text"));
    } else {
        return false;
    }
    true
}

fn call(part: &mut Value, call: &ToolCall) {
    let function = entry(part, "functionCall");
    *entry(function, "name") = call.echoed_name().into();
    function["args"] = call.echoed_object();
    if let Some(id) = call.id() {
        function["id"] = id.into();
    }
}
