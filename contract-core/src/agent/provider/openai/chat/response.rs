//! Reads a response or a stream of Chat Completions as events.

use serde_json::Value;

use super::history::{HISTORY, merge_delta};
use crate::agent::provider::error::is_set;
use crate::agent::provider::event::{
    BlockKey, CallEvent, CallHeader, Event, EventSink, RestartClue, field, items, non_empty, string,
};
use crate::agent::provider::reader::TurnReader;
use crate::agent::provider::usage::UsageKeys;
use crate::agent::provider::{CallOrigin, Ending, StopReason};

pub(super) static READER: TurnReader = TurnReader {
    response,
    stream,
    restart_clue: |chunk| match first_choices(chunk).next() {
        Some(choice) => RestartClue::Chunk {
            id: non_empty(field(chunk, "id")),
            has_role: non_empty(field(field(choice, "delta"), "role")).is_some(),
        },
        None => RestartClue::None,
    },
    // Some compatible servers never say that they have finished.
    always_closes: false,
    has_namespaces: false,
    history: &HISTORY,
};

const USAGE: UsageKeys = UsageKeys {
    input: &["prompt_tokens"],
    cached: &["prompt_tokens_details.cached_tokens"],
    output: &["completion_tokens"],
    thinking: &["completion_tokens_details.reasoning_tokens"],
};

/// The one block that holds all of the message but its calls.
const MESSAGE: BlockKey<'_> = BlockKey {
    index: Some(0),
    item: None,
};

/// The keys of a call that do not go back as they came.
const REWRITTEN: &[&str] = &["index", "arguments", "input", "role"];

fn response(response: &Value, sink: EventSink<'_>) -> Option<()> {
    let choice = response.pointer("/choices/0").unwrap_or(response);
    // Anthropic's and Ollama's responses have a role or a message too, and end in their own ways.
    if choice.get("stop_reason").or(choice.get("done")).is_some()
        && response.get("choices").is_none()
        && choice.get("finish_reason").is_none()
    {
        return None;
    }
    let is_bare_message = choice.get("role").or(choice.get("tool_calls")).is_some();
    let inner = choice.get("message").filter(|message| message.is_object());
    whole_message(inner.or(is_bare_message.then_some(choice))?, sink);
    error_and_usage(response, sink);
    ending(choice, sink);
    Some(())
}

fn whole_message(message: &Value, sink: EventSink<'_>) {
    all_but_calls(message, sink);
    for call in items(&message["tool_calls"]) {
        let (header, arguments) = header_and_arguments(call);
        let mut say = |event| sink(Event::Call(BlockKey::LATEST, event));
        say(CallEvent::Begin(header));
        say(CallEvent::Json(call, REWRITTEN));
        say(match arguments {
            Value::String(_) => CallEvent::FullText(arguments),
            _ => CallEvent::FullValue(arguments),
        });
    }
}

/// Other choices are alternatives to the first, and no part of the turn.
fn first_choices(chunk: &Value) -> impl Iterator<Item = &Value> {
    items(field(chunk, "choices"))
        .iter()
        .filter(|choice| field(choice, "index").as_u64().unwrap_or(0) == 0)
}

fn stream(chunk: &Value, sink: EventSink<'_>) -> Option<()> {
    // First, so that a clean reason in the same chunk does not count as one that came before.
    error_and_usage(chunk, sink);
    for choice in first_choices(chunk) {
        let delta = field(choice, "delta");
        if delta.is_null() && choice["message"].is_object() {
            // The server did not stream after all, or sums up what it streamed.
            sink(Event::DropText);
            sink(Event::FullBlock(MESSAGE, &Value::Null));
            whole_message(&choice["message"], sink);
        }
        all_but_calls(delta, sink);
        for call in items(field(delta, "tool_calls")) {
            let (header, arguments) = header_and_arguments(call);
            sink(Event::Call(
                BlockKey::at(field(call, "index")),
                CallEvent::Fragment(header, arguments),
            ));
            sink(Event::Call(
                BlockKey::LATEST,
                CallEvent::Json(call, REWRITTEN),
            ));
        }
        ending(choice, sink);
    }
    field(chunk, "choices").as_array().map(drop)
}

fn header_and_arguments(call: &Value) -> (CallHeader<'_>, &Value) {
    let (id, custom) = (field(call, "id"), field(call, "custom"));
    if *field(call, "type") != "custom" && !custom.is_object() {
        let function = field(call, "function");
        return (
            CallHeader::new(id, field(function, "name")),
            field(function, "arguments"),
        );
    }
    let origin = CallOrigin {
        kind: Some("custom"),
        ..CallOrigin::default()
    };
    (
        CallHeader::new(id, &custom["name"]).with_origin(origin),
        &custom["input"],
    )
}

/// Reads the text, the thinking and the refusal of a message or of a delta.
fn all_but_calls(message: &Value, sink: EventSink<'_>) {
    sink(Event::ExtendBlock(MESSAGE, message, merge_delta));
    // Some servers send the same thinking under both keys.
    let thinking =
        non_empty(field(message, "reasoning_content")).or(non_empty(field(message, "reasoning")));
    if let Some(text) = thinking {
        sink(Event::Thinking(text));
    }
    let content = field(message, "content");
    if let Some(text) = non_empty(content) {
        sink(Event::Text(text));
    }
    for part in items(content) {
        match string(&part["type"]) {
            "text" => sink(Event::Text(string(&part["text"]))),
            "thinking" => items(&part["thinking"])
                .iter()
                .for_each(|part| sink(Event::Thinking(string(&part["text"])))),
            _ => sink(Event::Refusal(string(&part["refusal"]))),
        }
    }
    if let Some(text) = non_empty(field(message, "refusal")) {
        sink(Event::Refusal(text));
    }
    // The form of a call from before `tool_calls`, which needs a kind of result that we do not write.
    if non_empty(field(field(message, "function_call"), "name")).is_some() {
        sink(Event::UnreadableCall {
            kind: "function_call",
            id: None,
        });
    }
}

fn ending(choice: &Value, sink: EventSink<'_>) {
    error(choice, sink);
    let reason = field(choice, "finish_reason");
    let stop = |ending| StopReason::new(ending, reason);
    sink(Event::Stop(match string(reason) {
        "" => return,
        "stop" => stop(Ending::Done),
        "tool_calls" | "function_call" => StopReason::in_calls(reason),
        "length" | "model_length" | "max_tokens" => stop(Ending::OutOfTokens),
        "content_filter" => stop(Ending::Refused),
        "error" | "abort" | "insufficient_system_resource" => stop(Ending::Interrupted),
        _ => stop(Ending::Unstated),
    }));
}

fn error_and_usage(response: &Value, sink: EventSink<'_>) {
    error(response, sink);
    USAGE
        .read(field(response, "usage"))
        .into_iter()
        .for_each(|usage| sink(Event::Usage(usage)));
}

fn error(holder: &Value, sink: EventSink<'_>) {
    let error = field(holder, "error");
    if is_set(error) {
        sink(Event::Stop(StopReason::error(error)));
    }
}
