//! What the providers share in writing a model's turn back into the conversation.
//!
//! A turn goes back as the provider's own JSON, filtered. Rebuilding it from its text and calls
//! would lose signatures, citations and keys that we do not know, and providers refuse that.

use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::event::string;
use super::{Ending, SentArguments, ToolCall};

/// How one provider takes back the blocks of a turn.
pub(crate) struct HistoryWriter {
    /// Whether a result can name its call only by id, so that every call needs one.
    pub needs_ids: bool,
    /// Writes a call's id, name and arguments into the JSON object that the provider sent for it.
    pub call: fn(&mut Value, &ToolCall),
    /// Replaces the text among a turn's blocks, after calls were taken out of that text.
    pub replace_text: fn(&mut Vec<Value>, &str),
    /// Drops the blocks that the provider would refuse, and puts the rest into messages.
    pub messages: fn(Vec<Value>, Ending) -> Vec<Value>,
}

/// A call's parts as they go back. Servers parse past calls again, and refuse every later request
/// if one is broken, so arguments that are not a JSON object go back as `{}`.
impl ToolCall {
    pub(super) fn echoed_name(&self) -> &str {
        if self.name.is_empty() {
            "unnamed"
        } else {
            &self.name
        }
    }

    pub(super) fn echoed_text(&self) -> Value {
        let is_an_object = |text: &str| {
            text.trim_start().starts_with('{') && serde_json::from_str::<IgnoredAny>(text).is_ok()
        };
        match &self.sent {
            SentArguments::Text(text) if is_an_object(text) => text.as_str().into(),
            SentArguments::Value(value) if value.is_object() => value.to_string().into(),
            _ => "{}".into(),
        }
    }

    pub(super) fn echoed_object(&self) -> Value {
        match &self.sent {
            SentArguments::Text(text) | SentArguments::Value(Value::String(text)) => {
                object_from(text)
            }
            SentArguments::Value(value) if value.is_object() => value.clone(),
            SentArguments::Value(_) => json!({}),
        }
    }
}

/// The object that `text` spells, or `{}`.
pub(super) fn object_from(text: &str) -> Value {
    Value::Object(serde_json::from_str(text).unwrap_or_default())
}

/// The value of `key`, to be written. Whatever `parent` is, it becomes an object first.
pub(crate) fn entry<'v>(parent: &'v mut Value, key: &str) -> &'v mut Value {
    if !parent.is_object() {
        *parent = Value::Object(Map::new());
    }
    let entries = parent.as_object().into_iter().flatten();
    let Some(position) = entries.map(|(name, _)| name).position(|name| name == key) else {
        return &mut parent[key];
    };
    // For the few keys of a block, a scan is faster than a hash.
    let values = parent.as_object_mut().map(Map::values_mut);
    let found = values.and_then(|mut values| values.nth(position));
    found.expect("the key was just seen")
}

pub(super) fn remove(parent: &mut Value, key: &str) -> Option<Value> {
    parent.as_object_mut()?.remove(key)
}

/// Appends the string `more` to the string `text`, which may be null so far.
pub(super) fn append(text: &mut Value, more: &Value) {
    match text {
        Value::String(text) => text.push_str(string(more)),
        _ => *text = string(more).into(),
    }
}

/// Adds `item` to the array `list`, which may be null so far.
pub(super) fn push(list: &mut Value, item: Value) {
    match list {
        Value::Array(list) => list.push(item),
        _ => *list = json!([item]),
    }
}

/// Copies a delta's entries into a block. The strings under `appended` grow, any other value
/// replaces the one before it, and the keys in `skipped` are left out.
pub(super) fn merge_entries(block: &mut Value, delta: &Value, appended: &[&str], skipped: &[&str]) {
    for (key, value) in delta.as_object().into_iter().flatten() {
        if value.is_null() || skipped.contains(&key.as_str()) {
            continue;
        }
        if value.is_string() && appended.contains(&key.as_str()) {
            append(entry(block, key), value);
        } else {
            *entry(block, key) = value.clone();
        }
    }
}

pub(super) fn is_blank(text: &Value) -> bool {
    string(text).trim().is_empty()
}

/// Replaces all text blocks with `replacement`, at the end.
pub(super) fn replace_blocks(
    blocks: &mut Vec<Value>,
    is_text: fn(&Value) -> bool,
    replacement: Value,
) {
    blocks.retain(|block| !is_text(block));
    blocks.push(replacement);
}

/// One message with `blocks` under `key`, or no message if there are no blocks.
pub(super) fn one_message(role: &str, key: &str, blocks: Vec<Value>) -> Vec<Value> {
    if blocks.is_empty() {
        Vec::new()
    } else {
        vec![Value::from_iter([
            ("role", Value::from(role)),
            (key, blocks.into()),
        ])]
    }
}

/// For the providers whose turn is one message with `tool_calls`: the message from the first block
/// that has a role, and the calls from the blocks that have none.
pub(super) fn message_and_calls(blocks: Vec<Value>) -> (Value, Vec<Value>) {
    let (messages, calls): (Vec<_>, _) = blocks
        .into_iter()
        .partition(|block| block["role"].is_string());
    let message = messages.into_iter().next();
    (
        message.unwrap_or_else(|| json!({"role": "assistant"})),
        calls,
    )
}

/// [`HistoryWriter::replace_text`] for providers whose message has its text in `content`.
pub(super) fn replace_content(blocks: &mut Vec<Value>, text: &str) {
    if let Some(at) = blocks.iter().position(|block| block["role"].is_string()) {
        let mut message = blocks.remove(at);
        message["content"] = text.into();
        blocks.insert(0, message);
    } else {
        blocks.insert(0, json!({"role": "assistant", "content": text}));
    }
}
