//! Reads a response or a stream of Chat Completions as events.

use serde_json::Value;

use crate::provider::event::{BlockKey, CallHeader, Event, EventSink, items, non_empty};
use crate::provider::{CallOrigin, Ending, StopReason};

pub(super) fn response(response: &Value, sink: EventSink<'_>) -> Option<()> {
    let choice = response.pointer("/choices/0").unwrap_or(response);
    let inner = choice.get("message").filter(|message| message.is_object());
    let message = inner.or(choice
        .get("role")
        .or(choice.get("tool_calls"))
        .and(Some(choice)))?;
    words(message, sink);
    for call in items(&message["tool_calls"]) {
        let (header, arguments) = parts_of(call);
        sink(Event::Begin(BlockKey::LATEST, header));
        sink(match arguments {
            Value::String(_) => Event::FullText(BlockKey::LATEST, arguments),
            _ => Event::FullValue(BlockKey::LATEST, arguments),
        });
    }
    error(response, sink);
    ending(choice, sink);
    Some(())
}

pub(super) fn stream(chunk: &Value, sink: EventSink<'_>) {
    // First, so that a clean reason in the same chunk does not count as one that came before it.
    error(chunk, sink);
    let is_first = |choice: &&Value| choice["index"].as_u64().unwrap_or(0) == 0;
    for choice in items(&chunk["choices"]).iter().filter(is_first) {
        words(&choice["delta"], sink);
        for call in items(&choice["delta"]["tool_calls"]) {
            let (header, arguments) = parts_of(call);
            sink(Event::Fragment(
                BlockKey::at(&call["index"]),
                header,
                arguments,
            ));
        }
        ending(choice, sink);
    }
}

fn parts_of(call: &Value) -> (CallHeader<'_>, &Value) {
    let (custom, function) = (&call["custom"], &call["function"]);
    if call["type"] != "custom" && !custom.is_object() {
        return (
            CallHeader::new(&call["id"], &function["name"]),
            &function["arguments"],
        );
    }
    let origin = CallOrigin {
        kind: Some("custom"),
        ..CallOrigin::default()
    };
    (
        CallHeader::new(&call["id"], &custom["name"]).from(origin),
        &custom["input"],
    )
}

fn words(message: &Value, sink: EventSink<'_>) {
    let parts = items(&message["content"]);
    let texts = parts
        .iter()
        .filter(|part| part["type"] == "text")
        .map(|part| &part["text"]);
    for text in texts.chain([&message["content"]]).filter_map(non_empty) {
        sink(Event::Text(text));
    }
    for text in parts
        .iter()
        .chain([message])
        .filter_map(|part| non_empty(&part["refusal"]))
    {
        sink(Event::Refusal(text));
    }
}

fn ending(choice: &Value, sink: EventSink<'_>) {
    let reason = &choice["finish_reason"];
    let ending = match non_empty(reason) {
        Some("stop" | "tool_calls" | "function_call") => Ending::Done,
        Some("length" | "model_length" | "max_tokens") => Ending::OutOfTokens,
        Some("content_filter") => Ending::Refused,
        Some("error" | "abort" | "insufficient_system_resource") => Ending::Interrupted,
        Some(_) => Ending::Unstated,
        None => return error(choice, sink),
    };
    error(choice, sink);
    sink(Event::Stop(StopReason::new(ending, reason)));
}

fn error(holder: &Value, sink: EventSink<'_>) {
    if !holder["error"].is_null() {
        sink(Event::Stop(StopReason::error(&holder["error"])));
    }
}
