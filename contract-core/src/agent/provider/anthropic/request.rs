//! Writes a request to Anthropic's Messages API.

use serde_json::{Value, json};

use crate::agent::http::Route;
use crate::agent::provider::request::{
    Deferral, RequestParts, RequestWriter, ToolChoice, plain_user_message,
};

pub(super) static WRITER: RequestWriter = RequestWriter {
    fields,
    route: Route {
        version: Some("v1"),
        path: |_, _| Some("messages".into()),
        key_header: ("x-api-key", ""),
        headers: &[("anthropic-version", "2023-06-01")],
    },
    history_key: "messages",
    system_is_message: false,
    fit_body: |_| {},
    user_says: plain_user_message,
    lacks: &[],
    deferral: Some(Deferral {
        provider_search: || json!({"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}),
        client_search: |entry| entry,
        reveal: |result, found| {
            let reference =
                |entry: &Value| json!({"type": "tool_reference", "tool_name": entry["name"]});
            result["content"] = found.iter().map(reference).collect();
        },
    }),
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
