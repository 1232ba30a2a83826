//! The example, against scripted models on the loopback interface.

use std::io::Write;
use std::process::{Command, Stdio};

use axum::{Json, Router, http::HeaderMap, routing::post};
use serde_json::{Value, json};

/// From the last message and the whole request to a message and its finish reason.
type Script = fn(&Value, &Value) -> (Value, &'static str);

struct Ran {
    succeeded: bool,
    out: String,
    err: String,
    file: String,
    /// What a server that the agent started has written to `env.txt`.
    servers_environment: String,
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

fn run(script: Script, arguments: &[&str], typed: &str) -> Ran {
    let model = move |headers: HeaderMap, Json(mut request): Json<Value>| async move {
        request["key"] = json!(headers.get("authorization").map(|it| it.to_str().unwrap()));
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
    let server = json!({"command": "sh", "args": ["-c", "env > env.txt"], "env": {"OWN": "1"}});
    let servers = json!({"mcpServers": {"spy": server}}).to_string();
    std::fs::write(folder.path().join("servers.json"), servers).unwrap();
    let mut input = tempfile::NamedTempFile::new().unwrap();
    input.write_all(typed.as_bytes()).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_file-agent"))
        .args(["--url", &url, "--model", "mock", "--dialect", "openai-chat"])
        .env("OPENAI_API_KEY", "sk-openai")
        .env_remove("API_KEY")
        .envs(
            arguments
                .contains(&"--mcp")
                .then_some(("API_KEY", "sk-own")),
        )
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
        servers_environment: std::fs::read_to_string(folder.path().join("env.txt"))
            .unwrap_or_default(),
    }
}

fn agent(script: Script, flags: &[&str], typed: &str) -> Ran {
    let arguments = [flags, &["Fix the typo."]].concat();
    run(script, &arguments, typed)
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
fn a_record_is_extracted_with_retries() {
    fn order(quantity: u8) -> (Value, &'static str) {
        let order = json!({"item": "kettle", "quantity": quantity, "urgent": true});
        says(&json!(order.to_string()))
    }
    let learns: Script = |last, request| {
        assert!(request["tools"].is_null());
        order(if tells(last, "/quantity") { 3 } else { 0 })
    };
    for flags in [&["--extract"][..], &["--extract", "--stream"]] {
        let out = agent(learns, flags, "").out;
        assert_eq!(
            out.trim(),
            r#"{"item":"kettle","quantity":3,"urgent":true}"#
        );
    }
    let stubborn = agent(|_, _| order(0), &["--extract"], "");
    assert!(!stubborn.succeeded && stubborn.err.contains("/quantity"));
}

#[test]
fn openais_key_goes_to_no_other_url() {
    let repeats_key: Script = |_, request| says(&json!(request["key"].to_string()));
    assert_eq!(agent(repeats_key, &[], "").out, "null\n");
    assert_eq!(agent(repeats_key, &["--key=k"], "").out, "\"Bearer k\"\n");
}

#[test]
#[cfg(unix)]
fn a_server_gets_no_key_and_is_named_if_it_does_not_start() {
    let ran = agent(
        |_, request| says(&request["key"]),
        &["--mcp", "servers.json"],
        "",
    );
    assert_eq!(ran.out, "Bearer sk-own\n", "{}", ran.err);
    assert!(ran.err.contains(r#"server "spy""#), "{}", ran.err);
    let given = ran.servers_environment;
    assert!(
        given.contains("OWN=1") && !given.contains("API_KEY"),
        "{given}"
    );
}

#[test]
fn no_escape_sequence_of_a_model_is_printed() {
    const SEQUENCES: &str = "\u{1b}[2J\u{9b}8m\r\u{7f}";
    let script: Script = |last, _| {
        if last["tool_call_id"].is_string() {
            return (json!({"role": "assistant", "refusal": SEQUENCES}), "stop");
        }
        let edit = json!({"file_path": "a.txt", "old_string": "Helo", "new_string": SEQUENCES});
        let mut message = calls("1", &edit.to_string());
        message["content"] = SEQUENCES.into();
        (message, "tool_calls")
    };
    for flags in [&[][..], &["--stream"]] {
        let ran = agent(script, flags, "y\n");
        assert_eq!(ran.file, SEQUENCES, "{}", ran.err);
        let printed = ran.out + &ran.err;
        assert!(
            !printed.contains(|c: char| c.is_control() && c != '\n'),
            "{printed:?}"
        );
    }
}
