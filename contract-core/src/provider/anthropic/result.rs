//! An outcome as a `tool_result` block.

use serde_json::{Value, json};

use crate::catalog::{Content, Outcome};
use crate::provider::result::{Media, base64, blocks, media};
use crate::provider::{Dialect, ToolCall, compact};

pub(super) fn result(_: Dialect, call: &ToolCall, outcome: &Outcome) -> Value {
    let content = blocks(outcome, |text| json!({"type": "text", "text": text}), block);
    compact(json!({
        "type": "tool_result",
        "tool_use_id": call.id(),
        "content": content.unwrap_or_else(|| outcome.text().into()),
        "is_error": (!outcome.is_success()).then_some(true),
        "toolset_name": call.namespace(),
    }))
}

fn block(content: &Content) -> Option<Value> {
    let (kind, media_type, data) = match media(content)? {
        Media::Picture(format, data) => ("image", format!("image/{format}"), data),
        Media::Pdf(data) => ("document", "application/pdf".to_owned(), data),
        Media::Sound(..) => return None,
    };
    let source = json!({"type": "base64", "media_type": media_type, "data": base64(data)});
    Some(json!({"type": kind, "source": source}))
}
