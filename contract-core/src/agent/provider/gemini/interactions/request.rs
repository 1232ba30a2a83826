//! Writes a request to Gemini's Interactions API.

use serde_json::{Value, json};

use crate::agent::http::ApiRoute;
use crate::agent::provider::gemini::request::ROUTE;
use crate::agent::provider::history::remove;
use crate::agent::provider::request::{Lack, RequestParts, RequestWriter, ToolChoice, group};

pub(super) static WRITER: RequestWriter = RequestWriter {
    fields,
    route: ApiRoute {
        path: |_, _| Some("interactions".into()),
        ..ROUTE
    },
    history_key: "input",
    system_is_message: false,
    fit_body,
    remove_media: None,
    user_says: |text| json!({"type": "user_input", "content": [{"type": "text", "text": text}]}),
    lacks: &[Lack::OneCallAtATime, Lack::AnswerBesideToolsOnSomeModels],
    tool_search: None,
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

/// A request that goes on from a pause names the stored interaction, and has no input. If nothing
/// is stored, it has the input of the request that paused.
fn fit_body(body: &mut Value, _: bool) {
    if body["continuation_token"].is_null() {
        return;
    }
    if body["store"] != false && body["previous_interaction_id"].is_string() {
        remove(body, "input");
    } else {
        remove(body, "previous_interaction_id");
        let is_ours =
            |step: &Value| step["type"] == "user_input" || step["type"] == "function_result";
        if let Some(steps) = body["input"].as_array_mut() {
            steps.truncate(steps.iter().rposition(is_ours).map_or(0, |last| last + 1));
        }
    }
}
