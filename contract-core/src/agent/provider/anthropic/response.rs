//! Reads a response or a stream of Anthropic's Messages API as events.

use serde_json::Value;

use super::history::{HISTORY, merge_delta};
use crate::agent::provider::event::{
    BlockKey, CallEvent, CallHeader, CallStatus, Event, EventSink, RestartClue, field, items,
    non_empty, string,
};
use crate::agent::provider::reader::TurnReader;
use crate::agent::provider::usage::UsageKeys;
use crate::agent::provider::{CallOrigin, Ending, StopReason, Truncation};

pub(super) static READER: TurnReader = TurnReader {
    response,
    stream,
    restart_clue: |event| match string(field(event, "type")) {
        "message_start" => RestartClue::Opening,
        _ => RestartClue::None,
    },
    always_closes: true,
    has_namespaces: false,
    history: &HISTORY,
};

const USAGE: UsageKeys = UsageKeys {
    input: &[
        "input_tokens",
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
    ],
    cached: &["cache_read_input_tokens"],
    output: &["output_tokens"],
    thinking: &["output_tokens_details.thinking_tokens"],
};

fn response(message: &Value, sink: EventSink<'_>) -> Option<()> {
    let content = &message["content"];
    // A message of Chat Completions or of Bedrock has a `content` too.
    let has_typed_blocks =
        content.is_array() && items(content).iter().all(|block| block["type"].is_string());
    if !(has_typed_blocks || content.is_string()) || message["tool_calls"].is_array() {
        return None;
    }
    if let Some(text) = non_empty(content) {
        begin_block(
            &serde_json::json!({"type": "text", "text": text}),
            BlockKey::LATEST,
            sink,
        );
    }
    for block in items(content) {
        begin_block(block, BlockKey::LATEST, sink);
        sink(Event::Call(
            BlockKey::LATEST,
            CallEvent::FullValue(&block["input"]),
        ));
    }
    end_message(message, &message["usage"], sink);
    Some(())
}

fn stream(event: &Value, sink: EventSink<'_>) -> Option<()> {
    let key = BlockKey::at(field(event, "index"));
    match string(field(event, "type")) {
        "content_block_delta" => block_delta(field(event, "delta"), key, sink),
        // A call that a program made is whole in the opening event.
        "message_start" => {
            if response(&event["message"], sink).is_none() {
                end_message(&event["message"], &event["message"]["usage"], sink);
            }
        }
        "content_block_start" => {
            let block = &event["content_block"];
            begin_block(block, key, sink);
            // The input here is `{}` whenever deltas follow.
            if block["input"]
                .as_object()
                .is_some_and(|input| !input.is_empty())
            {
                sink(Event::Call(key, CallEvent::FullValue(&block["input"])));
            }
        }
        "content_block_stop" if event["incomplete"] == true => sink(Event::DiscardBlock(key)),
        "content_block_stop" => sink(Event::Call(key, CallEvent::Status(CallStatus::Closed))),
        "message_delta" => end_message(&event["delta"], &event["usage"], sink),
        "message_stop" => sink(Event::End),
        _ => return None,
    }
    Some(())
}

fn block_delta(delta: &Value, key: BlockKey<'_>, sink: EventSink<'_>) {
    match string(field(delta, "type")) {
        "input_json_delta" => sink(Event::Call(
            key,
            CallEvent::Piece(field(delta, "partial_json")),
        )),
        "text_delta" => sink(Event::Text(string(field(delta, "text")))),
        "thinking_delta" => sink(Event::Thinking(string(field(delta, "thinking")))),
        _ => {}
    }
    sink(Event::ExtendBlock(key, delta, merge_delta));
}

fn begin_block(block: &Value, key: BlockKey<'_>, sink: EventSink<'_>) {
    if block["type"] == "tool_use" {
        let origin = CallOrigin {
            namespace: non_empty(&block["toolset_name"]).map(str::to_owned),
            ..CallOrigin::default()
        };
        let header = CallHeader::new(&block["id"], &block["name"]).with_origin(origin);
        sink(Event::Call(key, CallEvent::Begin(header)));
        return sink(Event::Call(key, CallEvent::Json(block, &["input"])));
    }
    sink(Event::OpenBlock(key, block));
    match string(&block["type"]) {
        "text" => sink(Event::Text(string(&block["text"]))),
        "thinking" => {
            sink(Event::ThinkingBreak);
            sink(Event::Thinking(string(&block["thinking"])));
        }
        "redacted_thinking" => {}
        // One model declined in the middle of its turn, and another takes over.
        "fallback" => sink(Event::WithdrawAll),
        // Text before the service's own tools is a remark on the way.
        _ => sink(Event::DropText),
    }
    sink(Event::Other(key));
}

fn end_message(message: &Value, usage: &Value, sink: EventSink<'_>) {
    // The totals leave out what a compaction took.
    let compactions = items(&usage["iterations"])
        .iter()
        .filter(|iteration| iteration["type"] == "compaction");
    let counts = compactions.chain([usage]).filter_map(|it| USAGE.read(it));
    if let Some(total) = counts.reduce(|sum, more| sum + more) {
        sink(Event::Usage(total));
    }
    if let Some(id) = non_empty(&message["container"]["id"]) {
        sink(Event::Container(id));
    }
    let reason = &message["stop_reason"];
    let stop = |ending| StopReason::new(ending, reason);
    let stop = match string(reason) {
        "tool_use" => StopReason::in_calls(reason),
        "end_turn" => stop(Ending::Done).with_truncation(Truncation::Unknown),
        "stop_sequence" => stop(Ending::Done).with_truncation(Truncation::CutsLast),
        "pause_turn" | "compaction" => stop(Ending::Paused),
        "max_tokens" | "model_context_window_exceeded" => stop(Ending::OutOfTokens),
        "refusal" => match &message["stop_details"]["explanation"] {
            explanation @ Value::String(_) => StopReason::new(Ending::Refused, explanation),
            _ => stop(Ending::Refused),
        },
        "server_timeout" => stop(Ending::Interrupted),
        // Anthropic says to discard such a response.
        "schema_enforcement_failed" => {
            sink(Event::WithdrawAll);
            sink(Event::ForgetBlocks);
            stop(Ending::MalformedCall).with_truncation(Truncation::CutsAll)
        }
        _ => stop(Ending::Unstated),
    };
    sink(Event::Stop(stop));
}
