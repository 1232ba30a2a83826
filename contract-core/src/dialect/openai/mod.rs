pub(super) mod takes;

use serde_json::{Value, json};

use super::{Delta, Provider, ToolCall};
use crate::catalog::Outcome;

/// There is no mark for an error, so the text says it.
fn text(outcome: &Outcome) -> String {
    if outcome.is_success() {
        outcome.text()
    } else {
        format!("Error: {}", outcome.text())
    }
}

pub(super) static CHAT: Provider = Provider {
    name: "openai-chat",
    label: "OpenAI Chat",
    takes: &takes::CHAT,
    calls: chat_calls,
    result: |_, call, outcome| json!({"role": "tool", "tool_call_id": call.id(), "content": text(outcome)}),
    results_in: None,
    deltas: chat_deltas,
};

pub(super) static RESPONSES: Provider = Provider {
    name: "openai-responses",
    label: "OpenAI Responses",
    takes: &takes::RESPONSES,
    calls: response_calls,
    result: |_, call, outcome| json!({"type": "function_call_output", "call_id": call.id(), "output": text(outcome)}),
    deltas: response_deltas,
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
    let calls = first.flat_map(|choice| {
        choice["delta"]["tool_calls"]
            .as_array()
            .into_iter()
            .flatten()
    });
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
