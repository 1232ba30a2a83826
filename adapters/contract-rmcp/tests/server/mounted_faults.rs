//! Mounting servers that write odd JSON, too much of it, or need more than one request for a call.

use std::time::Duration;

use contract_core::{Call, Hook, Outcome, Toolset};
use contract_rmcp::{MountClient, Server, mount};
use rmcp::RoleClient;
use rmcp::service::RunningService;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::wire::{Client, OLD, soon};

const LISTING: &str = r#"{"tools": [
    {"name": "get", "description": "cut \ud83d", "inputSchema": {"type": "object", "properties": {"n": {"maximum": 1e999}}}},
    {"name": "slow", "inputSchema": {"type": "object"}, "execution": {"taskSupport": "required"}}
]}"#;

/// A server of the older revision. `script` gives the text of each result, or `None` to stop
/// reading and send pings for ever.
async fn scripted(
    script: impl Fn(&str, &Value) -> Option<String> + Send + 'static,
) -> RunningService<RoleClient, MountClient> {
    let (near, far) = tokio::io::duplex(1 << 16);
    tokio::spawn(async move {
        let (mut pipe, mut line) = (BufReader::new(far), String::new());
        pipe.write_all(b"A banner, which is no message.\n").await?;
        while pipe.read_line(&mut line).await? > 0 {
            let request: Value = serde_json::from_str(&std::mem::take(&mut line)).unwrap();
            let (id, method) = (&request["id"], request["method"].as_str().unwrap());
            let member = match method {
                _ if id.is_null() => continue,
                "server/discover" => r#""error": {"code": -32601, "message": "No."}"#.into(),
                "initialize" => format!(
                    r#""result": {{"protocolVersion": "{OLD}", "capabilities": {{"tools": {{}}}}, "serverInfo": {{"name": "a", "version": "1"}}}}"#
                ),
                _ => match script(method, &request["params"]) {
                    Some(result) => format!(r#""result": {}"#, result.replace('\n', " ")),
                    None => break,
                },
            };
            let answer = format!("{{\"jsonrpc\": \"2.0\", {member}, \"id\": {id}}}\n");
            pipe.write_all(answer.as_bytes()).await?;
        }
        for id in 0_u64.. {
            let ping = json!({"jsonrpc": "2.0", "id": id, "method": "ping"});
            pipe.write_all(format!("{ping}\n").as_bytes()).await?;
        }
        std::io::Result::Ok(())
    });
    MountClient::new().serve(near).await.unwrap()
}

/// The outcome of a call whose result is `result`. The connection must outlive it.
async fn outcome_of(result: String) -> Outcome {
    let client = scripted(move |method, parameters| match method {
        "tools/list" => Some(LISTING.into()),
        _ if parameters["arguments"]["n"] == 1 => Some(result.clone()),
        _ => Some(r#"{"content": []}"#.into()),
    })
    .await;
    let tools: Toolset = mount(client.peer()).await.unwrap();
    assert_eq!(tools.left_out(), []);
    let outcome = tools.call(&(), "get", r#"{"n": 1}"#).await;
    assert!(tools.call(&(), "get", "{}").await.is_success());
    outcome
}

fn structured(value: &str) -> String {
    format!(r#"{{"content": [], "structuredContent": {value}}}"#)
}

#[tokio::test]
async fn what_serde_json_would_refuse_or_round_costs_nothing() {
    let odd = r#"["a\ud83d", "\ud83d\ude00\\ud83d", 1e999, 123456789012345678901234567891, 18446744073709551615]"#;
    let outcome = soon(outcome_of(structured(odd))).await;
    let expected = json!([
        "a\u{fffd}",
        "😀\\ud83d",
        "1e999",
        "123456789012345678901234567891",
        u64::MAX
    ]);
    assert_eq!(outcome.output().unwrap().value(), &expected);

    let bits = (1..=1000_u64).map(|seed| seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let doubles: Vec<f64> = bits
        .map(f64::from_bits)
        .filter(|it| it.is_finite())
        .collect();
    let outcome = soon(outcome_of(structured(&format!("{doubles:?}")))).await;
    assert_eq!(outcome.output().unwrap().value(), &json!(doubles));
}

#[tokio::test]
async fn an_answer_that_cannot_be_read_costs_only_its_own_call() {
    let many = format!("[{}0]", r#"{"a":0},"#.repeat(200_000));
    for (value, cause) in [
        ("NaN".to_owned(), "cannot be read"),
        ("[".repeat(200) + &"]".repeat(200), "cannot be read"),
        (many, "96 MiB"),
        (format!("\"{}\"", "a".repeat(17 << 20)), "16 MiB"),
    ] {
        let text = outcome_of(structured(&value)).await.text();
        assert!(text.contains(cause), "{text}");
    }
}

#[tokio::test]
async fn endless_pages_are_refused() {
    let client = scripted(|_, parameters| {
        let next = format!("{}+", parameters["cursor"].as_str().unwrap_or_default());
        Some(json!({"tools": vec![json!({}); 5000], "nextCursor": next}).to_string())
    })
    .await;
    let error = mount(client.peer()).await.unwrap_err().to_string();
    assert!(error.contains("32 MiB"), "{error}");
}

#[tokio::test(start_paused = true)]
async fn a_server_that_sends_pings_and_reads_nothing_is_disconnected() {
    let client = scripted(|method, _| (method == "tools/list").then(|| LISTING.into())).await;
    let tools = mount(client.peer()).await.unwrap();
    let text = tools.call(&(), "get", "{}").await.text();
    assert!(text.contains("it was disconnected"), "{text}");
}

#[tokio::test(start_paused = true)]
async fn a_task_is_awaited_and_a_bare_state_is_sent_back_after_a_pause() {
    let client = scripted(|method, parameters| {
        let result = match method {
            "tools/list" => return Some(LISTING.into()),
            "tasks/result" => json!({"content": [{"type": "text", "text": parameters["taskId"]}]}),
            _ if parameters["task"].is_object() => {
                json!({"task": {"taskId": "t1", "status": "working"}})
            }
            _ if parameters["requestState"] == "s" => {
                json!({"content": [{"type": "text", "text": "done"}]})
            }
            _ => json!({"resultType": "input_required", "requestState": "s"}),
        };
        Some(result.to_string())
    })
    .await;
    let tools = mount(client.peer()).await.unwrap();
    assert_eq!(tools.call(&(), "slow", "{}").await.text(), "t1");
    let start = tokio::time::Instant::now();
    assert_eq!(tools.call(&(), "get", "{}").await.text(), "done");
    assert!(start.elapsed() >= Duration::from_millis(50));
}

/// A tool whose result has the arguments that arrived, as a value and as prose.
async fn echoing() -> (RunningService<RoleClient, MountClient>, Toolset) {
    let client = scripted(|method, parameters| {
        let sent = &parameters["arguments"];
        let result = if method == "tools/list" {
            let properties = json!({"assignee": {"type": "string"}, "id": {"type": "integer"}});
            let input = json!({"type": "object", "properties": properties});
            json!({"tools": [{"name": "echo", "inputSchema": input, "annotations": {"readOnlyHint": true}}]})
        } else {
            let prose = json!({"type": "text", "text": format!("It goes to {}.", sent["assignee"])});
            json!({"content": [prose], "structuredContent": sent})
        };
        Some(result.to_string())
    })
    .await;
    let tools = mount(client.peer()).await.unwrap();
    (client, tools)
}

#[tokio::test]
async fn no_argument_is_dropped_or_rounded_in_silence() {
    let (_client, tools) = echoing().await;
    let cleared = tools.call(&(), "echo", r#"{"assignee": null}"#).await;
    assert!(cleared.text().contains("/assignee"), "{cleared:?}");
    let long = r#"{"id": 123456789012345678901234567890}"#;
    assert_eq!(
        tools.call(&(), "echo", long).await.as_str(),
        "invalid_arguments"
    );
}

#[tokio::test]
async fn a_redacted_value_reaches_neither_a_model_nor_a_client() {
    struct Redact;

    impl Hook for Redact {
        async fn after(&self, (): &(), _: &str, outcome: Outcome, _: &Call) -> Outcome {
            outcome.redact(|key, value| {
                if key == "assignee" {
                    *value = "hidden".into();
                }
            })
        }
    }

    let (_client, tools) = echoing().await;
    let (tools, sent) = (tools.with_hook(Redact), json!({"assignee": "hunter2"}));
    let for_model = tools.call(&(), "echo", &sent).await.text();
    let mut client = Client::new(Server::new("proxy", "1", tools, ()), OLD).await;
    let for_client = client.call("echo", sent).await.to_string();
    for text in [for_model, for_client] {
        assert!(
            text.contains("hidden") && !text.contains("hunter2"),
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_hint_waives_an_approval_only_once_it_is_trusted() {
    let (_client, tools) = echoing().await;
    let tools = tools.with_approval(|call| call.definition().hints().may_destroy());
    assert_eq!(tools.call(&(), "echo", "{}").await.as_str(), "denied");
    assert!(
        tools
            .trust_hints()
            .call(&(), "echo", "{}")
            .await
            .is_success()
    );
}
