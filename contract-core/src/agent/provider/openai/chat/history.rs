//! Writes a turn back as the assistant message that Chat Completions takes.

use serde_json::{Value, json};

use crate::agent::provider::event::{items, string};
use crate::agent::provider::history::{
    HistoryWriter, append, entry, is_blank, merge_entries, message_and_calls, push, replace_content,
};
use crate::agent::provider::{Ending, ToolCall};
use crate::decode::Input;

pub(super) static HISTORY: HistoryWriter = HistoryWriter {
    needs_ids: true,
    call,
    replace_text: replace_content,
    messages,
};

/// Adds a delta, or a whole message, to the message so far. Keys that other servers add are kept.
pub(super) fn merge_delta(message: &mut Value, delta: &Value) -> bool {
    if message.is_null() {
        message["role"] = "assistant".into();
    }
    for (key, value) in delta.as_object().into_iter().flatten() {
        match (key.as_str(), value) {
            // A server that has this key wants it on every message, if only as "".
            ("reasoning_content", _) => append(entry(message, key), value),
            // Calls are written apart. OpenAI takes no annotations, nor a call without its result.
            ("role" | "tool_calls" | "function_call" | "annotations" | "index", _)
            | (_, Value::Null) => {}
            ("content", _) => add_content(entry(message, key), value),
            ("refusal" | "reasoning" | "reasoning_text", Value::String(_)) => {
                append(entry(message, key), value);
            }
            ("reasoning_details", _) => add_details(entry(message, key), items(value)),
            ("audio", _) if value["id"].is_string() => message[key] = json!({"id": value["id"]}),
            ("audio", _) => {}
            _ => message[key] = value.clone(),
        }
    }
    true
}

/// Content is a string or a list of parts, and a stream may have both.
fn add_content(content: &mut Value, more: &Value) {
    if more.is_string() && !content.is_array() {
        return append(content, more);
    }
    let as_parts = |value: &Value| match value.as_str() {
        Some("") => Vec::new(),
        Some(text) => vec![json!({"type": "text", "text": text})],
        None => items(value).to_vec(),
    };
    if !content.is_array() {
        *content = as_parts(content).into();
    }
    match content.as_array_mut().and_then(|parts| parts.last_mut()) {
        Some(last) if more.is_string() && last["type"] == "text" => append(&mut last["text"], more),
        _ => as_parts(more)
            .into_iter()
            .for_each(|part| push(content, part)),
    }
}

/// OpenRouter streams each entry of `reasoning_details` in pieces that share an index and a type.
fn add_details(details: &mut Value, more: &[Value]) {
    let last = details
        .as_array_mut()
        .and_then(|details| details.last_mut());
    let continues = |last: &Value, first: &Value| {
        last["index"] == first["index"] && last["type"] == first["type"] && first["data"].is_null()
    };
    let new = match (last, more) {
        (Some(last), [first, rest @ ..]) if continues(last, first) => {
            merge_entries(last, first, &["text", "summary"], &[]);
            rest
        }
        _ => more,
    };
    if details.is_null() {
        *details = json!([]);
    }
    for detail in new {
        push(details, detail.clone());
    }
}

fn call(json: &mut Value, call: &ToolCall) {
    json["id"] = call.id().into();
    let (kind, key, arguments) = match (call.origin().kind, call.sent()) {
        // The input of a custom tool is free text.
        (Some(kind), Input::Text(text)) => (kind, "input", text.into()),
        (Some(kind), _) => (kind, "input", "".into()),
        (None, _) => ("function", "arguments", call.echoed_text()),
    };
    json["type"] = kind.into();
    let body = entry(json, kind);
    *entry(body, "name") = call.echoed_name().into();
    body[key] = arguments;
}

fn messages(blocks: Vec<Value>, _: Ending) -> Vec<Value> {
    let (mut message, calls) = message_and_calls(blocks);
    let has_content = !is_blank(&message["content"]) || !items(&message["content"]).is_empty();
    let has_more = !string(&message["refusal"]).is_empty() || message["audio"].is_object();
    // Content may be null only beside calls, and several servers refuse a message that says nothing.
    let content = entry(&mut message, "content");
    if !calls.is_empty() {
        message["tool_calls"] = calls.into();
    } else if !has_content && !has_more {
        return Vec::new();
    } else if content.is_null() {
        *content = "".into();
    }
    vec![message]
}
