//! Writes a turn back as the input items that the Responses API takes.

use serde_json::{Value, json};

use crate::agent::provider::event::items;
use crate::agent::provider::history::{HistoryWriter, remove, replace_blocks};
use crate::agent::provider::{Ending, ToolCall};

pub(super) static HISTORY: HistoryWriter = HistoryWriter {
    needs_ids: true,
    call,
    replace_text: |output, text| {
        replace_blocks(
            output,
            |item| item["type"] == "message",
            json!({"type": "message", "role": "assistant", "content": text}),
        );
    },
    messages,
};

fn call(item: &mut Value, call: &ToolCall) {
    let kind = call.origin().kind;
    item[if kind == Some("mcp_approval_request") {
        "id"
    } else {
        "call_id"
    }] = call.id().into();
    if kind.is_none() {
        item["type"] = "function_call".into();
        item["name"] = call.echoed_name().into();
        item["arguments"] = call.echoed_text();
    }
    // The call has its result by the time that it goes back.
    if item["status"] == "in_progress" {
        item["status"] = "incomplete".into();
    }
}

fn messages(mut output: Vec<Value>, _: Ending) -> Vec<Value> {
    let says_nothing =
        |content: &Value| *content == "" || (!content.is_string() && items(content).is_empty());
    output.retain(|item| !(item["type"] == "message" && says_nothing(&item["content"])));
    // A reasoning item is refused without the item that followed it.
    while output.pop_if(|item| item["type"] == "reasoning").is_some() {}
    for item in &mut output {
        remove(item, "created_by");
    }
    output
}
