//! An outcome as a `tool_result` block.

use serde_json::{Value, json};

use crate::agent::provider::ToolCall;
use crate::agent::provider::result::{Media, base64, blocks_or_text};
use crate::tools::content::Content;
use crate::tools::dialect::{Dialect, compact};
use crate::tools::outcome::Outcome;

pub(super) fn result(dialect: Dialect, call: &ToolCall, outcome: &Outcome) -> Value {
    let text_block = |text| json!({"type": "text", "text": text});
    let content = blocks_or_text(dialect, outcome, text_block, media_block);
    compact(json!({
        "type": "tool_result",
        "tool_use_id": call.id(),
        "content": content.unwrap_or_else(|| outcome.text().into()),
        "is_error": (!outcome.is_success()).then_some(true),
        "toolset_name": call.origin().namespace.as_deref(),
    }))
}

fn media_block(media: &Media<'_>, _: &Content) -> Value {
    let kind = match media {
        Media::Image(..) => "image",
        Media::Pdf(_) | Media::Audio(..) => "document",
    };
    let (media_type, data) = (media.mime_type(), base64(media.data()));
    json!({"type": kind, "source": {"type": "base64", "media_type": media_type, "data": data}})
}
