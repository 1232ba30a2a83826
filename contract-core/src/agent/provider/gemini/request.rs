//! Writes a request to Gemini's `generateContent`, whose URL says the model and whether to stream.

use serde_json::{Value, json};

use crate::agent::http::{ApiRoute, path_segment};
use crate::agent::provider::request::{Lack, RequestParts, RequestWriter, ToolChoice, group};

pub(super) static WRITER: RequestWriter = RequestWriter {
    fields,
    route: ROUTE,
    history_key: "contents",
    system_is_message: false,
    fit_body: |_, _| {},
    remove_media: None,
    user_says: |text| json!({"role": "user", "parts": [{"text": text}]}),
    lacks: &[Lack::OneCallAtATime, Lack::AnswerBesideToolsOnSomeModels],
    tool_search: None,
    answer: |answer| json!({"generationConfig": {"responseMimeType": "application/json", "responseJsonSchema": answer.schema}}),
};

pub(super) const ROUTE: ApiRoute = ApiRoute {
    version: Some("v1beta"),
    path,
    key_header: ("x-goog-api-key", ""),
    headers: &[],
};

/// Google's own lists name a model with its collection, as in `models/gemini-3-pro`.
fn path(model: Option<&str>, streams: bool) -> Option<String> {
    let (collection, name) = match model?.split_once('/') {
        Some((collection @ ("models" | "tunedModels"), name)) => (collection, name),
        _ => ("models", model?),
    };
    let action = if streams {
        "streamGenerateContent?alt=sse"
    } else {
        "generateContent"
    };
    Some(format!("{collection}/{}:{action}", path_segment(name)))
}

fn fields(request: RequestParts<'_>) -> Value {
    let choice = match request.choice {
        ToolChoice::Auto => Value::Null,
        ToolChoice::AtLeastOne => json!({"mode": "ANY"}),
        ToolChoice::None => json!({"mode": "NONE"}),
        ToolChoice::Only(name) => json!({"mode": "ANY", "allowedFunctionNames": [name]}),
    };
    json!({
        "systemInstruction": request.system.map(|text| json!({"parts": [{"text": text}]})),
        "generationConfig": group(json!({"maxOutputTokens": request.max_tokens})),
        "tools": request.tools,
        "toolConfig": group(json!({"functionCallingConfig": choice})),
    })
}
