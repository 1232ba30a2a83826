//! Writes a request to the Responses API.

use serde_json::{Value, json};

use crate::agent::http::ApiRoute;
use crate::agent::provider::request::{RequestParts, RequestWriter, plain_user_message};

pub(super) static WRITER: RequestWriter = RequestWriter {
    fields,
    route: ApiRoute::bearer(|_, _| Some("responses".into())),
    history_key: "input",
    system_is_message: false,
    fit_body: |_, _| {},
    remove_media: None,
    user_says: plain_user_message,
    lacks: &[],
    tool_search: Some(|| json!({"type": "tool_search"})),
    answer: |answer| {
        let (name, schema, strict) = (answer.name, answer.schema, answer.is_strict);
        json!({"text": {"format": {"type": "json_schema", "name": name, "schema": schema, "strict": strict}}})
    },
};

fn fields(request: RequestParts<'_>) -> Value {
    json!({
        "model": request.model,
        "max_output_tokens": request.max_tokens,
        "stream": request.stream,
        "instructions": request.system,
        "tools": request.tools,
        "tool_choice": request.choice.for_openai(|name| json!({"type": "function", "name": name})),
        "parallel_tool_calls": request.is_one_call_at_a_time.then_some(false),
    })
}
