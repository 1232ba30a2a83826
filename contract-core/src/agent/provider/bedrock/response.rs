//! Reads a response or a stream of Bedrock's Converse API as events.

use serde_json::Value;

use super::history::{HISTORY, merge_delta};
use crate::agent::provider::event::{
    BlockKey, CallEvent, CallHeader, CallStatus, Event, EventSink, RestartClue, field, items,
    non_empty, string,
};
use crate::agent::provider::reader::TurnReader;
use crate::agent::provider::usage::UsageKeys;
use crate::agent::provider::{Ending, StopReason, Truncation};

pub(super) static READER: TurnReader = TurnReader {
    response,
    stream,
    restart_clue: |event| match name_and_body(event) {
        Some(("messageStart", _)) => RestartClue::Opening,
        _ => RestartClue::None,
    },
    always_closes: true,
    has_namespaces: false,
    history: &HISTORY,
};

const USAGE: UsageKeys = UsageKeys {
    input: &[
        "inputTokens",
        "cacheReadInputTokens",
        "cacheWriteInputTokens",
    ],
    cached: &["cacheReadInputTokens"],
    output: &["outputTokens"],
    thinking: &[],
};

fn response(response: &Value, sink: EventSink<'_>) -> Option<()> {
    let message = response.pointer("/output/message").unwrap_or(response);
    let blocks = message.get("content")?.as_array()?;
    // Anthropic's own blocks have a type, and Bedrock's have none.
    if blocks.iter().any(|block| block["type"].is_string()) {
        return None;
    }
    for block in blocks {
        begin_block(block, BlockKey::LATEST, sink);
        sink(Event::Call(
            BlockKey::LATEST,
            CallEvent::FullValue(&block["toolUse"]["input"]),
        ));
    }
    usage(response, sink);
    ending(&response["stopReason"], sink);
    Some(())
}

/// Each event's name, with a key that only its body has. The SDKs wrap a body in its name, but on
/// the wire the name is in a header, and the JSON is the body alone.
const EVENTS: [(&str, &str); 6] = [
    ("contentBlockDelta", "delta"),
    ("contentBlockStart", "start"),
    ("contentBlockStop", "contentBlockIndex"),
    ("messageStart", "role"),
    ("messageStop", "stopReason"),
    ("metadata", "metrics"),
];

fn name_and_body(event: &Value) -> Option<(&'static str, &Value)> {
    let wrapped = EVENTS
        .iter()
        .map(|(name, _)| (*name, field(event, name)))
        .find(|(_, body)| body.is_object());
    wrapped.or_else(|| {
        let is_of_another_provider = !event["type"].is_null() || !event["event_type"].is_null();
        let (name, _) = EVENTS.iter().find(|(_, key)| !event[key].is_null())?;
        (!is_of_another_provider).then_some((*name, event))
    })
}

fn stream(event: &Value, sink: EventSink<'_>) -> Option<()> {
    let (name, body) = name_and_body(event)?;
    let key = BlockKey::at(field(body, "contentBlockIndex"));
    match name {
        "contentBlockDelta" => block_delta(field(body, "delta"), key, sink),
        "contentBlockStart" => begin_block(&body["start"], key, sink),
        "contentBlockStop" => sink(Event::Call(key, CallEvent::Status(CallStatus::Closed))),
        "messageStop" => ending(&body["stopReason"], sink),
        _ => usage(body, sink),
    }
    Some(())
}

fn block_delta(delta: &Value, key: BlockKey<'_>, sink: EventSink<'_>) {
    // Text and reasoning have no start event.
    if let Some(text) = non_empty(field(delta, "text")) {
        sink(Event::Text(text));
        sink(Event::Other(key));
    } else if let reasoning @ Value::Object(_) = field(delta, "reasoningContent") {
        sink(Event::Thinking(string(field(reasoning, "text"))));
        sink(Event::Other(key));
    } else {
        sink(Event::Call(
            key,
            CallEvent::Piece(field(field(delta, "toolUse"), "input")),
        ));
    }
    sink(Event::ExtendBlock(key, delta, merge_delta));
}

fn begin_block(block: &Value, key: BlockKey<'_>, sink: EventSink<'_>) {
    let call = &block["toolUse"];
    if call.is_object() && call["type"] != "server_tool_use" {
        let header = CallHeader::new(&call["toolUseId"], &call["name"]);
        sink(Event::Call(key, CallEvent::Begin(header)));
        return sink(Event::Call(key, CallEvent::Json(block, &["input"])));
    }
    sink(Event::OpenBlock(key, block));
    if call.is_object() {
        // Text before the service's own tools is a remark on the way.
        sink(Event::DropText);
    }
    for part in items(&block["citationsContent"]["content"])
        .iter()
        .chain([block])
    {
        sink(Event::Text(string(&part["text"])));
    }
    sink(Event::Thinking(string(
        &block["reasoningContent"]["reasoningText"]["text"],
    )));
    sink(Event::Other(key));
}

fn usage(holder: &Value, sink: EventSink<'_>) {
    USAGE
        .read(&holder["usage"])
        .into_iter()
        .for_each(|usage| sink(Event::Usage(usage)));
}

fn ending(reason: &Value, sink: EventSink<'_>) {
    let stop = |ending| StopReason::new(ending, reason);
    sink(Event::Stop(match string(reason) {
        "" => return,
        "tool_use" => StopReason::in_calls(reason),
        "end_turn" => stop(Ending::Done),
        "stop_sequence" => stop(Ending::Done).with_truncation(Truncation::CutsLast),
        "max_tokens" | "model_context_window_exceeded" => stop(Ending::OutOfTokens),
        "guardrail_intervened" | "content_filtered" => stop(Ending::Refused),
        "malformed_tool_use" | "malformed_model_output" => stop(Ending::MalformedCall),
        _ => stop(Ending::Unstated),
    }));
}
