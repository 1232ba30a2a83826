//! Reads a response or a stream of Bedrock's Converse API as events.

use serde_json::Value;

use crate::provider::event::{BlockKey, CallHeader, CallStatus, Event, EventSink, non_empty};
use crate::provider::{Ending, StopReason};

pub(super) fn response(response: &Value, sink: EventSink<'_>) -> Option<()> {
    let message = response.pointer("/output/message").unwrap_or(response);
    for block in message.get("content")?.as_array()? {
        begin(block, BlockKey::LATEST, sink);
        sink(Event::FullValue(
            BlockKey::LATEST,
            &block["toolUse"]["input"],
        ));
    }
    ending(&response["stopReason"], sink);
    Some(())
}

pub(super) fn stream(event: &Value, sink: EventSink<'_>) {
    let inner = event
        .get("contentBlockStart")
        .or(event.get("contentBlockDelta"))
        .unwrap_or(event);
    let (key, delta) = (BlockKey::at(&inner["contentBlockIndex"]), &inner["delta"]);
    if let Some(start) = inner.get("start") {
        begin(start, key, sink);
    } else if let Some(text) = delta.pointer("/toolUse/input") {
        sink(Event::ArgumentPiece(key, text));
    } else if non_empty(&delta["text"]).is_some() || delta.get("reasoningContent").is_some() {
        // These blocks have no start event.
        begin(delta, key, sink);
    } else if let Some(stop) = event.get("contentBlockStop") {
        sink(Event::Status(
            BlockKey::at(&stop["contentBlockIndex"]),
            CallStatus::Closed,
        ));
    }
    ending(
        &event.get("messageStop").unwrap_or(event)["stopReason"],
        sink,
    );
    let mut entries = event.as_object().into_iter().flatten();
    if let Some((_, exception)) = entries.find(|(key, _)| key.ends_with("Exception")) {
        sink(Event::Stop(StopReason::error(exception)));
    }
}

fn begin(block: &Value, key: BlockKey<'_>, sink: EventSink<'_>) {
    match block.get("toolUse") {
        Some(call) if call["type"] != "server_tool_use" => {
            return sink(Event::Begin(
                key,
                CallHeader::new(&call["toolUseId"], &call["name"]),
            ));
        }
        Some(_) => sink(Event::DropText),
        None => sink(Event::Text(block["text"].as_str().unwrap_or_default())),
    }
    sink(Event::Other(key));
}

fn ending(reason: &Value, sink: EventSink<'_>) {
    let ending = match non_empty(reason) {
        Some("tool_use" | "end_turn" | "stop_sequence") => Ending::Done,
        Some("max_tokens" | "model_context_window_exceeded") => Ending::OutOfTokens,
        Some("guardrail_intervened" | "content_filtered") => Ending::Refused,
        Some("malformed_tool_use" | "malformed_model_output") => Ending::MalformedCall,
        Some(_) => Ending::Unstated,
        None => return,
    };
    sink(Event::Stop(StopReason::new(ending, reason)));
}
