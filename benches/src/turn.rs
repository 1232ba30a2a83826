//! A streamed turn, from its events to its messages, beside parsing the events' text.
//!
//! The turn has 100 pieces of text, and a call whose arguments come in pieces of 16 bytes.

use std::hint::black_box;

use contract_core::{CallStream, Dialect, Toolset, tool};
use serde_json::{Value, json};

use crate::measure::{duration, heading, job, race, row};
use crate::payloads::{self, Project};

const WORDS: [&str; 100] = [" and so"; 100];

/// Plan a project.
#[tool]
fn plan(#[args] project: Project) {
    black_box(project);
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.as_bytes()
        .chunks(16)
        .map(|piece| str::from_utf8(piece).expect("the text is ASCII"))
}

fn chat(arguments: &str) -> Vec<Value> {
    let chunk = |delta: Value, finish_reason: Option<&str>| {
        let choice = json!({"index": 0, "delta": delta, "finish_reason": finish_reason});
        json!({"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]})
    };
    let call = |call: Value| chunk(json!({"tool_calls": [call]}), None);
    let mut events = Vec::from(WORDS.map(|word| chunk(json!({"content": word}), None)));
    events.push(call(json!({"index": 0, "id": "call_1", "type": "function", "function": {"name": "plan", "arguments": ""}})));
    events.extend(
        pieces(arguments).map(|piece| call(json!({"index": 0, "function": {"arguments": piece}}))),
    );
    events.push(chunk(json!({}), Some("tool_calls")));
    events
}

fn anthropic(arguments: &str) -> Vec<Value> {
    let start = |index: u8, block: Value| json!({"type": "content_block_start", "index": index, "content_block": block});
    let delta = |index: u8, delta: Value| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let stop = |index: u8| json!({"type": "content_block_stop", "index": index});
    let mut events = vec![
        json!({"type": "message_start", "message": {"id": "msg_1", "role": "assistant", "content": []}}),
        start(0, json!({"type": "text", "text": ""})),
    ];
    events.extend(WORDS.map(|word| delta(0, json!({"type": "text_delta", "text": word}))));
    events.extend([
        stop(0),
        start(
            1,
            json!({"type": "tool_use", "id": "toolu_1", "name": "plan", "input": {}}),
        ),
    ]);
    events.extend(pieces(arguments).map(|piece| {
        delta(
            1,
            json!({"type": "input_json_delta", "partial_json": piece}),
        )
    }));
    events.extend([
        stop(1),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}}),
        json!({"type": "message_stop"}),
    ]);
    events
}

fn responses(arguments: &str) -> Vec<Value> {
    let message = |content: Value| json!({"type": "message", "id": "msg_1", "role": "assistant", "content": content});
    let call = |arguments| json!({"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "plan", "arguments": arguments});
    let item = |stage, index: u8, item: &Value| json!({"type": format!("response.output_item.{stage}"), "output_index": index, "item": item});
    let output = [
        message(json!([{"type": "output_text", "text": WORDS.concat()}])),
        call(arguments),
    ];
    let mut events = vec![
        json!({"type": "response.created", "response": {"id": "resp_1", "output": []}}),
        item("added", 0, &message(json!([]))),
    ];
    events.extend(WORDS.map(|word| json!({"type": "response.output_text.delta", "item_id": "msg_1", "output_index": 0, "content_index": 0, "delta": word})));
    events.extend([item("done", 0, &output[0]), item("added", 1, &call(""))]);
    events.extend(pieces(arguments).map(|piece| json!({"type": "response.function_call_arguments.delta", "item_id": "fc_1", "output_index": 1, "delta": piece})));
    events.push(item("done", 1, &output[1]));
    events.push(json!({"type": "response.completed", "response": {"id": "resp_1", "status": "completed", "output": output}}));
    for (number, event) in events.iter_mut().enumerate() {
        event["sequence_number"] = number.into();
    }
    events
}

/// Gemini sends a call whole.
fn gemini(arguments: &str) -> Vec<Value> {
    let chunk = |part: Value| json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "index": 0}], "modelVersion": "m", "responseId": "r"});
    let mut events = Vec::from(WORDS.map(|word| chunk(json!({"text": word}))));
    let arguments: Value = serde_json::from_str(arguments).unwrap();
    let mut last = chunk(json!({"functionCall": {"name": "plan", "args": arguments}}));
    last["candidates"][0]["finishReason"] = "STOP".into();
    events.push(last);
    events
}

pub fn run() {
    heading(
        "A streamed turn: time as a ratio to parsing its events",
        &[
            "dialect",
            "events",
            "serde_json",
            "to a turn with its messages",
        ],
    );
    let (tools, arguments) = (
        Toolset::<()>::new().with(plan_tool()).unwrap(),
        payloads::nested().text(),
    );
    for (dialect, events) in [
        (Dialect::OpenAiChat, chat(&arguments)),
        (Dialect::OpenAiResponses, responses(&arguments)),
        (Dialect::Anthropic, anthropic(&arguments)),
        (Dialect::Gemini, gemini(&arguments)),
    ] {
        let lines = Vec::from_iter(events.iter().map(Value::to_string));
        let read = || {
            let mut stream = CallStream::new(dialect, &tools);
            events.iter().for_each(|event| stream.push(event));
            let turn = stream.into_turn();
            black_box(turn.messages());
            turn
        };
        assert!(tools.prepare("plan", read().calls()[0].arguments()).is_ok());
        let times = race(&[
            job(|| {
                lines
                    .iter()
                    .for_each(|line| drop(black_box(serde_json::from_str::<Value>(line))))
            }),
            job(read),
        ]);
        row([
            format!("`{dialect:?}`"),
            events.len().to_string(),
            duration(times[0]),
            format!("{:.2}", times[1] / times[0]),
        ]);
    }
}
