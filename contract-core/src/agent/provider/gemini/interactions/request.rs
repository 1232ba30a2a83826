//! Writes a request to Gemini's Interactions API.

use serde_json::{Value, json};

use crate::agent::http::Route;
use crate::agent::provider::gemini::request::ROUTE;
use crate::agent::provider::request::{Lacks, RequestParts, RequestWriter, ToolChoice, group};

pub(super) static WRITER: RequestWriter = RequestWriter {
    fields,
    route: Route {
        path: |_, _| Some("interactions".into()),
        ..ROUTE
    },
    history_key: "input",
    system_is_message: false,
    user_says: |text| json!({"type": "user_input", "content": [{"type": "text", "text": text}]}),
    lacks: &[Lacks::OneCallAtATime],
    deferral: None,
    answer: |answer| json!({"response_format": {"type": "text", "mime_type": "application/json", "schema": answer.schema}}),
};

fn fields(request: RequestParts<'_>) -> Value {
    let choice = match request.choice {
        ToolChoice::Auto => Value::Null,
        ToolChoice::AtLeastOne => "any".into(),
        ToolChoice::None => "none".into(),
        ToolChoice::Only(name) => json!({"allowed_tools": {"mode": "any", "tools": [name]}}),
    };
    json!({
        "model": request.model,
        "stream": request.stream,
        "system_instruction": request.system,
        "tools": request.tools,
        "generation_config": group(json!({"max_output_tokens": request.max_tokens, "tool_choice": choice})),
    })
}
