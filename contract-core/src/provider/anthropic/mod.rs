//! The envelopes of Anthropic's Messages API.

pub(super) mod rules;

use serde_json::{Value, json};

use super::result::{Media, base64, blocks, media, user_message};
use super::{Dialect, Ending, Provider, ToolCall, compact};
use crate::answer::Answers;
use crate::catalog::{Content, Outcome};
use crate::turn::{Event, Head, Mark, Origin, Place, Sink, Stop, items, stated};

pub(super) static ANTHROPIC: Provider = Provider {
    name: "anthropic",
    label: "Anthropic",
    rules: &rules::RULES,
    response,
    stream,
    has_namespaces: false,
    result,
    messages: |results| user_message("content", results),
    answers: Some(Answers::in_plain_messages(
        |_, answer| json!({"output_config": {"format": {"type": "json_schema", "schema": answer.schema}}}),
    )),
};

fn response(message: &Value, sink: Sink<'_>) -> Option<()> {
    let content = message.get("content")?;
    stated(content)
        .into_iter()
        .for_each(|text| sink(Event::Text(text)));
    for block in items(content) {
        begin(block, Place::LATEST, sink);
        sink(Event::AllValue(Place::LATEST, &block["input"]));
    }
    ending(message, sink);
    Some(())
}

fn stream(event: &Value, sink: Sink<'_>) {
    let (place, block, delta) = (
        Place::at(&event["index"]),
        &event["content_block"],
        &event["delta"],
    );
    match (event["type"].as_str(), delta["type"].as_str()) {
        // A call that a program made is whole in the opening event.
        (Some("message_start"), _) => drop(response(&event["message"], sink)),
        (Some("content_block_start"), _) => {
            begin(block, place, sink);
            // The input here is `{}` whenever deltas follow.
            if block["input"]
                .as_object()
                .is_some_and(|input| !input.is_empty())
            {
                sink(Event::AllValue(place, &block["input"]));
            }
        }
        (Some("content_block_delta"), Some("input_json_delta")) => {
            sink(Event::Piece(place, &delta["partial_json"]))
        }
        (Some("content_block_delta"), Some("text_delta")) => {
            sink(Event::Text(delta["text"].as_str().unwrap_or_default()))
        }
        (Some("content_block_stop"), _) => sink(Event::Mark(place, Mark::Closed)),
        (Some("message_delta"), _) => ending(delta, sink),
        (Some("error"), _) => sink(Event::Stop(Stop::error(&event["error"]))),
        _ => {}
    }
}

fn begin(block: &Value, place: Place<'_>, sink: Sink<'_>) {
    match block["type"].as_str() {
        Some("tool_use") => {
            let namespace = stated(&block["toolset_name"]).map(str::to_owned);
            let origin = Origin {
                namespace,
                ..Origin::default()
            };
            return sink(Event::Begin(
                place,
                Head::new(&block["id"], &block["name"]).from(origin),
            ));
        }
        Some("text") => sink(Event::Text(block["text"].as_str().unwrap_or_default())),
        // One model declined in the middle of its turn, and another takes over.
        Some("fallback") => sink(Event::Abandon),
        Some("thinking" | "redacted_thinking") => {}
        // Text before the service's own tools is a remark on the way.
        _ => sink(Event::DropText),
    }
    sink(Event::Other(place));
}

fn ending(message: &Value, sink: Sink<'_>) {
    let reason = &message["stop_reason"];
    let stop = |ending| Stop::new(ending, reason);
    sink(Event::Stop(match stated(reason) {
        Some("tool_use") => stop(Ending::Done),
        Some("end_turn") => stop(Ending::Done).vouching_for_no_call(),
        Some("stop_sequence") => stop(Ending::Done).cutting_last_call(),
        Some("pause_turn" | "compaction") => stop(Ending::Paused),
        Some("max_tokens" | "model_context_window_exceeded") => stop(Ending::OutOfTokens),
        Some("refusal") => {
            let explanation = &message["stop_details"]["explanation"];
            Stop::new(
                Ending::Refused,
                if explanation.is_string() {
                    explanation
                } else {
                    reason
                },
            )
        }
        Some("server_timeout") => stop(Ending::Interrupted),
        Some("schema_enforcement_failed") => stop(Ending::MalformedCall).voiding_all_calls(),
        _ => stop(Ending::Unstated),
    }));
}

fn result(_: Dialect, call: &ToolCall, outcome: &Outcome) -> Value {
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
