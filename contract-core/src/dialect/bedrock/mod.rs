mod takes;

use serde_json::{Value, json};

use super::{Delta, Dialect, Provider, ToolCall, compact};
use crate::catalog::Outcome;

pub(super) static BEDROCK: Provider = Provider {
    name: "bedrock",
    label: "Bedrock",
    takes: &takes::TAKES,
    calls,
    result,
    results_in: Some("content"),
    deltas,
};

fn calls(response: &Value) -> Option<Vec<ToolCall>> {
    let blocks = response
        .pointer("/output/message")
        .unwrap_or(response)
        .get("content")?
        .as_array()?;
    let uses = blocks.iter().filter_map(|block| block.get("toolUse"));
    Some(
        uses.map(|call| ToolCall::parsed(&call["toolUseId"], &call["name"], &call["input"]))
            .collect(),
    )
}

fn result(_: Dialect, call: &ToolCall, outcome: &Outcome) -> Value {
    // A `json` block must be an object, and a `text` block must not be blank.
    let content = match (
        outcome.output().filter(|output| output.value().is_object()),
        outcome.text(),
    ) {
        (Some(output), _) => json!({"json": output.value()}),
        (None, text) if text.trim().is_empty() => {
            json!({"text": Value::from(text).to_string()})
        }
        (None, text) => json!({"text": text}),
    };
    let status = (!outcome.is_success()).then_some("error");
    json!({"toolResult": compact(json!({"toolUseId": call.id(), "content": [content], "status": status}))})
}

fn deltas(event: &Value) -> Vec<Delta<'_>> {
    let event = event
        .get("contentBlockStart")
        .or(event.get("contentBlockDelta"))
        .unwrap_or(event);
    let index = &event["contentBlockIndex"];
    let start = event
        .pointer("/start/toolUse")
        .map(|call| Delta::piece(index, &Value::Null).of(&call["toolUseId"], &call["name"]));
    start
        .into_iter()
        .chain(
            event
                .pointer("/delta/toolUse/input")
                .map(|text| Delta::piece(index, text)),
        )
        .collect()
}
