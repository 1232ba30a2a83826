//! A streamed turn has a limit, whichever of its parts grows.

use contract_core::prelude::*;
use contract_core::{CallStream, Ending};
use serde_json::{Value, json};

use crate::turns::{recorders, runs_of, streamed};

fn mebibyte() -> String {
    "a".repeat(1 << 20)
}

fn chat(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

fn call(index: usize, arguments: &str) -> Value {
    let function = json!({"name": "note", "arguments": arguments});
    chat(json!({"tool_calls": [{"index": index, "id": format!("c{index}"), "function": function}]}))
}

#[test]
fn a_stream_past_the_limit_is_dropped_and_says_why() {
    type Endless = fn(usize) -> Value;
    let streams: [(Dialect, Endless); 6] = [
        (Dialect::OpenAiChat, |at| call(at, &mebibyte())),
        (Dialect::OpenAiChat, |at| call(at, &"[0],".repeat(10_000))),
        (Dialect::OpenAiChat, |_| {
            chat(json!({"refusal": mebibyte()}))
        }),
        (Dialect::OpenAiChat, |at| {
            chat(json!({format!("key{at}"): mebibyte()}))
        }),
        (
            Dialect::Ollama,
            |_| json!({"message": {"tool_calls": vec![json!({}); 1000]}}),
        ),
        (
            Dialect::GeminiInteractions,
            |at| json!({"event_type": "step.stop", "event_id": format!("{at}{}", mebibyte())}),
        ),
    ];
    let tools = recorders(&["note"]);
    for (case, (dialect, event)) in streams.into_iter().enumerate() {
        let mut stream = CallStream::new(dialect, &tools);
        let is_refused = (0..300).any(|at| {
            stream.push(&event(at));
            stream.is_over_limit()
        });
        assert!(is_refused, "case {case}");
        stream.push(&call(0, "{}"));
        assert!(stream.pending().is_empty());
        let turn = stream.into_turn();
        assert_eq!(turn.ending(), Ending::Interrupted);
        assert!(turn.reason().unwrap().contains("limit of 33554432 bytes"));
        assert!(turn.calls().is_empty() && turn.messages().is_empty());
    }
}

#[test]
fn the_envelopes_of_events_do_not_count() {
    let mut padded = chat(json!({"content": "a"}));
    padded["obfuscation"] = mebibyte().into();
    let tools = recorders(&[]);
    let mut stream = CallStream::new(Dialect::OpenAiChat, &tools);
    (0..100).for_each(|_| stream.push(&padded));
    assert_eq!(stream.into_turn().text(), "a".repeat(100));
}

#[test]
fn raising_max_bytes_raises_the_limit() {
    let arguments = json!({"text": mebibyte()});
    let function = json!({"name": "note", "arguments": arguments});
    let mut events = vec![json!({"message": {"tool_calls": [{"function": function}]}}); 33];
    events.push(json!({"done": true, "done_reason": "stop"}));
    let usual = recorders(&["note"]);
    assert!(
        streamed(&usual, Dialect::Ollama, &events)
            .calls()
            .is_empty()
    );
    let roomy = usual.with_options(Options::default().max_bytes(100 << 20));
    assert_eq!(
        runs_of(&roomy, &streamed(&roomy, Dialect::Ollama, &events)).len(),
        33
    );
}
