//! A server's peak memory, with default limits, when its clients ask too much or stop reading.

use std::io::Write;
use std::process::Child;
use std::thread::sleep;
use std::time::Duration;

use contract_core::{AskError, Call, Level, tools};
use contract_rmcp::Server;
use serde_json::{Value, json};

use super::http::{self, Client};
use super::servers::{Stack, peak_kib};
use super::{Load, assert_is_result, hello};
use crate::measure::{heading, row};

const MIB: usize = 1 << 20;

pub struct Tools;

#[tools]
impl Tools {
    /// Say a text back.
    #[tool]
    async fn echo(&self, text: String) -> String {
        text
    }

    /// Give a text after a pause.
    #[tool]
    async fn fetch(&self, bytes: usize, seconds: u64) -> String {
        tokio::time::sleep(Duration::from_secs(seconds)).await;
        "x".repeat(bytes)
    }

    /// Log 10 MB.
    #[tool]
    async fn chatter(&self, #[call] call: &Call) {
        for _ in 0..1000 {
            call.log(Level::Error, "x".repeat(10_000)).await;
        }
    }

    /// Keep a text until the person replies.
    #[tool]
    async fn confirm(&self, text: String, #[call] call: &Call) -> Result<usize, AskError> {
        call.ask::<bool>("sure", "Sure?").await.map(|_| text.len())
    }
}

pub fn server() -> Server<Tools> {
    Server::new("bench", "1", Tools::toolset(), Tools)
}

fn finish(mut server: Child) -> f64 {
    let peak = peak_kib(&server) / 1024.0;
    assert!(server.try_wait().unwrap().is_none(), "the server has died");
    server.kill().unwrap();
    server.wait().unwrap();
    peak
}

/// Sends `count` requests, reads nothing, and gives the server `seconds` more.
fn stalled(greeting: Option<Value>, load: &Load, count: usize, seconds: u64) -> f64 {
    let mut server = Stack::Bulky.start(false);
    let (input, head) = (server.stdin.as_mut().unwrap(), load.head());
    if let Some(greeting) = greeting {
        writeln!(input, "{greeting}").unwrap();
    }
    for id in 0..count {
        let line = format!("{head}{id}}}\n");
        input.write_all(line.as_bytes()).unwrap();
    }
    sleep(Duration::from_secs(seconds));
    finish(server)
}

fn unanswered_questions(count: usize) -> f64 {
    let mut load = Load::call("", "confirm", json!({"text": "x".repeat(MIB)}));
    load.parameters["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
        "io.modelcontextprotocol/clientInfo": {"name": "bench", "version": "1"},
    });
    stalled(None, &load, count, 5)
}

fn read_answers(count: usize) -> f64 {
    let (server, address) = http::start(Stack::Bulky);
    let head = Load::call("", "fetch", json!({"bytes": 1_000_000, "seconds": 0})).head();
    let mut client = Client::connect(&address);
    for id in 0..count {
        assert_is_result(&client.post(&format!("{head}{id}}}")));
    }
    finish(server)
}

fn abandoned_sessions(count: usize) -> f64 {
    let (server, address) = http::start(Stack::Bulky);
    for _ in 0..count {
        Client::connect(&address);
    }
    finish(server)
}

pub fn run() {
    heading(
        "An MCP server's peak memory, with default limits.",
        &["the client", "peak memory", "beside one small call"],
    );
    let over_stdio = |name, arguments, count, seconds| {
        stalled(
            Some(hello()),
            &Load::call("", name, arguments),
            count,
            seconds,
        )
    };
    let baseline = over_stdio("echo", json!({"text": ""}), 1, 1);
    let show = |label: &str, peak: f64| {
        row([
            label.to_owned(),
            format!("{peak:.0} MiB"),
            format!("{:.1}", peak / baseline),
        ]);
    };
    show("makes one small call", baseline);
    show(
        "stops reading stdio, and sends 300 requests of 4 MiB",
        over_stdio("echo", json!({"text": "x".repeat(4 * MIB)}), 300, 2),
    );
    show(
        "the same, with 15,000 calls that give 100 kB after 10 s",
        over_stdio(
            "fetch",
            json!({"bytes": 100_000, "seconds": 10}),
            15_000,
            25,
        ),
    );
    show(
        "the same, with 200 calls that each log 10 MB",
        over_stdio("chatter", json!({}), 200, 10),
    );
    show(
        "answers none of 400 questions, from calls of 1 MiB",
        unanswered_questions(400),
    );
    show("reads 1,500 answers of 1 MB over HTTP", read_answers(1500));
    show("abandons 6,000 HTTP sessions", abandoned_sessions(6000));
}
