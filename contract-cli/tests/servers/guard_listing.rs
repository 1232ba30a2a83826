//! How the guard learns the listing.

use serde_json::{Value, json};

use crate::stage::{Guarded, call, notification, response, water};

const BED: &str = r#"{"bed":1}"#;

fn narrower() -> Value {
    let mut tool = water();
    tool["inputSchema"]["properties"]["bed"]["minimum"] = 5.into();
    json!({"tools": [tool]})
}

#[test]
fn calls_wait_for_every_page_while_other_traffic_flows() {
    let mut stage = Guarded::start("", &Value::Null);
    for (id, arguments) in [(1, BED), (2, BED), (3, "{}"), (4, BED)] {
        stage.guard.client.send(call(id, "water", arguments));
    }
    stage
        .server
        .answer("tools/list", json!({"tools": [], "nextCursor": ""}));
    let second = stage.server.expect("tools/list");
    assert_eq!(second["params"], json!({"cursor": ""}));
    stage.passes(json!({"method": "notifications/cancelled", "params": {"requestId": 2}}));
    stage.passes_back(json!({"id": second["id"], "method": "roots/list"}));
    stage.passes(response(1, "{}"));
    stage.server.send(format!(
        "[{}]",
        response(&second["id"], json!({"tools": [water()]}))
    ));
    assert_eq!(
        [stage.server.line(), stage.server.line()],
        [call(1, "water", BED), call(4, "water", BED)]
    );
    assert_eq!(stage.guard.client.json()["id"], 3);
    stage.assert_quiet();
}

#[test]
fn a_change_is_learnt_before_the_next_call_even_in_mid_listing() {
    let mut stage = Guarded::knowing("", &[water()]);
    stage.passes_back(notification("tools/list_changed"));
    let outdated = stage.server.expect("tools/list");
    stage.guard.client.send(call(1, "water", BED));
    stage.passes_back(notification("tools/list_changed"));
    stage
        .server
        .send(response(&outdated["id"], json!({"tools": [water()]})));
    stage.server.answer("tools/list", narrower());
    assert_eq!(stage.guard.client.json()["result"]["isError"], true);
    stage.assert_quiet();
}

#[test]
fn a_change_that_only_the_client_was_shown_is_learnt_too() {
    let mut stage = Guarded::knowing("", &[water()]);
    stage.passes(json!({"id": 1, "method": "tools/list"}));
    stage.passes_back(response(1, narrower()));
    stage.guard.client.send(call(2, "water", BED));
    stage.server.answer("tools/list", narrower());
    assert_eq!(stage.guard.client.json()["result"]["isError"], true);
}

#[test]
fn a_server_that_always_announces_a_change_still_gets_its_calls() {
    let mut stage = Guarded::start("", &Value::Null);
    stage.guard.client.send(call(1, "water", BED));
    for _ in 0..4 {
        let request = stage.server.expect("tools/list");
        stage.passes_back(notification("tools/list_changed"));
        stage
            .server
            .send(response(&request["id"], json!({"tools": [water()]})));
    }
    assert_eq!(stage.server.line(), call(1, "water", BED));
    stage.assert_quiet();
}

#[test]
fn an_unknown_tool_is_looked_for_and_then_refused() {
    let dotted = json!({"name": "beds.water", "inputSchema": {"type": "object"}});
    let catalog = contract_core::Catalog::from_listing(&json!([dotted])).unwrap();
    let stand_in = catalog.listing(contract_core::Dialect::Anthropic).entries()[0]
        .name()
        .to_owned();
    let mut stage = Guarded::knowing("", &[]);
    let listing = json!({"tools": [water(), dotted]});
    stage.guard.client.send(call(1, "water", BED));
    stage.server.answer("tools/list", &listing);
    assert_eq!(stage.server.line(), call(1, "water", BED));
    for (name, says) in [
        ("watr", "Did you mean \"water\"?"),
        (&stand_in, "There is no tool"),
    ] {
        stage.guard.client.send(call(2, name, BED));
        stage.server.answer("tools/list", &listing);
        let error = stage.guard.client.json()["error"].take();
        assert!(
            error["code"] == -32602 && error["message"].as_str().unwrap().contains(says),
            "{error}"
        );
    }
    stage.assert_quiet();
}

#[test]
fn without_a_listing_calls_are_refused_and_the_next_tries_again() {
    let mut stage = Guarded::start("", &Value::Null);
    let mut refusal = |serve: &dyn Fn(&mut Guarded)| {
        stage.guard.client.send(call(1, "water", BED));
        serve(&mut stage);
        stage.guard.client.json()["error"].to_string()
    };
    assert!(refusal(&|stage| stage.server.refuse("tools/list", -32601)).contains("error -32601"));
    assert!(
        refusal(&|stage| stage.server.refuse("tools/list", -32022)).contains(r#""code":-32022"#)
    );
    assert!(refusal(&|stage| drop(stage.server.answer("tools/list", "{}"))).contains("no array"));
    assert!(
        refusal(&|stage| drop(stage.server.answer("tools/list", "[NaN]"))).contains("not JSON")
    );
    stage.guard.client.send(call(2, "water", BED));
    stage
        .server
        .answer("tools/list", json!({"tools": [water()]}));
    assert_eq!(stage.server.line(), call(2, "water", BED));
    assert_eq!(stage.end().lines().count(), 4);
}

#[test]
fn pages_that_go_in_a_circle_are_the_whole_listing() {
    let mut stage = Guarded::start("", &Value::Null);
    stage.guard.client.send(call(1, "water", BED));
    let page = json!({"tools": [water()], "nextCursor": ""});
    stage.server.answer("tools/list", &page);
    stage.server.answer("tools/list", &page);
    assert_eq!(stage.server.line(), call(1, "water", BED));
    stage.tells_model(call(2, "water", "{}"));
    assert!(
        stage
            .end()
            .lines()
            .all(|line| line.contains("refused a call"))
    );
}

#[test]
fn a_listing_that_hangs_is_given_up_and_its_late_answer_hidden() {
    let mut stage = Guarded::start("--timeout 0.2", &Value::Null);
    stage.guard.client.send(call(1, "water", BED));
    let request = stage.server.expect("tools/list");
    assert!(stage.guard.client.line().contains("timed out"));
    assert_eq!(
        stage.server.expect("notifications/cancelled")["params"]["requestId"],
        request["id"]
    );
    stage
        .server
        .send(response(&request["id"], json!({"tools": []})));
    stage.assert_quiet();
}

#[test]
fn without_a_handshake_the_guard_asks_as_the_client_and_subscribes() {
    let who = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
    });
    let mut meta = who.clone();
    meta["progressToken"] = 1.into();
    let call = json!({"id": 1, "method": "tools/call", "params": {"name": "water", "arguments": {"bed": 1}, "_meta": meta}});
    let mut stage = Guarded::start("", &Value::Null);
    stage.guard.client.send(&call);
    let listen = stage.server.expect("subscriptions/listen");
    assert_eq!(
        listen["params"],
        json!({"notifications": {"toolsListChanged": true}, "_meta": who})
    );
    let tagged = |name, id: &Value| {
        let mut message = notification(name);
        message["params"] = json!({"_meta": {"io.modelcontextprotocol/subscriptionId": id}});
        message
    };
    stage
        .server
        .send(tagged("subscriptions/acknowledged", &listen["id"]));
    assert_eq!(
        stage
            .server
            .answer("tools/list", json!({"tools": [water()]}))["params"],
        json!({"_meta": who})
    );
    assert_eq!(stage.server.json(), call);
    stage.passes_back(tagged("resources/updated", &json!("the client's")));

    stage
        .server
        .send(tagged("tools/list_changed", &listen["id"]));
    stage.server.answer("tools/list", narrower());
    assert_eq!(stage.refuses(&call)["result"]["resultType"], "complete");

    stage
        .server
        .send(json!({"method": "notifications/cancelled", "params": {"requestId": listen["id"]}}));
    stage.assert_quiet();
    stage.guard.client.send(&call);
    let listen = stage.server.expect("subscriptions/listen");
    stage
        .server
        .answer("tools/list", json!({"tools": [water()]}));
    assert_eq!(stage.server.json(), call);
    stage.guard.client.close();
    assert_eq!(
        stage.server.expect("notifications/cancelled")["params"]["requestId"],
        listen["id"]
    );
    stage.end();
}
