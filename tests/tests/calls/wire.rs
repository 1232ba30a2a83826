//! Calls in and results out, whole and streamed.

use contract_core::prelude::*;
use contract_core::{CallStream, Input};
use serde_json::{Value, json};

/// Halve a number.
#[tool]
fn halve(n: u8) -> Vec<u8> {
    vec![n / 2]
}

fn tools() -> Toolset {
    Toolset::new().with(halve_tool()).unwrap()
}

const REFUSAL: &str = "Invalid arguments. Fix this and call again:\n- /n: missing; expected an integer from 0 to 255. Add it.";

#[test]
fn each_provider_gets_its_own_envelopes() {
    let error = format!("Error: {REFUSAL}");
    let cases = [
        (
            Dialect::OpenAiChat,
            json!({"choices": [{"message": {"role": "assistant", "tool_calls": [
                {"id": "a", "type": "function", "function": {"name": "halve", "arguments": "{\"n\": 8}"}},
                {"id": "b", "type": "function", "function": {"name": "halve", "arguments": ""}},
            ]}}]}),
            json!([{"role": "tool", "tool_call_id": "a", "content": "[4]"}, {"role": "tool", "tool_call_id": "b", "content": error}]),
        ),
        (
            Dialect::OpenAiResponses,
            json!({"error": null, "output": [
                {"type": "reasoning"},
                {"type": "function_call", "call_id": "a", "name": "halve", "arguments": "{\"n\": 8}"},
                {"type": "function_call", "call_id": "b", "name": "halve", "arguments": "{}"},
            ]}),
            json!([{"type": "function_call_output", "call_id": "a", "output": "[4]"}, {"type": "function_call_output", "call_id": "b", "output": error}]),
        ),
        (
            Dialect::Anthropic,
            json!({"content": [
                {"type": "text", "text": "Sure."},
                {"type": "tool_use", "id": "a", "name": "halve", "input": {"n": 8}},
                {"type": "tool_use", "id": "b", "name": "halve", "input": {}},
            ]}),
            json!([{"role": "user", "content": [
                {"type": "tool_result", "tool_use_id": "a", "content": "[4]"},
                {"type": "tool_result", "tool_use_id": "b", "content": REFUSAL, "is_error": true},
            ]}]),
        ),
        (
            Dialect::Gemini,
            json!({"candidates": [{"content": {"parts": [{"functionCall": {"id": "a", "name": "halve", "args": {"n": 8.0}}}, {"functionCall": {"name": "halve"}}]}}]}),
            json!([{"role": "user", "parts": [
                {"functionResponse": {"id": "a", "name": "halve", "response": {"output": [4]}}},
                {"functionResponse": {"name": "halve", "response": {"error": REFUSAL}}},
            ]}]),
        ),
        (
            Dialect::Bedrock,
            json!({"output": {"message": {"content": [
                {"toolUse": {"toolUseId": "a", "name": "halve", "input": {"n": 8}}},
                {"toolUse": {"toolUseId": "b", "name": "halve", "input": {}}},
            ]}}}),
            json!([{"role": "user", "content": [
                {"toolResult": {"toolUseId": "a", "content": [{"text": "[4]"}]}},
                {"toolResult": {"toolUseId": "b", "content": [{"text": format!("Error: {REFUSAL}")}]}},
            ]}]),
        ),
        (
            Dialect::Mcp,
            json!({"method": "tools/call", "params": {"name": "halve", "arguments": {"n": 8}}}),
            json!([{"content": [{"type": "text", "text": "{\"result\":[4]}"}], "isError": false, "structuredContent": {"result": [4]}}]),
        ),
    ];
    for (dialect, response, expected) in cases {
        assert_eq!(
            json!(crate::answer(&tools(), &(), dialect, &response).unwrap()),
            expected,
            "{dialect:?}"
        );
        let refused = crate::read(dialect, &json!({"error": {"message": "Bad key."}})).unwrap_err();
        assert!(
            refused
                .to_string()
                .ends_with("answered with an error: Bad key.")
        );
    }
    assert_eq!(
        crate::answer(&tools(), &(), Dialect::Anthropic, &json!({"content": []})),
        Ok(vec![])
    );
}

/// Each call as id, name and text.
fn joined(dialect: Dialect, events: &[Value]) -> Value {
    let tools = tools();
    let mut stream = CallStream::new(dialect, &tools);
    events.iter().for_each(|event| stream.push(event));
    stream.push(&match dialect {
        Dialect::OpenAiResponses => {
            json!({"type": "response.completed", "response": {"status": "completed"}})
        }
        Dialect::Anthropic => json!({"type": "message_stop"}),
        Dialect::Bedrock => json!({"messageStop": {"stopReason": "tool_use"}}),
        Dialect::Gemini => json!({"candidates": [{"finishReason": "STOP"}]}),
        _ => json!({"choices": []}),
    });
    Value::from_iter(stream.into_turn().calls().iter().map(|call| {
        let Input::Text(text) = call.arguments() else {
            panic!("streamed arguments are text")
        };
        json!([call.id(), call.name(), text])
    }))
}

#[test]
fn interleaved_deltas_are_joined_by_call() {
    type Events = (fn(u8, &str) -> Value, fn(u8, &str) -> Value);
    let providers: [(Dialect, Events); 4] = [
        (
            Dialect::OpenAiChat,
            (
                |at, id| json!({"choices": [{"delta": {"tool_calls": [{"index": at, "id": id, "function": {"name": "halve", "arguments": ""}}]}}]}),
                |at, text| json!({"choices": [{"delta": {"tool_calls": [{"index": at, "function": {"arguments": text}}]}}]}),
            ),
        ),
        (
            Dialect::OpenAiResponses,
            (
                |at, id| json!({"type": "response.output_item.added", "output_index": at, "item": {"type": "function_call", "call_id": id, "name": "halve", "arguments": ""}}),
                |at, text| json!({"type": "response.function_call_arguments.delta", "output_index": at, "delta": text}),
            ),
        ),
        (
            Dialect::Anthropic,
            (
                |at, id| json!({"type": "content_block_start", "index": at, "content_block": {"type": "tool_use", "id": id, "name": "halve", "input": {}}}),
                |at, text| json!({"type": "content_block_delta", "index": at, "delta": {"type": "input_json_delta", "partial_json": text}}),
            ),
        ),
        (
            Dialect::Bedrock,
            (
                |at, id| json!({"contentBlockStart": {"contentBlockIndex": at, "start": {"toolUse": {"toolUseId": id, "name": "halve"}}}}),
                |at, text| json!({"contentBlockDelta": {"contentBlockIndex": at, "delta": {"toolUse": {"input": text}}}}),
            ),
        ),
    ];
    let done = json!({"type": "response.function_call_arguments.done", "output_index": 1, "arguments": "{\"n\":2}"});
    for (dialect, (start, piece)) in providers {
        let events = [
            start(1, "a"),
            piece(1, "{\"n"),
            start(2, "b"),
            piece(2, "{\"n\":4"),
            piece(7, "?"),
            piece(1, "\":2}"),
            done.clone(),
            piece(2, "}"),
        ];
        assert_eq!(
            joined(dialect, &events),
            json!([["a", "halve", "{\"n\":2}"], ["b", "halve", "{\"n\":4}"]]),
            "{dialect:?}"
        );

        let tools = tools();
        let mut stream = CallStream::new(dialect, &tools);
        [start(0, "a"), piece(0, "{\"n\": \"ei")]
            .iter()
            .for_each(|event| stream.push(event));
        assert_eq!(stream.pending()[0].partial(), &json!({"n": "ei"}));
        assert_eq!(stream.pending()[0].issues()[0].path().to_string(), "/n");
    }
}

#[test]
fn gemini_sends_whole_calls_or_values_by_path() {
    let chunk = |call| json!({"candidates": [{"content": {"parts": [{"functionCall": call}]}}]});
    let more = |parts| chunk(json!({"partialArgs": parts, "willContinue": true}));
    let events = [
        chunk(json!({"name": "halve", "args": {"n": 2}})),
        chunk(json!({"name": "other", "willContinue": true})),
        more(json!([{"jsonPath": "$.a.text", "stringValue": "He\"", "willContinue": true}])),
        more(
            json!([{"jsonPath": "$.a.text", "stringValue": "y"}, {"jsonPath": "$.a['b c'][0]", "numberValue": 1}]),
        ),
        more(
            json!([{"jsonPath": "$.a['b c'][1].d", "boolValue": true}, {"jsonPath": "$.e", "nullValue": "NULL_VALUE"}]),
        ),
        chunk(json!({})),
        chunk(json!({"name": "halve", "args": {"n": 2}})),
    ];
    let (whole, by_path) = (
        json!([null, "halve", "{\"n\":2}"]),
        r#"{"a":{"text":"He\"y","b c":[1,{"d":true}]},"e":null}"#,
    );
    assert_eq!(
        joined(Dialect::Gemini, &events),
        json!([whole, [null, "other", by_path], whole])
    );
}
