//! Reads a response or a stream of the Responses API as events.

use serde_json::Value;

use crate::provider::event::{
    BlockKey, CallHeader, CallStatus, Event, EventSink, items, non_empty,
};
use crate::provider::{CallOrigin, Ending, StopReason};

/// The items beside `function_call` that wait for an answer, each with the key of its input.
const FOREIGN: [(&str, &str); 7] = [
    ("custom_tool_call", "input"),
    ("computer_call", "action"),
    ("shell_call", "action"),
    ("local_shell_call", "action"),
    ("apply_patch_call", "operation"),
    ("tool_search_call", "arguments"),
    ("mcp_approval_request", "arguments"),
];

/// The head and the input of an item that waits for an answer.
fn call_in(item: &Value) -> Option<(CallHeader<'_>, &Value)> {
    let (kind, input) = match item["type"].as_str()? {
        "function_call" => (None, "arguments"),
        "tool_search_call" if item["execution"] != "client" => return None,
        "shell_call" if item["environment"]["type"] == "container_reference" => return None,
        other => FOREIGN
            .iter()
            .find(|(kind, _)| *kind == other)
            .map(|(kind, input)| (Some(*kind), *input))?,
    };
    let origin = CallOrigin {
        kind,
        namespace: non_empty(&item["namespace"]).map(str::to_owned),
        notes: item["caller"].clone(),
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
    Some((CallHeader::new(id, name).from(origin), &item[input]))
}

/// An item that will not change any more; `otherwise` is its mark if it states no status.
fn ended_item(item: &Value, key: BlockKey<'_>, otherwise: CallStatus, sink: EventSink<'_>) {
    let Some((header, input)) = call_in(item) else {
        return;
    };
    // Only the summary at the end says a call again.
    sink(match otherwise {
        CallStatus::Closed => Event::RepeatUnlessClosed(key, header),
        _ => Event::BeginOrRepeat(key, header),
    });
    sink(Event::FullText(key, input));
    sink(Event::Status(
        key,
        match non_empty(&item["status"]) {
            Some("completed") => CallStatus::Finished,
            Some(_) => CallStatus::Cut,
            None => otherwise,
        },
    ));
}

pub(super) fn response(response: &Value, sink: EventSink<'_>) -> Option<()> {
    let output = response.get("output").unwrap_or(response).as_array()?;
    if !response["error"].is_null() && output.iter().all(|item| call_in(item).is_none()) {
        return None;
    }
    for (index, item) in (0..).zip(output) {
        let key = BlockKey {
            index: Some(index),
            item: None,
        };
        match call_in(item) {
            Some(_) => ended_item(item, key, CallStatus::Unstated, sink),
            None => sink(Event::Other(key)),
        }
    }
    messages(output, sink);
    ending(response, non_empty(&response["status"]), sink);
    Some(())
}

/// What whole items say. The answer is the last message that is no commentary.
fn messages(output: &[Value], sink: EventSink<'_>) {
    let all = || output.iter().filter(|item| item["type"] == "message");
    if let Some(answer) = all().rfind(|item| item["phase"] != "commentary") {
        let parts = items(&answer["content"]).iter();
        let texts = parts.filter(|part| part["type"] == "output_text");
        let text = String::from_iter(texts.filter_map(|part| non_empty(&part["text"])));
        // Some servers leave out of the last events what they have streamed.
        if !text.is_empty() {
            sink(Event::FullAnswer(&text));
        }
    } else if all().next().is_some() {
        sink(Event::DropText);
    }
    let mut parts = all().flat_map(|item| items(&item["content"]));
    if let Some(part) = parts.find(|part| part["type"] == "refusal") {
        sink(Event::FullRefusal(
            non_empty(&part["refusal"]).unwrap_or("refusal"),
        ));
    }
}

fn ending(response: &Value, status: Option<&str>, sink: EventSink<'_>) {
    let detail = &response["incomplete_details"]["reason"];
    let ending = match (status, detail.as_str()) {
        _ if !response["error"].is_null() => {
            return sink(Event::Stop(StopReason::error(&response["error"])));
        }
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

pub(super) fn stream(event: &Value, sink: EventSink<'_>) {
    let item = &event["item"];
    let key = BlockKey {
        index: event["output_index"].as_u64(),
        item: non_empty(&event["item_id"]).or(non_empty(&item["id"])),
    };
    let kind = event["type"].as_str().unwrap_or_default();
    match kind.strip_prefix("response.").unwrap_or(kind) {
        "output_item.added" => added_item(item, key, sink),
        "function_call_arguments.delta" | "custom_tool_call_input.delta" => {
            sink(Event::ArgumentPiece(key, &event["delta"]))
        }
        "function_call_arguments.done" => sink(Event::FullText(key, &event["arguments"])),
        "output_item.done" if item["phase"] == "commentary" => sink(Event::WasCommentary(key)),
        "output_item.done" if item["type"] == "message" => {
            messages(std::slice::from_ref(item), sink)
        }
        "output_item.done" => ended_item(item, key, CallStatus::Closed, sink),
        "output_text.delta" => sink(Event::TextAt(
            key,
            event["delta"].as_str().unwrap_or_default(),
        )),
        "refusal.delta" => sink(Event::Refusal(event["delta"].as_str().unwrap_or_default())),
        status @ ("completed" | "incomplete" | "failed" | "cancelled") => {
            for (index, item) in (0..).zip(items(&event["response"]["output"])) {
                let key = BlockKey {
                    index: Some(index),
                    item: non_empty(&item["id"]),
                };
                ended_item(item, key, CallStatus::Unstated, sink);
            }
            messages(items(&event["response"]["output"]), sink);
            let stated = non_empty(&event["response"]["status"]).filter(|_| status == "completed");
            ending(&event["response"], stated.or(Some(status)), sink);
        }
        "error" => sink(Event::Stop(StopReason::error(
            event.get("error").unwrap_or(event),
        ))),
        _ => {}
    }
}

fn added_item(item: &Value, key: BlockKey<'_>, sink: EventSink<'_>) {
    match call_in(item) {
        Some((header, input)) => {
            sink(Event::Begin(key, header));
            sink(Event::ArgumentPiece(key, input));
            if item["status"] == "in_progress" {
                sink(Event::Status(key, CallStatus::Open));
            }
        }
        None if item["phase"] == "commentary" => sink(Event::Commentary(key)),
        None => {
            sink(Event::Other(key));
            if item["type"] == "message" {
                sink(Event::DropText);
            }
        }
    }
}
