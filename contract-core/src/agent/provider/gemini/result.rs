//! An outcome as a function response.

use serde_json::{Value, json};

use super::LIVE;
use crate::agent::provider::ToolCall;
use crate::agent::provider::result::{
    Media, ResultPart, base64, blocks_or_text, json_of, parts, user_message,
};
use crate::tools::content::Content;
use crate::tools::dialect::{Dialect, compact};
use crate::tools::outcome::{Outcome, Output};

pub(super) fn result(dialect: Dialect, call: &ToolCall, outcome: &Outcome) -> Value {
    let (mut inline, mut words) = (Vec::new(), Vec::new());
    for part in outcome
        .output()
        .into_iter()
        .flat_map(|output| parts(dialect, output))
    {
        match part {
            ResultPart::Media(media, _) => inline.push(
                json!({"inlineData": {"mimeType": media.mime_type(), "data": base64(media.data())}}),
            ),
            ResultPart::Text(text) => words.push(text),
        }
    }
    let response = match outcome.output() {
        Some(output) => response(dialect, output, words),
        None => json!({"error": outcome.text()}),
    };
    let parts = Some(inline).filter(|inline| !inline.is_empty());
    let answer = compact(
        json!({"id": call.id(), "name": call.name_in_history(), "response": response, "parts": parts}),
    );
    if call.origin().notes == LIVE {
        json!({"toolResponse": {"functionResponses": [answer]}})
    } else {
        json!({"functionResponse": answer})
    }
}

fn response(dialect: Dialect, output: &Output, words: Vec<String>) -> Value {
    match json_of(dialect, output) {
        Some(value) if words.is_empty() => json!({"output": value}),
        Some(value) => json!({"output": value, "text": words.join("\n")}),
        None => {
            let lines = output.lead().into_iter().chain(words).collect::<Vec<_>>();
            json!({"output": lines.join("\n")})
        }
    }
}

/// An outcome as a `function_result` step of the Interactions API, which takes text and images.
pub(in crate::agent::provider) fn interaction_result(
    dialect: Dialect,
    call: &ToolCall,
    outcome: &Outcome,
) -> Value {
    let text_block = |text| json!({"type": "text", "text": text});
    let image_block = |image: &Media<'_>, _: &Content| json!({"type": "image", "mime_type": image.mime_type(), "data": base64(image.data())});
    let result = blocks_or_text(dialect, outcome, text_block, image_block);
    compact(json!({
        "type": "function_result",
        "call_id": call.id(),
        "name": call.name_in_history(),
        "result": result.unwrap_or_else(|| outcome.text().into()),
        "is_error": (!outcome.is_success()).then_some(true),
    }))
}

/// The answers to a Live message go in a `toolResponse` message of their own.
pub(super) fn messages(results: Vec<Value>) -> Vec<Value> {
    let (live, parts): (Vec<_>, Vec<_>) = results
        .into_iter()
        .partition(|result| result.get("toolResponse").is_some());
    let mut messages = if parts.is_empty() {
        parts
    } else {
        user_message("parts", parts)
    };
    if !live.is_empty() {
        let answers = live
            .into_iter()
            .map(|mut result| result["toolResponse"]["functionResponses"][0].take());
        messages.push(json!({"toolResponse": {"functionResponses": answers.collect::<Value>()}}));
    }
    messages
}
