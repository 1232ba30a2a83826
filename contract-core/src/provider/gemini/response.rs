//! Reads a response or a stream of Gemini's `generateContent`, or a message of its Live API, as events.

use serde_json::Value;

use super::LIVE;
use crate::provider::event::{
    BlockKey, CallHeader, CallStatus, Event, EventSink, items, non_empty,
};
use crate::provider::{CallOrigin, Ending, StopReason};

/// A chunk of a stream has the form of a whole response.
pub(super) fn stream(chunk: &Value, sink: EventSink<'_>) {
    if response(chunk, sink).is_none() && !chunk["error"].is_null() {
        sink(Event::Stop(StopReason::error(&chunk["error"])));
    }
}

pub(super) fn response(response: &Value, sink: EventSink<'_>) -> Option<()> {
    let is_first = |candidate: &&Value| candidate["index"].as_u64().unwrap_or(0) == 0;
    let blocked = &response["promptFeedback"]["blockReason"];
    if let Some(candidate) = items(&response["candidates"]).iter().find(is_first) {
        parts(&candidate["content"], sink);
        ending(&candidate["finishReason"], sink);
    } else if response.get("parts").is_some() {
        parts(response, sink);
    } else if blocked.is_string() {
        sink(Event::Stop(StopReason::new(Ending::Blocked, blocked)));
    } else {
        return live(response, sink);
    }
    Some(())
}

fn live(message: &Value, sink: EventSink<'_>) -> Option<()> {
    if let Some(calls) = message.pointer("/toolCall/functionCalls") {
        for call in items(calls) {
            function_call(
                call,
                CallOrigin {
                    notes: LIVE.into(),
                    ..CallOrigin::default()
                },
                sink,
            );
        }
        sink(Event::Other(BlockKey::LATEST));
    } else if let Some(ids) = message.pointer("/toolCallCancellation/ids") {
        items(ids)
            .iter()
            .filter_map(non_empty)
            .for_each(|id| sink(Event::Withdraw(id)));
    } else {
        parts(&message.get("serverContent")?["modelTurn"], sink);
    }
    Some(())
}

fn parts(content: &Value, sink: EventSink<'_>) {
    for part in items(&content["parts"]) {
        if part["functionCall"].is_object() {
            function_call(&part["functionCall"], CallOrigin::default(), sink);
        } else if let Some(text) = non_empty(&part["text"]) {
            sink(Event::Other(BlockKey::LATEST));
            if part["thought"] != true {
                sink(Event::Text(text));
            }
        } else if part["toolCall"].is_object() || part["executableCode"].is_object() {
            // The service runs these.
            sink(Event::Other(BlockKey::LATEST));
            sink(Event::DropText);
        }
    }
}

/// Calls come whole, or on Vertex as values by path; a part without `willContinue` ends one.
fn function_call(call: &Value, origin: CallOrigin, sink: EventSink<'_>) {
    let (key, continues) = (BlockKey::LATEST, call["willContinue"] == true);
    let (header, by_path) = (
        CallHeader::new(&call["id"], &call["name"]).from(origin),
        items(&call["partialArgs"]),
    );
    let is_whole = header.name.is_some() && !continues && by_path.is_empty();
    if header.name.is_some() {
        sink(Event::BeginOrContinue(header));
    }
    match &call["args"] {
        Value::Null if is_whole => sink(Event::NoArguments),
        Value::Object(args) if args.is_empty() && is_whole => sink(Event::NoArguments),
        Value::Object(args) if args.is_empty() => {}
        Value::Null => {}
        args => sink(Event::FullValue(key, args)),
    }
    by_path
        .iter()
        .for_each(|part| sink(Event::ValueByPath(part)));
    sink(Event::Status(
        key,
        if continues {
            CallStatus::Promised
        } else {
            CallStatus::Closed
        },
    ));
}

fn ending(reason: &Value, sink: EventSink<'_>) {
    let ending = match non_empty(reason) {
        Some("STOP") => Ending::Done,
        Some("MAX_TOKENS" | "CONTINUATION") => Ending::OutOfTokens,
        Some(
            "MALFORMED_FUNCTION_CALL"
            | "MALFORMED_RESPONSE"
            | "UNEXPECTED_TOOL_CALL"
            | "TOO_MANY_TOOL_CALLS",
        ) => Ending::MalformedCall,
        Some(
            "SAFETY"
            | "RECITATION"
            | "LANGUAGE"
            | "BLOCKLIST"
            | "PROHIBITED_CONTENT"
            | "SPII"
            | "MODEL_ARMOR"
            | "ESCALATION"
            | "PUP_LIMITED_DISABLED",
        ) => Ending::Refused,
        Some(image) if image.starts_with("IMAGE_") => Ending::Refused,
        Some("MISSING_THOUGHT_SIGNATURE" | "NO_IMAGE" | "OTHER") => Ending::Interrupted,
        Some(_) => Ending::Unstated,
        None => return,
    };
    sink(Event::Stop(StopReason::new(ending, reason)));
}
