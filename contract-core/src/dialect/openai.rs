use serde_json::{Value, json};

use super::{Declared, Delta, Provider, Strict, ToolCall, compact, is_word};
use crate::catalog::Outcome;
use crate::schema::{Subset, Usage};

pub(super) const FORMATS: &[&str] =
    &["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];

/// Outside strict mode anything goes, but for the root.
pub(super) static LOOSE: Subset = Subset {
    takes_pattern: |pattern| pattern.is_portable(),
    root_combinators: false,
    needs_items: true,
    ..Subset::STANDARD
};

static STRICT: Subset = Subset {
    lacks: &[
        "oneOf",
        "allOf",
        "not",
        "if",
        "contains",
        "prefixItems",
        "uniqueItems",
        "patternProperties",
        "propertyNames",
        "minProperties",
        "maxProperties",
        "default",
        "examples",
        "deprecated",
    ],
    formats: Some(FORMATS),
    takes_pattern: |pattern| pattern.is_portable() && !pattern.looks_ahead(),
    ref_siblings: false,
    closed: true,
    all_required: true,
    ..LOOSE
};

fn over_budget(usage: &Usage, _: &Usage, _: usize) -> Option<String> {
    let budgets = [
        (usage.properties, 5000, "properties"),
        (usage.depth, 10, "levels"),
        (usage.members, 1000, "enum values"),
        (usage.characters, 120_000, "characters of names and values"),
        (usage.large_enum, 15_000, "characters in one large enum"),
    ];
    let (used, most, what) = budgets.into_iter().find(|(used, most, _)| used > most)?;
    Some(format!("the schema has {used} {what}, and {most} are allowed"))
}

fn function(tool: &Declared<'_>) -> Value {
    compact(
        json!({"name": tool.name, "description": tool.description(), "parameters": tool.input, "strict": tool.is_strict}),
    )
}

/// There is no mark for an error, so the text says it.
fn text(outcome: &Outcome) -> String {
    if outcome.is_success() { outcome.text() } else { format!("Error: {}", outcome.text()) }
}

pub(super) static CHAT: Provider = Provider {
    label: "OpenAI Chat",
    subset: &LOOSE,
    strict: Some(Strict { subset: &STRICT, over_budget }),
    takes_name: |name| is_word(name, "_-", 64),
    takes_key: |_| true,
    define: |tool| json!({"type": "function", "function": function(&tool)}),
    calls: chat_calls,
    result: |_, call, outcome| json!({"role": "tool", "tool_call_id": call.id(), "content": text(outcome)}),
    results_in: None,
    deltas: chat_deltas,
};

pub(super) static RESPONSES: Provider = Provider {
    label: "OpenAI Responses",
    define: |tool| {
        let mut entry = json!({"type": "function"});
        entry.as_object_mut().into_iter().for_each(|entry| {
            entry.extend(function(&tool).as_object().cloned().unwrap_or_default())
        });
        entry
    },
    calls: response_calls,
    result: |_, call, outcome| json!({"type": "function_call_output", "call_id": call.id(), "output": text(outcome)}),
    deltas: response_deltas,
    strict: Some(Strict { subset: &STRICT, over_budget }),
    ..CHAT
};

fn chat_calls(response: &Value) -> Option<Vec<ToolCall>> {
    let message = response.pointer("/choices/0/message").unwrap_or(response);
    message.get("role").or(message.get("tool_calls"))?;
    let calls = message["tool_calls"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|call| call.get("function").is_some());
    Some(
        calls
            .map(|call| {
                ToolCall::written(
                    &call["id"],
                    &call["function"]["name"],
                    &call["function"]["arguments"],
                )
            })
            .collect(),
    )
}

fn chat_deltas(chunk: &Value) -> Vec<Delta<'_>> {
    let first = chunk["choices"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|choice| choice["index"].as_u64().unwrap_or(0) == 0);
    let calls =
        first.flat_map(|choice| choice["delta"]["tool_calls"].as_array().into_iter().flatten());
    calls
        .map(|call| {
            Delta::piece(&call["index"], &call["function"]["arguments"])
                .of(&call["id"], &call["function"]["name"])
        })
        .collect()
}

fn response_calls(response: &Value) -> Option<Vec<ToolCall>> {
    let items = response
        .get("output")
        .unwrap_or(response)
        .as_array()
        .filter(|_| response["error"].is_null())?;
    let calls = items.iter().filter(|item| item["type"] == "function_call");
    Some(
        calls
            .map(|item| ToolCall::written(&item["call_id"], &item["name"], &item["arguments"]))
            .collect(),
    )
}

fn response_deltas(event: &Value) -> Vec<Delta<'_>> {
    let (index, item) = (&event["output_index"], &event["item"]);
    Vec::from_iter(match event["type"].as_str() {
        Some("response.output_item.added" | "response.output_item.done")
            if item["type"] == "function_call" =>
        {
            Some(Delta::so_far(index, &item["arguments"]).of(&item["call_id"], &item["name"]))
        }
        Some("response.function_call_arguments.delta") => {
            Some(Delta::piece(index, &event["delta"]))
        }
        Some("response.function_call_arguments.done") => {
            Some(Delta::so_far(index, &event["arguments"]))
        }
        _ => None,
    })
}
