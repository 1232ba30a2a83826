//! Writes a turn back as the assistant message that Bedrock's Converse API takes.

use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::agent::provider::event::{field, items, string};
use crate::agent::provider::history::{
    HistoryWriter, append, entry, is_blank, merge_entries, object_from, one_message, push, remove,
    replace_blocks,
};
use crate::agent::provider::{Ending, ToolCall};
use crate::tools::catalog::portable_name;

pub(super) static HISTORY: HistoryWriter = HistoryWriter {
    needs_ids: true,
    call,
    replace_text: |blocks, text| {
        replace_blocks(
            blocks,
            |block| block["text"].is_string(),
            json!({"text": text}),
        );
    },
    messages,
};

/// Where a streamed block's citations are gathered, until the turn ends.
const CITATIONS: &str = "citations";
/// Encrypted reasoning, in base64. A streamed block has a list of pieces here, until the turn ends.
const REDACTED: &str = "redactedContent";

/// A block is an object with one key, which says its kind. So is a delta.
pub(super) fn merge_delta(block: &mut Value, delta: &Value) -> bool {
    let Some((kind, more)) = delta.as_object().and_then(|delta| delta.iter().next()) else {
        return true;
    };
    let fits = match kind.as_str() {
        "text" | "citation" => field(block, "text").is_string() || block[CITATIONS].is_array(),
        _ => !field(block, kind).is_null(),
    };
    if !fits && !block.is_null() {
        return false;
    }
    match kind.as_str() {
        "text" => append(entry(block, "text"), more),
        "citation" => push(entry(block, CITATIONS), more.clone()),
        "reasoningContent" if more.get(REDACTED).is_some() => {
            push(entry(entry(block, kind), REDACTED), more[REDACTED].clone());
        }
        "reasoningContent" => {
            let reasoning = entry(entry(block, kind), "reasoningText");
            append(entry(reasoning, "text"), field(more, "text"));
            merge_entries(reasoning, more, &[], &["text"]);
        }
        "toolResult" => {
            let content = entry(entry(block, kind), "content");
            for part in items(more) {
                push(content, part.clone());
            }
        }
        // The start of the service's own call is missing, so the call cannot be sent back.
        "toolUse" if !fits => {}
        _ => merge_entries(entry(block, kind), more, &["input"], &[]),
    }
    true
}

fn call(block: &mut Value, call: &ToolCall) {
    let tool_use = entry(block, "toolUse");
    *entry(tool_use, "toolUseId") = call.id().into();
    // Bedrock checks the name's characters, even if the model made the name up.
    tool_use["name"] = portable_name(call.echoed_name()).into();
    tool_use["input"] = call.echoed_object();
}

/// Gives a streamed block the form that it has in a whole response.
fn complete(block: &mut Value) {
    if let Some(citations) = remove(block, CITATIONS) {
        let content = json!([{"text": string(&block["text"])}]);
        *block = json!({"citationsContent": {"content": content, "citations": citations}});
    }
    if let Some(pieces) = block["reasoningContent"][REDACTED].as_array() {
        block["reasoningContent"][REDACTED] = join_base64(pieces).into();
    }
    if block["toolUse"].is_object() && !block["toolUse"]["input"].is_object() {
        block["toolUse"]["input"] = object_from(string(&block["toolUse"]["input"]));
    }
}

/// Each piece is padded by itself, so it is the bytes that are joined. What is not base64 is kept
/// as text, for the provider to judge.
fn join_base64(pieces: &[Value]) -> String {
    let texts = || pieces.iter().map(string);
    let bytes: Result<Vec<_>, _> = texts().map(|text| STANDARD.decode(text)).collect();
    bytes.map_or_else(
        |_| texts().collect(),
        |bytes| STANDARD.encode(bytes.concat()),
    )
}

fn messages(mut blocks: Vec<Value>, ending: Ending) -> Vec<Value> {
    blocks.iter_mut().for_each(complete);
    let answered: HashSet<_> = blocks
        .iter()
        .filter_map(|block| block["toolResult"]["toolUseId"].as_str())
        .map(str::to_owned)
        .collect();
    blocks.retain(|block| {
        let call = &block["toolUse"];
        let was_given_up = call["type"] == "server_tool_use"
            && ending != Ending::Done
            && !answered.contains(string(&call["toolUseId"]));
        let is_blank_text = block["text"].is_string() && is_blank(&block["text"]);
        !was_given_up && !is_blank_text && *block != json!({})
    });
    // A turn may not end in reasoning. That also drops reasoning that was cut before its signature.
    while blocks
        .pop_if(|block| block["reasoningContent"].is_object())
        .is_some()
    {}
    one_message("assistant", "content", blocks)
}
