//! Reads a response or a stream of Ollama's `/api/chat` as events.

use serde_json::Value;

use crate::provider::event::{
    BlockKey, CallHeader, CallStatus, Event, EventSink, items, non_empty,
};
use crate::provider::{Ending, StopReason};

pub(super) fn response(response: &Value, sink: EventSink<'_>) -> Option<()> {
    let inner = response
        .get("message")
        .filter(|message| message.is_object());
    inner
        .or(response.get("role"))
        .or(response.get("tool_calls"))?;
    stream(response, sink);
    if response["done"] == false {
        sink(Event::Stop(StopReason::new(
            Ending::Interrupted,
            &Value::Null,
        )));
    }
    Some(())
}

/// A line of a stream has the form of a whole response, and each call comes whole.
pub(super) fn stream(line: &Value, sink: EventSink<'_>) {
    let message = line.get("message").unwrap_or(line);
    sink(Event::Text(message["content"].as_str().unwrap_or_default()));
    for call in items(&message["tool_calls"]) {
        let (function, key) = (&call["function"], BlockKey::LATEST);
        sink(Event::Begin(
            key,
            CallHeader::new(&call["id"], &function["name"]),
        ));
        sink(match &function["arguments"] {
            text @ Value::String(_) => Event::FullText(key, text),
            value => Event::FullValue(key, value),
        });
        sink(Event::Status(key, CallStatus::Closed));
    }
    let reason = &line["done_reason"];
    sink(Event::Stop(match non_empty(reason) {
        _ if !line["error"].is_null() => StopReason::error(&line["error"]),
        Some("stop") => StopReason::new(Ending::Done, reason),
        Some("length") => StopReason::new(Ending::OutOfTokens, reason),
        _ => StopReason::new(Ending::Unstated, reason),
    }));
}
