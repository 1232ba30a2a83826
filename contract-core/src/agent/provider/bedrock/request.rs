//! Writes a request to Bedrock's Converse API, whose URL says the model and whether to stream.

use serde_json::{Value, json};

use crate::agent::http::{ApiRoute, path_segment};
use crate::agent::provider::request::{Lack, RequestParts, RequestWriter, ToolChoice, group};

pub(super) static WRITER: RequestWriter = RequestWriter {
    fields,
    route: ApiRoute::bearer(|model, streams| {
        let action = if streams {
            "converse-stream"
        } else {
            "converse"
        };
        Some(format!("model/{}/{action}", path_segment(model?)))
    }),
    history_key: "messages",
    system_is_message: false,
    fit_body: join_user_messages,
    remove_media: Some(super::result::remove_media),
    user_says: |text| json!({"role": "user", "content": [{"text": text}]}),
    lacks: &[
        Lack::Forbidding,
        Lack::OneCallAtATime,
        Lack::RequiringOnSomeModels,
        Lack::AnswerOnSomeModels,
    ],
    tool_search: None,
    answer: |answer| {
        let structure =
            json!({"jsonSchema": {"name": answer.name, "schema": answer.schema.to_string()}});
        json!({"outputConfig": {"textFormat": {"type": "json_schema", "structure": structure}}})
    },
};

fn fields(request: RequestParts<'_>) -> Value {
    let choice = match request.choice {
        ToolChoice::Auto | ToolChoice::None => Value::Null,
        ToolChoice::AtLeastOne => json!({"any": {}}),
        ToolChoice::Only(name) => json!({"tool": {"name": name}}),
    };
    json!({
        "system": request.system.map(|text| json!([{"text": text}])),
        "inferenceConfig": group(json!({"maxTokens": request.max_tokens})),
        "toolConfig": group(json!({"tools": request.tools, "toolChoice": choice})),
    })
}

/// Converse wants the roles to alternate, but a user may speak right after the results of calls.
fn join_user_messages(body: &mut Value) {
    let Some(messages) = body["messages"].as_array_mut() else {
        return;
    };
    messages.dedup_by(|next, last| {
        if last["role"] == "user"
            && next["role"] == "user"
            && let Some(Value::Array(blocks)) = last.get_mut("content")
            && let Some(Value::Array(more)) = next.get_mut("content")
        {
            blocks.append(more);
            return true;
        }
        false
    });
}
