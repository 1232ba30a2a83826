//! An outcome as a `tools/call` result.

mod read;

use serde_json::{Value, json};

use super::{McpRevision, WRAPPER};
use crate::tools::content::{Content, ContentKind, Relayed, base64};
use crate::tools::dialect::compact;
use crate::tools::outcome::{Failure, Form, Outcome, Output};

const REPLACED: &str = "The tool ran and succeeded. This text stands in for its result:";

impl Outcome {
    /// The outcome as the result of a `tools/call` request, for a client of this revision.
    pub fn to_mcp(&self, revision: McpRevision) -> Value {
        result(self, revision)
    }
}

fn result(outcome: &Outcome, revision: McpRevision) -> Value {
    let is_latest = revision >= McpRevision::V2026_07_28;
    let structured = structured(outcome, revision).filter(|_| revision >= McpRevision::V2025_06_18);
    // Clients refuse a success without the value that the listed schema promises.
    let lacks_value = outcome.output().is_some_and(|output| {
        let has_schema = matches!(output.form, Form::Object | Form::Other);
        output.is_replaced() && has_schema && revision >= McpRevision::V2025_06_18
    });
    let (lead, content, meta) = match outcome {
        Outcome::Success { output, .. } if lacks_value => (
            output.lead().map(|text| format!("{REPLACED}\n{text}")),
            output.content(),
            None,
        ),
        Outcome::Success { output, .. } => (
            success_lead(output, structured.as_ref()),
            output.content(),
            Some(output.meta()),
        ),
        Outcome::Failed(failure) => (
            failure_lead(failure, outcome),
            failure.content(),
            Some(failure.meta()),
        ),
        _ => (Some(outcome.text()), &[][..], None),
    };
    let blocks = content.iter().map(|content| block(content, revision));
    let content = lead.map(text).into_iter().chain(blocks).collect::<Vec<_>>();
    let meta = meta.filter(|meta| !meta.is_empty());
    // Built by moves, as an output may be large; and null is a value of `structuredContent`.
    let entries = [
        ("resultType", is_latest.then(|| "complete".into())),
        ("content", Some(content.into())),
        (
            "isError",
            Some((lacks_value || !outcome.is_success()).into()),
        ),
        ("structuredContent", structured),
        ("_meta", meta.cloned().map(Value::from)),
    ];
    entries
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)))
        .collect()
}

fn structured(outcome: &Outcome, revision: McpRevision) -> Option<Value> {
    if let Outcome::Failed(failure) = outcome {
        // Older clients hold `structuredContent` to the output schema even in an error.
        let may_be_sent = !failure.is_beside_schema || failure.relayed().is_some();
        return failure
            .data()
            .filter(|data| data.is_object() && may_be_sent)
            .cloned();
    }
    let output = outcome.output().filter(|output| output.is_structured())?;
    let value = output.value().clone();
    let needs_wrapper = output.form == Form::Other || !value.is_object();
    Some(if needs_wrapper && revision < McpRevision::V2026_07_28 {
        Value::from_iter([(WRAPPER, value)])
    } else {
        value
    })
}

fn text(text: String) -> Value {
    Value::from_iter([("type", "text".to_owned()), ("text", text)])
}

/// The text block that goes before the content. Another server's result gets none, unless its text
/// was replaced or its value would be lost.
fn success_lead(output: &Output, structured: Option<&Value>) -> Option<String> {
    match (output.replaced_text(), output.relayed(), structured) {
        (Some(text), ..) => Some(text.to_owned()),
        (None, Some(Relayed::ValueBesideContent), None) => output.lead(),
        (None, Some(_), _) => None,
        (None, None, Some(structured)) => Some(structured.to_string()),
        (None, None, None) if output.value().is_null() && !output.content().is_empty() => None,
        (None, None, None) => output.lead(),
    }
}

fn failure_lead(failure: &Failure, outcome: &Outcome) -> Option<String> {
    match failure.relayed() {
        Some(_) => failure.replaced_text().map(str::to_owned),
        None if failure.content().is_empty() => Some(outcome.text()),
        None => failure.lead(),
    }
}

pub(crate) fn block(content: &Content, revision: McpRevision) -> Value {
    let mut block = block_of_kind(content, revision);
    if let Value::Object(entries) = &mut block {
        for (key, field) in &content.fields {
            match (entries.get_mut(key), field) {
                // An embedded resource has fields of its own.
                (Some(Value::Object(inner)), Value::Object(more)) => inner.extend(more.clone()),
                _ => drop(entries.insert(key.clone(), field.clone())),
            }
        }
    }
    block
}

/// A kind that the revision lacks goes as text.
fn block_of_kind(content: &Content, revision: McpRevision) -> Value {
    // An MCP server may state no media type for a resource.
    let resource = |uri: &str, mime_type: &str, key: &str, body: &str| {
        let mime_type = Some(mime_type).filter(|it| !it.is_empty());
        json!({"type": "resource", "resource": compact(json!({"uri": uri, "mimeType": mime_type, key: body}))})
    };
    match content.kind() {
        ContentKind::Text(words) => text(words.clone()),
        ContentKind::Image { data, mime_type } => {
            json!({"type": "image", "data": base64(data), "mimeType": mime_type})
        }
        ContentKind::Audio { data, mime_type } if revision >= McpRevision::V2025_03_26 => {
            json!({"type": "audio", "data": base64(data), "mimeType": mime_type})
        }
        ContentKind::Resource {
            uri,
            mime_type,
            text,
        } => resource(uri, mime_type, "text", text),
        ContentKind::Blob {
            uri,
            mime_type,
            data,
        } => resource(uri, mime_type, "blob", &base64(data)),
        ContentKind::Link {
            uri,
            name,
            mime_type,
        } if revision >= McpRevision::V2025_06_18 => compact(
            json!({"type": "resource_link", "uri": uri, "name": name, "mimeType": mime_type}),
        ),
        ContentKind::Audio { .. } | ContentKind::Link { .. } => text(content.words()),
        ContentKind::Other(block) => block.clone(),
    }
}
