//! An outcome as a `toolResult` block.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::{Value, json};

use crate::agent::provider::ToolCall;
use crate::agent::provider::request::blocks_of_messages;
use crate::agent::provider::result::{
    Media, ResultPart, base64, json_of, marked_text, parts, user_message,
};
use crate::tools::content::Content;
use crate::tools::dialect::Dialect;
use crate::tools::outcome::Outcome;

/// The most blocks of each kind that Bedrock takes in one message.
const MOST_BLOCKS: [(&str, usize); 2] = [("document", 5), ("image", 20)];

/// A `json` block must be an object, and a `text` block must not be blank.
pub(super) fn result(dialect: Dialect, call: &ToolCall, outcome: &Outcome) -> Value {
    let text = |text: String| match text.trim() {
        "" => json!({"text": Value::from(text).to_string()}),
        _ => json!({"text": text}),
    };
    let mut content = Vec::new();
    if let Some(output) = outcome.output() {
        let object = json_of(dialect, output).filter(|value| value.is_object());
        content.extend(
            object
                .map(|value| json!({"json": value}))
                .or_else(|| output.lead().map(text)),
        );
        content.extend(
            parts(dialect, output)
                .enumerate()
                .map(|(position, part)| match part {
                    ResultPart::Text(words) => text(words),
                    ResultPart::Media(media, content) => {
                        media_block(&media, content, call, position)
                    }
                }),
        );
    }
    if content.is_empty() {
        // Some models refuse a `status`, so the text says what is an error.
        content.push(text(marked_text(outcome)));
    }
    let mut result =
        json!({"toolResult": {"toolUseId": call.id().unwrap_or_default(), "content": content}});
    leave_out_excess(std::slice::from_mut(&mut result));
    result
}

fn media_block(media: &Media<'_>, content: &Content, call: &ToolCall, position: usize) -> Value {
    let source = json!({"bytes": base64(media.data())});
    if let Media::Image(format, _) = media {
        return json!({"image": {"format": format, "source": source}});
    }
    // A document's name may hold little punctuation, and must be unique in the conversation.
    let identity = (call.id(), content.uri(), position);
    let number = BuildHasherDefault::<DefaultHasher>::default().hash_one(identity);
    json!({"document": {"name": format!("document-{number:x}"), "format": "pdf", "source": source}})
}

/// The results of a turn share one message, and so share its limits.
pub(super) fn messages(mut results: Vec<Value>) -> Vec<Value> {
    leave_out_excess(&mut results);
    user_message("content", results)
}

/// Replaces each document or image that is one too many by a line that says so.
fn leave_out_excess(results: &mut [Value]) {
    for (kind, most) in MOST_BLOCKS {
        let blocks = results
            .iter_mut()
            .filter_map(|result| {
                result
                    .get_mut("toolResult")?
                    .get_mut("content")?
                    .as_array_mut()
            })
            .flatten();
        for block in blocks.filter(|block| block.get(kind).is_some()).skip(most) {
            let line =
                format!("[Left out, as only {most} {kind}s can be shown at once: one more {kind}]");
            *block = json!({"text": line});
        }
    }
}

/// Replaces each image and document in the results of a request's body by a line that says so.
pub(super) fn remove_media(body: &mut Value) {
    let results = blocks_of_messages(body)
        .filter_map(|block| block.pointer_mut("/toolResult/content")?.as_array_mut());
    for block in results.flatten() {
        if let Some((kind, _)) = MOST_BLOCKS
            .iter()
            .find(|(kind, _)| block.get(kind).is_some())
        {
            *block =
                json!({"text": format!("[Left out, as only text can be shown here: one {kind}]")});
        }
    }
}
