//! Writes a request to Chat Completions.

use serde_json::{Value, json};

use crate::agent::http::ApiRoute;
use crate::agent::provider::request::{RequestParts, RequestWriter, plain_user_message};

pub(in crate::agent::provider) static WRITER: RequestWriter = RequestWriter {
    fields,
    route: ApiRoute::bearer(|_, _| Some("chat/completions".into())),
    history_key: "messages",
    system_is_message: true,
    fit_body: |_| {},
    remove_media: None,
    user_says: plain_user_message,
    lacks: &[],
    tool_search: None,
    answer: |answer| {
        let format =
            json!({"name": answer.name, "schema": answer.schema, "strict": answer.is_strict});
        json!({"response_format": {"type": "json_schema", "json_schema": format}})
    },
};

fn fields(request: RequestParts<'_>) -> Value {
    // OpenAI's reasoning models refuse the old key. Of the servers that copy the API, Mistral refuses
    // the new one, and Ollama passes over it.
    let limit_key = if request.is_for_other_server {
        "max_tokens"
    } else {
        "max_completion_tokens"
    };
    json!({
        "model": request.model,
        limit_key: request.max_tokens,
        "stream": request.stream,
        // A stream has no token counts unless they are asked for.
        "stream_options": (request.stream == Some(true)).then(|| json!({"include_usage": true})),
        "tools": request.tools,
        "tool_choice": request.choice.for_openai(|name| json!({"type": "function", "function": {"name": name}})),
        "parallel_tool_calls": request.is_one_call_at_a_time.then_some(false),
    })
}
