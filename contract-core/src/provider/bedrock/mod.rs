//! The envelopes of Bedrock's Converse API.

mod rules;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::{Value, json};

use super::result::{Media, base64, content_blocks, media, user_message};
use super::{Dialect, Ending, Provider, ToolCall, compact};
use crate::answer::Answers;
use crate::catalog::{Content, Outcome};
use crate::turn::{Event, Head, Mark, Place, Sink, Stop, stated};

pub(super) static BEDROCK: Provider = Provider {
    name: "bedrock",
    label: "Bedrock",
    rules: &rules::RULES,
    response,
    stream,
    has_namespaces: false,
    result,
    messages: |results| user_message("content", results),
    answers: Some(Answers {
        fields: |name, answer| {
            let structure =
                json!({"jsonSchema": {"name": name, "schema": answer.schema.to_string()}});
            json!({"outputConfig": {"textFormat": {"type": "json_schema", "structure": structure}}})
        },
        model_says: |text| json!({"role": "assistant", "content": [{"text": text}]}),
        user_says: |text| json!({"role": "user", "content": [{"text": text}]}),
    }),
};

fn response(response: &Value, sink: Sink<'_>) -> Option<()> {
    let message = response.pointer("/output/message").unwrap_or(response);
    for block in message.get("content")?.as_array()? {
        begin(block, Place::LATEST, sink);
        sink(Event::AllValue(Place::LATEST, &block["toolUse"]["input"]));
    }
    ending(&response["stopReason"], sink);
    Some(())
}

fn stream(event: &Value, sink: Sink<'_>) {
    let inner = event
        .get("contentBlockStart")
        .or(event.get("contentBlockDelta"))
        .unwrap_or(event);
    let (place, delta) = (Place::at(&inner["contentBlockIndex"]), &inner["delta"]);
    if let Some(start) = inner.get("start") {
        begin(start, place, sink);
    } else if let Some(text) = delta.pointer("/toolUse/input") {
        sink(Event::Piece(place, text));
    } else if stated(&delta["text"]).is_some() || delta.get("reasoningContent").is_some() {
        // These blocks have no start event.
        begin(delta, place, sink);
    } else if let Some(stop) = event.get("contentBlockStop") {
        sink(Event::Mark(
            Place::at(&stop["contentBlockIndex"]),
            Mark::Closed,
        ));
    }
    ending(
        &event.get("messageStop").unwrap_or(event)["stopReason"],
        sink,
    );
    let mut entries = event.as_object().into_iter().flatten();
    if let Some((_, exception)) = entries.find(|(key, _)| key.ends_with("Exception")) {
        sink(Event::Stop(Stop::error(exception)));
    }
}

fn begin(block: &Value, place: Place<'_>, sink: Sink<'_>) {
    match block.get("toolUse") {
        Some(call) if call["type"] != "server_tool_use" => {
            return sink(Event::Begin(
                place,
                Head::new(&call["toolUseId"], &call["name"]),
            ));
        }
        Some(_) => sink(Event::DropText),
        None => sink(Event::Text(block["text"].as_str().unwrap_or_default())),
    }
    sink(Event::Other(place));
}

fn ending(reason: &Value, sink: Sink<'_>) {
    let ending = match stated(reason) {
        Some("tool_use" | "end_turn" | "stop_sequence") => Ending::Done,
        Some("max_tokens" | "model_context_window_exceeded") => Ending::OutOfTokens,
        Some("guardrail_intervened" | "content_filtered") => Ending::Refused,
        Some("malformed_tool_use" | "malformed_model_output") => Ending::MalformedCall,
        Some(_) => Ending::Unstated,
        None => return,
    };
    sink(Event::Stop(Stop::new(ending, reason)));
}

/// A `json` block must be an object, and a `text` block must not be blank.
fn result(_: Dialect, call: &ToolCall, outcome: &Outcome) -> Value {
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
