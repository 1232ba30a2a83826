//! Reads an interaction of Gemini's Interactions API, or its stream, as events.

use serde_json::Value;

use super::history::{HISTORY, merge_delta};
use crate::agent::provider::error::{is_set, marked_error};
use crate::agent::provider::event::{
    BlockKey, CallEvent, CallHeader, CallStatus, Event, EventSink, RestartClue, field, items,
    non_empty, string,
};
use crate::agent::provider::reader::TurnReader;
use crate::agent::provider::usage::UsageKeys;
use crate::agent::provider::{Ending, StopReason};

pub(super) static READER: TurnReader = TurnReader {
    response,
    stream,
    restart_clue: |event| match string(field(event, "event_type")) {
        "interaction.created" => RestartClue::Opening,
        _ => non_empty(field(event, "event_id")).map_or(RestartClue::None, RestartClue::EventId),
    },
    always_closes: true,
    has_namespaces: false,
    history: &HISTORY,
};

const USAGE: UsageKeys = UsageKeys {
    input: &["total_input_tokens", "total_tool_use_tokens"],
    cached: &["total_cached_tokens"],
    output: &["total_output_tokens", "total_thought_tokens"],
    thinking: &["total_thought_tokens"],
};

fn response(interaction: &Value, sink: EventSink<'_>) -> Option<()> {
    let steps = interaction.get("steps")?.as_array()?;
    // A stored interaction also lists the steps that the client sent.
    let is_from_client =
        |step: &Value| step["type"] == "user_input" || step["type"] == "function_result";
    for step in steps.rsplit(is_from_client).next().unwrap_or_default() {
        begin_step(step, BlockKey::LATEST, sink);
        sink(Event::Call(
            BlockKey::LATEST,
            CallEvent::FullValue(&step["arguments"]),
        ));
    }
    if matches!(string(&interaction["status"]), "in_progress" | "queued") {
        sink(Event::Stop(StopReason::new(
            Ending::Interrupted,
            &interaction["status"],
        )));
    }
    ending(interaction, sink);
    Some(())
}

fn stream(event: &Value, sink: EventSink<'_>) -> Option<()> {
    let key = BlockKey::at(field(event, "index"));
    match string(field(event, "event_type")) {
        "step.delta" => step_delta(field(event, "delta"), key, sink),
        "step.start" => {
            let step = &event["step"];
            begin_step(step, key, sink);
            // The arguments here are `{}` whenever deltas follow.
            if step["arguments"]
                .as_object()
                .is_some_and(|arguments| !arguments.is_empty())
            {
                sink(Event::Call(key, CallEvent::FullValue(&step["arguments"])));
            }
        }
        "step.stop" => sink(Event::Call(key, CallEvent::Status(CallStatus::Closed))),
        "interaction.status_update" => ending(event, sink),
        "interaction.completed" => ending(&event["interaction"], sink),
        "interaction.created" => continuation(&event["interaction"], sink),
        _ => return None,
    }
    Some(())
}

fn step_delta(delta: &Value, key: BlockKey<'_>, sink: EventSink<'_>) {
    match string(field(delta, "type")) {
        "arguments_delta" => sink(Event::Call(
            key,
            CallEvent::Piece(field(delta, "arguments")),
        )),
        "text" => sink(Event::Text(string(field(delta, "text")))),
        "thought_summary" => sink(Event::Thinking(string(&delta["content"]["text"]))),
        _ => {}
    }
    sink(Event::ExtendBlock(key, delta, merge_delta));
}

fn begin_step(step: &Value, key: BlockKey<'_>, sink: EventSink<'_>) {
    if step["type"] == "function_call" {
        sink(Event::Call(
            key,
            CallEvent::Begin(CallHeader::new(&step["id"], &step["name"])),
        ));
        return sink(Event::Call(key, CallEvent::Json(step, &["arguments"])));
    }
    sink(Event::OpenBlock(key, step));
    let texts = |list| {
        items(&step[list])
            .iter()
            .filter(|part| part["type"] == "text")
            .map(|part| string(&part["text"]))
    };
    match string(&step["type"]) {
        "model_output" => texts("content").for_each(|text| sink(Event::Text(text))),
        "thought" => {
            sink(Event::ThinkingBreak);
            texts("summary").for_each(|text| sink(Event::Thinking(text)));
        }
        // Text before the service's own tools is a remark on the way.
        _ => sink(Event::DropText),
    }
    sink(Event::Other(key));
    if step["type"] == "model_output" && is_set(&step["error"]) {
        sink(Event::Stop(StopReason::error(&step["error"])));
    }
}

fn continuation(interaction: &Value, sink: EventSink<'_>) {
    for (key, field) in [
        ("id", "previous_interaction_id"),
        ("continuation_token", "continuation_token"),
    ] {
        if let Some(text) = non_empty(&interaction[key]) {
            sink(Event::Continuation(field, text));
        }
    }
}

fn ending(interaction: &Value, sink: EventSink<'_>) {
    continuation(interaction, sink);
    USAGE
        .read(&interaction["usage"])
        .into_iter()
        .for_each(|usage| sink(Event::Usage(usage)));
    let status = &interaction["status"];
    let stop = |ending| StopReason::new(ending, status);
    sink(Event::Stop(match string(status) {
        "completed" => stop(Ending::Done),
        "requires_action" => StopReason::in_calls(status),
        "incomplete" | "budget_exceeded" => stop(Ending::OutOfTokens),
        "requires_continuation" => stop(Ending::Paused),
        "failed" | "cancelled" => {
            marked_error(interaction).map_or_else(|| stop(Ending::Interrupted), StopReason::error)
        }
        _ => return,
    }));
}
