//! Finds the error in a body or an event, in the forms that providers and gateways use.

use serde_json::Value;

use super::event::{items, non_empty};

/// The error that `body` has a key or a type for.
pub(crate) fn marked_error(body: &Value) -> Option<&Value> {
    // Gemini wraps the error of a streaming request in a list.
    let body = items(body).first().unwrap_or(body);
    let mut entries = body.as_object()?.iter();
    let under_a_key = entries.find_map(|(key, value)| match key.as_str() {
        "error" => is_set(value).then_some(value),
        "errors" => items(value).first(),
        _ => key.ends_with("Exception").then_some(value),
    });
    let is_an_error =
        body["type"] == "error" || body["object"] == "error" || body["__type"].is_string();
    under_a_key.or(is_an_error.then_some(body))
}

/// [`marked_error`], for a body that is known to be no response, so that a bare message counts too.
pub(crate) fn any_error(body: &Value) -> Option<&Value> {
    let has_a_bare_message =
        body["type"].is_null() && (own_message(body).is_some() || body["detail"].is_array());
    marked_error(body).or(has_a_bare_message.then_some(body))
}

/// Whether the value of an `error` key reports one. Some servers fill the key on success too.
pub(crate) fn is_set(error: &Value) -> bool {
    match error {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
        _ => true,
    }
}

fn own_message(error: &Value) -> Option<&str> {
    ["message", "Message", "msg", "detail"]
        .iter()
        .find_map(|key| non_empty(&error[key]))
}

/// An error's message, or its JSON if it has none.
pub(crate) fn error_message(error: &Value) -> String {
    let message = error.as_str().or_else(|| own_message(error));
    message.map_or_else(|| error.to_string(), str::to_owned)
}
