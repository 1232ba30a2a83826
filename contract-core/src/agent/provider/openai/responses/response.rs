//! Reads a response or a stream of the Responses API as events.

use serde_json::Value;

use super::history::HISTORY;
use crate::agent::provider::error::is_set;
use crate::agent::provider::event::{
    AnswerProgress, BlockKey, CallEvent, CallHeader, CallStatus, Event, EventSink, RestartClue,
    field, items, non_empty, string,
};
use crate::agent::provider::reader::TurnReader;
use crate::agent::provider::usage::UsageKeys;
use crate::agent::provider::{CallOrigin, Ending, StopReason};

pub(super) static READER: TurnReader = TurnReader {
    response,
    stream,
    restart_clue: |event| match string(field(event, "type")) {
        "response.created" => RestartClue::Opening,
        _ => RestartClue::None,
    },
    always_closes: true,
    has_namespaces: true,
    history: &HISTORY,
};

const USAGE: UsageKeys = UsageKeys {
    input: &["input_tokens"],
    cached: &["input_tokens_details.cached_tokens"],
    output: &["output_tokens"],
    thinking: &["output_tokens_details.reasoning_tokens"],
};

/// The items beside `function_call` that wait for an answer which we can write, each with the key
/// of its input.
const OTHER_CALLS: [(&str, &str); 7] = [
    ("custom_tool_call", "input"),
    ("computer_call", "action"),
    ("shell_call", "action"),
    ("local_shell_call", "action"),
    ("apply_patch_call", "operation"),
    ("tool_search_call", "arguments"),
    ("mcp_approval_request", "arguments"),
];

fn is_run_by_the_service(item: &Value) -> bool {
    match string(&item["type"]) {
        "tool_search_call" => item["execution"] != "client",
        "shell_call" => item["environment"]["type"] == "container_reference",
        _ => item["execution"] == "server",
    }
}

/// The header and the input of an item that waits for an answer which we can write.
fn call_in(item: &Value) -> Option<(CallHeader<'_>, &Value)> {
    let (kind, input) = match item["type"].as_str()? {
        "function_call" => (None, "arguments"),
        _ if is_run_by_the_service(item) => return None,
        other => OTHER_CALLS
            .iter()
            .find(|(kind, _)| *kind == other)
            .map(|(kind, input)| (Some(*kind), *input))?,
    };
    let origin = CallOrigin {
        kind,
        namespace: non_empty(&item["namespace"]).map(str::to_owned),
        notes: item["caller"].clone(),
        via: None,
    };
    let id = &item[if kind == Some("mcp_approval_request") {
        "id"
    } else {
        "call_id"
    }];
    let name = item
        .get("name")
        .or(kind.map(|_| &item["type"]))
        .unwrap_or(&Value::Null);
    Some((CallHeader::new(id, name).with_origin(origin), &item[input]))
}

fn call_json(item: &Value) -> CallEvent<'_> {
    let rewritten: &[&str] = if item["type"] == "function_call" {
        &["arguments"]
    } else {
        &[]
    };
    CallEvent::Json(item, rewritten)
}

/// Where an item that will not change any more was found.
#[derive(Clone, Copy, PartialEq)]
enum ItemSource {
    DoneEvent,
    /// The `output` of a whole response, or of a stream's last event.
    Output,
}

fn ended_item(item: &Value, key: BlockKey<'_>, source: ItemSource, sink: EventSink<'_>) {
    let Some((header, input)) = call_in(item) else {
        sink(Event::FullBlock(key, item));
        sink(Event::Progress(match string(&item["type"]) {
            "message" if item["end_turn"] == false => AnswerProgress::GoesOn,
            "message" if item["phase"] != "commentary" => AnswerProgress::Answered,
            "message" | "program_output" => AnswerProgress::Working,
            _ => AnswerProgress::Unstated,
        }));
        return unknown_call(item, sink);
    };
    let mut say = |event| sink(Event::Call(key, event));
    say(match source {
        ItemSource::DoneEvent => CallEvent::Conclude(header),
        ItemSource::Output => CallEvent::Recall(header),
    });
    say(call_json(item));
    say(CallEvent::FullText(input));
    say(CallEvent::Status(
        match (non_empty(&item["status"]), source) {
            (Some("completed"), _) => CallStatus::Finished,
            (Some(_), _) => CallStatus::Cut,
            (None, ItemSource::DoneEvent) => CallStatus::Closed,
            (None, ItemSource::Output) => CallStatus::Unstated,
        },
    ));
}

/// An item of a kind that we do not know waits for the client if it has a `call_id`, and no other
/// item of the response answers that id.
fn unknown_call(item: &Value, sink: EventSink<'_>) {
    let (kind, id) = (string(&item["type"]), non_empty(&item["call_id"]));
    if kind.ends_with("_output") {
        if let Some(id) = id {
            sink(Event::AnsweredByProvider(id));
        }
    } else if item["execution"] == "client"
        || (kind.ends_with("_call") && id.is_some() && !is_run_by_the_service(item))
    {
        sink(Event::UnreadableCall { kind, id });
    }
}

fn response(response: &Value, sink: EventSink<'_>) -> Option<()> {
    let output = response.get("output").unwrap_or(response).as_array()?;
    let has_failed =
        is_set(&response["error"]) && output.iter().all(|item| call_in(item).is_none());
    if has_failed || !output.iter().all(|item| item["type"].is_string()) {
        return None;
    }
    for (index, item) in (0..).zip(output) {
        let key = BlockKey {
            index: Some(index),
            item: None,
        };
        if call_in(item).is_none() {
            sink(Event::Other(key));
        }
        ended_item(item, key, ItemSource::Output, sink);
    }
    words_of(output, sink);
    ending(response, non_empty(&response["status"]), sink);
    Some(())
}

/// Reads the text, the thinking and the refusal of whole items. The answer is the last message
/// that is not commentary.
fn words_of(output: &[Value], sink: EventSink<'_>) {
    let of_type = |kind| output.iter().filter(move |item| item["type"] == kind);
    if let Some(answer) = of_type("message").rfind(|item| item["phase"] != "commentary") {
        let texts = items(&answer["content"])
            .iter()
            .filter(|part| part["type"] == "output_text");
        let text = texts.map(|part| string(&part["text"])).collect::<String>();
        // Some servers leave out of the last events what they have streamed.
        if !text.is_empty() {
            sink(Event::FullAnswer(&text));
        }
    } else if of_type("message").next().is_some() {
        sink(Event::DropText);
    }
    let thoughts = of_type("reasoning").flat_map(|item| {
        items(&item["summary"])
            .iter()
            .chain(items(&item["content"]))
    });
    let thoughts = thoughts
        .filter_map(|part| non_empty(&part["text"]))
        .collect::<Vec<_>>();
    sink(Event::FullThinking(&thoughts.join("\n\n")));
    let mut parts = of_type("message").flat_map(|item| items(&item["content"]));
    if let Some(part) = parts.find(|part| part["type"] == "refusal") {
        sink(Event::FullRefusal(
            non_empty(&part["refusal"]).unwrap_or("refusal"),
        ));
    }
}

fn ending(response: &Value, status: Option<&str>, sink: EventSink<'_>) {
    USAGE
        .read(&response["usage"])
        .into_iter()
        .for_each(|usage| sink(Event::Usage(usage)));
    if is_set(&response["error"]) {
        return sink(Event::Stop(StopReason::error(&response["error"])));
    }
    if response["end_turn"] == false {
        sink(Event::Progress(AnswerProgress::GoesOn));
    }
    let detail = &response["incomplete_details"]["reason"];
    let ending = match (status, detail.as_str()) {
        (_, Some("max_output_tokens")) => Ending::OutOfTokens,
        (_, Some("content_filter")) => Ending::Refused,
        (_, Some(_))
        | (Some("incomplete" | "failed" | "cancelled" | "queued" | "in_progress"), _) => {
            Ending::Interrupted
        }
        (Some("completed"), _) => Ending::Done,
        _ => Ending::Unstated,
    };
    let reason = if detail.is_string() {
        detail
    } else {
        &response["status"]
    };
    sink(Event::Stop(StopReason::new(ending, reason)));
}

fn stream(event: &Value, sink: EventSink<'_>) -> Option<()> {
    let (item, delta) = (field(event, "item"), field(event, "delta"));
    let key = BlockKey {
        index: field(event, "output_index").as_u64(),
        item: non_empty(field(event, "item_id")).or(non_empty(field(item, "id"))),
    };
    match string(field(event, "type")).strip_prefix("response.")? {
        "output_text.delta" => sink(Event::TextAt(key, string(delta))),
        "function_call_arguments.delta" | "custom_tool_call_input.delta" => {
            sink(Event::Call(key, CallEvent::Piece(delta)));
        }
        "reasoning_summary_text.delta" | "reasoning_text.delta" => {
            sink(Event::Thinking(string(delta)));
        }
        "reasoning_summary_text.done" | "reasoning_text.done" => sink(Event::ThinkingBreak),
        "refusal.delta" => sink(Event::Refusal(string(delta))),
        "function_call_arguments.done" => {
            sink(Event::Call(key, CallEvent::FullText(&event["arguments"])));
        }
        "output_item.added" => added_item(item, key, sink),
        "output_item.done" => {
            ended_item(item, key, ItemSource::DoneEvent, sink);
            if item["phase"] == "commentary" {
                sink(Event::WasCommentary(key));
            } else {
                words_of(std::slice::from_ref(item), sink);
            }
        }
        status @ ("completed" | "incomplete" | "failed" | "cancelled") => {
            last_event(&event["response"], status, sink);
        }
        "error" => sink(Event::Stop(StopReason::error(
            event.get("error").unwrap_or(event),
        ))),
        _ => {}
    }
    Some(())
}

fn added_item(item: &Value, key: BlockKey<'_>, sink: EventSink<'_>) {
    if let Some((header, input)) = call_in(item) {
        let mut say = |event| sink(Event::Call(key, event));
        say(CallEvent::Begin(header));
        say(call_json(item));
        say(CallEvent::Piece(input));
        if item["status"] == "in_progress" {
            say(CallEvent::Status(CallStatus::Open));
        }
        return;
    }
    // This only holds the item's place: an item that is never done cannot be sent back.
    sink(Event::OpenBlock(key, &Value::Null));
    if item["phase"] == "commentary" {
        return sink(Event::Commentary(key));
    }
    sink(Event::Other(key));
    if item["type"] == "message" {
        sink(Event::DropText);
    }
}

fn last_event(response: &Value, event_status: &str, sink: EventSink<'_>) {
    let output = items(&response["output"]);
    if !output.is_empty() {
        sink(Event::ForgetBlocks);
    }
    for (index, item) in (0..).zip(output) {
        let key = BlockKey {
            index: Some(index),
            item: non_empty(&item["id"]),
        };
        ended_item(item, key, ItemSource::Output, sink);
    }
    words_of(output, sink);
    // Some servers end every stream with `response.completed`, and give the true status inside.
    let inner_status = non_empty(&response["status"]).filter(|_| event_status == "completed");
    ending(response, inner_status.or(Some(event_status)), sink);
}
