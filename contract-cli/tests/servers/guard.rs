//! What passes the guard, and what does not.

use serde_json::{Value, json};

use crate::stage::{Guarded, call, notification, response, water};

#[test]
fn valid_calls_and_other_messages_pass_byte_for_byte() {
    let mut stage = Guarded::knowing("--lenient", &[water()]);
    for line in [
        &*call(
            1,
            "water",
            r#"{ "z": [1.50, 1e400, "\u00e9"], "bed": 123456789012345678901234567890 }"#,
        ),
        "{\"id\": 2, \"method\": \"tools\\/call\", \"params\": {\"name\": \"water\", \"arguments\": {\"bed\": 5.0}}}\r",
        r#"{"jsonrpc":"2.0","id":18446744073709551617,"method":"x/unknown","params":{"\ud83d":"\ud83d","a":1,"a":2}}"#,
        r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}"#,
        r#"{"jsonrpc":"2.0","id":"s1","result":{"roots":[]}}"#,
        &format!(
            "[ {} , {} ]",
            call(3, "water", r#"{"bed":1}"#),
            notification("x")
        ),
    ] {
        stage.passes(line);
    }
    for line in [
        r#"{"jsonrpc":"2.0", "method":"notifications/progress","params":{"progressToken":1,"progress":0.10}}"#,
        r#"{"jsonrpc":"2.0","id":1,"method":"roots/list"}"#,
        &response(2, r#"{"content":[],"n":1e999}"#),
        &format!("[{}]", response(3, "{}")),
        "Listening…",
    ] {
        stage.passes_back(line);
    }
    let remark = "contract guard: passed a call to \"water\" with an undeclared key at /z\n";
    assert_eq!(stage.end(), remark);
}

#[test]
fn an_invalid_call_is_answered_and_never_reaches_the_server() {
    let loose = json!({"name": "loose", "inputSchema": {}});
    let mut stage = Guarded::knowing("", &[water(), loose]);
    let deep = format!(r#"{{"bed":1,"x":{}{}}}"#, "[".repeat(200), "]".repeat(200));
    for (arguments, says) in [
        (r#"{"bed":0}"#, "/bed: expected an integer >= 1, found 0"),
        (r#"{"bed":"1"}"#, "/bed"),
        (r#"{"bed":1,"note":null}"#, "/note"),
        (r#"{"bed":0,"bed":1}"#, "once"),
        (r#"{"bed":1,"note":"\ud83d"}"#, "Invalid arguments"),
        (r#""{\"bed\":1}""#, "object"),
        ("null", "/bed"),
        (&deep, "128"),
    ] {
        let message = stage.tells_model(call(1, "water", arguments));
        assert!(message.contains(says), "{arguments}: {message}");
    }
    assert!(stage.tells_model(call(1, "loose", "[]")).contains("object"));
    stage
        .guard
        .client
        .send(call(0, "water", "{}").replace(":0}", ":18446744073709551617}"));
    assert!(
        stage
            .guard
            .client
            .line()
            .contains(r#""id":18446744073709551617,"#)
    );
    stage
        .guard
        .client
        .send(r#"{"method":"tools/call","params":{"name":"water"}}"#);
    stage.assert_quiet();
    assert!(stage.end().contains("no id"));
}

#[test]
fn the_server_cannot_read_another_call_than_the_one_checked() {
    let mut stage = Guarded::knowing("", &[water()]);
    let [good, bad] = [
        r#"{"name":"water","arguments":{"bed":1}}"#,
        r#"{"name":"water"}"#,
    ];
    for (members, code) in [
        (format!(r#""method":"tools/call","params":{bad},"params":{good}"#), -32600),
        (format!(r#""method":"tools/call","params":{bad},"method":"ping""#), -32600),
        (format!(r#""Method":"tools/call","params":{bad}"#), -32600),
        (format!(r#""method":"tools/call","params":{good},"paramſ":{bad}"#), -32600),
        (r#""method":"tools/call","params":{"name":"x","n\u0061me":"water","arguments":{"bed":1}}"#.into(), -32602),
        (r#""method":"tools/call","params":{"name":"water","arguments":{},"arguments":{"bed":1}}"#.into(), -32602),
        (r#""method":"tools/call","params":["water",{}]"#.into(), -32602),
        (r#""method":"tools/call","params":{"name":"water","arguments":{"bed":NaN}}"#.into(), -32700),
    ] {
        for line in [format!(r#"{{"id":7,{members}}}"#), format!(r#"{{{members},"id":7}}"#)] {
            let answer = stage.refuses(&line);
            assert_eq!((&answer["id"], &answer["error"]["code"]), (&json!(7), &json!(code)), "{line}");
        }
    }
    let invalid = call(1, "water", "{}");
    assert_eq!(
        stage.refuses(format!("{}{invalid}", notification("x")))["error"]["code"],
        -32700
    );
    assert_eq!(
        stage.refuses(format!("[[{invalid}]]"))[0]["error"]["code"],
        -32600
    );
    stage
        .guard
        .client
        .send_bytes(b"{\"id\":8,\"method\":\"tools/call\xff\"}");
    assert_eq!(stage.guard.client.json()["id"], 8);
    stage.guard.client.send(format!("{{\"x\":\r{invalid}\r}}"));
    assert_eq!(stage.server.line(), format!("{{\"x\": {invalid} }}"));
}

#[test]
fn a_batch_loses_only_its_invalid_calls() {
    let mut stage = Guarded::knowing("", &[water()]);
    let [valid, invalid] = [call(1, "water", r#"{"bed": 1}"#), call(2, "water", "{}")];
    stage
        .guard
        .client
        .send(format!("[{valid},{invalid},{}]", notification("x")));
    assert_eq!(
        stage.server.line(),
        format!("[{valid},{}]", notification("x"))
    );
    let answers = stage.guard.client.json();
    assert_eq!(
        (
            &answers[0]["id"],
            &answers[0]["result"]["isError"],
            &answers[1]
        ),
        (&json!(2), &json!(true), &Value::Null)
    );
    assert_eq!(stage.refuses(format!("[{invalid}]"))[0]["id"], 2);
}

#[test]
fn a_schema_that_cannot_be_enforced_costs_one_warning() {
    let odd = json!({"name": "odd", "inputSchema": {"properties": {"a": {"$ref": "#/gone"}}}});
    let mut stage = Guarded::knowing("", &[odd.clone(), water()]);
    stage.passes(call(1, "odd", r#"{"a":1}"#));
    stage.passes_back(notification("tools/list_changed"));
    stage
        .server
        .answer("tools/list", json!({"tools": [odd, water()]}));
    stage.passes(call(2, "odd", "{}"));
    stage.tells_model(call(3, "water", "{}"));
    let err = stage.end();
    assert!(
        err.matches("unchecked").count() == 1 && err.contains("\"odd\""),
        "{err}"
    );
}

#[test]
fn a_result_that_breaks_its_schema_is_passed_and_reported() {
    let mut tool = water();
    tool["outputSchema"] = json!({"type": "object", "properties": {"litres": {"type": "number"}}});
    let mut stage = Guarded::knowing("", &[tool]);
    for result in [
        r#"{"content":[],"structuredContent":{"litres":2}}"#,
        r#"{"content":[],"isError":true}"#,
        r#"{"resultType":"input_required"}"#,
        r#"{"task":{"taskId":"1"}}"#,
        r#"{"content":[],"structuredContent":{"litres":null}}"#,
        r#"{"content":[]}"#,
    ] {
        stage.passes(call(1, "water", r#"{"bed":1}"#));
        stage.passes_back(response(1, result));
        stage.assert_quiet();
    }
    let err = stage.end();
    let lines = Vec::from_iter(err.lines());
    assert!(
        lines.len() == 2
            && lines[0].contains("/litres")
            && lines[1].contains("no structuredContent"),
        "{err}"
    );
}

#[test]
fn a_line_past_the_limit_becomes_an_error_for_whoever_waits() {
    let mut stage = Guarded::knowing("", &[water()]);
    let huge = format!(r#"{{"id":99,"note":"{}"}}"#, "x".repeat(64 << 20));
    let assert_error = |answer: Value, id: u32| {
        assert_eq!(answer["id"], id);
        assert!(
            answer["error"]["message"]
                .as_str()
                .unwrap()
                .contains("64 MiB")
        );
    };
    assert_error(stage.refuses(call(1, "water", &huge)), 1);
    stage.guard.client.send(response(2, &huge));
    assert_error(stage.server.json(), 2);
    stage.server.send(response(3, &huge));
    assert_error(stage.guard.client.json(), 3);
    stage
        .server
        .send(format!(r#"{{"id":4,"method":"x","params":{huge}}}"#));
    assert_error(stage.server.json(), 4);
    stage.assert_quiet();
}

#[test]
fn full_pipes_in_both_directions_do_not_deadlock() {
    let mut stage = Guarded::knowing("", &[water()]);
    let note = "x".repeat(1000);
    let valid = |id| call(id, "water", json!({"bed": 1, "note": note}));
    // Both sides write far more than a pipe holds before either reads.
    for id in 0..800 {
        stage.guard.client.send(valid(id));
        stage.guard.client.send(call(id, "water", "{}"));
        stage
            .server
            .send(json!({"method": "x", "params": {"note": note}}));
    }
    (0..800).for_each(|id| assert_eq!(stage.server.line(), valid(id)));
    let refusals = (0..1600).filter(|_| stage.guard.client.json()["result"]["isError"] == true);
    assert_eq!(refusals.count(), 800);
    stage.assert_quiet();
}

#[test]
fn what_only_a_tolerant_parser_reads_does_not_pass() {
    let mut stage = Guarded::knowing("", &[water()]);
    let line = |value| format!(r#"{{"id":1,"method":"x","params":{{"a":{value}}}}}"#);
    for value in [
        "01",
        "1.",
        "-",
        "1e",
        "+1",
        "NaN",
        "-Infinity",
        "[1,]",
        r#"{"a":1,}"#,
        r#""\q""#,
        r#""\u12g4""#,
        "\"\t\"",
        "tru",
        "1}}{{",
    ] {
        assert_eq!(
            stage.refuses(line(value))["error"]["code"],
            -32700,
            "{value}"
        );
    }
    stage.passes(line(r#"["\ud83d",1e999,-0.0]"#));
}
