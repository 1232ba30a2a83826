//! Writes a request to Gemini's `generateContent`, whose URL says the model and whether to stream.

use serde_json::{Value, json};

use crate::agent::provider::request::{Lacks, RequestParts, RequestWriter, ToolChoice, group};

pub(super) static WRITER: RequestWriter = RequestWriter {
    fields,
    history_key: "contents",
    system_is_message: false,
    user_says: |text| json!({"role": "user", "parts": [{"text": text}]}),
    lacks: &[Lacks::OneCallAtATime],
    deferral: None,
    answer: |answer| json!({"generationConfig": {"responseMimeType": "application/json", "responseJsonSchema": answer.schema}}),
};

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
