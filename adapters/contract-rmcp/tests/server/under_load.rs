//! A server on real pipes, with clients and tools that misbehave.
//!
//! Each test starts this test program again, and the child runs [`the_server`].

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use contract_core::{Call, Level, tool};
use rmcp::{ServerHandler, ServiceExt};
use serde_json::{Value, json};

use crate::wire::{OLD, server, text};

static LARGE_CALLS: AtomicUsize = AtomicUsize::new(0);

/// Give 20 KB, and write to standard error how many calls have run.
#[tool]
async fn large() -> String {
    eprintln!("{}", LARGE_CALLS.fetch_add(1, Ordering::Relaxed) + 1);
    "x".repeat(20_000)
}

/// Never return.
#[tool]
fn stuck() {
    loop {
        std::thread::park();
    }
}

/// Say a word after a pause. Once cancelled, take a moment to clean up.
#[tool]
async fn say(word: String, ms: u64, #[call] call: &Call) -> String {
    call.progress(1.0, None, "started").await;
    tokio::select! {
        () = tokio::time::sleep(Duration::from_millis(ms)) => {}
        () = call.cancelled() => {
            tokio::time::sleep(Duration::from_millis(50)).await;
            eprintln!("cleaned up");
        }
    }
    word
}

/// Ask.
#[tool]
async fn confirm(#[call] call: &Call) -> Result<bool, contract_core::AskError> {
    call.ask("sure", "Sure?").await
}

/// Log 100 MB.
#[tool]
fn chatter(#[call] call: &Call) {
    for _ in 0..1000 {
        call.log(Level::Error, "x".repeat(100_000));
    }
    eprintln!("logged");
}

#[tokio::test]
#[ignore = "the other tests of this file run it as their server"]
async fn the_server() {
    let server = server([
        large_tool(),
        stuck_tool(),
        say_tool(),
        confirm_tool(),
        chatter_tool(),
    ]);
    async fn on_our_transport(handler: impl ServerHandler) {
        let running = handler.serve(contract_rmcp::stdio()).await;
        running.unwrap().waiting().await.unwrap();
    }
    match std::env::var("SERVE").as_deref() {
        Ok("server") => server.serve_stdio().await.unwrap(),
        Ok("transport") => on_our_transport(server).await,
        #[cfg(feature = "adopt")]
        Ok("adopted") => {
            use crate::in_charge::{Bank, tools};
            let server = contract_rmcp::Server::from_handler(Bank::new(), tools());
            server.serve_stdio().await.unwrap();
        }
        _ => {}
    }
}

struct Process {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Process {
    fn start(mode: &str) -> Self {
        Self::speaking(OLD, mode)
    }

    fn speaking(revision: &str, mode: &str) -> Self {
        let mut child = Command::new(std::env::current_exe().unwrap())
            .args([
                "--quiet",
                "--ignored",
                "--nocapture",
                "under_load::the_server",
            ])
            .env("SERVE", mode)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut process = Self { child, lines };
        let about = json!({"name": "test", "version": "1"});
        let hello = json!({"protocolVersion": revision, "capabilities": {"elicitation": {}}, "clientInfo": about});
        process.write(json!({"id": "hello", "method": "initialize", "params": hello}));
        process.read();
        process
    }

    fn write(&mut self, mut message: Value) {
        if message.is_object() {
            message["jsonrpc"] = "2.0".into();
        }
        let input = self.child.stdin.as_mut().unwrap();
        input.write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    fn call(&mut self, id: usize, name: &str, arguments: Value) {
        let call = json!({"name": name, "arguments": arguments, "_meta": {"progressToken": id}});
        self.write(json!({"id": id, "method": "tools/call", "params": call}));
    }

    /// The next message. The test harness prints lines of its own, which are skipped.
    fn read(&mut self) -> Value {
        let next = self
            .lines
            .find_map(|line| serde_json::from_str(&line.unwrap()).ok());
        next.expect("a message")
    }

    fn answer(&mut self, id: usize) -> Value {
        std::iter::repeat_with(|| self.read())
            .find(|message| message["id"] == id)
            .unwrap()
    }

    fn log(&mut self) -> impl Iterator<Item = String> + use<> {
        let lines = BufReader::new(self.child.stderr.take().unwrap()).lines();
        lines.map(Result::unwrap)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn calls_wait_for_a_client_that_does_not_read() {
    for mode in ["server", "transport"] {
        let mut process = Process::start(mode);
        let log = process.log();
        (0..1000).for_each(|id| process.call(id, "large", json!({})));
        std::thread::sleep(Duration::from_millis(500));
        process.child.kill().unwrap();
        // A megabyte of answers, and a window of requests that had started by then.
        let started = log.count();
        assert!(started < 600, "{mode}: {started}");
    }
}

#[test]
fn a_client_that_writes_everything_before_it_reads_gets_every_answer() {
    let mut process = Process::start("server");
    (0..1000).for_each(|id| process.call(id, "large", json!({})));
    drop(process.child.stdin.take());
    assert!((0..1000).all(|_| text(&process.read()).len() == 20_000));
}

#[test]
fn stuck_sync_tools_starve_no_other_call_and_do_not_keep_the_process_alive() {
    let mut process = Process::start("server");
    (0..513).for_each(|id| process.call(id, "stuck", json!({})));
    assert!(text(&process.read()).contains("at most 512 at once"));
    process.call(600, "say", json!({"word": "still here", "ms": 0}));
    assert_eq!(text(&process.answer(600)), "still here");

    // The end of the input also fails an open question, and lets a cancelled tool clean up.
    process.call(601, "say", json!({"word": "never", "ms": 600_000}));
    process.call(602, "confirm", json!({}));
    while process.read()["method"] != "elicitation/create" {}
    drop(process.child.stdin.take());
    assert!(text(&process.answer(602)).contains("The client has left."));
    assert!(process.log().any(|line| line == "cleaned up"));
    assert!(process.child.wait().unwrap().success());
}

#[test]
fn an_id_that_is_reused_after_a_cancel_never_gets_the_old_answer() {
    for mode in ["server", "transport"] {
        let mut process = Process::start(mode);
        process.call(1, "say", json!({"word": "old", "ms": 600_000}));
        assert_eq!(process.read()["params"]["message"], "started");
        process.write(json!({"method": "notifications/cancelled", "params": {"requestId": 1}}));
        process.call(1, "say", json!({"word": "new", "ms": 300}));
        let answer = process.answer(1);
        match mode {
            "server" => assert_eq!(text(&answer), "new"),
            _ => assert_eq!(answer["error"]["code"], -32600, "{answer}"),
        }
    }
}

#[cfg(feature = "adopt")]
#[test]
fn stuck_adopted_tools_starve_no_other_call_and_do_not_keep_the_process_alive() {
    let mut process = Process::start("adopted");
    (0..8).for_each(|id| process.call(id, "stuck", json!({})));
    process.call(8, "show", json!({"account": 7}));
    assert_eq!(text(&process.answer(8)), "7");
    drop(process.child.stdin.take());
    assert!(process.child.wait().unwrap().success());
}

#[test]
fn a_batch_is_answered_on_one_line_to_the_revision_that_has_batches() {
    for revision in ["2025-03-26", OLD] {
        let mut process = Process::speaking(revision, "server");
        let call = json!({"name": "say", "arguments": {"word": "yes", "ms": 0}});
        let request =
            |id| json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": call});
        process.write(json!([request(1), request(2)]));
        let answers = process.read();
        let answers = answers.as_array().unwrap();
        assert_eq!(answers.len(), 2);
        for answer in answers {
            match revision {
                OLD => assert_eq!(answer["error"]["code"], -32600),
                _ => assert_eq!(text(answer), "yes"),
            }
        }
    }
}

#[test]
fn requests_past_the_limits_are_refused() {
    let mut process = Process::start("server");
    for id in 0..=1024 {
        let call = json!({"name": "say", "arguments": {"word": "", "ms": 600_000}});
        process.write(json!({"id": id, "method": "tools/call", "params": call}));
    }
    let refusal = process.answer(1024)["error"]["message"].to_string();
    assert!(
        refusal.contains("busy with 1024 other requests"),
        "{refusal}"
    );

    // Five of these run, five wait, and then there is no room.
    let (mut process, word) = (Process::start("server"), "x".repeat(7 << 20));
    for id in 0..11 {
        let call = format!(r#"{{"name": "say", "arguments": {{"word": "{word}", "ms": 600000}}}}"#);
        let line = format!(
            r#"{{"jsonrpc": "2.0", "id": {id}, "method": "tools/call", "params": {call}}}"#
        ) + "\n";
        let input = process.child.stdin.as_mut().unwrap();
        input.write_all(line.as_bytes()).unwrap();
    }
    let refusal = process.answer(10)["error"]["message"].to_string();
    assert!(
        refusal.contains("32 MiB of requests are waiting"),
        "{refusal}"
    );
}

#[test]
fn log_messages_that_a_client_does_not_read_are_counted_and_not_kept() {
    let mut process = Process::start("server");
    process.call(1, "chatter", json!({}));
    assert!(process.log().any(|line| line == "logged"));
    let lines = process.lines.by_ref().map(Result::unwrap);
    let kept = lines
        .take_while(|line| !line.contains("log messages were dropped"))
        .count();
    assert!((300..400).contains(&kept), "{kept}");
    assert_eq!(text(&process.answer(1)), "Done.");
}
