mod takes;

use serde_json::{Value, json};

use super::{Delta, Dialect, Provider, ToolCall, compact};
use crate::catalog::Outcome;

pub(super) static JSON_SCHEMA: Provider = Provider {
    name: "gemini",
    label: "Gemini",
    takes: &takes::JSON_SCHEMA,
    calls,
    result,
    results_in: Some("parts"),
    deltas,
};

pub(super) static OPEN_API: Provider = Provider {
    name: "gemini-openapi",
    label: "Gemini's `parameters`",
    takes: &takes::OPEN_API,
    ..JSON_SCHEMA
};

fn function_calls(response: &Value) -> Option<impl Iterator<Item = &Value>> {
    let (parts, live) = (
        response
            .pointer("/candidates/0/content")
            .unwrap_or(response),
        response.pointer("/toolCall/functionCalls"),
    );
    parts
        .get("parts")
        .or(response.pointer("/candidates/0"))
        .or(live)?;
    let calls = parts["parts"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|part| part.get("functionCall"));
    Some(calls.chain(live.and_then(Value::as_array).into_iter().flatten()))
}

fn calls(response: &Value) -> Option<Vec<ToolCall>> {
    Some(
        function_calls(response)?
            .map(|call| ToolCall::parsed(&call["id"], &call["name"], &call["args"]))
            .collect(),
    )
}

fn result(_: Dialect, call: &ToolCall, outcome: &Outcome) -> Value {
    let response = match outcome.output() {
        Some(output) if output.is_structured() || !output.value().is_null() => {
            json!({"output": output.value()})
        }
        Some(output) => json!({"output": output.text()}),
        None => json!({"error": outcome.text()}),
    };
    json!({"functionResponse": compact(json!({"id": call.id(), "name": call.name(), "response": response}))})
}

/// Calls come whole, or on Vertex as values by path; a part with a name starts a new call.
fn deltas(chunk: &Value) -> Vec<Delta<'_>> {
    let mut found = Vec::new();
    for call in function_calls(chunk).into_iter().flatten() {
        let continues = call["willContinue"] == true;
        let whole = if continues || call.get("partialArgs").is_some() {
            &Value::Null
        } else {
            &call["args"]
        };
        found.push(Delta::piece(&Value::Null, whole).of(&call["id"], &call["name"]));
        found.extend(
            call["partialArgs"]
                .as_array()
                .into_iter()
                .flatten()
                .map(Delta::by_path),
        );
        found.extend((!continues).then(Delta::end));
    }
    found
}
