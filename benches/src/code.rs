//! Code mode: a script's time beside @ai-sdk/code-mode, the bytes that it saves, and its growth.
//!
//! The peer needs Node 22 and npm in `PATH`.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use contract_code::CodeMode;
use contract_core::prelude::*;
use contract_core::{Call, ToolCall, Turn};
use serde::Serialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::measure::{duration, heading, job, race, row};

const PEER_PACKAGES: [&str; 2] = ["@ai-sdk/code-mode@1.0.42", "ai@7.0.85"];
const WARM_UP_RUNS: usize = 30;
const DEPENDENT_CALLS: u32 = 30;

/// Add two numbers.
#[tool(read_only)]
fn add(a: i32, b: i32) -> i32 {
    a + b
}

#[derive(Contract, Serialize)]
struct Ticket {
    title: String,
    /// The ticket that blocks this one.
    blocked_by: Option<u32>,
}

/// Look up a ticket.
#[tool(read_only)]
fn ticket(id: u32) -> Ticket {
    Ticket {
        title: format!("Fix fault {id}"),
        blocked_by: (id < DEPENDENT_CALLS).then_some(id + 1),
    }
}

pub fn run() {
    let mode = CodeMode::new().unwrap().max_calls(2000);
    let tools = mode.apply(Toolset::from_tools([add_tool()]).unwrap());
    let tools = tools.unwrap();
    beside_the_peer(&tools);
    bytes_sent(&mode);
    growth(&tools);
}

fn value_of(tools: &Toolset, script: &str) -> Value {
    let outcome = pollster::block_on(tools.call(&(), "run_code", &json!({"code": script})));
    let output = outcome.output();
    output
        .unwrap_or_else(|| panic!("{}", outcome.text()))
        .value()["value"]
        .clone()
}

/// A script whose value is the number of its calls, each of which needs the one before.
fn counting(calls: usize) -> String {
    format!("let n = 0; while (n < {calls}) n = await tools.add({{ a: n, b: 1 }}); return n;")
}

/// One Node process, which stays warm between scripts.
struct Peer {
    node: Child,
    output: BufReader<ChildStdout>,
    _folder: TempDir,
}

impl Peer {
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let script = folder.path().join("peer.mjs");
        std::fs::write(&script, include_str!("../peers/code-mode.mjs")).unwrap();
        let installed = Command::new("npm")
            .args([
                "install",
                "--silent",
                "--ignore-scripts",
                "--engine-strict",
                "--prefix",
            ])
            .arg(folder.path())
            .args(PEER_PACKAGES)
            .status();
        assert!(
            installed.is_ok_and(|it| it.success()),
            "the peer needs npm and Node 22"
        );
        let mut node = Command::new("node")
            .arg(script)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            output: BufReader::new(node.stdout.take().unwrap()),
            node,
            _folder: folder,
        }
    }

    fn value_of(&mut self, script: &str) -> Value {
        let (input, mut line) = (self.node.stdin.as_mut().unwrap(), String::new());
        input
            .write_all(format!("{}\n", json!(script)).as_bytes())
            .unwrap();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.node.kill();
        let _ = self.node.wait();
    }
}

fn beside_the_peer(tools: &Toolset) {
    heading(
        "A script: ours in a new process each time, the peer's in a warm one",
        &["Calls", "contract-code", "@ai-sdk/code-mode", "Ratio"],
    );
    let peer = RefCell::new(Peer::start());
    for calls in [1, 200] {
        let script = counting(calls);
        let ours = || assert_eq!(value_of(tools, &script), calls);
        let theirs = || assert_eq!(peer.borrow_mut().value_of(&script), calls);
        (0..WARM_UP_RUNS).for_each(|_| theirs());
        let times = race(&[job(ours), job(theirs)]);
        let ratio = format!("{:.2}", times[0] / times[1]);
        row([
            calls.to_string(),
            duration(times[0]),
            duration(times[1]),
            ratio,
        ]);
    }
}

/// The bytes of all requests to a model that makes `calls`, one in each turn, and then answers.
fn bytes_for(tools: &Toolset, calls: &[(&str, Value)]) -> usize {
    let dialect = Dialect::OpenAiChat;
    let request = tools.request(dialect).model("scripted").build().unwrap();
    let mut history = vec![request.user_message("Which ticket blocks ticket 1 in the end?")];
    let mut bytes = request.body(&history).to_string().len();
    for (name, arguments) in calls {
        let call = ToolCall::new(None, name, &arguments.to_string());
        let turn = Turn::new(dialect, "", [call]);
        history.extend(turn.messages());
        history.extend(pollster::block_on(tools.answer_turn(
            &(),
            &turn,
            &Call::new(),
        )));
        bytes += request.body(&history).to_string().len();
    }
    let last = history.last().unwrap().to_string();
    assert!(
        last.contains(&format!("Fix fault {DEPENDENT_CALLS}")),
        "{last}"
    );
    bytes
}

fn bytes_sent(mode: &CodeMode) {
    let tools = Toolset::from_tools([ticket_tool()]).unwrap();
    let calls: Vec<_> = (1..=DEPENDENT_CALLS)
        .map(|id| ("ticket", json!({"id": id})))
        .collect();
    let direct = bytes_for(&tools, &calls);
    let script = "let found = await tools.ticket({ id: 1 });
while (found.blocked_by) found = await tools.ticket({ id: found.blocked_by });
return found.title;";
    let calls = [("run_code", json!({"code": script}))];
    let scripted = bytes_for(&mode.apply(tools).unwrap(), &calls);
    heading(
        "Bytes sent to a scripted model",
        &["Dependent calls", "One script", "Direct calls", "Ratio"],
    );
    let ratio = format!("{:.3}", scripted as f64 / direct as f64);
    row([
        DEPENDENT_CALLS.to_string(),
        scripted.to_string(),
        direct.to_string(),
        ratio,
    ]);
}

/// A script with this many lines, each with a type to erase and a call to check. It makes one call.
fn long(lines: usize) -> String {
    let line = |n| format!("const f{n} = async (b: number) => await tools.add({{ a: {n}, b }});\n");
    (0..lines).map(line).collect::<String>() + "return await f1(0);"
}

fn growth(tools: &Toolset) {
    heading("Ten times as much", &["Of", "Small", "Large", "Ratio"]);
    for (what, scripts) in [
        ("calls, 200 and 2,000", [200, 2000].map(counting)),
        ("source, 350 and 3,500 lines", [350, 3500].map(long)),
    ] {
        let times = race(
            &scripts
                .each_ref()
                .map(|it| job(move || value_of(tools, it))),
        );
        let ratio = format!("{:.1}", times[1] / times[0]);
        row([
            what.to_owned(),
            duration(times[0]),
            duration(times[1]),
            ratio,
        ]);
    }
}
