//! Requests for typed answers, and the messages for a retry.

use contract_core::{Catalog, Contract, Dialect, ResponseFormat, Shape};
use serde_json::{Value, json};

#[derive(Contract)]
#[serde(tag = "kind")]
#[allow(dead_code, reason = "only its shape is used")]
enum Größe {
    Leaf,
    Fork { branches: Vec<Größe> },
}

/// A finished response whose whole text is `text`.
fn saying(dialect: Dialect, text: &str) -> Value {
    match dialect {
        Dialect::OpenAiResponses => {
            let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
            let message = json!({"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content});
            json!({"status": "completed", "output": [message]})
        }
        Dialect::Anthropic => {
            json!({"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"})
        }
        Dialect::Gemini | Dialect::GeminiOpenApi => {
            json!({"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": "STOP"}]})
        }
        Dialect::GeminiInteractions => {
            json!({"steps": [{"type": "model_output", "content": [{"type": "text", "text": text}]}], "status": "completed"})
        }
        Dialect::Bedrock => {
            json!({"output": {"message": {"content": [{"text": text}]}}, "stopReason": "end_turn"})
        }
        Dialect::Ollama => {
            json!({"message": {"role": "assistant", "content": text}, "done_reason": "stop"})
        }
        _ => {
            let message = json!({"role": "assistant", "content": text});
            json!({"choices": [{"message": message, "finish_reason": "stop"}]})
        }
    }
}

fn sample(dialect: Dialect, shape: &Shape) -> Value {
    let format = ResponseFormat::from_shape(dialect, shape);
    let retry = |text| {
        let error = format.read(&saying(dialect, text)).expect_err("no answer");
        error.retry().to_vec()
    };
    let is_strict = format.losses().iter().all(|it| it.keyword() != "strict");
    let retries = ["Gladly!", ""].map(retry);
    let tools = contract_core::Toolset::<()>::new();
    let usual = tools.request(dialect).answer(&format);
    let [usual, native] = [usual.clone(), usual.native_answer()]
        .map(|request| request.build().expect("a model's API").fields().clone());
    json!({"usual": usual, "fields": native, "schema": format.schema(), "strict": is_strict, "retries": retries})
}

/// By dialect: for the input of each tool, and for roots that are no objects.
pub fn all(catalog: &Catalog) -> Value {
    let others = [
        Größe::input_shape(),
        Vec::<u8>::input_shape(),
        Option::<String>::input_shape(),
    ];
    let shapes = Vec::from_iter(catalog.iter().map(|tool| tool.input()).chain(others));
    let providers = Dialect::ALL.iter().filter(|it| **it != Dialect::Mcp);
    Value::from_iter(providers.map(|&dialect| {
        let samples = shapes.iter().map(|shape| sample(dialect, shape));
        (dialect.to_string(), Value::from_iter(samples))
    }))
}
