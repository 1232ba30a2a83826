//! An MCP server under load, beside the same tools on rmcp's macros.
//!
//! Each server is this program again, in a process of its own. Memory is read from Linux's `/proc`.

mod http;
mod limits;
mod ours;
mod servers;
mod stdio;
mod theirs;
mod work;

use serde_json::{Value, json};

pub use self::limits::run as limits;
use self::servers::Stack;
use crate::measure::{duration, heading, row};

const ROUNDS: usize = 7;

/// The request that a client sends again and again.
struct Load {
    label: &'static str,
    method: &'static str,
    parameters: Value,
}

impl Load {
    fn call(label: &'static str, name: &str, arguments: Value) -> Self {
        let (method, parameters) = ("tools/call", json!({"name": name, "arguments": arguments}));
        Self {
            label,
            method,
            parameters,
        }
    }

    /// The request's text, up to its id.
    fn head(&self) -> String {
        let Self {
            method, parameters, ..
        } = self;
        format!(r#"{{"jsonrpc":"2.0","method":"{method}","params":{parameters},"id":"#)
    }
}

/// What one server did under one load.
struct Run {
    per_second: f64,
    peak_kib: f64,
    /// The 99th percentile of the round trips, in seconds, where one request is sent at a time.
    slow_round_trip: f64,
    /// The last answer's structured content, to show that the servers did the same work.
    output: Value,
}

fn hello() -> Value {
    let client = json!({"name": "bench", "version": "1"});
    let offer = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    json!({"jsonrpc": "2.0", "id": "hello", "method": "initialize", "params": offer})
}

fn assert_is_result(answer: &str) {
    assert!(
        answer.contains(r#""result":"#) && !answer.contains(r#""isError":true"#),
        "{answer}"
    );
}

fn output_of(answer: &str) -> Value {
    serde_json::from_str::<Value>(answer).unwrap()["result"]["structuredContent"].take()
}

/// Rounds in which two servers take turns.
struct Comparison([[Run; 2]; ROUNDS]);

impl Comparison {
    fn of(stacks: [Stack; 2], run: impl Fn(Stack) -> Run) -> Self {
        let rounds = [(); ROUNDS].map(|()| stacks.map(&run));
        assert_eq!(rounds[0][0].output, rounds[0][1].output);
        Self(rounds)
    }

    /// The first server's median figure, and the median of its ratios to the second server's.
    fn cells(&self, figure: fn(&Run) -> f64, show: fn(f64) -> String) -> [String; 2] {
        let median = |of: &dyn Fn(&[Run; 2]) -> f64| {
            let mut samples = self.0.each_ref().map(of);
            samples.sort_by(f64::total_cmp);
            samples[ROUNDS / 2]
        };
        let ratio = median(&|[ours, theirs]| figure(ours) / figure(theirs));
        [
            show(median(&|[ours, _]| figure(ours))),
            format!("{ratio:.2}"),
        ]
    }

    fn speed_and_memory(&self) -> impl Iterator<Item = String> {
        let speed = self.cells(|run| run.per_second, |rate| format!("{rate:.0}"));
        let memory = self.cells(|run| run.peak_kib, |kib| format!("{:.1} MiB", kib / 1024.0));
        speed.into_iter().chain(memory)
    }
}

fn loads() -> [Load; 5] {
    let query = json!({"query": "green tea", "limit": 10, "tags": ["drink", "hot"]});
    [
        Load::call("async, two numbers", "add", json!({"a": 2, "b": 3})),
        Load::call("async, waits 5 ms", "wait", json!({"ms": 5})),
        Load::call("sync, two numbers", "subtract", json!({"a": 2, "b": 3})),
        Load::call("sync, ten records", "search", query),
        Load {
            label: "`tools/list`",
            method: "tools/list",
            parameters: json!({}),
        },
    ]
}

pub fn over_stdio() {
    if servers::serve_if_asked() {
        return;
    }
    use Stack::{Adopted, Contract, Rmcp, RmcpOnThreads};
    let [add, wait, subtract, search, list] = &loads();
    heading(
        "MCP over stdio, 200 requests in flight. rmcp has `stdio_pipes`.",
        &[
            "work",
            "ours",
            "beside",
            "calls a second",
            "ratio",
            "peak memory",
            "ratio",
        ],
    );
    for (load, stacks) in [
        (add, [Contract, Rmcp]),
        (wait, [Contract, Rmcp]),
        (list, [Contract, Rmcp]),
        (subtract, [Contract, RmcpOnThreads]),
        (search, [Contract, RmcpOnThreads]),
        (subtract, [Contract, Rmcp]),
        (search, [Contract, Rmcp]),
        (add, [Adopted, Rmcp]),
        (search, [Adopted, Rmcp]),
    ] {
        let comparison = Comparison::of(stacks, |stack| stdio::run(stack, load));
        let names = [load.label, stacks[0].name(), stacks[1].name()].map(String::from);
        row(names.into_iter().chain(comparison.speed_and_memory()));
    }
}

pub fn over_http() {
    let [add, _, _, search, list] = &loads();
    heading(
        "MCP over HTTP, beside rmcp's service. Its sync tool has `spawn_blocking`.",
        &[
            "work",
            "connections",
            "calls a second",
            "ratio",
            "peak memory",
            "ratio",
            "99th percentile",
            "ratio",
        ],
    );
    for (load, rival) in [
        (add, Stack::Rmcp),
        (search, Stack::RmcpOnThreads),
        (list, Stack::Rmcp),
    ] {
        for connections in [1, 64] {
            let comparison = Comparison::of([Stack::Contract, rival], |stack| {
                http::run(stack, load, connections)
            });
            let latency = comparison.cells(|run| run.slow_round_trip, duration);
            let names = [load.label.to_owned(), connections.to_string()];
            row(names
                .into_iter()
                .chain(comparison.speed_and_memory())
                .chain(latency));
        }
    }
}
