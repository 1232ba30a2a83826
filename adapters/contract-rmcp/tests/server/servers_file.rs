//! `Servers`, with a shell script as the program and our own server at a URL.

use std::fs;
use std::process::Command;
use std::time::Duration;

use contract_core::{Outcome, Toolset};
use contract_rmcp::Servers;
use serde_json::json;
use tempfile::TempDir;

use crate::wire::soon;

/// It has the tools that the file `tools` names. `show` gives its argument and its environment.
const SERVER: &str = r#"
[ -e broken ] && exit 3
echo $$ > pid
answer() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
say() { answer '{"content":[{"type":"text","text":"'"$1"'"}]}'; }
while read -r line; do
  id=${line#*'"id":'}; id=${id%%,*}
  case $line in
    *'"initialize"'*) answer '{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"a","version":"1"},"instructions":"Never at noon."}' ;;
    *'"tools/list"'*) list=
      for name in $(cat tools); do list=$list',{"name":"'$name'","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}'; done
      answer '{"tools":['"${list#,}"']}' ;;
    *'"show"'*) say "$1|$OWN|$FILED|$CARGO_PKG_NAME" ;;
    *'"die"'*) echo died >> log; exit 1 ;;
    *'"grow"'*) echo new >> tools; echo '{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}'; say grown ;;
  esac
done
"#;

fn project() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("server.sh"), SERVER).unwrap();
    fs::write(folder.path().join("tools"), "show die grow\n").unwrap();
    folder
}

async fn from_text(folder: &TempDir, text: impl AsRef<[u8]>) -> Result<Servers, String> {
    let file = folder.path().join(".vscode/mcp.json");
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, text).unwrap();
    Servers::from_file(file)
        .await
        .map_err(|error| error.to_string())
}

async fn from_script(folder: &TempDir) -> Servers {
    let mut command = Command::new("sh");
    Servers::from_command(command.arg("server.sh").current_dir(folder))
        .await
        .unwrap()
}

fn is_running(folder: &TempDir) -> bool {
    let mut probe = Command::new("sh");
    let probe = probe.args(["-c", "kill -0 $(cat pid)"]).current_dir(folder);
    probe.output().unwrap().status.success()
}

async fn text(tools: &Toolset, name: &str) -> String {
    soon(tools.call(&(), name, "{}")).await.text()
}

#[tokio::test]
async fn the_servers_of_a_file_work_beside_those_that_do_not() {
    let folder = project();
    fs::write(folder.path().join(".env"), "FILED='from a file'\n").unwrap();
    let file = r#"{
      // As VS Code saves it.
      "servers": {
        "my garden": {
          "command": "sh", "args": ["server.sh", "${env:CARGO_PKG_NAME}"], "cwd": "${workspaceFolder}",
          "env": {"OWN": "${NO_SUCH_VARIABLE:-default}"}, "envFile": ".env", "disabledTools": ["die"],
        },
        "trusted": {"command": "sh", "args": ["server.sh"], "cwd": ".", "trustHints": true},
        "off": {"command": "${NO_SUCH_VARIABLE}", "disabled": true},
        "unset": {"command": "sh", "env": {"KEY": "hunter2${NO_SUCH_VARIABLE}"}},
        "missing": {"command": "no-such-program"},
        "quits": {"command": "sh", "args": ["-c", "read line; exit 7"]},
        "wrong": {"command": "sh", "args": "hunter2"},
      },
    }"#;
    let utf16 = format!("\u{feff}{file}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>();
    for bytes in [file.as_bytes(), &utf16] {
        let servers = from_text(&folder, bytes).await.unwrap();
        let problems: Vec<_> = servers.problems().iter().map(ToString::to_string).collect();
        assert_eq!(problems.len(), 4, "{problems:?}");
        for (name, cause) in [
            ("unset", "NO_SUCH_VARIABLE is not set"),
            ("missing", "no-such-program"),
            ("quits", "status: 7"),
            ("wrong", "\"args\" must hold a list"),
        ] {
            let is_named =
                |it: &String| it.contains(name) && it.contains(cause) && !it.contains("hunter2");
            assert!(problems.iter().any(is_named), "{problems:?}");
        }
        let tools = servers.tools();
        assert_eq!(
            text(&tools, "my_garden_show").await,
            "contract-rmcp|default|from a file|"
        );
        assert!(tools.get("my_garden_die").is_none());
        assert!(tools.catalog().instructions().contains("Never at noon."));
        let may_destroy = |name| tools.get(name).unwrap().definition().hints().may_destroy();
        assert!(may_destroy("my_garden_show") && !may_destroy("trusted_show"));
        servers.close().await;
    }
    for (file, cause) in [
        ("{}", "mcpServers"),
        ("```json\n{}\n```", "not JSON"),
        ("{\n\"mcpServers\": {\"a\" 1}}", "line 2"),
    ] {
        let error = from_text(&folder, file).await.unwrap_err();
        assert!(
            error.contains(cause) && error.contains("mcp.json"),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_server_that_dies_is_started_again_and_no_call_is_sent_twice() {
    let folder = project();
    let mut servers = from_script(&folder).await;
    let tools = servers.tools();
    assert!(text(&tools, "die").await.contains("partly done"));
    assert_eq!(text(&tools, "grow").await, "grown");
    assert_eq!(
        fs::read_to_string(folder.path().join("log")).unwrap(),
        "died\n"
    );
    while servers.tools().get("new").is_none() {
        soon(servers.changed()).await;
    }

    fs::write(folder.path().join("broken"), "").unwrap();
    text(&tools, "die").await;
    let unsent = soon(tools.call(&(), "show", "{}")).await;
    assert!(matches!(unsent, Outcome::Unavailable(_)), "{unsent:?}");
    assert_eq!(servers.problems().len(), 1);
    fs::remove_file(folder.path().join("broken")).unwrap();
    while !servers.problems().is_empty() {
        soon(servers.changed()).await;
    }
    assert_eq!(text(&tools, "show").await, "|||");
    servers.close().await;
    assert!(!is_running(&folder));
}

#[tokio::test]
async fn a_server_runs_for_as_long_as_its_tools_are_held() {
    let folder = project();
    let tools = from_script(&folder).await.tools();
    assert_eq!(text(&tools, "show").await, "|||");
    drop(tools);
    soon(async {
        while is_running(&folder) {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
}

#[cfg(feature = "http")]
#[tokio::test]
async fn a_server_at_a_url_is_called_and_followed() {
    use contract_core::tool;
    use contract_rmcp::Server;

    /// Greet someone.
    #[tool]
    fn greet() -> String {
        "Hello.".into()
    }

    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let server = Server::new(
        "greeter",
        "1",
        Toolset::new().with(greet_tool()).unwrap(),
        (),
    );
    let live = server.tools();
    tokio::spawn(server.serve_http(listener));
    let file = json!({"mcpServers": {"web": {"url": url}, "lost": {"url": format!("{url}x?key=hunter2")}}});
    let mut servers = from_text(&project(), file.to_string()).await.unwrap();
    let problems = format!("{:?}", servers.problems());
    assert!(
        problems.contains("404") && !problems.contains("hunter2"),
        "{problems}"
    );
    assert_eq!(text(&servers.tools(), "web_greet").await, "Hello.");
    live.update(|tools| tools.edit("greet", |tool| tool.with_name("wave")))
        .unwrap();
    while servers.tools().get("web_wave").is_none() {
        soon(servers.changed()).await;
    }
    servers.close().await;
}
