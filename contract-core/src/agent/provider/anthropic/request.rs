//! Writes a request to Anthropic's Messages API.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::history::is_thinking;
use crate::agent::http::ApiRoute;
use crate::agent::provider::event::{items, string};
use crate::agent::provider::history::remove;
use crate::agent::provider::request::{
    Lack, RequestParts, RequestWriter, ToolChoice, blocks_of_messages, plain_user_message,
};

/// A request must have a limit, and this is the highest that every model takes.
const DEFAULT_MAX_TOKENS: u32 = 4096;

pub(super) static WRITER: RequestWriter = RequestWriter {
    fields,
    route: ApiRoute {
        version: Some("v1"),
        path: |_, _| Some("messages".into()),
        key_header: ("x-api-key", ""),
        headers: &[("anthropic-version", "2023-06-01")],
    },
    history_key: "messages",
    system_is_message: false,
    fit_body,
    remove_media: None,
    user_says: plain_user_message,
    lacks: &[Lack::RequiringOnSomeModels],
    tool_search: Some(
        || json!({"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}),
    ),
    answer: |answer| json!({"output_config": {"format": {"type": "json_schema", "schema": answer.schema}}}),
};

fn fields(request: RequestParts<'_>) -> Value {
    let mut choice = match request.choice {
        ToolChoice::Auto if !request.is_one_call_at_a_time => Value::Null,
        ToolChoice::Auto => json!({"type": "auto"}),
        ToolChoice::AtLeastOne => json!({"type": "any"}),
        ToolChoice::None => json!({"type": "none"}),
        ToolChoice::Only(name) => json!({"type": "tool", "name": name}),
    };
    if request.is_one_call_at_a_time {
        choice["disable_parallel_tool_use"] = true.into();
    }
    json!({
        "model": request.model,
        "max_tokens": request.max_tokens,
        "stream": request.stream,
        "system": request.system,
        "tools": request.tools,
        "tool_choice": choice,
    })
}

fn fit_body(body: &mut Value, _: bool) {
    if body["max_tokens"].is_null() {
        body["max_tokens"] = DEFAULT_MAX_TOKENS.into();
    }
    // The tools of a server that Anthropic connects to are not in the listing.
    if body["mcp_servers"].is_null() {
        remove_stale_references(body);
    }
    if let Some(messages) = body["messages"].as_array_mut() {
        remove_abandoned_calls(messages);
    }
}

/// Anthropic goes on with a call of its own tools only if nothing but results follows it. Once the
/// user has spoken, such a call without its result is refused.
fn remove_abandoned_calls(messages: &mut Vec<Value>) {
    let is_speech = |message: &Value| {
        let (content, is_other) = (&message["content"], |it: &Value| {
            it["type"] != "tool_result"
        });
        message["role"] == "user" && (content.is_string() || items(content).iter().any(is_other))
    };
    let spoke_at = messages.iter().rposition(is_speech).unwrap_or(0);
    let mut abandoned = HashSet::new();
    for (at, message) in messages.iter().enumerate() {
        for block in items(&message["content"]) {
            match string(&block["type"]) {
                "server_tool_use" | "mcp_tool_use" if at < spoke_at => {
                    abandoned.insert(string(&block["id"]).to_owned())
                }
                _ => abandoned.remove(string(&block["tool_use_id"])),
            };
        }
    }
    let is_abandoned = |id: &Value| id.as_str().is_some_and(|id| abandoned.contains(id));
    messages.retain_mut(|message| {
        let Some(Value::Array(blocks)) = message.get_mut("content") else {
            return true;
        };
        for block in blocks.iter_mut() {
            // A call that the model's code made names that code.
            if is_abandoned(&block["caller"]["tool_id"]) {
                remove(block, "caller");
            }
        }
        let count = blocks.len();
        blocks.retain(|block| !is_abandoned(&block["id"]));
        if blocks.len() == count {
            return true;
        }
        // A message may neither end in thinking nor be empty.
        while blocks.pop_if(|block| is_thinking(block)).is_some() {}
        !blocks.is_empty()
    });
}

/// A past search names the tools that it found. If one of them is gone, the request is refused.
fn remove_stale_references(body: &mut Value) {
    let tools = items(&body["tools"]).iter();
    let listed: HashSet<_> = tools.map(|tool| string(&tool["name"]).to_owned()).collect();
    let is_stale = |item: &Value| {
        item["type"] == "tool_reference" && !listed.contains(string(&item["tool_name"]))
    };
    for block in blocks_of_messages(body) {
        let place = match string(&block["type"]) {
            "tool_search_tool_result" => "/content/tool_references",
            "tool_result" => "/content",
            _ => continue,
        };
        if let Some(Value::Array(found)) = block.pointer_mut(place)
            && found.iter().any(is_stale)
        {
            found.retain(|item| !is_stale(item));
            if found.is_empty() && block["type"] == "tool_result" {
                block["content"] = "The tools that were found are no longer there.".into();
            }
        }
    }
}
