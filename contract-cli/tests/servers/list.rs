//! `list` with a stdio server.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::stage::{Peer, Running, notification, relayed, response};

fn greeted(arguments: &str) -> (Running, Peer) {
    let (list, mut server) = relayed(arguments, &Value::Null);
    server.answer("initialize", json!({"protocolVersion": "2024-11-05"}));
    server.expect("notifications/initialized");
    (list, server)
}

#[test]
fn every_page_is_printed_as_it_was_written() {
    let first =
        r#"{"x-own": 1.50, "name":"a","inputSchema":{"maximum":123456789012345678901234567890}}"#;
    let (mut list, mut server) = greeted("list");
    let request = server.expect("tools/list");
    server.send(notification("message"));
    server.send(json!({"id": request["id"], "method": "ping"}));
    assert_eq!(server.json()["result"], json!({}));
    server.send(json!({"id": "r", "method": "roots/list"}));
    assert_eq!(server.json()["error"]["code"], -32601);
    server.send(response(
        &request["id"],
        format!(r#"{{"_meta":{{"a":1}},"nextCursor":"","tools":[{first}]}}"#),
    ));
    let second = server.answer(
        "tools/list",
        r#"{"tools":[{"name":"\u0062"}],"nextCursor":null}"#,
    );
    assert_eq!(second["params"]["cursor"], "");
    let printed =
        format!("{{\"tools\":[\n{first},\n{{\"name\":\"\\u0062\"}}\n],\"_meta\":{{\"a\":1}}}}\n");
    assert_eq!(list.end(), (0, printed, String::new()));
}

#[test]
fn a_server_without_a_handshake_is_asked_in_its_own_way() {
    let script = r#"read -r request; case $request in
        *'"tools/list"'*'protocolVersion":"2026-07-28'*) echo '{"id":1,"result":{"tools":[]}}';;
        *) echo '{"id":1,"error":{"code":-32022,"message":"Too old."}}';;
    esac"#;
    for arguments in ["list --json", "list --json --revision 2026-07-28"] {
        assert_eq!(
            Running::script(arguments, script).end().1,
            "{\"tools\":[]}\n"
        );
    }
    let (code, _, err) = Running::script("list --revision 2025-06-18", script).end();
    assert!(code == 2 && err.contains("Too old."), "{err}");
}

fn assert_fails(list: &mut Running, cause: &str) {
    let (code, out, err) = list.end();
    assert!(
        code == 2 && out.is_empty() && err.contains(cause),
        "{cause}: {err}"
    );
}

#[test]
fn a_faulty_listing_is_named() {
    for (pages, cause) in [
        (
            &[r#"{"tools":[],"nextCursor":"a"}"#; 2][..],
            "repeats the cursor \"a\"",
        ),
        (&[r#"{"tools":{}}"#], "no array under \"tools\""),
        (&[r#"{"tools":[],"nextCursor":2}"#], "not a string"),
    ] {
        let (mut list, mut server) = greeted("list");
        pages
            .iter()
            .for_each(|page| drop(server.answer("tools/list", page)));
        assert_fails(&mut list, cause);
    }
    let (mut list, mut server) = greeted("list");
    server.refuse("tools/list", -32601);
    assert_fails(
        &mut list,
        "tools/list: the server answered with error -32601: \"No.\"",
    );
}

#[test]
fn a_faulty_server_is_named_and_leaves_nothing_running() {
    for (arguments, script, cause) in [
        (
            "list --timeout 1",
            "echo Starting up; wait",
            "\"Starting up\", which is not JSON-RPC",
        ),
        (
            "list --timeout 1",
            r#"echo '{"level":30}'; wait"#,
            "not JSON-RPC",
        ),
        ("list", "exit 4", "exit status: 4"),
        ("list --timeout 1", "trap '' TERM; wait", "timed out"),
    ] {
        let mut list = Running::script(
            arguments,
            &format!("sleep 600 & echo $$ $! >pids; {script}"),
        );
        assert_fails(&mut list, cause);
        list.assert_none_left();
    }
    let folder = tempfile::tempdir().unwrap();
    assert_fails(
        &mut Running::start(folder, "list -- ./gone", None),
        "cannot start \"./gone\": No such file",
    );
}

#[test]
fn a_signal_leaves_nothing_running() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let mut list = Running::script("list", "sleep 600 & echo $$ $! >pids; wait");
        list.await_pids();
        list.signal(signal);
        assert_fails(&mut list, "interrupted");
        list.assert_none_left();
    }
}
