//! The guard ends when either side does, and leaves nothing running.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::stage::{Guarded, Running, call, response, water};

#[test]
fn the_exit_status_is_the_servers() {
    assert_eq!(
        Running::script("guard", "printf last; exit 7").end(),
        (7, "last\n".into(), String::new())
    );
    assert_eq!(Running::script("guard", "kill -KILL $$").end().0, 137);
    let mut guard = Running::script("guard", "cat; echo done >&2; exit 3");
    guard.client.close();
    assert_eq!(guard.end(), (3, String::new(), "done\n".into()));
    let (code, _, err) =
        Running::start(tempfile::tempdir().unwrap(), "guard -- ./gone", None).end();
    assert!(
        code == 2 && err.contains("cannot start \"./gone\""),
        "{err}"
    );
}

#[test]
fn all_that_the_server_wrote_arrives() {
    let (code, out, _) = Running::script("guard", "yes '{}' | head -n 30000").end();
    assert_eq!((code, out.lines().count()), (0, 30_000));
}

#[test]
fn a_client_that_has_closed_its_end_gets_its_answers() {
    let mut stage = Guarded::start("", &Value::Null);
    let call = call(1, "water", r#"{"bed":1}"#);
    stage.guard.client.send(&call);
    stage.guard.client.close();
    stage
        .server
        .answer("tools/list", json!({"tools": [water()]}));
    assert_eq!(
        [stage.server.line(), stage.server.line()],
        [call, String::new()]
    );
    stage.passes_back(response(1, "{}"));
    stage.end();
}

const STUBBORN: &str = "trap '' TERM; sleep 600 & echo $$ $! >pids; wait";

#[test]
fn a_server_that_outstays_its_client_is_killed_with_its_children() {
    let mut guard = Running::script("guard --timeout 0.2", STUBBORN);
    guard.await_pids();
    guard.client.send(json!({"id": 1, "method": "ping"}));
    guard.client.close();
    assert_eq!(guard.end().0, 137);
    guard.assert_none_left();
}

#[test]
fn children_do_not_outlive_the_server() {
    let mut guard = Running::script("guard", "sleep 600 & echo $! >pids; exit 5");
    assert_eq!(guard.end().0, 5);
    guard.assert_none_left();
}

#[test]
fn a_signal_is_passed_on_and_then_enforced() {
    for (script, code) in [
        ("trap 'exit 9' TERM; sleep 600 & echo $$ $! >pids; wait", 9),
        (STUBBORN, 137),
    ] {
        let mut guard = Running::script("guard", script);
        guard.await_pids();
        guard.signal(Signal::TERM);
        assert_eq!(guard.end().0, code);
        guard.assert_none_left();
    }
}
