//! Writes a request to Chat Completions.

use serde_json::{Value, json};

use crate::agent::http::ApiRoute;
use crate::agent::provider::request::{
    RequestParts, RequestWriter, STAND_IN_REPLY, plain_user_message,
};

pub(in crate::agent::provider) static WRITER: RequestWriter = RequestWriter {
    fields,
    route: ApiRoute::bearer(|_, _| Some("chat/completions".into())),
    history_key: "messages",
    system_is_message: true,
    fit_body,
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

/// Mistral refuses a message of the user right after a result, and the templates of many open
/// models refuse two in a row. Both come about when the user speaks before the model has answered.
fn fit_body(body: &mut Value, is_for_other_server: bool) {
    let Some(messages) = body["messages"]
        .as_array_mut()
        .filter(|_| is_for_other_server)
    else {
        return;
    };
    let mut reply = json!({"role": "assistant", "content": STAND_IN_REPLY});
    for message in std::mem::take(messages) {
        // A server that has this key wants it on every message.
        if message["reasoning_content"].is_string() {
            reply["reasoning_content"] = "".into();
        }
        if let Some(last) = messages.last_mut().filter(|_| message["role"] == "user") {
            if last["role"] == "tool" {
                messages.push(reply.clone());
            } else if last["role"] == "user"
                && last["name"] == message["name"]
                && let Some(more) = message["content"].as_str()
                && let Some(Value::String(text)) = last.get_mut("content")
            {
                text.extend(["\n\n", more]);
                continue;
            }
        }
        messages.push(message);
    }
}
