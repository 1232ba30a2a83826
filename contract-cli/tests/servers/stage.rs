//! Runs the command with a server that only relays to two named pipes.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;

/// It ends when the test closes the server's output.
const RELAY: &str = "exec 3<&0; cat <&3 >in & exec cat out";
/// Only a hang takes this long.
const PATIENCE: u64 = 60;

/// One party's ends of two pipes. Nothing is read until the test asks.
pub struct Peer {
    input: BufReader<File>,
    output: Option<File>,
}

impl Peer {
    pub fn send(&mut self, line: impl ToString) {
        self.send_bytes(line.to_string().as_bytes());
    }

    pub fn send_bytes(&mut self, line: &[u8]) {
        self.output
            .as_mut()
            .unwrap()
            .write_all(&[line, b"\n"].concat())
            .unwrap();
    }

    /// Without its line feed; empty at the end.
    pub fn line(&mut self) -> String {
        if self.input.buffer().is_empty() {
            let timeout = Timespec::try_from(Duration::from_secs(PATIENCE)).unwrap();
            let ready = poll(
                &mut [PollFd::new(self.input.get_ref(), PollFlags::IN)],
                Some(&timeout),
            );
            assert_eq!(ready, Ok(1), "nothing came");
        }
        let mut line = String::new();
        self.input.read_line(&mut line).unwrap();
        line.trim_end_matches('\n').to_owned()
    }

    pub fn json(&mut self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    pub fn expect(&mut self, method: &str) -> Value {
        let request = self.json();
        assert_eq!(request["method"], method, "{request}");
        request
    }

    /// Answers the next request, and returns it.
    pub fn answer(&mut self, method: &str, result: impl ToString) -> Value {
        let request = self.expect(method);
        self.send(response(&request["id"], result));
        request
    }

    pub fn refuse(&mut self, method: &str, code: i64) {
        let id = self.expect(method)["id"].take();
        self.send(json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": "No."}}));
    }

    pub fn close(&mut self) {
        self.output = None;
    }
}

pub fn response(id: impl ToString, result: impl ToString) -> String {
    let [id, result] = [id.to_string(), result.to_string()];
    format!(r#"{{"result":{result},"jsonrpc":"2.0","id":{id}}}"#)
}

pub fn call(id: u32, name: &str, arguments: impl ToString) -> String {
    let arguments = arguments.to_string();
    format!(
        r#"{{"method":"tools/call","params":{{"name":"{name}","arguments":{arguments}}},"jsonrpc":"2.0","id":{id}}}"#
    )
}

pub fn notification(name: &str) -> Value {
    json!({"jsonrpc": "2.0", "method": format!("notifications/{name}")})
}

pub fn water() -> Value {
    json!({"name": "water", "description": "Water a bed.", "inputSchema": {
        "type": "object",
        "properties": {"bed": {"type": "integer", "minimum": 1}, "note": {"type": "string"}},
        "required": ["bed"],
    }})
}

/// The command, in a folder of its own.
pub struct Running {
    pub folder: TempDir,
    child: Child,
    pub client: Peer,
}

impl Running {
    pub fn start(folder: TempDir, arguments: &str, script: Option<&str>) -> Self {
        let mut child = Command::new(env!("CARGO_BIN_EXE_contract"))
            .args(arguments.split_whitespace())
            .args(script.iter().flat_map(|script| ["--", "sh", "-c", script]))
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(File::create(folder.path().join("err")).unwrap())
            .spawn()
            .unwrap();
        let client = Peer {
            input: BufReader::new(std::os::fd::OwnedFd::from(child.stdout.take().unwrap()).into()),
            output: Some(std::os::fd::OwnedFd::from(child.stdin.take().unwrap()).into()),
        };
        Self {
            folder,
            child,
            client,
        }
    }

    pub fn script(arguments: &str, script: &str) -> Self {
        Self::start(TempDir::new().unwrap(), arguments, Some(script))
    }

    pub fn file(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap_or_default()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// The exit code, the rest of standard output, and standard error.
    pub fn end(&mut self) -> (i32, String, String) {
        let mut out = String::new();
        thread::scope(|scope| {
            scope.spawn(|| self.client.input.read_to_string(&mut out).unwrap());
            let has_ended = eventually(|| self.child.try_wait().unwrap().is_some());
            assert!(has_ended || self.child.kill().is_err(), "it did not end");
        });
        (
            self.child.wait().unwrap().code().unwrap(),
            out,
            self.file("err"),
        )
    }

    /// Waits for a script to write the file `pids`.
    pub fn await_pids(&self) {
        assert!(eventually(|| self.file("pids").ends_with('\n')));
    }

    pub fn assert_none_left(&self) {
        self.await_pids();
        for pid in self.file("pids").split_whitespace() {
            // Where no init process reaps orphans, a zombie stays.
            let is_gone = || {
                let state = Command::new("ps")
                    .args(["-o", "stat=", "-p", pid])
                    .output()
                    .unwrap()
                    .stdout;
                matches!(state.trim_ascii().first(), None | Some(b'Z'))
            };
            assert!(eventually(is_gone), "process {pid} was left behind");
        }
    }
}

fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !holds() && start.elapsed().as_secs() < PATIENCE {
        thread::sleep(Duration::from_millis(5));
    }
    holds()
}

/// The server's ends, once the relay has started.
fn accept(folder: &Path) -> Peer {
    Peer {
        input: BufReader::new(File::open(folder.join("in")).unwrap()),
        output: Some(File::create(folder.join("out")).unwrap()),
    }
}

/// The command, with the file `pin` beside it, and its server.
pub fn relayed(arguments: &str, pin: &Value) -> (Running, Peer) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("pin"), pin.to_string()).unwrap();
    let made = Command::new("mkfifo")
        .args(["in", "out"])
        .current_dir(&folder)
        .status();
    assert!(made.unwrap().success());
    let running = Running::start(folder, arguments, Some(RELAY));
    let server = accept(running.folder.path());
    (running, server)
}

pub struct Guarded {
    pub guard: Running,
    pub server: Peer,
}

impl Guarded {
    pub fn start(options: &str, pin: &Value) -> Self {
        let (guard, server) = relayed(&format!("guard {options}"), pin);
        Self { guard, server }
    }

    /// A guard that has learnt these tools.
    pub fn knowing(options: &str, tools: &[Value]) -> Self {
        Self::start(options, &Value::Null).learn(tools)
    }

    pub fn learn(mut self, tools: &[Value]) -> Self {
        self.passes(notification("initialized"));
        self.server.answer("tools/list", json!({"tools": tools}));
        self.assert_quiet();
        self
    }

    /// The client's line reaches the server unchanged, and is the next that does.
    pub fn passes(&mut self, line: impl ToString) {
        self.guard.client.send(line.to_string());
        assert_eq!(self.server.line(), line.to_string());
    }

    pub fn passes_back(&mut self, line: impl ToString) {
        self.server.send(line.to_string());
        assert_eq!(self.guard.client.line(), line.to_string());
    }

    /// Neither side has been sent anything that it has not read.
    pub fn assert_quiet(&mut self) {
        self.passes_back(notification("marker"));
        self.passes(notification("marker"));
    }

    /// The guard's own answer to a line.
    pub fn refuses(&mut self, line: impl ToString) -> Value {
        self.guard.client.send(line);
        let answer = self.guard.client.json();
        self.assert_quiet();
        answer
    }

    /// What the model reads of a refused call.
    pub fn tells_model(&mut self, line: impl ToString) -> String {
        let result = self.refuses(line)["result"].take();
        assert_eq!(result["isError"], true);
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    /// Standard error.
    pub fn end(&mut self) -> String {
        self.server.close();
        let (code, out, err) = self.guard.end();
        assert_eq!((code, out.as_str()), (0, ""));
        err
    }
}
