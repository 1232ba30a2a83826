//! Which tools a client sees: as they change, and by who it is.

use contract_core::{Call, Toolset, tool};
use contract_rmcp::{LiveTools, Server};
use serde_json::json;

use crate::during::Naming;
use crate::wire::{Client, NEW, OLD, names, server, set, text};

/// Look.
#[tool(read_only)]
pub fn look() {}

/// Destroy.
#[tool(destructive)]
pub fn wipe() {}

/// Add a tool.
#[tool]
fn unlock(#[call] call: &Call) -> Result<(), contract_core::CatalogError> {
    let live = call.extension::<LiveTools>().unwrap();
    live.update(|tools| tools.with(wipe_tool()))
}

#[tokio::test]
async fn every_client_is_told_of_a_change() {
    let server = server([look_tool()]);
    let mut old = Client::new(server.clone(), OLD).await;
    let mut new = Client::new(server.clone(), NEW).await;
    let mut unsubscribed = Client::new(server.clone(), NEW).await;
    let wanted = json!({"notifications": {"toolsListChanged": true}});
    new.start("subscriptions/listen", wanted).await;
    assert_eq!(
        new.read().await["method"],
        "notifications/subscriptions/acknowledged"
    );
    assert_eq!(names(&unsubscribed.list().await), ["look"]);

    server.tools().replace(set([unlock_tool()]));
    for client in [&mut old, &mut new] {
        assert_eq!(
            client.read().await["method"],
            "notifications/tools/list_changed"
        );
        assert_eq!(names(&client.list().await), ["unlock"]);
        assert_eq!(
            client.call("look", json!({})).await["error"]["code"],
            -32602
        );
    }
    assert_eq!(text(&unsubscribed.call("unlock", json!({})).await), "Done.");
    assert!(text(&unsubscribed.call("unlock", json!({})).await).contains("two tools"));
    assert_eq!(names(&unsubscribed.list().await), ["unlock", "wipe"]);
    assert!(unsubscribed.heard.is_empty());
    assert_eq!(
        old.read().await["method"],
        "notifications/tools/list_changed"
    );
}

fn reading_only(tools: Toolset) -> Server {
    Server::new("test", "1", tools, ()).with_filter(|tool, _| tool.hints().read_only == Some(true))
}

#[tokio::test]
async fn a_hidden_tool_is_as_one_that_does_not_exist() {
    let dotted = wipe_tool().edit(|tool| tool.with_name("fs.wipe"));
    let tools = set([look_tool(), wipe_tool(), dotted]);
    let elsewhere = tools.listing(contract_core::Dialect::Anthropic);
    let stand_in = elsewhere.entries()[2].name();
    let mut hiding = Client::new(reading_only(tools.clone()), OLD).await;
    let mut lacking = Client::new(server([look_tool()]), OLD).await;
    assert_eq!(hiding.list().await, lacking.list().await);
    for name in ["wipe", "wipee", "fs.wipe", stand_in, "loook", "look"] {
        let answer = hiding.call(name, json!({})).await;
        assert_eq!(answer, lacking.call(name, json!({})).await);
    }
    let mut watched = Client::new(reading_only(tools.with_hook(Naming)), OLD).await;
    assert_eq!(text(&watched.call("wipe", json!({})).await), "unknown_tool");
}

#[tokio::test]
async fn a_filter_that_panics_runs_nothing_and_is_answered() {
    let server = server([wipe_tool()]).with_filter(|_, _| panic!("a fault"));
    let mut client = Client::new(server, OLD).await;
    assert_eq!(client.list().await["error"]["code"], -32603);
    assert_eq!(
        client.call("wipe", json!({})).await["error"]["code"],
        -32603
    );
}

#[tokio::test]
async fn no_cursor_is_valid() {
    for (revision, cursor) in [(OLD, "2"), (OLD, ""), (NEW, "x")] {
        let mut client = Client::new(server([look_tool()]), revision).await;
        let answer = client
            .request("tools/list", json!({"cursor": cursor}))
            .await;
        assert_eq!(answer["error"]["code"], -32602);
    }
}

#[tokio::test]
async fn new_tools_come_under_the_old_policy() {
    let policy = set([look_tool()]).with_hook(Naming).with_approval(|_| true);
    let server = Server::new(
        "test",
        "1",
        policy.filter(|tool| tool.name() != "unlock"),
        (),
    );
    server.tools().replace(set([wipe_tool(), unlock_tool()]));
    let mut client = Client::new(server, OLD).await;
    assert_eq!(names(&client.list().await), ["wipe"]);
    assert_eq!(text(&client.call("wipe", json!({})).await), "denied");
}
