//! The server as clients start it: a process with two pipes.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

struct Process {
    child: Child,
    answers: Receiver<Value>,
}

impl Process {
    fn start(root: &Path) -> Self {
        let mut child = Command::new(env!("CARGO_BIN_EXE_file-tools-mcp"))
            .current_dir(root)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (lines, (sender, answers)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        let parsed = lines
            .lines()
            .map(|line| serde_json::from_str(&line.unwrap()).unwrap());
        std::thread::spawn(move || {
            parsed
                .map(|answer| sender.send(answer))
                .all(|sent| sent.is_ok())
        });
        let mut process = Self { child, answers };
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        process.send("initialize", 0, &hello.to_string());
        process.answer();
        process
    }

    fn send(&mut self, method: &str, id: usize, parameters: &str) {
        let line =
            format!(r#"{{"jsonrpc":"2.0","method":"{method}","params":{parameters},"id":{id}}}"#);
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn answer(&self) -> Value {
        self.answers
            .recv_timeout(Duration::from_secs(20))
            .expect("an answer")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn arguments_that_no_value_can_hold_are_answered() {
    let root = tempfile::tempdir().unwrap();
    let mut server = Process::start(root.path());
    let deep = format!("{}{}", "[".repeat(200), "]".repeat(200));
    for (id, pattern) in (1..).zip([r#""\ud83d""#, "1e999", &deep]) {
        let call = format!(r#"{{"name": "glob", "arguments": {{"pattern": {pattern}}}}}"#);
        server.send("tools/call", id, &call);
        let answer = server.answer();
        assert!(
            answer["id"] == id && answer["result"]["isError"] == true,
            "{answer}"
        );
    }
}

#[test]
fn two_servers_on_one_folder_lose_no_edit() {
    let root = tempfile::tempdir().unwrap();
    let file = root.path().join("a.txt");
    fs::write(
        &file,
        String::from_iter((0..200).map(|slot| format!("<{slot}>\n"))),
    )
    .unwrap();
    let mut servers = [Process::start(root.path()), Process::start(root.path())];
    for slot in 0..200 {
        let edit =
            json!({"file_path": "a.txt", "old_string": format!("<{slot}>"), "new_string": "."});
        let call = json!({"name": "edit_file", "arguments": edit});
        servers[slot % 2].send("tools/call", slot + 1, &call.to_string());
    }
    for slot in 0..200 {
        assert_eq!(servers[slot % 2].answer()["result"]["isError"], false);
    }
    assert_eq!(fs::read_to_string(&file).unwrap().matches('.').count(), 200);
    assert_eq!(fs::read_dir(&root).unwrap().count(), 1);
}
