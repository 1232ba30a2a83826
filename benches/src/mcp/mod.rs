//! An MCP server over stdio with 200 requests in flight, beside the same tools on rmcp's macros.
//!
//! Each server is this program again, in a process of its own. Memory is read from Linux's `/proc`.

mod ours;
mod theirs;
mod work;

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use rmcp::transport::{stdio, stdio_pipes};
use serde_json::{Value, json};

use crate::measure::{heading, row};

const SERVE: &str = "CONTRACT_BENCH_SERVE";
const SERVERS: [&str; 3] = ["contract", "stdio", "stdio_pipes"];
const IN_FLIGHT: usize = 200;
const REQUESTS: usize = 10_000;
const ROUNDS: usize = 7;

pub fn run() {
    if let Ok(server) = std::env::var(SERVE) {
        return serve(&server);
    }
    let call = |name, arguments| json!({"name": name, "arguments": arguments});
    let query = json!({"query": "green tea", "limit": 10, "tags": ["drink", "hot"]});
    let loads = [
        (
            "async, two numbers",
            "tools/call",
            call("add", json!({"a": 2, "b": 3})),
        ),
        (
            "sync, two numbers",
            "tools/call",
            call("subtract", json!({"a": 2, "b": 3})),
        ),
        ("sync, ten records", "tools/call", call("search", query)),
        (
            "async, waits 5 ms",
            "tools/call",
            call("wait", json!({"ms": 5})),
        ),
        ("`tools/list`", "tools/list", json!({})),
    ];
    heading(
        "MCP over stdio, 200 requests in flight. Ratios are ours to rmcp's macros on each of its transports.",
        &[
            "Tool",
            "Calls a second",
            "to `stdio`",
            "to `stdio_pipes`",
            "Peak memory",
            "to `stdio`",
            "to `stdio_pipes`",
        ],
    );
    for (label, method, parameters) in loads {
        let rounds = [(); ROUNDS].map(|()| SERVERS.map(|server| load(server, method, &parameters)));
        let outputs = rounds[0].each_ref().map(|run| &run.output);
        assert!(outputs.iter().all(|it| *it == outputs[0]), "{outputs:?}");
        let cells = |of: fn(&Run) -> f64, show: fn(f64) -> String| {
            let ratio =
                |to: usize| median(rounds.each_ref().map(|runs| of(&runs[0]) / of(&runs[to])));
            let own = median(rounds.each_ref().map(|runs| of(&runs[0])));
            [
                show(own),
                format!("{:.2}×", ratio(1)),
                format!("{:.2}×", ratio(2)),
            ]
        };
        let speed = cells(|run| run.per_second, |rate| format!("{rate:.0}"));
        let memory = cells(|run| run.peak_kib, |kib| format!("{:.1} MiB", kib / 1024.0));
        row([label.to_owned()].into_iter().chain(speed).chain(memory));
    }
}

#[tokio::main]
async fn serve(server: &str) {
    let running = match server {
        "stdio" => rmcp::serve_server(theirs::Tools::new(), stdio()).await,
        "stdio_pipes" => rmcp::serve_server(theirs::Tools::new(), stdio_pipes()).await,
        _ => return ours::server().serve_stdio().await.unwrap(),
    };
    running.unwrap().waiting().await.unwrap();
}

fn median(mut samples: [f64; ROUNDS]) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[ROUNDS / 2]
}

struct Run {
    per_second: f64,
    peak_kib: f64,
    /// Of the last call, to show that the servers did the same work.
    output: Value,
}

fn load(server: &str, method: &str, parameters: &Value) -> Run {
    let mut child = Command::new(std::env::current_exe().unwrap())
        .arg("mcp")
        .env(SERVE, server)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut requests = BufWriter::new(child.stdin.take().unwrap());
    let mut answers = BufReader::with_capacity(1 << 16, child.stdout.take().unwrap());
    let client = json!({"name": "bench", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let hello = json!({"jsonrpc": "2.0", "id": "hello", "method": "initialize", "params": hello});
    writeln!(requests, "{hello}")
        .and_then(|()| requests.flush())
        .unwrap();
    let mut answer = String::new();
    answers.read_line(&mut answer).unwrap();

    let head = format!(r#"{{"jsonrpc":"2.0","method":"{method}","params":{parameters},"id":"#);
    let (start, mut unsent) = (Instant::now(), 0..REQUESTS);
    for answered in 0..REQUESTS {
        for id in unsent
            .by_ref()
            .take(if answered == 0 { IN_FLIGHT } else { 1 })
        {
            writeln!(requests, "{head}{id}}}").unwrap();
        }
        if !answers.buffer().contains(&b'\n') {
            requests.flush().unwrap();
        }
        answer.clear();
        answers.read_line(&mut answer).unwrap();
        let is_result = answer.contains(r#""result":"#) && !answer.contains(r#""isError":true"#);
        assert!(is_result, "{server}: {answer}");
    }
    let per_second = REQUESTS as f64 / start.elapsed().as_secs_f64();
    let peak_kib = peak_kib(child.id()).unwrap_or(f64::NAN);
    drop(requests);
    child.wait().unwrap();
    let last: Value = serde_json::from_str(&answer).unwrap();
    Run {
        per_second,
        peak_kib,
        output: last["result"]["structuredContent"].clone(),
    }
}

fn peak_kib(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let (_, rest) = status.split_once("VmHWM:")?;
    rest.split_whitespace().next()?.parse().ok()
}
