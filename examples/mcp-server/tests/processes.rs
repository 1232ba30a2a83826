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
            .arg("--root")
            .arg(root)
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
        self.write(line.as_bytes());
    }

    fn write(&mut self, line: &[u8]) {
        let input = self.child.stdin.as_mut().unwrap();
        input.write_all(&[line, b"\n"].concat()).unwrap();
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
fn arguments_that_no_value_can_hold_get_an_error_that_a_model_can_act_on() {
    let root = tempfile::tempdir().unwrap();
    let mut server = Process::start(root.path());
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    let patterns = [
        (r#""\ud83d""#, "surrogate"),
        ("1e999", "/pattern"),
        (&nested(200), "128"),
        (&nested(1_000_000), "128"),
        (r#""*.md", "pattern": "*""#, "/pattern"),
    ];
    for (id, (pattern, cause)) in (1..).zip(patterns) {
        let arguments = format!(r#"{{"pattern": {pattern}}}"#);
        server.send(
            "tools/call",
            id,
            &format!(r#"{{"name": "glob", "arguments": {arguments}}}"#),
        );
        let answer = server.answer();
        assert!(
            answer["id"] == id && answer["result"]["isError"] == true,
            "{answer}"
        );
        assert!(
            answer["result"]["content"].to_string().contains(cause),
            "{answer}"
        );
    }
}

#[test]
fn every_request_with_an_id_is_answered() {
    let root = tempfile::tempdir().unwrap();
    let mut server = Process::start(root.path());
    let call = |parameters: &[u8]| {
        let head = br#"{"jsonrpc":"2.0","method":"tools/call","params":"#;
        [head, parameters, br#","id":7}"#].concat()
    };
    let long = format!(
        r#"{{"name":"glob","arguments":{{"pattern":"{}"}}}}"#,
        "a".repeat(40 << 20)
    );
    let (unreadable, invalid, parameters) = (-32700, -32600, -32602);
    for (line, id, code) in [
        (
            call(br#"{"name":"glob","arguments":{"pattern":NaN,"id":1}}"#),
            json!(7),
            unreadable,
        ),
        (
            call(b"{\"name\":\"glob\",\"arguments\":{\"pattern\":\"\xff\"}}"),
            json!(7),
            unreadable,
        ),
        (
            call(b"{\"name\":\"glob\",\"arguments\":{\"pattern\":\"\t}\\\"\"}}"),
            json!(7),
            unreadable,
        ),
        (
            call(br#"{"name":"\ud83d","arguments":{}}"#),
            json!(7),
            unreadable,
        ),
        (
            call(br#"{"name":"glob","arguments":{},"_meta":{"a":1e999}}"#),
            json!(7),
            unreadable,
        ),
        (
            call(br#"{"name":"glob","arguments":[1e999]}"#),
            json!(7),
            unreadable,
        ),
        (
            call(br#"{"name":"glob","arguments":"{}"}"#),
            json!(7),
            parameters,
        ),
        (call(br#"{"arguments":{}}"#), json!(7), parameters),
        (call(long.as_bytes()), json!(7), invalid),
        (
            br#"{"jsonrpc":"2.0","id":"a,b","method":"ping","params":{"a":["#.into(),
            json!("a,b"),
            unreadable,
        ),
        (
            br#"{"jsonrpc":"2.0","id":7,"method":"ping"} and more"#.into(),
            json!(7),
            unreadable,
        ),
        (
            br#"{"jsonrpc":"2.0","id":7,"method":"nothing"}"#.into(),
            json!(7),
            -32601,
        ),
        (
            br#"{"jsonrpc":"2.0","id":7,"method":5}"#.into(),
            json!(7),
            invalid,
        ),
        (br#"{"jsonrpc":"2.0","id":7}"#.into(), json!(7), invalid),
        (br#"{"id":7,"method":"ping"}"#.into(), json!(7), invalid),
        (
            br#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#.into(),
            json!(1.5),
            invalid,
        ),
        (
            br#"{"jsonrpc":"2.0","id":18446744073709551615,"method":"ping"}"#.into(),
            json!(u64::MAX),
            invalid,
        ),
    ] {
        server.write(&line);
        let (answer, start) = (server.answer(), &line[..line.len().min(120)]);
        let start = String::from_utf8_lossy(start);
        assert_eq!(
            (&answer["id"], &answer["error"]["code"]),
            (&id, &json!(code)),
            "{start}"
        );
    }

    server.write(br#"[{"jsonrpc":"2.0","id":8,"method":"ping"},{"jsonrpc":"2.0","method":"a"}]"#);
    let answers = server.answer();
    assert!(answers[0]["id"] == 8 && answers[1].is_null(), "{answers}");

    // Nobody waits for these, so the next answer is that of the line after them.
    server.write(b"\nhello\n{\"jsonrpc\":\"2.0\",\"method\":\"a\",\"params\":{\"id\":1e999}}");
    server.write("\u{feff}{\"jsonrpc\":\"2.0\",\"id\":9,\"method\":\"ping\"}\r".as_bytes());
    assert_eq!(
        server.answer(),
        json!({"jsonrpc": "2.0", "id": 9, "result": {}})
    );
}

#[test]
fn requests_that_share_an_id_or_end_the_input_are_answered() {
    let root = tempfile::tempdir().unwrap();
    let mut server = Process::start(root.path());
    let call =
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_resources"}}"#;
    let mut input = server.child.stdin.take().unwrap();
    input.write_all([call; 20].join("\n").as_bytes()).unwrap();
    drop(input);
    assert!((0..20).all(|_| server.answer()["id"] == 1));
    assert!(server.child.wait().unwrap().success());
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

#[test]
fn it_does_not_start_without_a_root() {
    let output = Command::new(env!("CARGO_BIN_EXE_file-tools-mcp"))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--root <DIR>"));
}
