//! Mounting servers that are written with the official SDKs, which `judges/` installs.

use std::process::Stdio;

use contract_core::{Call, ContentKind, Dialect, Outcome, Toolset};
use contract_rmcp::{MountClient, ToolChanges, mount};
use rmcp::RoleClient;
use rmcp::model::ProtocolVersion;
use rmcp::service::{ClientLifecycleMode, RunningService, serve_client_with_lifecycle};
use serde_json::{Value, json};
use tokio::process::{Child, Command};

use crate::mounted::Person;
use crate::wire::{NEW, OLD, soon};

const JUDGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../judges");

/// Offers `revision`, and falls back on the older one for a server that lacks it.
async fn start(
    command: &[&str],
    revision: &str,
) -> (Child, RunningService<RoleClient, MountClient>) {
    let mut server = Command::new(format!("{JUDGES}/{}", command[0]));
    server
        .args(&command[1..])
        .current_dir(JUDGES)
        .kill_on_drop(true);
    let mut server = server
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let lifecycle = match revision {
        NEW => ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: Some(ProtocolVersion::V_2025_11_25),
        },
        _ => ClientLifecycleMode::Initialize,
    };
    let pipes = server.stdout.take().zip(server.stdin.take()).unwrap();
    let client = serve_client_with_lifecycle(MountClient::new(), pipes, lifecycle)
        .await
        .unwrap();
    println!(
        "{command:?}, offered {revision}, speaks {}",
        client.peer_info().unwrap().protocol_version
    );
    (server, client)
}

async fn call(tools: &Toolset, name: &str, arguments: Value, person: &Person) -> Outcome {
    soon(tools.call_with(
        &(),
        name,
        &arguments,
        &Call::new().with_host(person.clone()),
    ))
    .await
}

fn person() -> Person {
    Person(Default::default(), true)
}

#[tokio::test]
#[ignore = "needs the judges' servers"]
async fn official_filesystem_server_is_not_edited_by_a_look_alike_key() {
    for revision in [OLD, NEW] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a.txt");
        std::fs::write(&file, "Helo").unwrap();
        let command = [
            "node_modules/.bin/mcp-server-filesystem",
            folder.path().to_str().unwrap(),
        ];
        let (mut server, client) = start(&command, revision).await;
        let tools = mount(client.peer()).await.unwrap();
        assert_eq!(tools.left_out(), []);
        let listed = json!(client.list_all_tools().await.unwrap());
        assert_eq!(tools.listing(Dialect::Mcp).tools(), &listed);

        let edit = json!({"path": file, "edits": [{"oldText": "Helo", "newText": "Hello"}], "dry_run": true});
        assert!(
            call(&tools, "edit_file", edit.clone(), &person())
                .await
                .text()
                .contains("\"dryRun\"")
        );
        assert!(
            call(&tools.clone().lenient(), "edit_file", edit, &person())
                .await
                .is_success()
        );
        assert_eq!(
            call(&tools, "read_text_file", json!({"path": file}), &person())
                .await
                .text(),
            "Helo"
        );
        assert_eq!(
            call(
                &tools,
                "read_text_file",
                json!({"path": folder.path().join("b.txt")}),
                &person()
            )
            .await
            .as_str(),
            "tool_error"
        );
        server.kill().await.unwrap();
        // Until the client has seen the end, a call may still be written, and counts as sent.
        soon(client.waiting()).await.unwrap();
        assert_eq!(
            call(&tools, "read_text_file", json!({"path": file}), &person())
                .await
                .as_str(),
            "unavailable"
        );
    }
}

#[tokio::test]
#[ignore = "needs the judges' servers"]
async fn official_everything_server_sends_images_progress_and_questions() {
    for revision in [OLD, NEW] {
        let (_server, client) = start(
            &["node_modules/.bin/mcp-server-everything", "stdio"],
            revision,
        )
        .await;
        let mut changes = ToolChanges::watch(client.peer()).await.unwrap();
        let (mut tools, person) = (mount(client.peer()).await.unwrap(), person());
        // It adds this tool once it has seen that the client can be asked.
        while tools.get("trigger-elicitation-request").is_none() {
            tools = soon(changes.next()).await.unwrap().unwrap();
        }
        assert_eq!(tools.left_out(), []);
        let image = call(&tools, "get-tiny-image", json!({}), &person).await;
        assert!(
            image
                .output()
                .unwrap()
                .content()
                .iter()
                .any(|content| matches!(content.kind(), ContentKind::Image { .. }))
        );
        let weather = call(
            &tools,
            "get-structured-content",
            json!({"location": "Chicago"}),
            &person,
        )
        .await;
        assert!(
            weather.output_issues().is_none() && weather.text().matches("temperature").count() == 1
        );
        call(
            &tools,
            "trigger-long-running-operation",
            json!({"duration": 0.3, "steps": 3}),
            &person,
        )
        .await
        .output()
        .unwrap();
        assert_eq!(person.0.lock().unwrap()[..2], ["1 ", "2 "]);
        // This tool can only be called as a task.
        let topic = json!({"topic": "mulch"});
        let report = call(&tools, "simulate-research-query", topic, &person).await;
        assert!(
            report.is_success() && report.text().contains("mulch"),
            "{report:?}"
        );
        let asked = call(&tools, "trigger-elicitation-request", json!({}), &person).await;
        assert!(
            person
                .0
                .lock()
                .unwrap()
                .iter()
                .any(|heard| heard.contains("provide inputs")),
            "{}",
            asked.text()
        );
    }
}

#[tokio::test]
#[ignore = "needs the judges' servers"]
async fn official_sdks_servers_are_held_to_their_changing_schemas_on_both_revisions() {
    for command in [
        [".venv/bin/python", "servers/garden.py"],
        ["node_modules/.bin/tsx", "servers/garden.ts"],
    ] {
        for revision in [OLD, NEW] {
            let (_server, client) = start(&command, revision).await;
            assert_eq!(
                client.peer_info().unwrap().protocol_version.as_str(),
                revision
            );
            let mut changes = ToolChanges::watch(client.peer()).await.unwrap();
            let (tools, person) = (mount(client.peer()).await.unwrap(), person());
            assert_eq!(
                call(&tools, "water", json!({"bed": 0}), &person)
                    .await
                    .as_str(),
                "invalid_arguments"
            );
            assert_eq!(
                call(&tools, "water", json!({"bed": 1}), &person)
                    .await
                    .text(),
                "[1]"
            );
            assert_eq!(person.0.lock().unwrap().len(), 1);
            call(&tools, "retire", json!({}), &person)
                .await
                .output()
                .unwrap();
            let tools = soon(changes.next()).await.unwrap().unwrap();
            assert_eq!(
                call(&tools, "water", json!({"bed": 1}), &person)
                    .await
                    .as_str(),
                "invalid_arguments"
            );
        }
    }
}

#[tokio::test]
#[ignore = "needs the judges' servers"]
async fn official_python_server_is_reached_at_the_url_of_a_file() {
    for (transport, path) in [("streamable-http", "mcp"), ("sse", "sse")] {
        let free = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let address = free.local_addr().unwrap();
        drop(free);
        let _server = Command::new(format!("{JUDGES}/.venv/bin/python"))
            .args(["servers/garden.py", transport, &address.port().to_string()])
            .current_dir(JUDGES)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        soon(async {
            while tokio::net::TcpStream::connect(address).await.is_err() {
                tokio::time::sleep(std::time::Duration::from_millis(100)).await;
            }
        })
        .await;
        let file = tempfile::NamedTempFile::new().unwrap();
        let entry = json!({"type": transport, "url": format!("http://{address}/{path}")});
        std::fs::write(&file, json!({"mcpServers": {"garden": entry}}).to_string()).unwrap();
        let servers = contract_rmcp::Servers::from_file(&file).await.unwrap();
        assert_eq!(servers.problems(), []);
        let (tools, person) = (servers.tools(), person());
        let watered = call(&tools, "garden_water", json!({"bed": 1}), &person).await;
        assert_eq!(watered.text(), "[1]");
        assert_eq!(person.0.lock().unwrap().len(), 1, "{transport}");
        servers.close().await;
    }
}
