//! Writes a request to Bedrock's Converse API, whose URL says the model and whether to stream.

use serde_json::{Value, json};

use crate::agent::http::{ApiRoute, path_segment};
use crate::agent::provider::event::{items, string};
use crate::agent::provider::request::{
    Lack, RequestParts, RequestWriter, STAND_IN_REPLY, ToolChoice, blocks_of_messages, group,
};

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
    fit_body,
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

fn fit_body(body: &mut Value, _: bool) {
    if body["toolConfig"].is_null() {
        blocks_of_messages(body).for_each(write_as_text);
    }
    alternate_roles(body);
}

/// A request without tools is refused if it has a past call or result, so those become text.
fn write_as_text(block: &mut Value) {
    let (call, result) = (&block["toolUse"], &block["toolResult"]);
    let text = if call.is_object() {
        format!("[Called {} with {}]", string(&call["name"]), call["input"])
    } else if result.is_object() {
        let part = |part: &Value| match (part["text"].as_str(), part.get("json")) {
            (Some(text), _) => text.to_owned(),
            (None, Some(json)) => json.to_string(),
            (None, None) => "(not text)".to_owned(),
        };
        let parts: Vec<_> = items(&result["content"]).iter().map(part).collect();
        format!("[The tool answered: {}]", Value::from(parts.join("\n")))
    } else {
        return;
    };
    *block = json!({"text": text});
}

/// Converse wants the roles to alternate, but a user may speak before the model has answered. Only
/// some models take results and other content in one message.
fn alternate_roles(body: &mut Value) {
    let Some(messages) = body["messages"].as_array_mut() else {
        return;
    };
    let has_results = |message: &Value| {
        let mut blocks = items(&message["content"]).iter();
        blocks.any(|block| block["toolResult"].is_object())
    };
    for mut message in std::mem::take(messages) {
        let is_second = |last: &&mut Value| last["role"] == "user" && message["role"] == "user";
        if let Some(last) = messages.last_mut().filter(is_second) {
            if has_results(last) && !has_results(&message) {
                messages.push(json!({"role": "assistant", "content": [{"text": STAND_IN_REPLY}]}));
            } else if let Some(Value::Array(blocks)) = last.get_mut("content")
                && let Some(Value::Array(more)) = message.get_mut("content")
            {
                blocks.append(more);
                continue;
            }
        }
        messages.push(message);
    }
}
