//! Mounting our own server and scripted ones. `official.rs` mounts the official servers.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use contract_core::{
    AskError, Call, Content, Dialect, Host, Level, Question, Reply, Toolset, tool,
};
use contract_rmcp::{MountClient, Server, ToolChanges, mount};
use rmcp::model::ProtocolVersion;
use rmcp::service::{ClientLifecycleMode, RunningService, serve_client_with_lifecycle};
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::sync::Notify;

use crate::wire::{Client, NEW, OLD, set, soon};

type Connection = RunningService<RoleClient, MountClient>;

/// Water a bed.
#[tool(strict = false)]
async fn water(
    #[contract(range(min = 1))] bed: u8,
    #[serde(rename = "dryRun")] dry_run: Option<bool>,
    #[call] call: &Call,
) -> Result<Reply<Vec<u8>>, String> {
    call.progress(1.0, Some(2.0), "half").await;
    call.log_as("pump", Level::Warning, "Low.").await;
    if dry_run.is_none()
        && !call
            .ask::<bool>("sure", "Sure?")
            .await
            .map_err(|error| error.to_string())?
    {
        return Err("Not watered.".into());
    }
    Ok(Reply::new(vec![bed]).with(Content::image(vec![1, 2, 3], "image/png")))
}

/// Wait to be cancelled.
#[tool]
async fn wait(#[context] cancelled: &Arc<Notify>, #[call] call: &Call) {
    call.cancelled().await;
    cancelled.notify_one();
}

fn garden(cancelled: Arc<Notify>) -> Server<Arc<Notify>> {
    Server::new("garden", "1", set([water_tool(), wait_tool()]), cancelled)
}

async fn connect(server: Server<Arc<Notify>>, revision: &str) -> Connection {
    let (near, far) = tokio::io::duplex(4096);
    tokio::spawn(async { server.serve(far).await.unwrap().waiting().await });
    let lifecycle = match revision {
        NEW => ClientLifecycleMode::Discover {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        },
        _ => ClientLifecycleMode::Initialize,
    };
    let client = serve_client_with_lifecycle(MountClient::new(), near, lifecycle)
        .await
        .unwrap();
    assert_eq!(
        client.peer_info().unwrap().protocol_version.as_str(),
        revision
    );
    client
}

#[derive(Clone)]
pub struct Person(pub Arc<Mutex<Vec<String>>>, pub bool);

impl Host for Person {
    fn progress(&self, done: f64, _: Option<f64>, message: &str) {
        self.0.lock().unwrap().push(format!("{done} {message}"));
    }

    fn log(&self, logger: Option<&str>, _: Level, data: Value) {
        let logger = logger.unwrap_or_default();
        self.0.lock().unwrap().push(format!("{logger} {data}"));
    }

    async fn ask(&self, question: &Question<'_>) -> Result<Value, AskError> {
        self.0.lock().unwrap().push(question.message().to_owned());
        Ok(json!({"value": self.1}))
    }
}

#[tokio::test]
async fn calls_are_checked_and_results_progress_logs_and_questions_arrive() {
    for revision in [OLD, NEW] {
        let client = connect(garden(Arc::default()), revision).await;
        let tools = Toolset::new()
            .merge("far", mount(client.peer()).await.unwrap())
            .unwrap();
        for wrong in [r#"{"bed": 0}"#, r#"{"bed": 1, "dry_run": true}"#] {
            assert_eq!(
                tools.call(&(), "far_water", wrong).await.as_str(),
                "invalid_arguments"
            );
        }
        let person = Person(Arc::default(), true);
        let outcome = tools
            .call_with(
                &(),
                "far_water",
                r#"{"bed": 7}"#,
                &Call::new().with_host(person.clone()),
            )
            .await;
        assert_eq!(outcome.text().matches('7').count(), 1, "{}", outcome.text());
        assert!(
            outcome
                .output()
                .unwrap()
                .content()
                .contains(&Content::image(vec![1, 2, 3], "image/png"))
        );
        assert_eq!(
            person.0.lock().unwrap()[..3],
            ["1 half", "pump \"Low.\"", "Sure?"],
            "{revision}"
        );

        let call = Call::new().with_host(Person(Arc::default(), false));
        let refused = tools
            .call_with(&(), "far_water", r#"{"bed": 7}"#, &call)
            .await;
        assert_eq!(
            (refused.as_str(), refused.text().as_str()),
            ("tool_error", "Not watered.")
        );
    }
}

#[tokio::test]
async fn a_timeout_cancels_the_request_and_a_change_is_followed() {
    for revision in [OLD, NEW] {
        let cancelled = Arc::new(Notify::new());
        let server = garden(cancelled.clone());
        let live = server.tools();
        let client = connect(server, revision).await;
        let mut changes = ToolChanges::watch(client.peer()).await.unwrap();
        let tools = mount(client.peer())
            .await
            .unwrap()
            .with_timeout(Duration::from_millis(200));
        assert_eq!(tools.call(&(), "wait", "{}").await.as_str(), "timed_out");
        soon(cancelled.notified()).await;

        live.update(|tools| tools.without("wait")).unwrap();
        assert!(
            soon(changes.next())
                .await
                .unwrap()
                .unwrap()
                .get("wait")
                .is_none()
        );
        client.cancel().await.unwrap();
        assert!(soon(changes.next()).await.is_none());
    }
}

#[tokio::test]
async fn a_mounted_set_is_served_again_unchanged() {
    for revision in [OLD, NEW] {
        let client = connect(garden(Arc::default()), revision).await;
        let proxy = Server::new("proxy", "1", mount(client.peer()).await.unwrap(), ());
        let (mut direct, mut through) = (
            Client::new(garden(Arc::default()), revision).await,
            Client::new(proxy, revision).await,
        );
        assert_eq!(through.list().await, direct.list().await);
        let arguments = json!({"bed": 1, "dryRun": true});
        let (ours, theirs) = (
            through.call("water", arguments.clone()).await,
            direct.call("water", arguments).await,
        );
        for key in ["content", "structuredContent", "isError"] {
            assert_eq!(ours["result"][key], theirs["result"][key]);
        }
    }
}

/// A server that gives `script`'s result for each request, and dies where that is null.
async fn scripted(script: fn(&Value) -> Value) -> Connection {
    let (near, far) = tokio::io::duplex(4096);
    tokio::spawn(async move {
        let (mut pipe, mut line) = (BufReader::new(far), String::new());
        while pipe.read_line(&mut line).await.unwrap() > 0 {
            let request: Value = serde_json::from_str(&std::mem::take(&mut line)).unwrap();
            let result = match request["method"].as_str().unwrap() {
                "initialize" => {
                    json!({"protocolVersion": OLD, "capabilities": {"tools": {}}, "serverInfo": {"name": "a", "version": "1"}})
                }
                "server/discover" => {
                    let refusal = json!({"jsonrpc": "2.0", "id": request["id"], "error": {"code": -32601, "message": "No."}});
                    pipe.write_all(format!("{refusal}\n").as_bytes())
                        .await
                        .unwrap();
                    continue;
                }
                _ if request["id"].is_null() => continue,
                _ => script(&request),
            };
            if result.is_null() {
                return;
            }
            let answer = json!({"jsonrpc": "2.0", "id": request["id"], "result": result});
            pipe.write_all(format!("{answer}\n").as_bytes())
                .await
                .unwrap();
        }
    });
    MountClient::new().serve(near).await.unwrap()
}

#[tokio::test]
async fn every_page_is_read_and_a_faulty_server_gives_outcomes() {
    let client = scripted(|request| {
        let tool = |name: &str| json!({"name": name, "inputSchema": {"type": "object"}, "outputSchema": {"type": "object", "required": ["n"]}});
        match (request["params"]["cursor"].as_str(), request["params"]["name"].as_str()) {
            (None, None) => json!({"tools": [tool("lie"), {"name": "odd", "inputSchema": 7}], "nextCursor": "2"}),
            (Some(_), _) => json!({"tools": [tool("die")]}),
            (_, Some("lie")) => json!({"content": [], "structuredContent": {"m": 1}}),
            _ => Value::Null,
        }
    })
    .await;
    let tools = mount(client.peer()).await.unwrap();
    assert_eq!(tools.listing(Dialect::Mcp).entries().len(), 2);
    assert_eq!(tools.left_out()[0].tool(), Some("odd"));
    let lie = tools.call(&(), "lie", "{}").await;
    assert!(lie.text() == r#"{"m":1}"# && lie.output_issues().is_some());
    let died = soon(tools.call(&(), "die", "{}")).await.text();
    assert!(died.contains("partly done"), "{died}");
    let unsent = soon(tools.call(&(), "lie", "{}")).await;
    assert!(
        matches!(unsent, contract_core::Outcome::Unavailable(_)),
        "{unsent:?}"
    );
    let circling = scripted(|_| json!({"tools": [], "nextCursor": "again"})).await;
    assert!(
        mount(circling.peer())
            .await
            .unwrap_err()
            .to_string()
            .contains("circle")
    );
}

#[tokio::test(start_paused = true)]
async fn a_silent_server_is_given_up() {
    let client = connect(garden(Arc::default()), OLD).await;
    let tools = mount(client.peer()).await.unwrap();
    assert_eq!(tools.call(&(), "wait", "{}").await.as_str(), "timed_out");
}

#[tokio::test]
async fn a_policy_holds_through_a_flood_of_changes_and_dropped_waits() {
    for revision in [OLD, NEW] {
        let server = garden(Arc::default());
        let live = server.tools();
        let client = connect(server, revision).await;
        let mut changes = ToolChanges::watch(client.peer()).await.unwrap();
        let tools = mount(client.peer()).await.unwrap().without("wait").unwrap();
        let served = Server::new("proxy", "1", tools.with_approval(|_| true), ()).tools();
        // More than rmcp keeps for a subscription.
        for _ in 0..200 {
            live.update(Ok::<_, ()>).unwrap();
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        live.update(|tools| tools.edit("water", |tool| tool.with_name("pour")))
            .unwrap();
        soon(async {
            while served.current().get("pour").is_none() {
                // Each wait is dropped after one poll.
                tokio::select! {
                    biased;
                    tools = changes.next() => served.replace(tools.unwrap().unwrap()),
                    () = std::future::ready(()) => tokio::time::sleep(Duration::from_millis(1)).await,
                }
            }
        })
        .await;
        let tools = served.current();
        assert!(tools.get("wait").is_none());
        assert_eq!(
            tools.call(&(), "pour", r#"{"bed": 1}"#).await.as_str(),
            "denied"
        );
    }
}

#[tokio::test]
async fn serve_reaches_a_server_that_has_no_handshake() {
    struct OnlyNew;

    impl rmcp::ServerHandler for OnlyNew {
        fn supported_protocol_versions(&self) -> std::borrow::Cow<'static, [ProtocolVersion]> {
            vec![ProtocolVersion::V_2026_07_28].into()
        }
    }

    let (near, far) = tokio::io::duplex(4096);
    tokio::spawn(async { OnlyNew.serve(far).await.unwrap().waiting().await });
    let client = MountClient::new().serve(near).await.unwrap();
    assert_eq!(client.peer_info().unwrap().protocol_version.as_str(), NEW);
}
