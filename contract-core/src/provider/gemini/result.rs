//! An outcome as a function response.

use serde_json::{Value, json};

use super::LIVE;
use crate::catalog::{Content, Outcome, Output};
use crate::provider::result::{Media, base64, media, user_message};
use crate::provider::{Dialect, ToolCall, compact};

pub(super) fn result(_: Dialect, call: &ToolCall, outcome: &Outcome) -> Value {
    let (mut parts, mut words) = (Vec::new(), Vec::new());
    for content in outcome.output().map_or(&[][..], Output::content) {
        match part(content) {
            Some(part) => parts.push(part),
            None => words.push(content.words()),
        }
    }
    let response = match outcome.output() {
        Some(output) => response(output, words),
        None => json!({"error": outcome.text()}),
    };
    let parts = Some(parts).filter(|parts| !parts.is_empty());
    let answer = compact(
        json!({"id": call.id(), "name": call.name(), "response": response, "parts": parts}),
    );
    if call.origin().notes == LIVE {
        json!({"toolResponse": {"functionResponses": [answer]}})
    } else {
        json!({"functionResponse": answer})
    }
}

fn response(output: &Output, words: Vec<String>) -> Value {
    let value = output.value();
    let is_data = output.is_structured() || !(value.is_null() || value.is_string());
    if !is_data || !output.speaks_for_itself() || has_reference(value) {
        return json!({"output": Vec::from_iter(output.lead().into_iter().chain(words)).join("\n")});
    }
    if words.is_empty() {
        json!({"output": value})
    } else {
        json!({"output": value, "text": words.join("\n")})
    }
}

/// Gemini reads a `$ref` at any depth as the name of a part, and refuses the request without one.
fn has_reference(value: &Value) -> bool {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value {
            Value::Object(entries) if entries.contains_key("$ref") => return true,
            Value::Object(entries) => pending.extend(entries.values()),
            Value::Array(items) => pending.extend(items),
            _ => {}
        }
    }
    false
}

fn part(content: &Content) -> Option<Value> {
    let (mime_type, data) = match media(content)? {
        Media::Picture("gif", _) | Media::Sound(..) => return None,
        Media::Picture(format, data) => (format!("image/{format}"), data),
        Media::Pdf(data) => ("application/pdf".to_owned(), data),
    };
    Some(json!({"inlineData": {"mimeType": mime_type, "data": base64(data)}}))
}

/// The answers to a Live message go in one of their own.
pub(super) fn messages(results: Vec<Value>) -> Vec<Value> {
    let (live, parts): (Vec<_>, Vec<_>) = results
        .into_iter()
        .partition(|result| result.get("toolResponse").is_some());
    let mut messages = if parts.is_empty() {
        parts
    } else {
        user_message("parts", parts)
    };
    if !live.is_empty() {
        let answers = live
            .into_iter()
            .map(|mut result| result["toolResponse"]["functionResponses"][0].take());
        messages.push(json!({"toolResponse": {"functionResponses": Value::from_iter(answers)}}));
    }
    messages
}
