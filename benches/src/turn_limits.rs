//! Turns that are meant to hurt: the memory of an endless stream, and time as a turn grows.

use std::convert::Infallible;
use std::future::ready;
use std::hint::black_box;
use std::process::Command;

use contract_core::{Call, CallStream, Dialect, Pending, Toolset, Turn, tool};
use serde_json::{Value, json};

use crate::limits::kilobytes;
use crate::measure::{duration, heading, job, race, row};

/// Note a text.
#[tool]
fn note(text: Option<String>) {
    black_box(text);
}

fn tools() -> Toolset {
    Toolset::new().with(note_tool()).unwrap()
}

const MIB: usize = 1 << 20;

fn chat_call(index: usize, arguments: &str) -> Value {
    let function = json!({"name": "note", "arguments": arguments});
    let call = json!({"index": index, "id": format!("c{index}"), "function": function});
    json!({"choices": [{"delta": {"tool_calls": [call]}}]})
}

fn long_text() -> String {
    format!(r#"{{"text": "{}"}}"#, "a".repeat(MIB))
}

fn gemini_call(_: usize) -> Value {
    let call = json!({"name": "note", "args": {"rows": vec![json!({"a": 0}); 1000]}});
    json!({"candidates": [{"content": {"parts": [{"functionCall": call}]}}]})
}

/// A name, a dialect, how many events come, and the event at each position.
type StreamCase = (&'static str, Dialect, usize, fn(usize) -> Value);

const STREAMS: [StreamCase; 6] = [
    ("400 calls of 1 MiB", Dialect::OpenAiChat, 400, |at| {
        chat_call(at, &long_text())
    }),
    ("28 calls of 1 MiB", Dialect::OpenAiChat, 28, |at| {
        chat_call(at, &long_text())
    }),
    (
        "a million empty calls",
        Dialect::OpenAiChat,
        1_000_000,
        |at| chat_call(at, "{}"),
    ),
    (
        "400 MiB of text",
        Dialect::Ollama,
        400,
        |_| json!({"message": {"content": "a".repeat(MIB)}}),
    ),
    (
        "50 million small objects",
        Dialect::Gemini,
        50_000,
        gemini_call,
    ),
    ("140,000 small objects", Dialect::Gemini, 140, gemini_call),
];

/// Names the stream that a child process is to read. A fresh process has its own peak.
const CHILD: &str = "CONTRACT_BENCH_STREAM";

/// Reads a stream as a program that shows the calls does, and prints the rest of its row.
fn read_stream((_, dialect, count, event): StreamCase) {
    let tools = tools();
    let mut stream = CallStream::new(dialect, &tools);
    let mut pushed = 0;
    while pushed < count && !stream.is_over_limit() {
        stream.push(&event(pushed));
        black_box(stream.pending());
        pushed += 1;
    }
    let turn = stream.into_turn();
    black_box(turn.messages());
    let peak = kilobytes("VmHWM:").map_or("unknown".into(), |peak| (peak / 1024).to_string());
    print!("{pushed} | {} | {peak}", turn.calls().len());
}

fn turn_of_calls(count: usize) -> Turn {
    let call =
        |id| json!({"type": "tool_use", "id": format!("c{id}"), "name": "note", "input": {}});
    let content: Value = (0..count).map(call).collect();
    let response = json!({"content": content, "stop_reason": "tool_use"});
    tools().read(Dialect::Anthropic, &response).unwrap()
}

fn advance(tools: &Toolset, turn: &Turn) {
    let save = |pending| {
        black_box(serde_json::to_vec(&pending).unwrap());
        ready(Ok::<_, Infallible>(()))
    };
    let mut pending = Pending::new(turn.clone());
    let Ok(results) =
        pollster::block_on(tools.advance_saving(&(), &mut pending, &Call::new(), save));
    assert!(results.is_some());
}

fn growth() {
    heading("A turn, ten times as large", &["turn", "time", "ratio"]);
    let tools = tools();
    let report = |name: &str, times: Vec<f64>| {
        row([
            name.to_owned(),
            duration(times[1]),
            format!("{:.1}", times[1] / times[0]),
        ]);
    };
    for (unit, end) in [("</think>~~~`", ""), ("</think>~~~a", "`")] {
        let [tenth, full] = [25_000, 250_000].map(|count| {
            json!({"message": {"content": unit.repeat(count) + end}, "done_reason": "stop"})
        });
        let read = |response| tools.read(Dialect::Ollama, response).unwrap();
        let times = race(&[job(|| read(&tenth)), job(|| read(&full))]);
        report(&format!("`read`, 3 MB of `` {unit} ``"), times);
    }
    let [tenth, full] = [256, 2560].map(turn_of_calls);
    let times = race(&[
        job(|| advance(&tools, &tenth)),
        job(|| advance(&tools, &full)),
    ]);
    report("`advance_saving`, 2,560 calls", times);
}

pub fn run() {
    if let Ok(case) = std::env::var(CHILD) {
        return read_stream(STREAMS[case.parse::<usize>().expect("a position")]);
    }
    heading(
        "A streamed turn near or past its limit",
        &["stream", "events read", "calls kept", "peak MiB"],
    );
    for (position, (name, ..)) in STREAMS.into_iter().enumerate() {
        let mut child = Command::new(std::env::current_exe().expect("this program has a path"));
        let output = child
            .arg("turn-limits")
            .env(CHILD, position.to_string())
            .output();
        let cells = output.expect("the child runs").stdout;
        row([
            name.to_owned(),
            String::from_utf8_lossy(&cells).into_owned(),
        ]);
    }
    growth();
}
