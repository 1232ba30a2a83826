//! An outcome as a `toolResult` block.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::{Value, json};

use crate::catalog::{Content, Outcome};
use crate::provider::result::{Media, base64, content_blocks, media};
use crate::provider::{Dialect, ToolCall, compact};

/// A `json` block must be an object, and a `text` block must not be blank.
pub(super) fn result(_: Dialect, call: &ToolCall, outcome: &Outcome) -> Value {
    let text = |text: String| match text.trim() {
        "" => json!({"text": Value::from(text).to_string()}),
        _ => json!({"text": text}),
    };
    let mut content = Vec::new();
    if let Some(output) = outcome.output() {
        let object =
            Some(output.value()).filter(|value| value.is_object() && output.speaks_for_itself());
        content.extend(
            object
                .map(|value| json!({"json": value}))
                .or_else(|| output.lead().map(text)),
        );
        content.extend(content_blocks(output, text, |content| block(call, content)));
    }
    if content.is_empty() {
        content.push(text(outcome.text()));
    }
    let status = (!outcome.is_success()).then_some("error");
    json!({"toolResult": compact(json!({"toolUseId": call.id(), "content": content, "status": status}))})
}

fn block(call: &ToolCall, content: &Content) -> Option<Value> {
    Some(match media(content)? {
        Media::Picture(format, data) => {
            json!({"image": {"format": format, "source": {"bytes": base64(data)}}})
        }
        Media::Pdf(data) => {
            // A name may have few marks, and must be the only one of its kind in a conversation.
            let number =
                BuildHasherDefault::<DefaultHasher>::default().hash_one((call.id(), content.uri()));
            let name = format!("document-{number:x}");
            json!({"document": {"name": name, "format": "pdf", "source": {"bytes": base64(data)}}})
        }
        Media::Sound(..) => return None,
    })
}
