//! Text in 16-byte fragments, with a look at the partial value and the issues after each.

use std::hint::black_box;

use contract_core::{
    CallStream, Contract, Dialect, Options, ResponseFormat, Stream, Tool, Toolset,
};
use serde_json::{Value, json};

use crate::measure::{Job, duration, heading, job, race, row};
use crate::payloads::{self, Edit, Table};

const DIALECT: Dialect = Dialect::OpenAiChat;

fn fragments(text: &str) -> impl Iterator<Item = &str> {
    (0..text.len())
        .step_by(16)
        .map(|start| &text[start..text.len().min(start + 16)])
}

/// Gives `push` the chunks of a response. One is reused, with each fragment put at `pointer`.
fn respond(delta: Value, pointer: &str, text: &str, mut push: impl FnMut(&Value)) {
    let mut chunk = json!({"choices": [{"index": 0, "delta": delta}]});
    for fragment in fragments(text) {
        let place = chunk["choices"][0]["delta"].pointer_mut(pointer);
        *place.expect("the place exists") = fragment.into();
        push(&chunk);
    }
    push(&json!({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}));
}

fn arguments<T: Contract>(text: &str) -> Job<'_> {
    job(move || {
        let mut stream = Stream::<T>::new(&Options::default());
        for fragment in fragments(text) {
            stream.push(fragment);
            black_box(stream.partial());
            assert!(stream.issues().is_empty());
        }
        stream.finish().unwrap().value
    })
}

fn answer<T: Contract + 'static>(text: &str) -> Job<'_> {
    let format = ResponseFormat::<T>::new(DIALECT);
    job(move || {
        let mut stream = format.stream();
        respond(json!({"content": ""}), "/content", text, |chunk| {
            stream.push(chunk);
            black_box(stream.partial());
            assert!(stream.issues().is_empty());
        });
        stream.finish().unwrap().value
    })
}

fn call<T: Contract + Send + 'static>(text: &str) -> Job<'_> {
    let tool = Tool::from_fn(
        "take",
        "Take it.",
        |_: &(), _: T, _: &contract_core::Call| async {},
    );
    let tools = Toolset::new().with(tool).unwrap();
    job(move || {
        let mut stream = CallStream::new(DIALECT, &tools);
        let opening = json!({"index": 0, "id": "1", "function": {"name": "take"}});
        stream.push(&json!({"choices": [{"index": 0, "delta": {"tool_calls": [opening]}}]}));
        let delta = json!({"tool_calls": [{"index": 0, "function": {"arguments": ""}}]});
        respond(delta, "/tool_calls/0/function/arguments", text, |chunk| {
            stream.push(chunk);
            let call = &mut stream.pending()[0];
            black_box(call.partial());
            assert!(call.issues().is_empty());
        });
        let turn = stream.into_turn();
        assert!(tools.prepare("take", turn.calls()[0].arguments()).is_ok());
    })
}

fn compare<T: Contract + Send + 'static>(name: &str, [usual, tenfold]: [String; 2]) {
    for (way, streamed) in [
        ("`Stream`", arguments::<T> as fn(&str) -> Job<'_>),
        ("`AnswerStream`", answer::<T>),
        ("`CallStream`", call::<T>),
    ] {
        let once = job(|| T::from_json(&usual).unwrap());
        let times = race(&[once, streamed(&usual), streamed(&tenfold)]);
        row([
            format!("{name}, {way}"),
            duration(times[0]),
            format!("{:.1}", times[1] / times[0]),
            format!("{:.1}", times[2] / times[1]),
        ]);
    }
}

pub fn run() {
    heading(
        "Streaming in 16-byte fragments",
        &[
            "payload",
            "one decode",
            "streamed / one decode",
            "ten times the size / streamed",
        ],
    );
    compare::<Edit>(
        "256 KB string",
        [256 << 10, 2560 << 10].map(|bytes| payloads::large_string(bytes).text()),
    );
    compare::<Table>(
        "256 KB of rows",
        [4500, 45_000].map(|count| payloads::rows(count).text()),
    );
}
