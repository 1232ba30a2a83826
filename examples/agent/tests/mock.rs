//! The whole loop, against a scripted model on the loopback interface.

use axum::{Json, Router, routing::post};
use serde_json::{Value, json};

/// Calls wrongly, corrects the call if it is told how, and reports what the tool said.
async fn model(Json(request): Json<Value>) -> Json<Value> {
    assert_eq!(request["tools"][0]["function"]["strict"], true);
    let call = |key: &str| {
        let arguments =
            json!({key: "a.txt", "old_string": "Helo", "new_string": "Hello", "replace_all": null})
                .to_string();
        json!({"role": "assistant", "content": null, "tool_calls": [{"id": key, "type": "function", "function": {"name": "edit_file", "arguments": arguments}}]})
    };
    let last = request["messages"].as_array().unwrap().last().unwrap();
    let message = match last["tool_call_id"].as_str() {
        None => call("path"),
        Some("path")
            if last["content"]
                .as_str()
                .unwrap()
                .contains(r#"rename it to "file_path""#) =>
        {
            call("file_path")
        }
        Some(_) => json!({"role": "assistant", "content": last["content"]}),
    };
    Json(json!({"choices": [{"index": 0, "message": message}]}))
}

#[tokio::test]
async fn a_wrong_call_is_corrected_and_the_file_is_edited() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    tokio::spawn(
        axum::serve(
            listener,
            Router::new().route("/v1/chat/completions", post(model)),
        )
        .into_future(),
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.txt"), "Helo").unwrap();

    let mut agent = tokio::process::Command::new(env!("CARGO_BIN_EXE_file-agent"));
    agent
        .args([
            "--url",
            &url,
            "--model",
            "mock",
            "--key",
            "none",
            "Fix the typo.",
        ])
        .env("NO_PROXY", "127.0.0.1")
        .current_dir(&folder);
    let output = agent.output().await.unwrap();
    assert!(
        String::from_utf8_lossy(&output.stdout).contains("structuredPatch"),
        "{output:?}"
    );
    assert_eq!(
        std::fs::read_to_string(folder.path().join("a.txt")).unwrap(),
        "Hello"
    );
}
