//! Writes a turn back as the assistant message that Anthropic's Messages API takes.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::agent::provider::event::{field, string};
use crate::agent::provider::history::{
    HistoryWriter, append, entry, is_blank, merge_entries, object_from, one_message, push, remove,
    replace_blocks,
};
use crate::agent::provider::{Ending, ToolCall};

pub(super) static HISTORY: HistoryWriter = HistoryWriter {
    needs_ids: true,
    call,
    replace_text: |blocks, text| {
        replace_blocks(
            blocks,
            |block| block["type"] == "text",
            json!({"type": "text", "text": text}),
        );
    },
    messages,
};

/// Where the input of one of the service's own calls is gathered, until the turn ends.
const INPUT_TEXT: &str = "partial_json";

pub(super) fn merge_delta(block: &mut Value, delta: &Value) -> bool {
    let kind = string(field(delta, "type"));
    if block.is_null() && matches!(kind, "text_delta" | "thinking_delta") {
        block["type"] = kind.trim_end_matches("_delta").into();
    }
    match kind {
        // A delta of a block that never started cannot be sent back.
        _ if block.is_null() => {}
        "text_delta" => append(entry(block, "text"), field(delta, "text")),
        "citations_delta" => push(entry(block, "citations"), delta["citation"].clone()),
        _ => merge_entries(
            block,
            delta,
            &["thinking", "text", "connector_text", INPUT_TEXT],
            &["type", "estimated_tokens"],
        ),
    }
    true
}

fn call(block: &mut Value, call: &ToolCall) {
    block["type"] = "tool_use".into();
    block["id"] = call.id().into();
    block["name"] = call.echoed_name().into();
    block["input"] = call.echoed_object();
}

pub(super) fn is_thinking(block: &Value) -> bool {
    block["type"] == "thinking" || block["type"] == "redacted_thinking"
}

fn messages(blocks: Vec<Value>, ending: Ending) -> Vec<Value> {
    let last_fallback = blocks.iter().rposition(|block| block["type"] == "fallback");
    let answered: HashSet<_> = blocks
        .iter()
        .filter_map(|block| block["tool_use_id"].as_str())
        .map(str::to_owned)
        .collect();
    // Anthropic resumes an unanswered server-side tool call only after these endings.
    let will_go_on = matches!(ending, Ending::Done | Ending::Paused | Ending::Unstated);
    let mut kept = Vec::new();
    for (at, mut block) in blocks.into_iter().enumerate() {
        let is_before_fallback = last_fallback > Some(at);
        let is_wanted = match string(&block["type"]) {
            "text" => !is_blank(&block["text"]),
            "thinking" | "redacted_thinking" | "connector_text" => !is_before_fallback,
            "server_tool_use" | "mcp_tool_use" => {
                answered.contains(string(&block["id"])) || (will_go_on && !is_before_fallback)
            }
            _ => true,
        };
        if let Some(text) = remove(&mut block, INPUT_TEXT).filter(|text| !is_blank(text)) {
            block["input"] = object_from(string(&text));
        }
        // Null is taken for a compaction without a summary, and "" is refused.
        if block["type"] == "compaction" && block["content"] == "" {
            block["content"] = Value::Null;
        }
        kept.extend(is_wanted.then_some(block));
    }
    // A turn may not end in thinking. That also drops thinking that was cut before its signature.
    while kept.pop_if(|block| is_thinking(block)).is_some() {}
    one_message("assistant", "content", kept)
}
