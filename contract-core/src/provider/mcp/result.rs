//! An outcome as a `tools/call` result.

use serde_json::{Value, json};

use super::{McpRevision, WRAPPER, revision};
use crate::catalog::{Content, Form, Outcome, Output};
use crate::provider::result::{base64, content_blocks};
use crate::provider::{Dialect, ToolCall, compact};

pub(super) fn result(dialect: Dialect, _: &ToolCall, outcome: &Outcome) -> Value {
    let revision = revision(dialect);
    let is_latest = revision >= McpRevision::V2026_07_28;
    let structured = structured(outcome, revision).filter(|_| revision >= McpRevision::V2025_06_18);
    let content = match outcome.output() {
        Some(output) => blocks(output, structured.as_ref(), revision),
        None => vec![text(outcome.text())],
    };
    let meta = outcome
        .output()
        .map(Output::meta)
        .filter(|meta| !meta.is_empty());
    // Built by moves, as an output may be large; and null is a value of `structuredContent`.
    let entries = [
        ("resultType", is_latest.then(|| "complete".into())),
        ("content", Some(content.into())),
        ("isError", Some((!outcome.is_success()).into())),
        ("structuredContent", structured),
        ("_meta", meta.cloned().map(Value::from)),
    ];
    entries
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)))
        .collect()
}

fn structured(outcome: &Outcome, revision: McpRevision) -> Option<Value> {
    // Older clients hold `structuredContent` to the output schema even in an error.
    if let Outcome::Failed(failure) = outcome {
        return failure
            .data()
            .filter(|data| data.is_object() && !failure.is_beside_schema)
            .cloned();
    }
    let output = outcome.output().filter(|output| output.is_structured())?;
    Some(match output.form {
        Form::Other if revision < McpRevision::V2026_07_28 => {
            Value::from_iter([(WRAPPER, output.value().clone())])
        }
        _ => output.value().clone(),
    })
}

fn text(text: String) -> Value {
    Value::from_iter([("type", "text".to_owned()), ("text", text)])
}

fn blocks(output: &Output, structured: Option<&Value>, revision: McpRevision) -> Vec<Value> {
    let copy = structured
        .filter(|_| output.speaks_for_itself())
        .map(Value::to_string);
    let lead = copy.or_else(|| output.lead()).map(text);
    lead.into_iter()
        .chain(content_blocks(output, text, |content| {
            block(content, revision)
        }))
        .collect()
}

fn block(content: &Content, revision: McpRevision) -> Option<Value> {
    let resource = |resource| json!({"type": "resource", "resource": resource});
    Some(match content {
        Content::Text(words) => text(words.clone()),
        Content::Image { data, mime_type } => {
            json!({"type": "image", "data": base64(data), "mimeType": mime_type})
        }
        Content::Audio { data, mime_type } if revision >= McpRevision::V2025_03_26 => {
            json!({"type": "audio", "data": base64(data), "mimeType": mime_type})
        }
        Content::Resource {
            uri,
            mime_type,
            text,
        } => resource(json!({"uri": uri, "mimeType": mime_type, "text": text})),
        Content::Blob {
            uri,
            mime_type,
            data,
        } => resource(json!({"uri": uri, "mimeType": mime_type, "blob": base64(data)})),
        Content::Link {
            uri,
            name,
            mime_type,
        } if revision >= McpRevision::V2025_06_18 => compact(
            json!({"type": "resource_link", "uri": uri, "name": name, "mimeType": mime_type}),
        ),
        Content::Audio { .. } | Content::Link { .. } => return None,
    })
}
