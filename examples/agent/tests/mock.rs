//! Both examples, against scripted models on the loopback interface.

use std::io::Write;
use std::process::{Command, Stdio};

use axum::{Json, Router, routing::post};
use serde_json::{Value, json};

/// From the last message and the whole request to a message and its finish reason.
type Script = fn(&Value, &Value) -> (Value, &'static str);

struct Ran {
    succeeded: bool,
    out: String,
    err: String,
    file: String,
}

/// The response as events, with arguments a character at a time. No reason drops the last event.
fn events(message: &Value, reason: &str) -> String {
    let mut deltas = vec![json!({"content": message["content"]})];
    if let Some(call) = message["tool_calls"].get(0) {
        let function = &call["function"];
        let head = json!({"index": 0, "id": call["id"], "function": {"name": function["name"]}});
        let text = function["arguments"].as_str().unwrap().chars();
        let pieces = text.map(|piece| json!({"index": 0, "function": {"arguments": piece}}));
        let calls = [head].into_iter().chain(pieces);
        deltas.extend(calls.map(|call| json!({"tool_calls": [call]})));
    }
    let choices = deltas.into_iter().map(|delta| json!({"delta": delta}));
    let end = (!reason.is_empty()).then(|| json!({"delta": {}, "finish_reason": reason}));
    let line = |choice| format!("data: {}\n\n", json!({"choices": [choice]}));
    choices.chain(end).map(line).collect()
}

fn run(program: &str, script: Script, arguments: &[&str], typed: &str) -> Ran {
    let model = move |Json(request): Json<Value>| async move {
        let last = request["messages"].as_array().unwrap().last().unwrap();
        let (message, reason) = script(last, &request);
        if request["stream"] == true {
            return (
                [("content-type", "text/event-stream")],
                events(&message, reason),
            );
        }
        let whole = json!({"choices": [{"message": message, "finish_reason": reason}]});
        ([("content-type", "application/json")], whole.to_string())
    };
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"));
    let listener = listener.unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let routes = Router::new().route("/v1/chat/completions", post(model));
    runtime.spawn(axum::serve(listener, routes).into_future());

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.txt"), "Helo").unwrap();
    let mut input = tempfile::NamedTempFile::new().unwrap();
    input.write_all(typed.as_bytes()).unwrap();
    let output = Command::new(program)
        .args(["--url", &url, "--model", "mock", "--key", "none"])
        .args(arguments)
        .env("NO_PROXY", "127.0.0.1")
        .current_dir(&folder)
        .stdin(Stdio::from(input.reopen().unwrap()))
        .output()
        .unwrap();
    Ran {
        succeeded: output.status.success(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
        file: std::fs::read_to_string(folder.path().join("a.txt")).unwrap(),
    }
}

fn agent(script: Script, flags: &[&str], typed: &str) -> Ran {
    let arguments = [flags, &["Fix the typo."]].concat();
    run(env!("CARGO_BIN_EXE_file-agent"), script, &arguments, typed)
}

const EDIT: &str = r#"{"file_path": "a.txt", "old_string": "Helo", "new_string": "Hello"}"#;

fn calls(id: &str, arguments: &str) -> Value {
    let function = json!({"name": "edit_file", "arguments": arguments});
    json!({"role": "assistant", "tool_calls": [{"id": id, "type": "function", "function": function}]})
}

fn says(text: &Value) -> (Value, &'static str) {
    (json!({"role": "assistant", "content": text}), "stop")
}

fn tells(message: &Value, words: &str) -> bool {
    message["content"].as_str().unwrap().contains(words)
}

#[test]
fn a_wrong_call_is_corrected_and_the_file_is_edited() {
    let script: Script = |last, request| {
        assert_eq!(request["tools"][0]["function"]["strict"], true);
        match last["tool_call_id"].as_str() {
            None => (calls("wrong", &EDIT.replace("file_", "")), "tool_calls"),
            Some("wrong") if tells(last, "\"file_path\"") => (calls("right", EDIT), "tool_calls"),
            Some(_) => says(&last["content"]),
        }
    };
    let ran = agent(script, &["--yes"], "");
    assert!(ran.out.contains("structuredPatch"), "{}", ran.err);
    assert_eq!(ran.file, "Hello");
}

#[test]
fn a_cut_off_call_is_refused_and_the_task_is_then_done() {
    // Valid JSON that would do harm, as a server makes it that closes what was left open.
    let runs_out: Script = |last, _| match last["tool_call_id"].as_str() {
        None => (calls("cut", &EDIT.replace("Hello", "He")), "length"),
        Some("cut") if tells(last, "ran out") => (calls("whole", EDIT), "tool_calls"),
        Some(_) => says(&last["content"]),
    };
    let breaks_off: Script = |last, _| match last["tool_call_id"].as_str() {
        None => (calls("cut", &EDIT[..30]), ""),
        Some("cut") if tells(last, "cut off") => (calls("whole", EDIT), "tool_calls"),
        Some(_) => says(&last["content"]),
    };
    for (script, flags) in [
        (runs_out, &[][..]),
        (runs_out, &["--stream"]),
        (breaks_off, &["--stream"]),
    ] {
        let ran = agent(script, flags, "y\ny\n");
        assert_eq!(ran.file, "Hello", "{}", ran.err);
        assert_eq!(ran.err.matches("[y/N]").count(), 1, "{}", ran.err);
        assert!(ran.succeeded && ran.out.contains("structuredPatch"));
    }
}

#[test]
fn a_destructive_call_is_shown_as_prepared_and_needs_a_yes() {
    let script: Script = |last, _| match last["tool_call_id"].as_str() {
        None => (calls("1", &EDIT.replace("file_p", "fileP")), "tool_calls"),
        Some(_) => says(&last["content"]),
    };
    for (typed, file) in [
        ("Y\n", "Hello"),
        ("n\n", "Helo"),
        ("\n", "Helo"),
        ("", "Helo"),
    ] {
        let ran = agent(script, &[], typed);
        let (asked, _) = ran.err.split_once("[y/N]").unwrap();
        assert!(asked.contains(r#""file_path": "a.txt""#), "{asked}");
        assert!(asked.contains(r#""replace_all": false"#), "{asked}");
        assert_eq!(ran.file, file);
        assert_eq!(ran.out.contains("denied"), file == "Helo");
    }
}

#[test]
fn an_answer_that_was_not_finished_is_a_failure() {
    let ran = agent(|_, _| (says(&json!("It is")).0, "length"), &[], "");
    assert!(!ran.succeeded && ran.err.contains("out_of_tokens"));
}

#[test]
fn a_record_is_extracted_with_one_retry_and_no_more() {
    fn order(quantity: u8) -> (Value, &'static str) {
        let order = json!({"item": "kettle", "quantity": quantity, "urgent": true});
        says(&json!(order.to_string()))
    }
    let extract = |script| run(env!("CARGO_BIN_EXE_extract"), script, &["Kettles!"], "");
    let learns = extract(|last, _| order(if tells(last, "/quantity") { 3 } else { 0 }));
    assert_eq!(
        learns.out.trim(),
        r#"{"item":"kettle","quantity":3,"urgent":true}"#
    );
    let stubborn = extract(|_, _| order(0));
    assert!(!stubborn.succeeded);
    assert_eq!(stubborn.err.matches("/quantity").count(), 2);
}
