//! `contract call`, and how it and `list` open a session.

use serde_json::{Value, json};

use crate::stage::{Peer, Running, relayed, water};

fn opened(arguments: &str) -> (Running, Peer) {
    let (command, mut server) = relayed(arguments, &Value::Null);
    server.send("Garden server 1.0 is starting");
    server.answer("initialize", json!({"protocolVersion": "2025-11-25"}));
    server.expect("notifications/initialized");
    let mut tool = water();
    tool["inputSchema"]["properties"]["odd"] = json!({"$ref": "#/gone"});
    tool["outputSchema"] = json!({"type": "object", "required": ["litres"]});
    server.answer("tools/list", json!({"tools": [tool]}));
    (command, server)
}

#[test]
fn a_valid_call_is_sent_and_its_result_is_checked_and_printed() {
    let text = json!([{"type": "text", "text": "Wet."}]);
    for (result, code) in [
        (
            json!({"content": text, "structuredContent": {"litres": 2}}),
            0,
        ),
        (json!({"content": text, "structuredContent": {}}), 1),
        (json!({"content": text, "isError": true}), 1),
    ] {
        let (mut call, mut server) = opened(r#"call --lenient water {"bed":"2"}"#);
        assert_eq!(
            server.answer("tools/call", result)["params"]["arguments"],
            json!({"bed": 2})
        );
        server.close();
        let (status, out, err) = call.end();
        assert_eq!((status, out.as_str()), (code, "Wet.\n"));
        assert!(
            err.contains("warning") && err.contains("is starting"),
            "{err}"
        );
    }
}

#[test]
fn an_invalid_call_is_not_sent() {
    for (arguments, told) in [
        (r#"call water {"bed":0}"#, "/bed: expected"),
        ("call watr {}", "Did you mean"),
    ] {
        let (mut call, mut server) = opened(arguments);
        assert_eq!(server.line(), "");
        server.close();
        let (status, out, _) = call.end();
        assert!(status == 1 && out.contains(told), "{out}");
    }
}

#[test]
fn a_bare_state_is_sent_back_and_a_timeout_cancels_the_call() {
    let (mut call, mut server) = opened(r#"call --timeout 6 water {"bed":2}"#);
    server.answer(
        "tools/call",
        json!({"resultType": "input_required", "requestState": "s"}),
    );
    let again = server.expect("tools/call");
    assert_eq!(again["params"]["requestState"], "s");
    let cancellation = server.expect("notifications/cancelled");
    assert_eq!(cancellation["params"]["requestId"], again["id"]);
    server.close();
    assert_eq!(call.end().0, 2);
}
