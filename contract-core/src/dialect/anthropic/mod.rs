pub(super) mod takes;

use serde_json::{Value, json};

use super::{Delta, Provider, ToolCall, compact};

pub(super) static ANTHROPIC: Provider = Provider {
    name: "anthropic",
    label: "Anthropic",
    takes: &takes::TAKES,
    calls,
    result: |_, call, outcome| {
        let is_error = (!outcome.is_success()).then_some(true);
        compact(
            json!({"type": "tool_result", "tool_use_id": call.id(), "content": outcome.text(), "is_error": is_error}),
        )
    },
    results_in: Some("content"),
    deltas,
};

fn calls(message: &Value) -> Option<Vec<ToolCall>> {
    let blocks = message
        .get("content")?
        .as_array()
        .into_iter()
        .flatten()
        .filter(|block| block["type"] == "tool_use");
    Some(
        blocks
            .map(|block| ToolCall::parsed(&block["id"], &block["name"], &block["input"]))
            .collect(),
    )
}

fn deltas(event: &Value) -> Vec<Delta<'_>> {
    let (index, block) = (&event["index"], &event["content_block"]);
    Vec::from_iter(match event["type"].as_str() {
        Some("content_block_start") if block["type"] == "tool_use" => {
            // The input here is `{}` whenever deltas follow.
            let whole = block["input"]
                .as_object()
                .is_some_and(|input| !input.is_empty());
            Some(
                Delta::piece(index, if whole { &block["input"] } else { &Value::Null })
                    .of(&block["id"], &block["name"]),
            )
        }
        Some("content_block_delta") if event["delta"]["type"] == "input_json_delta" => {
            Some(Delta::piece(index, &event["delta"]["partial_json"]))
        }
        _ => None,
    })
}
