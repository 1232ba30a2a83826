//! Reads a response or a stream of Anthropic's Messages API as events.

use serde_json::Value;

use crate::provider::event::{
    BlockKey, CallHeader, CallStatus, Event, EventSink, items, non_empty,
};
use crate::provider::{CallOrigin, Ending, StopReason};

pub(super) fn response(message: &Value, sink: EventSink<'_>) -> Option<()> {
    let content = message.get("content")?;
    non_empty(content)
        .into_iter()
        .for_each(|text| sink(Event::Text(text)));
    for block in items(content) {
        begin(block, BlockKey::LATEST, sink);
        sink(Event::FullValue(BlockKey::LATEST, &block["input"]));
    }
    ending(message, sink);
    Some(())
}

pub(super) fn stream(event: &Value, sink: EventSink<'_>) {
    let (key, block, delta) = (
        BlockKey::at(&event["index"]),
        &event["content_block"],
        &event["delta"],
    );
    match (event["type"].as_str(), delta["type"].as_str()) {
        // A call that a program made is whole in the opening event.
        (Some("message_start"), _) => drop(response(&event["message"], sink)),
        (Some("content_block_start"), _) => {
            begin(block, key, sink);
            // The input here is `{}` whenever deltas follow.
            if block["input"]
                .as_object()
                .is_some_and(|input| !input.is_empty())
            {
                sink(Event::FullValue(key, &block["input"]));
            }
        }
        (Some("content_block_delta"), Some("input_json_delta")) => {
            sink(Event::ArgumentPiece(key, &delta["partial_json"]))
        }
        (Some("content_block_delta"), Some("text_delta")) => {
            sink(Event::Text(delta["text"].as_str().unwrap_or_default()))
        }
        (Some("content_block_stop"), _) => sink(Event::Status(key, CallStatus::Closed)),
        (Some("message_delta"), _) => ending(delta, sink),
        (Some("error"), _) => sink(Event::Stop(StopReason::error(&event["error"]))),
        _ => {}
    }
}

fn begin(block: &Value, key: BlockKey<'_>, sink: EventSink<'_>) {
    match block["type"].as_str() {
        Some("tool_use") => {
            let namespace = non_empty(&block["toolset_name"]).map(str::to_owned);
            let origin = CallOrigin {
                namespace,
                ..CallOrigin::default()
            };
            return sink(Event::Begin(
                key,
                CallHeader::new(&block["id"], &block["name"]).from(origin),
            ));
        }
        Some("text") => sink(Event::Text(block["text"].as_str().unwrap_or_default())),
        // One model declined in the middle of its turn, and another takes over.
        Some("fallback") => sink(Event::Abandon),
        Some("thinking" | "redacted_thinking") => {}
        // Text before the service's own tools is a remark on the way.
        _ => sink(Event::DropText),
    }
    sink(Event::Other(key));
}

fn ending(message: &Value, sink: EventSink<'_>) {
    let reason = &message["stop_reason"];
    let stop = |ending| StopReason::new(ending, reason);
    sink(Event::Stop(match non_empty(reason) {
        Some("tool_use") => stop(Ending::Done),
        Some("end_turn") => stop(Ending::Done).vouching_for_no_call(),
        Some("stop_sequence") => stop(Ending::Done).cutting_last_call(),
        Some("pause_turn" | "compaction") => stop(Ending::Paused),
        Some("max_tokens" | "model_context_window_exceeded") => stop(Ending::OutOfTokens),
        Some("refusal") => {
            let explanation = &message["stop_details"]["explanation"];
            StopReason::new(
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
