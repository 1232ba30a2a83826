//! Results and listings reach each revision in its own form, with nothing lost in rmcp's types.

use contract_core::{Content, Dialect, Failure, McpRevision, Reply, ToolCall, Toolset, tool};
use contract_rmcp::Server;
use serde_json::json;

use crate::wire::{Client, NEW, OLD, set};

/// Return one of everything.
#[tool(name = "media.all", title = "Everything", read_only)]
fn everything() -> Reply<Vec<u8>> {
    Reply::new(vec![1, 2])
        .with_text("Two.")
        .with(Content::image([1], "image/png"))
        .with(Content::audio([2], "audio/wav"))
        .with(Content::resource("a:text", "Text.", "text/plain"))
        .with(Content::blob("a:blob", [3], "application/pdf"))
        .with(Content::link("a:link", "Link", Some("text/csv")))
        .with_meta("cost", 3)
}

/// Return null.
#[tool]
fn nothing() -> Option<u8> {
    None
}

/// Fail with data.
#[tool]
fn taken() -> Result<(), Failure> {
    Err(Failure::new("Taken.").with_data(json!({"free": [4]})))
}

fn tools() -> Toolset {
    let icon = json!({"src": "data:image/png;base64,AQ==", "sizes": ["1x1"], "theme": "dark"});
    let adorned = everything_tool().edit(|it| it.with_icons(icon).with_meta("ui", json!({"a": 1})));
    set([adorned, nothing_tool(), taken_tool()])
}

#[tokio::test]
async fn the_wire_has_what_the_dialect_wrote() {
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", OLD, NEW] {
        let (tools, dialect) = (tools(), Dialect::McpAt(McpRevision::at(revision)));
        let mut client = Client::new(Server::new("test", "1", tools.clone(), ()), revision).await;
        let listed = &client.list().await["result"]["tools"];
        assert_eq!(listed, tools.listing(dialect).tools(), "{revision}");
        assert_eq!(listed[0]["name"], "media.all");
        assert_eq!(listed[0]["icons"].is_array(), revision >= OLD);
        assert_eq!(listed[0]["_meta"].is_object(), revision >= "2025-06-18");
        for name in ["media.all", "nothing", "taken"] {
            let outcome = tools.call(&(), name, "{}").await;
            let expected = dialect.result(&ToolCall::new(None, name, ""), &outcome);
            assert_eq!(client.call(name, json!({})).await["result"], expected);
        }
    }
}
